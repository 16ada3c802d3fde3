"""What a Pod takes from the node that it is bound to. There may be hundreds of thousands, so each is a few words."""

import functools
import sys
from typing import Any

import msgspec

from sluiceway.api import names, pod_rules, pod_sizes, pods
from sluiceway.core.requests import limit_ranges, pod_requests

_NO_LIMITS = limit_ranges.NamespaceLimits()


class BoundPod(msgspec.Struct, frozen=True, gc=False):
    node: str
    requests: pod_requests.Amounts
    workload: str = ""  # `namespace/name` of the Workload that it says it belongs to
    pod_set: str = ""
    terminating: bool = False
    traits: pod_rules.Traits = pod_rules.Traits("", {})


def read(body: dict[str, Any]) -> BoundPod | None:
    """None for a Pod that is not bound, or has ended."""
    metadata, spec = body["metadata"], body.get("spec") or {}
    if not spec.get("nodeName") or (body.get("status") or {}).get("phase") in ("Succeeded", "Failed"):
        return None
    namespace = metadata.get("namespace", "")
    labels = metadata.get("labels") or {}
    workload = (metadata.get("annotations") or {}).get(names.WORKLOAD)
    return BoundPod(
        node=sys.intern(spec["nodeName"]),
        requests=_requests(msgspec.json.encode(pod_sizes.held(body))),
        workload=sys.intern(f"{namespace}/{workload[:253]}") if workload else "",
        pod_set=sys.intern(labels.get(names.POD_SET, "")) if workload else "",
        terminating=bool(metadata.get("deletionTimestamp")),
        traits=_traits(namespace, msgspec.json.encode(labels), pod_rules.read(spec)),
    )


@functools.lru_cache(maxsize=4096)
def _traits(namespace: str, labels: bytes, rules: pod_rules.Rules) -> pod_rules.Traits:
    """The replicas of one controller share theirs. Encoded labels keep the cache small once their Pods are gone."""
    shared = {sys.intern(key): sys.intern(str(value)) for key, value in msgspec.json.decode(labels).items()}
    return pod_rules.Traits(sys.intern(namespace), shared, rules)


@functools.lru_cache(maxsize=1024)
def _requests(sizes: bytes) -> pod_requests.Amounts:
    try:
        return pod_requests.on_node(pod_requests.of_pod(msgspec.json.decode(sizes, type=pods.Needs), _NO_LIMITS)[0])
    except (msgspec.ValidationError, pod_requests.InvalidRequestError):
        return pod_requests.on_node({})
