"""Having a preempted job's Pods killed at `preemptedPodsStopWithin`, if their grace period is longer.

A kubelet heeds only a Pod's first deletion. A later one with a shorter grace period changes the object, while the
containers run on, so the quota would look free too early. So we delete such Pods before their controller does, and
leave alone a Pod that is being deleted already.
"""

import math
from collections.abc import Iterable

from sluiceway.api import grace_periods, records
from sluiceway.jobs import plans, started_pods

LEEWAY_SECONDS = 5
"""Stopping a job takes a moment, which must not make a grace period as long as the bound count as too long."""


def shorter_grace(cluster: plans.Cluster, workload: records.Workload | None, own_seconds: int) -> int | None:
    """None if the Pod may have its own grace period."""
    deadline = grace_periods.deadline(workload, cluster.settings.stop_within) if workload else None
    if deadline is None:
        return None
    left = max(1, math.ceil(deadline - cluster.now))  # with 0, the object would go before the containers
    return left if own_seconds > left + LEEWAY_SECONDS else None


def hurry(
    cluster: plans.Cluster,
    plan: plans.Plan,
    workload: records.Workload,
    pods: Iterable[started_pods.Pod],
    selector: str,
) -> set[str]:
    """Delete those that would stop too late, and return their UIDs. `selector` matches at least all of them."""
    started = (pod for pod in pods if not (pod.deleting or pod.held or pod.gated))
    late = {pod.uid: seconds for pod in started if (seconds := shorter_grace(cluster, workload, pod.grace_seconds))}
    if late:
        plan.hurried.append(plans.Hurry(workload.namespace, selector, late))
    return set(late)
