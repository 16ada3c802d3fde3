"""Watching jobs until each has started or ended."""

import dataclasses
import enum
import queue
import threading
import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sluiceway.api import conditions, records, resources
from sluiceway.api.dependencies import Outcome
from sluiceway.cluster import own_jobs, past_outcomes
from sluiceway.cluster.own_jobs import Job
from sluiceway.cluster.targets import BUILT_IN, Target
from sluiceway.core import view
from sluiceway.jobs import settings
from sluiceway.jobs.dependencies import outcomes
from sluiceway.jobs.pods import pods
from sluiceway.kube.blocking import connection
from sluiceway.kube.blocking.connection import Body, Failure

BLOCKED_FOR_SECONDS = 5  # the stored reason lags behind an edit that has just mended it
_RETRY_SECONDS = 2
_HOPELESS = (
    view.Cause.DEPENDENCY_NEVER_MET,
    view.Cause.INVALID,
    view.Cause.NAMESPACE_MISMATCH,
    view.Cause.NEVER_FITS,
    view.Cause.NO_QUEUE,
    view.Cause.UNSUPPORTED,
)


class Status(enum.IntEnum):
    """The command's exit status."""

    REACHED = 0
    BLOCKED = 3
    FAILED = 4
    DELETED = 5
    TIMED_OUT = 6


class Result(NamedTuple):
    job: str
    status: Status
    text: str  # follows the job's name


class _Change(NamedTuple):
    resource: resources.Resource
    bodies: list[Body]
    event: str  # a watch's, or LISTED for all that there are


_ENDS = {
    Outcome.SUCCEEDED: (Status.REACHED, "succeeded"),
    Outcome.FAILED: (Status.FAILED, "failed"),
    Outcome.DELETED: (Status.DELETED, "was deleted"),
}


def results(
    finder: own_jobs.Finder, jobs: list[Job], missing: Mapping[Target, Failure], *, until_start: bool, seconds: float
) -> Iterator[Result]:
    """One for each job, as it comes. Raises Failure for a refusal, or for a missing job that is not on record."""
    deadline = time.monotonic() + seconds
    ends = past_outcomes.of(finder, missing)
    if jobs:
        yield from _watch(finder, jobs, deadline, until_start=until_start)
    for end in past_outcomes.once_known(finder, ends, deadline):
        if end.outcome is None:
            yield Result(end.job, Status.TIMED_OUT, "is gone, and its end is not on record yet")
        elif until_start and _has_run(end.outcome, was_admitted=end.was_admitted):
            yield Result(end.job, Status.REACHED, "started")
        else:
            yield Result(end.job, *_ENDS[end.outcome])


def _has_run(outcome: Outcome | None, *, was_admitted: bool) -> bool:
    return outcome is Outcome.SUCCEEDED or (outcome is Outcome.FAILED and was_admitted)


def _watch(finder: own_jobs.Finder, jobs: list[Job], deadline: float, *, until_start: bool) -> Iterator[Result]:
    """A lost connection is made again."""
    watched = Watched(jobs, until_start=until_start)
    changes = queue.SimpleQueue[_Change | Failure]()
    for resource in {resources.WORKLOADS, *(job.resource for job in jobs)}:
        threading.Thread(
            target=_follow, args=(finder.cluster, resource, finder.namespace, changes), daemon=True
        ).start()
    yield from watched.settled(time.monotonic())
    while watched.jobs and time.monotonic() < deadline:
        try:
            change = changes.get(timeout=max(0.0, min(1.0, deadline - time.monotonic())))
        except queue.Empty:
            pass
        else:
            if isinstance(change, Failure):
                raise change
            watched.take(*change)
        yield from watched.settled(time.monotonic())
    for name in watched.jobs:
        yield Result(name, Status.TIMED_OUT, f"has not {'started' if until_start else 'ended'} yet")


