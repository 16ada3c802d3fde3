"""The part of a pod spec that decides what a pod is charged and where it may run.

Equal specs share one object, so ten thousand copies of a job cost the memory and the parsing of one.
"""

import weakref
from typing import Any

import msgspec

from sluiceway.api import models

Quantities = dict[str, int | float | str]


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
    values: tuple[str, ...] = ()


class NodeSelectorTerm(_Part, frozen=True):
    match_expressions: tuple[Requirement, ...] = ()


class NodeSelector(_Part, frozen=True):
    node_selector_terms: tuple[NodeSelectorTerm, ...] = ()


class NodeAffinity(_Part, frozen=True):
    required: NodeSelector = msgspec.field(
        default=NodeSelector(), name="requiredDuringSchedulingIgnoredDuringExecution"
    )


class Affinity(_Part, frozen=True):
    node_affinity: NodeAffinity = NodeAffinity()


class Needs(_Part, frozen=True):
    containers: tuple[Container, ...] = ()
    init_containers: tuple[Container, ...] = ()
    resources: Resources | None = None
    overhead: Quantities = {}
    runtime_class_name: str = ""
    node_selector: dict[str, str] = {}
    affinity: Affinity = Affinity()
    tolerations: tuple[models.Toleration, ...] = ()
    resource_claims: tuple[Any, ...] = ()


class Shape:
    """Pods of one shape are interchangeable to the scheduler. Shapes compare by identity."""

    __slots__ = ("__weakref__", "needs", "problem")

    def __init__(self, needs: Needs, problem: str = "") -> None:
        self.needs = needs
        self.problem = problem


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
        spec = _specs[encoded] = Spec(encoded, _shape(pod_spec))
    return spec


def _shape(pod_spec: object) -> Shape:
    try:
        needs = msgspec.convert(_without_nulls(pod_spec), Needs)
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
