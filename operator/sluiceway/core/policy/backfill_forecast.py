"""The earliest time at which a blocked workload can start, if everything runs to its limit and nothing else starts."""

import heapq
import math
from collections.abc import Iterator
from operator import itemgetter

from sluiceway.core.flavors import flavor_assignment, usable_flavors
from sluiceway.core.flavors.flavor_assignment import FlavorFit, Mode
from sluiceway.core.policy import limits, node_forecast, run_time
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.state.backfill_state import BackfillSlot, BackfillState
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.workload_state import WorkloadState

_Endings = Iterator[tuple[float, WorkloadState]]

_FITS = FlavorFit(Mode.FIT, 0)


def slot_for(queue: ClusterQueueState, workload: WorkloadState, now: float) -> BackfillSlot | None:
    """None for a workload that does not fit even once everything has ended."""
    tree = queue.tree
    assert tree is not None and tree.backfill is not None
    catch_up(tree, len(tree.backfill.changed_workloads))
    found = _earliest(tree, queue, workload, _by_end(tree, tree.backfill, now), now)
    if found and found.start == math.inf:
        # With no time to go by, it waits for the oldest work, so that nothing which starts later can delay it.
        found = _earliest(tree, queue, workload, _by_age(tree, tree.backfill), now)
    return found


def _earliest(
    tree: CohortTree, queue: ClusterQueueState, workload: WorkloadState, endings: _Endings, now: float
) -> BackfillSlot | None:
    assert workload.requests is not None
    usable, then = usable_flavors.of(queue, workload.requests), tree.planned.trial()
    rooms = {scope: limits.room(queue, scope) for scope in limits.scopes(queue, workload)}
    wanted = limits.wanted(workload.requests, usable.least) if rooms else {}
    short: Usage = {}  # nothing changes until one of these amounts has been given back
    start, gone = now, set[WorkloadState]()
    nodes = node_forecast.NodeForecast(queue, usable) if usable.demands else None
    on_nodes = nodes.judge if nodes else None

    def judge(pair: FlavorResource, amount: int) -> FlavorFit:
        tree.effort.flavors += 1
        if amount and (missing := amount - then.available(queue, pair)) > 0:
            short[pair] = min(missing, short.get(pair, missing))
            return flavor_assignment.NO_FIT
        return _FITS

    def give_back(holder: WorkloadState) -> None:
        tree.effort.candidates += 1
        gone.add(holder)
        holding = holder.held_quota or holder.charge
        assert holding is not None
        if not holder.displaced_by:  # a victim is gone from the planned usage already
            then.add(tree.by_name[holding.queue], holding.usage, -1)
            if nodes:
                nodes.give_back(holder)
            for pair in short:
                short[pair] -= holding.usage.get(pair, 0)
        for scope, room in rooms.items() if holding.queue == queue.name else ():
            if limits.covers(scope, holder):
                limits.take(room, limits.held_by(holder), -1)

    assignment = flavor_assignment.assign(queue, usable, usable.least, judge, None, on_nodes)
    while assignment.mode is not Mode.FIT or any(limits.lacking(room, wanted) is not None for room in rooms.values()):
        hopeless = assignment.mode is not Mode.FIT and not short and not (nodes and nodes.lacks_room)
        if hopeless or (ending := next(endings, None)) is None:
            return None
        start = max(start, ending[0])
        give_back(ending[1])
        if assignment.mode is not Mode.FIT and (min(short.values(), default=1) <= 0 or (nodes and nodes.may_have_room)):
            short.clear()
            assignment = flavor_assignment.assign(queue, usable, usable.least, judge, None, on_nodes)
    for end, holder in endings if gone and start < math.inf else ():
        if end > start:
            break
        give_back(holder)
    then.add(queue, assignment.usage)
    for room in rooms.values():
        limits.take(room, wanted)
    lenders = [
        node.name
        for node in then
        if not node.children and any(then.unused(node, p) > max(0, tree.planned.unused(node, p)) for p in then[node])
    ]
    spare = nodes.spare_beside(assignment) if nodes else {}
    return BackfillSlot(workload, queue, start, assignment.usage, then, rooms, gone, [queue.name, *lenders], spare)


def _by_end(tree: CohortTree, known: BackfillState, now: float) -> _Endings:
    moving = [(held.queue, held.workload) for held in tree.held_quota.values()]
    moving += [(workload.charge.queue, workload) for workload in known.end_moves if workload.charge]
    ends = sorted(((run_time.end(tree.by_name[queue], each, now), each) for queue, each in moving), key=itemgetter(0))
    fixed = ((end, workload) for (end, _), workload in known.by_end.ascending)
    return heapq.merge(ends, fixed, key=itemgetter(0)) if ends else fixed


def _by_age(tree: CohortTree, known: BackfillState) -> _Endings:
    yield from ((math.inf, workload) for _, workload in known.by_age.ascending)
    yield from ((math.inf, held.workload) for held in tree.held_quota.values())


def catch_up(tree: CohortTree, most: int) -> bool:
    """Put this many of the workloads that have changed in their places. True if others are left."""
    if (known := tree.backfill) is None:
        return False
    for _ in range(min(most, len(known.changed_workloads))):
        workload = known.changed_workloads.popitem()[0]
        tree.effort.candidates += 1
        charge, end = workload.charge, None
        known.end_moves.pop(workload, None)
        if charge is None or charge.queue not in tree.by_name:
            charge = None
        elif charge.admitted_at is None or workload.evicted:
            known.end_moves[workload] = None
        else:
            end = run_time.end(tree.by_name[charge.queue], workload, charge.admitted_at), workload.uid
        known.by_end.put(workload, end)
        known.by_age.put(workload, (charge.reserved_at, *workload.order) if charge else None)
    return bool(known.changed_workloads)
