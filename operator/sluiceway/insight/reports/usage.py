"""Sums over the usage ledger: for a period, grouped, and priced."""

import collections
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from sluiceway.api import days, nearest, times
from sluiceway.api.usage_records import Series, UsageRecord
from sluiceway.insight import shapes
from sluiceway.insight.reports import reserved_hours
from sluiceway.insight.text import words

Prices = Mapping[tuple[str, str], Fraction]  # for an hour, by flavor and resource; an empty flavor stands for any

GROUPS: dict[str, Callable[[UsageRecord, Series], str]] = {
    "month": lambda record, _: _month(record),
    "cluster_queue": lambda _, series: series.queue,
    "namespace": lambda record, _: record.namespace,
    "local_queue": lambda record, _: record.local_key,
    "user": lambda _, series: series.user,
    "flavor": lambda _, series: series.flavor,
}
DAY = "day"


class Period(NamedTuple):
    first: int
    last: int

    def touches(self, record: UsageRecord) -> bool:
        return record.month <= self.last and self.first < days.next_month(record.month)


@dataclasses.dataclass(slots=True)
class Sum:
    used: int = 0
    preempted: int = 0
    cost: Fraction | None = None


def report(
    stored: Iterable[UsageRecord],
    period: Period,
    by: Sequence[str],
    prices: Prices,
    now: float,
    resources: Sequence[str] = (),
) -> shapes.UsageReport:
    """With `resources`, only those. There and in a price, `gpu` stands for nvidia.com/gpu."""
    records = [record for record in stored if period.touches(record)]
    used = {series.resource for record in records for series in record.used}
    notes = unused_notes(resources, used)
    if resources:
        records = [_only(record, set(resources)) for record in records]
    reserved = [
        (record.reservation, series, sum(amounts[part]))
        for record in records
        if record.reservation
        for _, part in _parts(record, period, by_day=False)
        for series, amounts in record.used.items()
    ]
    records = [record for record in records if not record.reservation]
    return shapes.UsageReport(
        kind="UsageList",
        time=times.stamp(now),
        hidden=[],
        notes=[*notes, *_notes(records, period, by, prices)],
        items=rows(records, period, by, prices),
        first_day=str(days.date(period.first)),
        last_day=str(days.date(period.last)),
        reservations=reserved_hours.rows(reserved),
    )


def unused_notes(resources: Sequence[str], used: set[str]) -> list[str]:
    unused = [name for name in resources if used and not any(name in spellings(other) for other in used)]
    return [f"No {name} was used{nearest.hint(name, used)}." for name in unused]


def spellings(resource: str) -> tuple[str, str]:
    return resource, nearest.short_name(resource)


def _only(record: UsageRecord, resources: set[str]) -> UsageRecord:
    kept = {series: used for series, used in record.used.items() if resources.intersection(spellings(series.resource))}
    return dataclasses.replace(record, used=kept)


def rows(records: Iterable[UsageRecord], period: Period, by: Sequence[str], prices: Prices) -> list[shapes.UsageRow]:
    """`by` has keys of GROUPS, or DAY. Resources are never added to each other."""
    sums = collections.defaultdict[tuple[str, ...], Sum](Sum)
    for record in (record for record in records if period.touches(record) and not record.reservation):
        parts = list(_parts(record, period, by_day=DAY in by))
        for series, used in record.used.items():
            price = price_of(prices, series.flavor, series.resource) if prices else None
            for day, part in parts:
                amount, lost = sum(used[part]), sum(record.preempted.get(series, ())[part])
                if amount or lost:
                    total = sums[
                        *(day if name == DAY else GROUPS[name](record, series) for name in by), series.resource
                    ]
                    total.used, total.preempted = total.used + amount, total.preempted + lost
                    if price is not None:
                        total.cost = (total.cost or 0) + price * amount
    return [row_of(dict(zip(by, key, strict=False)), key[-1], sums[key]) for key in sorted(sums)]


def _parts(record: UsageRecord, period: Period, *, by_day: bool) -> Iterator[tuple[str, slice]]:
    """Each has a name, and its place in an entry's days."""
    first, end = max(period.first, record.month), min(period.last + 1, days.next_month(record.month))
    if record.rolled_up:
        yield _month(record), slice(None)
    elif by_day:
        yield from (
            (str(days.date(day)), slice(day - record.month, day - record.month + 1)) for day in range(first, end)
        )
    else:
        yield "", slice(first - record.month, end - record.month)


def row_of(group: Mapping[str, Any], resource: str, total: Sum) -> shapes.UsageRow:
    unit, size = words.hour_unit(resource)
    return shapes.UsageRow(
        **group,
        resource=resource,
        unit=unit,
        hours=round(total.used / size, 6),
        preempted_hours=round(total.preempted / size, 6),
        cost=None if total.cost is None else float(round(total.cost / size, 6)),
    )


def _notes(records: list[UsageRecord], period: Period, by: Sequence[str], prices: Prices) -> Iterator[str]:
    def is_cut(record: UsageRecord) -> bool:
        return DAY in by or record.month < period.first or period.last + 1 < days.next_month(record.month)

    if months := sorted({_month(each) for each in records if each.rolled_up and is_cut(each)}):
        yield f"Only a total is kept of {words.listed(months)}, and all of it is counted here."
    yield from price_notes({(series.flavor, series.resource) for record in records for series in record.used}, prices)


def price_notes(pairs: set[tuple[str, str]], prices: Prices) -> Iterator[str]:
    """`pairs` are the flavors and resources that were used."""
    keys = {key for pair in pairs for key in _price_keys(*pair)}
    for key in prices:
        if key not in keys:
            hint = nearest.hint(_price_name(*key), (_price_name(*known) for known in keys))
            yield f"The price for {_price_name(*key)} matches nothing that was used{hint}."
    priced = {resource for _, resource in prices}
    for flavor, resource in sorted(pairs):
        if priced.intersection(spellings(resource)) and price_of(prices, flavor, resource) is None:
            yield f"The costs leave out {resource} in flavor {flavor}, which has no price."


def _price_keys(flavor: str, resource: str) -> Iterator[tuple[str, str]]:
    """Those that apply, the most exact first."""
    return itertools.product((flavor, ""), spellings(resource))


def _price_name(flavor: str, resource: str) -> str:
    return f"{flavor}:{resource}" if flavor else resource


def price_of(prices: Prices, flavor: str, resource: str) -> Fraction | None:
    return next((prices[key] for key in _price_keys(flavor, resource) if key in prices), None)


def _month(record: UsageRecord) -> str:
    return f"{days.date(record.month):%Y-%m}"
