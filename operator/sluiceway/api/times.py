"""API timestamps, which are RFC 3339 in whole seconds, to and from seconds since the epoch.

Times before 1970 count as its first second, and those after 9999 as its last, so every one can be read and written.
"""

import functools
import re
import time
from datetime import UTC, datetime

LATEST = 253_402_300_799  # 9999-12-31T23:59:59Z

# The API server also takes the year 0000, any character before the fraction, a zone of +99:99, and text after a T.
_STORED = re.compile(
    r"([0-9-]{10}T[0-9:]{8})(?:[^T]([0-9]+))??(?:Z|([+-])([0-9]{2}):([0-9]{2}))(?:T|\Z)", re.IGNORECASE
)


@functools.lru_cache(maxsize=4096)
def seconds(timestamp: str | None) -> float:
    """Raises ValueError for what the API server would not store and is no ISO 8601 date either."""
    if not timestamp or timestamp.startswith("0000-"):
        return 0.0
    if len(timestamp) == 20 and timestamp[10::9] == "TZ":  # as nearly all are
        moment = datetime.fromisoformat(timestamp).timestamp()
    elif stored := _STORED.match(timestamp):
        clock, fraction, sign, hours, minutes = stored.groups("0")
        zone = (int(hours) * 3600 + int(minutes) * 60) * (-1 if sign == "-" else 1)
        moment = datetime.fromisoformat(f"{clock}.{fraction[:6]}Z").timestamp() - zone
    else:
        written = datetime.fromisoformat(timestamp.upper())
        moment = written.replace(tzinfo=written.tzinfo or UTC).timestamp()
    return float(_within_range(moment))


def stamp(moment: float) -> str:
    return _stamp(int(_within_range(moment)))


def _within_range(moment: float) -> float:
    return min(max(moment, 0), LATEST)


@functools.lru_cache(maxsize=64)
def _stamp(moment: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))
