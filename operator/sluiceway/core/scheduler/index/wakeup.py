"""Finding, among the many queues of a large tree, the foremost that has a workload that can start.

The index names the queues that may have one, each with a *floor*: the best place in the order that it could have. They
are asked from the lowest floor up, until no floor is below the best place that has been found.
"""

import heapq
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.quota_tree import Node
from sluiceway.core.scheduler import head_order
from sluiceway.core.scheduler.head_order import Key
from sluiceway.core.scheduler.heads import Found, Heads
from sluiceway.core.scheduler.index import needs, points, upper_bound
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state.pending_queue import FIRST
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.waiting_set import Needs, WaitingSet
from sluiceway.core.state.wakeup_index import WakeupPoint

_FIRST = head_order.place(FIRST)
_LOWEST: Key = (False, 0, dominant_share.NONE, _FIRST)
_STEPS_TO_SIZE = 3
WORTH_ASKING_ALL = 3  # queues with waiting workloads. That is quicker than keeping their points

_Floors = Iterator[tuple[Key, Node]]


def _floor_of(point: WakeupPoint) -> Key:
    borrows, share, order = point.order
    return False, borrows, share, head_order.place(order)


class Wakeup:
    """For one choice of a head, among the queues that have not been `served`."""

    def __init__(self, tree: CohortTree, heads: Heads, served: set[Node], *, early: bool) -> None:
        self._tree = tree
        self._heads = heads
        self._early = early
        self._asked = set(served)
        self._holds = [hold for rule in tree.rules for hold in rule.holds(None, heads.now) if hold.usage]
        # For these, the cohort's figures do not tell all.
        self._unindexed: list[Node] = [queue for hold in self._holds for queue in (hold.queue, *hold.lenders)]
        if early:
            self._unindexed += tree.cycle.with_firsts
        elif len(tree.with_pending) <= WORTH_ASKING_ALL:
            self._unindexed += tree.with_pending
        unindexed = set(self._unindexed)
        self._uses_index = any(queue not in unindexed for queue in tree.with_pending)

    def foremost(self) -> Found:
        tree = self._tree
        if self._uses_index:
            yield from self._update()
        if tree.fair_sharing:
            return (yield from self._best(self._by_share(tree.root)))
        floors = [self._by_borrowing(cohort) for cohort in tree.cohorts if self._uses_index]
        always = ((_LOWEST, queue) for queue in self._unindexed)
        return (yield from self._best(heapq.merge(always, *floors, key=itemgetter(0))))

    def _update(self) -> Iterator[None]:
        """Those that go stale during a pause are left to the next time."""
        tree = self._tree
        for _ in range(len(tree.wakeups.stale)):
            queue = tree.by_name[tree.wakeups.stale.popitem()[0].name]
            found: list[WakeupPoint] = []
            if not queue.halted:
                yield from self._size(queue)
                found = list(points.of(tree, queue, self._heads.now))
            if queue.parent:
                tree.wakeups.replace(queue, found, strict=queue.strict)
            yield

    def _size(self, queue: ClusterQueueState) -> Iterator[None]:
        bound = upper_bound.UpperBound(queue, self._heads.now)
        for eq_class in list(queue.pending.unsized):
            if eq_class.members:
                queue.pending.set_needs(eq_class, needs.of_quota(queue, eq_class.members[0], bound))
                self._tree.effort.queues += _STEPS_TO_SIZE + len(eq_class.needs.amounts) // 2
                yield

    def _best(self, floors: _Floors) -> Found:
        tree = self._tree
        best: tuple[Key, Nomination] | None = None
        for floor, node in floors:
            if best and floor >= best[0]:
                break
            if node in self._asked:
                continue
            self._asked.add(node)
            if isinstance(node, ClusterQueueState):
                found = yield from self._heads.starter(node, early=self._early)
            else:
                found = yield from self._best(self._by_share(node))
            if found:
                key = (
                    head_order.by_share(found, node, tree.planned)
                    if tree.fair_sharing
                    else head_order.by_borrowing(found)
                )
                if best is None or key < best[0]:
                    best = key, found
            yield
        return best[1] if best else None

    def _by_share(self, cohort: Node) -> _Floors:
        """Of the cohort's children."""
        unindexed = [(_LOWEST, node) for queue in self._unindexed for node in queue.lineage() if node.parent is cohort]
        if not self._uses_index:
            return iter(unindexed)
        queues = ((_floor_of(point), point.queue) for point in self._within_reach(cohort))
        cohorts = [(self._floor(child), child) for child in self._tree.cohorts_below.get(cohort, ())]
        cohorts.sort(key=itemgetter(0))
        return heapq.merge(unindexed, queues, cohorts, key=itemgetter(0))

    def _floor(self, cohort: Node) -> Key:
        """Its place among its siblings, with the least that any of its queues would add."""
        tree = self._tree
        tree.effort.queues += 1
        borrowed = tree.planned.borrowed(cohort)
        unchanged: Key = (False, False, dominant_share.of_borrowed(cohort, borrowed), _FIRST)
        if cohort in tree.cohorts_below:
            return unchanged
        floors: list[Key] = [(True, True, dominant_share.Share(True, float("inf")), _FIRST)]
        for waiting in self._sets(cohort):
            for what, amount in waiting.least.amounts.items():
                if type(what) is not points.Adds:
                    continue
                beyond = 0 if what.pair is None else amount - tree.planned.unused(cohort, what.pair)
                if what.pair is None or beyond <= 0:
                    return unchanged
                floors.append((False, True, dominant_share.of_borrowed(cohort, borrowed | {what.pair: beyond}), _FIRST))
        return min(floors)

    def _by_borrowing(self, cohort: Node) -> _Floors:
        """Of the cohort's queues. One that the cohort's own quota cannot cover borrows from higher up."""

        def at_level(level: int, found: Iterator[WakeupPoint]) -> _Floors:
            for point in found:
                borrows, handicap, order = point.order
                yield (False, level if borrows else 0, handicap, head_order.place(order)), point.queue

        if cohort.parent is None:
            return at_level(cohort.height, self._within_reach(cohort))
        near = at_level(cohort.height, self._within_reach(cohort, own_quota_only=True))
        return heapq.merge(near, at_level(cohort.parent.height, self._within_reach(cohort)), key=itemgetter(0))

    def _sets(self, cohort: Node) -> list[WaitingSet[WakeupPoint]]:
        kinds = (True,) if self._early else (True, False)
        return [found for strict in kinds if (found := self._tree.wakeups.sets.get((cohort, strict)))]

    def _within_reach(self, cohort: Node, *, own_quota_only: bool = False) -> Iterator[WakeupPoint]:
        tree = self._tree
        offers: dict[Any, Any] = {}
        spare: dict[Any, upper_bound.SpareBySeconds] = {}

        def offer(what: Any) -> Any:
            offered = what.offered(tree, cohort)
            if own_quota_only and type(what) in (points.Free, points.Reclaimable):
                offered = min(offered, tree.planned.unused(cohort, what.pair))
            if self._holds and type(what) is points.Free:
                spare[what] = upper_bound.SpareBySeconds(
                    self._holds, lambda hold: hold.then.available(cohort, what.pair), self._heads.now
                )
            return offered

        def attainable(wanted: Needs, _: object) -> bool:
            for what, amount in wanted.amounts.items():
                offered = offers.get(what)
                if offered is None:
                    offered = offers[what] = offer(what)
                if amount <= offered and (what not in spare or amount <= spare[what](wanted.seconds)):
                    return True
            return False

        sets = self._sets(cohort)
        tree.effort.queues += len(sets)
        if len(sets) == 1:
            return sets[0].scan(attainable)
        return heapq.merge(*(waiting.scan(attainable) for waiting in sets), key=itemgetter(0))
