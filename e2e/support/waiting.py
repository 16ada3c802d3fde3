"""Tests wait on conditions, never on the clock."""

import inspect
import time

TIMEOUT = 60


def wait_for(condition, what=None, timeout=TIMEOUT):
    """Return `condition()` once it is true. A failed assertion or a missing key inside it counts as "not yet"."""
    __tracebackhide__ = True
    deadline, pause = time.monotonic() + timeout, 0.02
    while True:
        try:
            if result := condition():
                return result
            last = f"it last returned {result!r}"
        except (AssertionError, LookupError) as error:
            last = f"it last raised {error!r}"
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what or _source(condition)}; {last}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.25)


def wait_for_equal(read, expected, timeout=TIMEOUT):
    """Wait until `read()` equals `expected`. A failure shows what it was."""
    __tracebackhide__ = True

    def equal():
        assert (actual := read()) == expected, f"got {actual!r}"
        return True

    wait_for(equal, f"{expected!r}", timeout)


def _source(function):
    return inspect.getsource(function).strip() if inspect.isfunction(function) else repr(function)
