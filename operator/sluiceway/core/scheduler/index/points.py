"""Restating what a queue's waiting workloads need as what their cohort must offer, and the best place they could have.

That changes only when the queue itself does, so it can be kept in the tree's index.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sluiceway.core.pending import obstacles
from sluiceway.core.preemption import candidates, fair_sharing
from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.dominant_share import Share
from sluiceway.core.quota.quota_tree import FlavorResource, Node
from sluiceway.core.scheduler.index import upper_bound
from sluiceway.core.scheduler.index.room_needs import NodeRoom, Reclaiming
from sluiceway.core.state import waiting_set
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.waiting_set import Needs
from sluiceway.core.state.wakeup_index import WakeupPoint

_WHOLE_BLOCKS = 3  # past so many, a block stands for all its workloads


@dataclass(frozen=True, slots=True)
class Free:
    pair: FlavorResource

    def offered(self, tree: CohortTree, cohort: Node) -> Any:
        return tree.planned.available(cohort, self.pair)


@dataclass(frozen=True, slots=True)
class Reclaimable:
    """What the cohort may take back from those outside it."""

    pair: FlavorResource

    def offered(self, tree: CohortTree, cohort: Node) -> Any:
        return -math.inf if tree.loop_guard.borrows_in_vain() else upper_bound.reclaimable(tree, cohort, self.pair)


@dataclass(frozen=True, slots=True)
class HigherShare:
    """Some sibling with this margin has a share that puts it within reach."""

    margin: int

    def offered(self, tree: CohortTree, cohort: Node) -> Any:
        reach = None if tree.loop_guard.borrows_in_vain() else fair_sharing.within_reach(tree, cohort, self.margin)
        return reach or Share(False, -1.0)


@dataclass(frozen=True, slots=True)
class OnNodes:
    room: NodeRoom

    def offered(self, tree: CohortTree, cohort: Node) -> Any:
        return self.room.offered(0)


@dataclass(frozen=True, slots=True)
class Nothing:
    """Its own queue may have all that it needs."""

    def offered(self, tree: CohortTree, cohort: Node) -> Any:
        return 0


@dataclass(frozen=True, slots=True)
class Adds:
    """Not a need, but the least that it would add to the cohort's usage; with no pair, it may add nothing."""

    pair: FlavorResource | None

    def offered(self, tree: CohortTree, cohort: Node) -> Any:
        return -math.inf


def of(tree: CohortTree, queue: ClusterQueueState, now: float) -> Iterator[WakeupPoint]:
    """One for each workload that needs less than all before it. It stands for those that need more, too."""
    least: dict[FlavorResource, list[tuple[int, int, float]]] = {}
    evictable: dict[tuple[FlavorResource, int], int] = {}
    least_otherwise: dict[NodeRoom | Reclaiming, int] = {}
    has_unbounded = False
    tree.effort.queues += 2 + min(queue.totals.pending, 400) // 8
    for waiting in _waiting(queue, now):
        needs = waiting.needs
        tree.effort.queues += len(needs.amounts) // 4
        priority = min(-waiting.order[0], needs.priority)
        found: list[tuple[tuple[bool, Share], Needs]] = []
        for what, amount in needs.amounts.items():
            if type(what) in (NodeRoom, Reclaiming):
                if amount < least_otherwise.get(what, math.inf):
                    least_otherwise[what] = amount
                    found += _for_a_place(tree, queue, what, amount)
                continue
            if type(what) is not tuple or not amount:
                if not has_unbounded and (type(what) is tuple or amount <= what.offered(now)):
                    has_unbounded = True
                    found.append((_place(tree, queue, waiting_set.NOTHING, 0, 0), Needs({Nothing(): 0, Adds(None): 0})))
                continue
            own = evictable.get((what, priority))
            if own is None:
                own = candidates.in_own_queue(queue, what, priority) + candidates.given_way(queue, what, None, now)
                evictable[what, priority] = own
            beyond_own = amount - own
            for earlier, earlier_beyond_own, earlier_seconds in reversed(least.setdefault(what, [])):
                if earlier <= amount and earlier_beyond_own <= beyond_own and earlier_seconds <= needs.seconds:
                    break
            else:
                least[what].append((amount, beyond_own, needs.seconds))
                if wanted := _of_cohort(tree, queue, what, amount, beyond_own, needs.seconds):
                    found.append((_place(tree, queue, what, amount, beyond_own), wanted))
        if found:
            place, wanted = min(found, key=lambda pair: pair[0])
            for _, other in found:
                wanted.lower_to(other)
            yield WakeupPoint((*place, waiting.order), wanted, queue)


