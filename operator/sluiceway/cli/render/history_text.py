"""Jobs from the history as a table, or as CSV."""

import csv
import io
from collections.abc import Sequence

from sluiceway.api import printable
from sluiceway.cli.render import cells
from sluiceway.insight import shapes
from sluiceway.insight.text import words

_HEADINGS = ("NAMESPACE", "JOB", "USER", "QUEUE", "SUBMITTED", "WAITED", "RAN", "GPU-HOURS", "EVICTED", "STATE")
_TEXTS = ("uid", "namespace", "job", "workload", "user", "local_queue", "cluster_queue", "state", "reason")
_TIMES = ("submitted", "started", "ended")
_NUMBERS = ("priority", "pods", "wait_seconds", "run_seconds", "gpu_hours", "evictions", "lost_seconds")
_DERIVED = ("cpu_hours", "memory_gib_hours", "requests", "flavors", "nodes")


def table(rows: Sequence[shapes.PastJob], *, namespaces: bool) -> str:
    """Padded by hand, since a rich table takes a minute over 50,000 rows."""
    lines = [line[0 if namespaces else 1 :] for line in (_HEADINGS, *map(_line, rows))]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _line(row: shapes.PastJob) -> tuple[str, ...]:
    texts = (
        row.namespace,
        row.job,
        row.user or "-",
        row.local_queue or "-",
        row.submitted,
        words.duration(row.wait_seconds),
        words.duration(row.run_seconds) if row.started else "-",
        f"{row.gpu_hours:,.2f}" if row.gpu_hours else "-",
        str(row.evictions or "-"),
        f"{row.state} ({row.reason})" if row.reason else row.state,
    )
    return tuple(map(printable.plain, texts))


def as_csv(rows: Sequence[shapes.PastJob], label_keys: Sequence[str], *, titles: bool) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    if titles:
        writer.writerow((*_TEXTS, *_TIMES, *_NUMBERS, *_DERIVED, *(f"label:{key}" for key in label_keys)))
    for row in rows:
        requests = " ".join(f"{name}={amount.text}" for name, amount in row.requests.items())
        flavors = " ".join(sorted({flavor for entry in row.timeline for flavor in entry.flavors}))
        nodes = " ".join(sorted({node for entry in row.timeline for node in entry.nodes}))
        writer.writerow(
            (
                *(cells.as_text(getattr(row, name) or "") for name in _TEXTS),
                *(getattr(row, name) or "" for name in _TIMES),
                *(cells.as_number(getattr(row, name)) for name in _NUMBERS),
                *(cells.as_number(row.hours.get(resource, 0)) for resource in ("cpu", "memory")),
                *map(cells.as_text, (requests, flavors, nodes)),
                *(cells.as_text(row.labels.get(key, "")) for key in label_keys),
            )
        )
    return text.getvalue()
