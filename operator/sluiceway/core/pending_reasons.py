"""Why a workload waits. A sentence holds no live amount, so it changes only when its cause does."""

import enum
from dataclasses import dataclass, field

from sluiceway.api import conditions, limits, records
from sluiceway.core.quota.quota_tree import FlavorResource


class Cause(enum.StrEnum):
    NOT_TRIED = "NotTried"
    INSUFFICIENT_QUOTA = "InsufficientQuota"
    NO_PLACEMENT = "NoPlacement"
    NEVER_FITS = "NeverFits"
    BEHIND_BLOCKED_HEAD = "BehindBlockedHead"
    PREEMPTING = "Preempting"
    HELD_FOR_ANOTHER = "HeldForAnother"
    RESERVATION = "Reservation"
    LIMIT_REACHED = "LimitReached"
    BUDGET_SPENT = "BudgetSpent"
    PODS_NOT_READY = "PodsNotReady"
    ADMISSION_CHECKS = "AdmissionChecks"
    BACKING_OFF = "BackingOff"
    NO_QUEUE = "NoQueue"
    QUEUE_INACTIVE = "QueueInactive"
    NAMESPACE_MISMATCH = "NamespaceMismatch"
    INVALID = "Invalid"
    UNSUPPORTED = "Unsupported"
    DEVICES = "Devices"
    GATED = "Gated"
    ON_HOLD = "OnHold"
    DEACTIVATED = "Deactivated"
    HELD = "Held"
    DEPENDENCY = "Dependency"
    DEPENDENCY_NEVER_MET = "DependencyNeverMet"
    NOT_BEFORE = "NotBefore"
    SWEEP_LIMIT = "SweepLimit"

    @property
    def ends_by_waiting(self) -> bool:
        """Whether it can end with nobody changing the workload or the setup."""
        return self not in _NEED_A_CHANGE


EVICTING_CAUSES = (Cause.BUDGET_SPENT,)  # a workload that a rule evicts for one of these then waits for it

_NEED_A_CHANGE = {
    Cause.NEVER_FITS,
    Cause.NO_QUEUE,
    Cause.QUEUE_INACTIVE,
    Cause.NAMESPACE_MISMATCH,
    Cause.INVALID,
    Cause.UNSUPPORTED,
    Cause.DEVICES,
    Cause.GATED,
    Cause.ON_HOLD,
    Cause.DEACTIVATED,
    Cause.HELD,
    Cause.DEPENDENCY_NEVER_MET,
}

# Its job's annotations keep it out of its queue.
OWN_HOLDS = (Cause.HELD, Cause.DEPENDENCY, Cause.DEPENDENCY_NEVER_MET, Cause.NOT_BEFORE)

# Kueue's reasons of the QuotaReserved condition. Any other cause is PENDING_EVALUATION.
PENDING_EVALUATION = "PendingEvaluation"
SUSPENDED = "Suspended"
MISCONFIGURED = "Misconfigured"
_CONDITION_REASONS = {
    Cause.INSUFFICIENT_QUOTA: "WaitingForQuota",
    Cause.HELD_FOR_ANOTHER: "WaitingForQuota",
    Cause.RESERVATION: "WaitingForQuota",
    Cause.LIMIT_REACHED: "WaitingForQuota",
    Cause.BUDGET_SPENT: "WaitingForQuota",
    Cause.NO_PLACEMENT: "TopologyPlacementFailed",
    Cause.NEVER_FITS: "ExceedsMaxQuota",
    Cause.PREEMPTING: "WaitingForPreemptedWorkloads",
    Cause.PODS_NOT_READY: "WaitingForPodsReady",
    Cause.NO_QUEUE: MISCONFIGURED,
    Cause.NAMESPACE_MISMATCH: MISCONFIGURED,
    Cause.INVALID: MISCONFIGURED,
    Cause.UNSUPPORTED: MISCONFIGURED,
    Cause.QUEUE_INACTIVE: SUSPENDED,
    Cause.DEVICES: "DRAResourcesUnresolved",
    Cause.GATED: "AdmissionGated",
    **dict.fromkeys(OWN_HOLDS, "AdmissionGated"),
    Cause.SWEEP_LIMIT: "WaitingForQuota",
    Cause.ON_HOLD: "OnHold",
    Cause.DEACTIVATED: "Deactivated",
}


@dataclass(frozen=True, slots=True)
class PendingReason:
    cause: Cause
    message: str
    short: frozenset[FlavorResource] = frozenset()
    at_a_gate: bool = False  # it would preempt if its preemption gates were open
    finer_reason: str = field(default="", compare=False)  # where Kueue has two reasons for the cause

    @property
    def condition_reason(self) -> str:
        """The reason of the QuotaReserved condition."""
        return self.finer_reason or _CONDITION_REASONS.get(self.cause, PENDING_EVALUATION)

    def still_true(self, latest: "PendingReason") -> bool:
        """A shortage that goes on needs no new sentence because a second one has joined it."""
        return self == latest or (self.cause is latest.cause and bool(self.short) and self.short <= latest.short)


