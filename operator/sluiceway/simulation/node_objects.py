"""Nodes and bound Pods, cut down to what placement reads. What is left changes only when capacity can."""

import functools
from collections.abc import Iterable
from typing import Any

import msgspec

from sluiceway.api import devices, models, names, pod_rules, pod_sizes, quantity, volumes
from sluiceway.core import view

Body = dict[str, Any]

KINDS = ("Node", "Pod")
_IDENTITY = ("name", "namespace", "uid", "labels", "deletionTimestamp")


class _Metadata(msgspec.Struct):
    name: str
    namespace: str = ""
    labels: dict[str, str] | None = None
    annotations: dict[str, Any] | None = None


class _Spec(msgspec.Struct, rename="camel"):
    taints: list[models.Taint] | None = None
    unschedulable: bool | None = None
    node_name: str | None = None
    containers: list[Body] | None = None
    init_containers: list[Body] | None = None


class _Status(msgspec.Struct):
    allocatable: dict[str, int | float | str] | None = None
    conditions: list[Body] | None = None


class _Typed(msgspec.Struct):
    metadata: _Metadata
    spec: _Spec | None = None
    status: _Status | None = None


def checked(body: Body) -> Body:
    """As `slim`, for a Node or Pod from a file. A Node with no conditions is ready. Raises ValueError."""
    status = msgspec.convert(body, _Typed).status or _Status()
    if body["kind"] == "Pod":
        return _pod(body)
    for amount in (status.allocatable or {}).values():
        quantity.nanos(amount)
    conditions = status.conditions or [{"type": "Ready", "status": "True"}]
    return _node(body | {"status": {"allocatable": status.allocatable, "conditions": conditions}})


def slim(body: Body) -> Body:
    """Objects of other kinds come back as they are."""
    if body["kind"] in volumes.KINDS:
        return _as_read(body, volumes.read(body["kind"], body))
    if body["kind"] == "ResourceClaim":
        claim = body | {"metadata": _only(body["metadata"], "name", "namespace", "uid")}
        return _as_read(body, msgspec.convert(claim, devices.ResourceClaim))
    return {"Node": _node, "Pod": _pod}.get(body["kind"], lambda other: other)(body)


def without_claims_of_workloads(objects: Iterable[Body]) -> list[Body]:
    """In a simulation, the devices of a workload are counted with its place, and are free once it has ended."""
    bodies = list(objects)
    claims = [body for body in bodies if body["kind"] == "ResourceClaim"]
    if not claims:
        return bodies
    pods = (body for body in bodies if body["kind"] == "Pod" and "metadata" in body)
    queued = {pod["metadata"].get("uid") for pod in pods if workload_of(pod)}
    users = ((claim, (claim.get("status") or {}).get("reservedFor") or ()) for claim in claims)
    dropped = {id(claim) for claim, consumers in users if any(user.get("uid") in queued for user in consumers)}
    return [body for body in bodies if id(body) not in dropped]


def workload_of(pod: Body) -> str:
    """The `namespace/name` of the Workload that a Pod was started for, or nothing."""
    metadata = pod["metadata"]
    name = (metadata.get("annotations") or {}).get(names.WORKLOAD)
    return f"{metadata.get('namespace', '')}/{name}" if name else ""


def is_foreign(pod: Body) -> bool:
    """Whether it takes room on a node, and belongs to no Workload."""
    return view.bound_pod(pod) is not None and not workload_of(pod)


def _as_read(body: Body, model: msgspec.Struct) -> Body:
    fields: Body = msgspec.json.decode(msgspec.json.encode(model, order="deterministic"))
    fields["metadata"] = _only(fields["metadata"], *_IDENTITY, "creationTimestamp", "annotations")
    return _only(body, "apiVersion", "kind") | fields


def _node(body: Body) -> Body:
    status = body.get("status") or {}
    ready = [_only(each, "type", "status") for each in status.get("conditions") or () if each.get("type") == "Ready"]
    return {
        "kind": "Node",
        "metadata": _only(body["metadata"], "name", "uid", "labels"),
        "spec": _only(body.get("spec"), "taints", "unschedulable"),
        "status": _only(status, "allocatable") | {"conditions": ready},
    }


def _pod(body: Body) -> Body:
    metadata = _only(body["metadata"], *_IDENTITY)
    spec = body.get("spec") or {}
    if workload_of(body):
        metadata["annotations"] = _only(body["metadata"]["annotations"], names.WORKLOAD)
    sizes = pod_rules.added_to(pod_sizes.held(body), pod_rules.read(spec))
    slim = {"kind": "Pod", "metadata": metadata, "spec": _only(spec, "nodeName") | _shared(msgspec.json.encode(sizes))}
    ended = (body.get("status") or {}).get("phase") in ("Succeeded", "Failed")
    return slim | {"status": _only(body["status"], "phase")} if ended else slim


@functools.lru_cache(maxsize=1024)
def _shared(sizes: bytes) -> Body:
    """A large cluster has a hundred thousand Pods of a few sizes."""
    return msgspec.json.decode(sizes, type=Body)


def _only(block: Body | None, *keys: str) -> Body:
    return {key: block[key] for key in keys if block and block.get(key)}
