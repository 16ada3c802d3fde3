"""The inadmissible workloads of a large cohort tree that could be the first of their queue to fit."""

from collections import defaultdict
from typing import NamedTuple

from sluiceway.core.quota.dominant_share import Share
from sluiceway.core.quota.quota_tree import Node
from sluiceway.core.state.inadmissible_set import InadmissibleSet, Needs
from sluiceway.core.state.pending_queue import Order


class WakeupPoint(NamedTuple):
    order: tuple[Share, Order]
    needs: Needs  # of its queue's cohort
    queue: Node


class WakeupIndex:
    def __init__(self) -> None:
        self.by_cohort: defaultdict[Node, InadmissibleSet[WakeupPoint]] = defaultdict(InadmissibleSet)
        self.stale: dict[Node, None] = {}  # queues whose usage or inadmissible workloads have changed
        self._by_queue: dict[Node, list[WakeupPoint]] = {}

    def replace(self, queue: Node, points: list[WakeupPoint]) -> None:
        assert queue.parent is not None
        siblings = self.by_cohort[queue.parent]
        for point in self._by_queue.get(queue, ()):
            siblings.remove(point)
        self._by_queue[queue] = points
        for point in points:
            siblings.add(point)
