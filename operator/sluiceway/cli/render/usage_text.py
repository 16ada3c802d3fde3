"""A usage report as a table, or as CSV."""

import csv
import io
from collections.abc import Sequence

from rich import table

from sluiceway.api.history_questions import LABEL
from sluiceway.cli import output
from sluiceway.cli.render import cells
from sluiceway.insight import shapes

_DATES = ("day", "month")


def show(rows: Sequence[shapes.UsageRow], by: Sequence[str], *, priced: bool) -> None:
    grid = table.Table(box=None, pad_edge=False)
    for name in (*by, "resource"):
        grid.add_column(name.removeprefix(LABEL).replace("_", "").upper(), overflow="fold")
    for name in ("HOURS", "PREEMPTED", *["COST"] * priced):
        grid.add_column(name, justify="right")
    for row in rows:
        resource = row.resource if row.unit == "hours" else f"{row.resource} (GiB)"
        numbers = row.hours, row.preempted_hours, *[row.cost] * priced
        texts = [*(_value(row, name) or ("(none)" if name.startswith(LABEL) else "(unknown)") for name in by), resource]
        grid.add_row(*map(output.text, texts), *("-" if each is None else f"{each:,.2f}" for each in numbers))
    if priced:
        grid.add_row("Total", *[""] * (len(by) + 2), f"{sum(row.cost or 0 for row in rows):,.2f}")
    output.show(grid)


def show_reserved(rows: Sequence[shapes.ReservedRow]) -> None:
    grid = table.Table(box=None, pad_edge=False)
    for name in ("RESERVATION", "FLAVOR", "RESOURCE"):
        grid.add_column(name, overflow="fold")
    for name in ("USED HOURS", "IDLE HOURS"):
        grid.add_column(name, justify="right")
    for row in rows:
        resource = row.resource if row.unit == "hours" else f"{row.resource} (GiB)"
        texts = map(output.text, (row.reservation, row.flavor, resource))
        grid.add_row(*texts, f"{row.used_hours:,.2f}", f"{row.idle_hours:,.2f}")
    output.show(grid)


def reserved_as_csv(rows: Sequence[shapes.ReservedRow]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(("reservation", "flavor", "resource", "unit", "used_hours", "idle_hours"))
    for row in rows:
        texts = map(cells.as_text, (row.reservation, row.flavor, row.resource, row.unit))
        writer.writerow((*texts, *map(cells.as_number, (row.used_hours, row.idle_hours))))
    return text.getvalue()


def as_csv(rows: Sequence[shapes.UsageRow], by: Sequence[str], *, priced: bool) -> str:
    names, numbers = (*by, "resource", "unit"), ("hours", "preempted_hours", *["cost"] * priced)
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow((*names, *numbers))
    for row in rows:
        texts = (_value(row, name) if name in _DATES else cells.as_text(_value(row, name)) for name in names)
        values = (getattr(row, name) for name in numbers)
        writer.writerow((*texts, *map(cells.as_number, values)))
    return text.getvalue()


def _value(row: shapes.UsageRow, name: str) -> str:
    return (row.labels or {})[name.removeprefix(LABEL)] if name.startswith(LABEL) else str(getattr(row, name))
