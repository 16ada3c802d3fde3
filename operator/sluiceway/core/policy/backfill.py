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
class BackfillSlot:
    workload: workload_state.WorkloadState
    queue: queues.ClusterQueueState
    start: float  # infinite if it needs quota from running work that has no limit
    usage: quota_tree.Usage
    # How things will stand at the start, with this workload running.
    book: quota_tree.Book
    rooms: dict[limits.Scope, limits.Amounts]
    gone: set[workload_state.WorkloadState]  # those that hold quota now, and will not then

    def spare(self, queue: queues.ClusterQueueState, pair: quota_tree.FlavorResource) -> int:
        spare = quota_tree.available(self.book, queue, pair)
        return spare if queue is self.queue else max(spare, quota_tree.unused(self.book, queue, pair))

    def outlasted_by(self, end: float) -> bool:
        return end > self.start or self.start == math.inf

    def leaves(
        self, queue: queues.ClusterQueueState, usage: quota_tree.Usage, victims: Sequence[candidates.Victim]
    ) -> bool:
        """Whether the usage fits beside it, in place of the victims."""
        staying = [victim for victim in victims if victim.workload not in self.gone]
        for victim in staying:
            quota_tree.add(self.book, victim.queue, victim.usage, -1)
        fits = all(not amount or amount <= self.spare(queue, pair) for pair, amount in usage.items())
        for victim in staying:
            quota_tree.add(self.book, victim.queue, victim.usage)
        return fits


def end_of(workload: workload_state.WorkloadState, queue: queues.ClusterQueueState, now: float) -> float:
    """When the workload runs out of time; one that has not started is taken to start now."""
    record, charge = workload.record, workload.charge
    if charge and workload.evicted:
        return now
    limit = queue.policy.run_limit(record.max_run_seconds)
    if limit is None:
        return math.inf
    start = now if charge is None or charge.admitted_at is None else charge.admitted_at
    return start + limit - (record.status.accumulated_past_execution_time_seconds or 0)


def promised_end(workload: workload_state.WorkloadState, queue: queues.ClusterQueueState, now: float) -> float:
    """Admission checks may hold quota for any length of time before the run-time limit begins to count."""
    return math.inf if queue.checks else end_of(workload, queue, now)


def binding(
    tree: cohort_trees.CohortTree, queue: queues.ClusterQueueState, workload: workload_state.WorkloadState, now: float
) -> list[BackfillSlot]:
    """The reservations that the workload must fit beside. A reserved one yields only to earlier reservations."""
    found, end = [], promised_end(workload, queue, now)
    for reservation in tree.backfill_slots:
        if reservation.workload is workload:
            break
        if reservation.outlasted_by(end) and (
            reservation.queue is not queue or reservation.workload.order < workload.order
        ):
            found.append(reservation)
    return found


def limit_reserved(
    reservations: list[BackfillSlot], queue: queues.ClusterQueueState, scope: limits.Scope, amounts: limits.Amounts
) -> pending_reasons.PendingReason | None:
    """Room under a limit is reserved as quota is, or small workloads would keep a large one out through the limit."""
    for reservation in reservations:
        if reservation.queue is queue and limits.lacking(reservation.rooms.get(scope, {}), amounts) is not None:
            message = (
                f"The room under the limits of {limits.owner(queue, scope)} is reserved for an earlier workload, "
                "and this one may not end before that starts"
            )
            return pending_reasons.PendingReason(pending_reasons.Cause.LIMIT_REACHED, message)
    return None


def note_start(
    tree: cohort_trees.CohortTree,
    queue: queues.ClusterQueueState,
    workload: workload_state.WorkloadState,
    usage: quota_tree.Usage,
    now: float,
) -> None:
    """Count a new admission or hold against the reservations that it outlasts."""
    for reservation in tree.backfill_slots:
        if reservation.workload is workload:
            tree.freed = True  # what it held back from others is theirs again
        elif reservation.outlasted_by(promised_end(workload, queue, now)):
            quota_tree.add(reservation.book, queue, usage)
            tree.freed |= quota_tree.overdrawn(reservation.book, reservation.queue, reservation.usage)
            for scope, room in reservation.rooms.items() if reservation.queue is queue else ():
                if scope is None or workload.uid in scope.workloads:
                    limits.take(room, held_by(workload))
                    tree.freed |= any(left < 0 for left in room.values())
        else:
            reservation.gone.add(workload)
        tree.reservations_stale |= workload.held_quota is not None  # its victims end early


def held_by(workload: workload_state.WorkloadState) -> limits.Amounts:
    if workload.held_quota:
        return limits.held(workload.held_quota.usage, sum(workload.held_quota.counts))
    assert workload.charge is not None
    return limits.held(workload.charge.usage, workload.charge.pods)
