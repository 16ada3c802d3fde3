"""The compact, immutable form in which a Workload is kept in memory."""

import functools
import sys
from typing import Any

import msgspec
from msgspec.structs import force_setattr

from sluiceway.api import (
    checkpoints,
    conditions,
    controls,
    job_names,
    limits,
    models,
    names,
    pods,
    times,
    unnamed_causes,
)
from sluiceway.api.controls import Controls

_NOTHING: dict[str, str] = {}
_KEPT_PREFIXES = names.PREFIX, names.PROVISIONING_PARAMETER_PREFIX
_NO_STATUS = models.WorkloadStatus()
_PLACEMENT_FIELDS = (
    "required",
    "preferred",
    "unconstrained",
    "pod_set_slice_required_topology",
    "podset_slice_required_topology_constraints",
)


class PodSet(msgspec.Struct, frozen=True, gc=False):
    name: str
    count: int
    min_count: int | None
    spec: pods.Spec
    metadata: bytes = b""
    group: str = ""
    wants_topology: bool = False  # its request is explicit, and not just the labels that give ranks
    topology: models.TopologyRequest | None = None

    def template(self) -> dict[str, Any]:
        template = {"spec": msgspec.json.decode(self.spec.encoded)}
        return template | {"metadata": msgspec.json.decode(self.metadata)} if self.metadata else template


