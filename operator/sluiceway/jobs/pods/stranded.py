"""Pods that were sent to a node and will not be bound there.

A node selector cannot be changed, so such a Pod is failed, and its controller makes another.
"""

import collections
from collections.abc import Collection, Sequence

from sluiceway.api import conditions, models, names, placements, records, refusals, resources, times
from sluiceway.jobs import keys, objects, plans, started_pods, templates
from sluiceway.jobs.objects import Object
from sluiceway.jobs.pods import ranks

_JOB_TRACKING = "batch.kubernetes.io/job-tracking"  # a Job counts the failure only of a Pod that has this finalizer


def report_refused(
    cluster: plans.Cluster,
    workload: records.Workload,
    pod_set: str,
    placement: placements.Placement,
    pods: Sequence[started_pods.Pod],
) -> None:
    """Tell the core of the leaves on which kube-scheduler has had its time, and says no."""
    known = {node.name for node in workload.status.avoided_nodes}
    level = placement.levels[-1]
    refused: list[models.AvoidedNode] = []
    for pod in pods:
        if pod.unbound is None or not (condition := refusals.unschedulable(pod.unbound["status"])):
            continue
        leaf = templates.node_selector(pod.unbound).get(level)
        since = _unschedulable_since(workload, pod, pod.unbound, condition)
        if leaf and leaf not in known and cluster.now >= since + refusals.PATIENCE_SECONDS:
            refused.append(refusals.avoided(leaf, condition.get("message") or "Unschedulable", cluster.now, level))
    if refused:
        cluster.want_places(workload, pod_set, len(refused), 0.0, refused)


def fail(
    cluster: plans.Cluster,
    result: plans.Plan,
    workload: records.Workload,
    placement: placements.Placement,
    pods: Sequence[started_pods.Pod],
    failed: Collection[str],
) -> None:
    """Those that wait for one of the `failed` hosts, or for a place that the assignment no longer has."""
    if placement.levels[-1] != names.HOSTNAME:
        return
    places = collections.Counter[str]()
    for leaf, count in placement.leaves:
        places[leaf[-1]] += 0 if leaf[-1] in failed else count
    for pod in sorted(pods, key=lambda pod: (pod.unbound is not None, pod.created, pod.name)):
        if pod.marks is None or pod.deleting or (pod.unbound and templates.has_gate(pod.unbound, keys.TOPOLOGY_GATE)):
            continue
        (host,) = ranks.leaf_of(pod.marks, [names.HOSTNAME])
        places[host] -= 1
        has_no_place = bool(host) and places[host] < 0
        if not has_no_place or pod.unbound is None or cluster.run_of(workload).is_written(pod.unbound):
            continue
        if not _may_be_binding(workload, pod, pod.unbound, cluster.now):
            result.patch_status(resources.PODS, pod.unbound, _as_failed(workload, pod.unbound, host, cluster.now))


def _may_be_binding(workload: records.Workload, pod: started_pods.Pod, body: Object, now: float) -> bool:
    """kube-scheduler 1.34 never frees the room of a Pod that fails while it is being bound."""
    if body["spec"].get("schedulingGates") or refusals.unschedulable(body["status"]):
        return False
    return now < _sent_at(workload, pod, body) + refusals.PATIENCE_SECONDS


def _unschedulable_since(workload: records.Workload, pod: started_pods.Pod, body: Object, condition: Object) -> float:
    """The condition was False already while the Pod was gated, so its own time may be too early."""
    return max(_sent_at(workload, pod, body), times.seconds(condition.get("lastTransitionTime")))


def _sent_at(workload: records.Workload, pod: started_pods.Pod, body: Object) -> float:
    admitted = workload.is_true(conditions.ADMITTED)
    try:
        sent = times.seconds(objects.annotations(body).get(keys.SENT_AT))
    except ValueError:
        sent = 0.0
    return max(pod.created, sent, conditions.since(admitted) if admitted else 0.0)


def _as_failed(workload: records.Workload, pod: Object, host: str, now: float) -> Object:
    refusal = next((node for node in workload.status.avoided_nodes if node.name == host), None)
    message = f"Node {host} was lost before the Pod was bound to it"
    if refusal:
        message = f"{refusals.REFUSED} {host}: {refusal.message}"
    return failure(pod, refusals.STRANDED, message, now)


def failure(pod: Object, reason: str, message: str, now: float) -> Object:
    """The patch to the status of a Pod that has not started, and never will."""
    why = {"reason": reason, "message": message, "lastTransitionTime": times.stamp(now)}
    ended = [*pod["status"]["conditions"], {"type": "TerminatedByKueue", "status": "True", **why}]
    changes: Object = {"status": {"phase": "Failed", "reason": reason, "message": message, "conditions": ended}}
    finalizers = pod["metadata"].get("finalizers") or ()
    if _JOB_TRACKING in finalizers:  # it never ran, so it must not use up the Job's backoffLimit
        changes["metadata"] = {"finalizers": [name for name in finalizers if name != _JOB_TRACKING]}
    return changes
