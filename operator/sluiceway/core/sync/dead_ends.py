"""Finding the workloads that wait in a cycle, or behind one that can never start. This decides only their reasons.

A review covers the workloads in doubt and all that wait for them, a few hundred steps at a time. Whatever changes
meanwhile is in doubt again, and gets the next review.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from sluiceway.core.pending import own_holds
from sluiceway.core.pending_reasons import PendingReason
from sluiceway.core.state.awaiting import Awaiting, Name
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import accounting

STEPS_AT_A_TIME = 300
_NAMED = 5  # of the jobs in a cycle


class _Link(NamedTuple):
    job: str
    workload: WorkloadState


def review(state: ClusterState) -> None:
    awaiting = state.awaiting
    if awaiting.review is None:
        awaiting.review = _Review(state, awaiting).steps()
    if len(list(itertools.islice(awaiting.review, STEPS_AT_A_TIME))) < STEPS_AT_A_TIME:
        awaiting.review = None


class _Review:
    def __init__(self, state: ClusterState, awaiting: Awaiting) -> None:
        self._state = state
        self._awaiting = awaiting
        self._scope = awaiting.doubtful
        awaiting.doubtful = {}
        self._links: dict[WorkloadState, list[_Link]] = {}  # to the jobs that it waits for, and that wait too
        self._free: set[WorkloadState] = set()
        self._cause: dict[WorkloadState, _Link] = {}  # the first of those that can never start
        self._in_cycles: set[WorkloadState] = set()

    def steps(self) -> Iterator[None]:
        yield from self._widen_scope()
        yield from self._find_the_free()
        yield from self._find_causes()
        yield from self._find_cycles()
        yield from self._give_reasons()

    def _widen_scope(self) -> Iterator[None]:
        line = list(self._scope)
        followed: set[Name] = set()
        for workload in line:
            waiter = self._awaiting.waiters.get(workload)
            for name in set(waiter.names) - followed if waiter else ():
                followed.add(name)
                for later in self._awaiting.waiting_for(name):
                    if later not in self._scope:
                        self._scope[later] = None
                        line.append(later)
                    yield
            yield

    def _find_the_free(self) -> Iterator[None]:
        """One is free once all that it waits for are. Those of a cycle never are."""
        left: dict[WorkloadState, int] = {}
        later: dict[WorkloadState, list[WorkloadState]] = {}
        line = []
        for workload in self._scope:
            waiter = self._awaiting.waiters.get(workload)
            links = self._links[workload] = []
            left[workload] = int(bool(waiter and waiter.is_ruled_out))
            for name in waiter.awaits if waiter else ():
                earlier = self._awaiting.named(name)
                if earlier and (earlier in self._scope or self._was_stuck(earlier)):
                    links.append(_Link(name[1], earlier))
                    later.setdefault(earlier, []).append(workload)
                    left[workload] += 1
                yield
            if not left[workload]:
                line.append(workload)
        for workload in line:
            self._free.add(workload)
            for follower in later.pop(workload, ()):
                left[follower] -= 1
                if not left[follower]:
                    line.append(follower)
                yield
            yield

    def _was_stuck(self, workload: WorkloadState) -> bool:
        return workload in self._awaiting.stuck or self._awaiting.waiters[workload].is_ruled_out

    def _find_causes(self) -> Iterator[None]:
        for workload in self._scope:
            for link in self._links.pop(workload):
                if link.workload not in self._free:
                    self._cause.setdefault(workload, link)
                yield
            yield

    def _find_cycles(self) -> Iterator[None]:
        """Each walk goes from cause to cause, and has found a cycle if it comes back to its own path."""
        walk_of: dict[WorkloadState, WorkloadState] = {}
        for start in self._cause:
            workload = start
            while workload in self._cause and workload not in walk_of:
                walk_of[workload] = start
                workload = self._cause[workload].workload
                yield
            while walk_of.get(workload) is start and workload not in self._in_cycles:
                self._in_cycles.add(workload)
                workload = self._cause[workload].workload
                yield
            yield

    def _give_reasons(self) -> Iterator[None]:
        stuck = self._awaiting.stuck
        for workload in self._scope:
            reason = self._reason(workload) if workload in self._awaiting.waiters else None
            if reason != stuck.get(workload):
                if reason:
                    stuck[workload] = reason
                else:
                    del stuck[workload]
                accounting.update(self._state, workload)
            yield

    def _reason(self, workload: WorkloadState) -> PendingReason | None:
        link = self._cause.get(workload)
        if link is None:
            return None
        if workload not in self._in_cycles:
            return own_holds.never_met(f"it waits for {link.job}, which can never start")
        path = [link.job]
        while link.workload is not workload and len(path) < _NAMED:
            link = self._cause[link.workload]
            path.append(link.job)
        rest = "" if link.workload is workload else ", and so on"
        return own_holds.never_met(
            f"its dependencies form a cycle. It waits for {', which waits for '.join(path)}{rest}"
        )
