"""Deadlines by key. Nothing polls: the caller sleeps until `next_due`."""

import heapq
import math

Key = tuple[str, str]

WORKLOAD = "workload"
QUEUE = "queue"
NODES = "nodes"
NOT_BEFORE = "not before"
RESERVATIONS = "reservations"


class Timers:
    def __init__(self) -> None:
        self.next_sample: float | None = None  # of admission fair sharing, which goes on for ever
        self._due: dict[Key, float] = {}
        self._heap: list[tuple[float, Key]] = []

    def set(self, key: Key, moment: float) -> None:
        """Keeps the earlier deadline. Whoever it wakes sets the next one."""
        if moment < self._due.get(key, math.inf):
            if len(self._heap) > 2 * len(self._due) + 1000:
                self._heap = sorted((due, each) for each, due in self._due.items())
            self._due[key] = moment
            heapq.heappush(self._heap, (moment, key))

    def cancel(self, key: Key) -> None:
        self._due.pop(key, None)

    def next_due(self) -> float | None:
        keyed = self.next_keyed()
        return keyed if self.next_sample is None else min(self.next_sample, keyed or self.next_sample)

    def next_keyed(self) -> float | None:
        heap = self._heap
        while heap and self._due.get(heap[0][1]) != heap[0][0]:
            heapq.heappop(heap)
        return heap[0][0] if heap else None

    def pop_due(self, now: float) -> list[Key]:
        keys = []
        while (moment := self.next_keyed()) is not None and moment <= now:
            keys.append(heapq.heappop(self._heap)[1])
            del self._due[keys[-1]]
        return keys
