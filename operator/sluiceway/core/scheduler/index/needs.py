"""What must become attainable before a waiting workload is worth a try. Any one of its requirements would do."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from sluiceway.core.flavors import placed_flavors, usable_flavors
from sluiceway.core.pending.queue_order import Class
from sluiceway.core.preemption import candidates
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.requests.group_requests import GroupRequest, UsableFlavors
from sluiceway.core.scheduler.index.upper_bound import UpperBound
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state import waiting_set
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.waiting_set import Needs
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.topology.domains import DomainTree
from sluiceway.core.topology.inventory import Inventory
from sluiceway.core.topology.node_trial import NodeTrial
from sluiceway.core.topology.room import Shape

_WITHIN_REACH, _SHORT, _OUT_OF_REACH = range(3)


@dataclass(frozen=True, slots=True)
class _NodeRoom:
    """Room for slices of some pods in one domain, without the claims that they may evict."""

    nodes: Inventory
    tree: DomainTree
    shape: Shape
    depth: int
    without: float
    blocks_queue = True

    def most(self) -> int:
        return self.nodes.room(self.tree, self.shape, NodeTrial(without=self.without)).most(self.depth)

    def offered(self, now: float) -> float:
        """Counting afresh is left to a nomination, after which a pass can pause."""
        return self.most() if self.nodes.has_counted(self.tree, self.shape, self.without) else float("inf")


class _Edit:
    """Only an edit can help, and that has every workload tried again."""

    blocks_queue = True

    def offered(self, now: float) -> float:
        return 0


_NEVER = Needs({_Edit(): 1}, float("inf"), -waiting_set.HIGHEST)


def learn(eq_class: Class, nomination: Nomination, bound: UpperBound) -> None:
    queue = nomination.queue
    obstacle = nomination.obstacle
    if nomination.succeeds:
        if all(type(what) is tuple for what in eq_class.needs.amounts):
            return
        found = of_quota(queue, nomination.workload, bound)
    elif obstacle and obstacle.need:
        found = Needs({obstacle.need: obstacle.amount})
    elif obstacle and obstacle.blocks_queue and not obstacle.reason.cause.ends_by_waiting:
        found = _NEVER
    else:
        room_too = nomination.nodes is not None and nomination.nodes.wants_room
        found = of_quota(queue, nomination.workload, bound, nomination.assignment.short, room_too=room_too)
    if found.amounts != eq_class.needs.amounts or eq_class in queue.pending.unsized:
        queue.pending.set_needs(eq_class, found)
        nomination.tree.wakeups.stale[queue] = None


def of_quota(
    queue: ClusterQueueState,
    workload: WorkloadState,
    bound: UpperBound,
    short: Collection[FlavorResource] = (),
    *,
    room_too: bool = False,
) -> Needs:
    """The best requirement is one that is out of reach, or else was short."""
    assert workload.requests is not None
    usable = usable_flavors.of(queue, workload.requests)
    if usable.never:
        return _NEVER
    seconds = max([rule.run_seconds(queue, workload) for rule in queue.rules], default=0.0)
    priority = workload.record.priority

    def tightness(pair: FlavorResource, amount: int) -> int:
        if not bound.has(pair, amount, seconds, priority):
            return _OUT_OF_REACH
        return _SHORT if pair in short else _WITHIN_REACH

    best: Usage = {waiting_set.NOTHING: 0}
    best_tightness = -1
    for choices in _requirements(usable):
        tightest = [max((tightness(*need), need[1] > 0, need) for need in choice.items()) for choice in choices]
        loosest = min(tightest)[0]
        if loosest > best_tightness:
            best = dict(need for _, _, need in tightest)
            best_tightness = loosest
        if loosest == _OUT_OF_REACH:
            return Needs(best, seconds, priority)
    for request in usable.groups:
        if room_too and request.placed and (wanted := _of_room(queue, workload, request, bound, seconds)):
            return Needs(wanted, seconds, priority)
    return Needs(best, seconds, priority)


def _of_room(
    queue: ClusterQueueState, workload: WorkloadState, request: GroupRequest, bound: UpperBound, seconds: float
) -> dict[Any, int]:
    """For each flavor, the quota or the room that is out of reach. Empty if some flavor may have both."""
    assert workload.requests is not None
    usable = usable_flavors.of(queue, workload.requests)
    priority = workload.record.priority
    without = candidates.most_evictable(queue, priority)
    found: dict[Any, int] = {}
    for _, flavor in request.flavors:
        quota = (((flavor, name), amount) for name, amount in request.amounts(usable.least).items())
        lacking: list[tuple[Any, int]] = [need for need in quota if not bound.has(*need, seconds, priority)]
        flavors = [dict.fromkeys(request.per_pod.get(index, ()), flavor) for index in range(len(usable.least))]
        problem = None if lacking else placed_flavors.problem(queue, usable, usable.least, flavors)
        for step in problem.steps if problem else ():
            room = _NodeRoom(queue.nodes, step.tree, step.shape, step.bound_depth, without)
            if room.most() < step.slices:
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
