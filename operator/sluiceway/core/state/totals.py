"""Running totals for one queue. They change only by adding or taking away a workload's whole `Counted`."""

import heapq
from collections.abc import Hashable, Mapping
from typing import TypeVar

import msgspec

from sluiceway.core.pending_reasons import Cause
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.requests import charges
from sluiceway.core.requests.workload_requests import WorkloadRequests
from sluiceway.core.state import phases

Key = TypeVar("Key", bound=Hashable)
Unadmitted = tuple[str, str]  # the reasons of the conditions Admitted and, while it is False, QuotaReserved


class Counted(msgspec.Struct, frozen=True, gc=False, kw_only=True):
    """Everything about one workload that any total depends on."""

    queue: str  # the ClusterQueue that it holds quota in, waits for or finished in; empty if there is none
    local: str  # its LocalQueue, as namespace/name
    placed: bool  # it has a place in the queue tree
    state: phases.Phase
    finished: bool = False
    charge: charges.Charge | None = None
    pending: bool = False  # counted among its queue's pending workloads
    requests: WorkloadRequests | None = None  # while it is pending, or would be if its queues existed
    queued_at: float = 0.0
    cause: Cause | None = None
    unadmitted: Unadmitted | None = None
    is_variant: bool = False  # its job is counted already, so only the quota that it holds is


NOTHING = Counted(queue="", local="", placed=True, state=phases.Phase.NEW)  # how a workload counts where it is not


class Consumption(msgspec.Struct, frozen=True, gc=False):
    """Admitted amounts times the seconds for which they were held, from the manager's start until `at`."""

    amounts: dict[FlavorResource, float]
    at: float

    def until(self, now: float, held_since: Usage) -> dict[FlavorResource, float]:
        elapsed, before = max(0.0, now - self.at), self.amounts
        after = before.copy()
        for pair, size in held_since.items():
            after[pair] = before.get(pair, 0.0) + size * elapsed
        return after


class Totals:
    """Zero entries are dropped from every mapping."""

    def __init__(self) -> None:
        self.workloads = 0
        self.pending = 0
        self.reserving = 0
        self.admitted = 0
        self.unready = 0  # reserving, without PodsReady
        self.finished = 0
        self.states: dict[phases.Phase, int] = {}
        self.causes: dict[Cause, int] = {}
        self.unadmitted: dict[Unadmitted, int] = {}
        self.pending_requests: dict[str, int] = {}
        self.reserved_usage: Usage = {}
        self.admitted_usage: Usage = {}
        self.preempting_usage: Usage = {}
        self.unsettled_usage: Usage = {}  # reserved in memory, and not stored yet
        self.pending_pods = 0
        self.reserved_pods = 0
        self.preempting_pods = 0
        self._arrivals: dict[float, int] = {}
        self._arrival_heap: list[float] = []
        self.consumption = Consumption({}, 0.0)

    def move(self, old: Counted, new: Counted, now: float) -> None:
        """Count a workload as `new` in place of `old`. Only what differs is touched."""
        self.workloads += (new is not NOTHING) - (old is not NOTHING)
        if old.charge is not new.charge:
            self._move_charge(old.charge, new.charge, now)
        self._move_job(NOTHING if old.is_variant else old, NOTHING if new.is_variant else new)

    def _move_job(self, old: Counted, new: Counted) -> None:
        self.finished += new.finished - old.finished
        self.pending += new.pending - old.pending
        if old.state is not new.state or old is NOTHING or new is NOTHING:
            _move_one(self.states, None if old is NOTHING else old.state, None if new is NOTHING else new.state)
        if old.cause is not new.cause:
            _move_one(self.causes, old.cause, new.cause)
        if old.unadmitted != new.unadmitted:
            _move_one(self.unadmitted, old.unadmitted, new.unadmitted)
        if old.requests is not new.requests or old.queued_at != new.queued_at:
            for counted, sign in ((old, -1), (new, 1)):
                if counted.requests:
                    bump_all(self.pending_requests, counted.requests.total, sign)
                    self.pending_pods += sign * counted.requests.pods
                    self._count_arrival(counted.queued_at, sign)

    def oldest_waiting(self) -> float | None:
        """When the workload that has waited longest joined the queue."""
        heap = self._arrival_heap
        while heap and heap[0] not in self._arrivals:
            heapq.heappop(heap)
        return heap[0] if heap else None

    def _move_charge(self, old: charges.Charge | None, new: charges.Charge | None, now: float) -> None:
        kept = old and new and (old.usage, old.admitted_at is None) == (new.usage, new.admitted_at is None)
        for charge, sign in ((old, -1), (new, 1)):
            if charge is None:
                continue
            self.reserving += sign
            self.reserved_pods += sign * charge.pods
            if not charge.ready:
                self.unready += sign
            if charge.assumed:
                bump_all(self.unsettled_usage, charge.usage, sign)
            if charge.preempted:
                self.preempting_pods += sign * charge.pods
                bump_all(self.preempting_usage, charge.usage, sign)
            if not kept:
                bump_all(self.reserved_usage, charge.usage, sign)
                if charge.admitted_at is not None:
                    if now > self.consumption.at:
                        self.consumption = Consumption(self.consumption.until(now, self.admitted_usage), now)
                    self.admitted += sign
                    bump_all(self.admitted_usage, charge.usage, sign)

    def _count_arrival(self, moment: float, sign: int) -> None:
        if moment not in self._arrivals:
            if len(self._arrival_heap) > 2 * len(self._arrivals) + 16:
                self._arrival_heap = sorted(self._arrivals)
            heapq.heappush(self._arrival_heap, moment)
        bump(self._arrivals, moment, sign)


def bump(counts: dict[Key, int], key: Key, change: int) -> None:
    if total := counts.get(key, 0) + change:
        counts[key] = total
    else:
        counts.pop(key, None)


def bump_all(counts: dict[Key, int], changes: Mapping[Key, int], sign: int) -> None:
    for key, change in changes.items():
        if total := counts.get(key, 0) + change * sign:
            counts[key] = total
        else:
            counts.pop(key, None)


def _move_one(counts: dict[Key, int], old: Key | None, new: Key | None) -> None:
    if old:
        bump(counts, old, -1)
    if new:
        bump(counts, new, 1)
