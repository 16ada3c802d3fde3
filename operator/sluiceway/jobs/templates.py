"""What an admission adds to a pod template, how that is taken back, and when two templates cost the same.

A Pod has the same `metadata` and `spec` as a template, so all of this applies to Pods too.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

from sluiceway.api import names, quantity
from sluiceway.jobs import keys, objects
from sluiceway.jobs.objects import Object, Unreadable

_START_KEYS = frozenset((keys.POD_SET, keys.LOCAL_QUEUE, keys.CLUSTER_QUEUE, keys.WORKLOAD, names.SLICE_NAME))
_LABELS, _ANNOTATIONS = ("metadata", "labels"), ("metadata", "annotations")
_NODE_SELECTOR, _TOLERATIONS = ("spec", "nodeSelector"), ("spec", "tolerations")
_GATES = ("spec", "schedulingGates")
_REQUIRED_NODES = objects.path(
    "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"
)


class Clash(Exception):
    """The template already says something other than what the admission needs."""


@dataclass(slots=True)
class Addition:
    """From a flavor, an admission check, or the admission itself."""

    labels: dict[str, str] = field(default_factory=dict)
    annotations: dict[str, str] = field(default_factory=dict)
    node_selector: dict[str, str] = field(default_factory=dict)
    tolerations: list[Object] = field(default_factory=list)


def add(template: Object, addition: Addition) -> None:
    """Raises Clash."""
    for at, entries in (
        (_LABELS, addition.labels),
        (_ANNOTATIONS, addition.annotations),
        (_NODE_SELECTOR, addition.node_selector),
    ):
        present = objects.get(template, at) or {}
        for key, value in entries.items():
            if present.get(key, value) != value and key not in _START_KEYS:
                raise Clash(f"{at[1]} has {key}={present[key]}, and the admission needs {key}={value}")
        objects.put_or_drop(template, at, present | entries)
    for toleration in addition.tolerations:
        present = objects.get(template, _TOLERATIONS) or []
        if _tolerated(toleration) not in map(_tolerated, present):
            objects.put(template, _TOLERATIONS, [*present, toleration])


def require_node_label(template: Object, key: str, values: list[str]) -> None:
    """In the one way that Kubernetes lets a gated Pod's affinity change: each term is narrowed."""
    among = {"key": key, "operator": "In", "values": values}
    terms = objects.get(template, _REQUIRED_NODES) or [{}]
    narrowed = [term | {"matchExpressions": [*term.get("matchExpressions", ()), among]} for term in terms]
    objects.put(template, _REQUIRED_NODES, narrowed)


def _tolerated(toleration: Object) -> tuple[str, ...]:
    return (toleration.get("operator") or "Equal", *(toleration.get(key) or "" for key in ("key", "value", "effect")))


def has_gate(template: Object, name: str) -> bool:
    return any(objects.get(gate, ("name",)) == name for gate in objects.get(template, _GATES) or ())


def add_gate(template: Object, name: str) -> None:
    if not has_gate(template, name):
        objects.put(template, _GATES, [*(objects.get(template, _GATES) or ()), {"name": name}])


def drop_gate(template: Object, name: str) -> None:
    if has_gate(template, name):
        objects.put_or_drop(
            template, _GATES, [gate for gate in objects.get(template, _GATES) if gate != {"name": name}]
        )


def started(template: Object) -> bool:
    """Whether the template still carries what an admission added."""
    return not (_START_KEYS.isdisjoint(objects.labels(template)) and keys.WORKLOAD not in objects.annotations(template))


def unmark(template: Object) -> None:
    objects.put_or_drop(template, _LABELS, _without(objects.labels(template), _START_KEYS))
    objects.put_or_drop(template, _ANNOTATIONS, _without(objects.annotations(template), _START_KEYS))


