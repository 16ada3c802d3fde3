"""A quick upper bound on what a pending workload could get, so that hopeless ones cost no turn and no search."""

import bisect
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from sluiceway.core.inputs.usage_specs import Budget
from sluiceway.core.policy import backfill, budgets, limits
from sluiceway.core.preemption import candidates, fair_sharing
from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.quota_tree import FlavorResource, Node
from sluiceway.core.state.backfill_state import BackfillSlot
from sluiceway.core.state.inadmissible_set import HIGHEST, Needs
from sluiceway.core.state.pending_queue import Order
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.topology.domains import DomainTree
from sluiceway.core.topology.inventory import Inventory
from sluiceway.core.topology.node_trial import NodeTrial
from sluiceway.core.topology.room import Shape


@dataclass(frozen=True, slots=True)
class LimitRoom:
    """In a workload's needs, beside flavor resources: room under a limit of the QueuePolicy."""

    scope: limits.Scope
    name: str


@dataclass(frozen=True, slots=True)
class BudgetLeft:
    """In a workload's needs: what is left of a budget."""

    budget: Budget
    subject: str


@dataclass(frozen=True, slots=True)
class NodeRoom:
    """In a workload's needs: room for slices of some pods in one domain, without the claims that it may evict."""

    tree: DomainTree
    shape: Shape
    depth: int
    without: float

    def most(self, nodes: Inventory) -> int:
        return nodes.room(self.tree, self.shape, NodeTrial(without=self.without)).most(self.depth)


class SpareBySeconds:
    """The least that is spare beside the backfill slots that a run of some length would outlast."""

    def __init__(self, slots: Iterable[BackfillSlot], spare: Callable[[BackfillSlot], int], now: float) -> None:
        by_start = sorted((slot.start - now if slot.start < math.inf else -math.inf, spare(slot)) for slot in slots)
        self._starts = [start for start, _ in by_start]
        self._least = [math.inf, *itertools.accumulate((amount for _, amount in by_start), min)]

    def __call__(self, seconds: float) -> float:
        return self._least[bisect.bisect_left(self._starts, seconds)]


class UpperBound:
    """For one queue. It is valid until the tree's usage next changes."""

    def __init__(self, queue: ClusterQueueState, now: float) -> None:
        assert queue.tree is not None
        self._tree, self._queue, self._now = queue.tree, queue, now
        self._known: dict[tuple[FlavorResource, int, bool], int] = {}
        self._fair = queue.tree.fair_sharing is not None
        self._spare: dict[tuple[FlavorResource, int, bool], tuple[SpareBySeconds, int]] = {}

    def attainable(self, needs: Needs, order: Order) -> bool:
        for what, amount in needs.amounts.items():
            if self.has(what, amount, needs.seconds, order, needs.priority):
                return True
        return False

    def has(self, what: Any, amount: int, seconds: float, order: Order, priority: int = HIGHEST) -> bool:
        if type(what) is tuple:
            if amount > self.quota(what, order, priority):
                return False
            return self._tree.backfill is None or not amount or amount <= self._beside_slots(what, seconds, order)
        if type(what) is LimitRoom:
            return amount <= max(0, limits.room(self._queue, what.scope).get(what.name, amount))
        if type(what) is BudgetLeft:
            return amount <= budgets.balance(self._queue, what.budget, what.subject, self._now).left
        nodes = self._queue.nodes  # counting afresh is left to a nomination, after which a cycle can pause
        return not nodes.has_counted(what.tree, what.shape, what.without) or amount <= what.most(nodes)

    def quota(self, pair: FlavorResource, order: Order, priority: int = HIGHEST) -> int:
        """The most that a workload at this place in the queue could get, with whatever it may preempt."""
        key = pair, min(-order[0], priority), self._fair and order <= self._last_by_share
        found = self._known.get(key)
        if found is None:
            found = self._known[key] = max(0, self._most(*key))
        return found

    @functools.cached_property
    def _last_by_share(self) -> Order:
        return fair_sharing.last_to_preempt_by_share(self._queue)

    def _most(self, pair: FlavorResource, priority: int, by_share: bool) -> int:
        tree, queue, policy = self._tree, self._queue, self._queue.spec.preemption
        free, own = tree.planned.available(queue, pair), in_own_queue(queue, pair, priority)
        most = free + own
        if policy.reclaim_within_cohort != "Never" and queue.parent:
            unlimited = tree.fair_sharing is None and policy.borrow_within_cohort.policy != "Never"
            allowed = math.inf if unlimited else reclaimable(tree, queue, pair, by_share)
            if allowed > free:
                most = own + int(min(allowed, free + self._in_other_queues(pair, priority)))
        if tree.loop_guard.borrows_in_vain():
            return max(free, min(most, tree.planned.unused(queue, pair) + own))
        return most

    def _in_other_queues(self, pair: FlavorResource, priority: int) -> int:
        policy = self._queue.spec.preemption.reclaim_within_cohort
        if policy == "Never":
            return 0
        borrowers = self._tree.borrowers
        own = candidates.evictable(borrowers.held_by.get(self._queue, {}), policy, pair, priority)
        return candidates.evictable(borrowers.held, policy, pair, priority) - own

    def _beside_slots(self, pair: FlavorResource, seconds: float, order: Order) -> float:
        queue, (all_slots, earlier_slots, last_own) = self._queue, self._slots
        behind = last_own is None or last_own < order
        key = pair, order[0], behind
        if key not in self._spare:
            spare = SpareBySeconds(all_slots if behind else earlier_slots, lambda s: s.spare(queue, pair), self._now)
            self._spare[key] = spare, in_own_queue(queue, pair, -order[0]) + self._in_other_queues(pair, -order[0])
        spare, evictable = self._spare[key]
        return spare(seconds) + evictable

    @functools.cached_property
    def _slots(self) -> tuple[list[BackfillSlot], list[BackfillSlot], Order | None]:
        """Those that bind a workload behind the queue's own slots, and those that bind all of its workloads."""
        slots = backfill.slots_over(self._queue, self._now)
        own = [slot.workload.order for slot in slots if slot.queue is self._queue]
        return (
            slots,
            list(itertools.takewhile(lambda slot: slot.queue is not self._queue, slots)),
            max(own, default=None),
        )


