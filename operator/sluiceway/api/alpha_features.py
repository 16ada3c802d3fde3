"""Kueue's alpha features that Sluiceway lacks, and what kubectl says when an object uses one."""

from typing import Any

from sluiceway.api import names
from sluiceway.api.rules import cel

_MAKING_ROOM = (
    "has no effect: Sluiceway preempts by a ClusterQueue's spec.preemption. To clear nodes for large jobs, "
    "set resumable.makeRoom in a QueuePolicy"
)
_BY_HAND = "has no effect: quotas are those of spec.resourceGroups, or follow the nodes with a QueuePolicy's nodeShares"
_BOOST = names.PREFIX + "priority-boost"
_BOOST_WARNING = f"{_BOOST} has no effect: change the priority class, or set aging in a QueuePolicy"
_CONFIG_NAME = names.PREFIX + "preemption-config-name"

# How each annotation of a job or its pod templates begins in JSON.
_IN_JOBS = {
    f'"{_BOOST}":': _BOOST_WARNING,
    f'"{names.PREFIX}podset-topology-spreading":': (
        f"{names.PREFIX}podset-topology-spreading has no effect: use the Pods' topologySpreadConstraints"
    ),
    f'"{names.PREFIX}pod-group-max-not-ready-count":': (
        f"{names.PREFIX}pod-group-max-not-ready-count has no effect: a group is ready when all its Pods are"
    ),
    f'"{names.PREFIX}safe-to-forcefully-delete":': (
        f"{names.PREFIX}safe-to-forcefully-delete has no effect: a Pod on a dead node is not deleted, "
        "but gives its quota back 30 s after its grace period"
    ),
    f'"{names.PREFIX}elastic-job-scale-up-strategy":"partial"': (
        f'{names.PREFIX}elastic-job-scale-up-strategy has no effect: set {names.OWN_PREFIX}partial-growth: "true"'
    ),
}


def in_job(encoded: bytes) -> list[str]:
    """The warnings for a job, given as compact JSON."""
    return [warning for text, warning in _IN_JOBS.items() if text.encode() in encoded]


def _lacks(annotation: str) -> str:
    return f"!object.metadata.?annotations[?'{annotation}'].hasValue()"


# They are stored unread, so that a file with one still applies, and its author is told what to use instead.
KINDS = {"PreemptionConfig": _MAKING_ROOM, "DynamicQuotaOrchestrator": _BY_HAND, "CapacityProvider": _BY_HAND}

# By the plurals of Kueue's kinds.
WARNINGS: dict[str, cel.Check] = {
    **{f"{kind.lower()}s": cel.Check("false", f"A {kind} {warning}") for kind, warning in KINDS.items()},
    "clusterqueues": cel.Check(_lacks(_CONFIG_NAME), f"{_CONFIG_NAME} {_MAKING_ROOM}"),
    "workloads": cel.Check(_lacks(_BOOST), _BOOST_WARNING),
    "multikueueconfigs": cel.Check(
        "dyn(object).?spec.?quotaManagement.orValue('') != 'Automated'",
        "spec.quotaManagement has no effect: you set the manager's quotas",
    ),
}


def definitions(labels: dict[str, str]) -> list[dict[str, Any]]:
    return [_definition(kind, warning, labels) for kind, warning in KINDS.items()]


def _definition(kind: str, warning: str, labels: dict[str, str]) -> dict[str, Any]:
    unread = {"type": "object", "description": "Stored as it is written.", "x-kubernetes-preserve-unknown-fields": True}
    header = {"apiVersion": {"type": "string"}, "kind": {"type": "string"}, "metadata": {"type": "object"}}
    fields = header | {"spec": unread, "status": unread}
    schema = {"type": "object", "description": f"It {warning}.", "properties": fields}
    singular = kind.lower()
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{singular}s.{names.GROUP}", "labels": labels},
        "spec": {
            "group": names.GROUP,
            "names": {"kind": kind, "listKind": f"{kind}List", "plural": f"{singular}s", "singular": singular},
            "scope": "Cluster",
            "conversion": {"strategy": "None"},
            "versions": [
                {
                    "name": "v1alpha1",
                    "served": True,
                    "storage": True,
                    "subresources": {"status": {}},
                    "schema": {"openAPIV3Schema": schema},
                }
            ],
        },
    }
