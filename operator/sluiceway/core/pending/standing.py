"""What moves a waiting workload in its queue's order: aging, and a spent budget that leaves it only idle quota."""

from sluiceway.core.policy import budgets
from sluiceway.core.requests import charges
from sluiceway.core.requests.workload_requests import WorkloadRequests
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import UNMOVED, Standing, WorkloadState


def of(
    queue: ClusterQueueState, workload: WorkloadState, requests: WorkloadRequests, since: float, now: float
) -> Standing:
    policy, own = queue.policy, workload.record.priority
    if policy.budgets and (budget := budgets.exceeded(queue, workload, requests.total, now)):
        return Standing(-charges.OVER_BUDGET_DROP, budget)
    return Standing(policy.aging.priority(own, now - since) - own) if policy.aging else UNMOVED


def next_change(queue: ClusterQueueState, workload: WorkloadState, since: float, now: float) -> float | None:
    waited = queue.policy.aging.next_step(workload.record.priority, now - since) if queue.policy.aging else None
    return None if waited is None else since + waited
