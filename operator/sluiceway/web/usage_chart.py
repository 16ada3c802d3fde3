"""The page's chart of the last days' usage, of the namespaces that a viewer may read."""

import collections

from sluiceway.api import days
from sluiceway.insight import shapes, situation
from sluiceway.insight.reports import usage

SPLITS = ("local_queue", "cluster_queue", "user", "flavor")

_DAYS = 30
_COLOURED = 6  # in the columns; the rest are added up
_LISTED = 500


class Line(shapes.Shape, frozen=True):
    name: str | None  # None for the rest
    hours: list[float]  # by day


class Total(shapes.Shape, frozen=True):
    name: str | None  # None for the rest
    hours: float
    preempted_hours: float


class Resource(shapes.Shape, frozen=True):
    resource: str
    unit: str
    lines: list[Line]
    totals: list[Total]  # the largest first, as the lines are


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
    return Chart(split, dates, [_resource(name, rows, split, dates) for name, rows in devices_first])


def _resource(resource: str, rows: list[shapes.UsageRow], split: str, dates: list[str]) -> Resource:
    used = collections.defaultdict[str, float](float)
    lost = collections.defaultdict[str, float](float)
    for row in rows:
        used[getattr(row, split)] += row.hours
        lost[getattr(row, split)] += row.preempted_hours
    ranked = sorted(used, key=used.__getitem__, reverse=True)
    totals = [Total(name, used[name], lost[name]) for name in ranked[:_LISTED]]
    if rest := ranked[_LISTED:]:
        totals.append(Total(None, sum(used[name] for name in rest), sum(lost[name] for name in rest)))
    return Resource(resource, rows[0].unit, _lines(rows, split, dates, ranked[:_COLOURED]), totals)


def _lines(rows: list[shapes.UsageRow], split: str, dates: list[str], named: list[str]) -> list[Line]:
    by_day: dict[str | None, dict[str | None, float]] = {name: {} for name in named}
    for row in rows:
        own = by_day.setdefault(getattr(row, split) if getattr(row, split) in named else None, {})
        own[row.day] = own.get(row.day, 0) + row.hours
    return [Line(name, [own.get(day, 0) for day in dates]) for name, own in by_day.items()]
