"""A period of the history as a trace, and how far its replay is from what was seen."""

import functools
import math
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from sluiceway.api import job_days, job_records, pods, records
from sluiceway.api.job_records import JobRecord, State
from sluiceway.core import view
from sluiceway.simulation import replays, summaries, traces


class Recorded(NamedTuple):
    trace: traces.Trace
    waits: list[int | None]  # until each job of the trace first started; None if it came before the period


class Error(msgspec.Struct, rename="camel"):
    """In seconds, over the jobs that were submitted in the period, and started both then and in the replay."""

    jobs: int
    never_started: int  # further ones, which started then and not in the replay
    seen_mean: float
    replayed_mean: float
    seen_p95: float
    replayed_p95: float
    mean_error: float  # of one job's wait, in either direction
    p95_error: float


def of(jobs: Iterable[JobRecord], since: int, now: int) -> Recorded:
    """What ran as the period began arrives first, with the work that it had left, and then what waited."""
    trace = traces.Trace()
    found: list[tuple[tuple[int, int, int], traces.Submission, int | None]] = []
    for job in jobs:
        seconds = work(job, now, since)
        if seconds is None or job.started is None:
            why = "still wait" if job.ended is None else "ended without running"
            trace.remarks[f"left out, since they {why} and so have no run time"] += 1
            continue
        if job.ended is None or job.state is State.UNKNOWN:
            trace.remarks["not seen to end, so taken to need only the time that they have had"] += 1
        waited = _wait_in_line(job, job.started)
        submit = job.started - waited
        earlier = submit < since
        if earlier:
            running = any(span.is_run and span.start < since <= job_days.end_of(span, now) for span in job.spans)
            submit = since - 1 if running else since
        order = submit, job.submitted, job.arrival
        found.append((order, _submission(job, submit, seconds), None if earlier else waited))
    found.sort(key=lambda entry: entry[0])
    trace.jobs = [submission for _, submission, _ in found]
    return Recorded(trace, [waited for _, _, waited in found])


def _wait_in_line(job: JobRecord, started: int) -> int:
    """A record does not say what held a job back or which sweep it was in, so the job arrives when those let it."""
    if job.continues:  # a larger size of an elastic job arrives as the one before it ends
        return 0
    behind_sweep = (span for span in job.spans if span.cause == view.Cause.SWEEP_LIMIT and span.start < started)
    held_back = sum(job_days.end_of(span, started) - span.start for span in behind_sweep)
    return (job_days.seconds_to_start(job) or 0) - held_back


def work(job: JobRecord, now: int, since: int = 0) -> int | None:
    """Its last run, and what the earlier ones kept, from some time on. None if it did not run then."""
    runs = [group for group in job_days.runs_and_waits(job.spans) if group[0].is_run]
    if not runs or job_days.end_of(runs[-1][-1], now) < since:
        return None
    total = 0
    for run in runs:
        seconds = job_days.end_of(run[-1], now) - max(run[0].start, since)
        lost = run[-1].eviction.lost_seconds if run[-1].eviction and run is not runs[-1] else 0
        total += max(0, seconds - lost)
    return min(total, traces.LONGEST)


def pod_sets(job: JobRecord) -> tuple[records.PodSet, ...]:
    return _pod_sets(msgspec.json.encode(job.pod_sets))


def workload(job: JobRecord) -> records.Workload:
    """With as much as tells which jobs are similar."""
    return records.Workload(
        uid=job.uid,
        namespace=job.namespace,
        name=job.workload,
        version=job.version,
        queue_name=job.local_queue,
        submitter=job.user,
        pod_sets=pod_sets(job),
    )


def error(seen: Recorded, replay: replays.Replay) -> Error | None:
    """None if there is no job to compare."""
    compared = [(waited, summaries.wait_of(job)) for waited, job in zip(seen.waits, replay.jobs, strict=True)]
    pairs = [(waited, replayed) for waited, replayed in compared if waited is not None and replayed is not None]
    if not pairs:
        return None
    then = [float(waited) for waited, _ in pairs]
    again = [replayed for _, replayed in pairs]
    errors = [abs(replayed - waited) for waited, replayed in pairs]
    return Error(
        jobs=len(pairs),
        never_started=sum(waited is not None and replayed is None for waited, replayed in compared),
        seen_mean=sum(then) / len(pairs),
        replayed_mean=sum(again) / len(pairs),
        seen_p95=_p95(then),
        replayed_p95=_p95(again),
        mean_error=sum(errors) / len(pairs),
        p95_error=_p95(errors),
    )


def _p95(values: list[float]) -> float:
    return sorted(values)[math.ceil(len(values) * 0.95) - 1]


def _submission(job: JobRecord, submit: int, run_seconds: int) -> traces.Submission:
    return traces.Submission(
        line=0,
        name=job.name or job.workload,
        submit=submit,
        run_seconds=run_seconds,
        pod_sets=pod_sets(job),
        queue=job.local_queue,
        namespace=job.namespace,
        priority=job.priority,
        limit=job.limit_seconds,
        user=job.user,
        checkpoint=job.checkpoint_seconds,
        restart=job.restart_seconds,
    )


@functools.lru_cache(maxsize=4096)
def _pod_sets(encoded: bytes) -> tuple[records.PodSet, ...]:
    return tuple(
        records.PodSet(
            stored.name,
            stored.count,
            stored.min_count,
            pods.read(stored.needs),
            group=(stored.topology and stored.topology.pod_set_group_name) or "",
            wants_topology=stored.topology is not None,
            topology=stored.topology,
        )
        for stored in msgspec.json.decode(encoded, type=tuple[job_records.PodSet, ...])
    )
