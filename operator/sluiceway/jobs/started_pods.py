"""The compact form of a Pod that was started on some Workload's quota and has not ended.

Starting a job marks its templates with the label `podset` and the annotation `workload`, as Kueue does. The label
selects the Pods to watch, and the annotation still names their Workload once their job is gone.
"""

import sys

import msgspec

from sluiceway.api import grace_periods, names, pods, times
from sluiceway.jobs import keys, objects, templates
from sluiceway.jobs.objects import Object
from sluiceway.jobs.pods import ranks
from sluiceway.jobs.workload import topology_requests

_PATCHED_SPEC = ("affinity", "schedulingGates", "nodeSelector", "tolerations")


class Owner(msgspec.Struct, frozen=True, gc=False):
    group: str
    kind: str
    name: str
    uid: str


class Pod(msgspec.Struct, frozen=True, gc=False):
    uid: str
    namespace: str
    name: str
    workload: str
    """Empty if Kueue started it with topology-aware scheduling off."""
    pod_set: str
    owner: Owner | None
    created: float
    overdue_at: float | None
    """For a Pod that is being deleted, when it stops counting even if it is still there."""
    resources: pods.Spec
    """Only the fields that decide its requests. Equal Pods share one."""
    marks: ranks.Marks | None = None
    """Only of a Pod that may have been placed."""
    unbound: Object | None = None
    """What the ungater patches, of such a Pod that has no node yet and is not being deleted."""
    gated: Object | None = None
    """What is patched to let it pass, of a Pod behind an elastic job's gate."""
    held: Object | None = None
    """The same, of a Pod behind the quota gate."""
    node: str = ""
    """Only of a Pod that is being deleted."""
    first_slice: str = ""
    """Kueue may have started an elastic job on a later slice, which `workload` then names."""
    grace_seconds: int = grace_periods.DEFAULT_SECONDS

    @property
    def deleting(self) -> bool:
        return self.overdue_at is not None

    def occupies(self, now: float) -> bool:
        return self.overdue_at is None or now < self.overdue_at


def read(body: Object) -> Pod | None:
    """None for a Pod that awaits its own admission. The body may be just metadata."""
    metadata, spec = body["metadata"], body.get("spec") or {}
    if templates.has_gate(body, keys.ADMISSION_GATE):
        return None
    placed = topology_requests.has_mode(body) or templates.has_gate(body, keys.TOPOLOGY_GATE)
    return Pod(
        uid=metadata["uid"],
        namespace=sys.intern(metadata["namespace"]),
        name=metadata["name"],
        workload=sys.intern(objects.annotations(body).get(keys.WORKLOAD, "")),
        pod_set=sys.intern(objects.labels(body).get(keys.POD_SET, "")),
        owner=controller_of(body),
        created=times.seconds(metadata["creationTimestamp"]),
        overdue_at=overdue_at(body),
        resources=pods.read(_resources(spec)),
        gated=_patched_parts(body) if templates.has_gate(body, keys.ELASTIC_GATE) else None,
        held=_patched_parts(body) if templates.has_gate(body, keys.QUOTA_GATE) else None,
        node=spec.get("nodeName", "") if objects.deleting(body) else "",
        first_slice=sys.intern(objects.annotations(body).get(names.SLICE_NAME, "")),
        grace_seconds=grace_periods.of_pod(spec),
        marks=ranks.marks(body) if placed else None,
        unbound=_patched_parts(body) if placed and not (spec.get("nodeName") or objects.deleting(body)) else None,
    )


def shape_of(body: Object) -> pods.Shape:
    return pods.read(_resources(body["spec"])).shape


def controller_of(body: Object) -> Owner | None:
    if (owner := objects.controller(body)) is None:
        return None
    return Owner(*map(sys.intern, (owner["apiVersion"].rpartition("/")[0], owner["kind"], owner["name"], owner["uid"])))


def overdue_at(body: Object) -> float | None:
    metadata = body["metadata"]
    if not objects.deleting(body):
        return None
    # With no grace period, as for a Pod that was never bound, only a finalizer keeps the object.
    if metadata.get("deletionGracePeriodSeconds") == 0:
        return 0.0
    grace_ends = times.seconds(metadata["deletionTimestamp"])
    return grace_ends + grace_periods.EXIT_SLACK_SECONDS


def _patched_parts(body: Object) -> Object:
    metadata = {key: body["metadata"][key] for key in ("namespace", "name", "uid", "resourceVersion")}
    metadata["finalizers"] = body["metadata"].get("finalizers") or []
    annotations = topology_requests.annotations(body)
    if keys.SENT_AT in objects.annotations(body):
        annotations[keys.SENT_AT] = objects.annotations(body)[keys.SENT_AT]
    return {
        "metadata": metadata | {"labels": objects.labels(body), "annotations": annotations},
        "spec": {key: value for key, value in body["spec"].items() if key in _PATCHED_SPEC},
        "status": {"conditions": objects.get(body, ("status", "conditions")) or []},
    }


def _resources(spec: Object) -> Object:
    def containers(section: str) -> list[Object]:
        return [{key: each.get(key) for key in ("resources", "restartPolicy")} for each in spec.get(section) or ()]

    whole = {key: spec.get(key) for key in ("resources", "overhead")}
    return whole | {section: containers(section) for section in ("containers", "initContainers")}
