"""The hours of each Reservation that those whom it names used, and those that were idle."""

import collections
from collections.abc import Iterable

from sluiceway.api import usage_records
from sluiceway.insight import shapes
from sluiceway.insight.text import words


def rows(sums: Iterable[tuple[str, usage_records.Series, int]]) -> list[shapes.ReservedRow]:
    """From a Reservation's name, one of its series, and an amount times seconds."""
    totals = collections.defaultdict[tuple[str, str, str], collections.Counter[str]](collections.Counter)
    for name, series, amount in sums:
        if amount:
            totals[name, series.flavor, series.resource][series.user] += amount
    found = []
    for (name, flavor, resource), parts in sorted(totals.items()):
        unit, size = words.hour_unit(resource)
        used, idle = (round(parts[part] / size, 6) for part in (usage_records.USED, usage_records.IDLE))
        found.append(
            shapes.ReservedRow(
                reservation=name, flavor=flavor, resource=resource, unit=unit, used_hours=used, idle_hours=idle
            )
        )
    return found
