"""What a pod spec says about other pods and about volumes, as kube-scheduler's filters read it.

It is kept apart from `pods.Needs`, since only placement reads it, and most pods have none of it.
"""

import functools
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from sluiceway.api import limits, pods, selectors
from sluiceway.api.pods import Requirement

Body = dict[str, Any]
Requirements = tuple[Requirement, ...]

ANY_NAMESPACE = ""
_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_NOTHING: Requirements = (Requirement("", "In"),)
_DISKS = {  # the inline volumes that two pods on a node cannot both write to, and the fields that name one
    "gcePersistentDisk": ("pdName",),
    "awsElasticBlockStore": ("volumeID",),
    "iscsi": ("iqn",),
    "rbd": ("pool", "image"),
}
_READING = "read-only"


class Lock(NamedTuple):
    """A host port or a disk. With a `part`, only that address of the port is taken, or the disk is only read."""

    name: str
    part: str = ""

    def clashes_with(self, other: "Lock") -> bool:
        return self.name == other.name and (not self.part or not other.part or self.part == other.part != _READING)


class PodSelector(NamedTuple):
    labels: Requirements
    namespaces: frozenset[str]
    namespace_labels: Requirements | None = None  # selects further namespaces

    @property
    def reach(self) -> frozenset[str]:
        return self.namespaces if self.namespace_labels is None else frozenset([ANY_NAMESPACE])

    def matches(self, pod: "Traits", labels_of: Callable[[str], Mapping[str, str] | None]) -> bool:
        """`labels_of` gives a namespace's labels."""
        if pod.namespace in self.namespaces:
            return _all_hold(self.labels, pod.labels)
        if self.namespace_labels is None:
            return False
        return _all_hold(self.labels, pod.labels) and _all_hold(self.namespace_labels, labels_of(pod.namespace) or {})


class _Part(msgspec.Struct, frozen=True, rename="camel", kw_only=True):
    pass


class _LabelSelector(_Part, frozen=True):
    match_labels: dict[str, str] | None = None
    match_expressions: tuple[Requirement, ...] | None = None

    def requirements(self) -> Requirements:
        exact = (Requirement(key, "In", frozenset([value])) for key, value in (self.match_labels or {}).items())
        return (*exact, *(self.match_expressions or ()))


class Term(_Part, frozen=True):
    """Of pod affinity or anti-affinity. A spread constraint has these fields too."""

    topology_key: str = ""
    label_selector: _LabelSelector | None = None
    namespaces: tuple[str, ...] | None = None
    namespace_selector: _LabelSelector | None = None
    match_label_keys: tuple[str, ...] | None = None
    mismatch_label_keys: tuple[str, ...] | None = None

    @property
    def label_keys(self) -> set[str]:
        asked = {rule.key for rule in self.label_selector.requirements()} if self.label_selector else set()
        return asked.union(self.match_label_keys or (), self.mismatch_label_keys or ())

    def selector(self, owner: "Traits") -> PodSelector:
        """The pods that it means, in a pod with this namespace and these labels."""
        labels = self.label_selector.requirements() if self.label_selector else _NOTHING
        for keys, operator in ((self.match_label_keys, "In"), (self.mismatch_label_keys, "NotIn")):
            present = (key for key in keys or () if key in owner.labels)
            labels += tuple(Requirement(key, operator, frozenset([owner.labels[key]])) for key in present)
        if self.namespace_selector:
            return PodSelector(labels, frozenset(self.namespaces or ()), self.namespace_selector.requirements())
        return PodSelector(labels, frozenset(self.namespaces or [owner.namespace]))


class Spread(Term, frozen=True):
    max_skew: int = 1
    min_domains: int | None = None
    node_affinity_policy: str | None = None
    node_taints_policy: str | None = None


class Rules(msgspec.Struct, frozen=True, kw_only=True):
    source: bytes = b"{}"  # the part of a pod spec from which the rest is read
    locks: tuple[Lock, ...] = ()
    affinity: tuple[Term, ...] = ()
    anti_affinity: tuple[Term, ...] = ()
    spread: tuple[Spread, ...] = ()
    volume_claims: tuple[str, ...] = ()
    own_volumes: tuple[str | None, ...] = ()  # the StorageClass of each ephemeral volume; None for the default one

    def __hash__(self) -> int:
        return hash(self.source)

    @property
    def terms(self) -> tuple[Term, ...]:
        return (*self.affinity, *self.anti_affinity, *self.spread)

    @property
    def has_volumes(self) -> bool:
        return bool(self.volume_claims or self.own_volumes)


NONE = Rules()


class Traits(msgspec.Struct, frozen=True, gc=False):
    """A pod as the rules of other pods see it, and its own rules."""

    namespace: str
    labels: dict[str, str]
    rules: Rules = NONE


_of_specs = weakref.WeakKeyDictionary[pods.Spec, Rules]()


def of(spec: pods.Spec) -> Rules:
    """Those of a Workload's template."""
    if spec not in _of_specs:
        _of_specs[spec] = NONE if spec.shape.problem else read(msgspec.json.decode(spec.encoded))
    return _of_specs[spec]


