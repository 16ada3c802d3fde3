"""Deployments and StatefulSets cannot be suspended, so their pod template is marked and each Pod is gated."""

from sluiceway.api import checkpoints, names, ready_timeouts
from sluiceway.jobs import keys, objects
from sluiceway.jobs.objects import Object, Unreadable
from sluiceway.jobs.pods import pods
from sluiceway.jobs.workload import resuming, topology_requests


def stamp(parent: Object) -> None:
    template = parent["spec"]["template"]
    objects.set_annotation(template, keys.SUSPENDING_PARENT, parent["kind"].lower())
    objects.set_label(template, keys.MANAGED, "true")
    # A StatefulSet's Workload reads these from the StatefulSet, where changing them restarts no Pod.
    if parent["kind"] == "Deployment":
        for key in (names.QUEUE_NAME, names.PRIORITY_CLASS, names.MAX_EXEC_TIME):
            if key in objects.labels(parent):
                objects.set_label(template, key, objects.labels(parent)[key])
        gates = objects.annotations(parent).get(names.ADMISSION_GATED_BY)
        objects.set_annotation(template, names.ADMISSION_GATED_BY, gates)


def pass_on_annotations(old: Object | None, new: Object) -> None:
    """A Deployment's Pods speak for themselves, so what its template says stays unless the Deployment has a say."""
    if new["kind"] != "Deployment":
        return
    template = new["spec"]["template"]
    for key in (*checkpoints.READERS, ready_timeouts.ANNOTATION):
        if key in objects.annotations(new) or (old and key in objects.annotations(old)):
            objects.set_annotation(template, key, objects.annotations(new).get(key))
    resuming.check(template)


def idle(parent: Object) -> bool:
    return not objects.get(parent, ("status", "readyReplicas"))


def check_update(old: Object, new: Object) -> None:
    """Raises Unreadable."""
    if objects.labels(old).get(names.QUEUE_NAME) and not objects.labels(new).get(names.QUEUE_NAME):
        raise Unreadable(f"{names.QUEUE_NAME} cannot be removed from a {new['kind']}")
    if new["kind"] != "StatefulSet" or not _is_stamped(old):
        return
    before = old["spec"].get("replicas", 1)
    after = new["spec"].get("replicas", 1)
    check_scale(old, after)
    if after and not before and objects.get(old, ("status", "replicas")):
        raise Unreadable("spec.replicas cannot rise until the Pods of the last scale-down are gone")
    if before and after and _admitted_as(old["spec"]["template"]) != _admitted_as(new["spec"]["template"]):
        raise Unreadable("the requests, ports and placement of a queued StatefulSet can change only at 0 replicas")


def check_scale(stateful_set: Object, replicas: int) -> None:
    """Added replicas would never start, and removed ones would keep their quota. Raises Unreadable."""
    before = stateful_set["spec"].get("replicas", 1)
    if _is_stamped(stateful_set) and before and replicas and before != replicas:
        raise Unreadable("spec.replicas of a queued StatefulSet can change only to or from 0")


def _is_stamped(parent: Object) -> bool:
    return keys.SUSPENDING_PARENT in objects.annotations(parent["spec"]["template"])


def _admitted_as(template: Object) -> object:
    return pods.role_hash(template), topology_requests.annotations(template)
