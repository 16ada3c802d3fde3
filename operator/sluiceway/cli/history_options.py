"""The options that choose jobs from the history."""

import re
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from sluiceway.api import printable

if TYPE_CHECKING:
    from sluiceway.api import job_records

_PANEL = "The history"
Period = Annotated[
    str | None,
    typer.Option(help="Days in UTC: 2026-03, 2026-03-01..2026-03-14, 30d, last-month.", rich_help_panel=_PANEL),
]
Since = Annotated[str | None, typer.Option(help="From 90m, 2d ago, or 2026-03-14T09:00Z.", rich_help_panel=_PANEL)]
Until = Annotated[str | None, typer.Option(help="Before such a time. Default: now.", rich_help_panel=_PANEL)]

_AGO = re.compile(r"((?:[0-9]{1,9}[wdhms])+)(?: ago)?")
_UNITS = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}


def span(period: str | None, since: str | None, until: str | None, default_seconds: int) -> tuple[int, int]:
    """From when, and before when. With no beginning, it is `default_seconds` long."""
    from sluiceway.api import days, times
    from sluiceway.cli import usage_options

    now = int(time.time())
    if period is not None and (since or until):
        raise typer.BadParameter("cannot be used with --since or --until", param_hint="--period")
    if period is not None:
        try:
            first, last = usage_options.period(period, days.of(now))
        except ValueError as error:
            raise typer.BadParameter(printable.plain(str(error)), param_hint="--period") from error
        _refuse_the_future(first * days.SECONDS, now, "--period")
        return max(0, first * days.SECONDS), (last + 1) * days.SECONDS
    end = times.LATEST if until is None else _moment(until, now, "--until")
    start = max(0, min(end, now) - default_seconds) if since is None else _moment(since, now, "--since")
    _refuse_the_future(start, now, "--since")
    if end <= start:
        raise typer.BadParameter("is not after --since", param_hint="--until")
    return start, end


def _refuse_the_future(start: int, now: int, option: str) -> None:
    """Every job that has not ended would match. East of Greenwich, this is a local time without its zone."""
    from sluiceway.api import times

    if start > now:
        raise typer.BadParameter(f"is in the future: in UTC it is now {times.stamp(now)}", param_hint=option)


def _moment(text: str, now: int, option: str) -> int:
    from sluiceway.api import times

    if ago := _AGO.fullmatch(text.strip().lower()):
        return max(0, now - sum(int(count) * _UNITS[unit] for count, unit in re.findall(r"([0-9]+)(.)", ago[1])))
    try:
        return int(times.seconds(text.strip() or "none"))
    except (ValueError, OverflowError):
        mistake = f"{text[:40]!r} is no time such as 90m, 2d, 2026-03-14 or 2026-03-14T09:00Z"
        raise typer.BadParameter(mistake, param_hint=option) from None


def states(texts: Iterable[str]) -> tuple["job_records.State", ...]:
    from sluiceway.api import job_records

    known = {state.value.lower(): state for state in job_records.State}
    asked = [word.strip().lower() for text in texts for word in text.split(",")]
    if unknown := [word for word in asked if word not in known]:
        raise typer.BadParameter(f"{unknown[0][:40]!r} is none of {', '.join(known)}", param_hint="--state")
    return tuple(dict.fromkeys(known[word] for word in asked))


def labels(texts: Iterable[str]) -> dict[str, str]:
    from sluiceway.api.models import schema

    found: dict[str, str] = {}
    for term in (term.strip() for text in texts for term in text.removeprefix("=").split(",")):
        key, equals, value = term.replace("==", "=").partition("=")
        if not (equals and re.fullmatch(schema.QUALIFIED_NAME, key) and re.fullmatch(schema.LABEL_VALUE, value)):
            raise typer.BadParameter(f"{term[:80]!r} is not like project=vision", param_hint="--label")
        if found.setdefault(key, value) != value:
            raise typer.BadParameter(f"{key} has two values", param_hint="--label")
    return found
