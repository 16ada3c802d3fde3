"""Workloads that can resume take turns: among those of one priority, whoever has run least goes first.

A workload's *level* is 0 until it has run for a quarter of a turn, and rises each time that its run time has grown
fourfold. Once it has saved a turn's work in its present run, it gives way to any that is two levels lower, and the
highest level first. Neighbours do not displace each other: jobs of about one length that take turns all end late.
Levels rise at checkpoints, when little is lost.

A workload that cannot resume neither gives way nor displaces, and goes behind those that are older than it.
"""

import functools
import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import NamedTuple

from sluiceway.api import variants
from sluiceway.core import run_time
from sluiceway.core.preemption import candidates
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.state import totals
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.pending_queue import Order, Turn
from sluiceway.core.state.queues import ClusterQueueState, QueueRule
from sluiceway.core.state.ranking import Ranking
from sluiceway.core.state.rule import Asker
from sluiceway.core.state.workload_state import Standing, WorkloadState

GROWTH = 4
# One that would take more turns than this to restart and save would take others' places and never give up its own.
TURNS_TO_SAVE = 8


class _Offer(NamedTuple):
    level: float  # it gives way to those below this
    usage: Usage


class RunTurns(QueueRule):
    def __init__(self, state: ClusterState, queue: ClusterQueueState, seconds: int) -> None:
        self._state = state
        self._queue = queue
        self._seconds = seconds
        self._offers: dict[WorkloadState, _Offer] = {}  # of those that give way by now
        self._offered: dict[float, Usage] = {}  # the same, by level
        self._changes = Ranking[tuple[float, str], WorkloadState]()  # when each one's offer next changes

    def level(self, workload: WorkloadState) -> int | None:
        """By its earlier runs. None if it takes no turns."""
        if self._resumption(workload) is None:
            return None
        earlier = run_time.earlier(workload.record)
        return self._level_at(earlier) if earlier else 0

    def standing(self, workload: WorkloadState, since: float, now: float) -> Standing | None:
        level = self.level(workload)
        return Standing(0, level=level) if level else None

    def lane(self, workload: WorkloadState) -> Hashable:
        return workload.record.priority + workload.standing.boost, self.level(workload)

    def turns(self, now: float) -> Callable[[WorkloadState], Turn]:
        of_others = functools.cache(self._levels_of_others)

        def turn(workload: WorkloadState) -> Turn:
            place = workload.order[0]
            level = self.level(workload)
            return place, of_others().get(place, 0) if level is None else level

        return turn

    def precedence(self, victim: WorkloadState, now: float) -> float:
        self._advance(now)
        offer = self._offers.get(victim)
        return offer.level if offer else 0

    def gives_way(self, queue: ClusterQueueState, preemptor: WorkloadState, now: float) -> Mapping[WorkloadState, str]:
        level = self.level(preemptor)
        if level is None:
            return {}
        self._advance(now)
        return {
            workload: candidates.TAKING_TURNS
            for workload, offer in self._offers.items()
            if offer.level > level and workload.charge and workload.charge.priority <= preemptor.record.priority
        }

    def most_given_way(self, queue: ClusterQueueState, pair: FlavorResource, asker: Asker | None, now: float) -> int:
        level = self.level(asker.first_of_lane) if asker else 0
        if level is None:
            return 0
        self._advance(now)
        return sum([usage.get(pair, 0) for theirs, usage in self._offered.items() if theirs > level])

    def ignores_age(self, victim: WorkloadState, preemptor: WorkloadState) -> bool:
        """The older one would take its place back at once."""
        return self.level(preemptor) is not None and self.level(victim) is not None

    def changed(self, queue: ClusterQueueState, workload: WorkloadState, now: float) -> bool:
        before = self._offers.get(workload), self._changes.keys.get(workload)
        self._follow(workload, now)
        return bool(queue.pending.lanes) and before != (self._offers.get(workload), self._changes.keys.get(workload))

    def catch_up(self, now: float) -> Iterator[WorkloadState | None]:
        while self._advance_one(now):
            yield None
        lanes = self._queue.pending.lanes.values()
        if self._changes.ascending and any(self._resumption(lane.first) for lane in lanes):
            self._state.look_again(self._queue, self._changes.ascending[0][0][0])

    def _resumption(self, workload: WorkloadState) -> run_time.Resumption | None:
        if variants.is_variant(workload.record):  # it would pass for a job that has not run yet
            return None
        found = run_time.resumption(self._queue, workload.record)
        return found if found and found.restart + found.checkpoint <= TURNS_TO_SAVE * self._seconds else None

    def _level_at(self, seconds: float) -> int:
        level = 0
        while seconds >= self._end_of(level):
            level += 1
        return level

    def _end_of(self, level: int) -> int:
        return math.ceil(self._seconds / GROWTH * int(GROWTH**level))

    def _levels_of_others(self) -> dict[int, int]:
        """For each priority: the level at which those that take no turns stand behind all that are older."""
        firsts = [(lane.first.order, self.level(lane.first)) for lane in self._queue.pending.lanes.values()]
        oldest: dict[int, Order] = {}
        for order, level in firsts:
            if level is None:
                oldest[order[0]] = min(order, oldest.get(order[0], order))
        found: dict[int, int] = {}
        for order, level in firsts:
            if level is not None and order < oldest.get(order[0], order):
                found[order[0]] = max(level, found.get(order[0], 0))
        return found

    def _advance(self, now: float) -> None:
        while self._advance_one(now):
            pass

    def _advance_one(self, now: float) -> bool:
        due = self._changes.ascending
        if not due or due[0][0][0] > now:
            return False
        self._follow(due[0][1], now)
        return True

    def _follow(self, workload: WorkloadState, now: float) -> None:
        if before := self._offers.pop(workload, None):
            totals.bump_all(self._offered[before.level], before.usage, -1)
        level, until = self._gives_way_below(workload, now)
        self._changes.put(workload, (until, workload.uid) if until < math.inf else None)
        if level and workload.charge:
            self._offers[workload] = _Offer(level, workload.charge.usage)
            totals.bump_all(self._offered.setdefault(level, {}), workload.charge.usage, 1)

    def _gives_way_below(self, workload: WorkloadState, now: float) -> tuple[float, float]:
        """The level, or 0 if it gives way to nobody. And until when that holds."""
        charge = workload.charge
        resumption = self._resumption(workload)
        if charge is None or charge.queue != self._queue.name or charge.admitted_at is None or resumption is None:
            return 0, math.inf
        if workload.leaving:
            return math.inf, math.inf
        spared_from = run_time.near_end_from(self._queue, workload)
        if now >= spared_from:
            return 0, math.inf
        earlier = run_time.earlier(workload.record)
        level = 0
        saved: float = self._seconds
        while (until := charge.admitted_at + resumption.seconds_to_save(saved)) <= now:
            level = self._level_at(earlier + saved)
            saved = self._end_of(level) - earlier
        return max(0, level - 1), min(until, spared_from)
