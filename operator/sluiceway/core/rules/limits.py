"""Limits on running workloads and resources, for a user, a LocalQueue or the whole queue. They never preempt."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

from sluiceway.api import quantity, records
from sluiceway.core import pending_reasons
from sluiceway.core.inputs.policy_specs import Limit
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.rules.holdings import WORKLOADS, Amounts, Holdings
from sluiceway.core.rules.user_pool import UserPool
from sluiceway.core.state.queues import ClusterQueueState, QueueRule
from sluiceway.core.state.rule import Obstacle
from sluiceway.core.state.workload_state import WorkloadState

USER = "User"
LOCAL_QUEUE = "LocalQueue"
CLUSTER_QUEUE = "ClusterQueue"


class Scope(NamedTuple):
    kind: str
    name: str

    @property
    def owner(self) -> str:
        return records.named_user(self.name) if self.kind == USER else f"{self.kind} {self.name.rpartition('/')[2]}"


class LimitInUse(NamedTuple):
    owner: str
    allowed: Amounts
    room: Amounts


@dataclass(frozen=True, slots=True)
class Room:
    limits: "Limits"
    scope: Scope
    name: str

    @property
    def blocks_queue(self) -> bool:
        return self.scope.kind == CLUSTER_QUEUE

    def offered(self, now: float) -> float:
        return max(0, self.limits.room(self.scope)[self.name])


class Limits(QueueRule):
    def __init__(self, queue: ClusterQueueState, pool: UserPool | None) -> None:
        policy = queue.policy
        narrower_first = {USER: policy.user_limit, LOCAL_QUEUE: policy.local_limit, CLUSTER_QUEUE: policy.queue_limit}
        self._allowed = {kind: _amounts(limit) for kind, limit in narrower_first.items() if limit}
        self._queue = queue
        self._holdings = Holdings()
        self._pool = pool

    def lane(self, workload: WorkloadState) -> Hashable:
        return workload.local_key if LOCAL_QUEUE in self._allowed else None

    def tells_apart(self, workload: WorkloadState) -> Hashable:
        return workload.record.submitter if USER in self._allowed else None

    def obstacle(
        self, queue: ClusterQueueState, workload: WorkloadState, counts: tuple[int, ...], now: float
    ) -> Obstacle | None:
        amounts = wanted(workload, counts)
        for allowed in self._allowed.values():
            if (name := lacking(allowed, amounts)) is not None:
                return Obstacle(pending_reasons.never_fits(queue.name, _too_large(name, amounts, allowed)), True)
        for scope in self.scopes(workload):
            if (name := lacking(self.room(scope), amounts)) is not None:
                need = Room(self, scope, name)
                return Obstacle(self._reached(scope, name), need.blocks_queue, need, amounts[name])
        return None

    def is_exceeded(self, workload: WorkloadState, resource: str) -> bool:
        return any(self.room(scope).get(resource, 0) < 0 for scope in self.scopes(workload))

    def changed(self, queue: ClusterQueueState, workload: WorkloadState, now: float) -> bool:
        self._holdings.follow(queue, workload, self.scopes(workload))
        return False

    def scopes(self, workload: WorkloadState) -> list[Scope]:
        names = {USER: workload.record.submitter, LOCAL_QUEUE: workload.local_key, CLUSTER_QUEUE: self._queue.name}
        return [Scope(kind, names[kind]) for kind in self._allowed]

    def room(self, scope: Scope) -> Amounts:
        """What is left of each limited amount. Negative where a limit was lowered below what is held."""
        held = self._pool.holdings.of(scope.name) if self._pool and scope.kind == USER else self._holdings.of(scope)
        return {name: most - held.get(name, 0) for name, most in self._allowed[scope.kind].items()}

    def in_use(self, workload: WorkloadState) -> list[LimitInUse]:
        scopes = (scope for scope in self.scopes(workload) if self._allowed[scope.kind])
        return [LimitInUse(scope.owner, self._allowed[scope.kind], self.room(scope)) for scope in scopes]

    def _reached(self, scope: Scope, name: str) -> PendingReason:
        most = self._allowed[scope.kind][name]
        if name == WORKLOADS:
            what = f"is at its limit of {most} running workload{'s' * (most != 1)}"
        else:
            what = f"would go over its limit of {quantity.text(name, most)} {name}"
        if self._pool and scope.kind == USER:
            what += f" over the ClusterQueues of QueuePolicy {self._pool.policy.name}"
        return PendingReason(Cause.LIMIT_REACHED, f"{scope.owner[0].upper()}{scope.owner[1:]} {what}")


def wanted(workload: WorkloadState, counts: tuple[int, ...]) -> Amounts:
    requests = workload.requests
    assert requests is not None
    return requests.total_at(counts) | {"pods": sum(counts), WORKLOADS: 0 if requests.grows else 1}


def take(left: Amounts, amounts: Amounts, sign: int = 1) -> None:
    for name in left:
        left[name] -= sign * amounts.get(name, 0)


def lacking(left: Amounts, amounts: Amounts) -> str | None:
    """The first thing for which there is no room."""
    return next((name for name, free in left.items() if amounts.get(name, 0) > max(0, free)), None)


def _amounts(limit: Limit) -> Amounts:
    return ({} if limit.running == math.inf else {WORKLOADS: int(limit.running)}) | limit.resources


def _too_large(name: str, amounts: Amounts, allowed: Amounts) -> str:
    if name == WORKLOADS:
        return "its QueuePolicy allows no running workloads"
    needs = quantity.text(name, amounts[name])
    return f"it needs {needs} {name}, and its QueuePolicy allows {quantity.text(name, allowed[name])}"
