"""The history of jobs: its database, and the process that writes and reads it. Nothing else imports SQLAlchemy.

`recorder` takes HistoryBatches and watches Workloads. `answering` replies to Questions. `service` runs the two.
"""
