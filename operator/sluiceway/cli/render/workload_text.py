"""Workloads for a terminal, one line each."""

import typer

from sluiceway.api import printable, times
from sluiceway.cli import output
from sluiceway.insight import shapes
from sluiceway.insight.shapes import State
from sluiceway.insight.text import words

COLOURS = {
    State.STARTING: "green",
    State.RUNNING: "green",
    State.WAITING: "yellow",
    State.PODS_NOT_READY: "yellow",
    State.BLOCKED: "red",
}


def name(row: shapes.Workload) -> str:
    return row.job or f"workload/{row.name}"


def requests(row: shapes.Workload | shapes.Others) -> str:
    return ", ".join(f"{amount.text} {resource}" for resource, amount in row.requests.items())


def from_now(stamp: str, now: float) -> str:
    left = times.seconds(stamp) - now
    return f"in {words.duration(left)}" if left >= 1 else "now"


def show(found: list[shapes.Workload], now: float, *, namespaces: bool) -> None:
    """Padded by hand, since a rich table takes a minute over 50,000 rows."""
    headings = ["NAMESPACE", "NAME", "CLUSTERQUEUE", "POSITION", "PRIORITY", "STATE", "AGE", "START", "REASON"]
    table = [cells[not namespaces :] for cells in (headings, *(_cells(row, now) for row in found))]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    console = output.console()
    coloured, lines = console.is_terminal and not console.no_color, []
    for row, cells in zip((None, *found), table, strict=True):
        padded = [*(cell.ljust(width) for cell, width in zip(cells[:-1], widths, strict=False)), cells[-1]]
        if row and coloured:
            padded[-4] = typer.style(padded[-4], fg=COLOURS.get(row.state))
        lines.append("  ".join(padded))
    typer.echo("\n".join(lines), color=coloured)


def _cells(row: shapes.Workload, now: float) -> list[str]:
    start = "now" if row.state is State.STARTING else "-"
    if row.estimated_start:
        start = from_now(row.estimated_start.time, now) if row.estimated_start.time else "unknown"
    age = words.duration(now - times.seconds(row.created))
    cells = row.namespace, name(row), row.cluster_queue or "-", row.position or "-", row.priority, row.state, age, start
    preempted = f" (preempted {words.counted(row.preempted, 'time')})" if row.preempted else ""
    return [printable.plain(str(cell)) for cell in (*cells, row.reason + preempted)]
