"""The part of a Node that placement depends on. A heartbeat leaves it equal."""

import contextlib
import sys
from typing import Any

import msgspec

from sluiceway.api import models, quantity


class Node(msgspec.Struct, frozen=True, gc=False, kw_only=True):
    uid: str
    name: str
    labels: dict[str, str]
    allocatable: dict[str, int]  # in quota amounts
    taints: tuple[models.Taint, ...] = ()  # those that keep pods away
    ready: bool | None = True  # None without a Ready condition
    schedulable: bool = True


def read(body: dict[str, Any]) -> Node:
    """A quantity that cannot be read counts as 0."""
    metadata, spec, status = body["metadata"], body.get("spec") or {}, body.get("status") or {}
    allocatable = {}
    for resource, value in (status.get("allocatable") or {}).items():
        with contextlib.suppress(quantity.QuantityError):
            allocatable[sys.intern(resource)] = max(0, quantity.amount(resource, value))
    ready = (each.get("status") == "True" for each in status.get("conditions") or () if each.get("type") == "Ready")
    return Node(
        uid=metadata.get("uid") or metadata["name"],
        name=sys.intern(metadata["name"]),
        labels={sys.intern(key): sys.intern(str(value)) for key, value in (metadata.get("labels") or {}).items()},
        allocatable=allocatable,
        taints=tuple(
            models.Taint(key=each.get("key") or "", value=each.get("value"), effect=each["effect"])
            for each in spec.get("taints") or ()
            if each.get("effect") in ("NoSchedule", "NoExecute")
        ),
        ready=next(ready, None),
        schedulable=not spec.get("unschedulable"),
    )
