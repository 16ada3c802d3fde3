"""Giving every workload that is left in line its reason, once a tree has come to rest."""

from sluiceway.core import pending_reasons
from sluiceway.core.flavors import usable_flavors
from sluiceway.core.pending import wakeup
from sluiceway.core.policy import limits
from sluiceway.core.scheduler import heads
from sluiceway.core.state import cluster_state, cohort_trees, queues, workload_state
from sluiceway.core.sync import accounting


def hand_out(state: cluster_state.ClusterState, tree: cohort_trees.CohortTree, limit: int) -> int:
    """Returns how many workloads were looked at, which is less than the limit once all have been."""
    done = 0
    for queue in list(tree.unexplained):
        line, halted, head = queue.pending, queue.halted, _head(state, queue)
        if head and head.equivalence_class and head.uid in tree.scans:
            # It fits, and loses every round. Those behind it that might fit get no turn.
            within = wakeup.Reach(state, tree, queue)
            for group in [head.equivalence_class, *line.awaiting_turn(within)]:
                line.explain(group, pending_reasons.HELD_IN_COHORT)
        for workload in (head, line.explained_head):
            if workload and workload.equivalence_class and workload.equivalence_class.lane.line is line:
                line.unexplained[workload.uid] = workload
        line.explained_head = head
        while line.unexplained:
            if done >= limit:
                return done
            _, workload = line.unexplained.popitem()
            accounting.set_reason(state, workload, halted or _reason(state, queue, workload, head))
            done += workload is not head
        del tree.unexplained[queue]
    return min(done, limit - 1)


def _head(state: cluster_state.ClusterState, queue: queues.ClusterQueueState) -> workload_state.WorkloadState | None:
    firsts = [lane.active[0] for lane in queue.pending.lanes.values() if lane.active]
    first = min(firsts, key=lambda group: heads.rank(state, queue, group.lane.local, group.order), default=None)
    if first is None or any(held.workload.order < first.order for held in queue.held_quota.values() if queue.strict):
        return None
    return first.members[0]


def _reason(
    state: cluster_state.ClusterState,
    queue: queues.ClusterQueueState,
    workload: workload_state.WorkloadState,
    head: workload_state.WorkloadState | None,
) -> pending_reasons.PendingReason:
    group, requests = workload.equivalence_class, workload.requests
    assert group is not None and requests is not None
    if group.pending_reason and (
        group.parked or (not state.admission_blocked and (workload is head or not queue.strict))
    ):
        return group.pending_reason
    plan = usable_flavors.of(queue, requests, ignore_uncovered=state.ignores_uncovered)
    if never := plan.never or limits.never_allowed(queue, requests, plan.least):
        return never
    if state.admission_blocked:
        return pending_reasons.PODS_NOT_READY
    return pending_reasons.behind_head(queue.name) if queue.strict else pending_reasons.HELD_IN_COHORT
