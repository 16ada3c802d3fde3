"""Giving every workload that is left pending its reason, once a tree has come to rest."""

from sluiceway.core import pending_reasons
from sluiceway.core.flavors import usable_flavors
from sluiceway.core.pending import queue_order, upper_bound
from sluiceway.core.pending_reasons import PendingReason
from sluiceway.core.policy import limits
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import accounting

AT_A_TIME = 300
STEPS_EACH = 4


def advance(state: ClusterState, tree: CohortTree) -> bool:
    """Deal with some hundreds of workloads. False once all have their reasons."""
    cycle, done = tree.cycle, 0
    for queue in list(cycle.unexplained):
        pending, halted, head = queue.pending, queue.halted, queue_order.active_head(queue)
        if head and head.equivalence_class and head.uid in cycle.scans:
            # It fits, and loses every cycle. Those behind it that might fit get no turn.
            attainable = upper_bound.UpperBound(queue, state.clock()).attainable
            behind = [each for sub_queue in pending.sub_queues.values() for each in sub_queue.awaiting_turn(attainable)]
            for eq_class in (head.equivalence_class, *behind):
                pending.activate(eq_class)  # or a later pass could skip it, and leave this reason standing
                pending.set_reason(eq_class, pending_reasons.HELD_IN_COHORT)
        for workload in (head, pending.explained_head):
            if workload and workload.equivalence_class and workload.equivalence_class.sub_queue.owner is pending:
                pending.unexplained[workload.uid] = workload
        pending.explained_head, pending.untouched = head, False
        while pending.unexplained:
            if done >= AT_A_TIME:
                return True
            _, workload = pending.unexplained.popitem()
            accounting.set_reason(state, workload, halted or _reason(queue, workload, head, state.admission_blocked))
            tree.effort.queues += STEPS_EACH
            done += 1
        del cycle.unexplained[queue]
    return False


def _reason(
    queue: ClusterQueueState, workload: WorkloadState, head: WorkloadState | None, admission_blocked: bool
) -> PendingReason:
    eq_class, requests = workload.equivalence_class, workload.requests
    assert eq_class is not None and requests is not None
    has_turns = not admission_blocked and (workload is head or not queue.strict)
    if eq_class.pending_reason and (eq_class.inadmissible or has_turns):
        return eq_class.pending_reason
    usable = usable_flavors.of(queue, requests)
    if never := usable.never or limits.never_allowed(queue, requests, usable.least):
        return never
    if admission_blocked:
        return pending_reasons.PODS_NOT_READY
    return pending_reasons.behind_head(queue.name) if queue.strict else pending_reasons.HELD_IN_COHORT
