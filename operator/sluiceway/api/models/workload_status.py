"""A Workload's status."""

from typing import Annotated, Literal

from sluiceway.api import limits
from sluiceway.api.models.common import Conditions, Toleration
from sluiceway.api.models.schema import (
    ATOMIC,
    Count,
    Int32,
    Model,
    Name,
    Opaque,
    ReportedQuantity,
    ShortName,
    Time,
    doc,
    keyed,
)
from sluiceway.api.models.timeline import Span

PodSetName = Annotated[ShortName, doc("The pod set.")]


class PodSetAssignment(Model, frozen=True, kw_only=True):
    name: PodSetName = "main"
    flavors: Annotated[dict[str, Name], doc("The flavor given for each resource.")] = {}
    resource_usage: Annotated[dict[str, ReportedQuantity], doc("The quota charged for the whole pod set.")] = {}
    count: Annotated[Count | None, doc("How many pods were admitted.")] = None
    topology_assignment: Annotated[Opaque | None, doc("Where the pods go, in the order of their ranks.")] = None
    delayed_topology_request: Annotated[
        Literal["Pending", "Ready"] | None, doc("Pending while placement waits for the admission checks.")
    ] = None


class Admission(Model, frozen=True, kw_only=True):
    cluster_queue: Annotated[Name, doc("The ClusterQueue that is charged.")]
    pod_set_assignments: Annotated[
        tuple[PodSetAssignment, ...], keyed("name"), doc("One for each pod set.", maxItems=18)
    ] = ()


class PodSetUpdate(Model, frozen=True, kw_only=True):
    name: PodSetName
    labels: Annotated[dict[str, str], doc("Added to the pods' labels.")] = {}
    annotations: Annotated[dict[str, str], doc("Added to the pods' annotations.")] = {}
    node_selector: Annotated[dict[str, str], doc("Added to the pods' node selector.")] = {}
    tolerations: Annotated[tuple[Toleration, ...], doc("Added to the pods' tolerations.", maxItems=8)] = ()


class AdmissionCheckState(Model, frozen=True, kw_only=True):
    name: Annotated[str, doc("The AdmissionCheck.", minLength=1, maxLength=316)]
    state: Annotated[
        Literal["Pending", "Ready", "Retry", "Rejected"],
        doc("Retry gives the quota back and queues the workload again. Rejected deactivates it."),
    ]
    last_transition_time: Annotated[Time, doc("When the state last changed.")]
    message: Annotated[str, doc("The cause, for a person. May be empty.", maxLength=32768)]
    requeue_after_seconds: Annotated[Count | None, doc("With Retry, how long to stay out of the queue.")] = None
    retry_count: Annotated[Count | None, doc("How often this check has asked for a retry.")] = None
    pod_set_updates: Annotated[
        tuple[PodSetUpdate, ...], doc("What the check wants added to the pods when they start.", maxItems=18)
    ] = ()


class OutOfStockFlavor(Model, frozen=True, kw_only=True):
    name: Annotated[Name, doc("The ResourceFlavor.")]
    until: Annotated[Time, doc("When the workload may be given it again.")]


class AvoidedNode(Model, frozen=True, kw_only=True):
    name: Annotated[str, doc("The node's value of the label.", maxLength=63)]
    label: Annotated[str, doc("The last level of the Topology, usually the hostname.", maxLength=316)]
    until: Annotated[Time, doc("When the workload may be placed there again.")]
    message: Annotated[str, doc("What the scheduler or the kubelet said.", maxLength=256)]


class RequeueState(Model, frozen=True, kw_only=True):
    count: Annotated[Count | None, doc("How often the workload has been held back.")] = None
    requeue_at: Annotated[Time | None, doc("When it returns to its queue.")] = None


class ReclaimablePod(Model, frozen=True, kw_only=True):
    name: PodSetName
    count: Annotated[Count, doc("Pods that no longer need quota.")]


class PodSetRequest(Model, frozen=True, kw_only=True):
    name: PodSetName
    resources: Annotated[dict[str, ReportedQuantity], doc("The request of the whole pod set.")] = {}


class EvictionCount(Model, frozen=True, kw_only=True):
    reason: Annotated[str, doc("The reason of the Evicted condition.", maxLength=316)]
    underlying_cause: Annotated[str, doc("The finer cause. May be empty.", maxLength=316)]
    count: Annotated[Count, doc("How many such evictions.")]


class SchedulingStats(Model, frozen=True, kw_only=True):
    evictions: Annotated[
        tuple[EvictionCount, ...], keyed("reason", "underlyingCause"), doc("Evictions by cause.", maxItems=256)
    ] = ()


class PastPreemption(Model, frozen=True, kw_only=True):
    time: Annotated[Time, doc("When it was preempted.")]
    reason: Annotated[str, doc("The reason of the Preempted condition.", maxLength=316)]
    uid: Annotated[str, doc("The UID of the Workload that preempted it.", maxLength=128)]
    name: Annotated[str | None, doc("That Workload's name, if it is in this namespace.", maxLength=253)] = None
    cluster_queue: Annotated[str, doc("That Workload's ClusterQueue.", maxLength=253)]
    priority: Annotated[Int32, doc("That Workload's priority.")]


