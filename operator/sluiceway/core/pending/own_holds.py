"""What a job's own annotations keep it out of its queue for. It then holds no quota, and blocks nobody."""

from sluiceway.api import conditions, names, records, slices, times
from sluiceway.api.controls import Controls
from sluiceway.api.dependencies import Dependency, Outcome
from sluiceway.core.pending_reasons import OWN_HOLDS, Cause, PendingReason
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import WorkloadState

REQUEUED = "Requeued"
EVICTION_REASONS = (*OWN_HOLDS, REQUEUED)

_NAMED = 3  # of the jobs that it waits for
_HAPPENED = {Outcome.SUCCEEDED: "has succeeded", Outcome.FAILED: "has failed", Outcome.DELETED: "was deleted"}


def reason(state: ClusterState, workload: WorkloadState, now: float) -> PendingReason | None:
    controls = workload.record.controls
    if controls is None:
        return None
    if controls.problem:
        return PendingReason(Cause.INVALID, f"The workload is invalid: {controls.problem}")
    found = _of(workload.record, controls, now)
    if found and found.cause is Cause.DEPENDENCY:
        return state.awaiting.stuck.get(workload, found)
    return found


def full_sweep(state: ClusterState, workload: WorkloadState) -> PendingReason | None:
    controls = workload.record.controls
    if controls is None or not state.sweeps.keeps_out(workload):
        return None
    sweep = state.sweeps.of(workload)
    limit = sweep.limit if sweep else controls.sweep_limit
    message = f"Sweep {controls.sweep} is limited to {limit} at a time, and that many of its jobs run or are ahead"
    return PendingReason(Cause.SWEEP_LIMIT, message)


def eviction(record: records.Workload, now: float) -> tuple[str, str] | None:
    """The reason and the message, if it must give its quota back. An edit can cross with the admission."""
    controls = record.controls
    if controls is None:
        return None
    if held := _of(record, controls, now):
        return held.cause.value, held.message
    if controls.requeue_after == record.evictions:
        return REQUEUED, f"The job was sent to the back of its queue (annotation {names.REQUEUE})"
    return None


def was_stopped_on_request(record: records.Workload) -> bool:
    evicted = record.is_true(conditions.EVICTED)
    return evicted is not None and evicted.reason in EVICTION_REASONS


def never_met(why: str) -> PendingReason:
    return PendingReason(Cause.DEPENDENCY_NEVER_MET, f"Can never start: {why}")


def _of(record: records.Workload, controls: Controls, now: float) -> PendingReason | None:
    if controls.admin_hold:
        return _held("An administrator has put the job on hold", controls.admin_hold)
    if controls.hold:
        return _held("The job is on hold", controls.hold)
    if slices.inherits(record):
        return None  # its job has started
    if unmet := controls.unmet:
        return _waiting_for(unmet)
    if controls.not_before > now:
        return PendingReason(Cause.NOT_BEFORE, f"Does not start before {times.stamp(controls.not_before)}")
    return None


def _held(sentence: str, why: str) -> PendingReason:
    return PendingReason(Cause.HELD, sentence if why.lower() == "true" else f"{sentence}: {why}")


def _waiting_for(unmet: list[Dependency]) -> PendingReason:
    for dependency in unmet:
        if dependency.outcome and dependency.is_ruled_out:
            return never_met(f"it waits for {dependency.awaited}, and that {_HAPPENED[dependency.outcome]}")
    awaited = [dependency.awaited for dependency in unmet[:_NAMED]]
    if len(unmet) > _NAMED:
        awaited.append(f"{len(unmet) - _NAMED} more")
    message = "Waiting for " + ", and for ".join(awaited)
    if missing := [dependency.job for dependency in unmet if dependency.outcome is Outcome.NOT_FOUND]:
        message += f". This namespace has no queued {missing[0]} yet"
    return PendingReason(Cause.DEPENDENCY, message)
