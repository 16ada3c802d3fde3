"""The live state of ClusterQueues, Cohorts and LocalQueues, and of the trees that they form.

Each exists for as long as anything refers to its name, with or without an object, so objects may come in any order.
"""

from __future__ import annotations

import math
import weakref
from typing import Any, NamedTuple

from sluiceway.api import config, models, slices
from sluiceway.core.inputs import specs
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.quota import quota_tree, tree_usage
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.requests.group_requests import UsableFlavors
from sluiceway.core.requests.workload_requests import WorkloadRequests
from sluiceway.core.state import (
    backfill_state,
    borrowers,
    commitments,
    cycle_state,
    effort,
    large_trees,
    local_queue_usage,
    loop_guard,
    pending_queue,
    ranking,
    totals,
    wakeup_index,
)
from sluiceway.core.state.workload_state import HeldQuota, WorkloadState
from sluiceway.core.topology.domains import Layout
from sluiceway.core.topology.inventory import Inventory
from sluiceway.core.usage.ledger import Ledger


class Inactive(NamedTuple):
    reason: str
    message: str


class Member(quota_tree.Node):
    """A node together with the cohort that it names. `parent` is the same cohort, unless its tree has a fault."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.named_cohort: Cohort | None = None
        self.tree: CohortTree | None = None  # None between an edit and the next `Forest.settle`


class Cohort(Member):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.model: models.Cohort | None = None
        self.problem = ""
        self.members: dict[Member, None] = {}


class ClusterQueueState(Member):
    def __init__(self, name: str, settings: config.Configuration, nodes: Inventory, ledger: Ledger | None) -> None:
        super().__init__(name)
        self.nodes, self.ledger = nodes, ledger
        self._usage_settings = settings.admission_fair_sharing
        self.ignores_uncovered = settings.resources.quota_check_strategy == "IgnoreUndeclared"
        self.model: models.ClusterQueue | None = None
        self.spec = models.ClusterQueueSpec()
        self.inactive: Inactive | None = None
        self.groups: tuple[specs.ResourceGroup, ...] = ()
        self.flavors: dict[str, models.ResourceFlavorSpec] = {}
        self.layouts: dict[str, Layout] = {}  # of the flavors that have a Topology
        self.delayed_flavors: set[str] = set()  # those of them on which pods are placed only after the checks
        self.checks: dict[str, frozenset[str]] = {}  # each admission check, and the flavors that it applies to
        self.policy = specs.NO_POLICY
        self.policy_problem = ""
        self.orders_by_usage = False
        self.local_queues: dict[str, LocalQueueState] = {}
        self.pending = pending_queue.PendingQueue[WorkloadState]()
        self.held_quota: dict[str, HeldQuota] = {}
        self.resuming: dict[str, WorkloadState] = {}  # preemptors whose held quota was lost to a restart or an edit
        self.reserving: dict[str, WorkloadState] = {}
        self.held_by_priority: borrowers.ByPriority = {}
        self.totals = totals.Totals()
        self.usable_flavors = weakref.WeakKeyDictionary[WorkloadRequests, UsableFlavors]()
        self.timed = False  # run-time limits tell its workloads apart, since some queue of its tree backfills
        self.retry_all = False  # at the next edit of its tree, since what is known of its workloads may not hold
        self.preemption_skips = 0  # in its latest cycle
        self.by_user: dict[str, totals.Totals] = {}  # of those that hold quota, where the policy needs it
        self.commitments = commitments.Commitments()
        self.over_budget: dict[str, WorkloadState] = {}  # pending ones that may use only idle quota
        self.low_budgets: dict[tuple[str, str], bool] = {}  # by name and subject, and whether it is spent
        self.budgets_reviewed_on = -1

    @property
    def flavor_names(self) -> list[str]:
        return [flavor.name for group in self.spec.resource_groups for flavor in group.flavors]

    @property
    def strict(self) -> bool:
        """Whether a blocked head stops those behind it. With backfill, its slot does that job instead."""
        return self.spec.queueing_strategy == "StrictFIFO" and self.policy.reserve_after is None

    @property
    def has_sub_queues(self) -> bool:
        return self.orders_by_usage or self.policy.local_limit is not None

    @property
    def halted(self) -> PendingReason | None:
        """Why nothing in this queue can be admitted, if so."""
        if self.model is None:
            return PendingReason(Cause.NO_QUEUE, f"ClusterQueue {self.name} does not exist")
        why = self.inactive or (self.tree.fault if self.tree else None)
        return why and PendingReason(Cause.QUEUE_INACTIVE, f"ClusterQueue {self.name} admits nothing: {why.message}")

    def recent_usage(self, local_key: str) -> float:
        """A LocalQueue's usage under admission fair sharing."""
        settings, local = self._usage_settings, self.local_queues.get(local_key)
        return local.history.usage(settings, local.totals, local.weight) if settings and local else 0.0

    def smallest_charge(self) -> Usage:
        """No workload holds less of anything. Among very many it is not worth finding out, and nothing is said."""
        held = (
            [each.charge.usage for each in self.reserving.values() if each.charge] if len(self.reserving) < 200 else []
        )
        return {pair: min([usage.get(pair, 0) for usage in held]) for pair in held[0]} if held else {}

    def protected_until(self, workload: WorkloadState) -> float:
        """The end of its minimum run time, before which it is not preempted."""
        admitted_at = workload.charge.admitted_at if workload.charge and self.policy.min_run else None
        return (
            0.0
            if admitted_at is None
            else admitted_at - slices.inherited_seconds(workload.record) + self.policy.min_run
        )

    def active_pending(self, local: str | None = None) -> int:
        """How many pending workloads are active, in all or of one LocalQueue. The rest are inadmissible."""
        if self.halted:
            return 0
        if local is None:
            return sum(self.pending.active.values()) + len(self.held_quota)
        holding = sum(held.workload.local_key == local for held in self.held_quota.values())
        return self.pending.active.get(local, 0) + holding


