"""The workloads that wait for other jobs or for a time. No other workload is in here."""

from collections.abc import Iterator

import msgspec

from sluiceway.api import conditions
from sluiceway.core import timers
from sluiceway.core.pending_reasons import PendingReason
from sluiceway.core.state.workload_state import WorkloadState

Name = tuple[str, str]  # a namespace, and a job such as job/prepare
Workloads = dict[WorkloadState, None]


class Waiter(msgspec.Struct, frozen=True, gc=False):
    names: tuple[Name, ...]  # by which others can wait for it
    awaits: tuple[Name, ...]
    is_ruled_out: bool  # by the way in which one of those has ended


class Awaiting:
    def __init__(self, deadlines: timers.Timers) -> None:
        self.waiters: dict[WorkloadState, Waiter] = {}
        self.stuck: dict[WorkloadState, PendingReason] = {}  # by a cycle, or behind one that can never start
        self.doubtful: Workloads = {}  # they, and those that wait for them, may be stuck or no longer be
        self.review: Iterator[None] | None = None  # what is left of it
        self._deadlines = deadlines
        self._named: dict[Name, Workloads] = {}
        self._waiting_for: dict[Name, Workloads] = {}
        self._until: dict[str, Workloads] = {}  # by the moment, so that thousands can share one timer
        self._moment_of: dict[WorkloadState, str] = {}

    @property
    def has_work(self) -> bool:
        return bool(self.doubtful or self.review)

    def follow(self, workload: WorkloadState, now: float, *, gone: bool = False) -> None:
        record = workload.record
        is_over = gone or record.deleting or record.is_true(conditions.FINISHED)
        controls = None if is_over else record.controls
        self._wake_at(workload, controls.not_before if controls and controls.not_before > now else None)
        unmet = controls.unmet if controls else []
        waiter = None
        if unmet:
            names = tuple((record.namespace, name) for name in record.job_names)
            awaits = tuple((record.namespace, dependency.job) for dependency in unmet)
            waiter = Waiter(names, awaits, any(dependency.is_ruled_out for dependency in unmet))
        if waiter != self.waiters.get(workload):
            self._replace(workload, waiter)

    def named(self, name: Name) -> WorkloadState | None:
        """If that job waits too. Its Workloads, if it has several, all wait for the same."""
        return next(iter(self._named.get(name, ())), None)

    def waiting_for(self, name: Name) -> list[WorkloadState]:
        return list(self._waiting_for.get(name, ()))

    def due(self, moment: str) -> Workloads:
        return self._until.get(moment, {})

    def _replace(self, workload: WorkloadState, new: Waiter | None) -> None:
        old = self.waiters.pop(workload, None)
        # A review that is under way may yet find it stuck, by what it has read so far.
        was_stuck = old is not None and (old.is_ruled_out or workload in self.stuck or self.review is not None)
        if old:
            _remove(self._named, old.names, workload)
            _remove(self._waiting_for, old.awaits, workload)
            for name in old.names if was_stuck and (new is None or new.names != old.names) else ():
                self.doubtful.update(self._waiting_for.get(name, {}))
        if new is None:
            self.stuck.pop(workload, None)
            self.doubtful.pop(workload, None)
            return
        self.waiters[workload] = new
        for index, names in ((self._named, new.names), (self._waiting_for, new.awaits)):
            for name in names:
                index.setdefault(name, {})[workload] = None
        added = set(new.awaits).difference(old.awaits if old and old.names == new.names else ())
        if was_stuck or new.is_ruled_out or any(name in self._named for name in added):
            self.doubtful[workload] = None

    def _wake_at(self, workload: WorkloadState, moment: float | None) -> None:
        if before := self._moment_of.pop(workload, None):
            del self._until[before][workload]
            if not self._until[before]:
                del self._until[before]
                self._deadlines.cancel((timers.NOT_BEFORE, before))
        if moment is not None:
            key = self._moment_of[workload] = str(moment)
            self._until.setdefault(key, {})[workload] = None
            self._deadlines.set((timers.NOT_BEFORE, key), moment)


def _remove(index: dict[Name, Workloads], names: tuple[Name, ...], workload: WorkloadState) -> None:
    for name in names:
        del index[name][workload]
        if not index[name]:
            del index[name]
