"""The reason that the operator has stored in a Workload, for users who cannot read enough to work it out."""

import re

from sluiceway.api import conditions, records
from sluiceway.core import waits

# Kueue's API has only a few condition reasons, so the cause is read from the sentence.
_SENTENCES = {
    waits.Cause.NEVER_FITS: r"Can never fit ",
    waits.Cause.INSUFFICIENT_QUOTA: r"ClusterQueue \S+ has too little unused quota",
    waits.Cause.BEHIND_BLOCKED_HEAD: r"Behind a blocked workload ",
    waits.Cause.PREEMPTING: re.escape(waits.PREEMPTING_PREFIX),
    waits.Cause.HELD_FOR_ANOTHER: r"The free ",
    waits.Cause.LIMIT_REACHED: r"\w+Queue \S+ (is at|would go over) its limit |The room under the limits ",
    waits.Cause.PODS_NOT_READY: re.escape(waits.PODS_NOT_READY.message),
    waits.Cause.ADMISSION_CHECKS: r"An admission check is in state ",
    waits.Cause.BACKING_OFF: r"Backing off |Not queued again |The API server refused ",
    waits.Cause.NO_QUEUE: r"\w+Queue \S+ does not exist|The workload names no LocalQueue",
    waits.Cause.QUEUE_INACTIVE: r"\w+Queue \S+ (admits nothing|is stopped|is invalid)",
    waits.Cause.NAMESPACE_MISMATCH: r"The namespaceSelector ",
    waits.Cause.INVALID: r"The workload is invalid",
    waits.Cause.UNSUPPORTED: r"The workload asks for ",
    waits.Cause.GATED: r"Admission is gated ",
    waits.Cause.ON_HOLD: f"{re.escape(waits.ON_HOLD.message)}|{re.escape(waits.AWAITING_REPLACEMENTS.message)}",
    waits.Cause.DEACTIVATED: r"The workload is deactivated",
}


def wait(record: records.Workload) -> waits.Wait | None:
    """Its cause is NOT_TRIED where the sentence is none of ours, or still that of an eviction."""
    stored = record.condition(conditions.QUOTA_RESERVED)
    if stored is None or stored.status == "True" or not stored.message:
        return None
    causes = (cause for cause, pattern in _SENTENCES.items() if re.match(pattern, stored.message))
    return waits.Wait(next(causes, waits.Cause.NOT_TRIED), stored.message)
