"""Whether a workload whose pods turned out larger than their templates can go on as it was admitted."""

import math

from sluiceway.api import conditions
from sluiceway.core.requests import observed_requests
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState

LITTLE_TO_LOSE_SECONDS = 300
"""A workload that has run for longer is not evicted at once: its larger pods wait this long for room."""


def lacks_room(workload: WorkloadState, queue: ClusterQueueState, now: float) -> bool:
    """The larger size is charged already, so the question is whether that overdraws anything."""
    observed = observed_requests.of(workload.record)
    if not (observed and workload.charge and queue.tree):
        return False
    beyond = observed_requests.beyond_admission(workload.record, observed)
    if any((None, resource) in beyond for _, resource in queue.quotas):
        return True
    grown = {pair: amount for pair, amount in workload.charge.usage.items() if pair in beyond and pair in queue.quotas}
    if not grown:
        return False
    if workload.claim and _has_little_to_lose(workload, now):
        return True  # its nodes were chosen for smaller pods
    if queue.tree.actual.overdrawn(queue, grown) or queue.tree.planned.overdrawn(queue, grown):
        return True
    return any(rule.is_exceeded(workload, resource) for rule in queue.rules for _, resource in grown)


def evict_at(workload: WorkloadState, now: float) -> float:
    """When a workload that lacks room is evicted, to queue again at its real size."""
    report = workload.report
    if report and report.larger_pods_started:
        return math.inf  # there was room for them, and another has overdrawn the queue since
    if _has_little_to_lose(workload, now):
        return now
    if report and report.larger_pods_wait_since:
        return report.larger_pods_wait_since + LITTLE_TO_LOSE_SECONDS
    return math.inf


def _has_little_to_lose(workload: WorkloadState, now: float) -> bool:
    admitted = workload.record.is_true(conditions.ADMITTED)
    return admitted is not None and now < conditions.since(admitted) + LITTLE_TO_LOSE_SECONDS
