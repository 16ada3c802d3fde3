"""ClusterQueue."""

from typing import Annotated, Literal

from sluiceway.api.models.common import AtomicSelector, Conditions, ObjectMeta
from sluiceway.api.models.quota import (
    EffectiveQuotas,
    FairSharing,
    FairSharingStatus,
    FlavorUsages,
    ResourceGroups,
    StopPolicy,
)
from sluiceway.api.models.schema import UNIQUE, Int32, Model, Name, Opaque, doc, keyed, limits, rule, unchanged

CheckName = Annotated[str, limits(minLength=1, maxLength=316)]


class BorrowWithinCohort(Model, frozen=True, kw_only=True):
    policy: Annotated[Literal["Never", "LowerPriority"], doc("Whom a workload that must borrow may preempt.")] = "Never"
    max_priority_threshold: Annotated[Int32 | None, doc("Spares workloads above this priority.")] = None


class Preemption(Model, frozen=True, kw_only=True):
    reclaim_within_cohort: Annotated[
        Literal["Never", "LowerPriority", "Any"], doc("Which borrowers may be preempted to take back lent quota.")
    ] = "Never"
    borrow_within_cohort: Annotated[
        BorrowWithinCohort, doc("Preemption in other queues by a workload that itself borrows.", default={})
    ] = BorrowWithinCohort()
    within_cluster_queue: Annotated[
        Literal["Never", "LowerPriority", "LowerOrNewerEqualPriority"],
        doc("Which of this queue's own workloads may be preempted."),
    ] = "Never"


class FlavorFungibility(Model, frozen=True, kw_only=True):
    when_can_borrow: Annotated[
        Literal["MayStopSearch", "TryNextFlavor", "Borrow"],
        doc("Whether to settle for a flavor that fits by borrowing. Borrow is v1beta1's word for MayStopSearch."),
    ] = "MayStopSearch"
    when_can_preempt: Annotated[
        Literal["MayStopSearch", "TryNextFlavor", "Preempt"],
        doc("Whether to settle for a flavor that fits by preempting. Preempt is v1beta1's word for MayStopSearch."),
    ] = "TryNextFlavor"
    preference: Annotated[
        Literal["BorrowingOverPreemption", "PreemptionOverBorrowing"] | None,
        doc("Which to choose when every flavor needs one or the other."),
    ] = None


class AdmissionCheckRule(Model, frozen=True, kw_only=True):
    name: Annotated[CheckName, doc("An AdmissionCheck.")]
    on_flavors: Annotated[
        tuple[Name, ...], UNIQUE, doc("Only for workloads given one of these flavors. Empty means all.", maxItems=64)
    ] = ()


class AdmissionChecksStrategy(Model, frozen=True, kw_only=True):
    admission_checks: Annotated[
        tuple[AdmissionCheckRule, ...], keyed("name"), doc("The checks.", minItems=1, maxItems=64)
    ]


class AdmissionScope(Model, frozen=True, kw_only=True):
    admission_mode: Annotated[
        Literal["UsageBasedAdmissionFairSharing", "NoAdmissionFairSharing"],
        doc("UsageBasedAdmissionFairSharing serves first the LocalQueues that have used least."),
    ]


class MigrationConstraints(Model, frozen=True, kw_only=True):
    last_acceptable_flavor_name: Annotated[Name | None, doc("Jobs move only to this flavor and those before it.")] = (
        None
    )


class Migration(Model, frozen=True, kw_only=True):
    mode: Annotated[
        Literal["TryPreferredFlavors", "RetainFirstAdmission"],
        doc("With TryPreferredFlavors a running job starts again in an earlier flavor that has room."),
    ]
    constraints: Annotated[MigrationConstraints | None, doc("Where jobs may move to.")] = None


class ConcurrentAdmissionPolicy(Model, frozen=True, kw_only=True):
    migration: Annotated[Migration, doc("What happens once a job runs.")]


