"""A quick upper bound on what a waiting workload could get, so that hopeless ones need not be tried."""

from sluiceway.core.flavors import usable_flavors
from sluiceway.core.pending import policy_wakeup
from sluiceway.core.preemption import candidates
from sluiceway.core.quota import quota_tree
from sluiceway.core.state import cluster_state, cohort_trees, inadmissible_set, queues


class Reach:
    """Valid until the tree's usage next changes."""

    def __init__(
        self, state: cluster_state.ClusterState, tree: cohort_trees.CohortTree, queue: queues.ClusterQueueState
    ) -> None:
        self._tree, self._queue, self._fair_sharing = tree, queue, state.config.fair_sharing is not None
        self._clock, policy = state.clock, queue.spec.preemption
        self._preempts = policy.within_cluster_queue != "Never" or policy.reclaim_within_cohort != "Never"
        self._known: dict[tuple[quota_tree.FlavorResource, int], int] = {}

    def __call__(self, pair: quota_tree.FlavorResource, priority: int) -> int:
        key = pair, priority if self._preempts or self._tree.backfill_slots else 0
        if key not in self._known:
            self._known[key] = max(0, self._most(pair, priority))
        return self._known[key]

    def _most(self, pair: quota_tree.FlavorResource, priority: int) -> int:
        if pair[0].startswith(policy_wakeup.MARK):
            return policy_wakeup.most(self._tree, self._queue, pair, priority, self._clock(), self._all_evictable)
        book, queue, policy = self._tree.planned, self._queue, self._queue.spec.preemption
        free = quota_tree.available(book, queue, pair)
        if not self._preempts:
            return free
        own = _evictable(queue, policy.within_cluster_queue, pair, priority)
        if policy.reclaim_within_cohort == "Never" or queue.parent is None:
            return free + own
        if self._fair_sharing or policy.borrow_within_cohort.policy != "Never" or queue.parent.parent:
            return free + own + self._in_other_queues(pair, priority)
        # Here it may take from other queues only to get back its own nominal quota.
        unused = quota_tree.unused(book, queue, pair)
        return own + (free if unused <= free else min(unused, free + self._in_other_queues(pair, priority)))

    def _all_evictable(self, pair: quota_tree.FlavorResource, priority: int) -> int:
        if not self._preempts:
            return 0
        own = _evictable(self._queue, self._queue.spec.preemption.within_cluster_queue, pair, priority)
        return own + self._in_other_queues(pair, priority)

    def _in_other_queues(self, pair: quota_tree.FlavorResource, priority: int) -> int:
        book, policy = self._tree.planned, self._queue.spec.preemption.reclaim_within_cohort
        return sum(
            _evictable(other, policy, pair, priority)
            for other in self._tree.queues
            if other is not self._queue and any(used > other.subtree.get(p, 0) for p, used in book[other].items())
        )


def blockers(plan: usable_flavors.UsableFlavors, priority: int, reach: inadmissible_set.Reach) -> quota_tree.Usage:
    """Amounts of which at least one must come within reach before the plan can succeed."""
    if plan.never:
        return {}
    for pair, amount in usable_flavors.forced_usage(plan.asks, plan.least).items():
        if amount > reach(pair, priority):
            return {pair: amount}
    for ask in plan.asks:
        amounts, found = ask.amounts(plan.least), {}
        for _, flavor in ask.flavors:
            if name := next((name for name in amounts if amounts[name] > reach((flavor, name), priority)), None):
                found[flavor, name] = amounts[name]
        if len(found) == len(ask.flavors):
            return found
    return inadmissible_set.ANYTHING


def _evictable(queue: queues.ClusterQueueState, policy: str, pair: quota_tree.FlavorResource, priority: int) -> int:
    tiers = queue.by_priority.items()
    return sum(tier.usage.get(pair, 0) for level, tier in tiers if candidates.allows(policy, priority, level))