def _for_a_place(
    tree: CohortTree, queue: ClusterQueueState, what: NodeRoom | Reclaiming, amount: int
) -> Iterator[tuple[tuple[bool, Share], Needs]]:
    if isinstance(what, NodeRoom):
        yield _place(tree, queue, waiting_set.NOTHING, 0, 0), Needs({OnNodes(what): amount, Adds(None): 0})
        return
    beyond_own = amount - candidates.in_own_queue(queue, what.pair, what.priority)
    if wanted := _of_cohort(tree, queue, what.pair, amount, beyond_own, -math.inf):
        del wanted.amounts[Free(what.pair)]
        yield _place(tree, queue, what.pair, amount, beyond_own), wanted


def _place(
    tree: CohortTree, queue: ClusterQueueState, pair: FlavorResource, amount: int, beyond_own: int
) -> tuple[bool, Share]:
    unused = tree.planned.unused(queue, pair)
    if tree.fair_sharing is None:
        borrows = amount > 0 and beyond_own > unused
        return borrows, Share(False, queue.handicap if borrows else 0.0)
    borrowed = tree.planned.borrowed(queue)
    if amount > unused:
        borrowed[pair] = amount - unused
    return amount > max(0, unused), dominant_share.of_borrowed(queue, borrowed)


def _of_cohort(
    tree: CohortTree, queue: ClusterQueueState, pair: FlavorResource, amount: int, beyond_own: int, seconds: float
) -> Needs | None:
    """What the cohort must offer for the queue to get this much more than its own victims hold."""
    unused = tree.planned.unused(queue, pair)
    limit = queue.borrowing_limits.get(pair)
    if limit is not None and beyond_own > unused + limit:
        return None
    kept = tree.planned.unused_kept(queue, pair)
    wanted: dict[Any, Any] = {Free(pair): beyond_own - kept, Adds(pair if amount > kept else None): amount - kept}
    policy = queue.spec.preemption
    reclaims = policy.reclaim_within_cohort != "Never"
    if beyond_own <= unused:
        if reclaims or beyond_own <= kept:
            wanted[Nothing()] = 0
        return Needs(wanted, -math.inf)  # no other queue's hold binds it
    if reclaims and tree.fair_sharing is None and policy.borrow_within_cohort.policy != "Never":
        wanted[Nothing()] = 0
    elif reclaims:
        if queue.parent is not tree.root:
            wanted[Reclaimable(pair)] = beyond_own - kept
        used = {pair: tree.planned[queue].get(pair, 0) + beyond_own}
        for margin in tree.margins if tree.fair_sharing else ():
            wanted[HigherShare(margin)] = dominant_share.with_margin(queue, used, margin)
    return Needs(wanted, seconds)


def _waiting(queue: ClusterQueueState, now: float) -> Iterator[waiting_set.Member]:
    def of_lane(blocks: list[waiting_set.Block[Any]]) -> Iterator[waiting_set.Member]:
        for block in blocks[:_WHOLE_BLOCKS]:
            yield from block.items
        yield from blocks[_WHOLE_BLOCKS:]

    if queue.halted:
        return iter(())
    if queue.strict:
        head = obstacles.strict_head(queue, now)
        return iter([head.equivalence_class] if head and head.equivalence_class else [])
    lanes = [of_lane(lane.waiting.blocks) for lane in queue.pending.lanes.values()]
    return lanes[0] if len(lanes) == 1 else heapq.merge(*lanes, key=waiting_set.by_order)
