"""All that the history keeps of one job. Batches, the database and backups store this as JSON.

So a field may be added with a default, and never renamed or given a new meaning. Times are seconds since 1970.
"""

import base64
import enum
import zlib
from collections.abc import Iterable
from typing import Any

import msgspec

from sluiceway.api import models

FORMAT = 1


class State(enum.StrEnum):
    WAITING = "Waiting"
    RUNNING = "Running"
    DEACTIVATED = "Deactivated"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    DELETED = "Deleted"  # before it finished
    RESIZED = "Resized"  # an elastic job, which goes on in another record
    WITHDRAWN = "Withdrawn"  # a larger size of an elastic job that never started. The job is in another record
    UNKNOWN = "Unknown"  # it is gone, and its end fell into a gap


class PodSet(models.Model, frozen=True, kw_only=True):
    name: str
    count: int
    min_count: int | None = None
    needs: dict[str, Any] = {}  # the part of a pod spec that is in `pods.Needs`
    topology: models.TopologyRequest | None = None


class JobRecord(models.Model, frozen=True, kw_only=True):
    uid: str  # the Workload's
    version: int
    namespace: str
    workload: str
    kind: str = ""  # in lower case. Empty, like the name, unless the Workload has one owner
    name: str = ""
    user: str = ""
    labels: dict[str, str] = {}
    local_queue: str = ""
    cluster_queue: str = ""
    worker: str = ""
    priority: int = 0
    priority_class: str = ""
    requests: dict[str, int] = {}
    pod_sets: tuple[PodSet, ...] = ()
    continues: bool = False  # it is a larger size of an elastic job, whose Pods it took over
    limit_seconds: int | None = None
    checkpoint_seconds: int | None = None
    restart_seconds: int | None = None
    submitted: int
    arrival: int = 0  # orders the jobs of one second
    ended: int | None = None
    state: State
    reason: str = ""
    spans: tuple[models.Span, ...] = ()

    @property
    def target(self) -> str:
        """What to give `explain`."""
        return f"{self.kind}/{self.name}" if self.name else f"workload/{self.workload}"

    @property
    def started(self) -> int | None:
        return next((span.start for span in self.spans if span.is_run), None)


encode = msgspec.json.Encoder().encode
decode = msgspec.json.Decoder(JobRecord).decode


def packed(lines: Iterable[bytes]) -> str:
    return base64.b64encode(zlib.compress(b"\n".join(lines), 3)).decode()


def unpacked(data: str) -> list[JobRecord]:
    """Raises ValueError."""
    try:
        return [decode(line) for line in zlib.decompress(base64.b64decode(data)).split(b"\n")] if data else []
    except zlib.error as error:
        raise ValueError(str(error)) from error


def merged(stored: JobRecord, given: JobRecord) -> JobRecord:
    """Two records of one job, in whichever order they come. The later may have lost its first spans, or its owner."""
    later, earlier = (given, stored) if _standing(given) > _standing(stored) else (stored, given)
    if earlier.name and not later.name:
        later = msgspec.structs.replace(later, kind=earlier.kind, name=earlier.name)
    # An elastic job's counts fall as its Pods finish, and its deletion takes away the admission that told its size.
    if earlier.state is State.RUNNING and later.ended is not None and _pod_count(earlier) > _pod_count(later):
        later = msgspec.structs.replace(later, pod_sets=earlier.pod_sets, requests=earlier.requests)
    if not later.spans or len(later.spans) > later.spans[-1].index:
        return later
    spans = {span.index: span for span in earlier.spans if span.end is not None and span.index < later.spans[-1].index}
    spans.update((span.index, span) for span in later.spans)
    return msgspec.structs.replace(later, spans=tuple(spans[index] for index in sorted(spans)))


def _pod_count(record: JobRecord) -> int:
    return sum(pod_set.count for pod_set in record.pod_sets)


def _standing(record: JobRecord) -> tuple[int, int, bool]:
    """The first word of its end stands, except that an outcome beats a mere deletion."""
    if record.ended is None or record.state is State.UNKNOWN:
        return 0, record.version, record.ended is not None
    return 1 if record.state is State.DELETED else 2, 0, True
