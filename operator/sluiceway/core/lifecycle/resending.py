"""A write that is sent again. Time limits and grace periods count from its stamps, so those must not grow old."""

from sluiceway.api import conditions, models
from sluiceway.core import writes
from sluiceway.core.lifecycle import workload_writes
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import WorkloadState

# The end of a run keeps its time: the job has stopped, whenever that is stored.
_STARTING_A_CLOCK = conditions.QUOTA_RESERVED, conditions.ADMITTED, conditions.EVICTED


def restamped(state: ClusterState, workload: WorkloadState, write: writes.Write) -> writes.Write:
    """The same decision, as of now. Both depend on one version, so only one of them can land."""
    stored = workload.record.status
    if write.status is None or not (started := _clocks_started(stored, write.status)):
        return write
    fresh = workload_writes.next_write(state, workload, with_reason=False)
    if fresh is None or fresh.status is None or fresh.status.admission != write.status.admission:
        return write
    return fresh if _clocks_started(stored, fresh.status) == started else write


def _clocks_started(before: models.WorkloadStatus, after: models.WorkloadStatus) -> dict[str, str]:
    """Each with its reason."""
    return {
        kind: started.reason
        for kind in _STARTING_A_CLOCK
        if (started := conditions.true(after.conditions, kind)) and not conditions.true(before.conditions, kind)
    }
