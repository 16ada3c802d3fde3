"""A short description of equal nodes in racks, and the Nodes that it stands for."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from sluiceway.api import levels, limits, models, names, quantity, strict
from sluiceway.api.models import schema

Body = dict[str, Any]

KIND = "Racks"
_MOST_LEVELS = 15  # a Topology has 16, the hostname included
_PODS = {"pods": "110"}  # the kubelet's default


class Level(schema.Model, frozen=True, kw_only=True):
    node_label: str
    count: int  # in each domain of the level above


class Racks(schema.Model, frozen=True, kw_only=True):
    kind: str
    api_version: str = ""
    name: str = ""
    levels: tuple[Level, ...] = ()
    nodes: int  # in each domain of the last level
    allocatable: dict[str, int | float | str]
    labels: dict[str, str] = {}
    taints: tuple[models.Taint, ...] = ()

    @property
    def size(self) -> int:
        return math.prod(level.count for level in self.levels) * self.nodes


def read(documents: Iterable[Any]) -> list[Racks]:
    """Those of one file. Raises ValueError."""
    found: dict[str, Racks] = {}
    for document in documents:
        if not isinstance(document, dict) or document.get("kind") != KIND:
            raise strict.Mistake("kind", f"must be {KIND}")
        racks = strict.decode(document, Racks, [])
        _check(racks)
        if found.setdefault(racks.name, racks) is not racks:
            raise strict.Mistake("name", f"each {KIND} needs a name of its own")
    return list(found.values())


def nodes(described: Iterable[Racks]) -> list[Body]:
    """Raises ValueError."""
    described = list(described)
    if (total := sum(racks.size for racks in described)) > limits.DESCRIBED_NODES:
        raise ValueError(f"the racks have {total:,} nodes, and the limit is {limits.DESCRIBED_NODES:,}")
    return [node for racks in described for node in _nodes(racks)]


def _nodes(racks: Racks) -> Iterator[Body]:
    """Domains are numbered through, so that a rack's name alone finds it, and padded, so that they sort in order."""
    prefix, size = f"{racks.name}-" if racks.name else "", racks.size
    allocatable = _PODS | {name: str(amount).strip() for name, amount in racks.allocatable.items()}
    status = {
        "capacity": allocatable,
        "allocatable": allocatable,
        "conditions": [{"type": "Ready", "status": "True", "reason": "Simulated"}],
    }
    spec = {"taints": msgspec.to_builtins(racks.taints)} if racks.taints else {}
    columns, domains = {}, 1
    for level in (*racks.levels, Level(node_label=names.HOSTNAME, count=racks.nodes)):
        domains *= level.count
        word = levels.short_name(level.node_label)[:20]
        columns[level.node_label] = [f"{prefix}{word}-{n:0{len(str(domains))}}" for n in range(1, domains + 1)]
    for number in range(size):
        path = {label: values[number * len(values) // size] for label, values in columns.items()}
        metadata = {"name": path[names.HOSTNAME], "labels": {"kubernetes.io/os": "linux"} | racks.labels | path}
        yield {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": spec, "status": status}


def _check(racks: Racks) -> None:
    if racks.name and not (re.fullmatch(schema.DNS_LABEL, racks.name) and len(racks.name) <= 30):
        raise strict.Mistake("name", "must be up to 30 lower-case letters, digits and dashes")
    if len(racks.levels) > _MOST_LEVELS:
        raise strict.Mistake("levels", f"has more than {_MOST_LEVELS} entries")
    taken = {names.HOSTNAME}
    for index, level in enumerate(racks.levels):
        _check_label(f"levels[{index}].nodeLabel", level.node_label, "", taken)
        taken.add(level.node_label)
        _check_count(f"levels[{index}].count", level.count)
    _check_count("nodes", racks.nodes)
    for key, value in racks.labels.items():
        _check_label("labels", key, value, taken)
    for index, taint in enumerate(racks.taints):
        _check_label(f"taints[{index}]", taint.key, taint.value or "", ())
    for name, amount in racks.allocatable.items():
        _check_resource(name, amount)


def _check_count(path: str, count: int) -> None:
    if not 1 <= count <= limits.DESCRIBED_NODES:
        raise strict.Mistake(path, f"must be from 1 to {limits.DESCRIBED_NODES:,}")


def _check_label(path: str, key: str, value: str, taken: Iterable[str]) -> None:
    if key in taken:
        cause = "is set for you; `nodes` says how many there are" if key == names.HOSTNAME else "is a level already"
        raise strict.Mistake(path, f"{key} {cause}")
    if len(key) > 317 or not re.fullmatch(schema.QUALIFIED_NAME, key):
        raise strict.Mistake(path, f"{key[:80]!r} is not a label key such as example.com/rack")
    if not re.fullmatch(schema.LABEL_VALUE, value):
        raise strict.Mistake(path, f"{value[:80]!r} is not a label value")


def _check_resource(name: str, amount: int | float | str) -> None:
    built_in = ("cpu", "memory", "pods", "ephemeral-storage")
    qualified = len(name) <= 317 and re.fullmatch(schema.QUALIFIED_NAME, name)
    if name not in built_in and not (qualified and ("/" in name or name.startswith("hugepages-"))):
        raise strict.unknown(f"allocatable.{name[:80]}", "resource", name, (*built_in, "nvidia.com/gpu"))
    try:
        if quantity.nanos(amount) < 0:
            raise quantity.QuantityError("must not be negative")
    except quantity.QuantityError as error:
        raise strict.Mistake(f"allocatable.{name}", str(error)) from error