class LocalQueueState:
    def __init__(self, namespace: str, name: str) -> None:
        self.namespace, self.name, self.key = namespace, name, f"{namespace}/{name}"
        self.model: models.LocalQueue | None = None
        self.problem = ""
        self.queue: ClusterQueueState | None = None
        self.weight = 1.0
        self.workloads: dict[str, WorkloadState] = {}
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


class CohortTree:
    """Trees share no quota, so each is scheduled on its own. An edit to any member replaces the whole tree."""

    def __init__(
        self, members: list[Member], fault: Inactive | None, fair_sharing: tuple[str, ...] | None, spent: effort.Effort
    ) -> None:
        self.members, self.root = members, members[0]  # parents before children
        self.queues = [member for member in members if isinstance(member, ClusterQueueState)]
        self.by_name = {queue.name: queue for queue in self.queues}
        self.ordered_by_usage = [queue for queue in self.queues if queue.orders_by_usage]
        self.with_past = [queue for queue in self.queues if queue.policy.past_borrowing]
        self.past_due = -math.inf if self.with_past else math.inf  # when their past borrowing is next worked out
        self.fault = fault  # why its members share nothing and admit nothing
        self.other_part: CohortTree | None = None  # of a tree that is cut in two for its depth
        self.fair_sharing, self.effort = fair_sharing, spent
        # `actual` is what is held now. `planned` is the same once victims have stopped and their preemptors started.
        # An admission must fit both: that is how freed quota goes to whom it was freed for.
        self.actual, self.planned = tree_usage.TreeUsage(), tree_usage.TreeUsage()
        self.held_quota: dict[str, HeldQuota] = {}
        self.loop_guard = loop_guard.LoopGuard()
        self.cycle = cycle_state.CycleState[ClusterQueueState]()
        backfills = any(queue.policy.reserve_after is not None for queue in self.queues)
        self.backfill = backfill_state.BackfillState() if backfills else None
        # Indexes. Each is brought up to date only when it is read.
        self.with_pending = {queue: None for queue in self.queues if queue.pending.sub_queues}
        self.wakeups = wakeup_index.WakeupIndex()
        self.victim_rankings: dict[tuple[quota_tree.Node, FlavorResource], ranking.Ranking[Any, Any]] = {}
        self._borrowers = borrowers.Borrowers(large_trees.TOLERATED_PERCENT if self.is_large else 0)
        self._moved: dict[ClusterQueueState, None] = {}

    @property
    def is_large(self) -> bool:
        return len(self.queues) > large_trees.FEW_QUEUES

    @property
    def borrowers(self) -> borrowers.Borrowers:
        if self._moved:
            for queue in self._moved:
                smallest = queue.smallest_charge() if self.fair_sharing else None
                self._borrowers.update(self.planned, queue, queue.held_by_priority, smallest)
            self._moved.clear()
        return self._borrowers

    def plan(self, queue: ClusterQueueState, usage: Usage, sign: int) -> None:
        """The one way in which the planned usage changes."""
        self.planned.add(queue, usage, sign)
        self._moved[queue] = self.wakeups.stale[queue] = None

    def note_changed(self, workload: WorkloadState) -> None:
        """Its quota came or went, or the time at which it ends has moved."""
        if self.backfill:
            self.backfill.changed_workloads[workload] = None
            # A standby makes no forecasts, and workloads that are gone must not pile up there.
            if workload.charge is None and workload not in self.backfill.by_age.keys:
                del self.backfill.changed_workloads[workload]
