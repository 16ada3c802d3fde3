"""Finding, among the many queues of a large tree, the foremost that freed quota could help.

What a queue's inadmissible workloads need is restated as what their cohort must offer. That changes only when the
queue itself does, so it is kept in an index, and a requeue pass costs little however many queues cannot gain from it.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from sluiceway.core.pending import upper_bound
from sluiceway.core.preemption import fair_sharing
from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.dominant_share import Share
from sluiceway.core.quota.quota_tree import FlavorResource, Node
from sluiceway.core.state import inadmissible_set
from sluiceway.core.state.inadmissible_set import Needs
from sluiceway.core.state.pending_queue import Order
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.wakeup_index import WakeupPoint


@dataclass(frozen=True, slots=True)
class _Reclaimable:
    """In a point's needs, beside free flavor resources: what the cohort may take back from those outside it."""

    pair: FlavorResource
    by_share: bool


_HIGHEST_SHARE = "highest share"  # some queue or cohort beside it has more than this
_NOTHING = "nothing"  # its own queue has all that it needs
_WITHIN_NOMINAL = "within nominal"  # so no other queue's backfill slot binds it
_AT_ANY_TIME, _AFTER_PATIENCE = 1, 0  # a point's priority: whether a patient pass can serve it


def update_one(tree: CohortTree, now: float) -> bool:
    """Bring the index up to date for one queue. False if it is for all."""
    if not tree.wakeups.stale:
        return False
    queue = tree.by_name[tree.wakeups.stale.popitem()[0].name]
    if queue.parent:
        tree.wakeups.replace(queue, list(_points(tree, queue, now)))
    return True


def foremost(tree: CohortTree, now: float) -> Iterator[ClusterQueueState]:
    """Roughly in the order of a cycle, and with repeats. It may name queues that have no head, but misses none."""
    index = tree.wakeups
    while update_one(tree, now):
        pass
    # For the queues that a backfill slot knows of, the cohort's figures do not tell all.
    for slot in tree.backfill.slots if tree.backfill else ():
        yield from (tree.by_name[name] for name in slot.queues)
    found = (_within_reach(tree, cohort, now) for cohort, points in index.by_cohort.items() if points)
    yield from (tree.by_name[queue.name] for _, queue in heapq.merge(*found, key=itemgetter(0)))


def _within_reach(tree: CohortTree, cohort: Node, now: float) -> Iterator[tuple[Any, Node]]:
    offers: dict[Any, Any] = {_NOTHING: 0}
    spare: dict[Any, upper_bound.SpareBySeconds] = {}
    slots, patient = tree.backfill.slots if tree.backfill else [], tree.cycle.patient

    def offer(what: Any) -> Any:
        if type(what) is tuple:
            if slots:
                spare[what] = upper_bound.SpareBySeconds(slots, lambda slot: slot.then.available(cohort, what), now)
            return tree.planned.available(cohort, what)
        if patient or tree.loop_guard.borrows_in_vain():
            return dominant_share.NONE if what is _HIGHEST_SHARE else -math.inf
        if what is _HIGHEST_SHARE:
            # Only a lower share gains by preempting, so that equal shares do not wake each other for nothing.
            highest = tree.borrowers.highest_share(cohort, final=False)
            below = Share(highest.infinite, math.nextafter(highest.ratio, 0))
            return min(below, fair_sharing.highest_within_reach(tree, cohort))
        return upper_bound.reclaimable(tree, cohort, what.pair, what.by_share)

    def attainable(needs: Needs, _: object) -> bool:
        if patient and needs.priority == _AFTER_PATIENCE:
            return False
        for what, amount in needs.amounts.items():
            offered = offers.get(what)
            if offered is None:
                offered = offers[what] = offer(what)
            if amount <= offered and (what not in spare or amount <= spare[what](needs.seconds)):
                return True
        return False

    above: tuple[Share, ...] | None = None
    for point in tree.wakeups.by_cohort[cohort].after(None, attainable):
        if above is None:
            above = tuple(dominant_share.share(tree.planned, node) for node in cohort.lineage())[::-1]
        share, order = point.order
        yield ((*above, share) if tree.fair_sharing else (share, any(map(any, above))), order), point.queue


