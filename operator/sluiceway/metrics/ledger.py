"""The values of counters and histograms."""

import bisect
import collections
from collections.abc import Sequence
from typing import Any, Protocol

Labels = tuple[str, ...]


class Family(Protocol):
    @property
    def buckets(self) -> Sequence[float]: ...


# A counter's value is a number. A histogram's is a list: the count in each bucket, then in +Inf, then the sum.
Values = dict[Family, dict[Labels, Any]]
Owner = tuple[str, str] | None  # kind and key


class Ledger:
    """A series may have an owner, such as a queue, with which it goes away."""

    def __init__(self) -> None:
        self._values: Values = collections.defaultdict(dict)
        self._owned: dict[Owner, list[tuple[Family, Labels]]] = {}

    def add(self, family: Family, labels: Labels, owner: Owner = None, amount: int = 1) -> None:
        series = self._values[family]
        if labels in series:
            series[labels] += amount
        else:
            series[labels] = amount
            self._owned.setdefault(owner, []).append((family, labels))

    def observe(self, family: Family, labels: Labels, seconds: float, owner: Owner = None) -> None:
        series, seconds = self._values[family], max(seconds, 0.0)  # two machines' clocks may differ
        if labels in series:
            cells = series[labels].copy()  # a scrape may be reading the old list
        else:
            cells = [0] * (len(family.buckets) + 2)
            self._owned.setdefault(owner, []).append((family, labels))
        cells[bisect.bisect_left(family.buckets, seconds)] += 1
        cells[-1] += seconds
        series[labels] = cells

    def forget(self, owner: Owner) -> None:
        for family, labels in self._owned.pop(owner, ()):
            del self._values[family][labels]

    def owners(self) -> list[Owner]:
        return list(self._owned)

    def copy(self) -> Values:
        return collections.defaultdict(dict, {family: series.copy() for family, series in self._values.items()})
