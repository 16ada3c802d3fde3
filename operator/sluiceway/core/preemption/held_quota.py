"""Holding quota and nodes for a preemptor while its victims stop. The planned usage has it running and them gone."""

from sluiceway.api import slices
from sluiceway.core import pending_reasons
from sluiceway.core.pending_reasons import PendingReason
from sluiceway.core.preemption import candidates, victim_order
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import HeldQuota, Preemption, Return, WorkloadState

_WHY = {
    candidates.RESERVATION: "for which a Reservation has set aside what this one used",
    candidates.IN_CLUSTER_QUEUE: "which goes first in the same ClusterQueue",
    candidates.RECLAMATION: "which takes back quota that this queue had borrowed",
    candidates.RECLAIM_WHILE_BORROWING: "which has a higher priority for the cohort's borrowed quota",
    candidates.FAIR_SHARING: "whose queue has a smaller share of the cohort",
    candidates.TAKING_TURNS: "which has run for less time. This one resumes at its next turn",
    candidates.HELD_QUOTA_NEEDED: "for which the quota was held that this one used at its own risk",
    candidates.MAKING_ROOM: "which needs its nodes. This one resumes on other nodes",
}


def start(state: ClusterState, held: HeldQuota, victims: list[candidates.Victim]) -> None:
    preemptor, queue = held.workload, state.forest.queues[held.queue]
    tree = queue.tree
    assert tree is not None
    preemptor.held_quota = tree.held_quota[preemptor.uid] = queue.held_quota[preemptor.uid] = held
    tree.plan(queue, held.usage, 1)
    if held.placed:
        held.placed.hold(state.nodes, 1)
        state.room_waiters[queue] = None
        held.victim_keys = {slices.key_of_pods(victim.workload.record) for victim in victims}
    by = preemptor.record
    for victim in victims:
        workload = held.victims[victim.workload.uid] = victim.workload
        if not workload.evicted:
            # The victim's owner reads this, and may have no right to know names from another namespace.
            name = by.name if by.namespace == workload.record.namespace else None
            who = f"workload {by.key} (" if name else f"a workload in another namespace (UID {by.uid}, "
            facts = f"priority {by.priority}, ClusterQueue {queue.name})"
            message = f"Preempted to make room for {who}{facts}, {_WHY[victim.reason]}"
            workload.preemption = Preemption(victim.reason, message, queue.name, by.uid, by.priority, name)
            if victim.reason not in candidates.AFTER_PROGRESS:
                tree.loop_guard.note(preemptor.uid, workload.uid, across_queues=victim.queue is not queue)
        if victim.destination:
            held.returns[workload.uid] = Return(victim.queue.name, victim.usage, victim.destination)
            _keep(state, held.returns[workload.uid], 1)
        state.due_writes[workload.uid] = None
        _displace(state, workload, held)


def end(state: ClusterState, held: HeldQuota, *, spare_victims: bool) -> None:
    """Victims whose eviction has not been sent yet can be spared."""
    preemptor, queue = held.workload, state.forest.queues[held.queue]
    preemptor.held_quota = None
    del queue.held_quota[preemptor.uid]
    if held.placed:
        held.placed.hold(state.nodes, -1)
    if tree := queue.tree:
        del tree.held_quota[preemptor.uid]
        tree.plan(queue, held.usage, -1)
    for victim in held.victims.values():
        if spare_victims and victim.preemption and victim.preemption.by_uid == preemptor.uid and not victim.sending:
            victim.preemption = None
            if tree:
                tree.loop_guard.spare(preemptor.uid, victim.uid)
            state.due_writes[victim.uid] = None
        _end_return(state, held, victim)
        _displace(state, victim, None)
    state.mark_dirty(queue, freed=bool(held.victims))


def victim_stopped(state: ClusterState, held: HeldQuota, victim: WorkloadState) -> None:
    """One that is moved goes before all that waited, and finds free what was kept for it."""
    del held.victims[victim.uid]
    victim.displaced_by = None
    _end_return(state, held, victim)


def reason(held: HeldQuota) -> PendingReason:
    if not held.victims:
        return pending_reasons.HELD_IN_COHORT
    victims, namespace = (each.record for each in held.victims.values()), held.workload.record.namespace
    named = sorted(victim.key for victim in victims if victim.namespace == namespace)
    return pending_reasons.preempting(named, len(held.victims) - len(named))


def _end_return(state: ClusterState, held: HeldQuota, victim: WorkloadState) -> None:
    if kept := held.returns.pop(victim.uid, None):
        _keep(state, kept, -1)


def _keep(state: ClusterState, kept: Return, sign: int) -> None:
    queue = state.forest.queues[kept.queue]
    kept.placed.hold(state.nodes, sign)
    if queue.tree:
        queue.tree.plan(queue, kept.usage, sign)


def _displace(state: ClusterState, victim: WorkloadState, held: HeldQuota | None) -> None:
    assert victim.charge is not None
    victim.displaced_by, queue = held, state.forest.queues[victim.charge.queue]
    victim_order.track(queue, victim)
    if victim.claim:
        state.claims.set_leaving(victim.claim, leaving=held is not None)
    if queue.tree:
        queue.tree.plan(queue, victim.charge.usage, -1 if held else 1)
        for rule in queue.tree.rules:
            rule.changed(queue, victim, state.clock())
