"""Finding the one Workload of a job or a single Pod, or else making or adopting it."""

from collections.abc import Sequence

from sluiceway.api import conditions, names, records, resources
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.jobs import keys, objects, plans
from sluiceway.jobs.objects import Object
from sluiceway.jobs.planners import evicted_groups
from sluiceway.jobs.pods import pods, stopping
from sluiceway.jobs.workload import workloads

JOB_DELETED = "OwnerNotFound", "The job was deleted"


def prebuilt(job: Object) -> str:
    return objects.annotation_or_label(job, keys.PREBUILT_WORKLOAD)


def from_a_manager(job: Object) -> bool:
    """MultiKueue has made it, and makes its Workloads too."""
    return names.MULTIKUEUE_ORIGIN in objects.labels(job)


def original_uid(job: Object) -> str:
    """Its Workloads are named after this, so that they have the same names on a manager and on its worker."""
    return str((from_a_manager(job) and objects.annotations(job).get(keys.ORIGIN_UID)) or job["metadata"]["uid"])


def adopt_copy(
    plan: plans.Plan,
    resource: resources.Resource,
    job: Object,
    copy: records.Workload | None,
    *,
    controller: bool = False,
) -> bool:
    """Whether the job owns the copy that its manager has made."""
    owner = workloads.reference(resource, job, controller=controller)
    if copy and not (copy.owners or copy.deleting):
        _adopt(plan, copy, owner)
    return copy is not None and any(each.uid == owner["uid"] for each in copy.owners)


def own_workload(cluster: plans.Cluster, plan: plans.Plan, job: Object) -> records.Workload | None:
    """Any other Workload that names the job as its controller is removed."""
    uid, wanted = job["metadata"]["uid"], prebuilt(job)
    owned = [each for each in cluster.owned_by(uid) if any(o.uid == uid and o.controller for o in each.owners)]
    # One that holds quota stays until the job has stopped, even if the job now asks for another.
    owned.sort(key=lambda w: (not w.is_true(conditions.QUOTA_RESERVED), w.name != wanted, w.created, w.name))
    for extra in owned[1:]:
        plan.drop_workload(extra)
    return owned[0] if owned else None


def acquire(cluster: plans.Cluster, plan: plans.Plan, resource: resources.Resource, request: workloads.Request) -> None:
    """Raises Missing or Unreadable."""
    job, metadata = request.job, request.job["metadata"]
    name = prebuilt(job) or workloads.name_for(resource, metadata["name"], metadata["uid"])
    owner = workloads.reference(resource, job, controller=True)
    existing = cluster.named(metadata["namespace"], name)
    if existing is None and not prebuilt(job):
        plan.create_workload(workloads.new(cluster, request, name, [owner]), job)
        return
    plan.awaits_workload = f"{metadata['namespace']}/{name}"
    if existing is None:
        plan.warn(job, "ErrWorkloadCompose", f"The prebuilt Workload {name} does not exist")
    elif any(each.controller for each in existing.owners):
        plan.warn(job, "WorkloadNameConflict", f"Workload {name} belongs to something else")
    elif not prebuilt(job):
        # It bears this job's hash, and was cut loose from it. Pods may run on its quota until it has finished.
        if existing.is_true(conditions.FINISHED) or not existing.is_true(conditions.ADMITTED):
            plan.drop_workload(existing)
    elif not existing.deleting:
        _adopt(plan, existing, owner)


def _adopt(plan: plans.Plan, workload: records.Workload, owner: Object) -> None:
    adoption = workloads.with_owners(workload, [owner]) | {"labels": {names.JOB_UID: owner["uid"]}}
    plan.patch_workload(workload, {"metadata": adoption})


def plan_ownerless(cluster: plans.Cluster, left: Sequence[records.Workload], members: Sequence[Object]) -> plans.Plan:
    """For Workloads whose job is known to be gone, or to be queued no longer. `members` are its remaining Pods."""
    plan = plans.Plan()
    occupying = [pod for pod in members if pods.occupying(cluster, plan, pod)]
    for pod in members:
        if not pods.alive(pod):
            pods.free(plan, pod)
    if occupying:
        return plan
    for workload in left:
        if evicted_groups.await_replacements(cluster, plan, workload):
            continue
        own_pods = all(owner.kind == "Pod" for owner in workload.owners)  # those were the members
        if own_pods or workload.is_true(conditions.FINISHED) or stopping.gone(cluster, plan, workload, abandoned=True):
            plan.drop_workload(workload)
    return plan


def plan_orphan(cluster: plans.Cluster, workload: records.Workload) -> plans.Plan:
    """For a Workload whose job was deleted with `--cascade=orphan`. Nobody else would stop the Pods."""
    plan = plans.Plan()
    if workload.is_true(conditions.ADMITTED) and not workload.is_true(conditions.FINISHED):
        gone = stopping.gone(cluster, plan, workload, abandoned=True)
        plan.reports[workload.uid] = JobReport(finished=JOB_DELETED if gone else None)
    return plan
