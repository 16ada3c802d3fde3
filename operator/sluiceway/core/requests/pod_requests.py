"""What one pod requests, counted as Kubernetes counts it, and whether Kubernetes would create it."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from sluiceway.api import config, pods, quantity
from sluiceway.core.inputs import catalog
from sluiceway.core.requests import limit_ranges
from sluiceway.core.requests.limit_ranges import Nanos

Amounts = tuple[tuple[str, int], ...]  # by resource, in the order of their names


class InvalidRequestError(ValueError):
    pass


def with_runtime_class(needs: pods.Needs, classes: Mapping[str, catalog.RuntimeClass]) -> tuple[pods.Needs, list[str]]:
    """The pod with its RuntimeClass's overhead, node selector and tolerations, and why Kubernetes would refuse it."""
    if not (name := needs.runtime_class_name):
        return needs, []
    if name not in classes:
        return needs, [f"RuntimeClass {name} does not exist"]
    scheduling = classes[name].scheduling
    faults = [
        f"the nodeSelector on {key} conflicts with that of RuntimeClass {name}"
        for key, value in scheduling.node_selector.items()
        if needs.node_selector.get(key, value) != value
    ]
    return msgspec.structs.replace(
        needs,
        overhead=needs.overhead or classes[name].overhead.pod_fixed,
        node_selector=needs.node_selector | scheduling.node_selector,
        tolerations=(*needs.tolerations, *scheduling.tolerations),
    ), faults


def of_pod(needs: pods.Needs, namespace: limit_ranges.NamespaceLimits) -> tuple[Nanos, list[str]]:
    """The pod's requests, and each way in which Kubernetes would refuse it."""
    containers = (*needs.init_containers, *needs.containers)
    own_limits = [_nanos(each.resources.limits) for each in containers]
    # Kubernetes copies a container's own limit to its request before any LimitRange sees the pod.
    own_requests = [limit | _nanos(each.resources.requests) for each, limit in zip(containers, own_limits, strict=True)]
    requests = [_not_negative(namespace.default_requests | each) for each in own_requests]
    limits = [namespace.default_limits | each for each in own_limits]
    faults = [
        f"a container {fault}"
        for pair in zip(requests, limits, strict=True)
        for fault in (*_above_limit(*pair), *namespace.container.broken_by(*pair))
    ]
    total, total_limits = _together(needs, requests), _together(needs, limits)
    if needs.resources is not None:
        pod_requests, pod_limits = _pod_level(needs.resources, _together(needs, own_requests))
        faults += [f"the pod {fault}" for fault in _above_limit(pod_requests, pod_limits)]
        faults += [f"the containers request more {name} than the pod does" for name in _above(total, pod_requests)]
        for limit in limits[len(needs.init_containers) :]:
            faults += [f"a container's {name} limit is above the pod's" for name in _above(limit, pod_limits)]
        total, total_limits = total | pod_requests, total_limits | pod_limits
    faults += [f"the pod {fault}" for fault in namespace.pod.broken_by(total, total_limits)]
    return _add(total, _nanos(needs.overhead)), faults


def on_node(requests: Nanos) -> Amounts:
    """What the pod takes from a node. Exclusions and transformations are for quota alone."""
    amounts = {name: quantity.from_nanos(name, size) for name, size in requests.items() if size}
    return tuple(sorted((amounts | {"pods": 1}).items()))


def charged(requests: Nanos, settings: config.Resources) -> dict[str, int]:
    """Requests after the configured exclusions and transformations, in quota amounts.

    An excluded resource is not charged itself, but still counts as an input or a multiplier.
    """
    excluded = tuple(settings.exclude_resource_prefixes)
    kept = {name: size for name, size in requests.items() if not name.startswith(excluded)}
    outputs: dict[str, int] = {}
    for rule in settings.transformations:
        if rule.input not in requests:
            continue
        multiplier = requests.get(rule.multiply_by or "", quantity.NANO)
        for name, factor in rule.outputs.items():
            outputs[name] = outputs.get(name, 0) + requests[rule.input] * multiplier * quantity.nanos(factor)
        if rule.strategy == "Replace":
            kept.pop(rule.input, None)
    total = _add(kept, {name: -(-max(0, size) // quantity.NANO**2) for name, size in outputs.items()})
    return {name: quantity.from_nanos(name, size) for name, size in sorted(total.items())}


def _together(needs: pods.Needs, amounts: Sequence[Nanos]) -> Nanos:
    """The most that the containers need at any one time. `amounts` has one entry for each, init containers first."""
    running: Nanos = {}
    peak: Nanos = {}
    for container, sizes in zip(needs.init_containers, amounts, strict=False):
        for name, size in sizes.items():
            peak[name] = max(peak.get(name, 0), running.get(name, 0) + size)
        if container.restart_policy == "Always":
            _add(running, sizes)
    for sizes in amounts[len(needs.init_containers) :]:
        _add(running, sizes)
    return peak | {name: max(peak.get(name, 0), size) for name, size in running.items()}


def _pod_level(resources: pods.Resources, of_containers: Nanos) -> tuple[Nanos, Nanos]:
    """Requests and limits. Given any limit, a missing request is what the containers ask for, or else the limit."""
    requests, limits = (
        {name: size for name, size in _nanos(each).items() if _overcommittable(name) or name.startswith("hugepages-")}
        for each in (resources.requests, resources.limits)
    )
    if limits:
        requests = limits | {name: size for name, size in of_containers.items() if _overcommittable(name)} | requests
    return requests, limits


def _overcommittable(resource: str) -> bool:
    return resource in ("cpu", "memory")


def _above_limit(requests: Nanos, limits: Nanos) -> Iterator[str]:
    return (f"requests more {name} than its limit" for name in _above(requests, limits))


def _above(sizes: Nanos, ceilings: Nanos) -> Iterator[str]:
    return (name for name, size in sizes.items() if size > ceilings.get(name, size))


def _nanos(quantities: pods.Quantities) -> Nanos:
    try:
        return _not_negative(limit_ranges.nanos(quantities))
    except quantity.QuantityError as error:
        raise InvalidRequestError(str(error)) from error


def _not_negative(sizes: Nanos) -> Nanos:
    for name, size in sizes.items():
        if size < 0:
            raise InvalidRequestError(f"it asks for a negative amount of {name}")
    return sizes


def _add(total: Nanos, more: Nanos) -> Nanos:
    for name, size in more.items():
        total[name] = total.get(name, 0) + size
    return total
