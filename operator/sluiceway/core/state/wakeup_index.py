"""The waiting workloads of a large cohort tree that could be the first of their queue to start."""

from collections import defaultdict
from typing import NamedTuple

from sluiceway.core.quota.dominant_share import Share
from sluiceway.core.quota.quota_tree import Node
from sluiceway.core.state.pending_queue import Order
from sluiceway.core.state.waiting_set import Needs, WaitingSet


class WakeupPoint(NamedTuple):
    order: tuple[bool, Share, Order]  # whether it borrows, and the rest of the best place that it could have in a round
    needs: Needs  # of its queue's cohort
    queue: Node


class WakeupIndex:
    def __init__(self) -> None:
        # By cohort, and whether the queues are strict.
        self.sets: defaultdict[tuple[Node, bool], WaitingSet[WakeupPoint]] = defaultdict(WaitingSet)
        self.stale: dict[Node, None] = {}  # queues whose usage or waiting workloads have changed
        self._by_queue: dict[Node, list[WakeupPoint]] = {}

    def replace(self, queue: Node, points: list[WakeupPoint], *, strict: bool) -> None:
        assert queue.parent is not None
        siblings = self.sets[queue.parent, strict]
        for point in self._by_queue.get(queue, ()):
            siblings.remove(point)
        self._by_queue[queue] = points
        for point in points:
            siblings.add(point)
