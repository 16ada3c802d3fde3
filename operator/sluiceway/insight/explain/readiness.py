"""An admitted workload whose Pods are not ready: since when, why, and when it is evicted for that.

The Pods are no part of a situation. Whoever can read the cluster lists them with `selectors` and calls `with_pods`.
"""

import collections
import math
from collections.abc import Iterable

import msgspec

from sluiceway.api import conditions, names, ready_timeouts, times
from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.shapes import State
from sluiceway.insight.text import words
from sluiceway.jobs import keys, objects

_MOST_PODS = 200
_MOST_CAUSES = 5
_LONGEST_CAUSE = 600
_NOT_READY = "its Pods are not all ready"


def awaited(seen: situation.Situation, entry: view.WorkloadState) -> bool:
    """Whether the operator waits for its Pods. It writes PodsReady only with waitForPodsReady, and only for jobs."""
    ready = entry.record.condition(conditions.PODS_READY)
    if seen.world.config.wait_for_pods_ready is None or not (entry.record.owners and (ready or seen.config_known)):
        return False
    return ready is None or ready.status != "True"


def reason(admitted: str) -> str:
    return f"{admitted}, and {_NOT_READY}"


def deadline(seen: situation.Situation, entry: view.WorkloadState) -> str | None:
    waiting = seen.world.config.wait_for_pods_ready
    if waiting is None or not seen.config_known or not entry.charge or entry.charge.admitted_at is None:
        return None
    ready = entry.record.condition(conditions.PODS_READY)
    to_start, to_recover = ready_timeouts.of(entry.record, waiting)
    moment = entry.charge.admitted_at + to_start
    if ready and ready.reason == "WaitForRecovery":
        moment = conditions.since(ready) + to_recover
    return times.stamp(moment) if moment < math.inf else None


def selectors(row: shapes.Workload) -> list[dict[str, str]]:
    """The lists of Pods in its namespace that `with_pods` needs. Pending ones have their own, lest they be cut off."""
    if row.state not in (State.RUNNING, State.PODS_NOT_READY) or row.name is None or row.worker:
        return []
    kind, _, name = (row.job or "").partition("/")
    labels = f"batch.kubernetes.io/job-name={name}" if kind == "job" and len(name) <= 63 else keys.POD_SET
    some = {"labelSelector": labels, "limit": str(_MOST_PODS)}
    return [some | {"fieldSelector": f"status.phase={phase}"} for phase in ("Pending", "Running")]


def with_pods(explained: shapes.Explanation, pods: Iterable[objects.Object]) -> shapes.Explanation:
    row, by_cause = explained.workload, collections.defaultdict[str, list[str]](list)
    own = [pod for pod in pods if _belongs(pod, row) and not objects.deleting(pod)]
    for pod in own:
        if cause := _cause(pod):
            by_cause[cause[:_LONGEST_CAUSE].removesuffix(".")].append(pod["metadata"]["name"])
    commonest = sorted(by_cause.items(), key=lambda each: -len(each[1]))[:_MOST_CAUSES]
    found = [f"{words.listed(sorted(some), 2)}: {cause}." for cause, some in commonest]
    if found and row.state is State.RUNNING:
        row = msgspec.structs.replace(row, state=State.PODS_NOT_READY, reason=reason(row.reason))
    elif not own and row.state is State.PODS_NOT_READY:
        command = f"kubectl describe -n {row.namespace} {row.job or 'pods'}"
        found = [f"None was found. If that lasts, see why with: {command}"]
    return msgspec.structs.replace(explained, workload=row, pods=found)


def _belongs(pod: objects.Object, row: shapes.Workload) -> bool:
    """Kueue does not always name the Workload in a Pod."""
    if first_slice := objects.annotations(pod).get(names.SLICE_NAME):  # a job's slices differ only in their hash
        return first_slice.rpartition("-")[0] == (row.name or "").rpartition("-")[0]
    if workload := objects.annotations(pod).get(names.WORKLOAD):
        return bool(workload == row.name)
    owner = objects.controller(pod)
    return row.job == (f"{owner['kind'].lower()}/{owner['name']}" if owner else f"pod/{pod['metadata']['name']}")


def _cause(pod: objects.Object) -> str:
    """Empty for one that is ready."""
    status = pod.get("status") or {}
    held = {each["type"]: each for each in status.get("conditions") or ()}
    if held.get("Ready", {}).get("status") == "True":
        return ""
    gates = [gate["name"] for gate in pod["spec"].get("schedulingGates") or ()]
    if keys.QUOTA_GATE in gates:
        return "waits for quota, until another Pod of the job has stopped or there is room for its real size"
    if gates:
        return f"held by the scheduling gate {words.listed(gates)}"
    if not pod["spec"].get("nodeName"):
        message = held.get("PodScheduled", {}).get("message")
        return f"unschedulable: {message}" if message else "not scheduled yet"
    if held.get("ContainersReady", {}).get("status") == "True" and not pod["spec"].get("readinessGates"):
        return f"node {pod['spec']['nodeName']} is not Ready"  # only the node controller leaves a Pod like this
    for container in (*(status.get("initContainerStatuses") or ()), *(status.get("containerStatuses") or ())):
        if waiting := (container.get("state") or {}).get("waiting"):
            why = ": ".join(filter(None, (waiting.get("reason"), waiting.get("message"))))
            return f"container {container['name']} is waiting: {why}"
    return "starting" if status.get("phase") == "Pending" else "running, and not ready"
