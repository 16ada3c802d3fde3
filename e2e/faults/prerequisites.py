"""The checker's rule that a job gets no quota before its time, or before the Job that it waits for has ended."""

import datetime as dt

from e2e.faults import reading

TOO_EARLY = "admission before its job may start"

AFTER_SUCCESS = "sluiceway.dev/after-success"
AFTER_END = "sluiceway.dev/after-end"
NOT_BEFORE = "sluiceway.dev/not-before"


class Prerequisites:
    """It goes by what the submitter wrote on the job, and by the status of the earlier Job and its Workload."""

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

    def note_workload(self, job, workload):
        """A job that has reached its time limit has ended once its quota is back, and is marked as failed later."""
        if reading.holds(workload, "OutOfTime") and not reading.holds(workload, "QuotaReserved"):
            self._ended.add(f"job/{job}")

    def unmet(self, job, now):
        asked = self._asked.get(job, {})
        for key, met in ((AFTER_SUCCESS, self._succeeded), (AFTER_END, self._ended)):
            if key in asked and asked[key] not in met:
                yield f"{job} has {key}: {asked[key]}"
        if NOT_BEFORE in asked and now < dt.datetime.fromisoformat(asked[NOT_BEFORE]).timestamp():
            yield f"{job} has {NOT_BEFORE}: {asked[NOT_BEFORE]}"
