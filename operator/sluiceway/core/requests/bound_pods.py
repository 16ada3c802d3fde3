"""What a Pod takes from the node that it is bound to. There may be hundreds of thousands, so each is a few words."""

import functools
import sys
from typing import Any

import msgspec

from sluiceway.api import names, pods
from sluiceway.core.requests import limit_ranges, pod_requests

_NO_LIMITS = limit_ranges.NamespaceLimits()


class BoundPod(msgspec.Struct, frozen=True, gc=False):
    node: str
    requests: pod_requests.Amounts
    workload: str = ""  # `namespace/name` of the Workload that it says it belongs to
    pod_set: str = ""
    terminating: bool = False  # known only if it names a Workload


def read(body: dict[str, Any]) -> BoundPod | None:
    """None for a Pod that is not bound, or has ended."""
    metadata, spec = body["metadata"], body.get("spec") or {}
    if not spec.get("nodeName") or (body.get("status") or {}).get("phase") in ("Succeeded", "Failed"):
        return None
    sizes = {key: spec[key] for key in ("resources", "overhead") if spec.get(key)}
    for part in ("containers", "initContainers"):
        sizes[part] = [
            {key: each[key] for key in ("resources", "restartPolicy") if each.get(key)} for each in spec.get(part) or ()
        ]
    node, requests = sys.intern(spec["nodeName"]), _requests(msgspec.json.encode(sizes))
    if not (workload := (metadata.get("annotations") or {}).get(names.WORKLOAD)):
        return BoundPod(node, requests)
    return BoundPod(
        node,
        requests,
        sys.intern(f"{metadata.get('namespace', '')}/{workload[:253]}"),
        sys.intern((metadata.get("labels") or {}).get(names.POD_SET, "")),
        bool(metadata.get("deletionTimestamp")),
    )


@functools.lru_cache(maxsize=1024)
def _requests(sizes: bytes) -> pod_requests.Amounts:
    try:
        return pod_requests.on_node(pod_requests.of_pod(msgspec.json.decode(sizes, type=pods.Needs), _NO_LIMITS)[0])
    except (msgspec.ValidationError, pod_requests.InvalidRequestError):
        return pod_requests.on_node({})
