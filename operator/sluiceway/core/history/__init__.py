"""The operator's part in the history: a Workload's timeline, and the record that is made of it.

A write that erases a fact notes it in `status.timeline`, so the Workload alone tells its whole story. When it ends, its
record goes into a HistoryBatch, and only then is its finalizer removed. No database is involved in any of this.
"""
