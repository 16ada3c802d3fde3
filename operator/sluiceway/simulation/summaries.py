"""The figures of a replay. Times are in seconds, and a job's wait lasts from its submission to its first start."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from sluiceway.api import quantity
from sluiceway.core import view
from sluiceway.simulation import engine, replays, traces

MOST_SIZES = 6


class Waits(msgspec.Struct, rename="camel"):
    """Over the jobs that started."""

    jobs: int
    never_started: int
    mean: float | None = None
    median: float | None = None
    p95: float | None = None
    longest: float | None = None


class Summary(msgspec.Struct, rename="camel"):
    name: str
    makespan: float
    utilisation: dict[str, float]  # of all nominal quota, from the first submission to the last end
    utilisation_while_submitting: dict[str, float]  # the same, to the last submission
    preemptions: int
    seconds_lost_to_preemption: float
    timed_out: int
    waits: Waits
    waits_by_queue: dict[str, Waits]
    size_resource: str
    waits_by_size: dict[str, Waits]
    still_waiting: dict[str, int]  # by reason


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
    return max(job.runs[-1].end if job.runs else job.record.created for job in replay.jobs)


def wait_of(job: engine.Job) -> float | None:
    run = job.first_run
    return run.start - job.record.created if run else None


def job_rows(replay: replays.Replay) -> Iterator[dict[str, object]]:
    for job in replay.jobs:
        record, first, last = job.record, job.first_run, job.runs[-1] if job.runs else None
        yield {
            "name": record.name,
            "queue": _queue_of(job),
            "submit": int(record.created),
            "start": first and int(first.start),
            "end": None if job in replay.stuck else last and int(last.end),
            "preemptions": sum(run.outcome == "preempted" for run in job.runs),
            "outcome": replay.stuck.get(job) or (last and last.outcome),
        }


def _summary(replay: replays.Replay, resource: str, classes: list[str], class_order: Iterable[str]) -> Summary:
    jobs, end = replay.jobs, end_of(replay)
    by_queue, by_size = defaultdict(list), {name: list[engine.Job]() for name in class_order}
    for job, size in zip(jobs, classes, strict=True):
        by_queue[_queue_of(job)].append(job)
        by_size[size].append(job)
    preempted = [run for job in jobs for run in job.runs if run.outcome == "preempted"]
    return Summary(
        name=replay.name,
        makespan=end - jobs[0].record.created,
        utilisation=_utilisation(replay, end),
        utilisation_while_submitting=_utilisation(replay, jobs[-1].record.created),
        preemptions=len(preempted),
        seconds_lost_to_preemption=sum(run.end - run.start for run in preempted),
        timed_out=sum(run.outcome == "timed out" for job in jobs for run in job.runs),
        waits=_waits(jobs),
        waits_by_queue={name: _waits(by_queue[name]) for name in sorted(by_queue)},
        size_resource=resource,
        waits_by_size={name: _waits(members) for name, members in by_size.items()},
        still_waiting=dict(Counter(replay.stuck.values()).most_common()),
    )


def _queue_of(job: engine.Job) -> str:
    return f"{job.record.namespace}/{job.record.queue_name}"


def _waits(jobs: list[engine.Job]) -> Waits:
    times = sorted(wait for job in jobs if (wait := wait_of(job)) is not None)
    if not times:
        return Waits(len(jobs), len(jobs))
    median, p95 = (times[math.ceil(len(times) * percent / 100) - 1] for percent in (50, 95))
    return Waits(len(jobs), len(jobs) - len(times), sum(times) / len(times), median, p95, times[-1])


def _utilisation(replay: replays.Replay, until: float) -> dict[str, float]:
    span, used = until - replay.jobs[0].record.created, defaultdict[str, float](float)
    for run in (run for job in replay.jobs for run in job.runs if run.start < until):
        for name, amount in view.by_resource(run.usage).items():
            used[name] += amount * (min(run.end, until) - run.start)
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
