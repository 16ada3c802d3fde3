"""When a workload runs out of time, and what it keeps of its work if it is stopped before."""

import math
from typing import NamedTuple

from sluiceway.api import conditions, records, slices
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState

NEAR_END = 0.1  # the last part of a run-time limit
SHORTEST_PREDICTION = 60  # seconds


class Resumption(NamedTuple):
    checkpoint: int  # seconds between two saves; 0 if it saves when it is told to stop
    restart: int

    def lost_after(self, seconds: float) -> float:
        """The work to be done again, and the restart. Every run is taken to begin with one."""
        unsaved = (seconds - self.restart) % self.checkpoint if self.checkpoint else 0
        return min(seconds, unsaved + self.restart)

    def seconds_to_save(self, work: float) -> float:
        """How long a run lasts until at least this much is saved."""
        return self.restart + (math.ceil(work / self.checkpoint) * self.checkpoint if self.checkpoint else work)


def resumption(queue: ClusterQueueState, record: records.Workload) -> Resumption | None:
    """What the workload says, or else its queue. None if it starts over, or an eviction would end it."""
    checkpoint = record.checkpoint_seconds
    restart = record.restart_seconds
    if default := queue.policy.resumable:
        checkpoint = default.checkpoint if checkpoint is None else checkpoint
        restart = default.restart if restart is None else restart
    return None if checkpoint is None or record.is_single_pod else Resumption(checkpoint, restart or 0)


def earlier(record: records.Workload) -> int:
    """How long its earlier runs took."""
    return record.status.accumulated_past_execution_time_seconds or 0


def kept(queue: ClusterQueueState, record: records.Workload) -> int:
    """The same, if it goes on from where those ended."""
    ran = earlier(record)
    return ran if ran and resumption(queue, record) else 0


def waits_since(queue: ClusterQueueState, record: records.Workload, since: float) -> float:
    """`since` is its time in the order. Runs whose work it has kept were no part of its wait."""
    ran = kept(queue, record)
    return max(since, record.created + ran) if ran else since


def limit(queue: ClusterQueueState, declared: int | None, allowed: int = 0) -> int | None:
    """In seconds: what the workload declares or else the queue's default, and never more than the queue's maximum.

    `allowed` is an administrator's exception to that.
    """
    seconds = declared or queue.policy.default_run
    most = queue.policy.max_run and max(queue.policy.max_run, allowed)
    return min(seconds, most) if seconds and most else seconds or most or None


def limit_of(queue: ClusterQueueState, record: records.Workload) -> int | None:
    """An edit of the policy can lengthen a run that has begun, but never shortens it."""
    present = limit(queue, record.max_run_seconds, record.allowed_run_seconds)
    granted = record.status.granted_run_time_seconds if record.status.admission else None
    if present is None or granted is None:
        return present
    return max(present, granted) if granted else None


def left(queue: ClusterQueueState, record: records.Workload) -> float:
    """For its present or next run. Earlier runs count against its own limit, as in Kueue.

    One that starts over gets the whole of a policy's limit again.
    """
    seconds = limit_of(queue, record)
    if seconds is None:
        return math.inf
    counted = earlier(record) if resumption(queue, record) else slices.inherited_seconds(record)
    return min(seconds - counted, left_of_own(record))


def left_of_own(record: records.Workload) -> float:
    return record.max_run_seconds - earlier(record) if record.max_run_seconds else math.inf


def end(queue: ClusterQueueState, workload: WorkloadState, now: float) -> float:
    """One that has not started is taken to start now, and one that is evicted to end now."""
    charge = workload.charge
    if charge and workload.evicted:
        return now
    return (now if charge is None or charge.admitted_at is None else charge.admitted_at) + left(queue, workload.record)


def near_end_from(queue: ClusterQueueState, workload: WorkloadState) -> float:
    """From when it is so close to its limit that it is spared."""
    seconds = limit_of(queue, workload.record)
    started = workload.charge.admitted_at if workload.charge else None
    if seconds is None or started is None:
        return math.inf
    return started + left(queue, workload.record) - NEAR_END * seconds


def promised(queue: ClusterQueueState, record: records.Workload) -> float:
    """How long it may hold quota. Admission checks can take any time before its limit begins to count."""
    return math.inf if queue.checks else left(queue, record)


def last_admission(record: records.Workload) -> float | None:
    """For how long a Workload had been admitted when it finished."""
    admitted = record.is_true(conditions.ADMITTED)
    finished = record.is_true(conditions.FINISHED)
    if not (admitted and finished):
        return None
    return max(0.0, conditions.since(finished) - conditions.since(admitted))


def last_run(record: records.Workload) -> float | None:
    """The same for a job that has ended. One that grew into another slice has not."""
    finished = record.is_true(conditions.FINISHED)
    return None if finished and finished.reason == slices.REPLACED else last_admission(record)


def predicted(queue: ClusterQueueState, record: records.Workload) -> int | None:
    """For its next run, if it has no limit and its queue goes by predictions."""
    if not queue.policy.predicts or queue.checks or limit_of(queue, record):
        return None
    done = kept(queue, record)
    typical = queue.past_run_times.typical(record, done or None)
    return None if typical is None else max(SHORTEST_PREDICTION, min(math.ceil(typical - done), 2**31 - 1))


def expected_end(queue: ClusterQueueState, workload: WorkloadState, now: float) -> float:
    """By its limit, or else by the prediction with which it started. That doubles each time that it is overrun."""
    by_limit = end(queue, workload, now)
    if by_limit < math.inf or not queue.policy.predicts:
        return by_limit
    charge = workload.charge
    record = workload.record
    is_stored = charge is not None and not charge.assumed
    seconds = record.status.predicted_run_time_seconds if is_stored else predicted(queue, record)
    if not seconds:
        return math.inf
    started = now if charge is None or charge.admitted_at is None else charge.admitted_at
    while started + seconds <= now:
        seconds *= 2
    return started + seconds
