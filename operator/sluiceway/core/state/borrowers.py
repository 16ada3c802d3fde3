"""Who borrows in a cohort tree: by share within each cohort, and what their workloads hold, by priority."""

from collections import defaultdict

from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.dominant_share import Share
from sluiceway.core.quota.quota_tree import Node, Usage
from sluiceway.core.quota.tree_usage import TreeUsage
from sluiceway.core.state import ranking, totals

ByPriority = dict[int, Usage]
ByShare = ranking.Ranking[tuple[Share, int], Node]


class Borrowers:
    def __init__(self) -> None:
        self.by_share: defaultdict[Node, ByShare] = defaultdict(ranking.Ranking)
        self.by_margin: defaultdict[Node, defaultdict[int, ByShare]] = defaultdict(lambda: defaultdict(ranking.Ranking))
        # The highest share that each could be left with by giving up one workload.
        self.by_final_share: defaultdict[Node, ByShare] = defaultdict(ranking.Ranking)
        self.held: ByPriority = {}
        self.held_by: dict[Node, ByPriority] = {}

    def update(self, usage: TreeUsage, queue: Node, held: ByPriority, smallest: Usage | None) -> None:
        """Follow a change in what one queue uses. Shares are kept only given its `smallest` workload."""
        if smallest is not None:
            for node in queue.lineage():
                self._rank(node, usage.borrowed(node), smallest if node is queue else {})
        self._count(self.held_by.pop(queue, {}), -1)
        if usage.borrowed(queue):
            self.held_by[queue] = {priority: dict(amounts) for priority, amounts in held.items()}
            self._count(held, 1)

    def _rank(self, node: Node, borrowed: Usage, smallest: Usage) -> None:
        if node.parent is None:
            return
        key = (dominant_share.of_borrowed(node, borrowed), node.position) if borrowed else None
        self.by_share[node.parent].put(node, key)
        for other in self.by_margin[node.parent].values():
            other.put(node, None)
        self.by_margin[node.parent][node.margin].put(node, key)
        final = dominant_share.without(node, borrowed, smallest)
        self.by_final_share[node.parent].put(node, (final, node.position) if borrowed else None)

    def _count(self, held: ByPriority, sign: int) -> None:
        for priority, usage in held.items():
            total = self.held.setdefault(priority, {})
            totals.bump_all(total, usage, sign)
            if not total:
                del self.held[priority]


def highest(children: ByShare, besides: Node | None = None) -> Share | None:
    return next((share for (share, _), child in children.ascending[:-3:-1] if child is not besides), None)
