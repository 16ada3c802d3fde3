"""The one state that each workload is in, by YuniKorn's names."""

import enum

from sluiceway.api import conditions, records
from sluiceway.core import pending_reasons
from sluiceway.core.requests import charges

DEACTIVATED = "Deactivated"
DEACTIVATED_DUE_TO = "DeactivatedDueTo"


class State(enum.StrEnum):
    NEW = "new"
    ACCEPTED = "accepted"
    RUNNING = "running"
    RESUMING = "resuming"
    COMPLETING = "completing"
    FAILING = "failing"
    COMPLETED = "completed"
    FAILED = "failed"
    REJECTED = "rejected"


def deactivation_cause(workload: records.Workload) -> str:
    """Why the operator deactivated the workload, or is about to. Empty if it did not."""
    if target := workload.holds(conditions.DEACTIVATION_TARGET):
        return target.reason
    evicted = None if workload.active else workload.holds(conditions.EVICTED)
    if evicted and evicted.reason.startswith(DEACTIVATED_DUE_TO):
        return evicted.reason.removeprefix(DEACTIVATED_DUE_TO)
    return ""


def of(
    workload: records.Workload, charge: charges.Charge | None, wait: pending_reasons.Wait | None, *, placed: bool
) -> State:
    if finished := workload.holds(conditions.FINISHED):
        return State.COMPLETED if finished.reason in ("Succeeded", "OwnerNotFound") else State.FAILED
    if cause := deactivation_cause(workload):
        return State.REJECTED if cause == "AdmissionCheck" else State.FAILING if charge else State.FAILED
    if workload.deleting:
        return State.COMPLETING
    evicted = workload.holds(conditions.EVICTED)
    if charge:
        if not charge.claimed and (evicted or not workload.active):
            return State.RESUMING
        if charge.admitted_at is None:
            return State.ACCEPTED
        return State.RUNNING if charge.pods or not workload.status.reclaimable_pods else State.COMPLETING
    waiting_for = wait.cause if wait else None
    if not workload.active or not placed or waiting_for is pending_reasons.Cause.GATED:
        return State.NEW
    return State.RESUMING if evicted and waiting_for is pending_reasons.Cause.BACKING_OFF else State.ACCEPTED
