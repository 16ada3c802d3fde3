"""What heads that cannot preempt keep from the later heads of a cycle, as they might not get it back."""

from sluiceway.core.flavors.flavor_assignment import Mode
from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.quota.tree_usage import TreeUsage
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state.queues import ClusterQueueState, CohortTree


class KeptQuota:
    def __init__(self, tree: CohortTree) -> None:
        self._tree = tree
        self._kept: list[tuple[ClusterQueueState, Usage]] = []
        self._trial: TreeUsage | None = None

    def planned(self) -> TreeUsage:
        """The tree's planned usage, with what has been kept."""
        if self._trial is None:
            self._trial = self._tree.planned.trial()
            for queue, usage in self._kept:
                self._trial.add(queue, usage)
        return self._trial

    def usage_changed(self) -> None:
        self._trial = None

    def keep_for(self, failed: Nomination) -> None:
        queue, assignment = failed.queue, failed.assignment
        if assignment.mode is Mode.NO_FIT or queue.spec.preemption.reclaim_within_cohort == "Any":
            return
        planned, kept = self.planned(), {}
        for pair, amount in assignment.usage.items():
            limit = queue.borrowing_limits.get(pair) if assignment.borrow_level else 0
            kept[pair] = amount if limit is None else max(0, min(amount, planned.unused(queue, pair) + limit))
        planned.add(queue, kept)
        self._kept.append((queue, kept))
