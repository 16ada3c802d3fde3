"""A usage report as a table, or as CSV."""

import csv
import io
import re
from collections.abc import Sequence

from rich import table

from sluiceway.api import printable
from sluiceway.cli import output
from sluiceway.insight import shapes

# What a spreadsheet would take for a formula, a number, a date or a truth value.
_NOT_PLAIN_TEXT = re.compile(
    r"[\W\d]|(true|false)$|(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*[-./ ]?\d", re.IGNORECASE
)
_DATES = ("day", "month")


def show(rows: Sequence[shapes.UsageRow], by: Sequence[str], *, priced: bool) -> None:
    grid = table.Table(box=None, pad_edge=False)
    for name in (*by, "resource"):
        grid.add_column(name.replace("_", "").upper(), overflow="fold")
    for name in ("HOURS", "PREEMPTED", *["COST"] * priced):
        grid.add_column(name, justify="right")
    for row in rows:
        resource = row.resource if row.unit == "hours" else f"{row.resource} (GiB)"
        numbers = row.hours, row.preempted_hours, *[row.cost] * priced
        texts = [*(getattr(row, name) or "(unknown)" for name in by), resource]
        grid.add_row(*map(output.text, texts), *("-" if each is None else f"{each:,.2f}" for each in numbers))
    if priced:
        grid.add_row("Total", *[""] * (len(by) + 2), f"{sum(row.cost or 0 for row in rows):,.2f}")
    output.show(grid)


def as_csv(rows: Sequence[shapes.UsageRow], by: Sequence[str], *, priced: bool) -> str:
    names, numbers = (*by, "resource", "unit"), ("hours", "preempted_hours", *["cost"] * priced)
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow((*names, *numbers))
    for row in rows:
        texts = (getattr(row, name) if name in _DATES else _as_text(getattr(row, name)) for name in names)
        values = (getattr(row, name) for name in numbers)
        writer.writerow((*texts, *("" if each is None else f"{each:.6f}".rstrip("0").rstrip(".") for each in values)))
    return text.getvalue()


def _as_text(name: str) -> str:
    """Where a spreadsheet splits at semicolons, what follows one begins a cell."""
    parts = printable.plain(name).split(";")
    return ";".join(f"'{part}" if _NOT_PLAIN_TEXT.match(part) else part for part in parts)
