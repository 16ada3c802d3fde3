"""A trace: the jobs to replay, in a form that does not depend on the file that they came from."""

import functools
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from sluiceway.api import limits, models, pods, records

LONGEST = 2**31 - 1  # seconds, and the most pods: what the API's 32-bit fields hold
LATEST = 10**11  # seconds since the epoch, in the year 5138

_UNDECODED = re.compile("[\udc80-\udcff]")
_NOT_UTF_8 = "not UTF-8 text; save the file as UTF-8"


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
    user: str = ""
    checkpoint: int | None = None  # seconds, and 0 for OnSIGTERM
    restart: int | None = None
    after: tuple[tuple[str, str], ...] = ()  # each an annotation's key, and the name of a job
    not_before: int = 0
    sweep: str = ""
    sweep_limit: int | None = None
    fails: bool = False


class Present(NamedTuple):
    time: float
    workloads: list[tuple[records.Workload, float]]  # those that have not finished, each with its whole run time
    remarks: Counter[str]


@dataclass
class Trace:
    jobs: list[Submission] = field(default_factory=list)
    remarks: Counter[str] = field(default_factory=Counter)  # what was left out or assumed, and for how many jobs
    warnings: list[str] = field(default_factory=list)
    foreign_queues: bool = False  # its queues are another scheduler's, so the manifests need not have them
    present: Present | None = None  # only a snapshot has one

    def assume_resuming(self, checkpoint: int | None, restart: int | None) -> None:
        """Each goes to the jobs that have none of their own."""
        if checkpoint is None and restart is None:
            return
        self.jobs = [
            job._replace(checkpoint=_own_or(job.checkpoint, checkpoint), restart=_own_or(job.restart, restart))
            for job in self.jobs
        ]
        workloads = self.present.workloads if self.present else []
        for place, (record, seconds) in enumerate(workloads):
            assumed = msgspec.structs.replace(
                record,
                checkpoint_seconds=_own_or(record.checkpoint_seconds, checkpoint),
                restart_seconds=_own_or(record.restart_seconds, restart),
            )
            workloads[place] = assumed, seconds


def _own_or(own: int | None, default: int | None) -> int | None:
    return default if own is None else own


@functools.lru_cache(maxsize=4096)
def pod_sets(
    count: int, requests: tuple[tuple[str, str], ...], required: str | None = None, preferred: str | None = None
) -> tuple[records.PodSet, ...]:
    """`required` and `preferred` are topology levels."""
    spec = pods.read({"containers": [{"resources": {"requests": dict(requests)}}]})
    topology = models.TopologyRequest(required=required, preferred=preferred) if required or preferred else None
    return (records.PodSet("main", count, None, spec, wants_topology=topology is not None, topology=topology),)


def check_utf_8(content: bytes) -> None:
    try:
        content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}: {_NOT_UTF_8}") from error


def lines(content: bytes, *, only_utf_8: bool) -> Iterator[str]:
    """One at a time, with its ending: as one string, a file can take four times its size."""
    errors = "surrogateescape" if only_utf_8 else "replace"
    stream = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", errors, newline="")
    for number, line in enumerate(iter(functools.partial(stream.readline, limits.ROW_CHARACTERS + 1), ""), 1):
        if len(line) > limits.ROW_CHARACTERS:
            raise InputError(f"line {number}: is longer than {limits.ROW_CHARACTERS:,} characters")
        if not line.isascii() and _UNDECODED.search(line):
            raise InputError(f"line {number}: {_NOT_UTF_8}")
        yield line
