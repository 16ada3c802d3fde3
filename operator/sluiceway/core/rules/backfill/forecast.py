"""The earliest time at which a blocked workload can start, if everything runs to its limit and nothing else starts."""

import math
from dataclasses import dataclass, field

from sluiceway.core.flavors import flavor_assignment, usable_flavors
from sluiceway.core.flavors.flavor_assignment import Assignment, FlavorFit, Mode
from sluiceway.core.pending import queue_order
from sluiceway.core.quota.quota_tree import FlavorResource, Node, Usage
from sluiceway.core.rules import holdings, limits
from sluiceway.core.rules.backfill import node_forecast
from sluiceway.core.rules.backfill.endings import Endings, InOrder
from sluiceway.core.rules.holdings import Amounts
from sluiceway.core.state.access import Kept
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.rule import Hold
from sluiceway.core.state.workload_state import WorkloadState

_FITS = FlavorFit(Mode.FIT, 0)


@dataclass(frozen=True, slots=True)
class Reservation(Hold):
    rooms: dict[limits.Scope, Amounts] = field(default_factory=dict)  # what it will leave under its limits
    # What it leaves now under its LocalQueue's limit. At that limit it would lose its quota, so none may take more.
    local_room: dict[limits.Scope, Amounts] = field(default_factory=dict)

    def room_for(self, scope: limits.Scope, end: float) -> Amounts:
        return self.local_room.get(scope) or (self.rooms.get(scope, {}) if self.outlasted_by(end) else {})


def reservation(
    queue: ClusterQueueState, workload: WorkloadState, endings: Endings, now: float, *, at_limit: bool
) -> Reservation | None:
    """None if it does not fit even once everything has ended. `at_limit`, it keeps only its LocalQueue's room."""
    first_end, _ = next(endings.by_end(now), (math.inf, None))
    if first_end < math.inf:
        found = _Forecast(queue, workload, now, at_limit=at_limit).earliest(endings.by_end(now))
        if found is None or found.start < math.inf:
            return found
    # With no time to go by, it waits for the oldest work, so that nothing which starts later can delay it.
    return _Forecast(queue, workload, now, at_limit=at_limit).earliest(endings.by_age())


class _Forecast:
    def __init__(self, queue: ClusterQueueState, workload: WorkloadState, now: float, *, at_limit: bool) -> None:
        assert workload.requests is not None and queue.tree is not None
        self._tree = queue.tree
        self._queue = queue
        self._workload = workload
        self._now = now
        self._at_limit = at_limit
        self._usable = usable_flavors.of(queue, workload.requests)
        self._then = self._tree.planned.trial()
        self._gone: set[WorkloadState] = set()
        self._short: Usage = {}  # nothing changes until one of these amounts has been given back
        self._access = self._tree.access(queue, workload, now)
        self._room = self._access.room() if self._access else None
        is_placed = self._usable.demands and not at_limit
        self._nodes = node_forecast.NodeForecast(queue, self._usable, self._access) if is_placed else None
        self._limits = queue.rule(limits.Limits)
        self._wanted: Amounts = {}
        self._rooms: dict[limits.Scope, Amounts] = {}
        if self._limits:
            self._wanted = limits.wanted(workload, self._usable.least)
            scopes = self._limits.scopes(workload)
            self._rooms = {s: self._limits.room(s) for s in scopes if s.kind == limits.LOCAL_QUEUE or not at_limit}

    def earliest(self, endings: InOrder) -> Reservation | None:
        nodes = self._nodes
        start = self._now
        assignment = self._assign()
        while assignment.mode is not Mode.FIT or self._lacks_room():
            if assignment.mode is not Mode.FIT and not self._short and not (nodes and nodes.lacks_room):
                return None
            ending = next(endings, None)
            if ending is None:
                return None
            start = max(start, ending[0])
            self._give_back(ending[1])
            may_fit = min(self._short.values(), default=1) <= 0 or (nodes and nodes.may_have_room)
            if assignment.mode is not Mode.FIT and may_fit:
                assignment = self._assign()
        if self._gone and start < math.inf:
            for end, holder in endings:
                if end > start:
                    break
                self._give_back(holder)
        return self._reserved(start, assignment)

    def _reserved(self, start: float, assignment: Assignment) -> Reservation:
        kept = {}
        if self._access and self._room:
            for pair, amount in assignment.usage.items():
                kept[pair] = Kept(self._access.room().most(pair), self._room.most(pair) - amount)
            assignment.usage = self._access.charged(assignment.usage)
        self._then.add(self._queue, assignment.usage)
        local_room = {}
        for scope, room in self._rooms.items():
            limits.take(room, self._wanted)
            if self._limits and scope.kind == limits.LOCAL_QUEUE and not self._at_limit:
                local_room[scope] = self._limits.room(scope)
                limits.take(local_room[scope], self._wanted)
        return Reservation(
            self._workload,
            queue_order.Line(self._queue, self._now).rank(self._workload),
            self._queue,
            start,
            assignment.usage,
            self._then,
            self._gone,
            [node for node in self._then if not node.children and self._lends_only_then(node)],
            self._nodes.spare_beside(assignment) if self._nodes else {},
            not self._queue.policy.at_own_risk,
            self._rooms,
            local_room,
            kept=kept,
        )

    def _lends_only_then(self, queue: Node) -> bool:
        planned = self._tree.planned
        return any(self._then.unused(queue, pair) > max(0, planned.unused(queue, pair)) for pair in self._then[queue])

    def _lacks_room(self) -> bool:
        return any(limits.lacking(room, self._wanted) is not None for room in self._rooms.values())

    def _assign(self) -> Assignment:
        self._short.clear()
        if self._at_limit:
            return Assignment(self._usable.least, [])
        on_nodes = self._nodes.judge if self._nodes else None
        return flavor_assignment.assign(self._queue, self._usable, self._usable.least, self._judge, None, on_nodes)

    def _judge(self, pair: FlavorResource, amount: int) -> FlavorFit:
        self._tree.effort.flavors += 1
        missing = amount - self._then.available(self._queue, pair)
        if self._access and self._room:
            granted = self._access.granted(pair)
            missing = max(missing - granted if amount > granted else 0, amount - self._room.most(pair))
        if amount and missing > 0:
            self._short[pair] = min(missing, self._short.get(pair, missing))
            return flavor_assignment.NO_FIT
        return _FITS

    def _give_back(self, holder: WorkloadState) -> None:
        self._tree.effort.candidates += 1
        self._gone.add(holder)
        holding = holder.held_quota or holder.charge
        assert holding is not None
        if not holder.displaced_by:  # a victim is gone from the planned usage already
            self._then.add(self._tree.by_name[holding.queue], holding.usage, -1)
            if self._nodes:
                self._nodes.give_back(holder)
            if self._room:
                self._room.remove(holder)
            for pair in self._short:
                self._short[pair] -= holding.usage.get(pair, 0)
        if self._limits and holding.queue == self._queue.name:
            for scope in self._rooms.keys() & self._limits.scopes(holder):
                limits.take(self._rooms[scope], holdings.held_by(holder), -1)
