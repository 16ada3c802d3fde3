"""Which workload of each queue takes its turn in a round."""

from sluiceway.api import conditions
from sluiceway.core import pending_reasons
from sluiceway.core.pending import wakeup
from sluiceway.core.state import cluster_state, cohort_trees, pending_queue, queues, workload_state


def of_cycle(
    state: cluster_state.ClusterState, tree: cohort_trees.CohortTree
) -> dict[queues.ClusterQueueState, workload_state.WorkloadState]:
    if state.admission_blocked:
        return {}
    # Preemptors whose hold was lost go before their victims can take the quota back.
    resuming = {queue: queue.resuming.pop(next(iter(queue.resuming))) for queue in tree.dirty_queues if queue.resuming}
    if resuming := {
        queue: workload for queue, workload in resuming.items() if workload.equivalence_class and not queue.halted
    }:
        return resuming
    if tree.sweep_due:
        return {
            queue: group.members[0] for queue in tree.dirty_queues if (group := _ahead_of_parked(state, tree, queue))
        }
    groups = {queue: group for queue in tree.dirty_queues if (group := _first(state, tree, queue, idle_turns=False))}
    if len(groups) > 1:
        groups = {queue: group for queue in tree.dirty_queues if (group := _first(state, tree, queue, idle_turns=True))}
    for queue in [queue for queue in tree.dirty_queues if queue not in groups]:
        queue.pending.end_sweep()
        del tree.dirty_queues[queue]
    return {queue: queue.pending.take_turn(group) for queue, group in groups.items()}


def _ahead_of_parked(
    state: cluster_state.ClusterState, tree: cohort_trees.CohortTree, queue: queues.ClusterQueueState
) -> pending_queue.EquivalenceClass | None:
    """As in Kueue, a strict head and a victim that has just stopped are tried before the parked are woken."""
    if not any(lane.active for lane in queue.pending.lanes.values()):
        return None
    first = _first(state, tree, queue, idle_turns=False)
    if first is None or queue.strict:
        return first
    workload = first.members[0]
    return (
        first
        if workload.pending_reason is pending_reasons.NOT_TRIED and workload.record.is_true(conditions.EVICTED)
        else None
    )


def _first(
    state: cluster_state.ClusterState,
    tree: cohort_trees.CohortTree,
    queue: queues.ClusterQueueState,
    *,
    idle_turns: bool,
) -> pending_queue.EquivalenceClass | None:
    if not queue.pending.lanes or queue.halted:
        return None
    within = wakeup.Reach(state, tree, queue)
    firsts = [group for lane in queue.pending.lanes.values() if (group := lane.head(within, idle_turns=idle_turns))]
    first = min(firsts, key=lambda group: rank(state, queue, group.lane.local, group.order), default=None)
    if first and queue.strict and any(held.workload.order < first.order for held in queue.held_quota.values()):
        return None
    return first


def rank(
    state: cluster_state.ClusterState, queue: queues.ClusterQueueState, local: str, order: workload_state.Order
) -> tuple[float, workload_state.Order]:
    """The place in line. With admission fair sharing, a LocalQueue's recent usage comes before priority."""
    return state.recent_usage(local) if queue.orders_by_usage else 0.0, order
