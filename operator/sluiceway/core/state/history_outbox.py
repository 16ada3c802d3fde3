"""The workloads whose records are yet to be put into a HistoryBatch, and what only memory knows of the others."""

from collections.abc import Callable
from typing import NamedTuple

from sluiceway.api import conditions, limits, records, slices, variants
from sluiceway.core.pending_reasons import Cause
from sluiceway.core.state import observers, totals
from sluiceway.core.state.workload_state import WorkloadState

PATIENCE_SECONDS = 30  # for which a Workload is kept while batches cannot be written
MOST_WAITING = 50_000


class Entry(NamedTuple):
    record: records.Workload
    cluster_queue: str
    since: float
    is_last: bool  # the workload has ended
    gone_at: int | None = None
    repeats_end: bool = False  # an earlier record of its end is in a batch, or counted in a gap

    @property
    def is_missing(self) -> bool:
        """Whether the history lacks one more ended job if this entry is dropped."""
        return self.is_last and not self.repeats_end


class Outbox(observers.Observer):
    """Only an operator that keeps a history has one, so a simulation spends nothing on it."""

    def __init__(self, clock: Callable[[], float], leading: Callable[[], bool], wake: Callable[[], None]) -> None:
        self.waiting: dict[str, Entry] = {}  # by UID, the oldest first
        self.overflow = 0  # ended workloads for which there was no room here, until the writer takes the number
        self.causes: dict[str, Cause] = {}  # by UID. In a burst, a workload can start before its cause is stored
        self.nodes: dict[str, set[str]] = {}  # of the present run, by the namespace/name that its Pods know
        self._stored_spans: dict[str, int] = {}  # by UID, how many a batch has
        self._stored_ends: set[str] = set()
        self._left_queue = ""  # that of the workload which is just being dropped
        self._clock = clock
        self._leading = leading
        self._wake = wake

    def has_end(self, uid: str) -> bool:
        return uid in self._stored_ends

    def stored_spans(self, uid: str) -> int:
        return self._stored_spans.get(uid, 0)

    def patience_ends(self) -> float:
        """From then on no Workload is kept, until the batches flow again."""
        return next(iter(self.waiting.values())).since + PATIENCE_SECONDS if self.waiting else 0.0

    def add(self, workload: WorkloadState, *, is_last: bool, gone_at: int | None = None) -> None:
        record = workload.record
        if variants.is_variant(record):  # it is no job
            return
        before = self.waiting.get(record.uid)
        if before and before.record is record and before.is_last == is_last:
            return
        if before is None and len(self.waiting) >= MOST_WAITING:
            self.overflow += gone_at is not None
            return
        queue = workload.counted.queue if workload.counted else self._left_queue
        self.waiting[record.uid] = Entry(record, queue, before.since if before else self._clock(), is_last, gone_at)
        self._wake()

    def stored(self, entry: Entry, *, exists: bool) -> None:
        """It is in a batch, or counted in a gap."""
        uid = entry.record.uid
        latest = self.waiting.get(uid)
        if latest is entry:
            del self.waiting[uid]
        elif latest and entry.is_last:
            self.waiting[uid] = latest._replace(repeats_end=True)
        if exists and entry.is_last:
            self._stored_ends.add(uid)
        elif exists:
            self._stored_spans[uid] = max(span.index + (span.end is not None) for span in entry.record.status.timeline)

    def saw_pod(self, key: str, node: str) -> None:
        nodes = self.nodes.setdefault(key, set())
        if len(nodes) < limits.RUN_NODES:
            nodes.add(node)

    def counted_changed(self, uid: str, old: totals.Counted | None, new: totals.Counted | None) -> None:
        if new is None:
            self._left_queue = old.queue if old else ""
        elif new.cause and new.cause is not Cause.NOT_TRIED and not new.charge:
            self.causes[uid] = new.cause

    def workload_changed(self, transition: observers.Transition) -> None:
        old, new = transition.old, transition.new
        if old is None:
            return
        if new is None or (new.status.admission and not old.status.admission):
            self.causes.pop(old.uid, None)
        if self.nodes and old.status.admission and (new is None or not new.status.admission):
            finished = old.is_true(conditions.FINISHED)
            if not (finished and finished.reason == slices.REPLACED):
                self.nodes.pop(slices.key_of_pods(old), None)
        if new is None:
            # One that was made by hand may have no finalizer.
            if self._leading() and not self.has_end(old.uid):
                self.add(transition.workload, is_last=True, gone_at=int(self._clock()))
            self._stored_ends.discard(old.uid)
            self._stored_spans.pop(old.uid, None)
