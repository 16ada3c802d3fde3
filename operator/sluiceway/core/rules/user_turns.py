"""Among workloads of one priority, the user who has had less of the queue lately goes first.

Where aging moves a workload up, it takes its whole priority along, and the turn goes to the lightest user there.
"""

import functools
from collections.abc import Callable, Hashable, Iterator

from sluiceway.api import days
from sluiceway.core.flavors import usable_flavors
from sluiceway.core.rules.holdings import Holdings
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.pending_queue import Turn
from sluiceway.core.state.queues import ClusterQueueState, QueueRule
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.usage import tally

# What a user holds now counts as if for this much longer. Otherwise the first of two equals would get all that is free.
HELD_SECONDS = 3600


class UserTurns(QueueRule):
    def __init__(self, state: ClusterState, queue: ClusterQueueState) -> None:
        self._state = state
        self._queue = queue
        self._holdings = Holdings()

    def lane(self, workload: WorkloadState) -> Hashable:
        return workload.record.submitter, *_level(workload)

    def turns(self, now: float) -> Callable[[WorkloadState], Turn]:
        foremost = functools.cache(self._foremost_by_level)
        usage = functools.cache(functools.partial(self._recent_usage, now=now))

        def turn(workload: WorkloadState) -> Turn:
            place = workload.order[0]
            if self._queue.policy.aging:
                place = min(place, foremost().get(_level(workload), place))
            return place, usage(workload.record.submitter)

        return turn

    def changed(self, queue: ClusterQueueState, workload: WorkloadState, now: float) -> bool:
        self._holdings.follow(queue, workload, [workload.record.submitter])
        return False

    def catch_up(self, now: float) -> Iterator[WorkloadState | None]:
        """At rest, the order matters only for who blocks the queue or has its reservation."""
        queue = self._queue
        if len(queue.pending.lanes) > 1 and (queue.strict or queue.policy.reserve_after is not None):
            if any(self._holdings.of(lane.first.record.submitter) for lane in queue.pending.lanes.values()):
                self._state.look_again(queue, tally.period_end(now) + 1)
            elif queue.reserving:
                self._state.look_again(queue, (days.of(now) + 1) * days.SECONDS)
        yield from ()

    def _foremost_by_level(self) -> dict[tuple[int, bool], int]:
        found: dict[tuple[int, bool], int] = {}
        for lane in self._queue.pending.lanes.values():
            firsts = (eq_class.members[0] for eq_class in lane.waiting.scan())
            possible = (w for w in firsts if w.requests and not usable_flavors.of(self._queue, w.requests).never)
            if first := next(possible, None):
                found[_level(first)] = min(first.order[0], found.get(_level(first), first.order[0]))
        return found

    def _recent_usage(self, user: str, now: float) -> float:
        """In seconds of the whole queue, by the resource of which the user has had the largest part."""
        queue = self._queue
        assert queue.ledger is not None
        window = tally.Window("User", queue.policy.remembers_from(days.of(now)), queue.policy.half_life)
        used = queue.ledger.tally(queue.name, window, int(now))
        held = self._holdings.of(user)
        parts = (
            (used.used((user, resource), tally.period_end(now)) + held.get(resource, 0) * HELD_SECONDS) / whole
            for resource, whole in queue.lendable.items()
            if whole
        )
        return max(parts, default=0.0)


def _level(workload: WorkloadState) -> tuple[int, bool]:
    return workload.record.priority, bool(workload.standing.idle_only)
