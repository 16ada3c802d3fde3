"""Charging for Pods that request more than their template did: a sidecar was injected, or a default has changed."""

from collections.abc import Iterable

from sluiceway.api import names, pods, records, resources
from sluiceway.core.requests import observed_requests
from sluiceway.jobs import plans
from sluiceway.jobs.workload import workloads


def charge(
    cluster: plans.Cluster, plan: plans.Plan, workload: records.Workload, gated: Iterable[tuple[str, pods.Shape]] = ()
) -> bool:
    """Note their requests on the Workload, unless the plan writes to it already, and say whether that was needed."""
    if not workloads.entitled(workload) or any(write.uid == workload.uid for write in plan.writes):
        return False
    assert workload.status.admission
    before, queue = observed_requests.of(workload), workload.status.admission.cluster_queue
    observed, templates = dict(before), {each.name: each.spec.shape for each in workload.pod_sets}
    for pod_set, shape in {(pod.pod_set, pod.resources.shape) for pod in cluster.pods_of(workload)}.union(gated):
        if pod_set not in templates:
            continue
        # An edit of the queue or the configuration changes the charge of both alike, and touches no running job.
        expected = cluster.charge_for(templates[pod_set], queue)
        more = {name: size for name, size in cluster.charge_for(shape, queue).items() if size > expected.get(name, 0)}
        if observed_requests.beyond_admission(workload, {pod_set: more}):
            observed[pod_set] = observed_requests.larger(observed.get(pod_set, {}), more)
    if observed != before:
        text = observed_requests.text(observed)
        metadata = {"namespace": workload.namespace, "name": workload.name, "uid": workload.uid}
        about = {"apiVersion": resources.WORKLOADS.api_version, "kind": "Workload", "metadata": metadata}
        plan.patch_workload(workload, {"metadata": {"annotations": {names.POD_REQUESTS: text}}})
        plan.warn(about, "PodsLargerThanCharged", f"Its Pods request more than their templates, and are charged {text}")
    return observed != before
