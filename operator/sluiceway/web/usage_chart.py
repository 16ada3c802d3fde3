"""The page's chart of the last days' usage, of the namespaces that a viewer may read."""

import collections

from sluiceway.api import days
from sluiceway.insight import shapes, situation
from sluiceway.insight.reports import usage

SPLITS = ("local_queue", "cluster_queue", "user", "flavor")

_DAYS = 30
_NAMED = 6  # the rest are added up


class Line(shapes.Shape, frozen=True):
    name: str | None  # None for the rest
    hours: list[float]  # by day
    preempted_hours: float


class Resource(shapes.Shape, frozen=True):
    resource: str
    unit: str
    lines: list[Line]


class Chart(shapes.Shape, frozen=True):
    split: str
    days: list[str]
    resources: list[Resource]


def of(seen: situation.Situation, namespaces: frozenset[str] | None, split: str) -> Chart:
    assert seen.world.ledger is not None
    period = usage.Period(days.of(seen.now) - _DAYS + 1, days.of(seen.now))
    dates = [str(days.date(day)) for day in range(period.first, period.last + 1)]
    readable = (each for each in seen.world.ledger.stored() if namespaces is None or each.namespace in namespaces)
    by_resource = collections.defaultdict(list)
    for row in usage.rows(readable, period, (usage.DAY, split), {}):
        by_resource[row.resource].append(row)
    devices_first = sorted(by_resource.items(), key=lambda item: ("/" not in item[0], item[0]))
    return Chart(
        split, dates, [Resource(name, rows[0].unit, _lines(rows, split, dates)) for name, rows in devices_first]
    )


def _lines(rows: list[shapes.UsageRow], split: str, dates: list[str]) -> list[Line]:
    totals = collections.defaultdict[str, float](float)
    for row in rows:
        totals[getattr(row, split)] += row.hours
    named = sorted(totals, key=totals.__getitem__, reverse=True)[:_NAMED]
    hours, lost = (collections.defaultdict[object, float](float) for _ in range(2))
    for row in rows:
        name = getattr(row, split) if getattr(row, split) in named else None
        hours[name, row.day] += row.hours
        lost[name] += row.preempted_hours
    shown = [*named, None] if len(totals) > _NAMED else named
    return [Line(name, [hours[name, day] for day in dates], lost[name]) for name in shown]
