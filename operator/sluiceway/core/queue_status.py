"""The status and finalizers that queues, cohorts, policies, flavors, topologies and checks should have."""

from typing import Any

import msgspec

from sluiceway.api import conditions, models, names, quantity
from sluiceway.core import policy_status, reservation_status, writes
from sluiceway.core.pending import other_flavors
from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.state import queues, totals
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.sync import queue_active


def next_write(state: ClusterState, kind: str, key: str) -> writes.Write | None:
    stored = state.catalog.by_kind[kind].get(key)
    if stored is None:
        return None
    metadata = stored.metadata
    where = kind, metadata.uid, metadata.namespace, metadata.name, int(metadata.resource_version or 0)
    if (finalizers := _finalizers(state, kind, metadata)) != metadata.finalizers:
        return writes.Write(*where, writes.Action.PATCH, {"metadata": {"finalizers": list(finalizers)}})
    describe = _STATUSES.get(kind)
    if describe is None:
        return None
    changes = writes.status_changes(stored.status, msgspec.structs.replace(stored.status, **describe(state, stored)))
    if kind == "LocalQueue" and "flavorsUsage" in changes:
        changes["flavorUsage"] = changes["flavorsUsage"]  # as v1beta1 clients read it
    return writes.Write(*where, writes.Action.PATCH_STATUS, {"status": changes}) if changes else None


def conditions_of(state: ClusterState, kind: str, key: str) -> conditions.Conditions:
    """Those that the object should have."""
    describe = _STATUSES.get(kind)
    return describe(state, state.catalog.by_kind[kind][key]).get("conditions", ()) if describe else ()


def share_of(member: queues.Member) -> dominant_share.Share:
    """As Kueue reports it, which is without past borrowing."""
    return dominant_share.of_borrowed(
        member, member.tree.actual.borrowed(member) if member.tree else {}, with_handicap=False
    )


def _finalizers(state: ClusterState, kind: str, metadata: models.ObjectMeta) -> tuple[str, ...]:
    present, name, everyone = metadata.finalizers, metadata.name, state.forest.queues
    if kind not in ("ClusterQueue", "ResourceFlavor", "AdmissionCheck", "Topology"):
        return present
    if not metadata.deletion_timestamp:
        return present if names.IN_USE_FINALIZER in present else (*present, names.IN_USE_FINALIZER)
    if kind == "ClusterQueue":
        in_use = bool(everyone[name].totals.reserving)
    elif kind == "Topology":
        in_use = any(flavor.spec.topology_name == name for flavor in state.catalog.flavors.values())
    else:
        referred = (q.checks if kind == "AdmissionCheck" else q.flavor_names for q in everyone.values())
        in_use = any(name in each for each in referred)
    return present if in_use else tuple(each for each in present if each != names.IN_USE_FINALIZER)


def _cluster_queue(state: ClusterState, stored: models.ClusterQueue) -> dict[str, Any]:
    queue = state.forest.queues[stored.metadata.name]
    remarks = []
    if stored.spec.concurrent_admission_policy and (why := other_flavors.why_no_effect(stored.spec, state.config)):
        remarks.append(f"spec.concurrentAdmissionPolicy has no effect: {why}")
    if stored.spec.admission_scope and not state.config.admission_fair_sharing:
        remarks.append("spec.admissionScope has no effect, since admissionFairSharing is not configured")
    borrowing = queue.subtree if stored.spec.cohort_name else None
    return {
        "conditions": _active(
            state, stored, queue_active.queue_inactive(queue), ". ".join(remarks) or "Can admit new workloads"
        ),
        **_counts(queue.totals),
        "flavors_reservation": _usage(queue, queue.totals.reserved_usage, borrowing, with_borrowed=True),
        "flavors_usage": _usage(queue, queue.totals.admitted_usage, borrowing, with_borrowed=True),
        "fair_sharing": _fair_sharing(state, queue),
    }


def _local_queue(state: ClusterState, stored: models.LocalQueue) -> dict[str, Any]:
    local = state.local_queue(stored.metadata.namespace, stored.metadata.name)
    history = local.history.stored() if local.queue and local.queue.orders_by_usage else None
    return {
        "conditions": _active(state, stored, queue_active.local_inactive(local), "Can submit new workloads"),
        **_counts(local.totals),
        "flavors_reservation": _usage(local.queue, local.totals.reserved_usage),
        "flavors_usage": _usage(local.queue, local.totals.admitted_usage),
        "fair_sharing": history and models.FairSharingStatus(weighted_share=0, admission_fair_sharing_status=history),
    }


def _cohort(state: ClusterState, stored: models.Cohort) -> dict[str, Any]:
    cohort = state.forest.cohorts[stored.metadata.name]
    inactive = None
    if cohort.problem:
        inactive = queues.Inactive("Invalid", f"it is invalid: {cohort.problem}")
    elif cohort.tree:
        inactive = cohort.tree.fault
    return {
        "conditions": _active(state, stored, inactive, "Shares quota among its members"),
        "fair_sharing": _fair_sharing(state, cohort),
    }


def _policy(state: ClusterState, stored: models.QueuePolicy) -> dict[str, Any]:
    reach = policy_status.reach(state, stored)
    return {
        "conditions": _active(state, stored, policy_status.fault(state, stored, reach), reach.sentence),
        "cluster_queues": tuple(queue.name for queue in reach.applies_to),
        "overridden_in": tuple(queue.name for queue in reach.overridden_in),
    }


def _reservation(state: ClusterState, stored: models.Reservation) -> dict[str, Any]:
    return msgspec.structs.asdict(reservation_status.of(state, stored))


_STATUSES: dict[str, Any] = {
    "Reservation": _reservation,
    "ClusterQueue": _cluster_queue,
    "LocalQueue": _local_queue,
    "Cohort": _cohort,
    "QueuePolicy": _policy,
}


def _active(state: ClusterState, stored: Any, inactive: queues.Inactive | None, message: str) -> conditions.Conditions:
    reason, message = (inactive.reason, f"Inactive: {inactive.message}") if inactive else ("Ready", message)
    return conditions.put(
        stored.status.conditions,
        conditions.ACTIVE,
        not inactive,
        reason,
        message,
        now=state.clock(),
        generation=stored.metadata.generation,
    )


def _counts(counted: totals.Totals) -> dict[str, int]:
    return {
        "pending_workloads": counted.pending,
        "reserving_workloads": counted.reserving,
        "admitted_workloads": counted.admitted,
    }


def _usage(
    queue: ClusterQueueState | None, usage: Usage, nominal: Usage | None = None, *, with_borrowed: bool = False
) -> tuple[models.FlavorUsage, ...]:
    def of(flavor: str, resource: str) -> models.ResourceUsage:
        total = usage.get((flavor, resource), 0)
        borrowed = quantity.text(resource, max(0, total - nominal[flavor, resource]) if nominal else 0)
        return models.ResourceUsage(
            name=resource, total=quantity.text(resource, total), borrowed=borrowed if with_borrowed else None
        )

    return tuple(
        models.FlavorUsage(name=flavor, resources=tuple(of(flavor, resource) for resource in sorted(group.resources)))
        for group in (queue.groups if queue else ())
        for flavor in group.flavors
    )


def _fair_sharing(state: ClusterState, member: queues.Member) -> models.FairSharingStatus | None:
    return models.FairSharingStatus(weighted_share=share_of(member).reported) if state.config.fair_sharing else None
