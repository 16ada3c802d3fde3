"""Every object other than a Workload that a decision depends on, by kind and name."""

from dataclasses import dataclass
from typing import Any

import msgspec

from sluiceway.api import devices, models, names, pods, volumes
from sluiceway.api.models import run_time_summary


class _Core(msgspec.Struct, frozen=True, rename="camel", kw_only=True):
    metadata: models.ObjectMeta


class Namespace(_Core, frozen=True):
    pass


class LimitRangeItem(msgspec.Struct, frozen=True, rename="camel"):
    type: str
    default: pods.Quantities = {}
    default_request: pods.Quantities = {}
    min: pods.Quantities = {}
    max: pods.Quantities = {}
    max_limit_request_ratio: pods.Quantities = {}


class LimitRangeSpec(msgspec.Struct, frozen=True):
    limits: tuple[LimitRangeItem, ...] | None = None


class LimitRange(_Core, frozen=True):
    spec: LimitRangeSpec = LimitRangeSpec()


class Overhead(msgspec.Struct, frozen=True, rename="camel"):
    pod_fixed: pods.Quantities = {}


class Scheduling(msgspec.Struct, frozen=True, rename="camel"):
    node_selector: dict[str, str] = {}
    tolerations: tuple[models.Toleration, ...] = ()


class RuntimeClass(_Core, frozen=True):
    overhead: Overhead = Overhead()
    scheduling: Scheduling = Scheduling()


class PriorityClass(_Core, frozen=True):
    value: int = 0
    global_default: bool = False


_CORE_KINDS: dict[str, type[_Core]] = {
    kind.__name__: kind for kind in (Namespace, LimitRange, RuntimeClass, PriorityClass)
}


@dataclass(frozen=True, slots=True)
class Change:
    kind: str
    key: str
    old: Any
    new: Any


def key_of(metadata: models.ObjectMeta) -> str:
    return f"{metadata.namespace}/{metadata.name}" if metadata.namespace else metadata.name


def version_of(metadata: models.ObjectMeta) -> int:
    return int(metadata.resource_version or 0)


class Catalog:
    """Namespaced kinds are keyed `namespace/name`."""

    def __init__(self, more_annotations: tuple[str, ...] = ()) -> None:
        self._more_annotations = more_annotations
        self.namespaces: dict[str, Namespace] = {}
        self.limit_ranges: dict[str, LimitRange] = {}
        self.runtime_classes: dict[str, RuntimeClass] = {}
        self.priority_classes: dict[str, PriorityClass] = {}
        self.topologies: dict[str, models.Topology] = {}
        self.flavors: dict[str, models.ResourceFlavor] = {}
        self.workload_priority_classes: dict[str, models.WorkloadPriorityClass] = {}
        self.admission_checks: dict[str, models.AdmissionCheck] = {}
        self.cohorts: dict[str, models.Cohort] = {}
        self.policies: dict[str, models.QueuePolicy] = {}
        self.cluster_queues: dict[str, models.ClusterQueue] = {}
        self.local_queues: dict[str, models.LocalQueue] = {}
        self.reservations: dict[str, models.Reservation] = {}
        self.usage_records: dict[str, models.UsageRecord] = {}
        self.run_time_summaries: dict[str, run_time_summary.RunTimeSummary] = {}
        self.device_classes: dict[str, devices.DeviceClass] = {}
        self.claim_templates: dict[str, devices.ResourceClaimTemplate] = {}
        self.by_kind: dict[str, dict[str, Any]] = {
            "DeviceClass": self.device_classes,
            "ResourceSlice": {},
            "ResourceClaim": {},
            **{kind: {} for kind in volumes.KINDS},
            "ResourceClaimTemplate": self.claim_templates,
            "Namespace": self.namespaces,
            "LimitRange": self.limit_ranges,
            "RuntimeClass": self.runtime_classes,
            "PriorityClass": self.priority_classes,
            "Topology": self.topologies,
            "ResourceFlavor": self.flavors,
            "WorkloadPriorityClass": self.workload_priority_classes,
            "AdmissionCheck": self.admission_checks,
            "Cohort": self.cohorts,
            "QueuePolicy": self.policies,
            "ClusterQueue": self.cluster_queues,
            "LocalQueue": self.local_queues,
            "Reservation": self.reservations,
            "UsageRecord": self.usage_records,
            "RunTimeSummary": self.run_time_summaries,
        }
        # Objects that break their schema are kept with an empty spec, and the cause is here by (kind, key).
        self.problems: dict[tuple[str, str], str] = {}
        self._keys: dict[str, str] = {}

    def put(self, kind: str, body: dict[str, Any]) -> Change | None:
        new, problem = _read(kind, body, self._more_annotations)
        key, of_kind = key_of(new.metadata), self.by_kind[kind]
        old = of_kind.get(key)
        if old is not None:
            # A recreated object can be seen before the last events of its namesake.
            if version_of(old.metadata) > version_of(new.metadata):
                return None
            self._keys.pop(old.metadata.uid, None)
        of_kind[key], self._keys[new.metadata.uid] = new, key
        self.problems.pop((kind, key), None)
        if problem:
            self.problems[kind, key] = problem
        return Change(kind, key, old, new)

    def remove(self, kind: str, uid: str) -> Change | None:
        key = self._keys.pop(uid, None)
        if key is None:
            return None
        self.problems.pop((kind, key), None)
        return Change(kind, key, self.by_kind[kind].pop(key), None)

    def class_annotations(self, kind: str, name: str) -> dict[str, str]:
        found = self.by_kind[kind].get(name)
        return found.metadata.annotations if found else {}

    def namespace_labels(self, name: str) -> dict[str, str] | None:
        namespace = self.namespaces.get(name)
        return namespace.metadata.labels if namespace else None


def _read(kind: str, body: dict[str, Any], more_annotations: tuple[str, ...]) -> tuple[Any, str]:
    if kind in volumes.KINDS:
        return volumes.read(kind, body), ""
    # Annotations can be large, and only ours on a priority class and those that label metrics are read.
    given = body["metadata"].get("annotations") or {}
    kept = {key: given[key] for key in more_annotations if key in given}
    if kind.endswith("PriorityClass"):
        kept |= {key: value for key, value in given.items() if key.startswith(names.OWN_PREFIX)}
    body = body | {"metadata": body["metadata"] | {"annotations": kept}}
    if kind in devices.KINDS:
        return msgspec.convert(body, devices.KINDS[kind]), ""
    if kind in _CORE_KINDS:
        return msgspec.convert(body, _CORE_KINDS[kind]), ""
    try:
        return models.read(kind, body), ""
    except msgspec.ValidationError as error:
        bare: dict[str, Any] = {"metadata": body["metadata"], "value": 0}
        if kind == "Topology":
            bare["spec"] = {"levels": []}
        if kind == "Reservation":
            bare["spec"] = {"start": "", "end": ""}
        if kind == "QueuePolicy":
            bare["spec"] = {"clusterQueueSelector": _readable_selector(body.get("spec"))}
        try:
            return models.read(kind, bare | {"status": body.get("status") or {}}), str(error)
        except msgspec.ValidationError:
            return models.read(kind, bare), str(error)


def _readable_selector(spec: Any) -> Any:
    """An invalid policy stays with its own queues. If its selector is what is wrong, it has none."""
    given = spec.get("clusterQueueSelector") if isinstance(spec, dict) else None
    try:
        msgspec.convert(given, models.LabelSelector | None)
    except msgspec.ValidationError:
        return {"matchExpressions": [{"key": "none", "operator": "In"}]}
    return given
