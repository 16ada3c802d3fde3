"""The Workloads of an elastic job. Each *slice* describes the whole job at one size, and replaces the one before."""

import msgspec

from sluiceway.api import conditions, names, records

REPLACED = "WorkloadSliceReplaced"
"""The reason with which a slice finishes once its replacement is admitted."""
EARLIER_NODES = names.PREFIX + "sluiceway-earlier-nodes"
"""On a replacement: by pod set, the `node_choices` of the slice before it."""
GROWTHS_REMEMBERED = 64

NodeChoices = dict[str, list[str]]


def is_slice(workload: records.Workload) -> bool:
    annotations = workload.annotations
    return annotations.get(names.ELASTIC_JOB) == "true" or names.SLICE_REPLACEMENT_FOR in annotations


def first_name(workload: records.Workload) -> str:
    """The name of the job's first slice, by which its Pods know them all. Any other Workload's own."""
    return workload.annotations.get(names.SLICE_NAME) or workload.name


def key_of_pods(workload: records.Workload) -> str:
    """The `namespace/name` by which its Pods know it."""
    return f"{workload.namespace}/{first_name(workload)}" if is_slice(workload) else workload.key


def replaces(workload: records.Workload, other: records.Workload) -> bool:
    return (
        names.SLICE_REPLACEMENT_FOR in workload.annotations
        and workload.annotations[names.SLICE_REPLACEMENT_FOR] == other.key
        and other.annotations.get(names.SLICE_REPLACEMENT_FOR) != workload.key
        and workload.namespace == other.namespace
        and workload.created >= other.created
    )


def inherits(workload: records.Workload) -> bool:
    """Whether it takes over Pods that run. After an eviction it starts from nothing, like a first slice."""
    return names.SLICE_REPLACEMENT_FOR in workload.annotations and not workload.condition(conditions.EVICTED)


def inherited_seconds(workload: records.Workload) -> int:
    """How long the job had run when this slice took its Pods over."""
    return (workload.status.accumulated_past_execution_time_seconds or 0) if inherits(workload) else 0


def node_choices(workload: records.Workload, pod_set: str) -> NodeChoices:
    """The node labels that admission checks gave the pod set, each with its values for every growth, oldest first."""
    choices = _earlier_nodes(workload).get(pod_set, {})
    for check in workload.status.admission_checks:
        for update in check.pod_set_updates:
            if update.name == pod_set:
                for key, value in update.node_selector.items():
                    values = dict.fromkeys([*choices.get(key, ()), value])
                    choices[key] = list(values)[-GROWTHS_REMEMBERED:]
    return choices


def _earlier_nodes(workload: records.Workload) -> dict[str, NodeChoices]:
    if not inherits(workload):
        return {}
    try:
        return msgspec.json.decode(workload.annotations.get(EARLIER_NODES, "{}"), type=dict[str, NodeChoices])
    except msgspec.DecodeError:
        return {}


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
