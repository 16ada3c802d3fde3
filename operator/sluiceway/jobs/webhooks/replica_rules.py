"""What the webhooks do to a LeaderWorkerSet's edits, and to its Pods."""

from sluiceway.jobs import keys, objects, templates
from sluiceway.jobs.kinds import leader_worker_set
from sluiceway.jobs.objects import Object, Unreadable
from sluiceway.jobs.planners import replica_groups
from sluiceway.jobs.pods import pods
from sluiceway.jobs.workload import topology_requests


def admit(old: Object | None, new: Object) -> None:
    """Raises Unreadable."""
    leader_worker_set.stamp(new)
    for slot in leader_worker_set.slots(new):
        templates.demand(slot.template)
    if old is None or not leader_worker_set.is_queued(old):
        return
    # During a rollout, Pods of two revisions take turns on one Workload.
    idle = not leader_worker_set.replicas(old) and not objects.get(old, ("status", "replicas"))
    if not idle and _admitted_as(old) != _admitted_as(new):
        raise Unreadable(
            "the size, requests, ports and placement of a queued LeaderWorkerSet can change only at 0 replicas"
        )


def _admitted_as(body: Object) -> object:
    return [
        (slot.name, slot.count, pods.role_hash(slot.template), topology_requests.annotations(slot.template))
        for slot in leader_worker_set.slots(body)
    ]


def join(pod: Object, parent: Object | None) -> None:
    """Name the Pod's replica in Kueue's way. One that no queued set accounts for is queued on its own."""
    for key in (keys.GROUP_NAME, keys.PREBUILT_WORKLOAD, keys.GROUP_TOTAL, keys.ROLE_HASH):
        objects.set_label(pod, key, None)
        objects.set_annotation(pod, key, None)
    index = leader_worker_set.index_of(pod)
    if parent is None or index is None or not leader_worker_set.is_queued(parent):
        return
    name, slots = replica_groups.workload_name(parent, index), leader_worker_set.slots(parent)
    objects.set_annotation(pod, keys.GROUP_NAME, name)
    objects.set_annotation(pod, keys.PREBUILT_WORKLOAD, name)
    objects.set_annotation(pod, keys.GROUP_TOTAL, str(sum(slot.count for slot in slots)))
    objects.set_annotation(pod, keys.ROLE_HASH, leader_worker_set.role_of(pod, has_leader=len(slots) > 1))
