"""Nodes on which job after job fails, as a Topology's status records them.

The fault may be the jobs' own. So one namespace's failures keep only that namespace off a node, and no more than a
tenth of the nodes are avoided for everyone, or for any one namespace.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sluiceway.api import limits, models, names, refusals, times
from sluiceway.jobs import objects, templates
from sluiceway.jobs.objects import Object
from sluiceway.jobs.workload import topology_requests

JOBS_IN_A_ROW = 3
REMEMBERED_SECONDS = 3600
_NODES_FOR_ONE_AVOIDED = 10


class Ending(NamedTuple):
    """How a Pod that was pinned to a node has ended."""

    node: str  # its hostname label
    namespace: str
    workload: str
    pod_set: str
    created: float
    time: float
    failed: bool
    rejection: str  # what the kubelet said, if it would not start the Pod

    def as_failure(self) -> models.NodeFailure:
        digest = hashlib.sha256(f"{self.namespace}/{self.workload}".encode()).hexdigest()[:16]
        return models.NodeFailure(node=self.node, namespace=self.namespace, job=digest, time=times.stamp(self.time))


def ending(pod: Object) -> Ending | None:
    """None unless it says something about its node, which a Pod that was deleted or evicted does not."""
    metadata = pod["metadata"]
    status = pod.get("status") or {}
    node = templates.node_selector(pod).get(names.HOSTNAME)
    workload = objects.annotations(pod).get(names.WORKLOAD)
    if not (node and workload and topology_requests.has_mode(pod)) or status.get("phase") not in (
        "Succeeded",
        "Failed",
    ):
        return None
    failed = status["phase"] == "Failed"
    conditions = status.get("conditions") or ()
    disrupted = any(one["type"] == "DisruptionTarget" and one["status"] == "True" for one in conditions)
    was_tried = pod["spec"].get("nodeName") or (status.get("message") or "").startswith(refusals.REFUSED)
    if objects.deleting(pod) or (failed and disrupted) or not was_tried:
        return None
    exits = (objects.get(one, ("state", "terminated", "finishedAt")) for one in status.get("containerStatuses") or ())
    stamps = (metadata["creationTimestamp"], status.get("startTime"), *exits)
    latest = max(map(times.seconds, (*stamps, *(one.get("lastTransitionTime") for one in conditions))))
    return Ending(
        node=node,
        namespace=metadata["namespace"],
        workload=workload,
        pod_set=objects.labels(pod).get(names.POD_SET, ""),
        created=times.seconds(metadata["creationTimestamp"]),
        time=latest,
        failed=failed,
        rejection=refusals.rejection(status),
    )


def revised(
    status: models.TopologyStatus,
    new: Iterable[models.NodeFailure],
    succeeded: Mapping[str, float],
    nodes: int,
    now: float,
) -> models.TopologyStatus:
    """`succeeded` says when a Pod last did on each node, and `nodes` how many the Topology has."""
    by_node: dict[str, dict[str, models.NodeFailure]] = {}
    for failure in sorted((*status.recent_failures, *new), key=_in_order):
        if times.seconds(failure.time) > max(now - REMEMBERED_SECONDS, succeeded.get(failure.node, 0.0)):
            by_node.setdefault(failure.node, {})[failure.job] = failure
    runs = [sorted(by_job.values(), key=_in_order)[-JOBS_IN_A_ROW:] for by_job in by_node.values()]
    failing = [_failing(run) for run in runs if len(run) == JOBS_IN_A_ROW]
    already = {node.name for node in status.avoided_nodes}
    most = max(1, nodes // _NODES_FOR_ONE_AVOIDED) if nodes > 1 else 0
    avoided = []
    taken = Counter[str | None]()
    for node in sorted(failing, key=lambda node: (node.name not in already, node.until, node.name)):
        if times.seconds(node.until) > now and taken[node.namespace] < most:
            taken[node.namespace] += 1
            avoided.append(node)
    failures = sorted((failure for run in runs for failure in run), key=_in_order)
    return models.TopologyStatus(
        recent_failures=tuple(failures[-limits.NODE_FAILURES :]),
        avoided_nodes=tuple(sorted(avoided[: limits.NODE_FAILURES], key=lambda node: node.name)),
    )


def next_change(status: models.TopologyStatus) -> float | None:
    """When time alone will have outdated it."""
    forgotten = (times.seconds(failure.time) + REMEMBERED_SECONDS for failure in status.recent_failures)
    return min((*forgotten, *(times.seconds(node.until) for node in status.avoided_nodes)), default=None)


def _failing(run: list[models.NodeFailure]) -> models.FailingNode:
    last = run[-1]
    one_namespace = all(failure.namespace == last.namespace for failure in run)
    until = times.stamp(times.seconds(last.time) + refusals.AVOID_SECONDS)
    return models.FailingNode(name=last.node, namespace=last.namespace if one_namespace else None, until=until)


def _in_order(failure: models.NodeFailure) -> tuple[str, str, str]:
    return failure.time, failure.node, failure.job
