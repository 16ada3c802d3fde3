"""The commands' answers for people who may read only some namespaces, and Kueue's visibility API.

The commands ask through `stored_questions`. Where the aggregated API is on, `server` listens too, and `callers` says
who asks there. `pending_workloads` reads positions from the operator's own manager. `answers` costs far more, so it
hands the work to a `worker` process.
"""
