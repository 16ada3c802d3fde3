"""What must become attainable before a waiting workload is worth a try. Any one of its requirements would do."""

from collections.abc import Collection, Iterator
from typing import Any

from sluiceway.core.flavors import placed_flavors, usable_flavors
from sluiceway.core.pending.queue_order import Class
from sluiceway.core.preemption import candidates
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.requests.group_requests import GroupRequest, UsableFlavors
from sluiceway.core.scheduler.index.room_needs import NodeRoom, Reclaiming
from sluiceway.core.scheduler.index.upper_bound import UpperBound
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state import waiting_set
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.waiting_set import Needs
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.topology.placing import Problem

_WITHIN_REACH, _SHORT, _OUT_OF_REACH = range(3)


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
    if queue.set_aside and queue.tree and (access := queue.tree.access(queue, workload, bound.now)) and access.is_named:
        return Needs({waiting_set.NOTHING: 0})  # the bounds know nothing of what is set aside for it
    seconds = max([rule.least_run_seconds(queue, workload) for rule in queue.rules], default=0.0)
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
    rule = queue.tree.set_aside if queue.tree else None
    access = rule.access(queue, workload, bound.now) if rule else None
    found: dict[Any, int] = {}
    for _, flavor in request.flavors:
        usage = {(flavor, name): amount for name, amount in request.amounts(usable.least).items()}
        short = [need for need in usage.items() if not bound.has(*need, seconds, priority)]
        lacking: dict[Any, int] = dict(short[:1])
        if not lacking:
            flavors = [dict.fromkeys(request.per_pod.get(index, ()), flavor) for index in range(len(usable.least))]
            problem = placed_flavors.problem(queue, usable, usable.least, flavors, access)
            lacking = _on_nodes(queue, problem, usage, priority) if problem else {}
        if not lacking:
            return {}
        found |= lacking
    return found | rule.until_changed() if rule else found


def _on_nodes(queue: ClusterQueueState, problem: Problem, usage: Usage, priority: int) -> dict[Any, int]:
    def lacking_without(most_priority: float) -> dict[Any, int]:
        for step in problem.steps:
            room = NodeRoom(queue.nodes, step.tree, step.shape, step.bound_depth, most_priority)
            if room.most() < step.slices:
                return {room: step.slices}
        return {}

    anywhere = candidates.most_evictable(queue, priority)
    at_home = candidates.most_evictable_at_home(queue, priority)
    if (lacking := lacking_without(anywhere)) or at_home == anywhere or queue.policy.displaces:
        return lacking
    for pair, amount in usage.items():
        reclaiming = Reclaiming(queue, pair, priority)
        if amount and amount > reclaiming.most() and (lacking := lacking_without(at_home)):
            return lacking | {reclaiming: amount}
    return {}


def _requirements(usable: UsableFlavors) -> Iterator[list[Usage]]:
    """Each is a choice of usages, of which the workload must get one."""
    if forced := usable.forced_usage():
        yield [forced]
    for request in usable.groups:
        if len(request.flavors) > 1:
            amounts = request.amounts(usable.least)
            yield [{(flavor, name): amount for name, amount in amounts.items()} for _, flavor in request.flavors]
