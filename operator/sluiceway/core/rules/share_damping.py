"""Damping of fair sharing. Shares are never level, and each eviction that levels two of them sets off more.

So a queue or cohort takes from another by share only if its own would be lower even with some percent more usage: the
other's *margin*. That is wider for a while after the other has started a workload. Nobody is kept further below its
share than the margin.
"""

from collections import Counter
from collections.abc import Iterator

from sluiceway.core.quota.quota_tree import Node
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, CohortTree, QueueRule
from sluiceway.core.state.ranking import Ranking
from sluiceway.core.state.workload_state import WorkloadState

MARGIN_PERCENT = 10
GRACE_MARGIN_PERCENT = 25
GRACE_SECONDS = 300


def applies(tree: CohortTree, setting: str) -> bool:
    reclaims = any(queue.spec.preemption.reclaim_within_cohort != "Never" for queue in tree.queues)
    return bool(tree.fair_sharing) and reclaims and (setting == "Always" or (setting == "Auto" and tree.is_large))


class ShareDamping(QueueRule):
    def __init__(self, state: ClusterState, tree: CohortTree) -> None:
        self._state = state
        self._tree = tree
        self._in_grace = Ranking[tuple[float, str], tuple[ClusterQueueState, str]]()
        self._counts = Counter[Node]()
        tree.margins = MARGIN_PERCENT, GRACE_MARGIN_PERCENT
        for member in tree.members:
            member.margin = MARGIN_PERCENT

    def changed(self, queue: ClusterQueueState, workload: WorkloadState, now: float) -> bool:
        charge = workload.charge
        until = charge.reserved_at + GRACE_SECONDS if charge and charge.queue == queue.name else now
        self._set(queue, workload.uid, until if until > now else None)
        return False

    def catch_up(self, now: float) -> Iterator[WorkloadState | None]:
        while self._in_grace.ascending:
            (until, _), (queue, uid) = self._in_grace.ascending[0]
            if until > now:
                if self._tree.with_pending:
                    self._state.look_again(queue, until)
                return
            self._set(queue, uid, None)
            yield None

    def _set(self, queue: ClusterQueueState, uid: str, until: float | None) -> None:
        change = (until is not None) - ((queue, uid) in self._in_grace.keys)
        self._in_grace.put((queue, uid), None if until is None else (until, queue.name + uid))
        if not change:
            return
        for node in queue.lineage():
            self._counts[node] += change
            margin = GRACE_MARGIN_PERCENT if self._counts[node] else MARGIN_PERCENT
            if margin != node.margin:
                node.margin = margin
                self._tree.share_moved(queue)
