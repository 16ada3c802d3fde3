"""The part of a pod spec that decides what a pod is charged and where it may run.

Equal specs share one object, so ten thousand copies of a job cost the memory and the parsing of one.
"""

import weakref
from collections.abc import Iterable, Sequence

import msgspec

from sluiceway.api import limits, models, nesting

Quantities = dict[str, int | float | str]

_LEVELS_ABOVE_POD_SPEC = 5  # the Workload, its spec, its podSets, one of them, and its template


class _Part(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    pass


class Resources(_Part, frozen=True):
    requests: Quantities = {}
    limits: Quantities = {}


class Container(_Part, frozen=True):
    resources: Resources = Resources()
    restart_policy: str = ""


class Requirement(_Part, frozen=True):
    key: str
    operator: str
    values: frozenset[str] = frozenset()  # can be thousands of host names, looked up for each flavor


class NodeSelectorTerm(_Part, frozen=True):
    match_expressions: tuple[Requirement, ...] = ()
    match_fields: tuple[Requirement, ...] = ()


class NodeSelector(_Part, frozen=True):
    node_selector_terms: tuple[NodeSelectorTerm, ...] = ()


class NodeAffinity(_Part, frozen=True):
    required: NodeSelector = msgspec.field(
        default=NodeSelector(), name="requiredDuringSchedulingIgnoredDuringExecution"
    )


class Affinity(_Part, frozen=True):
    node_affinity: NodeAffinity = NodeAffinity()


class ResourceClaim(_Part, frozen=True):
    resource_claim_template_name: str = ""  # empty where the pod names a ResourceClaim


class Needs(_Part, frozen=True):
    containers: tuple[Container, ...] = ()
    init_containers: tuple[Container, ...] = ()
    resources: Resources | None = None
    overhead: Quantities = {}
    runtime_class_name: str = ""
    node_name: str = ""
    node_selector: dict[str, str] = {}
    affinity: Affinity = Affinity()
    tolerations: tuple[models.Toleration, ...] = ()
    resource_claims: tuple[ResourceClaim, ...] = ()


class Shape:
    """Pods of one shape are interchangeable to the scheduler. Shapes compare by identity."""

    __slots__ = ("__weakref__", "entries", "needs", "problem", "resource_names")

    def __init__(self, needs: Needs, problem: str = "") -> None:
        self.needs = needs
        self.problem = problem
        containers = (*needs.init_containers, *needs.containers)
        resources = [needs.resources or Resources(), *(each.resources for each in containers)]
        amounts = [needs.overhead, *(each.requests for each in resources), *(each.limits for each in resources)]
        terms = needs.affinity.node_affinity.required.node_selector_terms
        placement = [
            needs.node_selector,
            needs.tolerations,
            terms,
            *(t.match_expressions + t.match_fields for t in terms),
        ]
        self.entries = sum(map(len, (containers, needs.resource_claims, *amounts, *placement)))
        self.resource_names = frozenset[str]().union(*amounts)


class Spec:
    """A whole pod spec, kept encoded because only job controllers read all of it."""

    __slots__ = ("__weakref__", "encoded", "shape")

    def __init__(self, encoded: bytes, shape: Shape) -> None:
        self.encoded = encoded
        self.shape = shape


_shapes: weakref.WeakValueDictionary[bytes, Shape] = weakref.WeakValueDictionary()
_specs: weakref.WeakValueDictionary[bytes, Spec] = weakref.WeakValueDictionary()


def read(pod_spec: object) -> Spec:
    encoded = msgspec.json.encode(pod_spec)
    spec = _specs.get(encoded)
    if spec is None:
        spec = _specs[encoded] = Spec(encoded, _shape(pod_spec, encoded))
    return spec


def beyond_limits(shapes: Sequence[Shape], more_names: Iterable[str] = ()) -> str:
    """Why a workload with these pod sets would cost too much to schedule, if it would."""
    if (names := len(set(more_names).union(*(each.resource_names for each in shapes)))) > limits.RESOURCE_NAMES:
        return f"it names {names} resources, and the limit is {limits.RESOURCE_NAMES}"
    if (entries := sum(each.entries for each in shapes)) > limits.POD_ENTRIES:
        return (
            f"its pod templates have {entries} containers, requests, limits, tolerations and rules about nodes in all, "
            f"and the limit is {limits.POD_ENTRIES}"
        )
    return ""


def node_named(name: str) -> NodeSelector:
    return NodeSelector((NodeSelectorTerm(match_fields=(Requirement("metadata.name", "In", frozenset([name])),)),))


def resource_tolerations(resource_names: Iterable[str]) -> tuple[models.Toleration, ...]:
    """What Kubernetes' ExtendedResourceToleration plug-in gives a Pod that requests these, where it is turned on."""
    extended = sorted({name for name in resource_names if "/" in name and "kubernetes.io/" not in name})
    return tuple(models.Toleration(key=name, operator="Exists", effect="NoSchedule") for name in extended)


def _shape(pod_spec: object, encoded: bytes) -> Shape:
    if nesting.too_deep(encoded, _LEVELS_ABOVE_POD_SPEC):
        return Shape(Needs(), f"its pod template is {nesting.TOO_DEEP}")
    try:
        needs = msgspec.convert(_without_nulls(pod_spec) if b"null" in encoded else pod_spec, Needs)
    except msgspec.ValidationError as error:
        return Shape(Needs(), f"its pod template is malformed: {error}")
    return _shapes.setdefault(msgspec.json.encode(needs, order="deterministic"), Shape(needs))


def _without_nulls(value: object) -> object:
    """Kubernetes reads a null as an absent field, and does not prune them inside a schemaless template."""
    if isinstance(value, dict):
        return {key: _without_nulls(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return [_without_nulls(inner) for inner in value]
    return value
