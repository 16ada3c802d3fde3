"""Reservations as a table, with what is wrong with them and what is in their way below it."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table

from sluiceway.cli import output
from sluiceway.insight.reports.reservations import Reservation
from sluiceway.insight.text import words


def page(rows: Sequence[Reservation]) -> Group:
    table = _table("NAME", "PHASE", "START", "END", "FOR", "RESERVED", "IN THE WAY")
    for row in rows:
        whom = " in ".join(words.listed(names) for names in (row.users, row.cluster_queues) if names)
        cells = (
            row.name,
            row.phase,
            row.start,
            row.end,
            whom or "maintenance",
            _reserved(row),
            str(row.workloads_in_the_way),
        )
        table.add_row(*(output.text(cell or "-") for cell in cells))
    return Group(table, *(part for row in rows for part in _details(row)))


def _reserved(row: Reservation) -> str:
    parts = [] if row.nodes is None else [words.counted(row.nodes, "node")]
    for amount in row.reserved:
        used = f" ({amount.used.text} used)" if amount.used else ""
        parts.append(f"{amount.total.text} {amount.resource}{used}")
    return ", ".join(parts)


def _details(row: Reservation) -> Iterator[RenderableType]:
    remarks = [output.text(f"{row.name}: {problem}", "red") for problem in row.problems]
    remarks += [output.text(f"{row.name}: repeats {row.repeats}", "dim")] if row.repeats else []
    remarks += [output.text(f"{row.name}: overlaps {words.listed(row.overlaps)}", "dim")] if row.overlaps else []
    if remarks:
        yield ""
        yield from remarks
    if row.in_the_way:
        table = _table("NAMESPACE", "JOB", "EVICTED AT", "ITS WORK")
        for one in row.in_the_way:
            cells = (
                one.namespace,
                one.job or f"workload/{one.name}",
                one.evict_at,
                "resumes" if one.resumes else "starts over",
            )
            table.add_row(*map(output.text, cells))
        yield from ("", output.text(f"In the way of {row.name}, if they run to their limits:"), table)


def _table(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table
