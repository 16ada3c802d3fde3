"""The workloads that hold quota in a tree, in the order in which they end. A forecast costs only what it looks at."""

import heapq
import math
from collections.abc import Hashable, Iterator
from operator import itemgetter

from sluiceway.core import run_time
from sluiceway.core.state.queues import CohortTree
from sluiceway.core.state.ranking import Ranking
from sluiceway.core.state.workload_state import WorkloadState

InOrder = Iterator[tuple[float, WorkloadState]]


class Endings:
    def __init__(self, tree: CohortTree) -> None:
        self._tree = tree
        self._seen: dict[WorkloadState, Hashable] = {}
        self._unplaced: dict[WorkloadState, None] = {}
        self._by_end = Ranking[tuple[float, str], WorkloadState]()
        self._by_age = Ranking[tuple[float, float, str], WorkloadState]()
        self._predicted = Ranking[tuple[float, str], WorkloadState]()  # those of them whose end is a guess
        self._moving: dict[WorkloadState, None] = {}  # not started or evicted, so their ends move with the clock

    def follow(self, workload: WorkloadState) -> bool:
        """True if it ends at another time now."""
        charge = workload.charge
        seen = None
        if charge and charge.queue in self._tree.by_name:
            record = workload.record
            seconds = record.max_run_seconds, record.allowed_run_seconds, record.status.predicted_run_time_seconds
            seen = charge.reserved_at, charge.admitted_at, workload.evicted, seconds, workload.order[1]
        if seen == self._seen.get(workload):
            return False
        self._unplaced[workload] = None
        if seen:
            self._seen[workload] = seen
        else:
            del self._seen[workload]
            self._place(workload, 0)  # a standby makes no forecasts, and workloads that are gone must not pile up
        return True

    @property
    def next_overrun(self) -> float:
        return self._predicted.ascending[0][0][0] if self._predicted.ascending else math.inf

    def place_one(self, now: float) -> bool:
        if self.next_overrun <= now:
            self._unplaced[self._predicted.ascending[0][1]] = None
        if not self._unplaced:
            return False
        self._place(next(reversed(self._unplaced)), now)
        return True

    def by_end(self, now: float) -> InOrder:
        tree = self._tree
        moving = [(held.queue, held.workload) for held in tree.held_quota.values()]
        moving += [(workload.charge.queue, workload) for workload in self._moving if workload.charge]
        ends = sorted(((run_time.expected_end(tree.by_name[queue], w, now), w.uid), w) for queue, w in moving)
        merged = heapq.merge(ends, self._by_end.ascending, key=itemgetter(0)) if ends else self._by_end.ascending
        return ((end, workload) for (end, _), workload in merged)

    def by_age(self) -> InOrder:
        yield from ((math.inf, workload) for _, workload in self._by_age.ascending)
        yield from ((math.inf, held.workload) for held in self._tree.held_quota.values())

    def _place(self, workload: WorkloadState, now: float) -> None:
        del self._unplaced[workload]
        self._moving.pop(workload, None)
        charge = workload.charge if workload in self._seen else None
        end = None
        is_guess = False
        if charge and (charge.admitted_at is None or workload.evicted):
            self._moving[workload] = None
        elif charge:
            queue = self._tree.by_name[charge.queue]
            end = run_time.expected_end(queue, workload, now), workload.uid
            is_guess = queue.policy.predicts and end[0] < run_time.end(queue, workload, now)
        self._predicted.put(workload, end if is_guess else None)
        self._by_end.put(workload, end)
        self._by_age.put(workload, (charge.reserved_at, *workload.order[1:]) if charge else None)