def _points(tree: CohortTree, queue: ClusterQueueState, now: float) -> Iterator[WakeupPoint]:
    """One for each workload that needs less than all before it. No other can be the first of its queue to fit."""
    share = dominant_share.share(tree.planned, queue) if tree.fair_sharing else None
    bound, own = upper_bound.UpperBound(queue, now), dict[tuple[Any, int], int]()
    last_by_share = fair_sharing.last_to_preempt_by_share(queue) if tree.fair_sharing else None
    borrowing = Share(False, 1.0 + queue.past_borrowing)  # all that tells queues apart without fair sharing
    last_to_borrow = upper_bound.last_to_borrow_patiently(queue)
    least: dict[Any, list[tuple[int, float]]] = {}
    tree.effort.queues += 2 + min(queue.totals.pending, 400) // 8
    for each in _inadmissible(queue):
        order: Order = each.order
        wanted: dict[Any, Any] = {}
        priority = min(-order[0], each.needs.priority)
        for what, amount in each.needs.amounts.items():
            if type(what) is not tuple or not amount:
                if bound.has(what, amount, each.needs.seconds, order):
                    wanted[_NOTHING] = 0
                continue
            if (evictable := own.get((what, priority))) is None:
                evictable = own[what, priority] = upper_bound.in_own_queue(queue, what, priority)
            amount, seconds = amount - evictable, each.needs.seconds  # noqa: PLW2901
            for earlier, earlier_seconds in reversed(least.setdefault(what, [])):
                if earlier <= amount and earlier_seconds <= seconds:
                    break
            else:
                least[what].append((amount, seconds))
                wanted |= _of_cohort(tree, queue, what, amount, bool(last_by_share and order <= last_by_share))
        if wanted:
            within = wanted.pop(_WITHIN_NOMINAL, False)
            rank = share or (dominant_share.NONE if within or _NOTHING in wanted else borrowing)
            when = _AT_ANY_TIME if within or _NOTHING in wanted or order[0] <= last_to_borrow else _AFTER_PATIENCE
            yield WakeupPoint((rank, order), Needs(wanted, -math.inf if within else each.needs.seconds, when), queue)


def _of_cohort(
    tree: CohortTree, queue: ClusterQueueState, pair: FlavorResource, amount: int, by_share: bool
) -> dict[Any, Any]:
    """What the cohort must offer for the queue to get this much more than its own victims hold."""
    unused, limit, policy = tree.planned.unused(queue, pair), queue.borrowing_limits.get(pair), queue.spec.preemption
    if limit is not None and amount > unused + limit:
        return {}
    from_cohort = amount - tree.planned.unused_kept(queue, pair)
    wanted: dict[Any, Any] = {pair: from_cohort} | ({_WITHIN_NOMINAL: True} if amount <= unused else {})
    if policy.reclaim_within_cohort == "Never":
        return wanted
    if amount <= unused or (tree.fair_sharing is None and policy.borrow_within_cohort.policy != "Never"):
        return wanted | {_NOTHING: 0}
    if queue.parent is not tree.root:
        wanted[_Reclaimable(pair, by_share)] = from_cohort
    if by_share:
        wanted[_HIGHEST_SHARE] = dominant_share.of_borrowed(queue, {pair: amount - unused})
    return wanted


def _inadmissible(queue: ClusterQueueState) -> Iterator[inadmissible_set.Member]:
    """Past the first few hundred, whole blocks stand for their workloads."""

    def of(blocks: list[inadmissible_set.Block[Any]]) -> Iterator[inadmissible_set.Member]:
        for block in blocks[:3]:
            yield from block.items
        yield from blocks[3:]

    parts = [of(each.inadmissible.blocks) for each in ([] if queue.halted else queue.pending.sub_queues.values())]
    return parts[0] if len(parts) == 1 else heapq.merge(*parts, key=inadmissible_set.by_order)
