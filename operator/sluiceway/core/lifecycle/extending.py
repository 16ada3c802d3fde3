"""Whether a workload may have a longer run-time limit."""

import msgspec

from sluiceway.api import records
from sluiceway.api.controls import Controls
from sluiceway.core import run_time
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState


def would_shorten(state: ClusterState, workload: WorkloadState, seconds: int) -> bool:
    """A limit of its own replaces its queue's default, and counts its earlier runs too."""
    if workload.charge is None:
        return False
    queue = state.forest.queues[workload.charge.queue]
    return seconds - run_time.earlier(workload.record) < run_time.left(queue, workload.record)


def objection(state: ClusterState, workload: WorkloadState, seconds: int, controls: Controls | None) -> str:
    """What a policy has against this limit, unless an administrator has allowed as much."""
    queue = state.forest.queues.get(workload.counted.queue) if workload.counted else None
    record = msgspec.structs.replace(workload.record, max_run_seconds=seconds, controls=controls)
    if queue is None or seconds <= record.allowed_run_seconds:
        return ""
    if (most := run_time.limit(queue, seconds, record.allowed_run_seconds)) != seconds:
        return f"QueuePolicy {queue.policy.name} lets it run for at most {most} s"
    return _of_rules(state, queue, workload, record) if workload.charge else ""


def _of_rules(state: ClusterState, queue: ClusterQueueState, workload: WorkloadState, longer: records.Workload) -> str:
    """The rules let it start on the strength of its present limit."""
    now = state.clock()
    started = workload.charge and workload.charge.admitted_at
    end = (started or now) + run_time.left(queue, longer)
    return next(filter(None, (rule.against_longer_run(queue, workload, end, now) for rule in queue.rules)), "")
