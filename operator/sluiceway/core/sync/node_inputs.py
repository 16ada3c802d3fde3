"""Following the volumes, devices and failing nodes that placement depends on, and updating whom they concern."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from sluiceway.api import pod_rules, records, times
from sluiceway.core import timers
from sluiceway.core.inputs import catalog
from sluiceway.core.requests.bound_pods import BoundPod
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import backlog, reservation_updates

_Concerns = Callable[[records.Workload], bool]
_NODES_AT_A_TIME = 50
_PODS_AT_A_TIME = 2000


def follow(state: ClusterState, change: catalog.Change) -> None:
    nodes = state.nodes
    stored = change.new or change.old
    match change.kind:
        case "DeviceClass" | "ResourceSlice" | "ResourceClaim" | "ResourceClaimTemplate":
            state.node_devices.follow(change)
            if change.kind == "ResourceClaimTemplate":
                state.outdated_places.add((stored.metadata.namespace, _has_devices))
        case "PersistentVolumeClaim":
            state.outdated_places.add((stored.metadata.namespace, _has_volumes))
        case "PersistentVolume" | "StorageClass":
            claims = (one.spec.claim_ref if change.kind == "PersistentVolume" else None for one in _versions(change))
            state.outdated_places.update((claim.namespace if claim else "", _has_volumes) for claim in claims)
        case "CSINode":
            nodes.storage.follow_csi_node(change.key, change.new)
            nodes.pods_changed()
        case "Namespace" if len({frozenset(one.metadata.labels.items()) for one in _versions(change)}) > 1:
            nodes.pods_changed()
        case "Topology":
            follow_failing_nodes(state)


def follow_failing_nodes(state: ClusterState) -> None:
    """Call again at the deadline that it sets."""
    now = state.clock()
    avoided: dict[str, set[str]] = {}
    for topology in state.catalog.topologies.values():
        for node in topology.status.avoided_nodes:
            if (until := times.seconds(node.until)) > now:
                avoided.setdefault(node.namespace or "", set()).add(node.name)
                state.timers.set((timers.NODES, ""), until)
    before = state.nodes.failing
    state.nodes.failing = avoided
    changed = (
        namespace for namespace in before.keys() | avoided.keys() if before.get(namespace) != avoided.get(namespace)
    )
    state.outdated_places.update((namespace, _anything) for namespace in changed)


def is_behind(state: ClusterState) -> bool:
    """Nothing may be placed meanwhile."""
    devices = state.node_devices
    behind = state.outdated_places or state.nodes.minded_labels.grown or devices.unsettled or devices.stale
    return bool(behind or state.nodes.neighbours.unindexed) and state.nodes.listed and bool(state.nodes.layouts)


def catch_up(state: ClusterState) -> None:
    """A slice of the work that `is_behind` tells of."""
    if not is_behind(state):
        return
    devices = state.node_devices
    if devices.unsettled and devices.settle():
        state.outdated_places.add(("", _has_devices))
    for _ in range(min(len(devices.stale), _NODES_AT_A_TIME)):
        _count_devices(state, devices.stale.popitem()[0])
    state.nodes.neighbours.index_more(_PODS_AT_A_TIME)
    grown = state.nodes.minded_labels.grown
    state.outdated_places.update((namespace, _anything) for namespace in grown)
    grown.clear()
    concerned = {workload: None for pair in state.outdated_places for workload in _placed_in(state, *pair)}
    state.outdated_places.clear()
    for workload in concerned:
        if workload.claim:
            workload.claim.source = None
    backlog.add(state, sorted(concerned, key=lambda workload: workload.order))


def _count_devices(state: ClusterState, name: str) -> None:
    """A claim is part of its Pod, so a workload's are set against its place."""
    offered, claims = state.node_devices.count(name)
    by_pod: dict[str, Counter[str]] = {}
    for uid, amounts in claims:
        by_pod.setdefault(uid, Counter()).update(amounts)
    taken = []
    for uid, amounts in by_pod.items():
        pod = state.nodes.pods.get(uid)
        # The claim that Kubernetes makes for an extended resource is counted as the Pod's request already.
        beyond = amounts - Counter(dict(pod.requests)) if pod else amounts
        workload = pod.workload if pod and pod.node == name else ""
        taken.append(BoundPod(name, tuple(sorted(beyond.items())), workload, terminating=True))
    host = state.nodes.hosts.get(name)
    if state.bookings.hosts and host and host.devices != offered:
        reservation_updates.follow_node(state, None, host.node)
    state.nodes.set_devices(name, offered, taken)


def _placed_in(state: ClusterState, namespace: str, concerns: _Concerns) -> Iterator[WorkloadState]:
    """An empty namespace stands for all."""
    local_queues = state.local_queues_in.get(namespace, {}) if namespace else state.local_queues
    for local in local_queues.values():
        places = bool(local.queue and local.queue.layouts)
        for workload in local.workloads.values():
            if (workload.claim or (places and workload.requests)) and concerns(workload.record):
                yield workload


def _versions(change: catalog.Change) -> list[Any]:
    return [stored for stored in (change.old, change.new) if stored]


def _has_volumes(record: records.Workload) -> bool:
    return any(pod_rules.of(pod_set.spec).has_volumes for pod_set in record.pod_sets)


def _has_devices(record: records.Workload) -> bool:
    return any(pod_set.spec.shape.needs.resource_claims for pod_set in record.pod_sets)


def _anything(_: records.Workload) -> bool:
    return True
