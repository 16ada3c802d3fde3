"""Workloads are created in the order in which their jobs were stored, since a Workload's creation is its place in line.

That order is the resourceVersion at which a job was first seen. No clock takes part, and no submitter can choose it.
"""

import bisect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sluiceway.controller.jobs.store import Unit

LOOKS_AT_MOST = 3  # a job that keeps changing, or whose Workload cannot be created, holds up the others no longer
FLOOD = 100  # with more jobs than this in line, a queue that is not strict gives up the exact order for speed
AT_ONCE_IN_A_FLOOD = 16


class Destination(NamedTuple):
    cluster_queue: str
    strict: bool


@dataclass(slots=True)
class _Arrival:
    version: int
    local_queue: str
    destination: Destination
    looks: int = 0
    held_back: bool = False


class SubmissionOrder:
    """The new jobs of each ClusterQueue that have not been looked at yet."""

    def __init__(self, destination_of: Callable[[str], Destination]) -> None:
        self._destination_of = destination_of
        self._arrivals: dict[Unit, _Arrival] = {}
        self._lines: dict[Destination, list[tuple[int, Unit]]] = {}

    def arrive(self, unit: Unit, version: int, local_queue: str) -> None:
        if unit not in self._arrivals:
            arrival = _Arrival(version, local_queue, self._destination_of(local_queue))
            self._arrivals[unit] = arrival
            bisect.insort(self._lines.setdefault(arrival.destination, []), (version, unit))

    def regroup(self, units: Iterable[Unit]) -> None:
        """For a new leader, which may have seen jobs before their queues, and is about to look at all of these."""
        self._arrivals = {unit: self._arrivals[unit] for unit in units if unit in self._arrivals}
        self._lines.clear()
        for unit, arrival in self._arrivals.items():
            arrival.held_back = False
            arrival.destination = self._destination_of(arrival.local_queue)
            self._lines.setdefault(arrival.destination, []).append((arrival.version, unit))
        for line in self._lines.values():
            line.sort()

    def may_create(self, unit: Unit) -> bool:
        """After a no, `looked_at` or `leave` returns the unit when its turn has come."""
        arrival = self._arrivals.get(unit)
        if arrival is None:
            return True
        arrival.held_back = unit not in self._front(arrival.destination)
        return not arrival.held_back

    def looked_at(self, unit: Unit, *, again: bool) -> list[Unit]:
        """With `again`, another look is due before the job can have its Workload."""
        arrival = self._arrivals.get(unit)
        if arrival is None or arrival.held_back:
            return []
        arrival.looks += 1
        return [] if again and arrival.looks < LOOKS_AT_MOST else self.leave(unit)

    def leave(self, unit: Unit) -> list[Unit]:
        arrival = self._arrivals.pop(unit, None)
        if arrival is None:
            return []
        line = self._lines[arrival.destination]
        del line[bisect.bisect_left(line, (arrival.version, unit))]
        if not line:
            del self._lines[arrival.destination]
            return []
        due = [other for other in self._front(arrival.destination) if self._arrivals[other].held_back]
        for other in due:
            self._arrivals[other].held_back = False
        return due

    def _front(self, destination: Destination) -> list[Unit]:
        line = self._lines[destination]
        width = AT_ONCE_IN_A_FLOOD if len(line) > FLOOD and not destination.strict else 1
        return [unit for _, unit in line[:width]]
