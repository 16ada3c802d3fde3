"""The cause of a wait that release 0.1.0 stored only as a sentence.

The first leader that meets such a Workload writes its `pendingCause`, so the sentence is read only until then.
"""

import re

from sluiceway.api import conditions, models

# The sentences of that release, whatever the present ones say.
_SENTENCES = {
    "NeverFits": r"Can never fit ",
    "InsufficientQuota": r"ClusterQueue \S+ has too little unused quota",
    "BehindBlockedHead": r"Behind a blocked workload ",
    "Preempting": r"Waiting for preempted workloads to stop: ",
    "HeldForAnother": r"The free ",
    "LimitReached": r"\w+Queue \S+ (?:is at|would go over) its limit |The room under the limits ",
    "PodsNotReady": r"Waiting until the pods of every admitted workload are ready",
    "AdmissionChecks": r"An admission check is in state ",
    "BackingOff": r"Backing off |Not queued again |The API server refused ",
    "NoQueue": r"\w+Queue \S+ does not exist|The workload names no LocalQueue",
    "QueueInactive": r"\w+Queue \S+ (?:admits nothing|is stopped|is invalid)",
    "NamespaceMismatch": r"The namespaceSelector ",
    "Invalid": r"The workload is invalid",
    "Unsupported": r"The workload asks for ",
    "Gated": r"Admission is gated ",
    "OnHold": r"The workload's owner wants no pods|Waiting for the missing pods ",
    "Deactivated": r"The workload is deactivated",
}
_ANY_SENTENCE = re.compile("|".join(f"(?P<{cause}>{pattern})" for cause, pattern in _SENTENCES.items()))


def cause_in(status: models.WorkloadStatus) -> str | None:
    reserved = conditions.find(status.conditions, conditions.QUOTA_RESERVED)
    if reserved is None or reserved.status == "True":
        return None
    known = _ANY_SENTENCE.match(reserved.message)
    return known.lastgroup if known else None
