"""What others may do while quota is reserved for a blocked workload.

A reservation binds the workloads behind it in its own queue, and those of other queues as far as they would borrow.
A bound workload may start if it ends by the reserved start, or fits beside the reserved workload.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sluiceway.core import pending_reasons
from sluiceway.core.policy import limits
from sluiceway.core.preemption import candidates
from sluiceway.core.quota import quota_tree
from sluiceway.core.state import cohort_trees, queues, workload_state


@dataclass(frozen=True, slots=True)
class Reservation:
    entry: workload_state.Entry
    queue: queues.Queue
    start: float  # infinite if it needs quota from running work that has no limit
    usage: quota_tree.Usage
    # How things will stand at the start, with this workload running.
    book: quota_tree.Book
    rooms: dict[limits.Scope, limits.Amounts]
    gone: set[workload_state.Entry]  # those that hold quota now, and will not then

    def spare(self, queue: queues.Queue, pair: quota_tree.Pair) -> int:
        spare = quota_tree.available(self.book, queue, pair)
        return spare if queue is self.queue else max(spare, quota_tree.unused(self.book, queue, pair))

    def outlasted_by(self, end: float) -> bool:
        return end > self.start or self.start == math.inf

    def leaves(self, queue: queues.Queue, usage: quota_tree.Usage, victims: Sequence[candidates.Victim]) -> bool:
        """Whether the usage fits beside it, in place of the victims."""
        staying = [victim for victim in victims if victim.entry not in self.gone]
        for victim in staying:
            quota_tree.add(self.book, victim.queue, victim.usage, -1)
        fits = all(not amount or amount <= self.spare(queue, pair) for pair, amount in usage.items())
        for victim in staying:
            quota_tree.add(self.book, victim.queue, victim.usage)
        return fits


def end_of(entry: workload_state.Entry, queue: queues.Queue, now: float) -> float:
    """When the workload runs out of time; one that has not started is taken to start now."""
    record, charge = entry.record, entry.charge
    if charge and entry.evicted:
        return now
    limit = queue.policy.run_limit(record.max_run_seconds)
    if limit is None:
        return math.inf
    start = now if charge is None or charge.admitted_at is None else charge.admitted_at
    return start + limit - (record.status.accumulated_past_execution_time_seconds or 0)


def promised_end(entry: workload_state.Entry, queue: queues.Queue, now: float) -> float:
    """Admission checks may hold quota for any length of time before the run-time limit begins to count."""
    return math.inf if queue.checks else end_of(entry, queue, now)


def binding(tree: cohort_trees.Tree, queue: queues.Queue, entry: workload_state.Entry, now: float) -> list[Reservation]:
    """The reservations that the workload must fit beside. A reserved one yields only to earlier reservations."""
    found, end = [], promised_end(entry, queue, now)
    for reservation in tree.reservations:
        if reservation.entry is entry:
            break
        if reservation.outlasted_by(end) and (reservation.queue is not queue or reservation.entry.order < entry.order):
            found.append(reservation)
    return found


def limit_reserved(
    reservations: list[Reservation], queue: queues.Queue, scope: limits.Scope, amounts: limits.Amounts
) -> pending_reasons.Wait | None:
    """Room under a limit is reserved as quota is, or small workloads would keep a large one out through the limit."""
    for reservation in reservations:
        if reservation.queue is queue and limits.lacking(reservation.rooms.get(scope, {}), amounts) is not None:
            message = (
                f"The room under the limits of {limits.owner(queue, scope)} is reserved for an earlier workload, "
                "and this one may not end before that starts"
            )
            return pending_reasons.Wait(pending_reasons.Cause.LIMIT_REACHED, message)
    return None


def note_start(
    tree: cohort_trees.Tree, queue: queues.Queue, entry: workload_state.Entry, usage: quota_tree.Usage, now: float
) -> None:
    """Count a new admission or hold against the reservations that it outlasts."""
    for reservation in tree.reservations:
        if reservation.entry is entry:
            tree.freed = True  # what it held back from others is theirs again
        elif reservation.outlasted_by(promised_end(entry, queue, now)):
            quota_tree.add(reservation.book, queue, usage)
            tree.freed |= quota_tree.overdrawn(reservation.book, reservation.queue, reservation.usage)
            for scope, room in reservation.rooms.items() if reservation.queue is queue else ():
                if scope is None or entry.uid in scope.entries:
                    limits.take(room, held_by(entry))
                    tree.freed |= any(left < 0 for left in room.values())
        else:
            reservation.gone.add(entry)
        tree.reservations_stale |= entry.hold is not None  # its victims end early


def held_by(entry: workload_state.Entry) -> limits.Amounts:
    if entry.hold:
        return limits.held(entry.hold.usage, sum(entry.hold.counts))
    assert entry.charge is not None
    return limits.held(entry.charge.usage, entry.charge.pods)
