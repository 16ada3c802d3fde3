"""Giving every workload that is left in line its reason, once a tree has come to rest."""

from sluiceway.core import pending_reasons
from sluiceway.core.flavors import usable_flavors
from sluiceway.core.pending import wakeup
from sluiceway.core.policy import limits
from sluiceway.core.scheduler import heads
from sluiceway.core.state import cluster_state, cohort_trees, queues, workload_state
from sluiceway.core.sync import accounting


def hand_out(world: cluster_state.State, tree: cohort_trees.Tree, limit: int) -> int:
    """Returns how many workloads were looked at, which is less than the limit once all have been."""
    done = 0
    for queue in list(tree.unexplained):
        line, halted, head = queue.line, queue.halted, _head(world, queue)
        if head and head.group and head.uid in tree.scans:
            # It fits, and loses every round. Those behind it that might fit get no turn.
            within = wakeup.Reach(world, tree, queue)
            for group in [head.group, *line.awaiting_turn(within)]:
                line.explain(group, pending_reasons.HELD_IN_COHORT)
        for entry in (head, line.explained_head):
            if entry and entry.group and entry.group.lane.line is line:
                line.unexplained[entry.uid] = entry
        line.explained_head = head
        while line.unexplained:
            if done >= limit:
                return done
            _, entry = line.unexplained.popitem()
            accounting.explain(world, entry, halted or _reason(world, queue, entry, head))
            done += entry is not head
        del tree.unexplained[queue]
    return min(done, limit - 1)


def _head(world: cluster_state.State, queue: queues.Queue) -> workload_state.Entry | None:
    firsts = [lane.active[0] for lane in queue.line.lanes.values() if lane.active]
    first = min(firsts, key=lambda group: heads.rank(world, queue, group.lane.local, group.order), default=None)
    if first is None or any(hold.entry.order < first.order for hold in queue.holds.values() if queue.strict):
        return None
    return first.members[0]


def _reason(
    world: cluster_state.State, queue: queues.Queue, entry: workload_state.Entry, head: workload_state.Entry | None
) -> pending_reasons.Wait:
    group, demand = entry.group, entry.demand
    assert group is not None and demand is not None
    if group.wait and (group.parked or (not world.admission_blocked and (entry is head or not queue.strict))):
        return group.wait
    plan = usable_flavors.of(queue, demand, ignore_uncovered=world.ignores_uncovered)
    if never := plan.never or limits.never_allowed(queue, demand, plan.least):
        return never
    if world.admission_blocked:
        return pending_reasons.PODS_NOT_READY
    return pending_reasons.behind_head(queue.name) if queue.strict else pending_reasons.HELD_IN_COHORT
