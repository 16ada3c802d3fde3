"""A QueuePolicy's limits on running workloads and resources.

Limits count whatever holds quota, and the preemptors for which quota is held. They never cause a preemption.
"""

import math
from typing import NamedTuple

from sluiceway.api import quantity, records
from sluiceway.core import pending_reasons
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.requests import charges
from sluiceway.core.requests.workload_requests import WorkloadRequests
from sluiceway.core.state import totals
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState

# By resource name, with pods and the workloads themselves counted as two more resources.
Amounts = dict[str, int]
WORKLOADS = ""

# Whose limit it is: that of the LocalQueue with this key, of the user after this mark, or the ClusterQueue's.
Scope = str
WHOLE_QUEUE = ""
_USER = "@"

_NOTHING_HELD = totals.Totals()


class LimitInUse(NamedTuple):
    owner: str
    allowed: Amounts
    room: Amounts


def wanted(requests: WorkloadRequests, counts: tuple[int, ...]) -> Amounts:
    return requests.total_at(counts) | {"pods": sum(counts), WORKLOADS: 0 if requests.grows else 1}


def of_usage(usage: Usage, pods: int, workloads: int = 1) -> Amounts:
    return charges.by_resource(usage) | {"pods": pods, WORKLOADS: workloads}


def held_by(workload: WorkloadState) -> Amounts:
    if workload.held_quota:
        return of_usage(workload.held_quota.usage, sum(workload.held_quota.counts))
    assert workload.charge is not None
    return of_usage(workload.charge.usage, workload.charge.pods)


def scopes(queue: ClusterQueueState, workload: WorkloadState) -> list[Scope]:
    """Those of its limits, the narrower first."""
    policy = queue.policy
    own = [_USER + workload.record.submitter] if policy.user_limit else []
    return own + [workload.local_key] * bool(policy.local_limit) + [WHOLE_QUEUE] * bool(policy.queue_limit)


def covers(scope: Scope, workload: WorkloadState) -> bool:
    return scope in (WHOLE_QUEUE, workload.local_key, _USER + workload.record.submitter)


def allowed(queue: ClusterQueueState, scope: Scope) -> Amounts:
    policy = queue.policy
    limit = policy.user_limit if scope.startswith(_USER) else policy.local_limit if scope else policy.queue_limit
    if limit is None:
        return {}
    return ({} if limit.running == math.inf else {WORKLOADS: int(limit.running)}) | limit.resources


def room(queue: ClusterQueueState, scope: Scope) -> Amounts:
    """What is left of each limited amount. Negative where a limit was lowered below what is held."""
    left, counted = allowed(queue, scope), queue.local_queues.get(scope, queue).totals
    if scope.startswith(_USER):
        counted = queue.by_user.get(scope[1:], _NOTHING_HELD)
    used = of_usage(counted.reserved_usage, counted.reserved_pods, counted.reserving)
    for held in queue.held_quota.values():
        if covers(scope, held.workload):
            totals.bump_all(used, held_by(held.workload), 1)
    take(left, used)
    return left


def take(left: Amounts, amounts: Amounts, sign: int = 1) -> None:
    for name in left:
        left[name] -= sign * amounts.get(name, 0)


def lacking(left: Amounts, amounts: Amounts) -> str | None:
    """The first thing for which there is no room."""
    return next((name for name, free in left.items() if amounts.get(name, 0) > max(0, free)), None)


def never_allowed(
    queue: ClusterQueueState, requests: WorkloadRequests, counts: tuple[int, ...]
) -> PendingReason | None:
    for limit in filter(None, (queue.policy.queue_limit, queue.policy.local_limit, queue.policy.user_limit)):
        if limit.running < 1:
            return pending_reasons.never_fits(queue.name, "its QueuePolicy allows no running workloads")
        amounts = wanted(requests, counts)
        if (name := lacking(limit.resources, amounts)) is not None:
            needs, most = quantity.text(name, amounts[name]), quantity.text(name, limit.resources[name])
            return pending_reasons.never_fits(queue.name, f"it needs {needs} {name}, and its QueuePolicy allows {most}")
    return None


def reached(queue: ClusterQueueState, scope: Scope, amounts: Amounts) -> PendingReason | None:
    name = lacking(room(queue, scope), amounts)
    if name is None:
        return None
    most, who = allowed(queue, scope)[name], owner(queue, scope)
    if name == WORKLOADS:
        what = f"is at its limit of {most} running workload{'s' * (most != 1)}"
    else:
        what = f"would go over its limit of {quantity.text(name, most)} {name}"
    return PendingReason(Cause.LIMIT_REACHED, f"{who[0].upper()}{who[1:]} {what}")


def user_is_at_limit(queue: ClusterQueueState, workload: WorkloadState, amounts: Amounts) -> bool:
    return lacking(room(queue, _USER + workload.record.submitter), amounts) is not None


def limits_over(queue: ClusterQueueState, workload: WorkloadState) -> list[LimitInUse]:
    found = ((scope, allowed(queue, scope), room(queue, scope)) for scope in scopes(queue, workload))
    return [LimitInUse(owner(queue, scope), most, left) for scope, most, left in found if most]


def owner(queue: ClusterQueueState, scope: Scope) -> str:
    if scope.startswith(_USER):
        return records.named_user(scope[1:])
    return f"LocalQueue {scope.partition('/')[2]}" if scope else f"ClusterQueue {queue.name}"
