"""What the labels, resources and taints of nodes usually mean."""

import re
from collections.abc import Iterable

from sluiceway.api import models, nodes

Label = tuple[str, str]

OPERATING_SYSTEM = "kubernetes.io/os"

_CONTROL_PLANE = {f"node-role.kubernetes.io/{role}" for role in ("control-plane", "controlplane", "master")}
_ACCELERATOR = re.compile(r"gpu|/mig-|/tpu|/neuron|/gaudi|[/.]npu|/ascend|accelerator", re.IGNORECASE)
# Kubernetes and the autoscalers put these on a node that is starting, failing or leaving.
_PASSING_TAINT = re.compile(r"node\.(cloudprovider\.)?kubernetes\.io/.*|karpenter\.sh/.*|.*ByClusterAutoscaler")

# In each list, a key that matches an earlier pattern is the better one.
_MODEL_KEYS = (
    r"nvidia\.com/gpu\.product",
    r".*/gke-(tpu-)?accelerator",
    r".*/instance-(gpu|accelerator)-name",
    r"(.*[/._-])?(gpu|accelerator)[._-]?(product|product-name|model|type|name|class)",
    r"(.*/)?(gpu|accelerator)",
    r".*/gpu\.device-id",
)
_POOL_KEYS = (
    r"node\.kubernetes\.io/instance-type",
    r".*(pool|node-?group)(-name)?",
    r"(.*/)?(node-?)?(type|class|role|workload)",
)
_MARK_KEYS = (r"node-role\.kubernetes\.io/.*", r".*gpu\.present", r"(.*/)?(gpu|accelerator)")

# Widest first.
_LEVEL_KEYS = (
    r"topology\.kubernetes\.io/zone",
    *(rf"topology\.k8s\.aws/network-node-layer-{layer}" for layer in range(1, 5)),
    *(
        rf"(.*[/._-])?{word}([._-]?(id|name))?"
        for word in ("datacenter", "room", "superpod", "spine", "block", "subblock", "row", "leaf", "switch", "rack")
    ),
)
_YES_OR_NO = ("", "true", "false", "yes", "no", "on", "off", "none")
_VENDORS = ("nvidia", "amd", "intel")  # AKS labels every model accelerator=nvidia


def is_control_plane(node: nodes.Node) -> bool:
    return not _CONTROL_PLANE.isdisjoint(node.labels)


def is_accelerator(resource: str) -> bool:
    """Network cards and the like are extended resources too, and make no node a GPU node."""
    return "/" in resource and _ACCELERATOR.search(resource) is not None


def accelerators(node: nodes.Node) -> list[str]:
    return [resource for resource, amount in node.allocatable.items() if amount and is_accelerator(resource)]


def is_passing(taint: models.Taint) -> bool:
    return _PASSING_TAINT.fullmatch(taint.key) is not None


def is_about_accelerators(taint: models.Taint) -> bool:
    """As nvidia.com/gpu=present or sku=gpu are, and gpu-fault is not."""
    return taint.key.rpartition("/")[2] in ("gpu", "tpu", "accelerator") or taint.value == "gpu"


def model(node: nodes.Node) -> Label | None:
    return next(iter(_named(node.labels.items(), _MODEL_KEYS)), None)


def pool(node: nodes.Node) -> Label | None:
    return next(iter(_named(node.labels.items(), _POOL_KEYS)), None)


def that_name_a_kind(labels: Iterable[Label]) -> list[Label]:
    """Best first. A rack or a kernel version may tell some nodes from the others too, but only by chance."""
    given = sorted(labels)
    marks = [label for pattern in _MARK_KEYS for label in given if re.fullmatch(pattern, label[0], re.IGNORECASE)]
    return _named(given, _MODEL_KEYS + _POOL_KEYS) + marks


def levels(labels: Iterable[Label]) -> list[str]:
    """The keys that say where a node stands, widest first."""
    keys = sorted({key for key, value in labels if value.lower() not in _YES_OR_NO})
    found = ([key for key in keys if re.fullmatch(pattern, key, re.IGNORECASE)] for pattern in _LEVEL_KEYS)
    return list(dict.fromkeys(matching[0] for matching in found if matching))


def _named(labels: Iterable[Label], patterns: tuple[str, ...]) -> list[Label]:
    naming = sorted(label for label in labels if label[1].lower() not in _YES_OR_NO + _VENDORS)
    return [label for pattern in patterns for label in naming if re.fullmatch(pattern, label[0], re.IGNORECASE)]
