"""A usage report from the history, which can also be split by job and by label."""

import collections
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from sluiceway.api import days, history_questions, job_days, job_records, times
from sluiceway.api.history_questions import LABEL
from sluiceway.insight import shapes
from sluiceway.insight.reports import past_jobs, usage

JOB = "job"


def needs_history(by: Iterable[str]) -> bool:
    return any(name == JOB or name.startswith(LABEL) for name in by)


def of_jobs(
    jobs: Iterable[job_records.JobRecord], period: usage.Period, by: Sequence[str], now: int
) -> Iterator[history_questions.Used]:
    for job in jobs:
        for use in job_days.use(job, now):
            if period.first <= use.day <= period.last:
                group = tuple(_value(name, job, use) for name in by)
                yield history_questions.Used(group, use.flavor, use.resource, use.used, use.preempted)


def report(
    amounts: Iterable[history_questions.Used],
    coverage: history_questions.Coverage,
    period: usage.Period,
    by: Sequence[str],
    prices: usage.Prices,
    resources: Sequence[str] = (),
) -> shapes.UsageReport:
    sums = collections.defaultdict[tuple[str, ...], usage.Sum](usage.Sum)
    used: set[str] = set()
    pairs: set[tuple[str, str]] = set()
    for amount in amounts:
        used.add(amount.resource)
        if resources and set(resources).isdisjoint(usage.spellings(amount.resource)):
            continue
        pairs.add((amount.flavor, amount.resource))
        total = sums[*amount.group, amount.resource]
        total.used += round(amount.used)
        total.preempted += round(amount.preempted)
        price = usage.price_of(prices, amount.flavor, amount.resource) if prices else None
        if price is not None:
            total.cost = (total.cost or Fraction()) + price * round(amount.used)
    label_keys = [name.removeprefix(LABEL) for name in by if name.startswith(LABEL)]
    return shapes.UsageReport(
        kind="UsageList",
        time=times.stamp(coverage.time),
        hidden=[past_jobs.HIDDEN] if coverage.restricted else [],
        notes=[
            *usage.unused_notes(resources, used),
            *usage.price_notes(pairs, prices),
            *past_jobs.notes(coverage, period.first * days.SECONDS, label_keys),
        ],
        items=[_row(by, key, sums[key]) for key in sorted(sums)],
        first_day=str(days.date(period.first)),
        last_day=str(days.date(period.last)),
    )


def _row(by: Sequence[str], key: tuple[str, ...], total: usage.Sum) -> shapes.UsageRow:
    values = dict(zip(by, key, strict=False))
    labels = {name.removeprefix(LABEL): values.pop(name) for name in by if name.startswith(LABEL)}
    return usage.row_of({**values, "labels": labels or None}, key[-1], total)


def _value(name: str, job: job_records.JobRecord, use: job_days.Use) -> str:
    match name:
        case "job":
            return f"{job.namespace}/{job.target}"
        case "day":
            return days.date(use.day).isoformat()
        case "month":
            return f"{days.date(use.day):%Y-%m}"
        case "cluster_queue":
            return use.cluster_queue
        case "namespace":
            return job.namespace
        case "local_queue":
            return f"{job.namespace}/{use.local_queue}"
        case "user":
            return job.user
        case "flavor":
            return use.flavor
    return job.labels.get(name.removeprefix(LABEL), "")
