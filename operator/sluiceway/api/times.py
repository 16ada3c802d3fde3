"""API timestamps, which are RFC 3339 in whole seconds, to and from seconds since the epoch."""

import functools
from datetime import UTC, datetime


@functools.lru_cache(maxsize=4096)
def seconds(timestamp: str | None) -> float:
    return datetime.fromisoformat(timestamp.upper()).timestamp() if timestamp else 0.0


def stamp(moment: float) -> str:
    return _stamp(int(moment))


@functools.lru_cache(maxsize=64)
def _stamp(moment: int) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
