"""The one order of a ClusterQueue's pending workloads, which the scheduler, every rule and `explain` read.

1. With admission fair sharing: the LocalQueue with less recent usage.
2. Whose turn it is, where a rule gives turns.
3. Higher priority, as rules have moved it (its *standing*).
4. Earlier creation or release, or eviction where the workload must queue again from the back.
5. Within one second, the one that the API server stored first.
"""

import heapq
from collections.abc import Callable, Iterator
from operator import itemgetter

from sluiceway.api import conditions, config, records
from sluiceway.core.state.pending_queue import EquivalenceClass, Lane, Order, Rank, Turn
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.waiting_set import Attainable, by_order
from sluiceway.core.state.workload_state import UNMOVED, Standing, WorkloadState

Class = EquivalenceClass[WorkloadState]


class Line:
    """A queue's order as it stands at one time."""

    def __init__(self, queue: ClusterQueueState, now: float) -> None:
        self._queue = queue
        self._turns = [turns for rule in queue.rules if (turns := rule.turns(now))]

    def turn_by_rules(self, workload: WorkloadState) -> Turn:
        return tuple(part for turns in self._turns for part in turns(workload))

    def turn(self, workload: WorkloadState) -> Turn:
        if self._queue.orders_by_usage:
            return self._queue.recent_usage(workload.local_key), *self.turn_by_rules(workload)
        return self.turn_by_rules(workload) if self._turns else ()

    def rank(self, workload: WorkloadState) -> Rank:
        return self.turn(workload), workload.order

    def classes(
        self,
        attainable_in: Callable[[Turn, WorkloadState], Attainable] | None = None,
        lanes: list[Lane[WorkloadState]] | None = None,
        past: Callable[[Class], Order] = by_order,
    ) -> Iterator[Class]:
        """In order: those whose needs could be met, or all. The queue may change between any two."""

        def scan(lane: Lane[WorkloadState], turn: Turn) -> Iterator[Class]:
            return lane.waiting.scan(attainable_in(turn, lane.first) if attainable_in else None, past)

        def ranked(lane: Lane[WorkloadState], turn: Turn) -> Iterator[tuple[Rank, Class]]:
            return (((turn, eq_class.order), eq_class) for eq_class in scan(lane, turn))

        if lanes is None:
            lanes = list(self._queue.pending.lanes.values())
        if len(lanes) == 1:
            return scan(lanes[0], self.turn(lanes[0].first))
        merged = heapq.merge(*(ranked(lane, self.turn(lane.first)) for lane in lanes), key=itemgetter(0))
        return (eq_class for _, eq_class in merged if eq_class.members)


def of(record: records.Workload, pods_ready: config.WaitForPodsReady | None) -> Order:
    """What a workload carries with it of rules 3, 4 and 5."""
    moment = record.in_line_since
    evicted = record.is_true(conditions.EVICTED)
    if evicted:
        by_eviction = pods_ready is not None and pods_ready.requeuing_strategy.timestamp == "Eviction"
        if evicted.reason == "AdmissionCheck" or (evicted.reason == "PodsReadyTimeout" and by_eviction):
            moment = max(moment, conditions.since(evicted))
    return -record.priority, moment, f"{record.arrival:020}{record.uid}"


def standing(queue: ClusterQueueState, workload: WorkloadState, since: float, now: float) -> Standing:
    answers = [moved for rule in queue.rules if (moved := rule.standing(workload, since, now))]
    if not answers:
        return UNMOVED
    return answers[0]._replace(
        until=min(moved.until for moved in answers),
        by_size=any(moved.by_size for moved in answers),
        level=max(moved.level for moved in answers),
    )


def queued_at(record: records.Workload) -> float:
    """When its present wait began."""
    requeued = record.condition(conditions.REQUEUED)
    if requeued is None:
        return record.in_line_since
    was_released = record.in_line_since > record.created
    return max(conditions.since(requeued), record.in_line_since if was_released else 0)
