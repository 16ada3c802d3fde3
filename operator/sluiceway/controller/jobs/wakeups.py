"""What each unit waits for, apart from changes to its own objects."""

import collections
from collections.abc import Hashable, Sequence

from sluiceway.controller.jobs.store import Unit


class Wakeups:
    def __init__(self) -> None:
        self._units: dict[Hashable, set[Unit]] = collections.defaultdict(set)
        self._topics: dict[Unit, Sequence[Hashable]] = {}

    def replace(self, unit: Unit, topics: Sequence[Hashable]) -> None:
        for topic in self._topics.pop(unit, ()):
            self._units[topic].discard(unit)
            if not self._units[topic]:
                del self._units[topic]
        for topic in topics:
            self._units[topic].add(unit)
            self._topics[unit] = topics

    def waiting_for(self, *topics: Hashable) -> list[Unit]:
        return [unit for topic in topics for unit in self._units.get(topic, ())]
