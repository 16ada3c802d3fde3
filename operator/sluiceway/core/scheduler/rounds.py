"""Serving the heads of one round, one after the other."""

from sluiceway.core.flavors.flavor_assignment import Scan
from sluiceway.core.preemption import candidates
from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.scheduler import decisions
from sluiceway.core.scheduler.kept_quota import KeptQuota
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.workload_state import WorkloadState


class Round:
    """`scans` hears where each head that loses is to go on among its flavors."""

    def __init__(self, state: ClusterState, tree: CohortTree, scans: dict[WorkloadState, Scan]) -> None:
        self._state = state
        self._tree = tree
        self._scans = scans
        self._ceilings: dict[ClusterQueueState, Usage] = {}
        self._preempted = False
        self.kept = KeptQuota(tree)
        self.started = False  # a head is admitted, or preempting
        self.admitted = False
        self.is_busy = False  # one that may use more than idle quota has started

    def serve(self, head: Nomination, *, fresh: bool = False) -> None:
        """A `fresh` head was nominated after all earlier ones had been served."""
        head.queue.preemption_skips = 0
        self._scans.pop(head.workload, None)
        if not head.succeeds:
            self.kept.keep_for(head)
        elif self._state.admission_blocked or not self.has_room_for(head):
            self._lose(head)
        elif not head.victims:
            decisions.admit(self._state, head, head.assignment)
            self.admitted = True
            self._note_start(head)
        elif fresh or not self._preempted or not head.has_needless_victim(self.kept.planned()):
            decisions.preempt(self._state, head)
            self._preempted = True
            self._note_start(head)

    def has_room_for(self, head: Nomination) -> bool:
        return head.still_fits(self.kept.planned(), self.kept.places())

    def end(self, *, some_failed: bool = False) -> None:
        """If nothing has changed, those that lost would lose again. Their queues go on with what is left for them."""
        cycle = self._tree.cycle
        if self.started:
            cycle.clear_ceilings()
        elif not some_failed:
            for queue, ceilings in self._ceilings.items():
                cycle.ceilings[queue] = cycle.ceilings.get(queue, {}) | ceilings
                cycle.unexplained[queue] = None

    def _note_start(self, head: Nomination) -> None:
        self.started = True
        self.is_busy |= not head.workload.standing.idle_only
        self.kept.usage_changed()

    def _lose(self, head: Nomination) -> None:
        queue = head.queue
        queue.preemption_skips = int(bool(head.victims))
        self._scans[head.workload] = head.assignment.resume_at
        if head.nodes and head.nodes.wants_room:
            self._state.room_waiters[queue] = None
        left = candidates.without(self.kept.planned(), head.victims)
        ceilings = {}
        for pair, amount in head.assignment.usage.items():
            if amount > max(0, left.available(queue, pair)):
                ceilings[pair] = max(0, left.available(queue, pair), min(amount - 1, left.unused(queue, pair)))
        # It has lost a place on nodes if no quota is short. A smaller one may find another.
        self._ceilings[queue] = ceilings or {pair: amount - 1 for pair, amount in head.assignment.usage.items()}