NOT_TRIED = PendingReason(Cause.NOT_TRIED, "")
CHECKS_PENDING = PendingReason(Cause.ADMISSION_CHECKS, "Quota is reserved, and admission checks are not ready yet")
CHECKS_FAILED = PendingReason(Cause.ADMISSION_CHECKS, "An admission check is in state Retry or Rejected")
DEACTIVATED = PendingReason(Cause.DEACTIVATED, "The workload is deactivated. Set spec.active to true to queue it again")
ON_HOLD = PendingReason(Cause.ON_HOLD, "The workload's owner wants no pods for now")
AWAITING_REPLACEMENTS = PendingReason(Cause.ON_HOLD, "Waiting for the missing pods of its group to be created again")
PODS_NOT_READY = PendingReason(Cause.PODS_NOT_READY, "Waiting until the pods of every admitted workload are ready")
NODES_UNKNOWN = PendingReason(Cause.NO_PLACEMENT, "Waiting until the operator has read the Nodes and their Pods")
HELD_IN_COHORT = PendingReason(
    Cause.HELD_FOR_ANOTHER, "The free quota is held for a workload that is ahead in the cohort"
)


def stored(record: records.Workload) -> PendingReason | None:
    """Its cause is NOT_TRIED after an eviction, and where the reason is not one of ours."""
    reserved = record.condition(conditions.QUOTA_RESERVED)
    if reserved is None or reserved.status == "True" or not reserved.message:
        return None
    named = record.pending_cause
    return PendingReason(next((cause for cause in Cause if cause == named), Cause.NOT_TRIED), reserved.message)


def short_of(queue: str, pairs: frozenset[FlavorResource]) -> PendingReason:
    message = f"ClusterQueue {queue} has too little unused quota: {_listed(pairs)}"
    return PendingReason(Cause.INSUFFICIENT_QUOTA, message, pairs)


def reserved(wanted: frozenset[FlavorResource], short: set[FlavorResource]) -> PendingReason:
    """If it is short of no quota that it wants, then the nodes are what is reserved."""
    flavors = " and ".join(sorted({flavor for flavor, _ in wanted}))
    what = f"{_listed(wanted & short)} that it needs is" if wanted & short else f"free nodes of flavor {flavors} are"
    message = f"The {what} reserved for an earlier workload, and this one may not end before that starts"
    return PendingReason(Cause.HELD_FOR_ANOTHER, message, wanted & short)


def no_room(where: str, levels: list[str], shortage: PendingReason) -> PendingReason:
    within = f" within one {' and one '.join(levels)}" if levels else ""
    message = f"The nodes of {where} have too little room for its pods{within}"
    return PendingReason(Cause.NO_PLACEMENT, f"{message}. {shortage.message}" if shortage.short else message)


SELECTS_TOO_MANY = PendingReason(
    Cause.NO_PLACEMENT, f"Its pod affinity terms and spread constraints select more than {limits.PODS_SELECTED:,} Pods"
)
NO_NODE = "No node of"


def no_nodes(where: str) -> PendingReason:
    return PendingReason(Cause.NO_PLACEMENT, f"{NO_NODE} {where} is Ready and schedulable")


def protected(shortage: PendingReason) -> PendingReason:
    return PendingReason(
        shortage.cause, f"{shortage.message}. Workloads that it may preempt are within their minimum run time"
    )


def loop_guarded(shortage: PendingReason) -> PendingReason:
    why = "To end a chain of evictions, it preempts no more until a workload of the cohort arrives, ends or is edited"
    return PendingReason(shortage.cause, f"{shortage.message}. {why}")


def at_a_gate(shortage: PendingReason) -> PendingReason:
    why = "It could preempt, and waits for its turn to: a preemption gate is closed"
    return PendingReason(shortage.cause, f"{shortage.message}. {why}", at_a_gate=True)


def never_fits(queue: str, why: str) -> PendingReason:
    return PendingReason(Cause.NEVER_FITS, f"Can never fit in ClusterQueue {queue} as it is set up: {why}")


def no_flavor_matches(queue: str, why: str) -> PendingReason:
    return PendingReason(Cause.NEVER_FITS, never_fits(queue, why).message, finer_reason="NoMatchingFlavor")


def behind_head(queue: str) -> PendingReason:
    message = f"Behind a blocked workload at the head of ClusterQueue {queue}, which is StrictFIFO"
    return PendingReason(Cause.BEHIND_BLOCKED_HEAD, message)


def preempting(victims: list[str], elsewhere: int = 0) -> PendingReason:
    """Those in other namespaces are only counted, since the workload's owner may have no right to know their names."""
    shown = 5
    more = f"{len(victims) - shown} more" if len(victims) > shown else ""
    others = f"{elsewhere} in other namespaces" if elsewhere else ""
    who = " and ".join(filter(None, (", ".join(victims[:shown]), more, others)))
    return PendingReason(Cause.PREEMPTING, f"Waiting for preempted workloads to stop: {who}")


def _listed(pairs: frozenset[FlavorResource]) -> str:
    by_flavor: dict[str, list[str]] = {}
    for flavor, resource in sorted(pairs):
        by_flavor.setdefault(flavor, []).append(resource)
    return "; ".join(f"{' and '.join(resources)} in flavor {flavor}" for flavor, resources in by_flavor.items())
