"""The reason for waiting that is stored in a Workload."""

import re

from sluiceway.api import conditions, records
from sluiceway.core.pending_reasons import Cause, PendingReason

# Version 1 of the format stored no `pendingCause`. These are its sentences, whatever the present ones say.
_VERSION_1 = {
    Cause.NEVER_FITS: r"Can never fit ",
    Cause.INSUFFICIENT_QUOTA: r"ClusterQueue \S+ has too little unused quota",
    Cause.BEHIND_BLOCKED_HEAD: r"Behind a blocked workload ",
    Cause.PREEMPTING: r"Waiting for preempted workloads to stop: ",
    Cause.HELD_FOR_ANOTHER: r"The free ",
    Cause.LIMIT_REACHED: r"\w+Queue \S+ (is at|would go over) its limit |The room under the limits ",
    Cause.PODS_NOT_READY: r"Waiting until the pods of every admitted workload are ready",
    Cause.ADMISSION_CHECKS: r"An admission check is in state ",
    Cause.BACKING_OFF: r"Backing off |Not queued again |The API server refused ",
    Cause.NO_QUEUE: r"\w+Queue \S+ does not exist|The workload names no LocalQueue",
    Cause.QUEUE_INACTIVE: r"\w+Queue \S+ (admits nothing|is stopped|is invalid)",
    Cause.NAMESPACE_MISMATCH: r"The namespaceSelector ",
    Cause.INVALID: r"The workload is invalid",
    Cause.UNSUPPORTED: r"The workload asks for ",
    Cause.GATED: r"Admission is gated ",
    Cause.ON_HOLD: "The workload's owner wants no pods|Waiting for the missing pods ",
    Cause.DEACTIVATED: r"The workload is deactivated",
}


def is_preempting(record: records.Workload) -> bool:
    """Quicker than `read`, since a new leader asks it of every pending workload."""
    if record.status.pending_cause or not record.status.conditions:
        return record.status.pending_cause == Cause.PREEMPTING
    stored = record.condition(conditions.QUOTA_RESERVED)
    return stored is not None and stored.message.startswith(_VERSION_1[Cause.PREEMPTING])


def read(record: records.Workload) -> PendingReason | None:
    """Its cause is NOT_TRIED after an eviction, and where the reason is not one of ours."""
    stored = record.condition(conditions.QUOTA_RESERVED)
    if stored is None or stored.status == "True" or not stored.message:
        return None
    if named := record.status.pending_cause:
        causes = (cause for cause in Cause if cause == named)
    else:
        causes = (cause for cause, pattern in _VERSION_1.items() if re.match(pattern, stored.message))
    return PendingReason(next(causes, Cause.NOT_TRIED), stored.message)
