"""The copy of a Workload on a worker, and the marks by which the manager knows what it has made there."""

import msgspec

from sluiceway.api import checkpoints, conditions, names, preemption_gates, records, resources, slices
from sluiceway.jobs import keys, objects
from sluiceway.jobs.objects import Object

ATTEMPT = names.PREFIX + "sluiceway-attempt"  # records keep only the annotations that have Kueue's prefix


def attempt(workload: records.Workload) -> str:
    """Differs for each reservation, so that what an earlier one left on a worker is never taken up again."""
    reserved, stats = workload.condition(conditions.QUOTA_RESERVED), workload.status.scheduling_stats
    evictions = sum(each.count for each in stats.evictions) if stats else 0
    return f"{workload.uid}/{reserved.last_transition_time if reserved else ''}/{evictions}"


def marks_on_its_job(workload: records.Workload) -> dict[str, str]:
    return {keys.PREBUILT_WORKLOAD: workload.name, ATTEMPT: attempt(workload)}


def reduced_counts(workload: records.Workload) -> dict[str, int]:
    """Of the pod sets that the manager has admitted in part. The worker must not start more."""
    admitted = workload.admitted_counts
    return {
        each.name: admitted[each.name]
        for each in workload.pod_sets
        if each.min_count is not None and admitted.get(each.name, each.count) < each.count
    }


def of(workload: records.Workload, origin: str, *, gated: bool = False) -> Object:
    spec = {"queueName": workload.queue_name, "podSets": pod_sets(workload), **priority(workload)}
    objects.put_or_drop(spec, ("maximumExecutionTimeSeconds",), workload.max_run_seconds)
    objects.put_or_drop(spec, ("preemptionGates",), [{"name": preemption_gates.OF_MULTIKUEUE}] if gated else None)
    labels = {key: value for key, value in workload.labels.items() if key != names.JOB_UID}
    left_out = {names.PAST_SIZES, names.PARTIAL_GROWTH}
    if not slices.inherits(workload):  # the copy has no eviction to tell that by
        left_out.add(names.SLICE_REPLACEMENT_FOR)
    annotations = {key: value for key, value in workload.annotations.items() if key not in left_out}
    submitter = {names.SUBMITTER: workload.submitter} if workload.submitter else {}
    return {
        "apiVersion": resources.WORKLOADS.api_version,
        "kind": resources.WORKLOADS.kind,
        "metadata": {
            "name": workload.name,
            "namespace": workload.namespace,
            "labels": labels | {names.MULTIKUEUE_ORIGIN: origin},
            "annotations": annotations
            | submitter
            | resumption(workload)
            | allowance(workload)
            | {ATTEMPT: attempt(workload)},
        },
        "spec": spec,
    }


def priority(workload: records.Workload) -> Object:
    named = {"priorityClassRef": msgspec.to_builtins(workload.priority_class)} if workload.priority_class else {}
    return {"priority": workload.priority} | named


def resumption(workload: records.Workload) -> dict[str, str]:
    risk = {names.AT_OWN_RISK: "true"} if workload.accepts_risk else {}
    return checkpoints.written(workload.checkpoint_seconds, workload.restart_seconds) | risk


def allowance(workload: records.Workload) -> dict[str, str]:
    return {names.ALLOWED_RUN: str(workload.allowed_run_seconds)} if workload.allowed_run_seconds else {}


def admitted(copy: records.Workload) -> bool:
    return bool(copy.is_true(conditions.ADMITTED)) and not ended(copy)


def ended(copy: records.Workload) -> bool:
    """The worker will not run it again by itself."""
    return bool(copy.deleting or copy.is_true(conditions.EVICTED) or copy.is_true(conditions.FINISHED))


def pod_sets(workload: records.Workload) -> list[Object]:
    reduced = slices.held_counts(workload) if slices.is_slice(workload) else reduced_counts(workload)
    result = []
    for each in workload.pod_sets:
        pod_set = {"name": each.name, "count": reduced.get(each.name, each.count), "template": each.template()}
        objects.put_or_drop(pod_set, ("minCount",), None if each.name in reduced else each.min_count)
        objects.put_or_drop(pod_set, ("topologyRequest",), msgspec.to_builtins(each.topology))
        result.append(pod_set)
    return result
