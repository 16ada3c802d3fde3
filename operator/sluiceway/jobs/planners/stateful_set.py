"""The life of a StatefulSet: one Workload for all its replicas, which never finishes.

Its pod set is taken from a real Pod, so that defaults and injected sidecars are charged too.
"""

from collections.abc import Sequence

from sluiceway.api import conditions, names, records
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.jobs import keys, objects, plans, settings
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.objects import Object
from sluiceway.jobs.planners import gang, ownership
from sluiceway.jobs.pods import pods, stopping
from sluiceway.jobs.webhooks import pod_parents
from sluiceway.jobs.workload import job_controls, topology_requests, workloads

_MARKS = {names.IS_GROUP_WORKLOAD: "true", keys.OWNER_GVK: "apps/v1, Kind=StatefulSet"}
_RANKS = kind.Ranks("apps.kubernetes.io/pod-index")


def plan(cluster: plans.Cluster, stateful_set: Object, members: Sequence[Object]) -> plans.Plan:
    result, metadata = plans.Plan(), stateful_set["metadata"]
    name = workloads.name_for(settings.STATEFUL_SETS, metadata["name"], ownership.original_uid(stateful_set))
    workload = cluster.named(metadata["namespace"], name)
    replicas = stateful_set["spec"].get("replicas", 1)
    gated = sorted((pod for pod in members if pods.alive(pod) and pods.gated(pod)), key=pods.age)
    slots = [pods.slot(gated[-1], "main", replicas, _RANKS)] if gated and replicas else []
    request = workloads.Request(stateful_set, slots)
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
        sent = ownership.from_a_manager(stateful_set)
        if sent and not ownership.adopt_copy(result, settings.STATEFUL_SETS, stateful_set, workload):
            result.awaits_workload = f"{metadata['namespace']}/{name}"
            pods.stop_all(cluster, result, members, None)
        elif workload is None:
            if pods.stop_all(cluster, result, members, None) and request.slots and not objects.deleting(stateful_set):
                owner = workloads.reference(settings.STATEFUL_SETS, stateful_set, controller=False)
                marks = _MARKS | {keys.OWNER_NAME: metadata["name"]}
                result.create_workload(workloads.new(cluster, request, name, [owner], marks), stateful_set)
        elif workload.deleting or workload.is_true(conditions.FINISHED):
            if gang.stop(cluster, result, workload, members):
                result.drop_workload(workload)
        elif replicas == 0:
            stopped = not any([pods.occupying(cluster, result, pod) for pod in members])  # noqa: C419
            stopped &= not any(pods.alive(pod) and cluster.may_have_started(pod) for pod in members)
            stopped &= not stopping.remaining(cluster, result, workload)
            result.reports[workload.uid] = JobReport(stopped=stopped, ready=False, on_hold=stopped)
            result.patch_workload(workload, workloads.edits(cluster, workload, request, pod_sets=False), stateful_set)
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
    job_controls.follow(cluster, result, workload, [request.job])
    fits = not request.slots or workloads.covers(workload, request)
    reserved = workload.is_true(conditions.QUOTA_RESERVED)
    if reserved and not fits and all(pods.gated(pod) or not pods.alive(pod) for pod in members):
        result.discard_workload(workload, request.job, "it no longer matches the StatefulSet")
        return
    if not reserved and _catch_up(cluster, result, workload, request, fits=fits):
        return
    gang.run(cluster, result, workload, gang.by_role(workload, members, uniform=True), {}, uniform=True)
    if reserved and request.job["spec"].get("replicas", 1) > sum(each.count for each in workload.pod_sets):
        result.warn(request.job, "ErrWorkloadCompose", "The added replicas have no quota: scale to 0, then up again")
    if reserved:
        result.patch_workload(workload, workloads.edits(cluster, workload, request, pod_sets=False), request.job)


def _catch_up(
    cluster: plans.Cluster, result: plans.Plan, workload: records.Workload, request: workloads.Request, *, fits: bool
) -> bool:
    """Whether the Workload must stay out of the queue, where it would preempt by its former priority or size."""
    unreserved = workload.condition(conditions.QUOTA_RESERVED)
    if unreserved and unreserved.reason == "OnHold" and not workload.is_true(conditions.AWAITING_REPLACEMENTS):
        result.reports[workload.uid] = JobReport(stopped=True, ready=False, on_hold=True)
    # Its Pods differ in name and volumes, so the pod set is rewritten only for what the queue would see.
    stored = workload.pod_sets[0].template() if workload.pod_sets else {"spec": {}}
    outdated = not fits or any(_queueing(slot.template) != _queueing(stored) for slot in request.slots)
    changes = workloads.edits(cluster, workload, request, pod_sets=outdated)
    result.patch_workload(workload, changes, request.job)
    return bool(changes) or (workload.uid in result.reports and not request.slots)


def _queueing(template: Object) -> list[object]:
    fields = ("priorityClassName", "nodeSelector", "affinity", "tolerations")
    return [topology_requests.annotations(template), *map(template["spec"].get, fields)]
