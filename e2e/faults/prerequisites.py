"""The checker's rule that a job gets no quota before its time, or before the Job that it waits for has ended."""

import datetime as dt

from e2e.faults import reading

TOO_EARLY = "admission before its job may start"

AFTER_SUCCESS = "sluiceway.dev/after-success"
AFTER_END = "sluiceway.dev/after-end"
NOT_BEFORE = "sluiceway.dev/not-before"


class Prerequisites:
    """It goes by what the submitter wrote on the job, and by the earlier Job's own status."""

    def __init__(self):
        self._asked = {}  # by job, its annotations
        self._succeeded = set()
        self._ended = set()

    def note(self, job, kind, body, *, deleted):
        self._asked[job] = body["metadata"].get("annotations", {})
        name = f"{kind.lower()}/{job}"
        if reading.holds(body, "SuccessCriteriaMet"):
            self._succeeded.add(name)
        if name in self._succeeded or reading.holds(body, "FailureTarget") or reading.deleting(body) or deleted:
            self._ended.add(name)

    def unmet(self, job, now):
        asked = self._asked.get(job, {})
        for key, met in ((AFTER_SUCCESS, self._succeeded), (AFTER_END, self._ended)):
            if key in asked and asked[key] not in met:
                yield f"{job} has {key}: {asked[key]}"
        if NOT_BEFORE in asked and now < dt.datetime.fromisoformat(asked[NOT_BEFORE]).timestamp():
            yield f"{job} has {NOT_BEFORE}: {asked[NOT_BEFORE]}"