def restore(template: Object, original: Object, kept_labels: Collection[str] = ()) -> None:
    """Take back what an admission added, given the template as its Workload keeps it."""
    kept = {key: value for key, value in objects.labels(template).items() if key in kept_labels}
    objects.put_or_drop(template, _LABELS, _without(objects.labels(original), _START_KEYS) | kept)
    objects.put_or_drop(template, _ANNOTATIONS, _without(objects.annotations(original), _START_KEYS))
    for at in (_NODE_SELECTOR, _TOLERATIONS, _GATES):
        objects.put_or_drop(template, at, objects.get(original, at))


def for_workload(template: Object, dropped_labels: Collection[str] = ()) -> Object:
    """The template as a Workload keeps it."""
    metadata = {
        "labels": _without(objects.labels(template), (*_START_KEYS, *dropped_labels)),
        "annotations": _without(objects.annotations(template), _START_KEYS),
    }
    spec = dict(template["spec"])
    drop_gate({"spec": spec}, keys.TOPOLOGY_GATE)  # a copy of a started job has it
    for section in ("containers", "initContainers"):
        if spec.get(section):
            spec[section] = [_last_env_wins(container) for container in spec[section]]
    metadata = {key: value for key, value in metadata.items() if value}
    return {"metadata": metadata, "spec": spec} if metadata else {"spec": spec}


def _last_env_wins(container: Object) -> Object:
    """Kueue's Workload CRD refuses a name that occurs twice, and Workloads must be fit to go back to it."""
    env = container.get("env") or ()
    unique = {each.get("name"): each for each in env}
    return container if len(unique) == len(env) else container | {"env": list(unique.values())}


def _without(entries: dict[str, str], unwanted: Collection[str]) -> dict[str, str]:
    return {key: value for key, value in entries.items() if key not in unwanted}


def demand(template: Object) -> object:
    """Equal for two templates whose pods are charged alike, however their quantities are spelt. Raises Unreadable."""
    try:
        spec = template["spec"]
        return (
            [_requests(each) for each in spec.get("containers") or ()],
            [(_requests(each), each.get("restartPolicy") or "") for each in spec.get("initContainers") or ()],
            _pod_level_requests(spec),
            _amounts(spec.get("overhead")),
            spec.get("runtimeClassName") or "",
            [each.get("resourceClaimTemplateName") or "" for each in spec.get("resourceClaims") or ()],
        )
    except quantity.QuantityError as error:
        raise Unreadable(str(error)) from error
    except (AttributeError, TypeError) as error:
        raise Unreadable("a pod template's containers or resources are malformed") from error


def raised_requests(old: Object, new: Object) -> list[str]:
    """The resources of which a Pod, or one of its containers, requests more than it did."""

    def holders(pod: Object) -> list[Object]:
        return [pod["spec"], *pod["spec"]["containers"], *(pod["spec"].get("initContainers") or ())]

    pairs = zip(map(_requests, holders(old)), map(_requests, holders(new)), strict=False)
    return sorted({name for before, after in pairs for name, size in after.items() if size > before.get(name, 0)})


def node_selector(template: Object) -> dict[str, str]:
    return objects.get(template, _NODE_SELECTOR) or {}


def _requests(holder: Object) -> dict[str, int]:
    resources = holder.get("resources") or {}
    return _amounts(resources.get("limits")) | _amounts(resources.get("requests"))


def _pod_level_requests(spec: Object) -> dict[str, int]:
    """A pod's limit stands in for its request of CPU or memory only where no container asks for any."""
    containers = (*(spec.get("containers") or ()), *(spec.get("initContainers") or ()))
    asked = {"cpu", "memory"} & {name for each in containers for name in _requests(each)}
    given = _amounts(objects.get(spec, ("resources", "requests")))
    return {name: size for name, size in _requests(spec).items() if name not in asked} | given


def _amounts(quantities: Object | None) -> dict[str, int]:
    return {name: quantity.nanos(value) for name, value in (quantities or {}).items() if value is not None}
