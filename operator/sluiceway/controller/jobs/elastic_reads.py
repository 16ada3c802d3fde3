"""What is read from the API server itself before an elastic job is planned."""

import collections

from sluiceway.api import conditions, records
from sluiceway.controller.jobs import pod_watch, view
from sluiceway.jobs import objects, started_pods
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.objects import Object
from sluiceway.jobs.pods import stopping
from sluiceway.kube import client


async def live_counts(api: client.Client, of_kind: kind.Kind, job: Object) -> dict[str, int]:
    """The Pods that the job's RayClusters want together. Their kind need not be watched."""
    counts = collections.Counter[str]()
    child = kind.children_of([of_kind]).get(("ray.io", "RayCluster"))
    for name in () if of_kind.suspended(job) else of_kind.live_clusters(job):
        body = child and await api.get(child.resource, job["metadata"]["namespace"], name)
        if child and body and (objects.controller(body) or {}).get("uid") == job["metadata"]["uid"]:
            try:
                counts.update({slot.name: slot.count for slot in child.slots(body)})
            except objects.Unreadable:
                continue  # its Pods stay gated beyond the job's own counts
    return dict(counts)


async def caught_up(api: client.Client, cluster: view.View, job_uid: str) -> bool:
    """Whether the watch shows every Pod that a former leader let pass. Its last writes may yet land, too."""
    admitted = [each for each in cluster.owned_by(job_uid) if _holds_pods(each)]
    listed: list[started_pods.Pod] = []
    for workload in admitted:
        found = await pod_watch.list_now(api, workload.namespace, stopping.selector(workload))
        listed += cluster.pods.among(found, workload)
    if (behind := cluster.inherited.get(job_uid)) is None:
        behind = {pod.uid for pod in listed}
        for workload in admitted:
            cluster.run_of(workload).shrunk_version = workload.version
    listed = [pod for pod in listed if pod.uid in behind]
    for pod in listed:
        if pod.gated and cluster.pods.by_uid.get(pod.uid) == pod:
            cluster.starts_sent[pod.uid] = pod.gated["metadata"]["resourceVersion"]
    if unseen := {pod.uid for pod in listed if not _shown(pod, cluster.pods.by_uid.get(pod.uid))}:
        cluster.inherited[job_uid] = unseen
    else:
        cluster.inherited.pop(job_uid, None)
    return not unseen


def _holds_pods(workload: records.Workload) -> bool:
    return bool(workload.is_true(conditions.ADMITTED) and not workload.is_true(conditions.FINISHED))


def _shown(listed: started_pods.Pod, watched: started_pods.Pod | None) -> bool:
    return watched is not None and (watched.gated is None or watched == listed)
