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


def start(world: cluster_state.State, hold: workload_state.Hold, victims: list[candidates.Victim]) -> None:
    preemptor, tree = hold.entry, hold.queue.tree
    assert tree is not None
    preemptor.hold = tree.holds[preemptor.uid] = hold.queue.holds[preemptor.uid] = hold
    who = f"workload {preemptor.record.key} (priority {preemptor.record.priority}, ClusterQueue {hold.queue.name})"
    for victim in victims:
        entry = hold.victims[victim.entry.uid] = victim.entry
        entry.displaced_by = hold
        if not entry.evicted:
            message = f"Preempted to make room for {who}, {_WHY[victim.reason]}"
            entry.preemption = workload_state.Preemption(victim.reason, message, hold.queue.name, preemptor.uid)
            tree.chain.note(preemptor.uid, entry.uid, across_queues=victim.queue is not hold.queue)
            world.due_writes[entry.uid] = None
    plan(world, hold, 1)


def end(world: cluster_state.State, hold: workload_state.Hold, *, spare_victims: bool) -> None:
    """Victims whose eviction has not been sent yet can be spared."""
    plan(world, hold, -1)
    preemptor, preemptor.hold = hold.entry, None
    del hold.queue.holds[preemptor.uid]
    if hold.queue.tree:
        del hold.queue.tree.holds[preemptor.uid]
    for victim in hold.victims.values():
        victim.displaced_by = None
        if spare_victims and victim.preemption and victim.preemption.by_uid == preemptor.uid and not victim.sending:
            victim.preemption = None
            if hold.queue.tree:
                hold.queue.tree.chain.spare(preemptor.uid, victim.uid)
            world.due_writes[victim.uid] = None
    if hold.victims:
        world.stir(hold.queue, freed=True)


def plan(world: cluster_state.State, hold: workload_state.Hold, sign: int) -> None:
    """Enter the hold in the planned book, or take it out."""
    if tree := hold.queue.tree:
        quota_tree.add(tree.planned, hold.queue, hold.usage, sign)
        for victim in hold.victims.values():
            assert victim.charge is not None
            quota_tree.add(tree.planned, world.forest.queues[victim.charge.queue], victim.charge.usage, -sign)


def wait(hold: workload_state.Hold) -> pending_reasons.Wait:
    return (
        pending_reasons.preempting(sorted(v.record.key for v in hold.victims.values()))
        if hold.victims
        else pending_reasons.HELD_IN_COHORT
    )
