"""When each waiting workload will start, found by running the queues forward with nothing new arriving.

A workload runs to the limit that it declares. One that declares none runs as long as similar finished ones did, up to
the limit of its QueuePolicy. With neither, it runs for ever, and whatever needs its quota gets no estimate.
Pods that are stopping now take all the time that they may, and every job that ends succeeds.
"""

import bisect
import enum
import functools
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from sluiceway.api import conditions, config, grace_periods, names, records
from sluiceway.core import view
from sluiceway.simulation import dependencies, engine, run_times, runs

HORIZON = 365 * 86400
MOST_EPOCHS = 100  # starts and ends of Reservations, each of which has the books made up afresh


@dataclass(frozen=True, slots=True)
class Estimate:
    start: float | None
    basis: str  # what it rests on, or why there is none


class _Source(enum.Enum):
    LIMIT = "{} to the run-time limit"
    HISTORY = "{} as long as similar finished ones did"
    NONE = "{} on, with no limit or history to go by"


def starts(
    objects: Sequence[dict[str, Any] | records.Workload],
    settings: config.Configuration,
    now: float,
    only: Collection[str] | None = None,
) -> dict[str, Estimate]:
    """By UID, for each workload that is neither running nor finished. Naming the wanted ones in `only` saves time."""
    bodies = [each for each in objects if isinstance(each, dict)]
    workloads = [each for each in objects if isinstance(each, records.Workload)]
    workloads += [records.workload(body) for body in bodies if body["kind"] == "Workload"]
    world = engine.Engine(settings, (body for body in bodies if body["kind"] != "Workload"), now, pass_checks=False)
    history = run_times.RunTimes(workloads, functools.partial(_saved_earlier, world), bodies)
    sources = {}
    jobs = [_job(record, settings, now) for record in workloads if not record.is_true(conditions.FINISHED)]
    dependencies.link_stored(jobs)
    for job in jobs:
        world.add(job)
    for job in jobs:
        job.saved_before = history.saved(job.record)
        job.run_seconds, sources[job] = _run_time(world, world.manager.workloads[job.record.uid], history)

    asked = [
        job for job in jobs if (only is None or job.record.uid in only) and not world.manager.may_start(job.record.uid)
    ]
    dependent = {job for job in asked if job.awaited}
    unstarted = list(asked)
    for moment in world.run():
        while unstarted and unstarted[-1].first_run:
            unstarted.pop()
        if not unstarted or moment > now + HORIZON or world.manager.bookings.epoch > MOST_EPOCHS:
            break
    if unstarted:
        world.review_reasons()
    evidence = _Evidence(world, sources, now)
    return {
        job.record.uid: evidence.started(run, after_others=job in dependent)
        if (run := job.first_run)
        else evidence.unknown(job)
        for job in asked
    }


def _job(record: records.Workload, settings: config.Configuration, now: float) -> runs.Job:
    stopped_by = grace_periods.stopped_by(record, settings.sluiceway.preempted_pods_stop_within, now)
    if stopped_by is None or not view.has_job_controller(record):
        return runs.Job(record, math.inf, done_at_its_limit=True)
    ending = msgspec.structs.replace(record, deleting=grace_periods.job_is_deleted(record))
    return runs.Job(ending, math.inf, stopped_by=stopped_by)


def _saved_earlier(world: engine.Engine, record: records.Workload) -> float:
    """Its queue may say for it that it resumes."""
    entry = world.manager.workloads.get(record.uid)
    name = entry.counted.queue if entry and entry.counted else ""
    queue = world.manager.forest.queues.get(record.status.admission.cluster_queue if record.status.admission else name)
    resumption = queue and view.resumption(queue, record)
    return run_times.saved_earlier(record, resumption.checkpoint if resumption else None)


def _run_time(world: engine.Engine, entry: view.WorkloadState, history: run_times.RunTimes) -> tuple[float, _Source]:
    """Infinite where a limit ends the run, since the manager enforces that."""
    record, queue = entry.record, world.manager.forest.queues.get(entry.counted.queue if entry.counted else "")
    if record.max_run_seconds or queue is None:
        return math.inf, _Source.LIMIT
    admitted_at = entry.charge.admitted_at if entry.charge and not entry.evicted else None
    typical = history.typical(record, queue.name, None if admitted_at is None else world.now - admitted_at)
    limit = view.run_time_limit(queue, None)
    if typical is not None and typical < (limit or math.inf):
        return typical, _Source.HISTORY
    return math.inf, _Source.LIMIT if limit else _Source.NONE


