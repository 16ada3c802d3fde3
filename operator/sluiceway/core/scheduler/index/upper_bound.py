"""A quick upper bound on what a pending workload could get, so that hopeless ones cost no turn and no search."""

import bisect
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from sluiceway.core.preemption import candidates, fair_sharing
from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.quota_tree import FlavorResource, Node, Usage
from sluiceway.core.state.access import Reach
from sluiceway.core.state.pending_queue import Order, Rank, Turn
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.rule import Asker, Hold
from sluiceway.core.state.waiting_set import Attainable, Needs
from sluiceway.core.state.workload_state import WorkloadState

_LOOKS_PER_STEP = 12


class SpareBySeconds:
    """The least that is spare beside the holds that a run of some length would outlast."""

    def __init__(self, holds: Iterable[Hold], spare: Callable[[Hold], int], now: float) -> None:
        by_start = sorted((hold.start - now if hold.start < math.inf else -math.inf, spare(hold)) for hold in holds)
        self._starts = [start for start, _ in by_start]
        self._least = [math.inf, *itertools.accumulate((amount for _, amount in by_start), min)]

    def __call__(self, seconds: float) -> float:
        return self._least[bisect.bisect_left(self._starts, seconds)]


class UpperBound:
    """For one queue. It is valid until the tree's usage next changes."""

    def __init__(self, queue: ClusterQueueState, now: float, ceilings: Usage | None = None) -> None:
        assert queue.tree is not None
        self._tree = queue.tree
        self._queue = queue
        self.now = now
        self._ceilings = ceilings
        self._known: dict[tuple[FlavorResource, int, int], int] = {}
        self._spare: dict[tuple[FlavorResource, int, bool], tuple[SpareBySeconds, int]] = {}

    def attainable_in(self, turn: Turn, first_of_lane: WorkloadState) -> Attainable:
        """For the workloads of a lane that has this turn."""
        displaces = self._queue.policy.displaces
        effort = self._tree.effort
        looks = itertools.count(1)

        def attainable(needs: Needs, order: Order) -> bool:
            effort.queues += len(needs.amounts) // _LOOKS_PER_STEP or next(looks) % _LOOKS_PER_STEP == 0
            priority = min(-order[0], needs.priority)
            asker = Asker(first_of_lane, order) if displaces else None
            for what, amount in needs.amounts.items():
                if self.has(what, amount, needs.seconds, priority, (turn, order), asker):
                    return True
            return False

        return attainable

    def has(
        self,
        what: Any,
        amount: int,
        seconds: float,
        priority: int,
        rank: Rank | None = None,
        asker: Asker | None = None,
    ) -> bool:
        """With no rank, it may be ahead of all its queue's holds."""
        if type(what) is not tuple:
            return bool(amount <= what.offered(self.now))
        if not amount:
            return True
        if amount > self.quota(what, priority, asker) or (self._ceilings and amount > self._ceilings.get(what, amount)):
            return False
        return not self._tree.rules or amount <= self._beside_holds(what, seconds, priority, rank)

    def quota(self, pair: FlavorResource, priority: int, asker: Asker | None = None) -> int:
        """The most that a workload of this priority could get, with whatever it may preempt."""
        by_rule = candidates.given_way(self._queue, pair, asker, self.now)
        found = self._known.get((pair, priority, by_rule))
        if found is None:
            found = self._unguarded(pair, priority) + by_rule
            if self._tree.loop_guard.borrows_in_vain():
                planned = self._tree.planned
                nominal = (
                    planned.unused(self._queue, pair) + candidates.in_own_queue(self._queue, pair, priority) + by_rule
                )
                found = max(planned.available(self._queue, pair), min(found, nominal))
            found = self._known[pair, priority, by_rule] = max(0, found)
        return found

    def is_ruled_out(self, workload: WorkloadState) -> bool:
        """By what is set aside."""
        queue = self._queue
        priority = workload.record.priority

        def evictable(pair: FlavorResource, amount: int) -> int:
            own = candidates.in_own_queue(queue, pair, priority) + candidates.given_way(queue, pair, None, self.now)
            return own + (
                self._in_other_queues(pair, priority) if amount - own <= allowed_from_others(queue, pair) else 0
            )

        rule = self._tree.set_aside
        reach = Reach(lambda pair: self.quota(pair, priority), evictable)
        return rule is not None and rule.rules_out(queue, workload, self.now, reach)

    def is_guarded(self, usage: Usage, priority: int) -> bool:
        """Whether only the loop guard puts this out of reach."""
        if not self._tree.loop_guard.borrows_in_vain():
            return False
        return all(amount <= max(0, self._unguarded(pair, priority)) for pair, amount in usage.items())

    def _unguarded(self, pair: FlavorResource, priority: int) -> int:
        tree = self._tree
        queue = self._queue
        free = tree.planned.available(queue, pair)
        own = candidates.in_own_queue(queue, pair, priority)
        allowed = allowed_from_others(queue, pair)
        if allowed <= free:
            return free + own
        return own + int(min(allowed, free + self._in_other_queues(pair, priority)))

    def _in_other_queues(self, pair: FlavorResource, priority: int) -> int:
        policy = self._queue.spec.preemption.reclaim_within_cohort
        if policy == "Never":
            return 0
        borrowers = self._tree.borrowers
        own = candidates.evictable(borrowers.held_by.get(self._queue, {}), policy, pair, priority)
        return candidates.evictable(borrowers.held, policy, pair, priority) - own

    def _beside_holds(self, pair: FlavorResource, seconds: float, priority: int, rank: Rank | None) -> float:
        all_holds, earlier_holds, last_own = self._holds
        if not all_holds:
            return math.inf
        behind = last_own is None or (rank is not None and last_own < rank)
        key = pair, priority, behind
        if key not in self._spare:
            queue = self._queue
            holds = all_holds if behind else earlier_holds
            spare = SpareBySeconds(holds, lambda hold: hold.spare(queue, pair), self.now)
            own = candidates.in_own_queue(queue, pair, priority) + candidates.given_way(queue, pair, None, self.now)
            self._spare[key] = spare, own + self._in_other_queues(pair, priority)
        spare, evictable = self._spare[key]
        return spare(seconds) + evictable

    @functools.cached_property
    def _holds(self) -> tuple[list[Hold], list[Hold], Rank | None]:
        """Those that bind a workload behind the queue's own holds, and those that bind all of its workloads."""
        queue = self._queue
        holds = [hold for rule in queue.rules for hold in rule.holds(queue, self.now)]
        earlier = list(itertools.takewhile(lambda hold: hold.queue is not queue, holds))
        last_own = max((hold.rank for hold in holds if hold.queue is queue), default=None)
        holds = [hold for hold in holds if hold.queue is not queue or hold.binds_own_queue]
        return holds, earlier, last_own


