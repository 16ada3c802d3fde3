"""What a job needs from the queues, and what an admission means for the job. No I/O.

`kinds.yaml` describes the kinds that can be suspended, and `kind` reads an object through its description.
`suspendable`, `single_pod`, `pod_group`, `stateful_set` and `replica_groups` each turn the present state into the next
writes (`plans`).
`stopping` says when the Pods of a job count as gone, and `larger_pods` charges those that outgrow their template.
`elastic` is for jobs that change size while they run.
`webhook_rules` holds what the webhooks do, and `registration` which requests reach them.
"""
