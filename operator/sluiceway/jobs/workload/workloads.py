"""The Workload that stands for a job: its name, its contents, and whether it still fits the job."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from sluiceway.api import conditions, models, names, ready_timeouts, records, resources
from sluiceway.jobs import class_access, keys, objects, plans, templates
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.objects import Object
from sluiceway.jobs.workload import group_limits, job_controls, priorities, resuming, topology_requests


@dataclass(slots=True)
class Request:
    """What a job asks for. `job` is the object whose labels and annotations speak for it."""

    job: Object
    slots: Sequence[kind.Slot]
    outranking_class: str = ""
    marks: Object = field(default_factory=dict)
    """Annotations for its Workload."""
    members: Sequence[Object] = ()
    """Of a pod group, any of which can hold it."""

    @property
    def queue(self) -> str:
        return objects.labels(self.job).get(names.QUEUE_NAME, "")

    @property
    def max_run_seconds(self) -> int | None:
        text = objects.labels(self.job).get(names.MAX_EXEC_TIME)
        return None if text is None else objects.positive(text, names.MAX_EXEC_TIME)

    @property
    def priority_class(self) -> class_access.Class | None:
        return priorities.named_class(self.job, self.slots, self.outranking_class)

    def pod_sets(self) -> list[Object]:
        per_job = ("job-name", "controller-uid", "batch.kubernetes.io/controller-uid")
        return [
            {"name": slot.name, "count": slot.count, "template": templates.for_workload(slot.template, per_job)}
            | ({"minCount": slot.min_count} if slot.min_count else {})
            | ({"topologyRequest": request} if (request := topology_requests.of(slot)) else {})
            for slot in self.slots
        ]


def name_for(resource: resources.Resource, name: str, uid: str) -> str:
    """The name that Kueue gives it, so that the server refuses a second Workload from either operator."""
    digest = hashlib.sha1(f"{resource.kind}\n{resource.group}\n{name}\n{uid}".encode(), usedforsecurity=False)
    return f"{resource.kind.lower()}-{name}"[:247].rstrip(".") + "-" + digest.hexdigest()[:5]


def reference(resource: resources.Resource, owner: Object, *, controller: bool) -> Object:
    metadata = owner["metadata"]
    plain = {
        "apiVersion": resource.api_version,
        "kind": resource.kind,
        "name": metadata["name"],
        "uid": metadata["uid"],
    }
    return plain | {"controller": True, "blockOwnerDeletion": True} if controller else plain


def new(
    cluster: plans.Cluster, request: Request, name: str, owners: list[Object], marks: Object | None = None
) -> Object:
    """Raises Missing or Unreadable."""
    job = request.job
    copied = set(cluster.settings.labels_to_copy) - {names.JOB_UID, names.MULTIKUEUE_ORIGIN}
    labels = {key: value for key, value in objects.labels(job).items() if key in copied}
    if owners[0]["kind"] != "Pod" or owners[0].get("controller"):
        of_deployment = objects.annotations(job).get(keys.DEPLOYMENT_UID) if owners[0]["kind"] == "Pod" else None
        labels[names.JOB_UID] = of_deployment or owners[0]["uid"]
    passed_on = names.ADMISSION_GATED_BY, ready_timeouts.ANNOTATION, *cluster.settings.annotations_to_copy
    annotations = {
        key: value
        for key, value in objects.annotations(job).items()
        if key.startswith(names.PROVISIONING_PARAMETER_PREFIX) or key in passed_on
    }
    if cluster.settings.records_submitters and (submitter := objects.annotations(job).get(names.SUBMITTER)):
        annotations[names.SUBMITTER] = submitter
    priority = priorities.spec(cluster, request.priority_class, job["metadata"]["namespace"])
    held = job_controls.declared(request.members or [job])
    spec = {"podSets": request.pod_sets(), **priority}
    objects.put_or_drop(spec, ("queueName",), request.queue)
    objects.put_or_drop(spec, ("maximumExecutionTimeSeconds",), request.max_run_seconds)
    return {
        "apiVersion": resources.WORKLOADS.api_version,
        "kind": resources.WORKLOADS.kind,
        "metadata": {
            "name": name,
            "namespace": job["metadata"]["namespace"],
            "ownerReferences": owners,
            "finalizers": [names.IN_USE_FINALIZER],
            "labels": labels,
            "annotations": annotations | resuming.declared(job) | held | request.marks | (marks or {}),
        },
        "spec": spec,
    }


def covers(workload: records.Workload, request: Request) -> bool:
    """Whether the Workload asks for the very quota that the job needs. Raises Unreadable."""
    by_name = {pod_set.name: pod_set for pod_set in workload.pod_sets}
    reserved = workload.is_true(conditions.QUOTA_RESERVED) is not None
    return by_name.keys() == {slot.name for slot in request.slots} and all(
        _covers(by_name[slot.name], slot, reserved=reserved) for slot in request.slots
    )


def _covers(pod_set: records.PodSet, slot: kind.Slot, *, reserved: bool) -> bool:
    # A job that was admitted in part shows the smaller count until it is restored.
    least = slot.min_count if slot.min_count and templates.started(slot.template) else pod_set.count
    if reserved and pod_set.count == slot.uncapped_count:
        least = 0  # being charged for too many Pods is no reason to stop it
    return (
        pod_set.min_count == slot.min_count
        and least <= slot.count <= pod_set.count
        and templates.demand(pod_set.template()) == templates.demand(slot.template)
    )


def places_as_asked(workload: records.Workload, request: Request) -> bool:
    """Whether a prebuilt Workload has the topology requests of a job that has not started. Raises Unreadable."""
    stored = {
        pod_set.name: msgspec.json.decode(msgspec.json.encode(pod_set.topology)) or {} for pod_set in workload.pod_sets
    }
    waiting = (slot for slot in request.slots if not templates.started(slot.template))
    return all(topology_requests.asked(slot).items() <= stored.get(slot.name, {}).items() for slot in waiting)


def is_extended(workload: records.Workload, request: Request) -> bool:
    """Whether the job asks for a longer limit, which the webhook has then allowed. Raises Unreadable."""
    # Kueue may have left a group's label unheeded, and a limit must not come upon it while it runs.
    has_limit = workload.max_run_seconds or workload.status.granted_run_time_seconds
    may_change = has_limit or names.IS_GROUP_WORKLOAD not in workload.annotations
    return bool(may_change) and (request.max_run_seconds or 0) > (workload.max_run_seconds or 0)


def edits(cluster: plans.Cluster, workload: records.Workload, request: Request, *, pod_sets: bool) -> Object:
    """The patch that brings the Workload up to date, as far as a reservation allows. Raises Missing or Unreadable."""
    if names.MULTIKUEUE_ORIGIN in workload.labels:
        return {}  # a copy follows its original on the manager
    spec = priorities.changes(cluster, workload, request.priority_class, templates_known=pod_sets)
    if not workload.is_true(conditions.QUOTA_RESERVED):
        if workload.queue_name != request.queue:
            spec["queueName"] = request.queue or None
        if pod_sets and not _same_pod_sets(workload.pod_sets, wanted := request.pod_sets()):
            spec["podSets"] = wanted
    prebuilt = objects.annotation_or_label(request.job, keys.PREBUILT_WORKLOAD)
    limit = _limit_in_force(workload, request)
    if not prebuilt and limit != workload.max_run_seconds:
        spec["maximumExecutionTimeSeconds"] = limit
    patch: Object = {"spec": spec} if spec else {}
    if "podSets" in spec and names.POD_REQUESTS in workload.annotations:  # that was seen of other Pods
        objects.put(patch, ("metadata", "annotations", names.POD_REQUESTS), None)
    gates = objects.annotations(request.job).get(names.ADMISSION_GATED_BY) or None
    if (present := workload.annotations.get(names.ADMISSION_GATED_BY)) and present != gates:
        objects.put(patch, ("metadata", "annotations", names.ADMISSION_GATED_BY), gates)
    said = resuming.in_force(workload, resuming.declared(request.job), cluster.resumption_defaults(workload))
    changes = resuming.changes(workload, said)
    timeouts = objects.annotations(request.job).get(ready_timeouts.ANNOTATION)
    if timeouts != workload.annotations.get(ready_timeouts.ANNOTATION):
        changes[ready_timeouts.ANNOTATION] = timeouts
    for key, text in changes.items():
        if text or not prebuilt:  # that may have its own
            objects.put(patch, ("metadata", "annotations", key), text)
    return patch


def _limit_in_force(workload: records.Workload, request: Request) -> int | None:
    if not workload.is_true(conditions.QUOTA_RESERVED):
        return request.max_run_seconds
    if request.members:
        return group_limits.in_force(workload, request.members)
    return request.max_run_seconds if is_extended(workload, request) else workload.max_run_seconds


def _same_pod_sets(present: Sequence[records.PodSet], wanted: Sequence[Object]) -> bool:
    return [(each.name, each.count, each.min_count, each.template()) for each in present] == [
        (each["name"], each["count"], each.get("minCount"), each["template"]) for each in wanted
    ] and all(map(_same_topology, present, wanted))


def _same_topology(present: records.PodSet, wanted: Object) -> bool:
    request: Object = wanted.get("topologyRequest", {})
    if present.topology is None:  # earlier releases wrote none, and an index label alone is not worth a write
        return request.keys() <= {"podIndexLabel", "subGroupIndexLabel", "subGroupCount"}
    return bool(present.topology == msgspec.convert(request, models.TopologyRequest))


def with_owners(workload: records.Workload, more: list[Object]) -> Object:
    """The metadata patch that adds owners, and the finalizer that a Workload made by hand lacks."""
    present = [msgspec.to_builtins(owner) for owner in workload.owners]
    added = {owner["uid"] for owner in more}
    return {
        "ownerReferences": [owner for owner in present if owner["uid"] not in added] + more,
        "finalizers": list(dict.fromkeys((*workload.finalizers, names.IN_USE_FINALIZER))),
    }


def entitled(workload: records.Workload) -> bool:
    """Whether pods that are running may go on. Starting them takes more: `Cluster.may_start`."""
    return (
        bool(workload.is_true(conditions.ADMITTED))
        and not workload.is_true(conditions.EVICTED)
        and not workload.deleting
    )


def has_run(workload: records.Workload) -> bool:
    """Whether it is admitted, or ever was."""
    ran_before = workload.status.accumulated_past_execution_time_seconds is not None
    return ran_before or workload.is_true(conditions.ADMITTED) is not None


def ran_to_its_end(workload: records.Workload) -> bool:
    finished = workload.is_true(conditions.FINISHED)
    return finished is not None and finished.reason in ("Succeeded", "Failed")


def why_stopped(workload: records.Workload | None) -> tuple[str, str]:
    if workload is None:
        return "NoMatchingWorkload", "It has no Workload"
    if workload.deleting:
        return "WorkloadDeleted", "Its Workload was deleted"
    if eviction := workload.is_true(conditions.EVICTED):
        return f"WorkloadEvictedDueTo{eviction.reason}", eviction.message
    return "NotAdmitted", "It is not admitted"
