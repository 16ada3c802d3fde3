"""Families as Prometheus' classic text. The client writes a batch at a time, so that a scrape can pause in between."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import prometheus_client
from prometheus_client import metrics_core, registry, samples

from sluiceway.metrics import families

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
LINES_PER_PIECE = 128


class _Batch(registry.Collector):
    def __init__(self, family: families.Family, rows: list[tuple[families.Labels, Any]], role: str) -> None:
        self._family, self._rows = family, rows
        self._role = {"replica_role": role} if family.has_role else {}

    def collect(self) -> Iterable[metrics_core.Metric]:
        family = self._family
        name = family.name.removesuffix("_total") if family.type == "counter" else family.name
        metric = metrics_core.Metric(name, family.help, family.type)
        for values, value in self._rows:
            labels = dict(zip(family.labels, values, strict=True), **self._role)
            metric.samples += (
                _histogram(family, labels, value) if family.buckets else [_sample(family, "", labels, value)]
            )
        return [metric]


def pieces(family: families.Family, rows: Iterable[tuple[families.Labels, Any]], role: str) -> Iterator[str]:
    """The family's text, a bounded amount of work at a time. A family with no series has none."""
    rows, header_lines = iter(rows), 0
    while batch := list(itertools.islice(rows, LINES_PER_PIECE // (len(family.buckets) + 1))):
        text = prometheus_client.generate_latest(_Batch(family, batch, role)).decode()
        yield text.split("\n", header_lines)[-1]
        header_lines = 2  # HELP and TYPE stand once for each family


def _histogram(family: families.Family, labels: dict[str, str], cells: list[float]) -> list[samples.Sample]:
    """`cells` holds each bucket's own count, and then the sum."""
    bounds, counts = [*(f"{bound:g}" for bound in family.buckets), "+Inf"], list(itertools.accumulate(cells[:-1]))
    return [
        *(_sample(family, "_bucket", labels | {"le": le}, count) for le, count in zip(bounds, counts, strict=True)),
        _sample(family, "_sum", labels, cells[-1]),
        _sample(family, "_count", labels, counts[-1]),
    ]


def _sample(family: families.Family, suffix: str, labels: dict[str, str], value: float) -> samples.Sample:
    return samples.Sample(family.name + suffix, labels, value)
