"""Days and months in UTC. A day is a number, counted from 1 January 1970, and a month goes by its first day."""

import calendar
import datetime as dt
import functools

SECONDS = 86400

_EPOCH = dt.date(1970, 1, 1).toordinal()


def of(moment: float) -> int:
    return int(moment // SECONDS)


def date(day: int) -> dt.date:
    return dt.date.fromordinal(_EPOCH + day)


def of_date(value: dt.date) -> int:
    return value.toordinal() - _EPOCH


def month_of(day: int) -> int:
    return day - date(day).day + 1


@functools.lru_cache(maxsize=256)
def next_month(month: int) -> int:
    return month + calendar.monthrange(date(month).year, date(month).month)[1]


def months_later(month: int, count: int) -> int:
    year, index = divmod(date(month).year * 12 + date(month).month - 1 + count, 12)
    return of_date(dt.date(year, index + 1, 1))


def period(name: str, day: int) -> tuple[int, int]:
    """The first day of the Day, Week, Month, Quarter or Year that holds this day, and that of the next."""
    if name == "Day":
        return day, day + 1
    if name == "Week":
        return (monday := day - date(day).weekday()), monday + 7
    months = {"Month": 1, "Quarter": 3, "Year": 12}[name]
    first = months_later(month_of(day), -((date(day).month - 1) % months))
    return first, months_later(first, months)
