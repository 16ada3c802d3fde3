"""Learning how long a queue's workloads run, for backfill among those that have no time limit."""

from collections.abc import Hashable

from sluiceway.core import run_time
from sluiceway.core.state import past_run_times
from sluiceway.core.state.queues import ClusterQueueState, QueueRule
from sluiceway.core.state.workload_state import WorkloadState


class Learning(QueueRule):
    def tells_apart(self, workload: WorkloadState) -> Hashable:
        closest, _ = past_run_times.likenesses(workload.record)[0]
        return closest

    def changed(self, queue: ClusterQueueState, workload: WorkloadState, now: float) -> bool:
        record = workload.record
        admission = record.status.admission
        if workload.learnt_from or admission is None or admission.cluster_queue != queue.name:
            return False
        seconds = run_time.last_run(record)
        if seconds is None:
            return False
        workload.learnt_from = True
        queue.past_run_times.add(record, run_time.kept(queue, record) + seconds)
        return True
