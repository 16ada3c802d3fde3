"""Jobs that change size while they run. Every Pod is created behind a gate, and passes it when there is quota for it.

`planner` has the rules. `chains` sorts a job's slices, `resizing` makes and edits them, `gated_pods` lets Pods pass,
and `webhook_rules` keeps the gate in place.
"""
