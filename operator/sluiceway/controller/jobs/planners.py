"""The planner of each sort of unit, and what it is handed from the store."""

from collections.abc import Callable
from typing import NamedTuple

from sluiceway.controller.jobs import store, view
from sluiceway.jobs import objects, plans, settings
from sluiceway.jobs.kinds import leader_worker_set
from sluiceway.jobs.objects import Object
from sluiceway.jobs.planners import ownership, pod_group, replica_groups, single_pod, stateful_set, suspendable
from sluiceway.jobs.planners.elastic import planner as elastic


class Look(NamedTuple):
    cluster: view.View
    known: store.Store
    unit: store.Unit
    body: Object | None
    ancestor: str  # the UID of the queued job whose child it is
    live_counts: dict[str, int]  # of an elastic job's RayClusters

    @property
    def owner(self) -> Object | None:
        """The object that the unit is named for, unless it is gone or now belongs to another."""
        return self.body if self.unit in self.known.units_of(self.unit.identity) else None

    @property
    def members(self) -> list[Object]:
        return self.known.members(self.unit)


def _job(look: Look) -> plans.Plan | None:
    job = look.owner
    if job is None:
        return None
    kind = look.cluster.settings.kinds[settings.group_kind(job)]
    if look.ancestor:
        return suspendable.plan_child(look.cluster, kind, job, look.ancestor)
    if elastic.applies(look.cluster, kind, job):
        return elastic.plan(look.cluster, kind, job, look.live_counts)
    return suspendable.plan(look.cluster, kind, job)


def _pod(look: Look) -> plans.Plan | None:
    return single_pod.plan(look.cluster, look.owner) if look.owner else None


def _group(look: Look) -> plans.Plan | None:
    members = look.members
    return pod_group.plan(look.cluster, members) if members else None


def _stateful_set(look: Look) -> plans.Plan | None:
    return stateful_set.plan(look.cluster, look.owner, look.members) if look.owner else None


def _leader_worker_set(look: Look) -> plans.Plan:
    return replica_groups.plan_set(look.cluster, look.body) if look.body else plans.Plan()


def _replica(look: Look) -> plans.Plan:
    cluster = look.cluster
    namespace, name = look.unit.identity.split("/")
    workload = cluster.named(namespace, name)
    members = look.members
    if leader_worker_set.RESOURCE not in cluster.settings.pod_parents or not (workload or members):
        return plans.Plan()
    if workload and store.unit_of_workload(cluster.settings, workload) != look.unit:
        return plans.Plan(awaits_workload=look.unit.identity)  # the name is taken
    if workload and (plans.job_uid(workload) or not members):  # a manager's copy names no set at first
        parent = look.known.get(plans.job_uid(workload))
    else:
        set_name = objects.labels(members[0]).get(leader_worker_set.SET_NAME, "")
        parent = look.known.leader_worker_set(namespace, set_name)
        index = leader_worker_set.index_of(members[0])
        if parent and (index is None or replica_groups.workload_name(parent, index) != name):
            parent = None  # the Pod is of an earlier set of that name
    return replica_groups.plan_replica(cluster, parent, workload, members)


def _orphan(look: Look) -> plans.Plan:
    workload = look.cluster.named(*look.unit.identity.split("/"))
    if workload and store.unit_of_workload(look.cluster.settings, workload) == look.unit:
        return ownership.plan_orphan(look.cluster, workload)
    return plans.Plan()


BY_SORT: dict[str, Callable[[Look], plans.Plan | None]] = {
    "job": _job,
    "pod": _pod,
    "group": _group,
    "stateful set": _stateful_set,
    "leader worker set": _leader_worker_set,
    "replica": _replica,
    "orphan": _orphan,
}
"""A planner returns None when nothing is left that could own the unit's Workloads."""
