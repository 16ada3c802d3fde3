"""The numbers, durations and times in a trace, as people and spreadsheets write them. Each raises ValueError."""

import contextlib
import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime

from sluiceway.api import checkpoints, quantity, strict
from sluiceway.simulation import traces

DAY_NUMBERS = (36526, 54789)  # the years 2000 to 2049, as a spreadsheet stores them
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6}

_DAYS = re.compile(r"([0-9]{1,6}(?:\.[0-9]+)?)d(.*)")
_PLAIN = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?")
_SPACED = re.compile(r"[+-]?[0-9]{1,3}([ '\u2019\u00a0\u202f][0-9]{3})+([.,][0-9]+)?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}(\1[0-9]{3})*((?!\1)[.,][0-9]+)?")
_CLOCK = re.compile(r"(?:([0-9]{1,6})-)?([0-9]{1,6}):([0-5][0-9]):([0-5][0-9])")
_YEAR_FIRST = re.compile(r"([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})(?:[T ] ?([0-9]{1,2})(:.*?)(?: ?UTC)?)?")
_OTHER_DATES = [f"{day}{time}" for day in ("%d.%m.%Y", "%d %b %Y") for time in (" %H:%M:%S", " %H:%M", "")]


@dataclass(frozen=True, slots=True)
class Reader:
    date_format: str | None = None
    decimal_mark: str | None = None
    commas_separate: bool = True  # if not, the file may come from a country that writes 1.234,5
    submit_unit: str | None = None  # of times that are numbers; seconds if it is not given

    def digits(self, cell: str) -> str:
        """A number with no thousands separators and with a decimal point. Anything else comes back as it is."""
        if cell.isdigit() and cell.isascii():
            return cell
        cell = cell.replace("\u2212", "-")
        if _SPACED.fullmatch(cell):
            cell = re.sub(r"[^-0-9.,]", "", cell)
        elif grouped := _GROUPED.fullmatch(cell):
            if grouped[2] or grouped[3] or self.decimal_mark not in (None, grouped[1]):
                cell = cell.replace(grouped[1], "")
            elif self.decimal_mark is None and (grouped[1] == "," or not self.commas_separate):
                raise ValueError("is ambiguous; say which is the decimal mark: --decimal-mark . or --decimal-mark ,")
        return cell.replace(",", ".") if re.fullmatch(r"[+-]?[0-9]*,[0-9]+([eE][+-]?[0-9]+)?", cell) else cell

    def whole(self, cell: str, least: int, most: int = traces.LONGEST) -> int:
        digits = self.digits(cell)
        if not _PLAIN.fullmatch(digits) or not least <= float(digits) <= most or float(digits) % 1:
            raise ValueError(f"is not a whole number from {least} to {most}")
        return int(float(digits))

    def amount(self, cell: str) -> str:
        digits = self.digits(cell)
        try:
            if quantity.nanos(digits) >= 0:
                return digits
        except quantity.QuantityError:
            pass
        raise ValueError("is not a quantity such as 2, 500m or 4Gi")

    def duration(self, cell: str) -> int:
        """Rounded up to the whole seconds in which the API counts."""
        if _PLAIN.fullmatch(digits := self.digits(cell)):
            seconds = float(digits)
        elif clock := _CLOCK.fullmatch(cell):
            seconds = sum(
                int(part or 0) * unit for part, unit in zip(clock.groups(), (86400, 3600, 60, 1), strict=True)
            )
        else:
            try:
                seconds = _with_units(cell.replace(" ", "").lower())
            except strict.Mistake:
                raise ValueError("is not a duration such as 5400, 1h30m or 1:30:00") from None
        if not 0 <= seconds <= traces.LONGEST:
            raise ValueError(f"is not between 0 and {traces.LONGEST} seconds")
        return math.ceil(seconds)

    def positive_duration(self, cell: str) -> int:
        seconds = self.duration(cell)
        if not seconds:
            raise ValueError("must be longer than 0s")
        return seconds

    def checkpoint(self, cell: str) -> int | None:
        """0 for OnSIGTERM. An interval of 0 stands for none, as it does in the limit."""
        if cell.lower() == checkpoints.ON_SIGTERM.lower():
            return 0
        try:
            return self.duration(cell) or None
        except ValueError as error:
            raise ValueError(f"{error}, nor {checkpoints.ON_SIGTERM}" if cell[:1].isalpha() else str(error)) from None

    def moment(self, cell: str) -> tuple[float, bool]:
        """In seconds, and whether it was a date. A date without a zone is in UTC."""
        dated = self.date_format is not None or not _PLAIN.fullmatch(digits := self.digits(cell))
        if dated:
            date = self._date(cell)
            seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp()
        else:
            seconds = float(digits) / PER_SECOND[self.submit_unit or "s"]
        if not 0 <= seconds <= traces.LATEST:
            raise ValueError("is out of range; times are dates from 1970, or count from 0 in seconds or --submit-unit")
        return seconds, dated

    def _date(self, cell: str) -> datetime:
        if not self.date_format and (found := _YEAR_FIRST.fullmatch(cell.upper())):
            with contextlib.suppress(ValueError):
                year, month, day, hour, rest = found.groups()
                return datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{hour or 0:0>2}{rest or ''}")
        for form in [self.date_format] if self.date_format else _OTHER_DATES:
            with contextlib.suppress(ValueError, re.error):
                return datetime.strptime(cell, form)  # noqa: DTZ007
        if self.date_format:
            raise ValueError(f"does not match --date-format {self.date_format}")
        raise ValueError(
            "is neither seconds nor a date such as 2025-01-31 14:00; "
            "name its form, as in --date-format '%d/%m/%Y %H:%M'"
        )


def yes_or_no(cell: str) -> bool:
    if cell.lower() not in ("true", "yes", "1", "false", "no", "0"):
        raise ValueError("is neither true nor false")
    return cell.lower() in ("true", "yes", "1")


def _with_units(text: str) -> float:
    """Go's durations, and days as the tables write them: 1d4h."""
    days = _DAYS.fullmatch(text)
    if days is None:
        return strict.seconds(text, "")
    return float(days[1]) * 86400 + strict.seconds(days[2] or "0", "")
