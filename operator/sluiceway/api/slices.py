"""The Workloads of an elastic job. Each *slice* describes the whole job at one size, and replaces the one before."""

from sluiceway.api import conditions, names, records

REPLACED = "WorkloadSliceReplaced"
"""The reason with which a slice finishes once its replacement is admitted."""


def is_slice(workload: records.Workload) -> bool:
    annotations = workload.annotations
    return annotations.get(names.ELASTIC_JOB) == "true" or names.SLICE_REPLACEMENT_FOR in annotations


def first_name(workload: records.Workload) -> str:
    """The name of the job's first slice, by which its Pods know them all. Any other Workload's own."""
    return workload.annotations.get(names.SLICE_NAME) or workload.name


def replaces(workload: records.Workload, other: records.Workload) -> bool:
    return (
        names.SLICE_REPLACEMENT_FOR in workload.annotations
        and workload.annotations[names.SLICE_REPLACEMENT_FOR] == other.key
        and other.annotations.get(names.SLICE_REPLACEMENT_FOR) != workload.key
        and workload.namespace == other.namespace
        and workload.created >= other.created
    )


def inherited_seconds(workload: records.Workload) -> int:
    """How long the job had run when this slice took its Pods over."""
    grown = names.SLICE_REPLACEMENT_FOR in workload.annotations and not workload.condition(conditions.EVICTED)
    return (workload.status.accumulated_past_execution_time_seconds or 0) if grown else 0


def held_counts(workload: records.Workload) -> dict[str, int]:
    """By pod set, the Pods that its admission still has quota for."""
    admission = workload.status.admission
    granted = {each.name: each.count for each in (admission.pod_set_assignments if admission else ())}
    done = {each.name: each.count for each in workload.status.reclaimable_pods}
    held = {}
    for pod_set in workload.pod_sets:
        most = granted.get(pod_set.name, 0)
        held[pod_set.name] = max(
            0, min(pod_set.count - done.get(pod_set.name, 0), pod_set.count if most is None else most)
        )
    return held
