"""Who borrows in a cohort tree: by share within each cohort, and what their workloads hold, by priority."""

from collections import defaultdict

from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.dominant_share import Share
from sluiceway.core.quota.quota_tree import Node, Usage
from sluiceway.core.quota.tree_usage import TreeUsage
from sluiceway.core.state import ranking, totals

ByPriority = dict[int, Usage]
_ByShare = defaultdict[Node, ranking.Ranking[tuple[Share, int], Node]]


class Borrowers:
    def __init__(self, tolerated_percent: int) -> None:
        self._tolerated_percent = tolerated_percent
        self.by_share: _ByShare = defaultdict(ranking.Ranking)
        # For each strategy, the highest share that a preemptor could end with and still take from this node.
        self.by_initial_share: _ByShare = defaultdict(ranking.Ranking)
        self.by_final_share: _ByShare = defaultdict(ranking.Ranking)
        self.held: ByPriority = {}
        self.held_by: dict[Node, ByPriority] = {}

    def update(self, usage: TreeUsage, queue: Node, held: ByPriority, smallest: Usage | None) -> None:
        """Follow a change in what one queue uses. Shares are kept only given its `smallest` workload."""
        for node in queue.lineage() if smallest is not None else ():
            if node.parent:
                borrowed, initial = usage.borrowed(node), self.beyond_tolerance(usage, node)
                final = dominant_share.without(node, borrowed, smallest) if smallest and node is queue else initial
                shares = dominant_share.of_borrowed(node, borrowed), initial, min(final, initial)
                for by, share in zip((self.by_share, self.by_initial_share, self.by_final_share), shares, strict=True):
                    by[node.parent].put(node, (share, node.position) if borrowed else None)
        self._count(self.held_by.pop(queue, {}), -1)
        if usage.borrowed(queue):
            self.held_by[queue] = {priority: dict(each) for priority, each in held.items()}
            self._count(held, 1)

    def beyond_tolerance(self, usage: TreeUsage, node: Node) -> Share:
        """The node's share, were its usage lower by the part that is not worth an eviction."""
        tolerated = {pair: used * self._tolerated_percent // 100 for pair, used in usage[node].items()}
        return dominant_share.without(node, usage.borrowed(node), tolerated)

    def highest_share(self, cohort: Node, besides: Node | None = None, *, final: bool) -> Share:
        top = (self.by_final_share if final else self.by_initial_share)[cohort].ascending[:-3:-1]
        return next((share for (share, _), child in top if child is not besides), dominant_share.NONE)

    def _count(self, held: ByPriority, sign: int) -> None:
        for priority, usage in held.items():
            total = self.held.setdefault(priority, {})
            totals.bump_all(total, usage, sign)
            if not total:
                del self.held[priority]