class PatientBound(UpperBound):
    """While turnover is high: beyond nominal quota, only what is free and would not be preempted from within."""

    def quota(self, pair: FlavorResource, order: Order, priority: int = HIGHEST) -> int:
        queue, planned = self._queue, self._tree.planned
        free = planned.available(queue, pair) if order[0] <= self._last_to_borrow else 0
        nominal = planned.unused(queue, pair) + in_own_queue(queue, pair, min(-order[0], priority))
        return max(0, free, min(nominal, super().quota(pair, order, priority)) if nominal > free else 0)

    @functools.cached_property
    def _last_to_borrow(self) -> int:
        return last_to_borrow_patiently(self._queue)


def last_to_borrow_patiently(queue: ClusterQueueState) -> int:
    """The first part of a place in the order. Those behind it could be preempted by one that waits ahead of them."""
    if queue.spec.preemption.within_cluster_queue == "Never":
        return HIGHEST
    return min(queue.pending.fronts(), default=(HIGHEST,))[0]


def in_own_queue(queue: ClusterQueueState, pair: FlavorResource, priority: int) -> int:
    return candidates.evictable(queue.held_by_priority, queue.spec.preemption.within_cluster_queue, pair, priority)


def reclaimable(tree: CohortTree, node: Node, pair: FlavorResource, by_share: bool) -> float:
    """The most that may be taken from other queues for this node: up to its own quota, or to the highest share."""
    return max(_allowances(tree, node, pair, by_share), default=-math.inf)


def _allowances(tree: CohortTree, node: Node, pair: FlavorResource, by_share: bool) -> Iterator[int]:
    kept_below = 0
    while node.parent:
        allowed = kept_below + tree.planned.unused(node, pair)
        if by_share:
            allowed += dominant_share.most_borrowed(
                node, pair[1], fair_sharing.highest_within_reach(tree, node.parent, node)
            )
        level = tree.fair_sharing and fair_sharing.is_nearly_full(tree, node, pair)
        if not level or any(tree.borrowers.highest_share(node.parent, node, final=False)):
            yield allowed
        kept_below += tree.planned.unused_kept(node, pair)
        node = node.parent
