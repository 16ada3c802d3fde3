"""The figures of a replay. Times are in seconds, and a job's wait lasts from its submission to its first start.
Its delay is the time from its submission to its end, less its own run time. For a job that waits for other jobs or for
a time, both count from when it may start.

In a run from the present, all times begin there.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from sluiceway.api import quantity
from sluiceway.core import view
from sluiceway.simulation import replays, runs, traces

MOST_SIZES = 6


class Waits(msgspec.Struct, rename="camel"):
    """Over the jobs that started."""

    jobs: int
    never_started: int
    mean: float | None = None
    median: float | None = None
    p95: float | None = None
    longest: float | None = None


class Delays(msgspec.Struct, rename="camel"):
    """Over the jobs that finished."""

    jobs: int
    never_finished: int
    mean: float | None = None
    median: float | None = None
    p95: float | None = None
    longest: float | None = None


class Loss(msgspec.Struct, rename="camel"):
    """Of one resource: what went into work that was done again, and into stopping and starting again."""

    hours: float  # times the amount, as in GPU-hours
    fraction: float  # of all that jobs held


class Summary(msgspec.Struct, rename="camel"):
    name: str
    makespan: float
    utilisation: dict[str, float]  # of all nominal quota, from the first submission to the last end
    utilisation_while_submitting: dict[str, float]  # the same, to the last submission
    preemptions: int
    seconds_lost_to_preemption: float
    timed_out: int
    stopped_by_budgets: int
    running_at_start: int
    waits: Waits
    waits_by_queue: dict[str, Waits]
    size_resource: str
    waits_by_size: dict[str, Waits]
    still_waiting: dict[str, int]  # by reason
    waits_by_user: dict[str, Waits]  # empty if the trace names no users
    delays: Delays
    delays_by_queue: dict[str, Delays]
    delays_by_size: dict[str, Delays]
    lost: dict[str, Loss]  # by resource
    node_failures: int
    stopped_by_node_failures: int


def of(all_replays: Sequence[replays.Replay], size_by: str | None = None) -> list[Summary]:
    """Sizes are those of the first replay, so that each row holds the same jobs in all."""
    first = all_replays[0]
    used = _utilisation(first, end_of(first))
    asked = sorted({name for request in first.requests for name in request})
    if size_by and size_by not in asked:
        raise traces.InputError(f"--size-by: the jobs ask for {', '.join(asked) or 'nothing'}, and not for {size_by}")
    resource = size_by or max(asked, key=lambda name: used.get(name, 0.0), default="cpu")
    sizes = [request.get(resource, 0) for request in first.requests]
    classes = _size_classes(resource, sizes)
    return [_summary(replay, resource, [classes[size] for size in sizes], classes.values()) for replay in all_replays]


def end_of(replay: replays.Replay) -> float:
    """A job that never ends counts with its start."""
    lasts = (job.runs[-1] for job in replay.jobs if job.runs)
    moments = (run.end if run.end < math.inf else run.start for run in lasts)
    return max(replay.begin, replay.jobs[-1].record.created, max(moments, default=0))


def wait_of(job: runs.Job, begin: float = -math.inf) -> float | None:
    run = job.first_run
    return run.start - max(job.record.in_line_since, begin) if run else None


def delay_of(job: runs.Job, begin: float = -math.inf) -> float | None:
    if not job.runs or job.runs[-1].outcome != runs.FINISHED:
        return None
    own = sum(run.kept_seconds for run in job.runs)
    return job.runs[-1].end - max(job.record.in_line_since, begin) - own


def job_rows(replay: replays.Replay) -> Iterator[dict[str, object]]:
    for job in replay.jobs:
        record, first, last = job.record, job.first_run, job.runs[-1] if job.runs else None
        yield {
            "name": record.name,
            "queue": _queue_of(job),
            "submit": int(record.created),
            "start": first and int(first.start),
            "end": int(last.end) if last and last.outcome and job not in replay.stuck else None,
            "preemptions": sum(run.outcome == runs.PREEMPTED for run in job.runs),
            "outcome": replay.stuck.get(job) or (last and (last.outcome or "running")),
            "user": record.submitter or None,
            "delay": None if job in replay.running else delay_of(job, replay.begin),
            "secondsLost": sum(seconds for _, seconds in job.losses()),
        }


def _summary(replay: replays.Replay, resource: str, classes: list[str], class_order: Iterable[str]) -> Summary:
    jobs, end = replay.jobs, end_of(replay)
    by_queue, by_user = defaultdict(list), defaultdict(list)
    by_size = {name: list[runs.Job]() for name in class_order}
    for job, size in zip(jobs, classes, strict=True):
        by_queue[_queue_of(job)].append(job)
        by_size[size].append(job)
        by_user[job.record.submitter].append(job)
    preempted = [run for job in jobs for run in job.runs if run.outcome == runs.PREEMPTED]
    outcomes = Counter(run.outcome for job in jobs for run in job.runs)
    return Summary(
        name=replay.name,
        makespan=end - replay.begin,
        utilisation=_utilisation(replay, end),
        utilisation_while_submitting=_utilisation(replay, jobs[-1].record.created),
        preemptions=len(preempted),
        seconds_lost_to_preemption=sum(run.end - run.start - run.kept_seconds for run in preempted),
        timed_out=outcomes[runs.TIMED_OUT],
        stopped_by_budgets=outcomes[runs.OUT_OF_BUDGET],
        running_at_start=len(replay.running),
        waits=_waits(replay, jobs),
        waits_by_queue={name: _waits(replay, by_queue[name]) for name in sorted(by_queue)},
        size_resource=resource,
        waits_by_size={name: _waits(replay, members) for name, members in by_size.items()},
        still_waiting=dict(Counter(replay.stuck.values()).most_common()),
        waits_by_user={name: _waits(replay, by_user[name]) for name in sorted(by_user) if any(by_user)},
        delays=_delays(replay, jobs),
        delays_by_queue={name: _delays(replay, by_queue[name]) for name in sorted(by_queue)},
        delays_by_size={name: _delays(replay, members) for name, members in by_size.items()},
        lost=_lost(replay, end),
        node_failures=replay.node_failures,
        stopped_by_node_failures=outcomes[runs.NODE_FAILED],
    )


def _queue_of(job: runs.Job) -> str:
    return f"{job.record.namespace}/{job.record.queue_name}"


def _waits(replay: replays.Replay, jobs: list[runs.Job]) -> Waits:
    jobs = [job for job in jobs if job not in replay.running]
    times = [wait for job in jobs if (wait := wait_of(job, replay.begin)) is not None]
    return Waits(len(jobs), len(jobs) - len(times), *_spread(times))


def _delays(replay: replays.Replay, jobs: list[runs.Job]) -> Delays:
    jobs = [job for job in jobs if job not in replay.running]
    times = [delay for job in jobs if (delay := delay_of(job, replay.begin)) is not None]
    return Delays(len(jobs), len(jobs) - len(times), *_spread(times))


def _spread(times: list[float]) -> tuple[float, ...]:
    """The mean, the median, the 95th percentile and the longest, if there are any."""
    if not times:
        return ()
    times = sorted(times)
    median, p95 = (times[math.ceil(len(times) * percent / 100) - 1] for percent in (50, 95))
    return sum(times) / len(times), median, p95, times[-1]


def _lost(replay: replays.Replay, end: float) -> dict[str, Loss]:
    held = _weighted((run, min(run.end, end) - run.start) for job in replay.jobs for run in job.runs)
    lost = _weighted(loss for job in replay.jobs for loss in job.losses())
    return {
        name: Loss(lost[name] / quantity.scale(name) / 3600, lost[name] / amount)
        for name, amount in sorted(held.items())
        if amount
    }


def _weighted(stretches: Iterable[tuple[runs.Run, float]]) -> defaultdict[str, float]:
    """By resource, the sum of each run's amount times the seconds that come with it."""
    total = defaultdict[str, float](float)
    for run, seconds in stretches:
        if seconds > 0:
            for name, amount in view.by_resource(run.usage).items():
                total[name] += amount * seconds
    return total


def _utilisation(replay: replays.Replay, until: float) -> dict[str, float]:
    span = until - replay.begin
    all_runs = (run for job in replay.jobs for run in job.runs)
    used = _weighted((run, min(run.end, until) - max(run.start, replay.begin)) for run in all_runs)
    return {name: used[name] / (size * span) for name, size in sorted(replay.capacity.items()) if size and used[name]}


def _size_classes(resource: str, sizes: list[int]) -> dict[int, str]:
    """A name for each size, smallest first. Where there are many, each class spans the same number of doublings."""
    distinct = sorted(set(sizes))
    groups = [[size] for size in distinct]
    doublings, unit = 0, quantity.scale(resource)
    while len(groups) > MOST_SIZES:
        doublings += 1
        merged = defaultdict(list)
        for size in distinct:
            merged[math.ceil(math.log2(size / unit) / doublings) if size else -math.inf].append(size)
        groups = list(merged.values())
    names = (" to ".join(quantity.text(resource, size) for size in sorted({each[0], each[-1]})) for each in groups)
    return {size: name for group, name in zip(groups, names, strict=True) for size in group}
