"""Workloads that hold quota only because their Pods have not stopped yet."""

import math
from collections.abc import Iterable, Sequence

from sluiceway.api import conditions, grace_periods, names, records
from sluiceway.core import view
from sluiceway.insight import situation
from sluiceway.insight.text import naming, words


def why(workload: records.Workload) -> str:
    """Empty for a workload that is to go on running."""
    if workload.is_true(conditions.EVICTED):
        return "evicted"
    if grace_periods.job_is_deleted(workload):
        return "deleted"
    return "its job has ended" if names.JOB_ENDED in workload.annotations else ""


def is_given_up(seen: situation.Situation, entry: view.WorkloadState) -> bool:
    return view.given_up_at(entry, _stop_within(seen), seen.now) <= seen.now


def time_left(seen: situation.Situation, entries: Iterable[view.WorkloadState]) -> str:
    """A sentence with a leading space, or nothing if the time of any is unknown."""
    ends = [grace_periods.stopped_by(entry.record, _stop_within(seen), seen.now) or math.inf for entry in entries]
    latest = max(ends, default=math.inf)
    return f" That will be within {words.duration(latest - seen.now)}." if latest < math.inf else ""


def notes(seen: situation.Situation, entry: view.WorkloadState, holders: Sequence[view.WorkloadState]) -> list[str]:
    stopping = [holder for holder in holders if not holder.assumed and why(holder.record)]
    given_up = [holder for holder in stopping if is_given_up(seen, holder)]
    awaited = [] if entry.held_quota else [holder for holder in stopping if not is_given_up(seen, holder)]
    found = []
    if awaited:
        whose = naming.several(seen, awaited, name=lambda record: f"{record.key} ({why(record)})")
        found.append(f"Quota that it needs is held until the Pods of {whose} have stopped.{time_left(seen, awaited)}")
    if given_up:
        whose = naming.several(seen, given_up, name=lambda record: record.key)
        found.append(
            f"The Pods of {whose} did not stop within {words.duration(_stop_within(seen))} of being preempted. They "
            f"are given up as victims, and hold their quota until they have gone.{time_left(seen, given_up)}"
        )
    return found


def _stop_within(seen: situation.Situation) -> float:
    return seen.world.config.sluiceway.preempted_pods_stop_within
