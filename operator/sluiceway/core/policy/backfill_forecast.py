"""Which blocked workloads have quota reserved, and the earliest time at which each can start.

Reservations are derived afresh from the line and from what runs, so a restart or an edit loses none.
"""

import heapq
import math
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from sluiceway.core import timers
from sluiceway.core.flavors import flavor_assignment, usable_flavors
from sluiceway.core.pending import policy_wakeup
from sluiceway.core.policy import backfill, limits
from sluiceway.core.quota import quota_tree
from sluiceway.core.state import cluster_state, cohort_trees, inadmissible_set, pending_queue, queues, workload_state

_FITS = flavor_assignment.FlavorFit(flavor_assignment.Mode.FIT, 0)


class _Holder(NamedTuple):
    end: float
    workload: workload_state.WorkloadState
    queue: queues.ClusterQueueState
    usage: quota_tree.Usage  # in the planned book


def refresh(state: cluster_state.ClusterState, tree: cohort_trees.CohortTree, now: float) -> None:
    """One reservation for each queue that backfills, or for each of its LocalQueues where those have limits."""
    forecast, by_queue = _Forecast(state, tree, now), []
    for queue in tree.backfilling:
        lanes = [] if queue.halted else list(queue.pending.lanes.values())
        shares = [[lane] for lane in lanes] if queue.policy.local_limit else [lanes]
        firsts = (next(filter(None, _reserve_each(forecast, queue, share)), None) for share in shares)
        by_queue.append(sorted(filter(None, firsts), key=lambda reservation: reservation.workload.order))
    before = tree.backfill_slots
    tree.backfill_slots = list(heapq.merge(*by_queue, key=lambda reservation: reservation.workload.order[1:]))
    tree.reservations_stale = False
    for reservation in tree.backfill_slots:
        group = reservation.workload.equivalence_class
        if group and group.parked and policy_wakeup.is_beside_reservation(group.blockers):
            reservation.queue.pending.wake(group)  # what held it back may not bind it now
            state.mark_dirty(reservation.queue)
    reserved = {reservation.workload for reservation in tree.backfill_slots}
    if any(each.workload.equivalence_class and each.workload not in reserved for each in before):
        for queue in tree.queues:  # one was overtaken by a newcomer, and those that it held back may go now
            queue.pending.start_sweep()
            state.mark_dirty(queue)


def _reserve_each(
    forecast: "_Forecast", queue: queues.ClusterQueueState, lanes: list[pending_queue.SubQueue]
) -> Iterator[backfill.BackfillSlot | None]:
    """For each workload that has waited long enough, in queue order."""
    patience = 0 if queue.spec.queueing_strategy == "StrictFIFO" else queue.policy.reserve_after or 0
    soonest = math.inf
    for group in heapq.merge(
        *(part for lane in lanes for part in (lane.active, lane.shelf)), key=inadmissible_set.by_order
    ):
        due = group.order[1] + patience
        if not patience or due <= forecast.now:
            yield forecast.reserve(queue, group.members[0])
        elif due < soonest:
            soonest = due
            forecast.state.timers.set((timers.QUEUE, queue.name), due)


class _Forecast:
    """How quota comes free if everything runs to its limit and nothing else starts."""

    def __init__(self, state: cluster_state.ClusterState, tree: cohort_trees.CohortTree, now: float) -> None:
        self.state, self.tree, self.now = state, tree, now
        self._holders: list[_Holder] | None = None

    def reserve(
        self, queue: queues.ClusterQueueState, workload: workload_state.WorkloadState
    ) -> backfill.BackfillSlot | None:
        """None for a workload that can never fit."""
        assert workload.requests is not None
        plan = usable_flavors.of(queue, workload.requests, ignore_uncovered=self.state.ignores_uncovered)
        if plan.never or limits.never_allowed(queue, workload.requests, plan.least):
            return None
        found = self._earliest(queue, workload, plan, self._by_end())
        if found and found.start == math.inf:
            # With no time to go by, it waits for the oldest work, so that nothing which starts later can delay it.
            found = self._earliest(queue, workload, plan, self._by_age())
        return found

    def _earliest(
        self,
        queue: queues.ClusterQueueState,
        workload: workload_state.WorkloadState,
        plan: usable_flavors.UsableFlavors,
        ending: Iterator[_Holder],
    ) -> backfill.BackfillSlot | None:
        assert workload.requests is not None and workload.counted is not None
        book = quota_tree.new_book()
        book.update((node, dict(usage)) for node, usage in self.tree.planned.items())
        scopes = limits.scopes(queue, self.state.local_queues[workload.counted.local])
        rooms = {scope: limits.room(queue, scope) for scope in scopes}
        wanted = limits.wanted(workload.requests, plan.least) if rooms else {}
        short: quota_tree.Usage = {}  # nothing changes until one of these amounts has been given back

        def judge(pair: quota_tree.FlavorResource, amount: int) -> flavor_assignment.FlavorFit:
            if amount and (missing := amount - quota_tree.available(book, queue, pair)) > 0:
                short[pair] = min(missing, short.get(pair, missing))
                return flavor_assignment.NO_FIT
            return _FITS

        def give_back(holder: _Holder) -> None:
            gone.add(holder.workload)
            quota_tree.add(book, holder.queue, holder.usage, -1)
            for pair in short:
                short[pair] -= holder.usage.get(pair, 0)
            for scope, room in rooms.items() if holder.queue is queue else ():
                if scope is None or holder.workload.uid in scope.workloads:
                    limits.take(room, backfill.held_by(holder.workload), -1)

        start, gone = self.now, set[workload_state.WorkloadState]()
        assignment = flavor_assignment.assign(queue, plan, plan.least, judge)
        while assignment.mode is not flavor_assignment.Mode.FIT or any(
            limits.lacking(room, wanted) is not None for room in rooms.values()
        ):
            if (holder := next(ending, None)) is None:
                return None
            start = max(start, holder.end)
            give_back(holder)
            if assignment.mode is not flavor_assignment.Mode.FIT and min(short.values()) <= 0:
                short.clear()
                assignment = flavor_assignment.assign(queue, plan, plan.least, judge)
        for holder in ending if gone and start < math.inf else ():
            if holder.end > start:
                break
            give_back(holder)
        quota_tree.add(book, queue, assignment.usage)
        for room in rooms.values():
            limits.take(room, wanted)
        return backfill.BackfillSlot(workload, queue, start, assignment.usage, book, rooms, gone)

    def _by_end(self) -> Iterator[_Holder]:
        """Lazy, since a workload that fits already needs none of them."""
        if self._holders is None:
            now, tree = self.now, self.tree
            self._holders = [
                _Holder(now, workload, queue, {})
                if workload.displaced_by
                else _Holder(backfill.end_of(workload, queue, now), workload, queue, workload.charge.usage)
                for queue in tree.queues
                for workload in queue.holders()
                if workload.charge
            ]
            for held in tree.held_quota.values():
                self._holders.append(
                    _Holder(backfill.end_of(held.workload, held.queue, now), held.workload, held.queue, held.usage)
                )
            self._holders.sort(key=itemgetter(0))
        yield from self._holders

    def _by_age(self) -> Iterator[_Holder]:
        def age(holder: _Holder) -> tuple[float, workload_state.Order]:
            return holder.workload.charge.reserved_at if holder.workload.charge else self.now, holder.workload.order

        return (holder._replace(end=math.inf) for holder in sorted(self._by_end(), key=age))
