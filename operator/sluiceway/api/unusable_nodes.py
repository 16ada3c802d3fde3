"""Why a node that has a flavor's labels offers nothing to that flavor's jobs."""

from collections.abc import Iterable, Sequence

from sluiceway.api import models, nodes, selectors

NOT_READY = "not ready"
CORDONED = "cordoned"

_USUAL_DEVICES = ("nvidia.com/gpu", "amd.com/gpu", "google.com/tpu")  # which a DRA driver offers unlisted
_OF_A_CONDITION = "node.kubernetes.io/"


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


def tainted(working: Sequence[nodes.Node], flavor: models.ResourceFlavorSpec) -> dict[str, models.Taint]:
    """By the node's name, a taint that sets it apart from the flavor's other nodes."""
    shared = shared_taints(working, flavor)
    return {
        node.name: taint
        for node in working
        for taint in reversed(node.taints)
        if taint not in shared and not _is_expected(taint, node, flavor)
    }


def shared_taints(working: Sequence[nodes.Node], flavor: models.ResourceFlavorSpec) -> list[models.Taint]:
    """Those on all of the nodes that the flavor does not mention. Its jobs must be tolerating them by themselves."""
    return [
        taint
        for taint in (working[0].taints if working else ())
        if not taint.key.startswith(_OF_A_CONDITION)
        and not _is_expected(taint, working[0], flavor)
        and all(taint in node.taints for node in working)
    ]


def guards_a_device(taint: models.Taint, node: nodes.Node) -> bool:
    """A Pod that requests nvidia.com/gpu, say, tolerates the taint of that name without being told to."""
    is_device = taint.key in node.allocatable or taint.key in _USUAL_DEVICES
    return taint.effect == "NoSchedule" and "/" in taint.key and is_device


def _is_expected(taint: models.Taint, node: nodes.Node, flavor: models.ResourceFlavorSpec) -> bool:
    """A job gets a flavor only if it tolerates the flavor's `nodeTaints`."""
    if guards_a_device(taint, node):
        return True
    lasting = [toleration for toleration in flavor.tolerations if toleration.toleration_seconds is None]
    declared = any((known.key, known.effect) == (taint.key, taint.effect) for known in flavor.node_taints)
    return declared or selectors.tolerates(lasting, taint)
