"""What a job needs from the queues, and what an admission means for the job. No I/O.

`kinds.yaml` describes the kinds that can be suspended, and `kind` reads an object through its description.
`suspendable`, `single_pod`, `pod_group` and `stateful_set` each turn the present state into the next writes (`plans`).
`admission` holds what the webhooks do, and `registration` which requests reach them.
"""
