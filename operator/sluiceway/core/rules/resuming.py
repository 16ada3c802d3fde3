"""What a preemption costs each workload, and who may be moved to other nodes."""

import math

from sluiceway.api import slices
from sluiceway.core import run_time
from sluiceway.core.state.queues import ClusterQueueState, QueueRule
from sluiceway.core.state.rule import Loss
from sluiceway.core.state.workload_state import WorkloadState


class Resuming(QueueRule):
    def loss(self, queue: ClusterQueueState, victim: WorkloadState, now: float) -> Loss:
        """Never more than it has run, so that no workload is safer for what it says of itself."""
        started = victim.charge.admitted_at if victim.charge else None
        if started is None or victim.leaving:
            return Loss(False, 0.0)
        ran = max(0.0, now - started) + slices.inherited_seconds(victim.record)
        resumption = run_time.resumption(queue, victim.record)
        return Loss(now >= run_time.near_end_from(queue, victim), resumption.lost_after(ran) if resumption else ran)

    def movable_from(self, queue: ClusterQueueState, victim: WorkloadState, now: float) -> float:
        """One that has been preempted before must first save some work, or it might never get on."""
        record = victim.record
        started = victim.charge.admitted_at if victim.charge else None
        resumption = run_time.resumption(queue, record)
        if started is None or resumption is None or not (queue.policy.resumable and queue.policy.resumable.makes_room):
            return math.inf
        # Admission checks would have to pass again, and an elastic job has its place in parts.
        if queue.checks or slices.is_slice(record) or now >= run_time.near_end_from(queue, victim):
            return math.inf
        if not record.status.preemptions:
            return started
        return started + resumption.seconds_to_save(max(1, resumption.restart))
