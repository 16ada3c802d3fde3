"""The nodes that are being cleared for a workload, or that would be cheapest to clear."""

from sluiceway.api import conditions
from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.explain import stopping
from sluiceway.insight.reports import rows
from sluiceway.insight.text import naming, words

_WHY_IT_STAYS = {
    view.Stays.STOPPING: "already stopping",
    view.Stays.STARTS_OVER: "cannot resume",
    view.Stays.OTHER_TREE: "outside its cohort",
    view.Stays.HIGHER_PRIORITY: "of a higher priority",
    view.Stays.NOT_SMALLER: "no smaller than this one",
    view.Stays.ITS_QUEUE: "in a queue that allows no moves",
    view.Stays.ELASTIC: "elastic",
    view.Stays.NEAR_END: "near the end of its run-time limit",
    view.Stays.NOT_YET: "must first run for longer",
}


def under_way(seen: situation.Situation, entry: view.WorkloadState) -> shapes.Preemption | None:
    """The moves that it waits for: those decided just now, and those that the operator has begun."""
    queue = seen.queue_of(entry)
    if entry.charge or queue is None or queue.tree is None or not _makes_room(queue):
        return None
    holders = (holder for home in queue.tree.queues for holder in home.reserving.values())
    moved = sorted((holder for holder in holders if _is_moved_for(holder, entry)), key=lambda found: found.record.key)
    if not moved:
        return None
    left = {host.name for holder in moved if holder.claim for host in holder.claim.footprint}
    if entry.held_quota and entry.held_quota.placed:
        left = left & {host.name for host in entry.held_quota.placed.footprint} or left
    summary = (
        f"It has its quota, and waits for {words.counted(len(moved), 'workload')} to move off {_nodes(sorted(left))}. "
        f"Each resumes on other nodes.{stopping.time_left(seen, moved)}"
    )
    return shapes.Preemption(summary, victims=rows.some(seen, moved))


def to_clear(seen: situation.Situation, queue: view.ClusterQueueState, found: view.ToClear) -> str:
    sentences = [f"Cheapest to clear: {_nodes(found.nodes)}."]
    if not _makes_room(queue):
        in_the_way = naming.several(seen, found.in_the_way)
        return f"{sentences[0]} In the way: {in_the_way}. ClusterQueue {queue.name} moves nobody to make room."
    staying = {holder.uid: why for holder, why in found.in_the_way.items() if why}
    if staying:
        # Why another namespace's workload stays is its own business.
        who = naming.several(
            seen,
            (holder for holder in found.in_the_way if holder.uid in staying),
            name=lambda record: f"{naming.target(record)} in {record.namespace} ({_WHY_IT_STAYS[staying[record.uid]]})",
        )
        sentences.append(f"What cannot move from there: {who}.")
    else:
        who = naming.several(seen, found.in_the_way)
        sentences.append(f"What runs there may move, but only if each has a place on other nodes: {who}.")
    return " ".join(sentences)


def has_no_effect(seen: situation.Situation, queue: view.ClusterQueueState) -> bool:
    """Without a Topology, the operator does not choose the nodes."""
    return seen.complete and _makes_room(queue) and not queue.halted and not queue.layouts


def _makes_room(queue: view.ClusterQueueState) -> bool:
    return queue.policy.resumable is not None and queue.policy.resumable.makes_room


def _is_moved_for(holder: view.WorkloadState, entry: view.WorkloadState) -> bool:
    if holder.preemption:
        return (holder.preemption.reason, holder.preemption.by_uid) == (view.MAKING_ROOM, entry.uid)
    evicted = holder.record.is_true(conditions.EVICTED)
    if evicted is None or evicted.reason != conditions.PREEMPTED:
        return False
    return any(
        (past.reason, past.uid) == (view.MAKING_ROOM, entry.uid) for past in holder.record.status.preemptions[-1:]
    )


def _nodes(nodes: list[str]) -> str:
    return f"{'node' if len(nodes) == 1 else 'nodes'} {words.listed(nodes, rows.SHOWN)}"
