"""What a planner may ask about the cluster, and the form of its answer.

A planner looks at the present state and returns the next writes. Each write is conditional on the version that was
looked at, and the change it makes leads to the next look, so an interrupted start or stop simply carries on.
"""

import contextlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from sluiceway.api import conditions, merge_patches, models, names, placements, pods, records, resources
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.core.inputs.policy_specs import Resumable
from sluiceway.jobs import keys, objects, settings, started_pods
from sluiceway.jobs.objects import Object


@dataclass(slots=True)
class Run:
    """What this leader has seen of a job since its Workload was admitted. Losing it only makes a stop take longer."""

    started: bool = False
    was_active: bool = False
    stopping_since: float = 0.0
    newest_pod: float = 0.0
    shrunk_version: int = 0
    """Of an elastic job's slice, the version for which lower counts may have been sent."""
    most_pods: dict[str, int] = field(default_factory=dict)
    """By pod set, the Pods that it has quota for once the reclaimable ones that were reported are stored."""
    promised_leaves: dict[str, dict[str, placements.Values]] = field(default_factory=dict)
    """By pod set and UID, where each Pod that is still seen gated was sent."""
    written: dict[str, str] = field(default_factory=dict)
    """By UID, the version of a Pod that the ungater has patched, since the watch may still show it."""
    warned: str = ""
    size_with_room: Mapping[str, Mapping[str, int]] | None = None
    """By pod set, the real size of larger Pods for which there was found to be room."""
    without_room_since: float = 0.0

    def is_written(self, pod: Object) -> bool:
        return bool(self.written.get(pod["metadata"]["uid"]) == pod["metadata"]["resourceVersion"])


class Cluster(Protocol):
    @property
    def settings(self) -> settings.Settings: ...
    @property
    def now(self) -> float: ...

    def named(self, namespace: str, name: str) -> records.Workload | None: ...
    def owned_by(self, owner_uid: str) -> Sequence[records.Workload]: ...
    def replacements_of(self, workload: records.Workload) -> Sequence[records.Workload]: ...
    def may_start(self, workload_uid: str) -> bool: ...
    def pods_of(self, workload: records.Workload) -> Sequence[started_pods.Pod]: ...
    def run_of(self, workload: records.Workload) -> Run: ...

    def failed_hosts(self, workload: records.Workload) -> Collection[str]: ...
    def held_leaves(
        self, workload: records.Workload, pod_set: str, selector: Mapping[str, str]
    ) -> placements.Placement | None:
        """Its topology assignment, less the room that is lost, or was given back for Pods that are done."""

    def want_places(
        self,
        workload: records.Workload,
        pod_set: str,
        pods: int,
        since: float,
        refused: Sequence[models.AvoidedNode] = (),
    ) -> None:
        """So many Pods exist and have no place. Say it again for as long as that lasts."""

    def may_have_started(self, body: Object) -> bool:
        """Whether a start was sent for this very version of the object, and could have landed or still land."""

    def charge_for(self, shape: pods.Shape, cluster_queue: str) -> Mapping[str, int]:
        """What a Pod takes of the resources that the queue covers, leaving out the defaults it has yet to get."""

    def has_room_as_charged(self, workload: records.Workload) -> bool:
        """Whether what it is charged for larger Pods is within quota and limits."""

    def resumption_defaults(self, workload: records.Workload) -> Resumable | None:
        """Those of its queue's policy. None if it is for a worker cluster, whose policy is not known."""

    def pods_on_their_way(self, workload: records.Workload, pod_set: str) -> int:
        """Those that the webhook has let through, and `pods_of` does not have yet."""

    def is_on_a_dead_node(self, pod: started_pods.Pod) -> bool:
        """Known only while a Topology is in use."""

    def manages(self, namespace: str) -> bool: ...
    def flavor(self, name: str) -> tuple[Mapping[str, str], Sequence[object]] | None:
        """Its node labels and tolerations."""

    def workload_priority(self, name: str) -> int | None: ...
    def pod_priority(self, name: str) -> int | None: ...
    def default_pod_priority_class(self) -> str: ...
    def class_annotations(self, kind: str, name: str) -> Mapping[str, str]: ...


class Missing(Exception):
    """A class or a flavor that does not exist, or not yet."""


@dataclass(frozen=True, slots=True)
class Notice:
    """An Event."""

    about: Object
    reason: str
    message: str
    warning: bool = False


@dataclass(frozen=True, slots=True)
class Write:
    verb: Literal["create", "patch", "delete"]
    resource: resources.Resource
    namespace: str
    name: str
    uid: str = ""
    body: Object = field(default_factory=dict)
    subresource: str = ""
    starts: records.Workload | None = None
    """The Workload on whose quota this write starts pods."""
    notice: Notice | None = None
    """Posted if the write succeeds."""
    operations: tuple[Object, ...] = ()
    """A JSON patch, in place of `body`."""
    version: str | None = None
    """That on which a deletion depends."""
    grace_seconds: int | None = None
    """For the deletion of a Pod, in place of its own."""


class Hurry(NamedTuple):
    namespace: str
    label_selector: str
    grace_seconds: Mapping[str, int]
    """By UID, the Pods to delete."""


class Absence(NamedTuple):
    workload: records.Workload
    label_selector: str
    """Matches at least all of its Pods."""


class Child(NamedTuple):
    """A Job or a RayCluster whose Pods name the Workload."""

    resource: resources.Resource
    workload: records.Workload
    owner: started_pods.Owner


