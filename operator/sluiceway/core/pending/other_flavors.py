"""Which flavors a workload tries through variants, and which variant it takes over. See `api.variants`.

A workload that waits needs none, since its turn covers every flavor. Once it holds quota, it tries all other flavors
until it is admitted, and then those that are preferred to its own.
"""

import msgspec

from sluiceway.api import conditions, config, models, names, records, slices, variants
from sluiceway.core import admission_checks
from sluiceway.core.pending import eligibility, own_holds
from sluiceway.core.requests import charges, workload_requests
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState


def why_no_effect(spec: models.ClusterQueueSpec, settings: config.Configuration) -> str:
    """Of a queue's policy."""
    if not settings.feature_gates.get("ConcurrentAdmission", True):
        return "the feature gate ConcurrentAdmission is off"
    if len(spec.resource_groups) != 1 or spec.queueing_strategy != "BestEffortFIFO":
        return "it needs BestEffortFIFO and exactly one resource group"
    return ""


def queue_of(state: ClusterState, parent: WorkloadState) -> ClusterQueueState | None:
    """If it tries several flavors for this workload."""
    local = state.local_queues.get(parent.local_key)
    queue = local.queue if local else None
    if not (queue and queue.spec.concurrent_admission_policy and queue.groups):
        return None
    return None if why_no_effect(queue.spec, state.config) or _has_one_place(state, parent.record) else queue


def worth_trying(state: ClusterState, parent: WorkloadState) -> list[str]:
    """The most preferred first."""
    record = parent.record
    queue = queue_of(state, parent)
    if queue is None or not _wants_to_run(state, parent):
        return []
    flavors = list(queue.groups[0].flavors)
    if record.status.admission is None:
        return flavors
    own = variants.held_flavors(record)
    if not own or record.status.admission.cluster_queue != queue.name:
        return []
    if not record.is_true(conditions.ADMITTED):
        return [flavor for flavor in flavors if {flavor} != own]
    assert queue.spec.concurrent_admission_policy
    migration = queue.spec.concurrent_admission_policy.migration
    if migration.mode == "RetainFirstAdmission" or any(owner.kind == "Pod" for owner in record.owners):
        return []  # a Pod would not be made again
    if state.clock() < stays_until(queue, parent):
        return []  # quota that a variant held until then would lie idle
    worst = max(flavors.index(flavor) if flavor in flavors else len(flavors) for flavor in own)
    last = migration.constraints.last_acceptable_flavor_name if migration.constraints else None
    acceptable = flavors.index(last) + 1 if last in flavors else 0 if last else len(flavors)
    return flavors[: min(worst, acceptable)]


def stays_until(queue: ClusterQueueState, parent: WorkloadState) -> float:
    """A move stops its Pods as a preemption does, so it waits for the minimum run time."""
    admitted = parent.record.is_true(conditions.ADMITTED)
    if not (queue.policy.min_run and admitted) or parent.record.is_true(conditions.EVICTED):
        return 0.0
    return conditions.since(admitted) + queue.policy.min_run


def in_play(state: ClusterState, parent: WorkloadState) -> list[WorkloadState]:
    """Its variants that are of use, the most preferred first. No other takes a turn, or stays."""
    known = state.families.variants_of(parent.uid)
    if not known:
        return []
    counts = workload_requests.wanted_counts(parent.record)
    fitting = {
        variants.flavor_of(variant.record): variant
        for variant in sorted(known, key=lambda variant: variant.record.name, reverse=True)
        if not (variant.record.deleting or variant.record.is_true(conditions.FINISHED))
        and variants.stands_for(variant.record, parent.record, counts)
    }
    found = [fitting[flavor] for flavor in worth_trying(state, parent) if flavor in fitting]
    evicted = parent.record.is_true(conditions.EVICTED)
    kept_out_by_a_check = evicted is not None and evicted.reason == "AdmissionCheck"
    if parent.record.status.admission or kept_out_by_a_check or any(map(_is_ready, found)):
        return found
    return [variant for variant in found if variant.record.status.admission or variant.held_quota]


def winner(state: ClusterState, parent: WorkloadState) -> WorkloadState | None:
    return next(filter(_is_ready, in_play(state, parent)), None)


def parent_of(state: ClusterState, variant: WorkloadState) -> WorkloadState | None:
    return state.workloads.get(variants.parent_uid(variant.record) or "")


def is_in_play(state: ClusterState, variant: WorkloadState) -> bool:
    parent = parent_of(state, variant)
    return parent is not None and variant in in_play(state, parent)


def sits_out(state: ClusterState, workload: WorkloadState) -> bool:
    """Whether a waiting workload takes no turn: a variant that is of no use, or a parent whose variant is ready."""
    if variants.is_variant(workload.record):
        return not is_in_play(state, workload)
    return winner(state, workload) is not None


def is_superseded(state: ClusterState, variant: WorkloadState) -> bool:
    """Whether its parent holds quota in its flavor, which is then charged only once."""
    parent = parent_of(state, variant)
    if parent is None or parent.record.is_true(conditions.FINISHED):
        return False
    return variants.held_flavors(parent.record) == {variants.flavor_of(variant.record)}


def charge(state: ClusterState, variant: WorkloadState, whole: charges.Charge) -> charges.Charge | None:
    """It never runs, so nobody waits for its Pods either."""
    if not whole.assumed and is_superseded(state, variant):
        return None
    return msgspec.structs.replace(whole, admitted_at=None, ready=True)


def _is_ready(variant: WorkloadState) -> bool:
    record = variant.record
    admission = record.status.admission
    if admission is None or variant.revoked or variant.evicted or variant.expired or not record.active:
        return False
    if record.is_true(conditions.DEACTIVATION_TARGET) or not record.is_true(conditions.QUOTA_RESERVED):
        return False
    placed = all(assignment.delayed_topology_request != "Pending" for assignment in admission.pod_set_assignments)
    return placed and admission_checks.all_ready(record.status.admission_checks)


def _wants_to_run(state: ClusterState, parent: WorkloadState) -> bool:
    record = parent.record
    if record.deleting or record.is_true(conditions.FINISHED) or names.JOB_ENDED in record.annotations:
        return False
    if own_holds.reason(state, parent, state.clock()):
        return False
    return eligibility.why_not_pending(parent, state.local_queues[parent.local_key], state.config) is None


def _has_one_place(state: ClusterState, record: records.Workload) -> bool:
    """An elastic job grows in its own flavors, and MultiKueue takes any eviction for the end of a worker's try."""
    checks = (state.catalog.admission_checks.get(check.name) for check in record.status.admission_checks)
    dispatched = any(check and check.spec.controller_name == names.MULTIKUEUE_CONTROLLER for check in checks)
    pinned = bool(variants.flavor_of(record))
    return dispatched or pinned or slices.is_slice(record) or names.MULTIKUEUE_ORIGIN in record.labels