def _why_awaited(job: runs.Job) -> str:
    first = min(job.awaited.values(), key=lambda dependency: not dependency.is_ruled_out)
    if first.is_ruled_out:
        return f"It waits for {first.awaited}, which is not expected."
    return f"It waits for {first.awaited}, and nothing says when that will be."


class _Evidence:
    """What the runs in each cohort tree were based on, in the order in which they began."""

    def __init__(self, world: engine.Engine, sources: dict[runs.Job, _Source], now: float) -> None:
        self._world, self._now = world.manager, now
        self._cut_short = world.now > now + HORIZON
        self._starts: dict[tuple[view.CohortTree | None, _Source], list[float]] = {}
        self._endless: dict[view.CohortTree | None, list[str]] = {}
        self._stops: dict[view.CohortTree | None, list[float]] = {}
        for job, source in sources.items():
            if job.stopped_by and (admission := job.record.status.admission):
                self._stops.setdefault(self._tree(admission.cluster_queue), []).append(job.stopped_by)
            if job.runs:
                tree = self._tree(job.runs[0].queue)
                self._starts.setdefault((tree, source), []).append(job.runs[0].start)
                if source is _Source.NONE and not job.runs[-1].outcome:
                    self._endless.setdefault(tree, []).append(job.record.key)
        for moments in self._starts.values():
            moments.sort()

    def started(self, run: runs.Run, *, after_others: bool) -> Estimate:
        if run.start <= self._now:
            return Estimate(self._now, "It can start as things stand.")
        tree = self._tree(run.queue)
        counts = {source: bisect.bisect_left(self._starts.get((tree, source), []), run.start) for source in _Source}
        parts = [
            source.value.format("1 workload runs" if count == 1 else f"{count} workloads run")
            for source, count in counts.items()
            if count
        ]
        if any(moment <= run.start for moment in self._stops.get(tree, ())):
            parts.append("Pods that are stopping take all the time that they may")
        if after_others:
            parts.append("the jobs that it waits for succeed")
        assumed = "".join(f"that {part}, " for part in parts) + ("and " if parts else "")
        return Estimate(run.start, f"Assumes {assumed}that nothing new arrives.")

    def unknown(self, job: runs.Job) -> Estimate:
        entry = self._world.workloads.get(job.record.uid)
        if entry is None and names.SLICE_REPLACEMENT_FOR in job.record.annotations and not job.record.status.admission:
            return Estimate(None, "The job ends before there is quota for it to grow.")
        if entry is None or entry.pending_reason is None or entry.counted is None:
            return Estimate(None, "It is being stopped, and will not be queued again.")
        if entry.pending_reason.cause is view.Cause.ADMISSION_CHECKS:
            return Estimate(None, "It depends on admission checks, and nothing says how long those take.")
        if entry.pending_reason.cause is view.Cause.PREEMPTING:  # its message names them, and not everyone may know
            return Estimate(None, "It waits for the workloads that it has preempted to stop.")
        if job.awaited and entry.pending_reason.cause in (view.Cause.DEPENDENCY, view.Cause.DEPENDENCY_NEVER_MET):
            return Estimate(None, _why_awaited(job))
        if not entry.pending_reason.cause.ends_by_waiting:
            return Estimate(None, f"Waiting alone will not start it. {entry.pending_reason.message}.")
        if view.outgrows_nodes(self._world, entry):
            return Estimate(None, "Waiting alone will not start it: its pods do not fit on the nodes that there are.")
        if self._world.bookings.epoch > MOST_EPOCHS:
            return Estimate(
                None, f"It does not start before Reservations have started or ended about {MOST_EPOCHS} times."
            )
        if self._cut_short:
            return Estimate(None, "It does not start within a year.")
        if math.inf in self._stops.get(self._tree(entry.counted.queue), ()):
            return Estimate(None, "Quota is still held for Pods that should have stopped by now.")
        if endless := self._endless.get(self._tree(entry.counted.queue)):
            who = "1 workload that has" if len(endless) == 1 else f"{len(endless)} workloads that have"
            return Estimate(None, f"It waits for {who} no run-time limit and no similar finished workload to go by.")
        return Estimate(None, f"It still waits once everything that can end has ended. {entry.pending_reason.message}.")

    def _tree(self, queue: str) -> view.CohortTree | None:
        found = self._world.forest.queues.get(queue)
        return found.tree if found else None