class Watched:
    """Keeps the last version of what is gone, which says how a job ended that its TTL deleted at once."""

    def __init__(self, jobs: list[Job], *, until_start: bool) -> None:
        self.jobs = {job.name: job for job in jobs}
        self._until_start = until_start
        self._by_uid = {body["metadata"]["uid"]: job.name for job in jobs for body in job.bodies}
        self._changed = dict.fromkeys(self.jobs)
        self._gone: set[str] = set()  # UIDs
        self._cancelled: set[str] = set()
        self._blocked_since: dict[str, float] = {}

    def take(self, resource: resources.Resource, bodies: list[Body], event: str) -> None:
        if event == "LISTED" and resource != resources.WORKLOADS:
            known = {
                body["metadata"]["uid"] for job in self.jobs.values() if job.resource == resource for body in job.bodies
            }
            self._gone |= known - {body["metadata"]["uid"] for body in bodies}
            self._changed |= dict.fromkeys(self.jobs)
        for body in bodies:
            uid = body["metadata"]["uid"]
            if resource == resources.WORKLOADS:
                self._take_workload(records.workload(body), gone=event == "DELETED")
            elif job := self.jobs.get(self._by_uid.get(uid, "")):
                others = [other for other in job.bodies if other["metadata"]["uid"] != uid]
                self._replace(job, bodies=[*others, body])
                self._gone |= {uid} if event == "DELETED" else set()

    def settled(self, now: float) -> Iterator[Result]:
        """Those that have a result by now. They are watched no longer."""
        names = [*(self._changed | self._blocked_since)]
        self._changed = {}
        for name in names:
            if name in self.jobs and (found := self._judge(self.jobs[name], now)):
                del self.jobs[name]
                self._blocked_since.pop(name, None)
                yield Result(name, *found)

    def _take_workload(self, workload: records.Workload, *, gone: bool) -> None:
        names = {self._by_uid.get(uid, "") for uid in own_jobs.jobs_of(workload)} | {f"workload/{workload.name}"}
        for job in filter(None, map(self.jobs.get, names)):
            others = [other for other in job.workloads if other.uid != workload.uid]
            says_nothing = gone and not workload.is_true(conditions.FINISHED)
            self._replace(job, workloads=others if says_nothing else [*others, workload])

    def _replace(self, job: Job, **fields: list[Body] | list[records.Workload]) -> None:
        self.jobs[job.name] = dataclasses.replace(job, **fields)  # type: ignore[arg-type]
        self._changed[job.name] = None

    def _judge(self, job: Job, now: float) -> tuple[Status, str] | None:
        outcome = self._outcome(job)
        was_admitted = any(workload.is_true(conditions.ADMITTED) for workload in job.workloads)
        has_run = _has_run(outcome, was_admitted=was_admitted)
        if self._until_start and (has_run or (outcome is None and job.running and not _is_held_back(job))):
            return Status.REACHED, "started"
        if outcome:
            return _ENDS[outcome]
        reasons = filter(None, map(view.stored_reason, job.unfinished))
        hopeless = next((reason for reason in reasons if reason.cause in _HOPELESS), None)
        if hopeless is None:
            self._blocked_since.pop(job.name, None)
        elif now >= self._blocked_since.setdefault(job.name, now) + BLOCKED_FOR_SECONDS:
            return Status.BLOCKED, f"does not start by waiting alone. {hopeless.message}"
        return None

    def _outcome(self, job: Job) -> Outcome | None:
        is_gone = self._gone.issuperset(body["metadata"]["uid"] for body in job.bodies)
        if job.is_group:  # its Pods may be replaced
            return job.outcome or (Outcome.DELETED if is_gone and not job.workloads else None)
        (body,) = job.bodies
        is_known = job.resource in BUILT_IN.queued
        if is_known and outcomes.was_cancelled(BUILT_IN, body):
            self._cancelled.add(job.name)
        outcome = outcomes.of_job(BUILT_IN, body, job.workloads, cancelled=job.name in self._cancelled)
        return outcome or (Outcome.DELETED if is_gone else None)


def _is_held_back(job: Job) -> bool:
    """The Pods on a MultiKueue manager stay gated."""
    if any(workload.status.cluster_name for workload in job.workloads):
        return False
    if job.resource == resources.PODS:
        return all(map(pods.gated, job.bodies)) and not job.is_group
    kind = BUILT_IN.kinds.get(settings.group_kind(job.bodies[0]))
    return kind is not None and kind.suspended(job.bodies[0])


def _follow(
    cluster: connection.Connection,
    resource: resources.Resource,
    namespace: str,
    changes: "queue.SimpleQueue[_Change | Failure]",
) -> None:
    version = ""
    while True:
        try:
            if not version:
                bodies, version = cluster.list(resource, namespace)
                changes.put(_Change(resource, bodies, "LISTED"))
            for event, body in cluster.watch(resource, namespace, version):
                version = body["metadata"]["resourceVersion"]
                if event != "BOOKMARK":
                    changes.put(_Change(resource, [body], event))
        except Failure as failure:
            if failure.status in (401, 403, 404):
                changes.put(failure)
                return
            version = "" if failure.status == 410 else version
            time.sleep(_RETRY_SECONDS)
