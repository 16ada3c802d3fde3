"""The periods, groupings and prices that `sluiceway usage` is given. Each reader raises ValueError."""

import datetime as dt
import re
from collections.abc import Iterable
from fractions import Fraction

from sluiceway.api import days
from sluiceway.api.history_questions import LABEL
from sluiceway.api.models import schema
from sluiceway.insight.reports import job_usage, usage

_DATE = re.compile(r"([0-9]{4})(?:[-/.]([0-9]{1,2})(?:[-/.]([0-9]{1,2}))?)?")
_NAMED = re.compile(r"(?:(this|last)[- _]?)?(week|month|quarter|year)")
_PRICE = re.compile(r"(?:([^:=]+):)?([^:=]+)=([0-9]{1,12}(?:\.[0-9]{0,12})?|\.[0-9]{1,12})")
_GROUPS = {name.replace("_", ""): name for name in (usage.DAY, *usage.GROUPS, job_usage.JOB)}
_LABEL = re.compile(r"label[:=](.*)", re.IGNORECASE)
_PERIODS = "2026-03, 2026-03-14, 2026-03-01..2026-03-14, 30d, today or last-month"


def period(text: str, today: int) -> usage.Period:
    start, dots, end = (part.strip() for part in text.lower().partition(".."))
    first, last = _span(start, today)
    if dots:
        last = _span(end, today).last if end else today
    if last < first:
        raise ValueError("ends before it begins")
    return usage.Period(first, last)


def _span(text: str, today: int) -> usage.Period:
    if text in ("today", "yesterday"):
        return usage.Period(day := today - (text == "yesterday"), day)
    if re.fullmatch(r"[1-9][0-9]{0,3}d", text):
        return usage.Period(today - int(text[:-1]) + 1, today)
    if named := _NAMED.fullmatch(text):
        length = named[2].title()
        day = days.period(length, today)[0] - (named[1] == "last")
    elif (date := _DATE.fullmatch(text)) and 1970 <= int(date[1]) < 9000:
        length = "Day" if date[3] else "Month" if date[2] else "Year"
        day = days.of_date(dt.date(*(int(part or 1) for part in date.groups())))
    else:
        raise ValueError(f"is not a period such as {_PERIODS}")
    first, after = days.period(length, day)
    return usage.Period(first, after - 1)


def groups(texts: Iterable[str]) -> list[str]:
    asked = [word.strip() for text in texts for word in text.split(",")]
    return list(dict.fromkeys(filter(None, map(_group, asked))))


def _group(word: str) -> str:
    """Empty for `resource`, which always has rows of its own."""
    if label := _LABEL.fullmatch(word):
        if not re.fullmatch(schema.QUALIFIED_NAME, label[1]):
            raise ValueError(f"{label[1][:80]!r} is not the key of a label")
        return LABEL + label[1]
    plain = re.sub(r"[-_\s]", "", word).lower()
    if plain == "project":
        return LABEL + plain
    if plain not in (*_GROUPS, "resource", ""):
        known = ", ".join(name.replace("_", "-") for name in _GROUPS.values())
        raise ValueError(f"{plain[:40]!r} is none of {known}, project, label:KEY and resource")
    return _GROUPS.get(plain, "")


def prices(texts: Iterable[str]) -> dict[tuple[str, str], Fraction]:
    found: dict[tuple[str, str], Fraction] = {}
    for text in texts:
        if not (price := _PRICE.fullmatch(re.sub(r"\s*([:=])\s*", r"\1", text.strip()))):
            raise ValueError(f"{text[:80]!r} is not like a100:nvidia.com/gpu=2.50 or cpu=0.03, with a decimal point")
        if found.setdefault((price[1] or "", price[2]), Fraction(price[3])) != Fraction(price[3]):
            raise ValueError(f"{text.partition('=')[0][:80]!r} has two prices")
    return found
