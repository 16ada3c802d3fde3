"""MultiKueue: a manager cluster queues jobs, and one of its worker clusters runs each.

A worker gets a *copy* of the Workload, and the job once it has admitted that. Three rules keep a job on one worker:

1. The job is created only on the worker that the stored Workload names in `clusterName`.
2. A job on a worker cannot start without its copy, so deleting the copy also disarms a late request.
3. `clusterName` stays, and with it the quota, until both are seen gone from that worker, or the worker counts as lost.

`on_manager` decides the writes to the manager, and `on_worker` those to one worker. Neither waits for the other.
"""
