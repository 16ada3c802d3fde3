"""Simulated Nodes: so roomy that quota, not the cluster, is what a job waits for."""

import hashlib
import itertools
import json
from collections.abc import Iterable
from typing import Any

from sluiceway.api import names

FIRST_NODES = ("sandbox-1", "sandbox-2")
UNREACHABLE = "node.kubernetes.io/unreachable"
_CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
_HOSTNAME = "kubernetes.io/hostname"
_CAPACITY = {"cpu": "10k", "memory": "100Ti", "ephemeral-storage": "1Pi", "nvidia.com/gpu": "1k", "pods": "10k"}
_EXTRA_CAPACITY = "1Pi"
_PLACED = {f"{names.PREFIX}podset-{mode}-topology" for mode in ("required", "preferred", "unconstrained")}


def node(name: str, labels: dict[str, str] | None = None, extra_resources: list[str] | None = None) -> dict[str, Any]:
    capacity = _CAPACITY | dict.fromkeys(extra_resources or [], _EXTRA_CAPACITY)
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {_HOSTNAME: name, "kubernetes.io/os": "linux", **(labels or {})}},
        "status": {
            "capacity": capacity,
            "allocatable": capacity,
            "conditions": [ready_condition(dead=False)],
        },
    }


def is_dead(node: dict[str, Any]) -> bool:
    """Whether it has the taint that Kubernetes gives a node whose kubelet has gone silent."""
    return any(taint["key"] == UNREACHABLE for taint in node["spec"].get("taints", []))


def cordon_patch(node: dict[str, Any]) -> dict[str, Any] | None:
    """Kubernetes keeps a taint on a node for as long as it is cordoned."""
    taints = node["spec"].get("taints", [])
    others = [taint for taint in taints if taint["key"] != _CORDON["key"]]
    cordoned = bool(node["spec"].get("unschedulable"))
    if cordoned == (others != taints):
        return None
    wanted = [*others, _CORDON] if cordoned else others
    return {"metadata": {"resourceVersion": node["metadata"]["resourceVersion"]}, "spec": {"taints": wanted}}


def first_status(node: dict[str, Any]) -> dict[str, Any] | None:
    """What its kubelet would report of a Node that was created with no Ready condition. It keeps a size that it has."""
    status = node.get("status", {})
    if any(condition["type"] == "Ready" for condition in status.get("conditions", ())):
        return None
    size = {} if status.get("allocatable") else {"capacity": _CAPACITY, "allocatable": _CAPACITY}
    reported = {"conditions": [ready_condition(dead=is_dead(node))], **size}
    return {"metadata": {"resourceVersion": node["metadata"]["resourceVersion"]}, "status": reported}


def ready_condition(*, dead: bool) -> dict[str, str]:
    status, reason = ("Unknown", "NodeStatusUnknown") if dead else ("True", "Simulated")
    return {"type": "Ready", "status": status, "reason": reason}


def node_for(pod: dict[str, Any], existing: Iterable[dict[str, Any]]) -> dict[str, Any] | None:
    """The Node that an autoscaler would add for this pod's node selector and devices, if no live one has them.

    A pod that is placed by topology gets none: it is meant for the nodes that there are.
    """
    spec = pod["spec"]
    labels = spec.get("nodeSelector", {})
    containers = [*spec["containers"], *spec.get("initContainers", [])]
    requested = {name for container in containers for name in container.get("resources", {}).get("requests", {})}
    extra = sorted(requested - _CAPACITY.keys())
    if (not labels and not extra) or not _PLACED.isdisjoint(pod["metadata"].get("annotations", ())):
        return None
    if any(_suits(each, labels, extra) for each in existing):
        return None
    digest = hashlib.sha256(json.dumps([labels, extra], sort_keys=True).encode()).hexdigest()
    return node(f"sandbox-{digest[:8]}", labels, extra)


def mixes_flavors(labels: dict[str, str], flavors: list[dict[str, Any]], queues: list[dict[str, Any]]) -> bool:
    """Whether the labels are those of two flavors that a queue offers as alternatives. No real node has both."""
    carried = {}
    for flavor in flavors:
        own = flavor.get("spec", {}).get("nodeLabels", {}).items()
        if own <= labels.items():
            carried[flavor["metadata"]["name"]] = set(own)
    for queue in queues:
        for group in queue.get("spec", {}).get("resourceGroups", ()):
            alternatives = [carried[flavor["name"]] for flavor in group["flavors"] if flavor["name"] in carried]
            if any(one - other and other - one for one, other in itertools.combinations(alternatives, 2)):
                return True
    return False


def _suits(node: dict[str, Any], labels: dict[str, str], resources: list[str]) -> bool:
    return (
        labels.items() <= node["metadata"].get("labels", {}).items()
        and all(name in node["status"].get("allocatable", ()) for name in resources)
        and not is_dead(node)
    )
