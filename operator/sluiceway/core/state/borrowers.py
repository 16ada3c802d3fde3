"""Who borrows in a cohort tree: by share within each cohort, and what their workloads hold, by priority."""

from collections import defaultdict

from sluiceway.core.quota import dominant_share, quota_tree, tree_usage
from sluiceway.core.state import ranking, totals

ByPriority = dict[int, quota_tree.Usage]


_ByShare = defaultdict[quota_tree.Node, ranking.Ranking[tuple[dominant_share.Share, int], quota_tree.Node]]


class Borrowers:
    def __init__(self) -> None:
        self.by_share: _ByShare = defaultdict(ranking.Ranking)
        self.by_final_share: _ByShare = defaultdict(ranking.Ranking)  # the most that losing one workload can leave
        self.held: ByPriority = {}
        self.held_by: dict[quota_tree.Node, ByPriority] = {}

    def update(
        self, usage: tree_usage.TreeUsage, queue: quota_tree.Node, held: ByPriority, smallest: quota_tree.Usage | None
    ) -> None:
        """Follow a change in what one queue uses. Shares are kept only given its `smallest` workload."""
        for node in queue.lineage() if smallest is not None else ():
            if node.parent:
                borrowed, less = usage.borrowed(node), (smallest if node is queue else None) or {}
                final = {
                    pair: amount - less.get(pair, 0) for pair, amount in borrowed.items() if amount > less.get(pair, 0)
                }
                for by, amounts in ((self.by_share, borrowed), (self.by_final_share, final)):
                    by[node.parent].put(
                        node, (dominant_share.of_borrowed(node, amounts), node.position) if borrowed else None
                    )
        self._count(self.held_by.pop(queue, {}), -1)
        if usage.borrowed(queue):
            self.held_by[queue] = {priority: dict(each) for priority, each in held.items()}
            self._count(held, 1)

    def highest_share(
        self, cohort: quota_tree.Node, besides: quota_tree.Node | None = None, *, final: bool
    ) -> dominant_share.Share:
        top = (self.by_final_share if final else self.by_share)[cohort].ascending[:-3:-1]
        return next((share for (share, _), child in top if child is not besides), dominant_share.NONE)

    def _count(self, held: ByPriority, sign: int) -> None:
        for priority, usage in held.items():
            total = self.held.setdefault(priority, {})
            totals.bump_all(total, usage, sign)
            if not total:
                del self.held[priority]
