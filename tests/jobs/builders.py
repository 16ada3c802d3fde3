"""Objects for the planners, and the little they know of a cluster."""

from dataclasses import dataclass, field

from sluiceway.api import config, placements, quantity, records, times
from sluiceway.controller.jobs import pod_index
from sluiceway.core.inputs.policy_specs import Resumable
from sluiceway.jobs import objects, plans, settings, started_pods
from sluiceway.jobs.workload import starting

PREFIX = "kueue.x-k8s.io/"
NOW = 1_800_000_000.0
EVERYTHING = settings.read(config.Configuration(integrations=config.Integrations(frameworks=config.FRAMEWORKS)))
JOB = EVERYTHING.kinds["batch", "Job"]


def template(cpu="1", **spec):
    return {"spec": {"containers": [{"name": "main", "resources": {"requests": {"cpu": cpu}}}], **spec}}


def metadata(name="a", labels=None, annotations=None, **fields):
    return {
        "name": name,
        "namespace": "ns",
        "uid": f"uid-{name}",
        "resourceVersion": "1",
        "creationTimestamp": times.stamp(NOW - 60),
        "labels": {PREFIX + "queue-name": "q", **prefixed(labels)},
        "annotations": prefixed(annotations),
        **fields,
    }


def prefixed(entries):
    return {PREFIX + key: value for key, value in (entries or {}).items()}


def job(labels=None, annotations=None, status=None, **spec):
    spec = {"suspend": True, "parallelism": 1, "template": template(), **spec}
    meta = metadata("a", labels, annotations)
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": meta, "spec": spec, "status": status or {}}


def pod(name="a", cpu="1", *, gated=True, phase="Pending", annotations=None, **fields):
    meta = metadata(name, {"managed": "true"}, annotations, finalizers=[PREFIX + "managed"], **fields)
    spec = {"schedulingGates": [{"name": PREFIX + "admission"}]} if gated else {"nodeName": "node"}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": meta, **template(cpu, **spec), "status": {"phase": phase}}


def merged(body, patch):
    """RFC 7386."""
    if not isinstance(patch, dict):
        return patch
    result = dict(body) if isinstance(body, dict) else {}
    for key, value in patch.items():
        result[key] = merged(result.get(key), value)
    return {key: value for key, value in result.items() if value is not None}


def only(plan, verb, kind):
    (write,) = plan.writes
    assert (write.verb, write.resource.kind) == (verb, kind)
    assert verb != "patch" or write.body["metadata"]["resourceVersion"]
    return write


@dataclass
class Cluster:
    """Holds at most one Workload."""

    settings = EVERYTHING
    now: float = NOW
    workload: dict | None = None
    confirmed: bool = True
    doubtful: set = field(default_factory=set)
    node_labels: dict = field(default_factory=lambda: {"tier": "spot"})
    default_class: str = ""
    annotated_classes: dict = field(default_factory=dict)
    has_room: bool = True
    resumable: Resumable | None = field(default_factory=Resumable)
    on_their_way: int = 0
    dead_nodes: set = field(default_factory=set)
    pods: pod_index.PodIndex = field(default_factory=pod_index.PodIndex)
    run: plans.Run = field(default_factory=plans.Run)
    failed: set = field(default_factory=set)
    wanted: list = field(default_factory=list)

    def show_pod(self, name, *, owner=("batch/v1", "Job", "uid-a"), cpu="1", pod_set="main", **fields):
        """A Pod that was made from a started template, as the watch brings it."""
        marks = {"podset": pod_set}, {"workload": self.workload["metadata"]["name"]}
        if owner:
            reference = dict(zip(("apiVersion", "kind", "uid"), owner, strict=True))
            fields["ownerReferences"] = [reference | {"name": reference["uid"], "controller": True}]
        self.pods.put(f"uid-{name}", started_pods.read({"metadata": metadata(name, *marks, **fields), **template(cpu)}))

    def end_pod(self, name):
        self.pods.put(f"uid-{name}", None)

    def create(self, plan):
        body = objects.copy(only(plan, "create", "Workload").body)
        self.workload = merged(body, {"metadata": {"uid": "w", "resourceVersion": "1"}})
        return self

    def set(self, *true_conditions, counts=None):
        stamp = times.stamp(NOW)
        conditions = [
            {"type": each, "status": "True", "reason": each, "message": "", "lastTransitionTime": stamp}
            for each in true_conditions
        ]
        assignments = [
            {"name": each["name"], "count": counts or each["count"], "flavors": {"cpu": "f"}}
            for each in self.workload["spec"]["podSets"]
        ]
        admission = {"clusterQueue": "cq", "podSetAssignments": assignments}
        self.workload["status"] = {"conditions": conditions} | ({"admission": admission} if true_conditions else {})
        return self

    def admit(self, *more, counts=None):
        return self.set("QuotaReserved", "Admitted", *more, counts=counts)

    def _records(self):
        return [records.workload(self.workload)] if self.workload else []

    def named(self, namespace, name):
        return next((each for each in self._records() if each.name == name), None)

    def owned_by(self, owner_uid):
        return [each for each in self._records() if any(owner.uid == owner_uid for owner in each.owners)]

    def may_start(self, workload_uid):
        (record,) = self._records()
        return self.confirmed and bool(record.is_true("Admitted")) and not record.is_true("Evicted")

    def pods_of(self, workload):
        return self.pods.of(workload)

    def run_of(self, workload):
        return self.run

    def want_places(self, workload, pod_set, pods, since, refused=()):
        self.wanted.append((pod_set, pods, [node.name for node in refused]))

    def failed_hosts(self, workload):
        return self.failed

    def held_leaves(self, workload, pod_set, selector):
        return placements.read(starting.assignment(workload, pod_set))

    def may_have_started(self, body):
        return body["metadata"]["uid"] in self.doubtful

    def charge_for(self, shape, cluster_queue):
        return {"cpu": sum(quantity.amount("cpu", each.resources.requests["cpu"]) for each in shape.needs.containers)}

    def has_room_as_charged(self, workload):
        return self.has_room

    def resumption_defaults(self, workload):
        return self.resumable

    def pods_on_their_way(self, workload, pod_set):
        return self.on_their_way

    def is_on_a_dead_node(self, pod):
        return pod.node in self.dead_nodes

    def manages(self, namespace):
        return namespace == "ns"

    def flavor(self, name):
        return self.node_labels, ()

    def workload_priority(self, name):
        return {"high": 9, "low": 1}.get(name)

    def pod_priority(self, name):
        return {"urgent": 50, "usual": 5}.get(name)

    def class_annotations(self, kind, name):
        return self.annotated_classes.get(name, {})

    def default_pod_priority_class(self):
        return self.default_class
