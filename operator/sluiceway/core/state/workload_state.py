"""All that the manager knows about one workload: what is stored, and what it has decided since."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from sluiceway.api import conditions, models, names, records
from sluiceway.core import writes
from sluiceway.core.inputs import job_report
from sluiceway.core.pending_reasons import PendingReason
from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.requests import charges
from sluiceway.core.requests.workload_requests import WorkloadRequests
from sluiceway.core.state import pending_queue, totals
from sluiceway.core.topology.claims import Claim
from sluiceway.core.topology.placing import Placed
from sluiceway.core.usage.ledger import Holder


@dataclass(frozen=True, slots=True)
class Preemption:
    """An eviction that is decided, and not yet known to be stored."""

    reason: str
    message: str
    by_queue: str
    by_uid: str
    by_priority: int
    by_name: str | None  # only within one namespace


@dataclass(frozen=True, slots=True)
class Refusal:
    """The API server refused the last write for a reason that a resend would not change."""

    message: str
    count: int
    until: float


class Return(NamedTuple):
    """The quota and the new place that are kept for a victim which is only moved."""

    queue: str
    usage: Usage
    placed: Placed


@dataclass(eq=False, slots=True)
class HeldQuota:
    """Quota set aside for a preemptor while its victims stop."""

    workload: WorkloadState
    queue: str
    counts: tuple[int, ...]
    flavors: list[dict[str, str]]
    usage: Usage
    victims: dict[str, WorkloadState]
    placed: Placed | None = None  # the place on nodes that is held with it
    victim_keys: set[str] = field(default_factory=set)  # of those that have stopped, too
    returns: dict[str, Return] = field(default_factory=dict)  # by the UID of a victim, until it has stopped
    whole: Usage = field(default_factory=dict)  # `usage`, with what is set aside for it
    on_own_nodes: bool = False  # those that are set aside for it


@dataclass(frozen=True, slots=True)
class SecondPass:
    """A change to the place of a workload that holds quota, decided and not yet known to be stored."""

    of: models.Admission
    admission: models.Admission
    spreads: dict[str, dict[str, int]] = field(default_factory=dict)
    eviction: str = ""  # why it must go instead
    back_off: float = 0.0  # seconds for which it then stays out of its queue


class Metered(NamedTuple):
    """What the ledger has been told that a workload holds."""

    holder: Holder
    usage: Usage
    start: int  # of the run


class Standing(NamedTuple):
    """Where a waiting workload stands in the order, beside its priority."""

    boost: int
    idle_only: str = ""  # why it may use only quota that no other workload takes
    until: float = math.inf
    by_size: bool = False  # smaller workloads go before it
    level: int = 0  # of the heads of several queues that have one priority, the lowest goes first

    def applied_to(self, order: pending_queue.Order) -> pending_queue.Order:
        return (order[0] - self.boost, order[1], order[2]) if self.boost else order


UNMOVED = Standing(0)


@dataclass(eq=False, slots=True)
class WorkloadState:
    record: records.Workload
    uid: str = field(init=False)
    order: pending_queue.Order = (0, 0.0, "")
    requests: WorkloadRequests | None = None  # None unless it waits
    counted: totals.Counted | None = None
    charge: charges.Charge | None = None
    equivalence_class: pending_queue.EquivalenceClass[WorkloadState] | None = field(default=None, repr=False)
    pending_reason: PendingReason | None = None
    assumed: charges.AssumedAdmission | None = None
    held_quota: HeldQuota | None = field(default=None, repr=False)  # as a preemptor
    displaced_by: HeldQuota | None = field(default=None, repr=False)  # as a victim
    claim: Claim | None = field(default=None, repr=False)  # on nodes
    second_pass: SecondPass | None = None
    preemption: Preemption | None = None
    revoked: bool = False  # somebody else admitted it beyond quota
    handing_over: bool = False  # a slice whose replacement is admitted, so that evicting it would free nothing
    outgrown_template: str = ""  # a ResourceClaimTemplate that now claims more than its admission pays for
    new_priority: int | None = None  # its priority class was edited
    report: job_report.JobReport | None = None
    stopped: bool = False  # its job was reported stopped after the eviction
    writing: writes.Write | None = None
    refusal: Refusal | None = None
    had_controls: bool = False  # when it was last updated, so that the others cost `awaiting` and `sweeps` nothing
    tries_elsewhere: bool = False  # through variants, so it keeps its place in a sweep. Known only if it had controls
    outdated: bool = False  # it is in the backlog of updates
    expired: bool = False  # retention has deleted it, or its job
    standing: Standing = UNMOVED
    vacated: bool = False  # it is being deleted and nothing runs on it, so only the ledger or the history needs it
    learnt_from: bool = False  # its run time is among the past ones of its queue
    metered: Metered | None = None
    metered_until: int = 0  # the ledger has been told of all that it used before this time

    def __post_init__(self) -> None:
        self.uid = self.record.uid

    @property
    def local_key(self) -> str:
        return f"{self.record.namespace}/{self.record.queue_name}"

    @property
    def evicted(self) -> bool:
        """Whether the quota that it holds is on its way back."""
        return self.preemption is not None or (
            self.assumed is None and self.record.is_true(conditions.EVICTED) is not None
        )

    @property
    def leaving(self) -> bool:
        """Whether it is evicted, or only the Pods of a job that has ended or was deleted keep its quota."""
        record = self.record
        orphaned = not record.owners and names.JOB_UID in record.labels
        return self.evicted or record.deleting or orphaned or names.JOB_ENDED in record.annotations

    @property
    def sending(self) -> bool:
        """Whether a write may yet land: one is in flight, and the version that it depends on still stands."""
        return self.writing is not None and self.writing.version == self.record.version
