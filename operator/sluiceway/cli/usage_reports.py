"""The report of `sluiceway usage`, from the ledger or from the history."""

import itertools
import time
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from sluiceway.api import days, history_questions
from sluiceway.cluster import history_reading, usage_reading
from sluiceway.insight import shapes
from sluiceway.insight.reports import job_usage, usage
from sluiceway.kube.blocking import connection

_NO_LEDGER = " It is recorded only with sluiceway.usage.enable. To add up the history's jobs, pass --from-history."


class Asked(NamedTuple):
    namespace: str
    everywhere: bool
    period: usage.Period
    by: Sequence[str]
    prices: usage.Prices
    resources: Sequence[str]


class Found(NamedTuple):
    report: shapes.UsageReport
    namespace: str | None  # the only one that it is of
    hint: str = ""  # if it is empty


def of_ledger(cluster: connection.Connection, asked: Asked) -> Found:
    records, scope = usage_reading.read(cluster, asked.namespace, everywhere=asked.everywhere)
    report = usage.report(records, asked.period, asked.by, asked.prices, time.time(), asked.resources)
    if asked.everywhere and scope:
        note = f"You may not list usagerecords, so this is only namespace {scope}. Name another with -n."
        report = msgspec.structs.replace(report, hidden=["usage of other namespaces"], notes=[*report.notes, note])
    return Found(report, scope, "" if records else _NO_LEDGER)


def of_history(cluster: connection.Connection, asked: Asked) -> Found:
    namespaces = None if asked.everywhere else (asked.namespace,)
    first_day = max(0, asked.period.first)
    last_day = asked.period.last
    if job_usage.JOB in asked.by:
        since = first_day * days.SECONDS
        wanted = history_questions.Jobs(namespaces=namespaces, since=since, until=(last_day + 1) * days.SECONDS)
        pages = history_reading.pages(cluster, wanted)
        first = next(pages)
        coverage = first.coverage
        jobs = (job for page in itertools.chain([first], pages) for job in page.jobs)
        amounts = job_usage.of_jobs(jobs, asked.period, asked.by, coverage.time)
    else:
        sums = history_questions.Use(namespaces=namespaces, first_day=first_day, last_day=last_day, by=tuple(asked.by))
        reply = history_reading.use(cluster, sums)
        coverage = reply.coverage
        amounts = iter(reply.rows)
    report = job_usage.report(amounts, coverage, asked.period, asked.by, asked.prices, asked.resources)
    return Found(report, None if asked.everywhere else asked.namespace)
