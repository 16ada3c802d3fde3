"""The cells of a CSV file, such that a spreadsheet takes text for text."""

import re

from sluiceway.api import printable

# What a spreadsheet would take for a formula, a number, a date or a truth value.
_NOT_PLAIN_TEXT = re.compile(
    r"[\W\d]|(true|false)$|(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*[-./ ]?\d", re.IGNORECASE
)


def as_text(name: str) -> str:
    """Where a spreadsheet splits at semicolons, what follows one begins a cell."""
    parts = printable.plain(name).split(";")
    return ";".join(f"'{part}" if _NOT_PLAIN_TEXT.match(part) else part for part in parts)


def as_number(value: float | None) -> str:
    return "" if value is None else f"{value:.6f}".rstrip("0").rstrip(".")
