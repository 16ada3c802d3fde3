"""The aggregated API: Kueue's visibility API, and the commands' answers for people who may read only some namespaces.

`server` listens, and `callers` says who asks. `pending_workloads` reads positions from the operator's own manager.
`answers` costs far more, so it hands the work to a `worker` process. Every replica serves both, from what is stored.
"""
