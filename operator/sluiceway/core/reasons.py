"""Giving every workload that is left in line its reason, once a tree has come to rest."""

from sluiceway.core import entries, heads, limits, placement, plans, queues, reach, state, trees, waits


def hand_out(world: state.State, tree: trees.Tree, limit: int) -> int:
    """Returns how many workloads were looked at, which is less than the limit once all have been."""
    done = 0
    for queue in list(tree.unexplained):
        line, halted, head = queue.line, queue.halted, _head(world, queue)
        if head and head.group and head.uid in tree.scans:
            # It fits, and loses every round. Those behind it that might fit get no turn.
            within = reach.Reach(world, tree, queue)
            for group in [head.group, *line.awaiting_turn(within)]:
                line.explain(group, waits.HELD_IN_COHORT)
        for entry in (head, line.explained_head):
            if entry and entry.group and entry.group.lane.line is line:
                line.unexplained[entry.uid] = entry
        line.explained_head = head
        while line.unexplained:
            if done >= limit:
                return done
            _, entry = line.unexplained.popitem()
            placement.explain(world, entry, halted or _reason(world, queue, entry, head))
            done += entry is not head
        del tree.unexplained[queue]
    return min(done, limit - 1)


def _head(world: state.State, queue: queues.Queue) -> entries.Entry | None:
    firsts = [lane.active[0] for lane in queue.line.lanes.values() if lane.active]
    first = min(firsts, key=lambda group: heads.rank(world, queue, group.lane.local, group.order), default=None)
    if first is None or any(hold.entry.order < first.order for hold in queue.holds.values() if queue.strict):
        return None
    return first.members[0]


def _reason(world: state.State, queue: queues.Queue, entry: entries.Entry, head: entries.Entry | None) -> waits.Wait:
    group, demand = entry.group, entry.demand
    assert group is not None and demand is not None
    if group.wait and (group.parked or (not world.admission_blocked and (entry is head or not queue.strict))):
        return group.wait
    plan = plans.of(queue, demand, ignore_uncovered=world.ignores_uncovered)
    if never := plan.never or limits.never_allowed(queue, demand, plan.least):
        return never
    if world.admission_blocked:
        return waits.PODS_NOT_READY
    return waits.behind_head(queue.name) if queue.strict else waits.HELD_IN_COHORT
