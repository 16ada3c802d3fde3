"""A QueuePolicy's limits on running workloads and resources.

Limits count whatever holds quota, and the preemptors for which quota is set aside. They never cause a preemption.
"""

from sluiceway.api import quantity
from sluiceway.core import pending_reasons
from sluiceway.core.quota import quota_tree
from sluiceway.core.requests import charges, workload_requests
from sluiceway.core.state import queues, totals

# By resource name, with pods and the workloads themselves counted as two more resources.
Amounts = dict[str, int]
WORKLOADS = ""

# Whose limit it is: a LocalQueue's, or with None the ClusterQueue's.
Scope = queues.LocalQueueState | None


def wanted(requests: workload_requests.WorkloadRequests, counts: tuple[int, ...]) -> Amounts:
    return requests.total_at(counts) | {"pods": sum(counts), WORKLOADS: 1}


def held(usage: quota_tree.Usage, pods: int, workloads: int = 1) -> Amounts:
    return charges.by_resource(usage) | {"pods": pods, WORKLOADS: workloads}


def scopes(queue: queues.ClusterQueueState, local: queues.LocalQueueState) -> list[Scope]:
    """Those that have a limit, the narrower first."""
    policy = queue.policy
    return [scope for scope, limit in ((local, policy.local_limit), (None, policy.queue_limit)) if limit]


def allowed(queue: queues.ClusterQueueState, scope: Scope) -> Amounts:
    limit = queue.policy.local_limit if scope else queue.policy.queue_limit
    if limit is None:
        return {}
    return ({} if limit.running == float("inf") else {WORKLOADS: int(limit.running)}) | limit.resources


def room(queue: queues.ClusterQueueState, scope: Scope) -> Amounts:
    """What is left of each limited amount. Negative where a limit was lowered below what is held."""
    left, counted = allowed(queue, scope), (scope or queue).totals
    used = held(counted.reserved_usage, counted.reserved_pods, counted.reserving)
    for uid, preemptor in queue.held_quota.items():
        if scope is None or uid in scope.workloads:
            totals.bump_all(used, held(preemptor.usage, sum(preemptor.counts)), 1)
    take(left, used)
    return left


def take(left: Amounts, amounts: Amounts, sign: int = 1) -> None:
    for name in left:
        left[name] -= sign * amounts.get(name, 0)


def lacking(left: Amounts, amounts: Amounts) -> str | None:
    """The first thing for which there is no room."""
    return next((name for name, free in left.items() if amounts.get(name, 0) > max(0, free)), None)


def never_allowed(
    queue: queues.ClusterQueueState, requests: workload_requests.WorkloadRequests, counts: tuple[int, ...]
) -> pending_reasons.PendingReason | None:
    for limit in filter(None, (queue.policy.queue_limit, queue.policy.local_limit)):
        if limit.running < 1:
            return pending_reasons.never_fits(queue.name, "its QueuePolicy allows no running workloads")
        amounts = wanted(requests, counts)
        if (name := lacking(limit.resources, amounts)) is not None:
            needs, most = quantity.text(name, amounts[name]), quantity.text(name, limit.resources[name])
            return pending_reasons.never_fits(queue.name, f"it needs {needs} {name}, and its QueuePolicy allows {most}")
    return None


def reached(queue: queues.ClusterQueueState, scope: Scope, amounts: Amounts) -> pending_reasons.PendingReason | None:
    name = lacking(room(queue, scope), amounts)
    if name is None:
        return None
    most = allowed(queue, scope)[name]
    if name == WORKLOADS:
        what = f"is at its limit of {most} running workload{'s' * (most != 1)}"
    else:
        what = f"would go over its limit of {quantity.text(name, most)} {name}"
    return pending_reasons.PendingReason(pending_reasons.Cause.LIMIT_REACHED, f"{owner(queue, scope)} {what}")


def owner(queue: queues.ClusterQueueState, scope: Scope) -> str:
    return f"LocalQueue {scope.name}" if scope else f"ClusterQueue {queue.name}"
