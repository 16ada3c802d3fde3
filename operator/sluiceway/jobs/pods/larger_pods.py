"""Pods that request more than their template did: a sidecar was injected, or a default has changed.

Such a Pod waits behind a gate. Its size is noted on the Workload, which charges it, and it starts if there is room.
If there is none, the core evicts the Workload, which then queues at its real size.
"""

import dataclasses
from collections.abc import Collection, Iterable

from sluiceway.api import names, pods, records, resources
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.core.requests import observed_requests
from sluiceway.jobs import plans, started_pods
from sluiceway.jobs.workload import workloads

Shapes = Collection[tuple[str, pods.Shape]]
"""Each with the name of its pod set."""

_LOOK_AGAIN_SECONDS = 2.0  # room can come with no change to this job


def shapes(members: Iterable[started_pods.Pod]) -> Shapes:
    return {(pod.pod_set, pod.resources.shape) for pod in members}


def beyond_admission(
    cluster: plans.Cluster, workload: records.Workload, pod_set: str, shape: pods.Shape
) -> dict[str, int]:
    """What such a Pod is charged above its template, or nothing if the admission has counted that much."""
    template = next((candidate.spec.shape for candidate in workload.pod_sets if candidate.name == pod_set), None)
    if template is None or workload.status.admission is None:
        return {}
    queue = workload.status.admission.cluster_queue
    # An edit of the queue or the configuration changes the charge of both alike, and touches no running job.
    expected = cluster.charge_for(template, queue)
    more = {name: size for name, size in cluster.charge_for(shape, queue).items() if size > expected.get(name, 0)}
    return more if more and observed_requests.beyond_admission(workload, {pod_set: more}) else {}


def charge(cluster: plans.Cluster, plan: plans.Plan, workload: records.Workload, gated: Shapes = ()) -> bool:
    """Note their requests on the Workload, unless the plan writes to it already, and say whether that was needed."""
    if not workloads.entitled(workload) or any(write.uid == workload.uid for write in plan.writes):
        return False
    observed = _with_noted(cluster, workload, {*shapes(cluster.pods_of(workload)), *gated})
    if observed == observed_requests.of(workload):
        return False
    text = observed_requests.text(observed)
    metadata = {"namespace": workload.namespace, "name": workload.name, "uid": workload.uid}
    about = {"apiVersion": resources.WORKLOADS.api_version, "kind": "Workload", "metadata": metadata}
    plan.patch_workload(workload, {"metadata": {"annotations": {names.POD_REQUESTS: text}}})
    plan.warn(about, "PodsLargerThanCharged", f"Its Pods request more than their templates, and are charged {text}")
    return True


def may_start(cluster: plans.Cluster, plan: plans.Plan, workload: records.Workload, waiting: Shapes) -> bool:
    """Whether Pods of these shapes are charged in full, and within quota. Ask before any gate is taken off."""
    if not any(beyond_admission(cluster, workload, pod_set, shape) for pod_set, shape in waiting):
        return True
    noted = observed_requests.of(workload)
    if _with_noted(cluster, workload, waiting) != noted:
        return False
    run = cluster.run_of(workload)
    if run.size_with_room == noted or cluster.has_room_as_charged(workload):
        run.size_with_room = noted
        run.without_room_since = 0.0
        return True
    run.without_room_since = run.without_room_since or cluster.now
    plan.wake(cluster.now + _LOOK_AGAIN_SECONDS)
    return False


def reported(cluster: plans.Cluster, workload: records.Workload, report: JobReport) -> JobReport:
    """With what the core needs to decide on an eviction."""
    noted = observed_requests.of(workload)
    if not noted:
        return report
    run = cluster.run_of(workload)
    return dataclasses.replace(
        report, larger_pods_started=run.size_with_room == noted, larger_pods_wait_since=run.without_room_since
    )


def _with_noted(cluster: plans.Cluster, workload: records.Workload, seen: Shapes) -> observed_requests.PerPod:
    observed = dict(observed_requests.of(workload))
    for pod_set, shape in seen:
        if more := beyond_admission(cluster, workload, pod_set, shape):
            observed[pod_set] = observed_requests.larger(observed.get(pod_set, {}), more)
    return observed
