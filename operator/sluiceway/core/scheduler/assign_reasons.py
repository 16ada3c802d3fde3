"""Why each workload waits, once a tree has come to rest. This decides nothing.

New workloads get their reasons at once. A pass skips those that it cannot help, so their reasons can go out of date:
a *review* then goes over them all, a few at a time, until every reason is the one that a new process would give.
"""

from collections.abc import Iterator

from sluiceway.core import pending_reasons
from sluiceway.core.pending import obstacles
from sluiceway.core.pending.queue_order import Class
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.scheduler import decisions, nominations
from sluiceway.core.scheduler.index import needs
from sluiceway.core.scheduler.index.upper_bound import UpperBound
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import accounting

STEPS_EACH = 4


def advance(state: ClusterState, tree: CohortTree, until: int) -> bool:
    """Work until the effort has reached `until`. False once all have reasons."""
    unexplained = tree.cycle.unexplained
    while unexplained:
        queue = next(reversed(unexplained))
        pending = queue.pending
        head = obstacles.strict_head(queue, state.clock()) if queue.strict else None
        if head is not pending.explained_head:
            for workload in (head, pending.explained_head):
                if workload and workload.equivalence_class and workload.equivalence_class.lane.owner is pending:
                    _explain(state, queue, workload.equivalence_class, head)
                    pending.unexplained[workload.uid] = workload
            pending.explained_head = head
        pending.untouched = False
        while pending.unexplained:
            _, workload = pending.unexplained.popitem()
            accounting.set_reason(state, workload, queue.halted or _reason(state, queue, workload, head))
            tree.effort.queues += STEPS_EACH
            if tree.effort.total >= until:
                return True
        del unexplained[queue]
    if tree.with_pending and tree.cycle.reviewed != tree.cycle.inputs and tree not in state.unreviewed:
        state.unreviewed[tree] = _review(state, tree)
    return False


def review(state: ClusterState, steps: int) -> None:
    """Only trees that are at rest."""
    effort = state.forest.effort
    until = effort.total + steps
    for _ in range(len(state.unreviewed)):
        tree, remainder = state.unreviewed.popitem(last=False)
        if tree.root.tree is not tree:
            continue
        if tree in state.dirty_trees or any(effort.total >= until for _ in remainder):
            state.unreviewed[tree] = remainder
        if tree.cycle.unexplained:
            state.dirty_trees[tree] = None
        if effort.total >= until:
            return


def note_failure(eq_class: Class, failed: Nomination) -> None:
    """As in Kueue, a blocked strict head counts as active, and so does one whose flavors are never all tried."""
    queue = failed.queue
    steps_aside = failed.obstacle is not None and not failed.obstacle.blocks_queue
    active = failed.goes_round or (queue.strict and not steps_aside)
    queue.pending.set_reason(eq_class, failed.pending_reason, active=active)
    if queue.pending.unexplained:
        failed.tree.cycle.unexplained[queue] = None


def _review(state: ClusterState, tree: CohortTree) -> Iterator[None]:
    while tree.cycle.reviewed != tree.cycle.inputs:
        tree.cycle.reviewed = tree.cycle.inputs
        for queue in list(tree.with_pending):
            for eq_class in queue.pending.classes():
                _explain(state, queue, eq_class, queue.pending.explained_head)
                if queue.pending.unexplained:
                    tree.cycle.unexplained[queue] = None
                tree.effort.queues += STEPS_EACH
                yield


def _reason(
    state: ClusterState, queue: ClusterQueueState, workload: WorkloadState, head: WorkloadState | None
) -> PendingReason:
    eq_class = workload.equivalence_class
    assert eq_class is not None
    if eq_class.pending_reason is None:
        _explain(state, queue, eq_class, head)
    reason = eq_class.pending_reason
    assert reason is not None
    if queue.strict and workload is not head and eq_class.shown_active and reason.cause.ends_by_waiting:
        return pending_reasons.behind_head(queue.name)
    return reason


def _explain(state: ClusterState, queue: ClusterQueueState, eq_class: Class, head: WorkloadState | None) -> None:
    now = state.clock()
    first = eq_class.members[0]
    if queue.halted:
        return
    if queue.strict and first is not head:
        obstacle = obstacles.of(queue, first, now)
        if obstacle is None or (obstacle.blocks_queue and obstacle.reason.cause is not Cause.NEVER_FITS):
            queue.pending.set_reason(eq_class, pending_reasons.behind_head(queue.name), active=True)
            return
    bound = UpperBound(queue, now)
    nomination = nominations.at_once(nominations.nominate(queue, first, now, bound=bound))
    decisions.await_change(state, nomination)
    if not nomination.succeeds:
        needs.learn(eq_class, nomination, bound)
        note_failure(eq_class, nomination)
    elif state.admission_blocked:
        queue.pending.set_reason(eq_class, pending_reasons.PODS_NOT_READY, active=True)
    else:
        queue.pending.set_reason(eq_class, pending_reasons.HELD_IN_COHORT, active=True)
