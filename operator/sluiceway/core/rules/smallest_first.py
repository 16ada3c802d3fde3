"""Among workloads of one priority the smaller go first, as more of them can start on the same quota.

One that has waited long enough for a reservation goes before all of them, so none is passed for ever. Sizes count in
powers of two: of devices, or of CPUs where a workload asks for no device.
"""

from collections.abc import Callable, Hashable

from sluiceway.api import quantity
from sluiceway.core import run_time
from sluiceway.core.state.pending_queue import Turn
from sluiceway.core.state.queues import ClusterQueueState, QueueRule
from sluiceway.core.state.workload_state import Standing, WorkloadState

_OVERDUE = 0, 0


class SmallestFirst(QueueRule):
    def __init__(self, queue: ClusterQueueState, patience: int) -> None:
        self._queue = queue
        self._patience = patience

    def standing(self, workload: WorkloadState, since: float, now: float) -> Standing | None:
        overdue_at = run_time.waits_since(self._queue, workload.record, since) + self._patience
        if now >= overdue_at or self._queue.spec.queueing_strategy == "StrictFIFO":
            return None
        return Standing(0, until=overdue_at, by_size=True)

    def lane(self, workload: WorkloadState) -> Hashable:
        return workload.record.priority + workload.standing.boost, _size(workload)

    def turns(self, now: float) -> Callable[[WorkloadState], Turn]:
        return lambda workload: (workload.order[0], *_size(workload))


def _size(workload: WorkloadState) -> tuple[int, int]:
    if workload.requests is None or not workload.standing.by_size:
        return _OVERDUE
    total = workload.requests.total
    devices = sum([amount for name, amount in total.items() if "/" in name])
    if devices:
        return 2, devices.bit_length()
    return 1, (total.get("cpu", 0) // quantity.scale("cpu")).bit_length()
