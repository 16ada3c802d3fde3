"""Holding back a running job's new Pod for which the job has no quota yet.

A controller replaces a Pod that is still stopping, a webhook makes a Pod larger, a Spark driver adds executors. So each
Pod is looked at as it is created, and one that `must_wait` gets a scheduling gate. The others cost no write. A replica
of the operator may be behind, and then gates a Pod needlessly: only the leader decides when the gate comes off.
"""

import collections
from collections.abc import Collection, Sequence

from sluiceway.api import pods, records, resources, slices
from sluiceway.jobs import keys, objects, plans, started_pods, templates
from sluiceway.jobs.pods import larger_pods, outdated_pods, stopping, stranded
from sluiceway.jobs.workload import workloads

PODS_AT_A_TIME = 256  # some milliseconds, since webhooks share the event loop
_LOOK_AGAIN_SECONDS = 1.0
_REQUIRED_NODES = objects.path(
    "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"
)


def must_wait(cluster: plans.Cluster, workload: records.Workload, pod_set: str, shape: pods.Shape) -> bool:
    """Of a Pod that is being created."""
    held = slices.held_counts(workload)
    if pod_set not in held:
        return False
    if not workloads.entitled(workload) or larger_pods.beyond_admission(cluster, workload, pod_set, shape):
        return True
    others = [pod for pod in cluster.pods_of(workload) if pod.pod_set == pod_set and pod.occupies(cluster.now)]
    # Replacements come several at once, and to several replicas, each of which would see the same place free.
    if any(pod.deleting or pod.held for pod in others):
        return True
    return len(others) + cluster.pods_on_their_way(workload, pod_set) >= held[pod_set]


def hold(pod: objects.Object) -> None:
    """Kubernetes refuses a gate on a Pod that names its node, so the scheduler is asked for that node instead."""
    templates.add_gate(pod, keys.QUOTA_GATE)
    node = pod["spec"].get("nodeName")
    if not node:
        return
    del pod["spec"]["nodeName"]
    that_node = {"key": "metadata.name", "operator": "In", "values": [node]}
    terms = objects.get(pod, _REQUIRED_NODES) or [{}]
    narrowed = [term | {"matchFields": [*term.get("matchFields", ()), that_node]} for term in terms]
    objects.put(pod, _REQUIRED_NODES, narrowed)


def let_pass(cluster: plans.Cluster, plan: plans.Plan, workload: records.Workload) -> None:
    """Take the gate off as many Pods as the Workload now has quota for."""
    if not (any(pod.held for pod in cluster.pods_of(workload)) and cluster.may_start(workload.uid)):
        return
    by_pod_set = collections.defaultdict(list)
    for pod in stopping.remaining(cluster, plan, workload):
        by_pod_set[pod.pod_set].append(pod)
    stopping.ask_whose_they_are(cluster, plan, workload)
    for pod_set, count in _kept_counts(cluster, workload).items():
        _let_pass(cluster, plan, workload, pod_set, count, by_pod_set[pod_set])


def placed_pods_with_quota(
    cluster: plans.Cluster,
    plan: plans.Plan,
    workload: records.Workload,
    pod_set: str,
    members: Sequence[started_pods.Pod],
    gated: Collection[str],
) -> set[str]:
    """Which of the Pods behind the topology gate may be given a place, by UID.

    Counting places is not enough: the job may have been given a new node while its Pod is still stopping on the old.
    """
    waiting = [pod for pod in members if pod.uid in gated]
    if not waiting or not larger_pods.may_start(cluster, plan, workload, larger_pods.shapes(waiting)):
        return set()
    started = [pod for pod in members if pod.uid not in gated]
    room = _kept_counts(cluster, workload).get(pod_set, 0) - sum(not cluster.is_on_a_dead_node(pod) for pod in started)
    promised = cluster.run_of(workload).promised_leaves.get(pod_set, {})  # the write that sends these may have landed
    waiting.sort(key=lambda pod: (pod.uid not in promised, pod.created, pod.name))
    return {pod.uid for pod in waiting[: max(0, room)]}


def _kept_counts(cluster: plans.Cluster, workload: records.Workload) -> dict[str, int]:
    """No Pod may start on quota that a write on its way gives back."""
    most_pods = cluster.run_of(workload).most_pods
    return {name: min(count, most_pods.get(name, count)) for name, count in slices.held_counts(workload).items()}


def _let_pass(
    cluster: plans.Cluster,
    plan: plans.Plan,
    workload: records.Workload,
    pod_set: str,
    count: int,
    members: Sequence[started_pods.Pod],
) -> None:
    waiting = []
    for pod in members:
        if pod.held is None or pod.deleting:
            continue
        if outdated_pods.is_outdated(cluster, workload, pod_set, pod.owner, pod.held):
            failure = stranded.failure(pod.held, outdated_pods.REASON, outdated_pods.MESSAGE, cluster.now)
            plan.patch_status(resources.PODS, pod.held, failure)
        else:
            waiting.append(pod)
    if not waiting or not larger_pods.may_start(cluster, plan, workload, larger_pods.shapes(waiting)):
        return
    on_their_way = cluster.pods_on_their_way(workload, pod_set)
    if on_their_way:  # one that is refused in the end never arrives, so nothing else would call for a look
        plan.wake(cluster.now + _LOOK_AGAIN_SECONDS)
    room = max(0, count - on_their_way - sum(pod.held is None for pod in members))
    # In the order of their versions every leader picks the same Pods, so a write that lands late starts no other.
    in_turn = sorted((pod.held for pod in waiting if pod.held), key=_version)[:room]
    if len(in_turn) > PODS_AT_A_TIME:
        plan.wake(cluster.now)
    for held in in_turn[:PODS_AT_A_TIME]:
        passed = objects.copy(held)
        templates.drop_gate(passed, keys.QUOTA_GATE)
        plan.patch(resources.PODS, held, passed, starts=workload)


def _version(pod: objects.Object) -> int:
    return int(pod["metadata"]["resourceVersion"])
