"""The quota that a workload holds."""

import msgspec

from sluiceway.api import conditions, models, names, quantity, records
from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.requests import observed_requests, workload_requests

# Taken off the priority of a workload that may use only idle quota, which puts it below every priority that there is.
IDLE_ONLY_DROP = 2**32


class AssumedAdmission(msgspec.Struct, frozen=True, gc=False):
    """An admission that is decided and charged, and not yet known to be stored."""

    admission: models.Admission
    admitted: bool  # no admission check is outstanding
    decided_at: float
    generation: int
    spreads: dict[str, dict[str, int]] = {}  # pods by pod set and Node, where the admission names only wider domains
    idle_only: str = ""  # why it may use only idle quota


class Charge(msgspec.Struct, frozen=True, gc=False):
    queue: str
    usage: Usage
    pods: int
    priority: int
    reserved_at: float
    admitted_at: float | None
    assumed: bool  # not yet stored
    ready: bool = False
    preempted: bool = False

    @property
    def idle_only(self) -> bool:
        return self.priority < -IDLE_ONLY_DROP // 2


def of_assumed(workload: records.Workload, assumed: AssumedAdmission) -> Charge:
    usage, pods = held(workload, assumed.admission)
    at = float(int(assumed.decided_at))  # as it will read back from the API
    return Charge(
        assumed.admission.cluster_queue,
        usage,
        pods,
        workload.priority - IDLE_ONLY_DROP * bool(assumed.idle_only),
        at,
        at if assumed.admitted else None,
        assumed=True,
    )


def of_record(workload: records.Workload) -> Charge | None:
    admission, reserved = workload.status.admission, workload.is_true(conditions.QUOTA_RESERVED)
    if admission is None or reserved is None or workload.is_true(conditions.FINISHED):
        return None
    if not workload.active and not has_job_controller(workload):
        return None  # nobody would report that its pods have stopped
    usage, pods = held(workload, admission)
    admitted, evicted = workload.is_true(conditions.ADMITTED), workload.is_true(conditions.EVICTED)
    return Charge(
        admission.cluster_queue,
        usage,
        pods,
        workload.priority - IDLE_ONLY_DROP * bool(workload.status.over_budget),
        reserved_at=conditions.since(reserved),
        admitted_at=conditions.since(admitted) if admitted else None,
        assumed=False,
        ready=workload.is_true(conditions.PODS_READY) is not None,
        preempted=evicted is not None and evicted.reason == "Preempted",
    )


def has_job_controller(workload: records.Workload) -> bool:
    """Whether somebody will report that its pods have stopped. They can outlive the Workload's owner references."""
    made_for_job = names.JOB_UID in workload.labels or names.IS_GROUP_WORKLOAD in workload.annotations
    return bool(workload.owners or (made_for_job and workload.is_true(conditions.ADMITTED)))


def by_resource(usage: Usage) -> dict[str, int]:
    total: dict[str, int] = {}
    for (_, resource), amount in usage.items():
        total[resource] = total.get(resource, 0) + amount
    return total


def held(workload: records.Workload, admission: models.Admission) -> tuple[Usage, int]:
    wanted, pods = workload_requests.wanted_counts(workload), 0
    usage: Usage = {}
    observed = observed_requests.of(workload)
    for assignment in admission.pod_set_assignments:
        granted = assignment.count
        if granted is None:
            granted = next((pod_set.count for pod_set in workload.pod_sets if pod_set.name == assignment.name), 1)
        left = max(0, min(granted, wanted.get(assignment.name, granted)))
        pods += left
        for resource, flavor in assignment.flavors.items():
            try:
                whole = max(0, quantity.amount(resource, assignment.resource_usage.get(resource, 0)))
            except quantity.QuantityError:
                continue
            if assignment.name in observed:
                whole = max(whole, granted * observed[assignment.name].get(resource, 0))
            pair = flavor, resource
            usage[pair] = usage.get(pair, 0) + (-(-whole * left // granted) if granted > 0 else 0)
    return usage, pods
