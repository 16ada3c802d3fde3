"""What a whole workload asks for. Workloads that ask for the same share one of these, and are tried as one."""

import weakref
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass

from sluiceway.api import config, models, names, placements, pods, preemption_gates, quantity, records, variants
from sluiceway.core.inputs import catalog
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.requests import device_claims, device_requests, limit_ranges, observed_requests, pod_requests
from sluiceway.core.requests.node_rules import NodeRules


@dataclass(frozen=True, slots=True)
class PodSetRequests:
    name: str
    count: int  # without the reclaimable pods
    min_count: int
    group: str
    needs: pods.Needs
    per_pod: dict[str, int]
    on_node: pod_requests.Amounts = ()
    topology: models.TopologyRequest | None = None  # if it is explicit
    elastic: bool = False
    only_flavor: str = ""
    preemption_gated: bool = False
    node_rules: NodeRules = NodeRules()  # noqa: RUF009 (it is a tuple)
    # Where an elastic job grows: the pods that it has besides `count`, and the flavors that it must keep.
    running: int = 0
    flavors: frozenset[str] | None = None
    beside: tuple[placements.Placement, ...] = ()  # where those pods are, and those of its group


class WorkloadRequests:
    """They compare by identity."""

    __slots__ = ("__weakref__", "as_stored", "counts", "fault", "out_of_stock", "pod_sets", "pods", "refusal", "total")

    def __init__(
        self,
        pod_sets: tuple[PodSetRequests, ...] = (),
        fault: PendingReason | None = None,
        refusal: PendingReason | None = None,
    ) -> None:
        self.pod_sets = pod_sets
        self.fault = fault  # it takes its turn in the queue, and fails
        self.refusal = refusal  # it does not take a turn at all
        self.out_of_stock = frozenset[str]()  # it takes these only if it has no other
        self.counts = tuple(pod_set.count for pod_set in pod_sets)
        self.as_stored: tuple[models.PodSetRequest, ...] | None = None  # worked out when first needed
        self.pods = sum(self.counts)
        self.total = self.total_at(self.counts)

    @property
    def grows(self) -> bool:
        """Whether these are the pods that a running elastic job wants to add."""
        return any(pod_set.flavors is not None for pod_set in self.pod_sets)

    @property
    def preemption_gated(self) -> bool:
        return bool(self.pod_sets) and self.pod_sets[0].preemption_gated

    def with_running(self, counts: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(count + pod_set.running for pod_set, count in zip(self.pod_sets, counts, strict=True))

    def total_at(self, counts: tuple[int, ...]) -> dict[str, int]:
        total: dict[str, int] = {}
        for pod_set, count in zip(self.pod_sets, counts, strict=True):
            for resource, amount in pod_set.per_pod.items():
                total[resource] = total.get(resource, 0) + amount * count
        return total


_FAULTS_NAMED = 8
_ON_EVERY_NODE = ("cpu", "memory", "ephemeral-storage")
_NO_LIMITS = limit_ranges.NamespaceLimits()


class RequestCache:
    def __init__(self, objects: catalog.Catalog, settings: config.Configuration) -> None:
        self._catalog, self._settings = objects, settings.resources
        self._admits_in_part = settings.allows("PartialAdmission")
        self.devices = device_requests.DeviceRequests(objects, settings)
        self._ranges: dict[str, dict[str, catalog.LimitRange]] = {}
        self._limits: dict[str, limit_ranges.NamespaceLimits] = {}
        self._known: weakref.WeakValueDictionary[Hashable, WorkloadRequests] = weakref.WeakValueDictionary()

    def of(self, workload: records.Workload) -> WorkloadRequests:
        if refusal := refusal_of(workload):
            return WorkloadRequests(refusal=refusal)
        try:
            return self.with_claims(workload, self.devices.claimed(workload))
        except device_claims.Uncountable as error:
            return WorkloadRequests(refusal=_uncountable(error))

    def with_claims(self, workload: records.Workload, claimed: device_requests.Claimed) -> WorkloadRequests:
        limits = self._limits.get(workload.namespace, _NO_LIMITS)
        counts = wanted_counts(workload)
        shapes = [
            (s.name, s.spec.shape, counts[s.name], s.min_count, s.group, s.wants_topology and s.topology)
            for s in workload.pod_sets
        ]
        out_of_stock = tuple(each.name for each in workload.status.out_of_stock_flavors)
        key = (
            limits,
            claimed,
            workload.annotations.get(names.POD_REQUESTS),
            out_of_stock,
            _is_elastic(workload),
            variants.flavor_of(workload),
            bool(workload.preemption_gates) and preemption_gates.any_closed(workload),
            *shapes,
        )
        requests = self._known.get(key)
        if requests is None:
            requests = self._known[key] = self._compute(workload, counts, limits, claimed)
            requests.out_of_stock = frozenset(out_of_stock)
        return requests

    def limit_range_changed(self, namespace: str, key: str) -> None:
        ranges = self._ranges.setdefault(namespace, {})
        ranges.pop(key, None)
        if key in self._catalog.limit_ranges:
            ranges[key] = self._catalog.limit_ranges[key]
        self._limits[namespace] = limit_ranges.NamespaceLimits(ranges[name] for name in sorted(ranges))
        if not ranges:
            del self._ranges[namespace], self._limits[namespace]

    def clear(self) -> None:
        self._known.clear()

    def charged(self, requests: limit_ranges.Nanos, claimed: Iterable[tuple[str, int]] = ()) -> dict[str, int]:
        """Devices are added after the exclusions and transformations. Raises Uncountable."""
        ordinary, extended = self.devices.split(requests)
        total = pod_requests.charged(ordinary, self._settings)
        for name, size in (*extended.items(), *claimed):
            total[name] = total.get(name, 0) + quantity.from_nanos(name, size)
        return total

    def _enlarged(self, requests: limit_ranges.Nanos, observed: Mapping[str, int]) -> limit_ranges.Nanos:
        """With what its Pods were seen to request, apart from resources that exist only as quota."""
        derived = {name for rule in self._settings.transformations for name in rule.outputs}
        on_nodes = {
            name: quantity.nanos(quantity.text(name, amount))
            for name, amount in observed.items()
            if (name in requests or name in _ON_EVERY_NODE) and name not in derived
        }
        return observed_requests.larger(requests, on_nodes) if on_nodes else requests

    def _compute(
        self,
        workload: records.Workload,
        counts: dict[str, int],
        limits: limit_ranges.NamespaceLimits,
        claimed: device_requests.Claimed,
    ) -> WorkloadRequests:
        if too_large := pods.beyond_limits([each.spec.shape for each in workload.pod_sets], limits.resource_names):
            return WorkloadRequests(refusal=_invalid(too_large))
        pod_sets, faults = [], []
        for index, pod_set in enumerate(workload.pod_sets):
            needs, of_class = pod_requests.with_runtime_class(pod_set.spec.shape.needs, self._catalog.runtime_classes)
            count = counts[pod_set.name]
            try:
                per_pod, found = pod_requests.of_pod(needs, limits)
                charged = self.charged(per_pod, claimed[index] if claimed else ())
            except device_claims.Uncountable as error:
                return WorkloadRequests(refusal=_uncountable(error))
            except pod_requests.InvalidRequestError as error:
                return WorkloadRequests(refusal=_invalid(f"in pod set {pod_set.name}, {error}"))
            faults += [f"in pod set {pod_set.name}, {fault}" for fault in dict.fromkeys(of_class + found)]
            least = count
            if self._admits_in_part and pod_set.min_count is not None:
                least = min(count, max(0, pod_set.min_count))
            observed = observed_requests.of(workload).get(pod_set.name, {})
            charged = observed_requests.larger(charged, observed)
            pod_sets.append(
                PodSetRequests(
                    pod_set.name,
                    count,
                    least,
                    pod_set.group,
                    needs,
                    charged,
                    pod_requests.on_node(self._enlarged(per_pod, observed)),
                    pod_set.topology if pod_set.wants_topology else None,
                    _is_elastic(workload),
                    variants.flavor_of(workload),
                    preemption_gates.any_closed(workload),
                )
            )
        return WorkloadRequests(tuple(pod_sets), fault=_invalid("; ".join(faults[:_FAULTS_NAMED])) if faults else None)


def wanted_counts(workload: records.Workload) -> dict[str, int]:
    """The pods that each pod set still needs."""
    counts = {pod_set.name: pod_set.count for pod_set in workload.pod_sets}
    for done in workload.status.reclaimable_pods:
        if done.name in counts:
            counts[done.name] = max(0, counts[done.name] - max(0, done.count))
    return counts


def refusal_of(workload: records.Workload) -> PendingReason | None:
    if workload.problem or not workload.pod_sets:
        return _invalid(workload.problem or "it has no pod sets")
    for pod_set in workload.pod_sets:
        shape = pod_set.spec.shape
        if shape.problem or pod_set.count < 0:
            return _invalid(f"in pod set {pod_set.name}, {shape.problem or 'the count is negative'}")
    return None


def _is_elastic(workload: records.Workload) -> bool:
    return workload.annotations.get(names.ELASTIC_JOB) == "true" or names.SLICE_REPLACEMENT_FOR in workload.annotations


def _uncountable(error: device_claims.Uncountable) -> PendingReason:
    return PendingReason(Cause.DEVICES, f"Its devices cannot be given quota: {error}")


def _invalid(why: str) -> PendingReason:
    return PendingReason(Cause.INVALID, f"The workload is invalid: {why}")
