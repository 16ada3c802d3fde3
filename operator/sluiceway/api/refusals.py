"""How kube-scheduler and the kubelet say that a node will not take a Pod, and how long that is held against it."""

from typing import Any

from sluiceway.api import models, names, times

PATIENCE_SECONDS = 20  # for a Pod that is unschedulable, since one that it needs may be only moments behind
AVOID_SECONDS = 600
STRANDED = "UnschedulableOnAssignedNode"  # the reason of a Pod that was failed because it could not be bound
REFUSED = "The Pod was refused by node"  # how its message begins, if the node was still there

_LONGEST_MESSAGE = 256
_NOT_BOUND = ("Unschedulable", "SchedulerError")
_REJECTED = "Pod was rejected"  # how a kubelet's message begins, whatever the reason
_REJECTIONS = ("OutOf", "UnexpectedAdmissionError", "TopologyAffinityError", "SMTAlignmentError", "NodeAffinity")


def unschedulable(status: dict[str, Any]) -> dict[str, Any] | None:
    """The condition in which the scheduler says so."""
    for condition in status.get("conditions") or ():
        if condition.get("type") == "PodScheduled" and condition.get("reason") in _NOT_BOUND:
            return dict(condition)
    return None


def rejection(status: dict[str, Any]) -> str:
    """Why the kubelet would not start the Pod, if it would not."""
    reason = status.get("reason") or ""
    message = status.get("message") or ""
    if status.get("phase") == "Failed" and (message.startswith(_REJECTED) or reason.startswith(_REJECTIONS)):
        return f"{reason}: {message}"
    return ""


def avoided(name: str, message: str, since: float, label: str = names.HOSTNAME) -> models.AvoidedNode:
    until = times.stamp(since + AVOID_SECONDS)
    return models.AvoidedNode(name=name, label=label, until=until, message=message[:_LONGEST_MESSAGE])
