"""When a workload runs out of time."""

import math

from sluiceway.api import records
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState


def limit(queue: ClusterQueueState, declared: int | None) -> int | None:
    """In seconds: what the workload declares or else the queue's default, and never more than the queue's maximum."""
    return min(filter(None, (declared or queue.policy.default_run, queue.policy.max_run)), default=None)


def limit_of(queue: ClusterQueueState, record: records.Workload) -> int | None:
    """An edit of the policy can lengthen a run that has begun, but never shortens it."""
    present = limit(queue, record.max_run_seconds)
    granted = record.status.granted_run_time_seconds if record.status.admission else None
    if present is None or granted is None:
        return present
    return max(present, granted) if granted else None


def left(queue: ClusterQueueState, record: records.Workload) -> float:
    """For its present or next run. Earlier runs count against the limit."""
    seconds = limit_of(queue, record)
    return math.inf if seconds is None else seconds - (record.status.accumulated_past_execution_time_seconds or 0)


def end(queue: ClusterQueueState, workload: WorkloadState, now: float) -> float:
    """One that has not started is taken to start now, and one that is evicted to end now."""
    charge = workload.charge
    if charge and workload.evicted:
        return now
    return (now if charge is None or charge.admitted_at is None else charge.admitted_at) + left(queue, workload.record)


def promised(queue: ClusterQueueState, record: records.Workload) -> float:
    """How long it may hold quota. Admission checks can take any time before its limit begins to count."""
    return math.inf if queue.checks else left(queue, record)
