"""What one pod requests, counted as Kubernetes counts it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from sluiceway.api import config, pods, quantity
from sluiceway.core.inputs import catalog

Nanos = dict[str, int]


class InvalidRequestError(ValueError):
    pass


@dataclass(slots=True)
class Bounds:
    default_limits: Nanos = field(default_factory=dict)
    default_requests: Nanos = field(default_factory=dict)
    least: Nanos = field(default_factory=dict)
    most: Nanos = field(default_factory=dict)


class NamespaceLimits:
    """A namespace's LimitRanges, merged: the first default, the highest minimum and the lowest maximum."""

    def __init__(self, ranges: Iterable[catalog.LimitRange] = ()) -> None:
        self.container, self.pod = Bounds(), Bounds()
        for limit_range in ranges:
            for item in limit_range.spec.limits or ():
                if bounds := {"Container": self.container, "Pod": self.pod}.get(item.type):
                    bounds.default_limits = _nanos(item.default) | bounds.default_limits
                    bounds.default_requests = _nanos(item.default_request) | bounds.default_requests
                    bounds.least = _larger(bounds.least, _nanos(item.min))
                    for name, most in _nanos(item.max).items():
                        bounds.most[name] = min(most, bounds.most.get(name, most))


def of_pod(
    needs: pods.Needs, limits: NamespaceLimits, runtime_classes: Mapping[str, catalog.RuntimeClass]
) -> tuple[Nanos, list[str]]:
    """The pod's requests, and each way in which Kubernetes would refuse it."""
    faults: list[str] = []
    running: Nanos = {}
    starting: Nanos = {}
    for container in needs.init_containers:
        together = _sum(running, _requests(container.resources, limits.container, faults))
        starting = _larger(starting, together)
        if container.restart_policy == "Always":
            running = together
    for container in needs.containers:
        running = _sum(running, _requests(container.resources, limits.container, faults))
    total = _larger(running, starting)
    if needs.resources is not None:
        defaults = Bounds(limits.pod.default_limits, limits.pod.default_requests)
        whole_pod = _requests(needs.resources, defaults, faults)
        total |= {name: size for name, size in whole_pod.items() if _settable_per_pod(name)}
    runtime_class = runtime_classes.get(needs.runtime_class_name)
    total = _sum(total, _nanos(needs.overhead or (runtime_class.overhead.pod_fixed if runtime_class else {})))
    faults += _out_of_bounds("the pod", total, total, limits.pod)
    return total, faults


def charged(requests: Nanos, settings: config.Resources) -> dict[str, int]:
    """Requests after the configured exclusions and transformations, in quota amounts."""
    excluded = tuple(settings.exclude_resource_prefixes)
    direct = {name: size for name, size in requests.items() if not name.startswith(excluded)}
    kept, outputs = dict(direct), dict[str, int]()
    for rule in settings.transformations:
        if rule.input not in direct:
            continue
        multiplier = direct.get(rule.multiply_by or "", quantity.NANO)
        for name, factor in rule.outputs.items():
            outputs[name] = outputs.get(name, 0) + direct[rule.input] * multiplier * quantity.nanos(factor)
        if rule.strategy == "Replace":
            del kept[rule.input]
    total = _sum(kept, {name: -(-max(0, size) // quantity.NANO**2) for name, size in outputs.items()})
    return {name: quantity.from_nanos(name, size) for name, size in sorted(total.items())}


def _requests(resources: pods.Resources, bounds: Bounds, faults: list[str]) -> Nanos:
    own_limits = _nanos(resources.limits)
    limits = bounds.default_limits | own_limits
    # Kubernetes copies a container's own limit to its request before any LimitRange sees the pod.
    requests = bounds.default_limits | bounds.default_requests | own_limits | _nanos(resources.requests)
    faults += [
        f"a container requests more {name} than its limit"
        for name, size in requests.items()
        if size > limits.get(name, size)
    ]
    faults += _out_of_bounds("a container", requests, requests | limits, bounds)
    return requests


def _out_of_bounds(who: str, lowest: Nanos, highest: Nanos, bounds: Bounds) -> list[str]:
    below = [name for name, least in bounds.least.items() if lowest.get(name, least) < least]
    above = [name for name, most in bounds.most.items() if highest.get(name, 0) > most]
    return [f"{who} asks for less {name} than the namespace's LimitRange allows" for name in below] + [
        f"{who} asks for more {name} than the namespace's LimitRange allows" for name in above
    ]


def _settable_per_pod(resource: str) -> bool:
    return resource in ("cpu", "memory") or resource.startswith("hugepages-")


def _nanos(quantities: pods.Quantities) -> Nanos:
    try:
        sizes = {name: quantity.nanos(value) for name, value in quantities.items()}
    except quantity.QuantityError as error:
        raise InvalidRequestError(str(error)) from error
    for name, size in sizes.items():
        if size < 0:
            raise InvalidRequestError(f"it asks for a negative amount of {name}")
    return sizes


def _sum(first: Nanos, second: Nanos) -> Nanos:
    return first | {name: first.get(name, 0) + size for name, size in second.items()}


def _larger(first: Nanos, second: Nanos) -> Nanos:
    return first | {name: max(first.get(name, 0), size) for name, size in second.items()}
