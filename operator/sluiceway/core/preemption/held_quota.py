"""Setting quota aside for a preemptor. While a hold stands, the planned book has it running and its victims gone."""

from sluiceway.core import pending_reasons
from sluiceway.core.preemption import candidates
from sluiceway.core.quota import quota_tree
from sluiceway.core.state import cluster_state, workload_state

_WHY = {
    candidates.IN_CLUSTER_QUEUE: "which goes first in the same ClusterQueue",
    candidates.RECLAMATION: "which takes back quota that this queue had borrowed",
    candidates.RECLAIM_WHILE_BORROWING: "which has a higher priority for the cohort's borrowed quota",
    candidates.FAIR_SHARING: "whose queue has a smaller share of the cohort",
}


def start(state: cluster_state.ClusterState, held: workload_state.HeldQuota, victims: list[candidates.Victim]) -> None:
    preemptor, tree = held.workload, held.queue.tree
    assert tree is not None
    preemptor.held_quota = tree.held_quota[preemptor.uid] = held.queue.held_quota[preemptor.uid] = held
    who = f"workload {preemptor.record.key} (priority {preemptor.record.priority}, ClusterQueue {held.queue.name})"
    for victim in victims:
        workload = held.victims[victim.workload.uid] = victim.workload
        workload.displaced_by = held
        if not workload.evicted:
            message = f"Preempted to make room for {who}, {_WHY[victim.reason]}"
            workload.preemption = workload_state.Preemption(victim.reason, message, held.queue.name, preemptor.uid)
            tree.loop_guard.note(preemptor.uid, workload.uid, across_queues=victim.queue is not held.queue)
            state.due_writes[workload.uid] = None
    plan(state, held, 1)


def end(state: cluster_state.ClusterState, held: workload_state.HeldQuota, *, spare_victims: bool) -> None:
    """Victims whose eviction has not been sent yet can be spared."""
    plan(state, held, -1)
    preemptor, preemptor.held_quota = held.workload, None
    del held.queue.held_quota[preemptor.uid]
    if held.queue.tree:
        del held.queue.tree.held_quota[preemptor.uid]
    for victim in held.victims.values():
        victim.displaced_by = None
        if spare_victims and victim.preemption and victim.preemption.by_uid == preemptor.uid and not victim.sending:
            victim.preemption = None
            if held.queue.tree:
                held.queue.tree.loop_guard.spare(preemptor.uid, victim.uid)
            state.due_writes[victim.uid] = None
    if held.victims:
        state.mark_dirty(held.queue, freed=True)


def plan(state: cluster_state.ClusterState, held: workload_state.HeldQuota, sign: int) -> None:
    """Enter the hold in the planned book, or take it out."""
    if tree := held.queue.tree:
        quota_tree.add(tree.planned, held.queue, held.usage, sign)
        for victim in held.victims.values():
            assert victim.charge is not None
            quota_tree.add(tree.planned, state.forest.queues[victim.charge.queue], victim.charge.usage, -sign)


def reason(held: workload_state.HeldQuota) -> pending_reasons.PendingReason:
    return (
        pending_reasons.preempting(sorted(v.record.key for v in held.victims.values()))
        if held.victims
        else pending_reasons.HELD_IN_COHORT
    )
