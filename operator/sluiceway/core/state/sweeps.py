"""Sweeps: jobs of one namespace, of which their submitter wants only so many to run at a time.

As many of those that wait are let into their queues as there are places left, in the order of priority and age. So no
decision can take a sweep past its limit, and the scheduler need not know of it.
"""

import bisect

import msgspec

from sluiceway.api import slices
from sluiceway.core.state import ranking, totals
from sluiceway.core.state.pending_queue import Order
from sluiceway.core.state.workload_state import WorkloadState


class _Member(msgspec.Struct, frozen=True, gc=False):
    sweep: tuple[str, str]
    limit: int | None
    job: str  # the slices of an elastic job have the same
    order: Order | None  # None if it holds quota


class Sweep:
    def __init__(self) -> None:
        self.limits: dict[int, int] = {}  # how many members ask for each
        self.limit: int | None = None  # the lowest of them
        self.running: dict[str, int] = {}
        self.waiting = ranking.Ranking[Order, WorkloadState]()
        self.let_in: set[WorkloadState] = set()  # always the first of those that wait

    def add(self, workload: WorkloadState, member: _Member) -> None:
        if member.limit:
            totals.bump(self.limits, member.limit, 1)
        if member.order is None:
            totals.bump(self.running, member.job, 1)
            return
        if bisect.bisect_left(self.waiting.ascending, (member.order,)) < len(self.let_in):
            self.let_in.add(workload)
        self.waiting.put(workload, member.order)

    def remove(self, workload: WorkloadState, member: _Member) -> None:
        if member.limit:
            totals.bump(self.limits, member.limit, -1)
        if member.order is None:
            totals.bump(self.running, member.job, -1)
        self.waiting.put(workload, None)
        self.let_in.discard(workload)

    def fill_places(self) -> list[WorkloadState]:
        """Returns those that are let in or out, or whose reason for waiting names another limit."""
        line = self.waiting.ascending
        limit_before = self.limit
        self.limit = min(self.limits, default=None)
        places = len(line) if self.limit is None else max(0, self.limit - len(self.running))
        first, last = sorted((places, len(self.let_in)))
        moved = [workload for _, workload in line[first:last]]
        self.let_in.symmetric_difference_update(moved)
        return moved if self.limit == limit_before else [workload for _, workload in line[first:]]


class Sweeps:
    def __init__(self) -> None:
        self.members: dict[WorkloadState, _Member] = {}
        self._by_name: dict[tuple[str, str], Sweep] = {}

    def of(self, workload: WorkloadState) -> Sweep | None:
        name = _name(workload)
        return self._by_name.get(name) if name else None

    def keeps_out(self, workload: WorkloadState) -> bool:
        """One that `follow` has yet to hear of is kept out. An elastic job needs no second place to grow."""
        has_place = workload.assumed or workload.held_quota or workload.tries_elsewhere
        if not _name(workload) or has_place or slices.inherits(workload.record):
            return False
        sweep = self.of(workload)
        return sweep is None or workload not in sweep.let_in

    def follow(self, workload: WorkloadState, order: Order | None) -> list[WorkloadState]:
        """`order` is given if nothing else keeps it from taking turns. Returns those that must be updated."""
        old = self.members.pop(workload, None)
        new = _member(workload, order)
        if old:
            self._by_name[old.sweep].remove(workload, old)
        if new:
            self.members[workload] = new
            if new.sweep not in self._by_name:
                self._by_name[new.sweep] = Sweep()
            self._by_name[new.sweep].add(workload, new)
        moved = []
        for name in dict.fromkeys(member.sweep for member in (old, new) if member):
            sweep = self._by_name[name]
            moved += sweep.fill_places()
            if not (sweep.running or sweep.waiting.ascending):
                del self._by_name[name]
        if new == old:
            return [other for other in moved if other is not workload]
        if new and new.order and workload not in moved:
            return [*moved, workload]
        return moved


def _name(workload: WorkloadState) -> tuple[str, str] | None:
    controls = workload.record.controls
    return (workload.record.namespace, controls.sweep) if controls and controls.sweep else None


def _member(workload: WorkloadState, order: Order | None) -> _Member | None:
    record = workload.record
    name = _name(workload)
    holds_quota = workload.charge or workload.held_quota or workload.tries_elsewhere
    if name is None or record.controls is None or not (holds_quota or (order and not slices.inherits(record))):
        return None
    return _Member(name, record.controls.sweep_limit, slices.key_of_pods(record), None if holds_quota else order)
