"""The one state that each workload is in, by YuniKorn's names."""

import enum
import re

from sluiceway.api import conditions, names, records, slices, variants
from sluiceway.core.pending_reasons import OWN_HOLDS, Cause, PendingReason
from sluiceway.core.requests import charges

DEACTIVATED = "Deactivated"
DEACTIVATED_DUE_TO = "DeactivatedDueTo"
_ENDED_WELL = "Succeeded", "OwnerNotFound", slices.REPLACED, variants.TAKEN_OVER
_OF_A_GROUP = re.compile(r"([0-9]+) of ([0-9]+) Pods succeeded")


class Phase(enum.StrEnum):
    NEW = "new"
    ACCEPTED = "accepted"
    RUNNING = "running"
    RESUMING = "resuming"
    COMPLETING = "completing"
    FAILING = "failing"
    COMPLETED = "completed"
    FAILED = "failed"
    REJECTED = "rejected"


def has_succeeded(workload: records.Workload) -> bool:
    """As with Kueue, a pod group's reason is Succeeded even if some of its Pods failed."""
    finished = workload.is_true(conditions.FINISHED)
    if finished is None or finished.reason != "Succeeded":
        return False
    group = _OF_A_GROUP.fullmatch(finished.message)
    return group is None or group[1] == group[2]


def deactivation_cause(workload: records.Workload) -> str:
    """Why the operator deactivated the workload, or is about to. Empty if it did not."""
    if target := workload.is_true(conditions.DEACTIVATION_TARGET):
        return target.reason
    evicted = None if workload.active else workload.is_true(conditions.EVICTED)
    if evicted and evicted.reason.startswith(DEACTIVATED_DUE_TO):
        return evicted.reason.removeprefix(DEACTIVATED_DUE_TO)
    return ""


def of(
    workload: records.Workload, charge: charges.Charge | None, reason: PendingReason | None, *, placed: bool
) -> Phase:
    if finished := workload.is_true(conditions.FINISHED):
        return Phase.COMPLETED if finished.reason in _ENDED_WELL else Phase.FAILED
    if cause := deactivation_cause(workload):
        return Phase.REJECTED if cause == "AdmissionCheck" else Phase.FAILING if charge else Phase.FAILED
    if workload.deleting or names.JOB_ENDED in workload.annotations:
        return Phase.COMPLETING
    evicted = workload.is_true(conditions.EVICTED)
    if charge:
        if not charge.assumed and (evicted or not workload.active):
            return Phase.RESUMING
        if charge.admitted_at is None:
            return Phase.ACCEPTED
        return Phase.RUNNING if charge.pods or not workload.status.reclaimable_pods else Phase.COMPLETING
    waiting_for = reason.cause if reason else None
    if not workload.active or not placed or waiting_for is Cause.GATED or waiting_for in OWN_HOLDS:
        return Phase.NEW
    return Phase.RESUMING if evicted and waiting_for is Cause.BACKING_OFF else Phase.ACCEPTED
