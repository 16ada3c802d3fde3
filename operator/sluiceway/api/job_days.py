"""A job's record as sums for each day, counted as the usage ledger counts."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sluiceway.api import days, job_records, models

# Nobody wanted it to run then, or nobody knows.
_NO_WAITS = ("Deactivated", "OnHold", "Held", "Dependency", "DependencyNeverMet", "NotBefore", "NotRecorded")


class Use(NamedTuple):
    day: int
    local_queue: str
    cluster_queue: str
    flavor: str
    resource: str
    used: int  # an amount times seconds
    preempted: int


class Wait(NamedTuple):
    day: int
    seconds: int
    starts: int
    seconds_to_start: int


def runs_and_waits(spans: Iterable[models.Span]) -> list[list[models.Span]]:
    """Each wait alone, and the spans of each run together."""
    groups: list[list[models.Span]] = []
    for span in spans:
        before = groups[-1][-1] if groups else None
        if before and before.ran_on and before.index + 1 == span.index:
            groups[-1].append(span)
        else:
            groups.append([span])
    return groups


def end_of(span: models.Span, now: int) -> int:
    return max(now, span.start) if span.end is None else span.end


def is_wait(span: models.Span) -> bool:
    return not span.is_run and span.cause not in _NO_WAITS


def seconds_to_start(job: job_records.JobRecord) -> int | None:
    """None if it never ran."""
    started = job.started
    if started is None:
        return None
    return sum(end_of(span, started) - span.start for span in job.spans if is_wait(span) and span.start < started)


def use(job: job_records.JobRecord, now: int) -> Iterator[Use]:
    """A preempted run counts as lost on its last day, with what it held at its end."""
    for group in runs_and_waits(job.spans):
        local_queue = group[0].local_queue or job.local_queue
        for span in group:
            for day, seconds in _by_day(span, now) if span.usage else ():
                for flavor, resource, amount in _amounts(span):
                    yield Use(day, local_queue, span.cluster_queue, flavor, resource, amount * seconds, 0)
        last = group[-1]
        length = end_of(last, now) - group[0].start
        if last.eviction and last.eviction.reason == "Preempted" and length:
            day = days.of(end_of(last, now) - 1)
            for flavor, resource, amount in _amounts(last):
                yield Use(day, local_queue, last.cluster_queue, flavor, resource, 0, amount * length)


def waits(job: job_records.JobRecord, now: int) -> Iterator[Wait]:
    for span in filter(is_wait, job.spans):
        for day, seconds in _by_day(span, now):
            yield Wait(day, seconds, 0, 0)
    if job.started is not None:
        yield Wait(days.of(job.started), 0, 1, seconds_to_start(job) or 0)


def _by_day(span: models.Span, now: int) -> Iterator[tuple[int, int]]:
    """A span of more than ten years has a wrong time, and must not cost a row for each day."""
    end = end_of(span, now)
    start = max(span.start, end - 3660 * days.SECONDS)
    while start < end:
        day = days.of(start)
        until = min(end, (day + 1) * days.SECONDS)
        yield day, until - start
        start = until


def _amounts(span: models.Span) -> Iterator[tuple[str, str, int]]:
    for flavor, amounts in span.usage.items():
        for resource, amount in amounts.items():
            yield flavor, resource, amount
