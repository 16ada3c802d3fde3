"""QueuePolicy, the one kind that Kueue does not have."""

from typing import Annotated, Literal

from sluiceway.api.models.common import Conditions, ObjectMeta
from sluiceway.api.models.schema import Count, Int32, Model, Name, QualifiedName, Quantity, doc, keyed, rule


def _at_most_max(field: str) -> object:
    return rule(
        f"!has(self.{field}) || !has(self.maxSeconds) || self.{field} <= self.maxSeconds",
        "must not exceed maxSeconds",
        f".{field}",
    )


class Backfill(Model, frozen=True, kw_only=True):
    reserve_after_seconds: Annotated[
        Count, doc("How long the first blocked workload waits before freed quota is held for it.")
    ]


class RunTime(Model, frozen=True, kw_only=True):
    default_seconds: Annotated[
        Int32 | None, doc("The limit of a workload that sets no maximumExecutionTimeSeconds.", minimum=1)
    ] = None
    max_seconds: Annotated[Int32 | None, doc("The longest that any workload may run.", minimum=1)] = None
    min_seconds: Annotated[Count | None, doc("How long an admitted workload is safe from preemption.")] = None


class Limit(Model, frozen=True, kw_only=True):
    running_workloads: Annotated[Count | None, doc("The most workloads that may hold quota at once.")] = None
    resources: Annotated[
        dict[str, Quantity], doc("The most of each resource that may be held, over all flavors.", maxProperties=256)
    ] = {}


class Limits(Model, frozen=True, kw_only=True):
    queue: Annotated[Limit | None, doc("For the ClusterQueue as a whole.")] = None
    per_local_queue: Annotated[Limit | None, doc("For each of its LocalQueues.")] = None


class Placement(Model, frozen=True, kw_only=True):
    packing: Annotated[
        Literal["BestFit", "Compact"],
        doc("BestFit is Kueue's choice of nodes. Compact keeps more nodes and racks whole."),
    ] = "BestFit"


class NodeShare(Model, frozen=True, kw_only=True):
    flavor: Annotated[Name, doc("One of the ClusterQueue's flavors.")]
    percent: Annotated[Int32, doc("Of what the flavor's ready, schedulable nodes offer.", minimum=0, maximum=100)]
    resources: Annotated[
        tuple[QualifiedName, ...], doc("The resources that this applies to. Empty means all.", maxItems=64)
    ] = ()


class QueuePolicySpec(Model, frozen=True, kw_only=True):
    backfill: Annotated[
        Backfill | None, doc("Holds quota for a blocked workload, and lets others pass that do not delay it.")
    ] = None
    run_time: Annotated[
        RunTime | None, doc("How long workloads run."), _at_most_max("defaultSeconds"), _at_most_max("minSeconds")
    ] = None
    limits: Annotated[Limits | None, doc("Caps that apply on top of quota.")] = None
    placement: Annotated[Placement | None, doc("How nodes are chosen in flavors that have a topology.")] = None
    node_shares: Annotated[
        tuple[NodeShare, ...],
        keyed("flavor"),
        doc("Quota that follows the nodes, in place of nominalQuota.", maxItems=64),
    ] = ()


class QueuePolicyStatus(Model, frozen=True, kw_only=True):
    conditions: Annotated[Conditions, doc("Active says whether the policy applies, and if not, why.")] = ()


class QueuePolicy(Model, frozen=True, kw_only=True):
    """Backfill, run times, limits and placement for the ClusterQueue of the same name."""

    metadata: ObjectMeta
    spec: Annotated[QueuePolicySpec, doc("The rules. Each part is optional.")] = QueuePolicySpec()
    status: Annotated[QueuePolicyStatus, doc("Whether the policy applies.")] = QueuePolicyStatus()
