"""When a Reservation that repeats is active."""

import random

import msgspec
import pytest

from e2e.idleness import reserving
from sluiceway.api import models, times
from sluiceway.core.inputs import windows


def coming(now, start, end, **repeat):
    spec = msgspec.convert({"start": start, "end": end, "repeat": repeat}, models.ReservationSpec)
    _, found = windows.read(spec).around(times.seconds(now))
    return [f"{times.stamp(start)[5:16]} {times.stamp(end)[5:16]}" for start, end in found]


@pytest.mark.parametrize(
    ("now", "start", "end", "expected"),
    [
        # 22:00 to 06:00 in Berlin: the night of the change is an hour shorter, or longer.
        ("2027-03-27T12:00:00Z", "21:00", "29:00", ["03-27T21:00 03-28T04:00", "03-28T20:00 03-29T04:00"]),
        ("2027-10-30T12:00:00Z", "21:00", "29:00", ["10-30T20:00 10-31T05:00", "10-31T21:00 11-01T05:00"]),
        # 02:30 does not exist in March, and comes twice in October.
        ("2027-03-27T12:00:00Z", "01:30", "04:00", ["03-28T01:30 03-28T03:00", "03-29T00:30 03-29T03:00"]),
        ("2027-10-30T12:00:00Z", "01:30", "04:00", ["10-31T00:30 10-31T04:00", "11-01T01:30 11-01T04:00"]),
        # 02:30 to 03:00 has no time at all on that day.
        ("2027-03-27T12:00:00Z", "01:30", "02:00", ["03-29T00:30 03-29T01:00", "03-30T00:30 03-30T01:00"]),
    ],
)
def test_it_keeps_to_the_clock_of_its_zone(now, start, end, expected):
    first, last = (
        times.stamp(times.seconds("2027-01-04T00:00:00Z") + int(t[:2]) * 3600 + int(t[3:]) * 60) for t in (start, end)
    )
    assert coming(now, first, last, every="Day", timeZone="Europe/Berlin")[:2] == expected


def test_days_are_those_of_the_zone_and_until_is_the_last_start():
    repeat = {"every": "Day", "days": ["Tuesday"], "timeZone": "Asia/Tokyo", "until": "2027-01-11T20:00:00Z"}
    first = "2027-01-01T20:00:00Z", "2027-01-01T21:00:00Z"
    assert coming("2027-01-01T00:00:00Z", *first, **repeat) == ["01-04T20:00 01-04T21:00", "01-11T20:00 01-11T21:00"]
    assert coming("2027-01-11T21:00:00Z", *first, **repeat) == []


@pytest.mark.parametrize(
    "first", [("1970-01-01T00:00:00Z", "1970-01-01T01:00:00Z"), ("9999-12-31T00:00:00Z", "9999-12-31T23:59:59Z")]
)
def test_the_ends_of_time(first):
    assert coming("2027-01-01T00:00:00Z", *first, every="Week", timeZone="Pacific/Kiritimati")


@pytest.mark.parametrize("seed", range(40))
def test_it_agrees_with_counting_day_by_day(seed):
    pick = random.Random(seed)
    start = times.seconds("2027-01-01T00:00:00Z") + pick.randrange(300) * 86400 + pick.randrange(48) * 1800
    zone = pick.choice(("America/New_York", "Australia/Lord_Howe", "Europe/London", "UTC"))
    repeat = pick.choice(({"every": "Week"}, {"every": "Day"}, {"every": "Day", "days": ["Monday", "Friday"]})) | {
        "timeZone": zone
    }
    spec = {"start": times.stamp(start), "end": times.stamp(start + pick.randrange(3, 20) * 3600), "repeat": repeat}
    now = start + pick.randrange(-10 * 86400, 700 * 86400)
    _, found = windows.read(msgspec.convert(spec, models.ReservationSpec)).around(now)
    assert list(found[:2]) == reserving.Reservation({"metadata": {"name": "r"}, "spec": spec}, now).windows[:2]
