"""A simulated job, and what each of its runs gets done.

A run begins at the admission. Its pods start, a job that resumes spends its restart time, and then it works until it
finishes or is interrupted. It holds its quota until its pods have stopped.
"""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sluiceway.api import records, slices, times
from sluiceway.api.dependencies import Dependency
from sluiceway.core import view

FINISHED = "finished"
TIMED_OUT = "timed out"
PREEMPTED = "preempted"
OUT_OF_BUDGET = "out of budget"
NODE_FAILED = "node failed"
EVICTED = "evicted"


class PodTimes(NamedTuple):
    start_seconds: int = 0
    stop_seconds: int = 0  # once they are told to; those of a job that finishes are gone at once


@dataclass(slots=True)
class Run:
    """One stretch for which a job held quota."""

    queue: str
    usage: view.Usage
    start: float
    works_from: float
    seconds_left: float  # of the job's work, as it begins
    checkpoint_seconds: int | None = None  # 0 if it saves when told to stop, and None if it starts over
    interrupted_at: float | None = None
    end: float = math.inf
    outcome: str = ""  # once it has ended
    kept_seconds: float = 0.0  # work that no later run does again

    @property
    def taken_back(self) -> bool:
        """An admission that is taken back within the second starts no pod."""
        return self.end == self.start and self.outcome == PREEMPTED

    def close(self, now: float, outcome: str) -> None:
        self.end = now
        self.outcome = outcome
        stopped_working = now if self.interrupted_at is None else self.interrupted_at
        worked = max(0.0, stopped_working - self.works_from)
        if outcome in (FINISHED, TIMED_OUT):
            self.kept_seconds = worked
        elif self.checkpoint_seconds is not None and not (outcome == NODE_FAILED and self.checkpoint_seconds == 0):
            self.kept_seconds = saved_of(worked, self.checkpoint_seconds)


@dataclass(eq=False, slots=True)
class Job:
    record: records.Workload
    run_seconds: float  # of work, in all; infinite for one that runs until something stops it
    saved_before: float = 0.0  # the part of it that was done and saved before the simulation began
    runs: list[Run] = field(default_factory=list)
    stopped_by: float = 0.0  # for one whose pods are stopping when the simulation begins
    fails: bool = False  # once its work is done
    done_at_its_limit: bool = False  # the limit stands in for a run time that is not known
    awaited: dict[str, Dependency] = field(default_factory=dict)  # those of its dependencies that are not met
    followers: list[tuple["Job", str]] = field(default_factory=list, repr=False)  # who waits for it, by what name

    @property
    def first_run(self) -> Run | None:
        return next((run for run in self.runs if not run.taken_back), None)

    @property
    def open_run(self) -> Run | None:
        return self.runs[-1] if self.runs and not self.runs[-1].outcome else None

    @property
    def has_run(self) -> bool:
        before = self.record.status.accumulated_past_execution_time_seconds or 0
        # An elastic job that grows goes on from its smaller size without a restart.
        return before > slices.inherited_seconds(self.record) or any(run.end > run.start for run in self.runs)

    @property
    def seconds_left(self) -> float:
        if self.runs:
            return self.runs[-1].seconds_left - self.runs[-1].kept_seconds
        return max(0.0, self.run_seconds - self.saved_before)

    def stops_in_vain(self, outcome: str) -> int:
        """How many runs have ended in this way since one last kept any work."""
        count = 0
        for run in reversed(self.runs):
            if run.kept_seconds:
                break
            count += run.outcome == outcome
        return count

    def losses(self) -> list[tuple[Run, float]]:
        """Of each run that has ended, the seconds that a job which is never disturbed would not have needed."""
        found: list[tuple[Run, float]] = []
        for run in self.runs:
            if run.outcome and run.end > run.start:
                first_pod_start = 0.0 if found else min(run.works_from, run.end) - run.start
                last_pod_stop = 0.0
                if run.outcome == TIMED_OUT and run.interrupted_at is not None:
                    last_pod_stop = run.end - max(run.interrupted_at, run.start + first_pod_start)
                found.append((run, run.end - run.start - run.kept_seconds - first_pod_start - last_pod_stop))
        return found


def saved_of(worked: float, checkpoint_seconds: int) -> float:
    """The work up to the last checkpoint."""
    return worked - worked % checkpoint_seconds if checkpoint_seconds else worked


def as_created(manifest: dict[str, Any], uid: str, now: float) -> records.Workload:
    born = {"uid": uid, "resourceVersion": "1", "creationTimestamp": times.stamp(now)}
    return records.workload(manifest | {"metadata": manifest["metadata"] | born})
