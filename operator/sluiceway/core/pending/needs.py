"""What must become attainable before a workload that did not fit is worth another try."""

from collections.abc import Collection, Iterator
from typing import Any

from sluiceway.core.flavors import placed_flavors, usable_flavors
from sluiceway.core.pending import upper_bound
from sluiceway.core.policy import budgets, limits, run_time
from sluiceway.core.preemption import candidates
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.requests.group_requests import GroupRequest, UsableFlavors
from sluiceway.core.state.inadmissible_set import Needs
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState


def under_limits(queue: ClusterQueueState, workload: WorkloadState) -> Needs:
    """The limit that it is at. Where a backfill slot keeps the room, any will do."""
    assert workload.requests is not None
    amounts = limits.wanted(workload.requests, usable_flavors.of(queue, workload.requests).least)
    lacking = {scope: limits.lacking(limits.room(queue, scope), amounts) for scope in limits.scopes(queue, workload)}
    scope = max(lacking, key=lambda scope: lacking[scope] is not None)
    name = lacking[scope] or limits.WORKLOADS
    return Needs({upper_bound.LimitRoom(scope, name): amounts[name]})


def of_budget(shortfall: budgets.Shortfall) -> Needs:
    return Needs({upper_bound.BudgetLeft(shortfall.balance.budget, shortfall.balance.subject): shortfall.needed})


def of_quota(
    queue: ClusterQueueState,
    workload: WorkloadState,
    short: Collection[FlavorResource],
    now: float,
    *,
    room_too: bool = False,
) -> Needs:
    """Any one of its requirements would do. The best is one that is out of reach, or else was short."""
    assert workload.requests is not None
    usable, bound = usable_flavors.of(queue, workload.requests), upper_bound.UpperBound(queue, now)
    seconds = run_time.promised(queue, workload.record) if queue.timed else 0.0
    priority = workload.record.priority

    def tightness(need: tuple[FlavorResource, int]) -> int:
        return 2 if not bound.has(*need, seconds, workload.order, priority) else int(need[0] in short)

    best: Usage = {}
    best_tightness = -1
    for choices in _requirements(usable):
        tightest = [max((tightness(need), need) for need in choice.items()) for choice in choices]
        if (least := min(tightest)[0]) > best_tightness:
            best, best_tightness = dict(need for _, need in tightest), least
        if least == 2:
            break
    if room_too and best_tightness < 2:
        for request in usable.groups:
            if request.placed and (wanted := _of_room(queue, workload, request, bound, seconds)):
                return Needs(wanted, seconds, priority)
    return Needs(best, seconds, priority)


def _of_room(
    queue: ClusterQueueState,
    workload: WorkloadState,
    request: GroupRequest,
    bound: upper_bound.UpperBound,
    seconds: float,
) -> dict[Any, int]:
    """For each flavor, the quota or the room that is out of reach. Empty if some flavor may have both."""
    assert workload.requests is not None
    usable, found = usable_flavors.of(queue, workload.requests), dict[Any, int]()
    without = candidates.most_evictable(queue, workload.record.priority)
    for _, flavor in request.flavors:
        quota = (((flavor, name), amount) for name, amount in request.amounts(usable.least).items())
        lacking: list[tuple[Any, int]] = [need for need in quota if not bound.has(*need, seconds, workload.order)]
        flavors = [dict.fromkeys(request.per_pod.get(index, ()), flavor) for index in range(len(usable.least))]
        problem = None if lacking else placed_flavors.problem(queue, usable, usable.least, flavors)
        for step in problem.steps if problem else ():
            room = upper_bound.NodeRoom(step.tree, step.shape, step.bound_depth, without)
            if room.most(queue.nodes) < step.slices:
                lacking.append((room, step.slices))
        if not lacking:
            return {}
        found.update(lacking[:1])
    return found


def _requirements(usable: UsableFlavors) -> Iterator[list[Usage]]:
    """Each is a choice of usages, of which the workload must get one."""
    if forced := usable.forced_usage():
        yield [forced]
    for request in usable.groups:
        if len(request.flavors) > 1:
            amounts = request.amounts(usable.least)
            yield [{(flavor, name): amount for name, amount in amounts.items()} for _, flavor in request.flavors]
