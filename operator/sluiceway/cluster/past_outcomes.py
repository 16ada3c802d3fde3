"""How jobs ended that were gone when `wait` began: by a Workload that is left, the history, or a job that waited."""

import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sluiceway.api import conditions, job_names, records, resources
from sluiceway.api.dependencies import Outcome
from sluiceway.api.job_records import State
from sluiceway.cluster import history_reading, own_jobs
from sluiceway.cluster.targets import Target
from sluiceway.jobs.dependencies import outcomes
from sluiceway.kube.blocking.connection import Failure

_POLL_SECONDS = 1
_OUTCOMES = {
    State.SUCCEEDED: Outcome.SUCCEEDED,
    State.FAILED: Outcome.FAILED,
    State.DELETED: Outcome.DELETED,
    State.WITHDRAWN: Outcome.DELETED,
}


class End(NamedTuple):
    job: str
    outcome: Outcome | None  # None while its Pods stop, or its record is on its way
    was_admitted: bool = False


def of(finder: own_jobs.Finder, missing: Mapping[Target, Failure]) -> dict[Target, End]:
    """Raises the Failure of one that is not on record."""
    workloads = _workloads(finder) if missing else []
    found = {}
    for target, failure in missing.items():
        end = _as_told(target, workloads)
        try:
            end = _on_record(finder, target, workloads) or end
        except Failure as unanswered:
            if end is None:
                raise Failure(f"{failure}. {unanswered}", failure.status) from unanswered
        if end is None:
            raise failure
        found[target] = end
    return found


def once_known(finder: own_jobs.Finder, ends: Mapping[Target, End], deadline: float) -> Iterator[End]:
    """Those that have no outcome by the deadline come without one. It is on the monotonic clock."""
    for target, first in ends.items():
        end = first
        while end.outcome is None and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            end = _on_record(finder, target, _workloads(finder)) or end._replace(outcome=Outcome.DELETED)
        yield end


def _workloads(finder: own_jobs.Finder) -> list[records.Workload]:
    """The newest first."""
    bodies, _ = finder.cluster.list(resources.WORKLOADS, finder.namespace)
    return sorted(map(records.workload, bodies), key=lambda workload: workload.created, reverse=True)


def _on_record(finder: own_jobs.Finder, target: Target, workloads: list[records.Workload]) -> End | None:
    kind = job_names.kind_of(target.kind)
    name = job_names.of(kind, target.name) if kind else target.name
    left = [workload for workload in workloads if _is_of(workload, kind, target.name)]
    if left:
        latest = [workload for workload in left if own_jobs.jobs_of(workload) == own_jobs.jobs_of(left[0])]
        was_admitted = any(workload.is_true(conditions.ADMITTED) for workload in latest)
        outcome = outcomes.of_workloads(latest)
        if outcome or any(
            own_jobs.jobs_of(workload) and not workload.is_true(conditions.FINISHED) for workload in latest
        ):
            return End(name, outcome, was_admitted)
    try:
        past = history_reading.latest(finder.cluster, finder.namespace, kind, target.name).jobs
    except history_reading.NoHistory:
        return None
    if past and (past[0].ended is None or past[0].state in _OUTCOMES):
        return End(name, _OUTCOMES.get(past[0].state), past[0].started is not None)
    return None


def _is_of(workload: records.Workload, kind: str, name: str) -> bool:
    if kind in ("", "workload") and workload.name == name:
        return True
    return any(owner.name == name and kind in ("", job_names.kind_of(owner.kind)) for owner in workload.owners)


def _as_told(target: Target, workloads: list[records.Workload]) -> End | None:
    name = job_names.of(target.kind or "job", target.name)
    for workload in workloads:
        for dependency in workload.controls.after if workload.controls else ():
            if dependency.job == name and dependency.outcome not in (None, Outcome.NOT_FOUND):
                return End(name, dependency.outcome)
    return None
