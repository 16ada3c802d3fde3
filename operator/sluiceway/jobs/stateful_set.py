"""The life of a StatefulSet: one Workload for all its replicas, which never finishes.

Its pod set is taken from a real Pod, so that defaults and injected sidecars are charged too.
"""

from collections.abc import Sequence

from sluiceway.api import conditions, names, records
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.jobs import gang, keys, objects, plans, pod_parents, pods, settings, workloads
from sluiceway.jobs.objects import Object

_MARKS = {names.IS_GROUP_WORKLOAD: "true", keys.OWNER_GVK: "apps/v1, Kind=StatefulSet"}


def plan(cluster: plans.Cluster, stateful_set: Object, members: Sequence[Object]) -> plans.Plan:
    result, metadata = plans.Plan(), stateful_set["metadata"]
    name = workloads.name_for(settings.STATEFUL_SETS, metadata["name"], metadata["uid"])
    workload = cluster.named(metadata["namespace"], name)
    replicas = stateful_set["spec"].get("replicas", 1)
    gated = sorted((pod for pod in members if pods.alive(pod) and pods.gated(pod)), key=pods.age)
    request = workloads.Request(stateful_set, [pods.slot(gated[-1], "main", replicas)] if gated and replicas else [])
    for pod in members:
        if not pods.alive(pod):
            pods.free(result, pod)

    with result.explaining(stateful_set):
        if workload and not workloads.entitled(workload):
            # Kueue leaves the labels off the template, and without them new Pods would pass the webhook by.
            stamped = objects.copy(stateful_set)
            pod_parents.stamp(stamped)
            if stamped != stateful_set and not objects.deleting(stateful_set):
                result.patch(settings.STATEFUL_SETS, stateful_set, stamped)
                return result
        if workload is None:
            if pods.stop_all(cluster, result, members, None) and request.slots and not objects.deleting(stateful_set):
                owner = workloads.reference(settings.STATEFUL_SETS, stateful_set, controller=False)
                marks = _MARKS | {keys.OWNER_NAME: metadata["name"]}
                result.create_workload(workloads.new(cluster, request, name, [owner], marks), stateful_set)
        elif workload.deleting or workload.is_true(conditions.FINISHED):
            if pods.stop_all(cluster, result, members, workload):
                result.drop_workload(workload)
        elif replicas == 0:
            stopped = not any([pods.occupying(cluster, result, pod) for pod in members])  # noqa: C419
            result.reports[workload.uid] = JobReport(stopped=stopped, ready=False, on_hold=stopped)
        else:
            _follow(cluster, result, workload, request, members)
    return result


def _follow(
    cluster: plans.Cluster,
    result: plans.Plan,
    workload: records.Workload,
    request: workloads.Request,
    members: Sequence[Object],
) -> None:
    fits = not request.slots or workloads.covers(workload, request)
    reserved = workload.is_true(conditions.QUOTA_RESERVED)
    if reserved and not fits and all(pods.gated(pod) or not pods.alive(pod) for pod in members):
        result.discard_workload(workload, request.job, "it no longer matches the StatefulSet")
        return
    gang.run(cluster, result, workload, gang.by_role(workload, members, uniform=True), {}, uniform=True)
    if reserved and request.job["spec"].get("replicas", 1) > sum(each.count for each in workload.pod_sets):
        result.warn(request.job, "ErrWorkloadCompose", "The added replicas have no quota: scale to 0, then up again")
    # Its Pods differ in name and volumes, so the pod set is rewritten only when it would be charged otherwise.
    result.patch_workload(workload, workloads.edits(cluster, workload, request, pod_sets=not fits), request.job)
