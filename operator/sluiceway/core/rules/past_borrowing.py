"""Fair share over time: what a queue or cohort has borrowed lately is its handicap while it borrows.

A day's borrowing is its usage beyond the present nominal quota. The days are averaged, the earlier ones counting for
less.
"""

from collections.abc import Iterator

from sluiceway.api import days
from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.quota_tree import FlavorResource, Node
from sluiceway.core.state import totals
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, CohortTree, QueueRule
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.usage import tally

_ByDay = dict[tuple[FlavorResource, int], int]


class PastBorrowing(QueueRule):
    def __init__(self, state: ClusterState, tree: CohortTree) -> None:
        self._state = state
        self._tree = tree
        self._queues = [queue for queue in tree.queues if queue.policy.past_borrowing]
        self._longest: dict[Node, ClusterQueueState] = {}  # of the queues below each node, who remembers longest
        for queue in sorted(self._queues, key=lambda queue: queue.policy.half_life):
            self._longest |= {node: queue for node in queue.lineage() if node.parent}
        self._used: dict[Node, _ByDay] = {node: {} for node in self._longest}
        self._until = 0  # the time up to which usage is counted
        self._outdated: dict[ClusterQueueState, int] = {}  # and from which day on

    def usage_changed(self, queue: ClusterQueueState, workload: WorkloadState | None, since: int) -> None:
        if queue in self._used:
            self._outdate(queue, days.of(since))

    def catch_up(self, now: float) -> Iterator[WorkloadState | None]:
        until = tally.period_end(now)
        if until != self._until:
            first = days.of(until) if days.of(until) == days.of(self._until) else 0
            self._until = until
            for queue in self._queues:
                self._outdate(queue, first)
        while self._outdated:
            queue, first = self._outdated.popitem()
            if queue in self._used:
                self._count(queue, first)
            yield None
        if self._tree.with_pending and any(self._tree.actual[self._tree.root].values()):
            self._state.look_again(self._queues[0], until + 1)

    def _outdate(self, queue: ClusterQueueState, first_day: int) -> None:
        self._outdated[queue] = min(first_day, self._outdated.get(queue, first_day))

    def _count(self, queue: ClusterQueueState, first_day: int) -> None:
        assert queue.ledger is not None
        change = {key: -amount for key, amount in self._used[queue].items() if key[1] >= first_day}
        first_day = max(first_day, queue.policy.remembers_from(days.of(self._until)))
        for account in queue.ledger.of_queue(queue.name):
            for series, first, amounts in account.by_day(queue.name, first_day, self._until):
                self._tree.effort.queues += 1 + len(amounts) // 8
                for day, amount in enumerate(amounts, first):
                    totals.bump(change, ((series.flavor, series.resource), day), amount)
        for node in queue.lineage():
            if node.parent:
                totals.bump_all(self._used[node], change, 1)
                node.handicap = self._average(node)
                self._tree.effort.queues += 1 + len(self._used[node]) // 8
        self._tree.share_moved(queue)

    def _average(self, node: Node) -> float:
        policy = self._longest[node].policy
        today, so_far = divmod(self._until, days.SECONDS)
        first = policy.remembers_from(today)
        weights = tally.weights(first, today, policy.half_life)
        seconds = sum(weights[:-1]) * days.SECONDS + so_far
        borrowed: dict[FlavorResource, float] = {}
        for (pair, day), amount in sorted(self._used[node].items()):
            if pair in node.subtree and first <= day <= today:
                beyond = amount - node.subtree[pair] * (so_far if day == today else days.SECONDS)
                borrowed[pair] = borrowed.get(pair, 0.0) + max(0, beyond) * weights[day - first] / seconds
        return dominant_share.thousandths(node, borrowed)
