"""Sending the Pods of a placed Workload to their nodes, and asking for places for those that have none.

The Pods of a suspendable job are created with the topology gate, and `plan` takes it off. A Pod that is queued itself
needs no second gate: the write that starts it also has its node selector from `destinations`.
"""

import collections
from collections.abc import Collection, Sequence

from sluiceway.api import conditions, names, placements, records, resources, slices, times
from sluiceway.jobs import keys, objects, plans, started_pods, templates
from sluiceway.jobs.objects import Object
from sluiceway.jobs.pods import quota_gate, ranks, stranded
from sluiceway.jobs.workload import starting

PODS_AT_A_TIME = 256  # some milliseconds, since webhooks share the event loop
LOOK_AGAIN_SECONDS = 2.0
"""While a Pod is not bound, since a node can fail or recover with no change to the Workload."""


def destinations(
    cluster: plans.Cluster,
    workload: records.Workload,
    name: str,
    members: Sequence[ranks.Member],
    avoided: Collection[str],
    since: float,
) -> dict[str, dict[str, str]]:
    """By UID, what to add to the node selector of each waiting Pod that may go now.

    `avoided` are hostnames. The oldest of the waiting Pods was created at `since`.
    """
    placement = placements.read(starting.assignment(workload, name))
    pod_set = next((each for each in workload.pod_sets if each.name == name), None)
    if not (placement and pod_set):
        return {each.uid: {} for each in members if each.waiting}
    usable = collections.Counter[placements.Values]()
    selector = next((pod.marks.node_selector for pod in members if pod.waiting), {})
    for leaf, count in (cluster.held_leaves(workload, name, selector) or placement).leaves:
        if not (placement.levels[-1] == names.HOSTNAME and leaf[-1] in avoided):
            usable[leaf] += count
    promised = cluster.run_of(workload).promised_leaves
    promised[name] = ranks.assign(
        placement, usable, members, ranks.of(workload, pod_set, members), promised.get(name, {})
    )
    staying = (ranks.leaf_of(pod.marks, placement.levels) for pod in members if not (pod.waiting or pod.leaving))
    homeless = sum(pod.waiting for pod in members) - (usable - collections.Counter(staying)).total()
    if homeless > 0:
        cluster.want_places(workload, name, homeless, since)
    return {uid: dict(zip(placement.levels, leaf, strict=True)) for uid, leaf in promised[name].items()}


def of_queued_pods(
    cluster: plans.Cluster,
    workload: records.Workload,
    name: str,
    waiting: Sequence[Object],
    sent: Sequence[Object] = (),
    avoided: Collection[str] = (),
) -> dict[str, dict[str, str]]:
    """`destinations`, for Pods that are known whole."""
    if not starting.assignment(workload, name):
        return {pod["metadata"]["uid"]: {} for pod in waiting}
    members = [
        ranks.Member(pod["metadata"]["uid"], ranks.marks(pod), pods is waiting, objects.deleting(pod))
        for pods in (waiting, sent)
        for pod in pods
    ]
    since = min(times.seconds(pod["metadata"]["creationTimestamp"]) for pod in waiting)
    return destinations(cluster, workload, name, members, avoided, since)


def plan(cluster: plans.Cluster, workload: records.Workload) -> plans.Plan:
    result = plans.Plan()
    if not cluster.may_start(workload.uid):
        return result
    if _awaits_handover(cluster, workload):
        result.wake(cluster.now + LOOK_AGAIN_SECONDS)
        return result
    by_pod_set = collections.defaultdict(list)
    for pod in cluster.pods_of(workload):
        if pod.marks and pod.occupies(cluster.now) and not _awaits_growth(pod):
            by_pod_set[pod.pod_set].append(pod)
    for name, pods in by_pod_set.items():
        if any(pod.unbound for pod in pods):
            result.wake(cluster.now + LOOK_AGAIN_SECONDS)
            failed = cluster.failed_hosts(workload)
            if placement := placements.read(starting.assignment(workload, name)):
                stranded.report_refused(cluster, workload, name, placement, pods)
                stranded.fail(cluster, result, workload, placement, pods, failed)
            _ungate(cluster, result, workload, name, pods, failed)
    return result


def _awaits_handover(cluster: plans.Cluster, workload: records.Workload) -> bool:
    """The Pods of an elastic job are its old slice's until that has finished."""
    others = cluster.owned_by(plans.job_uid(workload)) if slices.inherits(workload) else ()
    return any(slices.replaces(workload, other) and not other.is_true(conditions.FINISHED) for other in others)


def _awaits_growth(pod: started_pods.Pod) -> bool:
    """It gets quota first, and a place second."""
    return bool(pod.unbound and templates.has_gate(pod.unbound, keys.ELASTIC_GATE))


def _gated(pod: started_pods.Pod) -> bool:
    return bool(pod.unbound and templates.has_gate(pod.unbound, keys.TOPOLOGY_GATE))


def _ungate(
    cluster: plans.Cluster,
    result: plans.Plan,
    workload: records.Workload,
    name: str,
    pods: Sequence[started_pods.Pod],
    failed: Collection[str],
) -> None:
    waiting = {
        pod.uid: pod.unbound
        for pod in pods
        if pod.unbound and _gated(pod) and objects.labels(pod.unbound).get(keys.MANAGED) != "true"
    }
    with_quota = quota_gate.placed_pods_with_quota(cluster, result, workload, name, pods, waiting)
    pods = [pod for pod in pods if pod.uid in with_quota or pod.uid not in waiting]
    waiting = {uid: body for uid, body in waiting.items() if uid in with_quota}
    if not waiting:
        return
    members = [
        ranks.Member(pod.uid, pod.marks, pod.uid in waiting, pod.deleting)
        for pod in sorted(pods, key=lambda pod: (pod.created, pod.name))
        if pod.marks
    ]
    since = min(pod.created for pod in pods if pod.uid in waiting)
    for uid, selector in destinations(cluster, workload, name, members, failed, since).items():
        if cluster.run_of(workload).is_written(waiting[uid]):
            continue
        if len(result.writes) >= PODS_AT_A_TIME:
            result.wake(cluster.now)
            return
        sent = objects.copy(waiting[uid])
        templates.drop_gate(sent, keys.TOPOLOGY_GATE)
        objects.put(sent, ("metadata", "annotations", keys.SENT_AT), times.stamp(cluster.now))
        try:
            templates.add(sent, starting.placed(sent, selector))
            templates.add(sent, starting.implied_tolerations(workload, name))
        except templates.Clash as clash:
            result.warn(sent, "ErrWorkloadCompose", f"The Pod stays gated: its {clash}")
        else:
            result.patch(resources.PODS, waiting[uid], sent, starts=workload)
