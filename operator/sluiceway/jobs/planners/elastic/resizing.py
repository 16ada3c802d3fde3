"""The writes that make an elastic job's slices follow its size."""

import dataclasses
from collections.abc import Mapping

from sluiceway.api import checkpoints, conditions, names, records, resources, slices
from sluiceway.jobs import keys, objects, plans
from sluiceway.jobs.objects import Object
from sluiceway.jobs.workload import resuming, workloads


def grows_in_part(job: Object) -> bool:
    return objects.annotations(job).get(keys.PARTIAL_GROWTH) == "true"


def marks(first_name: str) -> Object:
    return {names.ELASTIC_JOB: "true", names.SLICE_NAME: first_name}


def set_counts(plan: plans.Plan, workload: records.Workload, counts: Mapping[str, int]) -> bool:
    """Whether any differs. A JSON patch, since the templates of a reserved Workload must stay to the byte."""
    edits = [
        {"op": "add", "path": f"/spec/podSets/{index}/count", "value": counts[each.name]}
        for index, each in enumerate(workload.pod_sets)
        if counts.get(each.name, each.count) != each.count
    ]
    if edits:
        condition = {"op": "replace", "path": "/metadata/resourceVersion", "value": str(workload.version)}
        address = workload.namespace, workload.name, workload.uid
        plan.writes.append(plans.Write("patch", resources.WORKLOADS, *address, operations=(condition, *edits)))
    return bool(edits)


def shrink(plan: plans.Plan, workload: records.Workload, counts: Mapping[str, int]) -> bool:
    """Give back all but this many Pods. Kueue may have left reclaimable ones, which count on top."""
    done = {each.name: each.count for each in workload.status.reclaimable_pods}
    lower = {each.name: min(each.count, counts[each.name] + done.get(each.name, 0)) for each in workload.pod_sets}
    return set_counts(plan, workload, lower)


def create_replacement(
    cluster: plans.Cluster,
    plan: plans.Plan,
    resource: resources.Resource,
    request: workloads.Request,
    current: records.Workload,
    counts: Mapping[str, int],
) -> None:
    """Named after its predecessor, so that the server refuses a second replacement. Raises Missing or Unreadable."""
    job, metadata = request.job, request.job["metadata"]
    name = workloads.name_for(resource, metadata["name"], f"{metadata['uid']}\n{current.uid}")
    if namesake := cluster.named(metadata["namespace"], name):
        plan.awaits_workload = namesake.key
        if namesake.is_true(conditions.FINISHED) and plans.job_uid(namesake) == metadata["uid"]:
            plan.drop_workload(namesake)
        return
    unstarted = {each.name: each.template() for each in current.pod_sets}
    slots = [
        dataclasses.replace(each, count=counts[each.name], template=unstarted[each.name]) for each in request.slots
    ]
    more = marks(slices.first_name(current)) | {names.SLICE_REPLACEMENT_FOR: current.key}
    more |= {names.PARTIAL_GROWTH: "true"} if grows_in_part(job) else {}
    if real_sizes := current.annotations.get(names.POD_REQUESTS):  # or it would be placed at its templates' size
        more[names.POD_REQUESTS] = real_sizes
    earlier = {pod_set.name: slices.node_choices(current, pod_set.name) for pod_set in current.pod_sets}
    if any(earlier.values()):
        more[slices.EARLIER_NODES] = objects.canonical(earlier).decode()
    owner = workloads.reference(resource, job, controller=True)
    body = workloads.new(cluster, dataclasses.replace(request, slots=slots), name, [owner], more)
    said = resuming.in_force(current, resuming.declared(job), cluster.resumption_defaults(current))
    for key in checkpoints.READERS:
        objects.set_annotation(body, key, said.get(key))
    if objects.get(body, ("spec", "priorityClassRef", "name")) == (current.priority_class_name or None):
        body["spec"]["priority"] = current.priority  # an admin may have set it by hand
    plan.create_workload(body, job)


def update_replacement(
    cluster: plans.Cluster,
    plan: plans.Plan,
    request: workloads.Request,
    current: records.Workload,
    replacement: records.Workload,
    counts: Mapping[str, int],
) -> None:
    """One that holds quota already can only shrink. Raises Missing or Unreadable."""
    resize = shrink if replacement.is_true(conditions.QUOTA_RESERVED) else set_counts
    if not resize(plan, replacement, counts):
        changes = workloads.edits(cluster, replacement, request, pod_sets=False)
        wanted = {
            names.PARTIAL_GROWTH: "true" if grows_in_part(request.job) else None,
            names.POD_REQUESTS: current.annotations.get(names.POD_REQUESTS),
        }
        for key, value in wanted.items():
            if replacement.annotations.get(key) != value:
                objects.put(changes, ("metadata", "annotations", key), value)
        plan.patch_workload(replacement, changes, request.job)


def withdraw(plan: plans.Plan, workload: records.Workload) -> None:
    """Remove a slice that no Pod runs on, unless its admission gets there first."""
    if workload.deleting:
        plan.release_workload(workload)
    else:
        address = workload.namespace, workload.name, workload.uid
        plan.writes.append(plans.Write("delete", resources.WORKLOADS, *address, version=str(workload.version)))
