"""Nodes that fail at random, and come back."""

import heapq
import math
import random
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from sluiceway.api import nodes

MOST = 1_000_000  # that a replay may be expected to have


class Rate(NamedTuple):
    uptime_seconds: int  # the mean for one node, from its repair to its next failure
    repair_seconds: int
    seed: int = 0


class Outages:
    """A node's times depend only on its name and the seed, so configurations that are compared meet the same ones."""

    def __init__(self, working: Iterable[nodes.Node], rate: Rate, now: float) -> None:
        self.count = 0
        self._rate = rate
        self._nodes = {node.name: node for node in working}
        self._failures = [(self._failure_after(now, name), name) for name in self._nodes]
        self._repairs: list[tuple[float, str]] = []
        heapq.heapify(self._failures)

    @property
    def next_failure(self) -> float:
        return self._failures[0][0] if self._failures else math.inf

    @property
    def next_repair(self) -> float:
        return self._repairs[0][0] if self._repairs else math.inf

    def expected_in(self, seconds: float) -> float:
        return len(self._nodes) * seconds / (self._rate.uptime_seconds + self._rate.repair_seconds)

    def due(self, now: float) -> Iterator[nodes.Node]:
        """Each node that has failed or has come back by now, as it then is."""
        while min(self.next_repair, self.next_failure) <= now:
            if self.next_repair <= self.next_failure:
                moment, name = heapq.heappop(self._repairs)
                heapq.heappush(self._failures, (self._failure_after(moment, name), name))
                yield self._nodes[name]
            else:
                moment, name = heapq.heappop(self._failures)
                heapq.heappush(self._repairs, (moment + self._rate.repair_seconds, name))
                self.count += 1
                yield msgspec.structs.replace(self._nodes[name], ready=False)

    def _failure_after(self, moment: float, name: str) -> float:
        chance = random.Random(f"{self._rate.seed}/{name}/{moment}")
        return moment + 1 + int(chance.expovariate(1 / self._rate.uptime_seconds))
