"""Reading a LeaderWorkerSet, and marking its templates and Pods. Each replica is a group with a Workload of its own."""

from sluiceway.api import names, resources
from sluiceway.jobs import keys, objects
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.objects import Object, Unreadable

FRAMEWORK = "leaderworkerset.x-k8s.io/leaderworkerset"
RESOURCE = resources.Resource("leaderworkerset.x-k8s.io", "v1", "leaderworkersets", "LeaderWorkerSet", namespaced=True)
GVK = f"{RESOURCE.api_version}, Kind={RESOURCE.kind}"

_PREFIX = "leaderworkerset.sigs.k8s.io/"
SET_NAME = _PREFIX + "name"
_GROUP_INDEX, _WORKER_INDEX, _LEADER_NAME = _PREFIX + "group-index", _PREFIX + "worker-index", _PREFIX + "leader-name"
_GROUP = ("spec", "leaderWorkerTemplate")
_LEADER, WORKER = (*_GROUP, "leaderTemplate"), (*_GROUP, "workerTemplate")


def replicas(body: Object) -> int:
    return kind.factor(body, ("spec",), "replicas")


def slots(body: Object) -> list[kind.Slot]:
    """Those of one replica. Raises Unreadable."""
    size, leader, worker = (
        max(1, kind.factor(body, _GROUP, "size")),
        objects.get(body, _LEADER),
        objects.get(body, WORKER),
    )
    if leader is None:
        found = [kind.Slot("main", size, worker, WORKER, ranks=kind.Ranks(_WORKER_INDEX))]
    else:
        workers = kind.Slot("worker", size - 1, worker, WORKER, ranks=kind.Ranks(_WORKER_INDEX, offset=1))
        found = [kind.Slot("leader", 1, leader, _LEADER), workers]
    for slot in found:
        if not isinstance(objects.get(slot.template, ("spec",)), dict):
            raise Unreadable(f"there is no pod template at {'.'.join(map(str, slot.path))}")
    return found


def stamp(body: Object) -> None:
    """With just what Kueue puts there, since any other change of a template would restart every replica."""
    labels = objects.labels(body)
    for slot in slots(body):
        for key in (names.QUEUE_NAME, names.PRIORITY_CLASS):
            if labels.get(key):
                objects.set_label(slot.template, key, labels[key])
        if not labels.get(names.QUEUE_NAME):  # or its Pods would pass the webhook by
            objects.set_label(slot.template, keys.MANAGED, "true")
        objects.set_annotation(slot.template, keys.SUSPENDING_PARENT, FRAMEWORK)
        objects.set_annotation(slot.template, keys.GROUP_SERVING, "true")
        if slot.name == "worker" and keys.POD_SET_GROUP not in objects.annotations(slot.template):
            objects.set_annotation(slot.template, keys.INDEX_OFFSET, "1")


def is_stamped(template: Object | None) -> bool:
    """Of a template, or of a Pod: whether it is gated as part of a LeaderWorkerSet."""
    labels = objects.labels(template or {})
    gated = names.QUEUE_NAME in labels or labels.get(keys.MANAGED) == "true"
    return gated and objects.annotations(template or {}).get(keys.SUSPENDING_PARENT) == FRAMEWORK


def is_queued(body: Object) -> bool:
    """One that an AppWrapper made is not."""
    return is_stamped(objects.get(body, WORKER))


def index_of(pod: Object) -> int | None:
    """That of its replica. A leader has only its name to go by until the set's own webhook has seen it."""
    text = objects.labels(pod).get(_GROUP_INDEX) or pod["metadata"].get("name", "").rpartition("-")[2]
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None


def role_of(pod: Object, *, has_leader: bool) -> str:
    if not has_leader:
        return "main"
    return "worker" if _LEADER_NAME in objects.annotations(pod) else "leader"
