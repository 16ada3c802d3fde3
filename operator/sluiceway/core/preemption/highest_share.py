"""Fair sharing's choice of the next queue to take from: always descend into the child with the highest share."""

import bisect
import heapq
from collections.abc import Callable
from typing import Any

from sluiceway.core.preemption import victim_order
from sluiceway.core.preemption.candidates import Search, Victim
from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.dominant_share import Share
from sluiceway.core.quota.quota_tree import Node
from sluiceway.core.state.queues import ClusterQueueState


class _Children:
    """One cohort's children by share. They are taken from the tree's ranking only as far as the search gets."""

    def __init__(self, ranked: list[tuple[tuple[Share, int], Node]]) -> None:
        self.ranked, self.unseen = ranked, len(ranked)
        self.heap: list[tuple[int, float, Any, int, Share, Node]] = []


class Descent:
    """`first` gives a queue's next candidate.

    With `above_own`, shares below the preemptor's side are left alone. So are those above it, unless that side
    `may_take` from any of them.
    """

    def __init__(
        self,
        search: Search,
        first: Callable[[ClusterQueueState], Victim | None],
        changed: set[Node],
        *,
        above_own: bool,
        may_take: Callable[[Node], bool],
    ) -> None:
        self._search = search
        self._first = first
        self._above_own = above_own
        self._may_take = may_take
        self._own_side = {node.parent: node for node in search.queue.lineage()}
        self._changed = changed | set(self._own_side.values())  # their shares are no longer those of the ranking
        self._cohorts: dict[Node, _Children] = {}

    def next_queue(self) -> ClusterQueueState | None:
        return self._below(self._search.tree.root)

    def moved(self, queue: ClusterQueueState) -> None:
        """The queue that was just chosen has another share or first candidate now."""
        for node in queue.lineage():
            if node.parent:
                heapq.heappop(self._cohorts[node.parent].heap)
                self._push(self._cohorts[node.parent], node)

    def _below(self, node: Node) -> ClusterQueueState | None:
        if isinstance(node, ClusterQueueState):
            return node if self._first(node) else None
        children = self._cohorts.get(node) or self._open(node)
        heap, ranked, own = children.heap, children.ranked, self._own_side.get(node)
        floor = dominant_share.share(self._search.trial, own) if own and self._above_own else dominant_share.NONE
        while True:
            while children.unseen:
                (share, _), child = ranked[children.unseen - 1]
                if share < floor or (heap and share < heap[0][4]):
                    break
                children.unseen -= 1
                if child not in self._changed:
                    self._push(children, child, share)
            if not heap or heap[0][4] < floor:
                return None
            if found := self._below(heap[0][5]):
                return found
            heapq.heappop(heap)

    def _open(self, cohort: Node) -> _Children:
        children = self._cohorts[cohort] = _Children(self._search.tree.borrowers.by_share[cohort].ascending)
        own = self._own_side.get(cohort)
        if self._above_own and own and not self._may_take(own):
            share = dominant_share.share(self._search.trial, own)
            children.unseen = bisect.bisect_right(children.ranked, share, key=lambda ranked: ranked[0][0])
        for child in self._changed:
            if child.parent is cohort:
                self._push(children, child)
        return children

    def _push(self, children: _Children, child: Node, share: Share | None = None) -> None:
        search = self._search
        tie: tuple[object, ...] = ()
        search.tree.effort.queues += 1
        if share is None:
            borrowed = search.trial.borrowed(child)
            if not borrowed and self._own_side.get(child.parent) is not child:
                return
            share = dominant_share.of_borrowed(child, borrowed)
        # Among equal shares a cohort goes first, and queues go by their first candidates.
        if isinstance(child, ClusterQueueState):
            if (first := self._first(child)) is None:
                return
            tie = victim_order.between_queues(first.workload, own_queue=child is search.queue)
        heapq.heappush(children.heap, (-share.infinite, -share.ratio, tie, child.position, share, child))
