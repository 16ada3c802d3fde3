"""Reservations: the earliest time at which a blocked workload can start, and what others may do meanwhile.

A reservation binds the workloads behind it in its own queue, and those of other queues as far as they would borrow.
A bound workload may start if it ends before the reserved start, or fits beside the reserved workload.
"""

import math
from dataclasses import dataclass

from sluiceway.core import entries, flavors, plans, queues, quota, state, timers, trees, waits

_BLOCKED_BY_QUOTA = (waits.Cause.INSUFFICIENT_QUOTA, waits.Cause.HELD_FOR_ANOTHER)


@dataclass(frozen=True, slots=True)
class Reservation:
    entry: entries.Entry
    queue: queues.Queue
    start: float  # infinite if it needs quota from running work that has no limit
    usage: quota.Usage
    book: quota.Book  # the tree's usage at the start, this workload's included

    def spare(self, queue: queues.Queue, pair: quota.Pair) -> int:
        spare = quota.available(self.book, queue, pair)
        return spare if queue is self.queue else max(spare, quota.unused(self.book, queue, pair))

    def outlasted_by(self, end: float) -> bool:
        return end > self.start or self.start == math.inf


def end_of(entry: entries.Entry, queue: queues.Queue, now: float) -> float:
    """When the workload runs out of time; one that has not started is taken to start now."""
    limit = queue.policy.run_limit(entry.record.max_run_seconds)
    if limit is None:
        return math.inf
    admitted_at = entry.charge.admitted_at if entry.charge else None
    used = entry.record.status.accumulated_past_execution_time_seconds or 0
    return (now if admitted_at is None else admitted_at) + limit - used


def binding(tree: trees.Tree, queue: queues.Queue, entry: entries.Entry, now: float) -> list[Reservation]:
    """The reservations that the workload must fit beside. A reserved one yields only to older reservations."""
    found, end = [], end_of(entry, queue, now)
    for reservation in tree.reservations:
        if reservation.entry is entry:
            break
        if reservation.outlasted_by(end) and (reservation.queue is not queue or reservation.entry.order < entry.order):
            found.append(reservation)
    return found


def note_start(tree: trees.Tree, queue: queues.Queue, entry: entries.Entry, usage: quota.Usage, now: float) -> None:
    """Count a new admission or hold against the reservations that it outlasts."""
    end = end_of(entry, queue, now)
    for reservation in tree.reservations:
        if reservation.entry is entry:
            tree.freed = True  # what it held back from others is theirs again
        elif reservation.outlasted_by(end):
            quota.add(reservation.book, queue, usage)
            tree.freed |= quota.overdrawn(reservation.book, reservation.queue, reservation.usage)


def refresh(world: state.State, tree: trees.Tree, now: float) -> None:
    blocked = [(entry, queue) for queue in tree.backfilling if (entry := _first_blocked(world, queue, now))]
    blocked.sort(key=lambda each: each[0].order[1:])
    reservations = (_reserve(world, tree, queue, entry, now) for entry, queue in blocked)
    tree.reservations, tree.reservations_stale = list(filter(None, reservations)), False


def _first_blocked(world: state.State, queue: queues.Queue, now: float) -> entries.Entry | None:
    """The first workload in queue order that lacks quota and has waited long enough."""
    patience = 0 if queue.spec.queueing_strategy == "StrictFIFO" else queue.policy.reserve_after or 0
    for group in () if queue.halted else queue.line.groups():
        if group.wait and group.wait.cause in _BLOCKED_BY_QUOTA:
            due = group.order[1] + patience
            if due <= now:
                return group.members[0]
            world.timers.set((timers.QUEUE, queue.name), due)
    return None


def _reserve(
    world: state.State, tree: trees.Tree, queue: queues.Queue, entry: entries.Entry, now: float
) -> Reservation | None:
    assert entry.demand is not None
    plan = plans.of(queue, entry.demand, ignore_uncovered=world.ignores_uncovered)
    book = quota.new_book()
    book.update((node, dict(usage)) for node, usage in tree.planned.items())
    running = [
        (end_of(holder, other, now), other, holder.charge.usage)
        for other in tree.queues
        for holder in other.holders()
        if holder.charge and not holder.displaced_by
    ]
    running += [(end_of(hold.entry, hold.queue, now), hold.queue, hold.usage) for hold in tree.holds.values()]
    running.sort(key=lambda each: each[0], reverse=True)

    def judge(pair: quota.Pair, amount: int) -> flavors.Verdict:
        fits = amount <= max(0, quota.available(book, queue, pair))
        return flavors.Verdict(flavors.Mode.FIT, 0) if fits else flavors.NO_FIT

    start = now
    while (assignment := flavors.assign(queue, plan, plan.least, judge)).mode is not flavors.Mode.FIT:
        if not running:
            return None
        start = max(now, running[-1][0])
        # Work without a limit is taken away one at a time, so that nothing but the leftover counts as spare.
        while running and running[-1][0] <= start:
            _, other, usage = running.pop()
            quota.add(book, other, usage, -1)
            if start == math.inf:
                break
    quota.add(book, queue, assignment.usage)
    return Reservation(entry, queue, start, assignment.usage, book)
