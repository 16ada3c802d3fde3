"""Prometheus' classic text format.

prometheus-client's writer needs an object for each sample and cannot pause, so it would hold up the event loop.
"""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any

from sluiceway.metrics import families

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
LINES_PER_PIECE = 256

_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})
_needs_escaping = re.compile(r'[\\"\n]').search
_SPECIAL_VALUES = {"inf": "+Inf", "nan": "NaN"}


def pieces(family: families.Family, rows: Iterable[tuple[families.Labels, Any]], role: str) -> Iterator[str]:
    """The family's text, a bounded amount of work at a time. A family with no series has none."""
    labels = [f'{name}="%s"' for name in family.labels] + ([f'replica_role="{role}"'] if family.has_role else [])
    header = f"# HELP {family.name} {family.help}\n# TYPE {family.name} {family.type}\n"
    pattern, rows = ",".join(labels), iter(rows)
    write, size = (_histograms, LINES_PER_PIECE // 16) if family.buckets else (_numbers, LINES_PER_PIECE)
    while batch := list(itertools.islice(rows, size)):
        if _needs_escaping("".join(itertools.chain.from_iterable([values for values, _ in batch]))):
            batch = [(tuple(value.translate(_ESCAPES) for value in values), number) for values, number in batch]
        yield header + write(family, pattern, batch)
        header = ""


def _numbers(family: families.Family, pattern: str, batch: list[tuple[families.Labels, float]]) -> str:
    series = f"{family.name}{{{pattern}}}" if pattern else family.name
    return "".join(
        [f"{series % values} {_SPECIAL_VALUES.get(text := str(number), text)}\n" for values, number in batch]
    )


def _histograms(family: families.Family, pattern: str, batch: list[tuple[families.Labels, list[float]]]) -> str:
    name, lines = family.name, []
    bounds = [*(f"{bound:g}" for bound in family.buckets), "+Inf"]
    for values, cells in batch:
        labels = pattern % values
        bucket, braced = f"{name}_bucket{{{labels}{labels and ','}", labels and f"{{{labels}}}"
        counts = list(itertools.accumulate(cells[:-1]))
        lines += [f'{bucket}le="{bound}"}} {count}\n' for bound, count in zip(bounds, counts, strict=True)]
        lines.append(f"{name}_sum{braced} {cells[-1]}\n{name}_count{braced} {counts[-1]}\n")
    return "".join(lines)
