"""What must become attainable before a workload that did not fit is worth another try."""

from collections.abc import Collection, Iterator

from sluiceway.core.flavors import usable_flavors
from sluiceway.core.pending import upper_bound
from sluiceway.core.policy import limits, run_time
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.requests.group_requests import UsableFlavors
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


def of_quota(queue: ClusterQueueState, workload: WorkloadState, short: Collection[FlavorResource], now: float) -> Needs:
    """Any one of its requirements would do. The best is one that is out of reach, or else was short."""
    assert workload.requests is not None
    usable, bound = usable_flavors.of(queue, workload.requests), upper_bound.UpperBound(queue, now)
    seconds = run_time.promised(queue, workload.record) if queue.timed else 0.0

    def tightness(need: tuple[FlavorResource, int]) -> int:
        return 2 if not bound.has(*need, seconds, workload.order) else int(need[0] in short)

    best: Usage = {}
    best_tightness = -1
    for choices in _requirements(usable):
        tightest = [max((tightness(need), need) for need in choice.items()) for choice in choices]
        if (least := min(tightest)[0]) > best_tightness:
            best, best_tightness = dict(need for _, need in tightest), least
        if least == 2:
            break
    return Needs(best, seconds)


def _requirements(usable: UsableFlavors) -> Iterator[list[Usage]]:
    """Each is a choice of usages, of which the workload must get one."""
    if forced := usable.forced_usage():
        yield [forced]
    for request in usable.groups:
        if len(request.flavors) > 1:
            amounts = request.amounts(usable.least)
            yield [{(flavor, name): amount for name, amount in amounts.items()} for _, flavor in request.flavors]