class HeldAmount(Model, frozen=True, kw_only=True):
    flavor: Annotated[str, doc("The ResourceFlavor.", maxLength=253)]
    resource: Annotated[str, doc("The resource.", maxLength=317)]
    amount: Annotated[ReportedQuantity, doc("How much of it.")]


class PastRun(Model, frozen=True, kw_only=True):
    cluster_queue: Annotated[str, doc("Whose quota it held.", maxLength=253)]
    local_queue: Annotated[str, doc("The LocalQueue that it was in.", maxLength=253)] = ""
    start: Annotated[Time, doc("When it was admitted.")]
    end: Annotated[Time, doc("When it gave the quota back, or a part of it.")]
    ran_on: Annotated[bool, doc("Whether only some Pods ended then, and the others ran on.")] = False
    preempted: Annotated[bool, doc("Whether a preemption ended it.")] = False
    usage: Annotated[tuple[HeldAmount, ...], doc("What it held at the end.")] = ()


class UnhealthyNode(Model, frozen=True, kw_only=True):
    name: Annotated[str, doc("The node.", maxLength=63)]


class PreemptionGateState(Model, frozen=True, kw_only=True):
    name: Annotated[str, doc("The gate.", maxLength=63)]
    position: Annotated[Literal["Closed", "Open"], doc("Whether it is open.")]
    last_transition_time: Annotated[Time, doc("When the position last changed.")]


class WorkloadStatus(Model, frozen=True, kw_only=True):
    conditions: Annotated[
        Conditions, doc("QuotaReserved says why a workload waits. Admitted, Evicted and Finished follow its life.")
    ] = ()
    admission: Annotated[Admission | None, ATOMIC, doc("The quota that the workload holds.")] = None
    pending_cause: Annotated[
        str | None, doc("Why a workload without quota waits, in one word. Kueue has no such field.", maxLength=63)
    ] = None
    arrival_version: Annotated[
        int | None,
        doc(
            "Its first resourceVersion, which orders the Workloads of one second. Kueue has no such field.",
            format="int64",
            minimum=0,
        ),
    ] = None
    admission_checks: Annotated[
        tuple[AdmissionCheckState, ...], keyed("name"), doc("The answer of each admission check.", maxItems=8)
    ] = ()
    out_of_stock_flavors: Annotated[
        tuple[OutOfStockFlavor, ...],
        doc(
            "Flavors in which its nodes could not be had. It takes others if it can. Kueue has no such field.",
            maxItems=limits.OUT_OF_STOCK_FLAVORS,
        ),
    ] = ()
    avoided_nodes: Annotated[
        tuple[AvoidedNode, ...],
        doc("Nodes that would not take its Pods. Kueue has no such field.", maxItems=limits.AVOIDED_NODES),
    ] = ()
    requeue_state: Annotated[RequeueState | None, doc("The back-off after an eviction.")] = None
    accumulated_past_execution_time_seconds: Annotated[Int32 | None, doc("Run time in earlier admissions.")] = None
    granted_run_time_seconds: Annotated[
        Count | None, doc("The run-time limit with which it got its quota, or 0 for none. Kueue has no such field.")
    ] = None
    census_mark: Annotated[
        str | None,
        doc("A new leader writes this to one Workload, to learn that its watch is current.", maxLength=32),
    ] = None
    predicted_run_time_seconds: Annotated[
        Count | None, doc("How long backfill expected this run to take. It is no limit. Kueue has no such field.")
    ] = None
    reclaimable_pods: Annotated[
        tuple[ReclaimablePod, ...], keyed("name"), doc("Finished pods whose quota is given back early.", maxItems=18)
    ] = ()
    resource_requests: Annotated[
        tuple[PodSetRequest, ...], doc("What a waiting workload needs, as counted.", maxItems=18)
    ] = ()
    scheduling_stats: Annotated[SchedulingStats | None, ATOMIC, doc("The workload's history.")] = None
    preemptions: Annotated[
        tuple[PastPreemption, ...], doc("Its latest preemptions, in order. Kueue has no such field.", maxItems=5)
    ] = ()
    past_runs: Annotated[
        tuple[PastRun, ...],
        doc("Its latest runs, for the usage ledger. Kueue has no such field.", maxItems=limits.PAST_RUNS),
    ] = ()
    timeline: Annotated[
        tuple[Span, ...], doc("Its latest waits and runs, if a history is kept. Kueue has no such field.")
    ] = ()
    over_budget: Annotated[
        str | None, doc("The spent budget for which it runs on idle quota. Kueue has no such field.", maxLength=63)
    ] = None
    unhealthy_nodes: Annotated[
        tuple[UnhealthyNode, ...], keyed("name"), doc("Failed nodes that are yet to be replaced.", maxItems=8)
    ] = ()
    preemption_gates: Annotated[
        tuple[PreemptionGateState, ...], keyed("name"), doc("A gate that is not listed is closed.", maxItems=8)
    ] = ()
    cluster_name: Annotated[str | None, doc("The worker cluster that MultiKueue chose.", maxLength=256)] = None
    nominated_cluster_names: Annotated[
        tuple[str, ...], doc("The worker clusters that MultiKueue is trying.", maxItems=20)
    ] = ()
    accumulated_past_exexcution_time_seconds: Annotated[
        Int32 | None, doc("v1beta1's spelling of accumulatedPastExecutionTimeSeconds.")
    ] = None
