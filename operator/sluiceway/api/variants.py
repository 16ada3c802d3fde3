"""Under a `concurrentAdmissionPolicy`, a *variant* asks for a Workload's quota in one other flavor.

No Pod runs on a variant. Once it has the quota and its admission checks are Ready, its *parent* takes those over.
"""

import hashlib
from typing import Any

import msgspec

from sluiceway.api import checkpoints, names, preemption_gates, records, resources

ALLOWED_FLAVOR = names.PREFIX + "workload-allowed-resource-flavors"
MIGRATION = "FlavorMigration"
"""The reason with which a running parent is evicted."""
TAKEN_OVER = "TakenOver"
"""The reason with which a variant finishes, if what its admission checks made is still needed."""


def flavor_of(workload: records.Workload) -> str:
    return workload.annotations.get(ALLOWED_FLAVOR, "")


def parent_uid(workload: records.Workload) -> str | None:
    """None unless it is a variant. Empty for one that was cut loose from its parent."""
    if ALLOWED_FLAVOR not in workload.annotations:
        return None
    uid = next((owner.uid for owner in workload.owners if owner.kind == resources.WORKLOADS.kind), "")
    return uid if uid or preemption_gates.OF_VARIANTS in workload.preemption_gates else None


def is_variant(workload: records.Workload) -> bool:
    return parent_uid(workload) is not None


def held_flavors(workload: records.Workload) -> set[str]:
    assignments = workload.status.admission.pod_set_assignments if workload.status.admission else ()
    return {flavor for assignment in assignments for flavor in assignment.flavors.values()}


def manifest(parent: records.Workload, flavor: str, counts: dict[str, int]) -> dict[str, Any]:
    digest = hashlib.sha1(f"{parent.uid}\n{flavor}".encode(), usedforsecurity=False).hexdigest()[:5]
    annotations = {
        key: value
        for key, value in parent.annotations.items()
        if key == names.POD_REQUESTS or key.startswith(names.PROVISIONING_PARAMETER_PREFIX)
    }
    annotations |= _how_it_runs(parent)
    annotations[ALLOWED_FLAVOR] = flavor
    if parent.submitter:
        annotations[names.SUBMITTER] = parent.submitter
    identity = {"apiVersion": resources.WORKLOADS.api_version, "kind": resources.WORKLOADS.kind}
    metadata = {
        "name": f"{parent.name[:170].rstrip('.')}-variant-{flavor[:60].rstrip('.')}-{digest}",
        "namespace": parent.namespace,
        "labels": {key: value for key, value in parent.labels.items() if not key.startswith(names.PREFIX)},
        "annotations": annotations,
        "ownerReferences": [identity | {"name": parent.name, "uid": parent.uid, "controller": True}],
    }
    spec = {
        "queueName": parent.queue_name,
        "priority": parent.priority,
        "podSets": [_pod_set(pod_set, counts[pod_set.name]) for pod_set in parent.pod_sets],
        "preemptionGates": [{"name": preemption_gates.OF_VARIANTS}],
    }
    if parent.max_run_seconds:
        spec["maximumExecutionTimeSeconds"] = parent.max_run_seconds
    return identity | {"metadata": metadata, "spec": spec}


def stands_for(variant: records.Workload, parent: records.Workload, counts: dict[str, int]) -> bool:
    """Whether its quota is that of the parent's Pods. Anybody who may create Workloads can name any parent."""
    return _asked(variant) == _asked(parent) and all(
        counts[own.name] <= own.count <= theirs.count
        for own, theirs in zip(variant.pod_sets, parent.pod_sets, strict=True)
    )


def _asked(workload: records.Workload) -> object:
    pod_sets = [(one.name, one.spec.encoded, one.metadata, one.topology) for one in workload.pod_sets]
    seen = workload.annotations.get(names.POD_REQUESTS)
    whose = workload.namespace, workload.queue_name, workload.submitter
    return whose, workload.max_run_seconds, _how_it_runs(workload), seen, pod_sets


def _how_it_runs(workload: records.Workload) -> dict[str, str]:
    """What Reservations and backfill go by, beside its limit."""
    annotations = checkpoints.written(workload.checkpoint_seconds, workload.restart_seconds)
    if workload.accepts_risk:
        annotations[names.AT_OWN_RISK] = "true"
    if workload.allowed_run_seconds:
        annotations[names.ALLOWED_RUN] = str(workload.allowed_run_seconds)
    return annotations


def _pod_set(pod_set: records.PodSet, count: int) -> dict[str, Any]:
    topology = {"topologyRequest": msgspec.to_builtins(pod_set.topology)} if pod_set.topology else {}
    return {"name": pod_set.name, "count": count, "template": pod_set.template()} | topology
