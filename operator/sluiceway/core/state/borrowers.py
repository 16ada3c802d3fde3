"""Who borrows in a cohort tree: by share within each cohort, and what their workloads hold, by priority."""

from collections import defaultdict

from sluiceway.core.quota import dominant_share, quota_tree, tree_usage
from sluiceway.core.state import ranking, totals

ByPriority = dict[int, quota_tree.Usage]


class Borrowers:
    def __init__(self) -> None:
        self.by_share: defaultdict[
            quota_tree.Node, ranking.Ranking[tuple[dominant_share.Share, int], quota_tree.Node]
        ] = defaultdict(ranking.Ranking)
        self.held: ByPriority = {}
        self.held_by: dict[quota_tree.Node, ByPriority] = {}

    def update(self, usage: tree_usage.TreeUsage, queue: quota_tree.Node, held: ByPriority) -> None:
        """Follow a change in what one queue uses."""
        for node in queue.lineage():
            if node.parent:
                borrowed = usage.borrowed(node)
                key = (dominant_share.of_borrowed(node, borrowed), node.position) if borrowed else None
                self.by_share[node.parent].put(node, key)
        self._count(self.held_by.pop(queue, {}), -1)
        if queue.parent and queue in self.by_share[queue.parent].keys:
            self.held_by[queue] = {priority: dict(each) for priority, each in held.items()}
            self._count(held, 1)

    def highest_share(self, cohort: quota_tree.Node, besides: quota_tree.Node | None = None) -> dominant_share.Share:
        top = self.by_share[cohort].ascending[:-3:-1]
        return next((share for (share, _), child in top if child is not besides), dominant_share.NONE)

    def _count(self, held: ByPriority, sign: int) -> None:
        for priority, usage in held.items():
            total = self.held.setdefault(priority, {})
            totals.bump_all(total, usage, sign)
            if not total:
                del self.held[priority]
