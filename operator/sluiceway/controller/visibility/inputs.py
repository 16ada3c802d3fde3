"""The manager's inputs, taken back out of it and turned into the objects that a situation is made from."""

import functools
from collections.abc import Hashable
from typing import Any, NamedTuple

import msgspec

from sluiceway.api import names, nodes, pod_rules, quantity, records, times
from sluiceway.core import manager
from sluiceway.core.requests import bound_pods, pod_requests
from sluiceway.insight.situation import Body


class Catalogued(NamedTuple):
    kind: str
    model: Any
    broken: bool  # it does not follow its schema


Input = records.Workload | nodes.Node | bound_pods.BoundPod | Catalogued


def of(world: manager.Manager) -> dict[Hashable, Any]:
    """All that a decision depends on, at this moment. Each is immutable, so one that has changed is another object."""
    found: dict[Hashable, Any] = {uid: entry.record for uid, entry in world.workloads.items()}
    found.update(world.nodes.pods.items())
    found.update((host.node.uid, host.node) for host in world.nodes.hosts.values() if host.node)
    for kind, by_key in world.catalog.by_kind.items():
        found.update(((kind, key), model) for key, model in by_key.items())
    return found


def packed(world: manager.Manager, key: Hashable, held: Any) -> Input:
    """One item of `of`, with what the worker cannot tell from the object alone."""
    return Catalogued(key[0], held, key in world.catalog.problems) if isinstance(key, tuple) else held


def body(key: Hashable, given: nodes.Node | bound_pods.BoundPod | Catalogued) -> Body:
    if isinstance(given, nodes.Node):
        return _node(given)
    if isinstance(given, bound_pods.BoundPod):
        return _pod(str(key), given)
    fields: Body = msgspec.json.decode(msgspec.json.encode(given.model))
    return {"kind": given.kind} | fields | ({"spec": "unreadable"} if given.broken else {})


def _node(node: nodes.Node) -> Body:
    ready = [] if node.ready is None else [{"type": "Ready", "status": str(node.ready)}]
    allocatable = {name: quantity.text(name, size) for name, size in node.allocatable.items()}
    return {
        "kind": "Node",
        "metadata": {"name": node.name, "uid": node.uid, "labels": node.labels},
        "spec": {"taints": msgspec.to_builtins(node.taints), "unschedulable": not node.schedulable},
        "status": {"allocatable": allocatable, "conditions": ready},
    }


def _pod(uid: str, pod: bound_pods.BoundPod) -> Body:
    metadata: Body = {"name": uid, "uid": uid, "namespace": pod.traits.namespace, "labels": pod.traits.labels}
    if pod.workload:
        metadata["annotations"] = {names.WORKLOAD: pod.workload.partition("/")[2]}
    if pod.terminating:
        metadata["deletionTimestamp"] = times.stamp(0)
    spec = {"nodeName": pod.node, "containers": _containers(pod.requests)}
    return {"kind": "Pod", "metadata": metadata, "spec": pod_rules.added_to(spec, pod.traits.rules)}


@functools.lru_cache(maxsize=1024)
def _containers(requests: pod_requests.Amounts) -> list[Body]:
    return [{"resources": {"requests": {name: quantity.text(name, n) for name, n in requests if name != "pods"}}}]