def read(spec: Body) -> Rules:
    """A pod whose rules are malformed is never created, so it is taken to have none."""
    try:
        part = part_of(spec)
        return _read(msgspec.json.encode(part)) if part else NONE
    except (AttributeError, TypeError, ValueError):
        return NONE


def part_of(spec: Body) -> Body:
    """The fields that hold rules. The ports of all containers come as those of the first."""
    part: Body = {}
    if ports := list(_host_ports(spec)):
        part["containers"] = [{"ports": ports}]
    affinity = spec.get("affinity") or {}
    for kind in ("podAffinity", "podAntiAffinity"):
        if terms := (affinity.get(kind) or {}).get(_REQUIRED):
            part.setdefault("affinity", {})[kind] = {_REQUIRED: terms}
    constraints = spec.get("topologySpreadConstraints") or ()
    if binding := [rule for rule in constraints if rule.get("whenUnsatisfiable") == "DoNotSchedule"]:
        part["topologySpreadConstraints"] = binding
    if volumes := [kept for volume in spec.get("volumes") or () if (kept := _volume(volume))]:
        part["volumes"] = volumes
    return part


def added_to(spec: Body, rules: Rules) -> Body:
    """A pod spec that was cut down to its sizes and its rules about nodes, with these rules back in it."""
    if rules is NONE:
        return spec
    part = msgspec.json.decode(rules.source)
    whole: Body = spec | part
    if "affinity" in part:
        whole["affinity"] = spec.get("affinity", {}) | part["affinity"]
    if "containers" in part:
        first, *others = spec.get("containers") or [{}]
        whole["containers"] = [first | part["containers"][0], *others]
    return whole


def _host_ports(spec: Body) -> Iterator[Body]:
    sidecars = (init for init in spec.get("initContainers") or () if init.get("restartPolicy") == "Always")
    for container in (*(spec.get("containers") or ()), *sidecars):
        for port in container.get("ports") or ():
            # Kubernetes copies the container's port when it creates a Pod on the host's network.
            if number := port.get("hostPort") or (spec.get("hostNetwork") and port.get("containerPort")):
                yield {"hostPort": number} | _only(port, ("protocol", "hostIP"))


def _volume(volume: Body) -> Body | None:
    if claim := volume.get("persistentVolumeClaim"):
        return {"persistentVolumeClaim": _only(claim, ["claimName"])}
    if ephemeral := volume.get("ephemeral"):
        wanted = (ephemeral.get("volumeClaimTemplate") or {}).get("spec") or {}
        return {"ephemeral": {"volumeClaimTemplate": {"spec": _only(wanted, ["storageClassName"])}}}
    for kind, fields in _DISKS.items():
        if disk := volume.get(kind):
            return {kind: _only(disk, (*fields, "readOnly"))}
    return None


@functools.lru_cache(maxsize=1024)
def _read(source: bytes) -> Rules:
    part = msgspec.json.decode(source)
    locks = [_port(port) for container in part.get("containers", ()) for port in container["ports"]]
    claims: list[str] = []
    classes: list[str | None] = []
    for volume in part.get("volumes", ()):
        ((kind, fields),) = volume.items()
        if kind == "persistentVolumeClaim":
            claims.append(fields.get("claimName", ""))
        elif kind == "ephemeral":
            classes.append(fields["volumeClaimTemplate"]["spec"].get("storageClassName"))
        else:
            name = "/".join(str(fields.get(field, "rbd")) for field in _DISKS[kind])  # only the pool has a default
            shared = fields.get("readOnly") and kind != "awsElasticBlockStore"
            locks.append(Lock(f"disk {name}", _READING if shared else ""))
    affinity = part.get("affinity", {})
    return Rules(
        source=source,
        locks=tuple(sorted(set(locks)))[: limits.HOST_PORTS],
        affinity=msgspec.convert(affinity.get("podAffinity", {}).get(_REQUIRED, ()), tuple[Term, ...]),
        anti_affinity=msgspec.convert(affinity.get("podAntiAffinity", {}).get(_REQUIRED, ()), tuple[Term, ...]),
        spread=msgspec.convert(part.get("topologySpreadConstraints", ()), tuple[Spread, ...]),
        volume_claims=msgspec.convert(list(dict.fromkeys(claims)), tuple[str, ...]),
        own_volumes=msgspec.convert(classes, tuple[str | None, ...]),
    )


def _port(port: Body) -> Lock:
    address = str(port.get("hostIP") or "")
    return Lock(
        f"host port {port['hostPort']}/{port.get('protocol') or 'TCP'}", "" if address == "0.0.0.0" else address
    )


def _only(block: Body, keys: Iterable[str]) -> Body:
    return {key: block[key] for key in keys if block.get(key) is not None}


def _all_hold(requirements: Requirements, labels: Mapping[str, str]) -> bool:
    return all(selectors.satisfies(labels.get(rule.key), rule.operator, rule.values) for rule in requirements)
