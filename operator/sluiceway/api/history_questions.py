"""What the history is asked through a Question, and what it replies. Times are seconds, and days count from 1970."""

from typing import Annotated

import msgspec

from sluiceway.api import job_records, models, times

MOST_JOBS = 5000  # in one reply
LABEL = "label:"  # before a label's key, as something to group by

_Text = Annotated[str, msgspec.Meta(max_length=400, pattern="^[^\\x00]*$")]
_Time = Annotated[int, msgspec.Meta(ge=0, le=times.LATEST)]
_Day = Annotated[int, msgspec.Meta(ge=0, le=times.LATEST // 86400)]
_Namespaces = Annotated[tuple[_Text, ...], msgspec.Meta(max_length=5000)]
Cursor = tuple[_Time, Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]]


class Jobs(models.Model, frozen=True, kw_only=True, tag=True):
    """Those that waited or ran at some time from `since` and before `until`, the latest submitted first."""

    namespaces: _Namespaces | None  # None for all that the asker may read
    since: _Time = 0
    until: _Time = times.LATEST
    user: _Text | None = None
    queue: _Text = ""  # a LocalQueue or a ClusterQueue
    states: Annotated[tuple[job_records.State, ...], msgspec.Meta(max_length=16)] = ()
    labels: Annotated[dict[_Text, _Text], msgspec.Meta(max_length=16)] = {}
    kind: _Text = ""
    name: _Text = ""  # of the job, or with no other kind than `workload` also of its Workload
    limit: Annotated[int, msgspec.Meta(ge=1, le=MOST_JOBS)] = MOST_JOBS
    after: Cursor | None = None


class Use(models.Model, frozen=True, kw_only=True, tag=True):
    namespaces: _Namespaces | None
    first_day: _Day
    last_day: _Day
    by: Annotated[tuple[_Text, ...], msgspec.Meta(max_length=32)]


class Waits(models.Model, frozen=True, kw_only=True, tag=True):
    """For each namespace and day."""

    namespaces: _Namespaces | None
    first_day: _Day
    last_day: _Day


Question = Jobs | Use | Waits


class Coverage(models.Model, frozen=True, kw_only=True):
    """What a reader must know to trust a reply."""

    time: int
    begins: int  # it knows only some of the jobs from before
    labels: tuple[str, ...] = ()  # the keys that are recorded now
    gaps: tuple[models.HistoryGap, ...] = ()
    behind: bool = False
    restricted: bool = False  # all namespaces were asked for, and the asker may read only some


class JobsReply(models.Model, frozen=True, kw_only=True):
    coverage: Coverage
    jobs: list[job_records.JobRecord] = []
    next: Cursor | None = None


class Used(models.Model, frozen=True, array_like=True):
    group: tuple[str, ...]  # a value for each of `by`
    flavor: str
    resource: str
    used: float  # amounts times seconds, as in the ledger
    preempted: float


class UseReply(models.Model, frozen=True, kw_only=True):
    coverage: Coverage
    rows: list[Used] = []


class Waited(models.Model, frozen=True, array_like=True):
    namespace: str
    day: int
    seconds: int  # that all its jobs spent waiting on that day
    starts: int  # jobs that first started on it
    seconds_to_start: int  # that those had waited, together


class WaitsReply(models.Model, frozen=True, kw_only=True):
    coverage: Coverage
    rows: list[Waited] = []
