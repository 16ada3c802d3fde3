"""Families as Prometheus' classic text, a batch at a time, so that a scrape can pause in between.

The client takes 10 µs for a line, since it sorts and checks the same label names each time. So it writes a family's
first series with placeholders, and that text is filled in for the rest. Label values that need escaping go to it whole.
"""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import prometheus_client
from prometheus_client import metrics_core, registry, samples, utils

from sluiceway.metrics import families

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
LINES_PER_PIECE = 256

Row = tuple[families.Labels, Any]

_number = functools.lru_cache(maxsize=4096)(utils.floatToGoString)


class _Batch(registry.Collector):
    def __init__(self, family: families.Family, rows: Sequence[Row], role: str) -> None:
        self._family, self._rows = family, rows
        self._role = {"replica_role": role} if family.has_role else {}

    def collect(self) -> Iterable[metrics_core.Metric]:
        family = self._family
        name = family.name.removesuffix("_total") if family.type == "counter" else family.name
        metric = metrics_core.Metric(name, family.help, family.type)
        bounds = [*(f"{bound:g}" for bound in family.buckets), "+Inf"]
        histogram = [*(("_bucket", {"le": bound}) for bound in bounds), ("_sum", {}), ("_count", {})]
        for values, value in self._rows:
            labels = dict(zip(family.labels, values, strict=True), **self._role)
            lines = zip(histogram, _cumulative(value), strict=True) if family.buckets else [(("", {}), value)]
            metric.samples += [samples.Sample(family.name + end, labels | more, each) for (end, more), each in lines]
        return [metric]

    def text(self) -> tuple[str, str]:
        """The HELP and TYPE lines, and the rest."""
        *header, series = prometheus_client.generate_latest(self).decode().split("\n", 2)
        return "\n".join([*header, ""]), series


def pieces(family: families.Family, rows: Iterable[Row], role: str) -> Iterator[str]:
    """The family's text, a bounded amount of work at a time. A family with no series has none."""
    rows, layout = iter(rows), list[str | int]()
    while batch := list(itertools.islice(rows, LINES_PER_PIECE // (len(family.buckets) + 1))):
        if not layout:
            header, layout = _layout(family, role)
            yield header
        labels, values = zip(*batch, strict=True)
        columns = list(zip(*labels, strict=True))
        if _needs_escaping("".join(map("".join, columns))):
            yield _Batch(family, batch, role).text()[1]
        else:
            numbers = zip(*map(_cumulative, values), strict=True) if family.buckets else [values]
            filling = [*columns, *(map(_number, each) for each in numbers)]
            parts = (filling[part] if isinstance(part, int) else itertools.repeat(part) for part in layout)
            yield "".join(itertools.chain.from_iterable(zip(*parts, strict=False)))


def _layout(family: families.Family, role: str) -> tuple[str, list[str | int]]:
    """The header, and one series as text and places. The places count the label values, then a number for each line."""
    placeholders = tuple(f"<{place}>" for place in range(len(family.labels)))
    nothing = [0] * (len(family.buckets) + 2) if family.buckets else 0
    header, series = _Batch(family, [(placeholders, nothing)], role).text()
    lines = enumerate(series.splitlines(), len(placeholders))
    parts = re.split(r"<(\d+)>", "".join(f"{line.rpartition(' ')[0]} <{place}>\n" for place, line in lines))
    return header, [int(part) if index % 2 else part for index, part in enumerate(parts)]


def _needs_escaping(text: str) -> bool:
    return '"' in text or "\\" in text or "\n" in text


def _cumulative(cells: list[float]) -> list[float]:
    """From each bucket's own count and the sum, to the values of a histogram's lines."""
    counts = list(itertools.accumulate(cells[:-1]))
    return [*counts, cells[-1], counts[-1]]
