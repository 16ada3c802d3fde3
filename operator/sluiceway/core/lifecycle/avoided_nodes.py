"""What a Workload's status says about the nodes that would not take its Pods, and when that stops being true."""

from sluiceway.api import conditions, limits, models, times
from sluiceway.core.lifecycle.status_draft import Draft
from sluiceway.core.state.workload_state import WorkloadState


def revise(draft: Draft, workload: WorkloadState) -> None:
    stored = draft.status.avoided_nodes
    refused = workload.claim.refused if workload.claim else None
    if not (stored or refused):
        return
    by_name = {**(refused or {}), **{node.name: node for node in stored}}
    lasting = [node for node in by_name.values() if not draft.passed(times.seconds(node.until))]
    lasting.sort(key=lambda node: (node.until, node.name))
    draft.update(avoided_nodes=tuple(lasting[-limits.AVOIDED_NODES :]))
    second = workload.second_pass
    if second and second.back_off and draft.is_true(conditions.EVICTED):
        count = draft.status.requeue_state.count if draft.status.requeue_state else None
        until = times.stamp(draft.now + second.back_off)
        draft.update(requeue_state=models.RequeueState(count=count, requeue_at=until))