def allowed_from_others(queue: ClusterQueueState, pair: FlavorResource) -> float:
    """The most that a queue can add to its usage with the help of victims in other queues."""
    tree = queue.tree
    policy = queue.spec.preemption
    if policy.reclaim_within_cohort == "Never" or queue.parent is None or tree is None:
        return -math.inf
    if tree.fair_sharing is None and policy.borrow_within_cohort.policy != "Never":
        return math.inf
    return reclaimable(tree, queue, pair)


def reclaimable(tree: CohortTree, node: Node, pair: FlavorResource) -> float:
    """The most that may be taken from other queues for this node: up to its own quota, or to the highest share."""
    most = -math.inf
    kept_below = 0
    while node.parent:
        most = max(most, kept_below + max(_allowances(tree, node, node.parent, pair), default=-math.inf))
        kept_below += tree.planned.unused_kept(node, pair)
        node = node.parent
    return most


def _allowances(tree: CohortTree, node: Node, cohort: Node, pair: FlavorResource) -> Iterator[int]:
    unused = tree.planned.unused(node, pair)
    if tree.fair_sharing is None or not node.children:
        yield unused
    used = tree.planned[node].get(pair, 0)
    for margin in tree.margins if tree.fair_sharing else ():
        if reach := fair_sharing.within_reach(tree, cohort, margin, node):
            yield dominant_share.most_used(node, pair, reach, margin) - used
            if node.children and margin != tree.margins[0]:
                yield min(unused, dominant_share.most_used(node, pair, reach, tree.margins[0]) - used)
