import pytest

from sluiceway.api import times

FIRST, LAST, NOON = "1970-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "2025-01-02T12:00:00Z"

# The API server stores each of these, as e2e/test_extremes.py shows.
STORED = {
    NOON: NOON,
    "2025-01-02t13:30:00+01:30": NOON,
    "2025-01-02T07:00:00-05:00": NOON,
    "2025-01-02T12:00:00.1234567890123456789z": NOON,
    "2025-01-02T12:00:00x5Z": NOON,
    "2025-01-02T12:00:00z5Z": NOON,
    "2025-01-02T12:00:00ZTand more": NOON,
    "2025-01-06T16:39:00+99:99": NOON,
    "0000-01-01T00:00:00Z": FIRST,
    "0000-02-29T00:00:00Z": FIRST,
    "0001-01-01T00:00:00+23:59": FIRST,
    "1969-12-31T23:59:59Z": FIRST,
    LAST: LAST,
    "9999-12-31T23:59:59-99:99": LAST,
}


@pytest.mark.parametrize(("stored", "meant"), STORED.items())
def test_every_time_that_can_be_stored_can_be_read_and_written(stored, meant):
    assert times.stamp(times.seconds(stored)) == meant


@pytest.mark.parametrize(("moment", "text"), [(-1e30, FIRST), (times.LATEST + 2**31, LAST), (float("inf"), LAST)])
def test_a_deadline_out_of_range_is_the_nearest_time_in_it(moment, text):
    assert times.stamp(moment) == text


def test_a_file_may_give_any_iso_date_and_nothing_else():
    assert times.seconds("2025-01-02 12:00:00+00:00") == times.seconds("2025-01-02T12:00") == times.seconds(NOON)
    with pytest.raises(ValueError, match="YESTERDAY"):
        times.seconds("yesterday")