class ClusterQueueSpec(Model, frozen=True, kw_only=True):
    resource_groups: ResourceGroups = ()
    cohort_name: Annotated[Name | None, doc("The cohort to share unused quota with. It needs no Cohort object.")] = None
    queueing_strategy: Annotated[
        Literal["StrictFIFO", "BestEffortFIFO"],
        doc("Under StrictFIFO a workload that does not fit holds up those behind it. Can be changed at any time."),
    ] = "BestEffortFIFO"
    namespace_selector: Annotated[
        AtomicSelector, doc("The namespaces that may use this queue. {} means all; unset means none.")
    ] = None
    flavor_fungibility: Annotated[
        FlavorFungibility,
        doc("When to look past a flavor that needs borrowing or preemption.", default={}),
        rule(
            "!has(self.preference) || self.whenCanBorrow == 'TryNextFlavor' && self.whenCanPreempt == 'TryNextFlavor'",
            "needs both whenCanBorrow and whenCanPreempt to be TryNextFlavor",
            ".preference",
        ),
    ] = FlavorFungibility()
    preemption: Annotated[
        Preemption,
        doc("Which running workloads may be stopped to make room.", default={}),
        rule(
            "!has(self.borrowWithinCohort) || self.borrowWithinCohort.policy == 'Never'"
            " || self.reclaimWithinCohort != 'Never'",
            "must be Never while reclaimWithinCohort is Never",
            ".borrowWithinCohort.policy",
        ),
    ] = Preemption()
    admission_checks_strategy: Annotated[
        AdmissionChecksStrategy | None, doc("Checks that must pass after quota is reserved and before pods start.")
    ] = None
    stop_policy: StopPolicy = "None"
    fair_sharing: Annotated[FairSharing | None, doc("This queue's claim on its cohort under fair sharing.")] = None
    admission_scope: Annotated[AdmissionScope | None, doc("How this queue's LocalQueues are ordered.")] = None
    concurrent_admission_policy: Annotated[
        ConcurrentAdmissionPolicy | None, doc("Try all flavors at once. Needs BestEffortFIFO and one resource group.")
    ] = None
    cohort: Annotated[Name | None, doc("v1beta1's spelling of cohortName.")] = None
    admission_checks: Annotated[
        tuple[CheckName, ...], doc("v1beta1's spelling of admissionChecksStrategy, for all flavors.", maxItems=64)
    ] = ()


class ClusterQueueStatus(Model, frozen=True, kw_only=True):
    conditions: Annotated[Conditions, doc("Active says whether the queue admits, and if not, why.")] = ()
    pending_workloads: Annotated[Int32 | None, doc("Workloads that wait for quota.")] = None
    reserving_workloads: Annotated[Int32 | None, doc("Workloads that hold quota, admitted ones included.")] = None
    admitted_workloads: Annotated[Int32 | None, doc("Workloads that hold quota and have passed every check.")] = None
    flavors_reservation: Annotated[FlavorUsages, doc("The quota that reserving workloads hold.")] = ()
    flavors_usage: Annotated[FlavorUsages, doc("The quota that admitted workloads hold.")] = ()
    fair_sharing: Annotated[FairSharingStatus | None, doc("Present while fair sharing is on.")] = None
    effective_quotas: EffectiveQuotas = None
    pending_workloads_status: Annotated[Opaque | None, doc("A v1beta1 field that is no longer written.")] = None


class ClusterQueue(Model, frozen=True, kw_only=True):
    """A pool of quota, and the order in which waiting workloads get it."""

    metadata: ObjectMeta
    spec: Annotated[
        ClusterQueueSpec,
        doc("The quota and the rules for handing it out.", default={}),
        rule(
            "!has(self.cohort) || !has(self.cohortName) || self.cohort == self.cohortName",
            "disagrees with cohortName, which is the same field in v1beta2: remove one of them",
            ".cohort",
        ),
        rule(
            unchanged("concurrentAdmissionPolicy"),
            "cannot be changed",
            ".concurrentAdmissionPolicy",
        ),
    ] = ClusterQueueSpec()
    status: Annotated[ClusterQueueStatus, doc("What waits and what is in use.")] = ClusterQueueStatus()
