"""Why a node that has a flavor's labels offers nothing to that flavor's jobs."""

from collections.abc import Iterable

from sluiceway.api import models, nodes, selectors

NOT_READY = "not ready"
CORDONED = "cordoned"


def cause(node: nodes.Node, flavor: models.ResourceFlavorSpec, levels: Iterable[str] = ()) -> str:
    """Words to follow "it is", or nothing for a node that can be used."""
    if not node.ready:
        return NOT_READY
    if not node.schedulable:
        return CORDONED
    for level in levels:
        if level not in node.labels:
            return f"without the label {level}"
    for taint in node.taints:
        if not _is_expected(taint, node, flavor):
            return f"tainted {taint.key}"
    return ""


def guards_a_device(taint: models.Taint, node: nodes.Node) -> bool:
    """A Pod that requests nvidia.com/gpu, say, tolerates the taint of that name without being told to."""
    return taint.effect == "NoSchedule" and "/" in taint.key and taint.key in node.allocatable


def _is_expected(taint: models.Taint, node: nodes.Node, flavor: models.ResourceFlavorSpec) -> bool:
    """A job gets a flavor only if it tolerates the flavor's `nodeTaints`."""
    lasting = [toleration for toleration in flavor.tolerations if toleration.toleration_seconds is None]
    declared = any((known.key, known.effect) == (taint.key, taint.effect) for known in flavor.node_taints)
    return declared or selectors.tolerates(lasting, taint) or guards_a_device(taint, node)
