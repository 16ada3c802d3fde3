"""Workload.

The schema carries no CEL rule: the API server would run it on every status write. See `api.policies`.
"""

from typing import Annotated, Literal

from sluiceway.api.models.common import ObjectMeta
from sluiceway.api.models.schema import Count, Int32, Model, Name, Opaque, ShortName, doc, keyed
from sluiceway.api.models.workload_status import WorkloadStatus

TopologyLevel = Annotated[str | None, doc("A node label that names a level of the topology.", maxLength=63)]


class SliceConstraint(Model, frozen=True, kw_only=True):
    topology: Annotated[str, doc("A node label that names a level of the topology.", minLength=1, maxLength=63)]
    size: Annotated[Int32, doc("Pods in a slice.", minimum=1)]


class TopologyRequest(Model, frozen=True, kw_only=True):
    required: TopologyLevel = None
    preferred: TopologyLevel = None
    unconstrained: Annotated[bool | None, doc("The pods may be placed anywhere.")] = None
    pod_index_label: Annotated[str | None, doc("The pod label that holds a pod's index.", maxLength=317)] = None
    sub_group_index_label: Annotated[str | None, doc("The pod label with its group's index.", maxLength=317)] = None
    sub_group_count: Annotated[Count | None, doc("How many groups the pod set has.")] = None
    pod_set_group_name: Annotated[str | None, doc("Pod sets of one name are placed together.", maxLength=256)] = None
    pod_set_slice_required_topology: TopologyLevel = None
    pod_set_slice_size: Annotated[Int32 | None, doc("Pods in a slice.", minimum=1)] = None
    podset_slice_required_topology_constraints: Annotated[
        tuple[SliceConstraint, ...], doc("Nested slices, widest first.", maxItems=3)
    ] = ()


class PodSet(Model, frozen=True, kw_only=True):
    name: Annotated[ShortName, doc("Unique within the workload.")] = "main"
    template: Annotated[Opaque, doc("A pod template, as in a Job. Requests and placement rules are read from it.")]
    count: Annotated[Count, doc("How many pods.")] = 1
    min_count: Annotated[
        Count | None, doc("The fewest pods to start with when count does not fit. One pod set at most.")
    ] = None
    topology_request: Annotated[
        TopologyRequest | None, doc("How close together the pods must be placed, and how they are ranked.")
    ] = None


class PriorityClassRef(Model, frozen=True, kw_only=True):
    group: Annotated[Literal["kueue.x-k8s.io", "scheduling.k8s.io"], doc("The class's API group.")]
    kind: Annotated[Literal["WorkloadPriorityClass", "PriorityClass"], doc("The class's kind.")]
    name: Annotated[Name, doc("The class's name.")]


class PreemptionGate(Model, frozen=True, kw_only=True):
    name: Annotated[str, doc("The gate.", minLength=1, maxLength=63)]


class WorkloadSpec(Model, frozen=True, kw_only=True):
    pod_sets: Annotated[
        tuple[PodSet, ...],
        keyed("name"),
        doc("Groups of identical pods. All are admitted together or none is.", minItems=1, maxItems=18),
    ] = ()
    queue_name: Annotated[Name | None, doc("A LocalQueue in the same namespace.")] = None
    priority: Annotated[Int32 | None, doc("Higher goes first. Unset counts as 0.")] = None
    priority_class_ref: Annotated[PriorityClassRef | None, doc("The class that priority was taken from.")] = None
    active: Annotated[bool, doc("false evicts the workload and keeps it out of its queue.")] = True
    maximum_execution_time_seconds: Annotated[
        Int32 | None, doc("The workload is deactivated once it has run this long in all.", minimum=1)
    ] = None
    preemption_gates: Annotated[
        tuple[PreemptionGate, ...], keyed("name"), doc("It preempts only once all are open.", maxItems=8)
    ] = ()
    priority_class_name: Annotated[Name | None, doc("v1beta1's spelling of priorityClassRef.name.")] = None
    priority_class_source: Annotated[
        Literal["", "kueue.x-k8s.io/workloadpriorityclass", "scheduling.k8s.io/priorityclass"] | None,
        doc("v1beta1's spelling of the group and kind of priorityClassRef."),
    ] = None


class Workload(Model, frozen=True, kw_only=True):
    """A job's request for quota, and the answer to it. Sluiceway makes one for each queued job."""

    metadata: ObjectMeta
    spec: Annotated[WorkloadSpec, doc("What is asked for, and in which queue.")] = WorkloadSpec()
    status: Annotated[WorkloadStatus, doc("What was granted, or why not.")] = WorkloadStatus()
