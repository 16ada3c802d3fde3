"""Keeping a queue's budgets in step with one workload: what it has committed, and when they next need a look."""

from sluiceway.api import days
from sluiceway.core.policy import budgets
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import WorkloadState

RETURN_SECONDS = 60  # until hours that came back lift the workloads that had been left to idle quota


def follow(state: ClusterState, workload: WorkloadState, now: float) -> None:
    holding, before = workload.held_quota or workload.charge, workload.commitment
    queue = state.forest.queues[holding.queue] if holding else None
    workload.commitment = budgets.commitment(queue, workload) if queue and queue.policy.budgets else None
    if workload.commitment != before:
        if before and (left := state.forest.queues.get(before.queue)):
            left.commitments.add(before, -1)
            if left.over_budget and workload.commitment is None:
                state.review_budgets(left, now + RETURN_SECONDS)
        if queue and workload.commitment:
            queue.commitments.add(workload.commitment, 1)
    for balance in budgets.over(queue, workload, now) if queue and workload.metered and state.leading else ():
        assert queue is not None
        renewal = balance.budget.renewed_on(days.of(now)) * days.SECONDS
        unreported = (
            balance.is_low and queue.low_budgets.get((balance.budget.name, balance.subject)) != balance.is_spent
        )
        state.review_budgets(queue, now if unreported else min(budgets.next_threshold(balance, now), renewal))
