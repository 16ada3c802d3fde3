"""When a Reservation is active. One that repeats keeps its times on the clock of its zone, not its length."""

import datetime as dt
import itertools
import math
import typing
import zoneinfo
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sluiceway.api import models, times
from sluiceway.core.inputs.specs import InvalidSpecError

DAY = 86400
WEEK = 7 * DAY
_LAST_REPEAT = times.LATEST - 60 * DAY  # later dates could overflow
_WEEKDAYS = typing.get_args(models.Weekday)


class Window(NamedTuple):
    start: float
    end: float

    def meets(self, other: "Window") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True, slots=True)
class Calendar:
    first: Window
    period: int = 0  # in days; 0 if it does not repeat
    zone: dt.tzinfo = dt.UTC
    weekdays: frozenset[int] = frozenset(range(7))
    until: float = math.inf

    def around(self, now: float) -> tuple[Window | None, tuple[Window, ...]]:
        """The last window that has ended. Then the present or next one, with those that start within a week of it."""
        last = None
        coming: list[Window] = []
        for window in self._from(min(now, self.until) - 3 * WEEK):
            if window.end <= now:
                last = window
            elif coming and window.start > coming[0].start + WEEK:
                break
            else:
                coming.append(window)
        return last, tuple(coming)

    def meeting(self, span: Window) -> Window | None:
        """The first window that has some time in common with this."""
        for window in self._from(span.start - (self.period + 1) * DAY):
            if window.end > span.start:
                return window if window.start < span.end else None
        return None

    def _from(self, moment: float) -> Iterator[Window]:
        if not self.period or self.first.end > _LAST_REPEAT:
            yield self.first
            return
        start = dt.datetime.fromtimestamp(self.first.start, self.zone)
        end = dt.datetime.fromtimestamp(self.first.end, self.zone)
        previous_end = -math.inf
        for number in itertools.count(max(0, int(moment - self.first.start) // (self.period * DAY))):
            # A time that the clock skips comes that much later, and one that it shows twice means the first.
            shift = dt.timedelta(days=number * self.period)
            window = Window((start + shift).timestamp(), (end + shift).timestamp()) if number else self.first
            if window.start > min(self.until, _LAST_REPEAT):
                return
            window = Window(max(window.start, previous_end), window.end)
            if window.start < window.end and (start + shift).weekday() in self.weekdays:
                previous_end = window.end
                yield window


def read(spec: models.ReservationSpec) -> Calendar:
    first = Window(_moment("spec.start", spec.start), _moment("spec.end", spec.end))
    if first.end <= first.start:
        raise InvalidSpecError("spec.end: must be after start")
    repeat = spec.repeat
    if repeat is None:
        return Calendar(first)
    period = 1 if repeat.every == "Day" else 7
    if first.end - first.start > period * DAY:
        raise InvalidSpecError("spec.end: must not be further from start than repeat.every")
    if repeat.days and period != 1:
        raise InvalidSpecError("spec.repeat.days: needs every: Day")
    try:
        zone = zoneinfo.ZoneInfo(repeat.time_zone)
    except (KeyError, ValueError, OSError) as error:
        raise InvalidSpecError("spec.repeat.timeZone: must be a time zone such as Europe/Berlin") from error
    if first.end < _LAST_REPEAT and _on_the_clock(first.end, zone) <= _on_the_clock(first.start, zone):
        raise InvalidSpecError("spec.end: must be after start on the clock of repeat.timeZone, too")
    weekdays = frozenset(map(_WEEKDAYS.index, repeat.days or _WEEKDAYS))
    until = _moment("spec.repeat.until", repeat.until) if repeat.until else math.inf
    return Calendar(first, period, zone, weekdays, until)


def _on_the_clock(moment: float, zone: dt.tzinfo) -> dt.datetime:
    return dt.datetime.fromtimestamp(moment, zone).replace(tzinfo=None)


def _moment(field: str, text: str) -> float:
    try:
        return float(int(times.seconds(text)))
    except ValueError as error:
        raise InvalidSpecError(f"{field}: must be a time such as 2027-03-05T09:00:00Z") from error
