"""Who is preempted first.

1. Workloads that are already being evicted, or whose job has ended or was deleted.
2. Those of other ClusterQueues, before the preemptor's own.
3. Within a ClusterQueue that orders by usage: those of the LocalQueue with the most recent usage.
4. Lower priority. One that was admitted for idle quota only is below all others.
5. Quota reserved more recently. In a tree that weighs losses, less work lost comes before that: see `Search`.
6. Lower UID.

Fair sharing chooses the ClusterQueue by its share first. Classic preemption puts those that it is entitled to reclaim
from before the other queues.
"""

import bisect
import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sluiceway.core.quota.quota_tree import FlavorResource, Node
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.ranking import Ranking
from sluiceway.core.state.workload_state import WorkloadState


class VictimKey(NamedTuple):
    """Rules 1, 4, 5 and 6, which are the same for every preemptor."""

    running: bool
    priority: int
    negated_reservation_time: float
    uid: str


_Ranked = tuple[VictimKey, WorkloadState]


def key(workload: WorkloadState) -> VictimKey:
    charge = workload.charge
    assert charge is not None
    return VictimKey(not workload.leaving, charge.priority, -charge.reserved_at, workload.uid)


def between_queues(workload: WorkloadState, *, own_queue: bool) -> tuple[bool, bool, VictimKey]:
    return not workload.leaving, own_queue, key(workload)


def in_queue(
    queue: ClusterQueueState, pairs: Iterable[FlavorResource], most_priority: float, *, running: bool
) -> Iterator[WorkloadState]:
    """Those that hold any of these and are no other preemptor's victims; either the running or the leaving."""
    assert queue.tree is not None
    found = _holding(queue.tree, queue, pairs, most_priority, running)
    if not queue.orders_by_usage:
        return found
    by_local: dict[str, list[WorkloadState]] = {}
    for workload in found:
        by_local.setdefault(workload.local_key, []).append(workload)
    usage = {local: queue.recent_usage(local) for local in by_local}
    return heapq.merge(*by_local.values(), key=lambda workload: (-usage[workload.local_key], key(workload)))


def in_tree(
    tree: CohortTree, pairs: Iterable[FlavorResource], most_priority: float, *, running: bool
) -> Iterator[WorkloadState]:
    """The same for all queues. Each keeps its own order, and their first workloads are compared."""
    found = _holding(tree, tree.root, pairs, most_priority, running)
    by_usage = [queue for queue in tree.ordered_by_usage if queue in tree.borrowers.held_by]
    if not by_usage:
        return found
    return heapq.merge(found, *(in_queue(queue, pairs, most_priority, running=running) for queue in by_usage), key=key)


def track(queue: ClusterQueueState, workload: WorkloadState, *, gone: bool = False) -> None:
    """Follow a change in a workload's key, or that its charge is about to go."""
    tree = queue.tree
    if tree and tree.victim_rankings and workload.charge:
        place = None if gone or workload.displaced_by else key(workload)
        for node in (queue,) if queue.orders_by_usage else (queue, tree.root):
            for pair in workload.charge.usage:
                if ranking := tree.victim_rankings.get((node, pair)):
                    ranking.put(workload, place)


def _holding(
    tree: CohortTree, node: Node, pairs: Iterable[FlavorResource], most_priority: float, running: bool
) -> Iterator[WorkloadState]:
    parts = [_up_to(_ranking(tree, node, pair), most_priority, running) for pair in pairs]
    return _without_repeats(parts[0] if len(parts) == 1 else heapq.merge(*parts))


def _up_to(ranking: Ranking[VictimKey, WorkloadState], most_priority: float, running: bool) -> Iterator[_Ranked]:
    ranked = ranking.ascending
    for index in range(bisect.bisect_left(ranked, ((running,),)), len(ranked)):
        place = ranked[index][0]
        if place.running != running or place.priority > most_priority:
            return
        yield ranked[index]


def _without_repeats(ranked: Iterator[_Ranked]) -> Iterator[WorkloadState]:
    last = None
    for _, workload in ranked:
        if workload is not last:
            yield (last := workload)


def _ranking(tree: CohortTree, node: Node, pair: FlavorResource) -> Ranking[VictimKey, WorkloadState]:
    """Made when a search first needs it, so a tree without preemption keeps none."""
    if (node, pair) not in tree.victim_rankings:
        among = [node] if isinstance(node, ClusterQueueState) else [q for q in tree.queues if not q.orders_by_usage]
        tree.victim_rankings[node, pair] = Ranking(
            (key(workload), workload)
            for queue in among
            for workload in queue.reserving.values()
            if workload.charge and pair in workload.charge.usage and not workload.displaced_by
        )
    return tree.victim_rankings[node, pair]
