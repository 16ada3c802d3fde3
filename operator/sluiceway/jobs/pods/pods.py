"""A queued Pod: its state, its role, and the writes that start, stop and free it."""

import hashlib
from collections.abc import Iterable

import msgspec

from sluiceway.api import grace_periods, pod_rules, records, resources, times
from sluiceway.jobs import keys, objects, plans, started_pods, templates
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.objects import Object
from sluiceway.jobs.pods import preempted_pods
from sluiceway.jobs.workload import starting, topology_requests, workloads

_FINALIZERS = ("metadata", "finalizers")
_TERMINATION_TARGET = "TerminationTarget"
_PLACEMENT = (
    "nodeSelector",
    "affinity",
    "tolerations",
    "runtimeClassName",
    "priority",
    "topologySpreadConstraints",
    "overhead",
    "resourceClaims",
    "resources",
)


def gated(pod: Object) -> bool:
    return templates.has_gate(pod, keys.ADMISSION_GATE)


def half_started(pod: Object) -> bool:
    """Kueue takes off the admission gate first, and the topology gate in a second write."""
    return not gated(pod) and templates.has_gate(pod, keys.TOPOLOGY_GATE)


def add_gate(pod: Object) -> None:
    templates.add_gate(pod, keys.ADMISSION_GATE)


def phase(pod: Object) -> str:
    return str(objects.get(pod, ("status", "phase")) or "Pending")


def ended(pod: Object) -> bool:
    return phase(pod) in ("Succeeded", "Failed")


def alive(pod: Object) -> bool:
    return not ended(pod) and not objects.deleting(pod)


def evicted(pod: Object) -> bool:
    return objects.condition(pod, _TERMINATION_TARGET) is not None


def ready(pod: Object) -> bool:
    return objects.condition(pod, "Ready") is not None


def held(pod: Object) -> bool:
    return keys.POD_FINALIZER in (objects.get(pod, _FINALIZERS) or ())


def age(pod: Object) -> tuple[str, str]:
    """Sorts the oldest first."""
    return pod["metadata"]["creationTimestamp"], pod["metadata"]["name"]


def group_name(pod: Object) -> str:
    return objects.annotation_or_label(pod, keys.GROUP_NAME)


def stateful_set_uid(pod: Object) -> str:
    owner = objects.controller(pod)
    queued = objects.annotations(pod).get(keys.SUSPENDING_PARENT) == "statefulset"
    return str(owner["uid"]) if queued and owner and owner["kind"] == "StatefulSet" else ""


def role_hash(template: Object) -> str:
    """Equal for Pods that can stand in for each other."""
    spec = template["spec"]
    shape = {field: spec.get(field) or None for field in _PLACEMENT}
    for section in ("containers", "initContainers"):
        containers = spec.get(section) or ()
        shape[section] = [(objects.get(each, ("resources", "requests")), each.get("ports")) for each in containers]
    return hashlib.sha256(msgspec.json.encode(shape, order="deterministic")).hexdigest()[:8]


def slot(pod: Object, name: str, count: int, ranks: kind.Ranks | None = None) -> kind.Slot:
    template = {"spec": {key: value for key, value in pod["spec"].items() if key != "schedulingGates"}}
    annotations = topology_requests.annotations(pod) | topology_requests.implied_offset(pod, ranks)
    objects.put_or_drop(template, ("metadata", "annotations"), annotations)
    if pod_rules.read(pod["spec"]).terms:  # placement must know whether they mean the Pod's own kind
        objects.put_or_drop(template, ("metadata", "labels"), objects.labels(pod))
    return kind.Slot(name, count, template, ranks=ranks)


def occupying(cluster: plans.Cluster, plan: plans.Plan, pod: Object) -> bool:
    """Whether the Pod uses quota now. If only time can change that, the plan is woken for it."""
    if ended(pod) or gated(pod):
        return False
    deadline = started_pods.overdue_at(pod)
    return deadline is None or not plan.passed(cluster, deadline)


def start(
    cluster: plans.Cluster,
    plan: plans.Plan,
    pod: Object,
    workload: records.Workload,
    pod_set: str,
    destination: dict[str, str],
) -> None:
    """`destination` is the node selector of the Pod's leaf, if it is placed. Raises Missing, or Clash."""
    if workload.status.cluster_name:
        return  # its copy runs on that worker
    started = objects.copy(pod)
    starting.apply(cluster, workload, pod_set, started)
    templates.add(started, templates.Addition(node_selector=destination))
    templates.add(started, starting.implied_tolerations(workload, pod_set))
    for gate in (keys.ADMISSION_GATE, keys.TOPOLOGY_GATE):
        templates.drop_gate(started, gate)
    plan.patch(resources.PODS, pod, started, starting.notice(pod, workload), workload)


def stop_all(
    cluster: plans.Cluster, plan: plans.Plan, members: Iterable[Object], workload: records.Workload | None
) -> bool:
    """Delete the Pods that were started, and say whether all have stopped."""
    stopped = True
    for pod in members:
        if alive(pod) and not gated(pod):
            evict(cluster, plan, pod, workload)
        if alive(pod) and gated(pod) and cluster.may_have_started(pod):
            plan.fence(resources.PODS, pod)
            stopped = False
        stopped &= not occupying(cluster, plan, pod)
    return stopped


def evict(cluster: plans.Cluster, plan: plans.Plan, pod: Object, workload: records.Workload | None) -> None:
    """Say why on the Pod, and at the next look delete it."""
    reason, message = workloads.why_stopped(workload)
    if evicted(pod):
        seconds = preempted_pods.shorter_grace(cluster, workload, grace_periods.of_pod(pod["spec"]))
        plan.delete(resources.PODS, pod, plans.Notice(pod, "Stopped", message), seconds)
        return
    others = [each for each in objects.get(pod, ("status", "conditions")) or () if each["type"] != _TERMINATION_TARGET]
    why = {"reason": reason, "message": message, "lastTransitionTime": times.stamp(cluster.now)}
    target = {"type": _TERMINATION_TARGET, "status": "True", **why}
    plan.patch_status(resources.PODS, pod, {"status": {"conditions": [*others, target]}})


def free(plan: plans.Plan, pod: Object) -> None:
    """Take our finalizer off."""
    if held(pod):
        others = [each for each in pod["metadata"]["finalizers"] if each != keys.POD_FINALIZER]
        plan.patch(resources.PODS, pod, pod | {"metadata": pod["metadata"] | {"finalizers": others}})
