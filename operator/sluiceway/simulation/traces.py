"""A trace: the jobs to replay, in a form that does not depend on the file that they came from."""

import functools
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from sluiceway.api import pods, records

LONGEST = 2**31 - 1  # seconds, and the most pods: what the API's 32-bit fields hold
LATEST = 10**11  # seconds since the epoch, in the year 5138


class InputError(ValueError):
    """The message names the place and the cause."""


class Submission(NamedTuple):
    line: int  # 0 in a snapshot
    name: str
    submit: int
    run_seconds: int
    pod_sets: tuple[records.PodSet, ...]
    queue: str = ""
    namespace: str = ""
    priority: int = 0
    limit: int | None = None


@dataclass
class Trace:
    jobs: list[Submission] = field(default_factory=list)
    remarks: Counter[str] = field(default_factory=Counter)  # what was left out or assumed, and for how many jobs
    warnings: list[str] = field(default_factory=list)


@functools.lru_cache(maxsize=4096)
def pod_sets(count: int, requests: tuple[tuple[str, str], ...]) -> tuple[records.PodSet, ...]:
    spec = pods.read({"containers": [{"resources": {"requests": dict(requests)}}]})
    return (records.PodSet("main", count, None, spec),)


def text(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}: not UTF-8 text; save the file as UTF-8") from error
