"""An elastic job's Pods pass from one slice to the next in two writes: the new is admitted, then the old finishes.

Between the two the new slice is charged only for what it adds, so the job is never charged twice or not at all.
"""

from sluiceway.api import conditions, slices
from sluiceway.core.lifecycle.status_draft import Draft
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import placed_slices


def revise(state: ClusterState, workload: WorkloadState, draft: Draft) -> None:
    """This has the last word on the draft."""
    record = workload.record
    for successor in state.slices.replacements(record):
        if successor.charge and successor.record.is_true(conditions.ADMITTED):
            draft.status = record.status
            draft.put(conditions.FINISHED, True, slices.REPLACED, f"Replaced by Workload {successor.record.name}")
            return
    running = state.slices.replaced_by(record)
    if running is None or record.is_true(conditions.ADMITTED):
        return
    if _must_be_placed_again(state, workload, draft):
        draft.status = record.status
        draft.queue_again("The job's running pods have moved to other nodes")
    if not draft.is_true(conditions.ADMITTED):
        return
    if record.deleting:
        draft.status = record.status  # the job no longer wants to grow, and would be stopped with this slice
    elif admitted := running.record.is_true(conditions.ADMITTED):
        # A resize does not restart the clock of a run-time limit.
        before = running.record.status.accumulated_past_execution_time_seconds or 0
        ran = before + max(0, int(draft.now - conditions.since(admitted)))
        draft.update(accumulated_past_execution_time_seconds=min(ran, 2**31 - 1))
        draft.update(granted_run_time_seconds=running.record.status.granted_run_time_seconds)


def _must_be_placed_again(state: ClusterState, workload: WorkloadState, draft: Draft) -> bool:
    """Nothing has started on a reservation that waits for its checks, so it is simply given back."""
    admission = draft.status.admission
    is_stopping = draft.is_true(conditions.EVICTED) or draft.is_true(conditions.FINISHED)
    if admission is None or workload.assumed or is_stopping:
        return False
    return placed_slices.is_left_behind(state, workload.record, admission)
