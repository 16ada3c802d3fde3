"""One schema takes the fields of both API versions. This is where v1beta1's become v1beta2's."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

PRIORITY_CLASS_SOURCES = {
    "kueue.x-k8s.io/workloadpriorityclass": {"group": "kueue.x-k8s.io", "kind": "WorkloadPriorityClass"},
    "scheduling.k8s.io/priorityclass": {"group": "scheduling.k8s.io", "kind": "PriorityClass"},
}


def normalising_patch(kind: str, body: Json) -> Json:
    """The merge patch that rewrites an object to v1beta2's spellings; empty if it has no others.

    The API server takes the `status` part only at the status subresource.
    """
    patch = {}
    for part, respell in _RESPELLERS.get(kind, ()):
        if (fields := body.get(part)) and (changes := respell(fields)):
            patch[part] = changes
    return patch


def merged(body: Json, patch: Json) -> Json:
    """`body` after a JSON merge patch."""
    result = dict(body)
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key) or {}, value) if isinstance(value, dict) else value
    return result


def _dropped(fields: Json, *names: str) -> Json:
    return {name: None for name in names if name in fields}


def _renamed(fields: Json, old: str, new: str) -> Json:
    return {old: None, new: fields.get(new, fields[old])} if old in fields else {}


def _cluster_queue_spec(spec: Json) -> Json:
    patch = _renamed(spec, "cohort", "cohortName") | _dropped(spec, "admissionChecks")
    if names := spec.get("admissionChecks"):
        patch["admissionChecksStrategy"] = {"admissionChecks": [{"name": name} for name in dict.fromkeys(names)]}
    fungibility = spec.get("flavorFungibility") or {}
    if stops := {when: "MayStopSearch" for when, word in fungibility.items() if word in ("Borrow", "Preempt")}:
        patch["flavorFungibility"] = stops
    return patch


def _shared_status(status: Json) -> Json:
    patch = _dropped(status, "pendingWorkloadsStatus")
    if history := _dropped(status.get("fairSharing") or {}, "admissionFairSharingStatus"):
        patch["fairSharing"] = history
    return patch


def _local_queue_status(status: Json) -> Json:
    return _renamed(status, "flavorUsage", "flavorsUsage") | _dropped(status, "flavors")


def _admission_check_spec(spec: Json) -> Json:
    return _dropped(spec, "retryDelayMinutes")


def _multikueue_cluster_spec(spec: Json) -> Json:
    patch = _dropped(spec, "kubeConfig", "clusterProfileRef")
    return (
        patch | {"clusterSource": {name: spec[name] for name in patch}}
        if patch and "clusterSource" not in spec
        else patch
    )


def _workload_spec(spec: Json) -> Json:
    patch = _dropped(spec, "priorityClassName", "priorityClassSource")
    if patch and spec.get("priorityClassName") and spec.get("priorityClassSource") in PRIORITY_CLASS_SOURCES:
        source = PRIORITY_CLASS_SOURCES[spec["priorityClassSource"]]
        patch["priorityClassRef"] = source | {"name": spec["priorityClassName"]}
    return patch


def _workload_status(status: Json) -> Json:
    patch = _renamed(status, "accumulatedPastExexcutionTimeSeconds", "accumulatedPastExecutionTimeSeconds")
    assignments = (status.get("admission") or {}).get("podSetAssignments") or ()
    if any("domains" in assignment.get("topologyAssignment", ()) for assignment in assignments):
        patch["admission"] = {"podSetAssignments": [_with_slices(assignment) for assignment in assignments]}
    return patch


def _with_slices(assignment: Json) -> Json:
    topology = assignment.get("topologyAssignment", {})
    if "domains" not in topology:
        return assignment
    domains = topology["domains"]
    only_slice = {
        "domainCount": len(domains),
        "valuesPerLevel": [
            {"individual": {"roots": list(level)}} for level in zip(*(d["values"] for d in domains), strict=True)
        ],
        "podCounts": {"individual": [domain["count"] for domain in domains]},
    }
    return merged(assignment, {"topologyAssignment": {"domains": None, "slices": [only_slice] if domains else []}})


_RESPELLERS: dict[str, tuple[tuple[str, Callable[[Json], Json]], ...]] = {
    "ClusterQueue": (("spec", _cluster_queue_spec), ("status", _shared_status)),
    "Cohort": (("status", _shared_status),),
    "LocalQueue": (("status", _local_queue_status),),
    "AdmissionCheck": (("spec", _admission_check_spec),),
    "MultiKueueCluster": (("spec", _multikueue_cluster_spec),),
    "Workload": (("spec", _workload_spec), ("status", _workload_status)),
}
