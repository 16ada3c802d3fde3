"""The reason for waiting that is stored in a Workload."""

import re

from sluiceway.api import conditions, records
from sluiceway.core import pending_reasons

# Version 1 of the format stored no `pendingCause`. These are its sentences, whatever the present ones say.
_VERSION_1 = {
    pending_reasons.Cause.NEVER_FITS: r"Can never fit ",
    pending_reasons.Cause.INSUFFICIENT_QUOTA: r"ClusterQueue \S+ has too little unused quota",
    pending_reasons.Cause.BEHIND_BLOCKED_HEAD: r"Behind a blocked workload ",
    pending_reasons.Cause.PREEMPTING: r"Waiting for preempted workloads to stop: ",
    pending_reasons.Cause.HELD_FOR_ANOTHER: r"The free ",
    pending_reasons.Cause.LIMIT_REACHED: r"\w+Queue \S+ (is at|would go over) its limit |The room under the limits ",
    pending_reasons.Cause.PODS_NOT_READY: r"Waiting until the pods of every admitted workload are ready",
    pending_reasons.Cause.ADMISSION_CHECKS: r"An admission check is in state ",
    pending_reasons.Cause.BACKING_OFF: r"Backing off |Not queued again |The API server refused ",
    pending_reasons.Cause.NO_QUEUE: r"\w+Queue \S+ does not exist|The workload names no LocalQueue",
    pending_reasons.Cause.QUEUE_INACTIVE: r"\w+Queue \S+ (admits nothing|is stopped|is invalid)",
    pending_reasons.Cause.NAMESPACE_MISMATCH: r"The namespaceSelector ",
    pending_reasons.Cause.INVALID: r"The workload is invalid",
    pending_reasons.Cause.UNSUPPORTED: r"The workload asks for ",
    pending_reasons.Cause.GATED: r"Admission is gated ",
    pending_reasons.Cause.ON_HOLD: "The workload's owner wants no pods|Waiting for the missing pods ",
    pending_reasons.Cause.DEACTIVATED: r"The workload is deactivated",
}


def is_preempting(record: records.Workload) -> bool:
    """Quicker than `read`, since a new leader asks it of every pending workload."""
    if record.status.pending_cause or not record.status.conditions:
        return record.status.pending_cause == pending_reasons.Cause.PREEMPTING
    stored = record.condition(conditions.QUOTA_RESERVED)
    return stored is not None and stored.message.startswith(_VERSION_1[pending_reasons.Cause.PREEMPTING])


def read(record: records.Workload) -> pending_reasons.PendingReason | None:
    """Its cause is NOT_TRIED after an eviction, and where the reason is not one of ours."""
    stored = record.condition(conditions.QUOTA_RESERVED)
    if stored is None or stored.status == "True" or not stored.message:
        return None
    if named := record.status.pending_cause:
        causes = (cause for cause in pending_reasons.Cause if cause == named)
    else:
        causes = (cause for cause, pattern in _VERSION_1.items() if re.match(pattern, stored.message))
    return pending_reasons.PendingReason(next(causes, pending_reasons.Cause.NOT_TRIED), stored.message)