class Workload(msgspec.Struct, frozen=True, gc=False, kw_only=True):
    uid: str
    namespace: str
    name: str
    version: int
    generation: int = 1
    created: float = 0.0
    deleting: bool = False
    deleted_at: float = 0.0  # when its deletion was asked for
    owners: tuple[models.OwnerReference, ...] = ()
    finalizers: tuple[str, ...] = ()
    labels: dict[str, str] = _NOTHING
    annotations: dict[str, str] = _NOTHING  # Kueue's own, and those that metrics are labelled by
    queue_name: str = ""
    priority: int = 0
    priority_class: models.PriorityClassRef | None = None
    active: bool = True
    max_run_seconds: int | None = None
    checkpoint_seconds: int | None = None  # how often it saves its work; 0 if it does so on SIGTERM
    restart_seconds: int | None = None
    accepts_risk: bool = False  # of being evicted for a Reservation
    submitter: str = ""
    controls: Controls | None = None
    preemption_gates: tuple[str, ...] = ()
    pod_sets: tuple[PodSet, ...] = ()
    status: models.WorkloadStatus = _NO_STATUS
    problem: str = ""  # why the stored object could not be read whole

    @property
    def key(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def priority_class_name(self) -> str:
        return self.priority_class.name if self.priority_class else ""

    @property
    def pending_cause(self) -> str | None:
        return self.status.pending_cause or unnamed_causes.cause_in(self.status)

    @property
    def arrival(self) -> int:
        """Orders the Workloads of one second. The first write to the status stores the version that it replaces."""
        stored = self.status.arrival_version
        return self.version if stored is None else stored

    @property
    def is_single_pod(self) -> bool:
        """Nothing would create the Pod again."""
        owners = self.owners
        return len(owners) == 1 and owners[0].kind == "Pod" and names.IS_GROUP_WORKLOAD not in self.annotations

    @property
    def job_names(self) -> list[str]:
        """All by which another job can wait for it."""
        jobs = (job_names.of(owner.kind, owner.name) for owner in self.owners if owner.kind != "Workload")
        return [*dict.fromkeys(jobs), f"workload/{self.name}"]

    @property
    def in_line_since(self) -> float:
        return max(self.created, self.controls.in_line_since) if self.controls else self.created

    @property
    def allowed_run_seconds(self) -> int:
        """What an administrator allows it, whatever its queue's policy says."""
        return (self.controls.allowed_run_seconds or 0) if self.controls else 0

    @property
    def admitted_counts(self) -> dict[str, int]:
        """By pod set, where the admission has one."""
        assignments = self.status.admission.pod_set_assignments if self.status.admission else ()
        return {each.name: each.count for each in assignments if each.count is not None}

    @property
    def evictions(self) -> int:
        stats = self.status.scheduling_stats
        return sum(counted.count for counted in stats.evictions) if stats else 0

    def is_true(self, kind: str) -> models.Condition | None:
        """The condition of this type, if it is True."""
        for condition in self.status.conditions:  # spelt out, since this is the most called function of all
            if condition.type == kind:
                return condition if condition.status == "True" else None
        return None

    def condition(self, kind: str) -> models.Condition | None:
        return conditions.find(self.status.conditions, kind)


def workload(body: dict[str, Any], more_annotations: tuple[str, ...] = ()) -> Workload:
    """Read a stored Workload. One that breaks the schema still yields a record, which names the problem."""
    problem = ""
    try:
        model = models.read("Workload", body)
    except msgspec.ValidationError as error:
        model, problem = _salvage(body), f"it does not follow the schema: {error}"
    assert isinstance(model, models.Workload)
    metadata, spec = model.metadata, model.spec
    annotations = {key: value for key, value in metadata.annotations.items() if key.startswith(_KEPT_PREFIXES)}
    for key in more_annotations:
        if key in metadata.annotations:
            annotations[key] = metadata.annotations[key][: limits.LABEL_CHARACTERS + 1]
    return Workload(
        uid=metadata.uid,
        namespace=sys.intern(metadata.namespace),
        name=metadata.name,
        version=int(metadata.resource_version or 0),
        generation=metadata.generation,
        created=times.seconds(metadata.creation_timestamp),
        deleting=bool(metadata.deletion_timestamp),
        deleted_at=times.seconds(metadata.deletion_timestamp),
        owners=metadata.owner_references,
        finalizers=tuple(map(sys.intern, metadata.finalizers)),
        labels=metadata.labels or _NOTHING,
        annotations=annotations or _NOTHING,
        queue_name=sys.intern(spec.queue_name or ""),
        priority=spec.priority or 0,
        priority_class=spec.priority_class_ref,
        active=spec.active is not False,
        max_run_seconds=spec.maximum_execution_time_seconds,
        checkpoint_seconds=checkpoints.read(metadata.annotations, names.CHECKPOINT),
        restart_seconds=checkpoints.read(metadata.annotations, names.RESTART),
        accepts_risk=bool(checkpoints.read(metadata.annotations, names.AT_OWN_RISK)),
        submitter=sys.intern(metadata.annotations.get(names.SUBMITTER, "")[: limits.USER_CHARACTERS]),
        preemption_gates=tuple(gate.name for gate in spec.preemption_gates),
        controls=controls.read(metadata.annotations),
        pod_sets=tuple(map(_pod_set, spec.pod_sets)),
        status=_shared(model.status),
        problem=problem,
    )


def named_user(submitter: str) -> str:
    return f"user {submitter}" if submitter else "the unknown user"


def _salvage(body: dict[str, Any]) -> object:
    """Keep the status if it can be read, since it says what quota the Workload holds."""
    bare = {"metadata": body["metadata"], "spec": {"queueName": str((body.get("spec") or {}).get("queueName", ""))}}
    try:
        return models.read("Workload", bare | {"status": body.get("status") or {}})
    except msgspec.ValidationError:
        return models.read("Workload", bare)


def _pod_set(pod_set: models.PodSet) -> PodSet:
    metadata, topology = pod_set.template.get("metadata"), pod_set.topology_request
    return PodSet(
        name=sys.intern(pod_set.name),
        count=pod_set.count,
        min_count=pod_set.min_count,
        spec=pods.read(pod_set.template.get("spec") or {}),
        metadata=msgspec.json.encode(metadata) if metadata else b"",
        group=(topology and topology.pod_set_group_name) or "",
        wants_topology=topology is not None and any(getattr(topology, field) for field in _PLACEMENT_FIELDS),
        topology=topology,
    )


def _shared(status: models.WorkloadStatus) -> models.WorkloadStatus:
    """Thousands of waiting Workloads say the same."""
    if not status.conditions:
        return _NO_STATUS if status == _NO_STATUS else status
    force_setattr(status, "conditions", tuple(map(_shared_condition, status.conditions)))
    if status.pending_cause:
        force_setattr(status, "pending_cause", sys.intern(status.pending_cause))
    if status.resource_requests:
        force_setattr(status, "resource_requests", _shared_requests(msgspec.json.encode(status.resource_requests)))
    return status


@functools.lru_cache(maxsize=2048)
def _shared_condition(condition: models.Condition) -> models.Condition:
    for field in ("type", "status", "reason", "message", "last_transition_time"):
        force_setattr(condition, field, sys.intern(getattr(condition, field)))
    return condition


@functools.lru_cache(maxsize=64)
def _shared_requests(encoded: bytes) -> tuple[models.PodSetRequest, ...]:
    return msgspec.json.decode(encoded, type=tuple[models.PodSetRequest, ...])
