"""The live state of ClusterQueues, Cohorts and LocalQueues.

Each exists for as long as anything refers to its name, with or without an object, so objects may come in any order.
"""

from __future__ import annotations

import weakref
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from sluiceway.api import models
from sluiceway.core import pending_reasons
from sluiceway.core.inputs import specs
from sluiceway.core.quota import quota_tree
from sluiceway.core.requests import workload_requests
from sluiceway.core.state import local_queue_usage, pending_queue, totals, workload_state

if TYPE_CHECKING:
    from sluiceway.core.flavors import usable_flavors
    from sluiceway.core.state import cohort_trees


class Inactive(NamedTuple):
    reason: str
    message: str


class Member(quota_tree.Node):
    """A node together with the cohort that it names. `parent` is the same cohort, unless its tree has a fault."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.named_cohort: Cohort | None = None
        self.tree: cohort_trees.CohortTree | None = None  # None between an edit and the next `Forest.settle`


class Cohort(Member):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.model: models.Cohort | None = None
        self.problem = ""
        self.members: dict[Member, None] = {}


@dataclass(slots=True)
class PriorityLevel:
    """The workloads of one priority that hold quota in a queue."""

    workloads: dict[str, workload_state.WorkloadState] = field(default_factory=dict)
    usage: quota_tree.Usage = field(default_factory=dict)


class ClusterQueueState(Member):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.model: models.ClusterQueue | None = None
        self.spec = models.ClusterQueueSpec()
        self.inactive: Inactive | None = None
        self.groups: tuple[specs.ResourceGroup, ...] = ()
        self.flavors: dict[str, models.ResourceFlavorSpec] = {}
        self.checks: dict[str, frozenset[str]] = {}  # each admission check, and the flavors that it applies to
        self.policy = specs.NO_POLICY
        self.policy_problem = ""
        self.orders_by_usage = False
        self.local_queues: dict[str, LocalQueueState] = {}
        self.pending = pending_queue.PendingQueue()
        self.held_quota: dict[str, workload_state.HeldQuota] = {}
        self.resuming: dict[
            str, workload_state.WorkloadState
        ] = {}  # preemptors whose hold was lost to a restart or an edit
        self.by_priority: dict[int, PriorityLevel] = {}
        self.totals = totals.Totals()
        self.usable_flavors: weakref.WeakKeyDictionary[
            workload_requests.WorkloadRequests, usable_flavors.UsableFlavors
        ] = weakref.WeakKeyDictionary()
        self.timed = False  # run-time limits tell its workloads apart, since some queue of its tree backfills
        self.preemption_skips = 0  # in its latest round

    @property
    def strict(self) -> bool:
        """Whether a blocked head stops the line. With backfill, its reservation does that job instead."""
        return self.spec.queueing_strategy == "StrictFIFO" and self.policy.reserve_after is None

    @property
    def has_lanes(self) -> bool:
        return self.orders_by_usage or self.policy.local_limit is not None

    @property
    def halted(self) -> pending_reasons.PendingReason | None:
        """Why nothing in this queue can be admitted, if so."""
        if self.model is None:
            return pending_reasons.PendingReason(
                pending_reasons.Cause.NO_QUEUE, f"ClusterQueue {self.name} does not exist"
            )
        why = self.inactive or (self.tree.fault if self.tree else None)
        return (
            pending_reasons.PendingReason(
                pending_reasons.Cause.QUEUE_INACTIVE, f"ClusterQueue {self.name} admits nothing: {why.message}"
            )
            if why
            else None
        )

    def holders(self) -> list[workload_state.WorkloadState]:
        return [workload for tier in self.by_priority.values() for workload in tier.workloads.values()]

    def active_pending(self, local: str | None = None) -> int:
        """How many pending workloads are active, in all or of one LocalQueue. The rest are inadmissible."""
        if self.halted:
            return 0
        if local is None:
            return sum(self.pending.active.values()) + len(self.held_quota)
        holding = sum(
            1 for held in self.held_quota.values() if held.workload.counted and held.workload.counted.local == local
        )
        return self.pending.active.get(local, 0) + holding


class LocalQueueState:
    def __init__(self, namespace: str, name: str) -> None:
        self.namespace, self.name, self.key = namespace, name, f"{namespace}/{name}"
        self.model: models.LocalQueue | None = None
        self.problem = ""
        self.queue: ClusterQueueState | None = None
        self.weight = 1.0
        self.workloads: dict[str, workload_state.WorkloadState] = {}
        self.totals = totals.Totals()
        self.history = local_queue_usage.UsageHistory()

    @property
    def stop_policy(self) -> str:
        if self.model is None:
            return "Hold"
        policy = self.model.spec.stop_policy
        return "Hold" if policy == "None" and (self.model.metadata.deletion_timestamp or self.problem) else policy

    def active_pending(self) -> int:
        return self.queue.active_pending(self.key) if self.queue else 0