@dataclass(slots=True)
class Plan:
    writes: list[Write] = field(default_factory=list)
    """Independent of each other."""
    hurried: list[Hurry] = field(default_factory=list)
    """Sent before the writes."""
    reports: dict[str, JobReport] = field(default_factory=dict)
    """By Workload UID. They must reach the core before any of the writes is sent."""
    warning: Notice | None = None
    wake_at: float = 0.0
    awaits_catalog: bool = False
    awaits_workload: str = ""
    """The namespace/name of a Workload that is not the job's own, and whose next change calls for another look."""
    absent: dict[str, Absence] = field(default_factory=dict)
    """By Workload UID. The plan stands only if a direct list shows none of their Pods."""
    children: list[Child] = field(default_factory=list)
    """The plan stands only once it is known that these are not another job's."""

    def patch(
        self,
        resource: resources.Resource,
        old: Object,
        new: Object,
        notice: Notice | None = None,
        starts: records.Workload | None = None,
    ) -> None:
        if changes := merge_patches.between(old, new):
            self._patch(resource, old, changes, "", notice, starts)

    def patch_status(self, resource: resources.Resource, body: Object, changes: Object) -> None:
        self._patch(resource, body, changes, "status", None, None)

    def _patch(
        self,
        resource: resources.Resource,
        body: Object,
        changes: Object,
        subresource: str,
        notice: Notice | None,
        starts: records.Workload | None,
    ) -> None:
        metadata = body["metadata"]
        changes = _conditional(changes, metadata["resourceVersion"])
        address = metadata["namespace"], metadata["name"], metadata["uid"]
        self.writes.append(Write("patch", resource, *address, changes, subresource, starts, notice))

    def fence(self, resource: resources.Resource, body: Object) -> None:
        """Move the object's version on, so that an earlier write can no longer land."""
        changes = {"metadata": {"annotations": {keys.FENCED_AT: body["metadata"]["resourceVersion"]}}}
        self._patch(resource, body, changes, "", None, None)

    def delete(
        self, resource: resources.Resource, body: Object, notice: Notice | None = None, grace_seconds: int | None = None
    ) -> None:
        """A grace period is given only to the version that was seen, since it must not shorten an earlier deletion."""
        metadata = body["metadata"]
        address = metadata["namespace"], metadata["name"], metadata["uid"]
        version = metadata["resourceVersion"] if grace_seconds else None
        self.writes.append(
            Write("delete", resource, *address, notice=notice, version=version, grace_seconds=grace_seconds)
        )

    def create_workload(self, body: Object, about: Object) -> None:
        namespace, name = body["metadata"]["namespace"], body["metadata"]["name"]
        self.awaits_workload = f"{namespace}/{name}"  # in case the name is taken
        notice = Notice(about, "CreatedWorkload", f"Created Workload {name}")
        self.writes.append(Write("create", resources.WORKLOADS, namespace, name, body=body, notice=notice))

    def patch_workload(self, workload: records.Workload, changes: Object, about: Object | None = None) -> None:
        if changes:
            address, changes = _address(workload), _conditional(changes, str(workload.version))
            notice = Notice(about, "UpdatedWorkload", f"Updated Workload {workload.name}") if about else None
            self.writes.append(Write("patch", resources.WORKLOADS, *address, changes, notice=notice))

    def discard_workload(self, workload: records.Workload, about: Object | None = None, why: str = "") -> None:
        """Start its deletion. Its finalizer keeps the quota charged until `release_workload`."""
        if not workload.deleting:
            notice = Notice(about, "DeletedWorkload", f"Deleted Workload {workload.name}: {why}") if about else None
            self.writes.append(Write("delete", resources.WORKLOADS, *_address(workload), notice=notice))

    def release_workload(self, workload: records.Workload) -> None:
        on_a_worker = workload.status.cluster_name and not workload.is_true(conditions.FINISHED)
        if names.IN_USE_FINALIZER in workload.finalizers and not on_a_worker:
            others = [each for each in workload.finalizers if each != names.IN_USE_FINALIZER]
            self.patch_workload(workload, {"metadata": {"finalizers": others}})

    def drop_workload(self, workload: records.Workload) -> None:
        """The next step in removing a Workload on whose quota nothing runs."""
        if workload.deleting:
            self.release_workload(workload)
        else:
            self.discard_workload(workload)

    def warn(self, about: Object, reason: str, message: str) -> None:
        self.warning = Notice(about, reason, message, warning=True)

    def wake(self, moment: float) -> None:
        self.wake_at = min(self.wake_at or moment, moment)

    def passed(self, cluster: Cluster, moment: float) -> bool:
        """Whether the moment has come. If not, the plan is woken then."""
        if moment > cluster.now:
            self.wake(moment)
            return False
        return True

    @contextlib.contextmanager
    def explaining(self, about: Object) -> Iterator[None]:
        """Turn what keeps a job from being queued or started into a warning on it."""
        try:
            yield
        except Missing as error:
            self.awaits_catalog = True
            self.warn(about, "ErrWorkloadCompose", str(error))
        except objects.Unreadable as error:
            self.warn(about, "ErrWorkloadCompose", str(error))


def job_uid(workload: records.Workload) -> str:
    """The label outlasts the owner reference, which deleting the job with `--cascade=orphan` removes."""
    return next((owner.uid for owner in workload.owners if owner.controller), workload.labels.get(names.JOB_UID, ""))


def _address(workload: records.Workload) -> tuple[str, str, str]:
    return workload.namespace, workload.name, workload.uid


def _conditional(changes: Object, version: str) -> Object:
    return changes | {"metadata": changes.get("metadata", {}) | {"resourceVersion": version}}
