"""QueuePolicy: the rules for a ClusterQueue that Kueue does not have."""

from typing import Annotated, Literal

from sluiceway.api.models.common import AtomicSelector, Conditions, ObjectMeta
from sluiceway.api.models.schema import (
    Count,
    Int32,
    Model,
    Name,
    QualifiedName,
    Quantity,
    ShortName,
    doc,
    keyed,
    limits,
    rule,
)

_DURATION = r"([0-9]+(\.[0-9]+)?[hms])+"


def _at_most_max(field: str) -> object:
    return rule(
        f"!has(self.{field}) || !has(self.maxSeconds) || self.{field} <= self.maxSeconds",
        "must not exceed maxSeconds",
        f".{field}",
    )


# A policy that the operator cannot read halts its queues, so the API server must refuse all that it cannot.
_NOT_TOO_LONG = f"duration(self) <= duration('{2**31 - 1}s')"


class Backfill(Model, frozen=True, kw_only=True):
    reserve_after_seconds: Annotated[
        Count, doc("How long the first blocked workload waits before freed quota is held for it.")
    ]
    at_own_risk: Annotated[
        bool, doc("Others of its queue may use held quota, and are preempted once that lets the blocked one start.")
    ] = False
    predict_run_times: Annotated[
        bool, doc("A workload with no time limit counts as running for as long as similar ones did.")
    ] = False
    smallest_first: Annotated[
        bool, doc("Until it has waited that long, a workload stands behind smaller ones of its priority.")
    ] = False


class Resumable(Model, frozen=True, kw_only=True):
    checkpoint: Annotated[
        str | None,
        doc(
            "How often a job saves its work unless it says so itself: a duration such as 30m, or OnSIGTERM.",
            maxLength=64,
            pattern=f"^(OnSIGTERM|{_DURATION})$",
        ),
        rule(
            f"self == 'OnSIGTERM' || (duration(self) > duration('0s') && {_NOT_TOO_LONG})",
            "must be longer than 0s, and at most 68 years",
        ),
    ] = None
    restart: Annotated[
        str | None,
        doc("What a restart costs a job unless it says so itself, such as 2m.", maxLength=64, pattern=f"^{_DURATION}$"),
        rule(_NOT_TOO_LONG, "must be at most 68 years"),
    ] = None
    turn_seconds: Annotated[
        Int32 | None,
        doc("Jobs that can resume take turns of at least this length. Those that have run least go first.", minimum=1),
    ] = None
    make_room: Annotated[bool, doc("Jobs that can resume are moved to free whole nodes for a larger one.")] = False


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
    queue: Annotated[Limit | None, doc("For each ClusterQueue as a whole.")] = None
    per_local_queue: Annotated[Limit | None, doc("For each of its LocalQueues.")] = None
    per_user: Annotated[Limit | None, doc("For each user, over all of the policy's ClusterQueues.")] = None


class Budget(Model, frozen=True, kw_only=True):
    name: Annotated[ShortName, doc("Shown in messages and metrics.")]
    scope: Annotated[
        Literal["ClusterQueue", "LocalQueue", "User"], doc("One for the whole queue, or one for each of these.")
    ] = "ClusterQueue"
    names: Annotated[
        tuple[Annotated[str, limits(minLength=1, maxLength=317)], ...],
        doc("Only for these users, or LocalQueues as namespace/name.", maxItems=256),
    ] = ()
    resource: Annotated[QualifiedName, doc("The resource, over all flavors.")]
    hours: Annotated[Quantity, doc("An amount of the resource times hours, such as 5000, or 200Ti for memory.")]
    period: Annotated[
        Literal["Day", "Week", "Month", "Quarter", "Year"] | None, doc("Of the calendar, in UTC. The default is Month.")
    ] = None
    rolling_days: Annotated[
        Int32 | None, doc("In place of period: today and the days before it.", minimum=1, maximum=90)
    ] = None
    when_spent: Annotated[
        Literal["Wait", "UseIdleQuota", "Stop", "Warn"],
        doc("New work waits, or uses only idle quota. Stop also evicts what runs, and Warn holds nothing back."),
    ] = "Wait"
    warn_at_percent: Annotated[Int32, doc("How much is used before the warning.", minimum=1, maximum=100)] = 80


class FairShare(Model, frozen=True, kw_only=True):
    users: Annotated[bool, doc("Among equal priorities, the user who has had less lately goes first.")] = False
    past_borrowing: Annotated[bool, doc("What the queue has borrowed lately counts against it in its cohort.")] = False
    half_life_days: Annotated[Int32, doc("Usage of this many days ago counts half.", minimum=1, maximum=30)] = 7


class Aging(Model, frozen=True, kw_only=True):
    to_priority: Annotated[Int32, doc("A waiting workload moves up in the order as far as this priority.")]
    seconds: Annotated[Int32, doc("How long that takes, in ten equal steps.", minimum=10)]


class NodeShare(Model, frozen=True, kw_only=True):
    flavor: Annotated[Name, doc("One of the ClusterQueue's flavors.")]
    percent: Annotated[Int32, doc("Of what the flavor's ready, schedulable nodes offer.", minimum=0, maximum=100)]
    resources: Annotated[
        tuple[QualifiedName, ...], doc("The resources that this applies to. Empty means all.", maxItems=64)
    ] = ()


class QueuePolicySpec(Model, frozen=True, kw_only=True):
    cluster_queue_selector: Annotated[
        AtomicSelector, doc("The ClusterQueues that it is for. {} means all; unset means the one of its name.")
    ] = None
    backfill: Annotated[
        Backfill | None, doc("Holds quota for a blocked workload, and lets others pass that do not delay it.")
    ] = None
    run_time: Annotated[
        RunTime | None, doc("How long workloads run."), _at_most_max("defaultSeconds"), _at_most_max("minSeconds")
    ] = None
    resumable: Annotated[
        Resumable | None, doc("Preempts those that lose least work, and makes use of jobs that can resume.")
    ] = None
    limits: Annotated[Limits | None, doc("Caps that apply on top of quota.")] = None
    node_shares: Annotated[
        tuple[NodeShare, ...],
        keyed("flavor"),
        doc("Quota that follows the nodes, in place of nominalQuota.", maxItems=64),
    ] = ()
    budgets: Annotated[tuple[Budget, ...], keyed("name"), doc("Resource-hours for a period.", maxItems=32)] = ()
    fair_share: Annotated[FairShare | None, doc("Sharing by what was used lately.")] = None
    aging: Annotated[Aging | None, doc("Keeps a low priority from waiting for ever.")] = None


class QueuePolicyStatus(Model, frozen=True, kw_only=True):
    conditions: Annotated[Conditions, doc("Active says whether the policy applies, and if not, why.")] = ()
    cluster_queues: Annotated[tuple[str, ...], doc("The ClusterQueues that it applies to.")] = ()
    overridden_in: Annotated[tuple[str, ...], doc("Those that it selects, and that have another policy.")] = ()


class QueuePolicy(Model, frozen=True, kw_only=True):
    """Backfill, run times, limits, budgets and sharing for the ClusterQueue of its name, or several."""

    metadata: ObjectMeta
    spec: Annotated[QueuePolicySpec, doc("The rules. Each part is optional.")] = QueuePolicySpec()
    status: Annotated[QueuePolicyStatus, doc("Whether the policy applies.")] = QueuePolicyStatus()
