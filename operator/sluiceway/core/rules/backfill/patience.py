"""When a workload has waited long enough for a reservation."""

import math

from sluiceway.core import run_time
from sluiceway.core.state.pending_queue import Order
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState


def due(queue: ClusterQueueState, workload: WorkloadState) -> float:
    return run_time.waits_since(queue, workload.record, workload.order[1]) + _seconds(queue)


def none_due_before(queue: ClusterQueueState, order: Order) -> float:
    """Of those that stand at this place or behind it, at the same priority."""
    seconds = _seconds(queue)
    return order[1] + seconds if seconds else -math.inf


def next_look(queue: ClusterQueueState, workload: WorkloadState, now: float) -> float:
    """Not after `now` if it is due. One that is too young for that also answers for those behind it."""
    earliest = none_due_before(queue, workload.order)
    return due(queue, workload) if -math.inf < earliest <= now else earliest


def first_look(queue: ClusterQueueState, now: float) -> float:
    """The same for a whole queue, without putting its lanes in order. It may be too early."""
    if not _seconds(queue):
        return now
    earliest = math.inf
    for lane in queue.pending.lanes.values():
        blocks = lane.waiting.blocks
        if blocks[0].order[0] != blocks[-1].items[-1].order[0]:  # it has several priorities
            return now
        for eq_class in (item for block in blocks for item in block.items):
            if none_due_before(queue, eq_class.order) >= earliest:
                break
            earliest = min(earliest, due(queue, eq_class.members[0]))
            if earliest <= now:
                return now
    return earliest


def _seconds(queue: ClusterQueueState) -> int:
    return 0 if queue.spec.queueing_strategy == "StrictFIFO" else queue.policy.reserve_after or 0
