"""Asking the API server before a plan gives quota back or deletes Pods, since the watch can lag and marks can lie."""

from sluiceway.controller.jobs import pod_index, pod_watch, view
from sluiceway.jobs import plans, started_pods
from sluiceway.kube import client

RETRY_SECONDS = 1.0


async def pods_are_absent(api: client.Client, cluster: view.View, plan: plans.Plan) -> bool:
    for workload, selector in plan.absent.values():
        listed = await pod_watch.list_now(api, workload.namespace, selector)
        if any(pod.occupies(cluster.now) for pod in cluster.pods.among(listed, workload)):
            return False
    return True


async def look_up_children(api: client.Client, index: pod_index.PodIndex, plan: plans.Plan) -> bool:
    """Find out whose they are. True if there was any to look up, so that the plan is out of date."""
    unknown = [child for child in plan.children if not index.knows_parent(child.workload, child.owner.uid)]
    for resource, workload, owner in unknown:
        body = await api.get(resource, workload.namespace, owner.name)
        exists = body is not None and body["metadata"]["uid"] == owner.uid
        index.note_parent(workload, owner.uid, started_pods.controller_of(body) if body and exists else None)
    return bool(unknown)
