"""Which workload of each queue takes its turn in a round."""

from sluiceway.api import conditions
from sluiceway.core import pending_reasons
from sluiceway.core.pending import wakeup
from sluiceway.core.state import cluster_state, cohort_trees, pending_queue, queues, workload_state


def of_round(world: cluster_state.State, tree: cohort_trees.Tree) -> dict[queues.Queue, workload_state.Entry]:
    if world.admission_blocked:
        return {}
    # Preemptors whose hold was lost go before their victims can take the quota back.
    resuming = {queue: queue.resuming.pop(next(iter(queue.resuming))) for queue in tree.lively if queue.resuming}
    if resuming := {queue: entry for queue, entry in resuming.items() if entry.group and not queue.halted}:
        return resuming
    if tree.sweep_due:
        return {queue: group.members[0] for queue in tree.lively if (group := _ahead_of_parked(world, tree, queue))}
    groups = {queue: group for queue in tree.lively if (group := _first(world, tree, queue, idle_turns=False))}
    if len(groups) > 1:
        groups = {queue: group for queue in tree.lively if (group := _first(world, tree, queue, idle_turns=True))}
    for queue in [queue for queue in tree.lively if queue not in groups]:
        queue.line.end_sweep()
        del tree.lively[queue]
    return {queue: queue.line.take_turn(group) for queue, group in groups.items()}


def _ahead_of_parked(
    world: cluster_state.State, tree: cohort_trees.Tree, queue: queues.Queue
) -> pending_queue.Group | None:
    """As in Kueue, a strict head and a victim that has just stopped are tried before the parked are woken."""
    if not any(lane.active for lane in queue.line.lanes.values()):
        return None
    first = _first(world, tree, queue, idle_turns=False)
    if first is None or queue.strict:
        return first
    entry = first.members[0]
    return first if entry.wait is pending_reasons.NOT_TRIED and entry.record.holds(conditions.EVICTED) else None


def _first(
    world: cluster_state.State, tree: cohort_trees.Tree, queue: queues.Queue, *, idle_turns: bool
) -> pending_queue.Group | None:
    if not queue.line.lanes or queue.halted:
        return None
    within = wakeup.Reach(world, tree, queue)
    firsts = [group for lane in queue.line.lanes.values() if (group := lane.head(within, idle_turns=idle_turns))]
    first = min(firsts, key=lambda group: rank(world, queue, group.lane.local, group.order), default=None)
    if first and queue.strict and any(hold.entry.order < first.order for hold in queue.holds.values()):
        return None
    return first


def rank(
    world: cluster_state.State, queue: queues.Queue, local: str, order: workload_state.Order
) -> tuple[float, workload_state.Order]:
    """The place in line. With admission fair sharing, a LocalQueue's recent usage comes before priority."""
    return world.recent_usage(local) if queue.orders_by_usage else 0.0, order
