"""The life of a LeaderWorkerSet's replicas. Each has a Workload that never finishes, and is admitted by itself.

No Pod is ever let through for the sake of a rollout. One of a new revision takes its predecessor's place once that is
gone, and a surge replica queues like any other.
"""

import collections
import dataclasses
from collections.abc import Sequence

from sluiceway.api import conditions, names, records
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.jobs import keys, objects, plans, started_pods, templates
from sluiceway.jobs.kinds import leader_worker_set
from sluiceway.jobs.objects import Object
from sluiceway.jobs.planners import gang, ownership
from sluiceway.jobs.pods import larger_pods, pods
from sluiceway.jobs.workload import job_controls, workloads

MADE_IN_ADVANCE = 1000
"""Further replicas get their Workload once their leader exists, so that one small object cannot make a million."""
_CREATED_AT_A_TIME = 16


def workload_name(parent: Object, index: int) -> str:
    name = f"{parent['metadata']['name']}-{index}"
    return workloads.name_for(leader_worker_set.RESOURCE, name, ownership.original_uid(parent))


def plan_set(cluster: plans.Cluster, parent: Object) -> plans.Plan:
    """Create the Workloads that need not wait for a Pod."""
    plan = plans.Plan()
    if objects.deleting(parent) or not leader_worker_set.is_queued(parent) or ownership.from_a_manager(parent):
        return plan
    with plan.explaining(parent):
        for index in range(min(leader_worker_set.replicas(parent), MADE_IN_ADVANCE)):
            if len(plan.writes) == _CREATED_AT_A_TIME:
                plan.wake(cluster.now)
                break
            if cluster.named(parent["metadata"]["namespace"], workload_name(parent, index)) is None:
                _create(cluster, plan, parent, index)
    return plan


def plan_replica(
    cluster: plans.Cluster, parent: Object | None, workload: records.Workload | None, members: Sequence[Object]
) -> plans.Plan:
    """`parent` is None if the set is gone."""
    plan = plans.Plan()
    for pod in members:
        if not pods.alive(pod):
            pods.free(plan, pod)
    if parent is None or objects.deleting(parent):
        awaits_its_set = workload and names.MULTIKUEUE_ORIGIN in workload.labels and not workload.owners
        if gang.stop(cluster, plan, workload, members) and workload and not awaits_its_set:
            plan.drop_workload(workload)
        return plan
    if ownership.from_a_manager(parent) and not ownership.adopt_copy(
        plan, leader_worker_set.RESOURCE, parent, workload
    ):
        gang.stop(cluster, plan, None, members)
        return plan
    with plan.explaining(parent):
        if workload is None:
            index = next((leader_worker_set.index_of(pod) for pod in members if pods.alive(pod)), None)
            late = index is not None and index >= min(leader_worker_set.replicas(parent), MADE_IN_ADVANCE)
            if gang.stop(cluster, plan, None, members) and index is not None and late:
                _create(cluster, plan, parent, index)
        elif workload.deleting or workload.is_true(conditions.FINISHED):
            if gang.stop(cluster, plan, workload, members):
                plan.drop_workload(workload)
        else:
            _follow(cluster, plan, parent, workload, members)
    return plan


def _request(parent: Object) -> workloads.Request:
    return workloads.Request(parent, leader_worker_set.slots(parent))


def _create(cluster: plans.Cluster, plan: plans.Plan, parent: Object, index: int) -> None:
    owner = workloads.reference(leader_worker_set.RESOURCE, parent, controller=False)
    marks = {
        names.IS_GROUP_WORKLOAD: "true",
        keys.OWNER_GVK: leader_worker_set.GVK,
        keys.OWNER_NAME: parent["metadata"]["name"],
        names.COMPONENT_INDEX: str(index),
    }
    plan.create_workload(workloads.new(cluster, _request(parent), workload_name(parent, index), [owner], marks), parent)


def _follow(
    cluster: plans.Cluster, plan: plans.Plan, parent: Object, workload: records.Workload, members: Sequence[Object]
) -> None:
    job_controls.follow(cluster, plan, workload, [parent])
    request, alive = _request(parent), [pod for pod in members if pods.alive(pod)]
    kept = workload.annotations.get(names.COMPONENT_INDEX, "")
    if not alive and not (kept.isdecimal() and int(kept) < leader_worker_set.replicas(parent)):
        plan.discard_workload(workload, parent, "its replica is gone")
        return
    if not _fits(workload, request):
        plan.discard_workload(workload, parent, "it no longer matches the LeaderWorkerSet")
        return

    roles: dict[str, list[Object]] = collections.defaultdict(list)
    for pod in sorted(members, key=pods.age):
        roles[leader_worker_set.role_of(pod, has_leader=len(request.slots) > 1)].append(pod)
    # An injected sidecar is charged before its Pod starts.
    gated = {(role, started_pods.shape_of(pod)) for role, each in roles.items() for pod in each if pods.gated(pod)}
    if larger_pods.charge(cluster, plan, workload, gated):
        return
    if workloads.entitled(workload) and not larger_pods.may_start(cluster, plan, workload, gated):
        roles = {role: [pod for pod in found if not pods.gated(pod)] for role, found in roles.items()}
    # Workers may be made only once their leader runs, so one Pod is enough to ask for quota.
    gang.run(cluster, plan, workload, roles, {}, uniform=True)
    if not members and not workload.is_true(conditions.EVICTED):  # its controller has yet to make the first
        report: JobReport = plan.reports[workload.uid]
        plan.reports[workload.uid] = dataclasses.replace(report, awaiting_replacements=None)
    plan.patch_workload(workload, workloads.edits(cluster, workload, request, pod_sets=False), parent)


def _fits(workload: records.Workload, request: workloads.Request) -> bool:
    selectors = {each.name: templates.node_selector(each.template()) for each in workload.pod_sets}
    return workloads.covers(workload, request) and all(
        templates.node_selector(slot.template) == selectors[slot.name] for slot in request.slots
    )
