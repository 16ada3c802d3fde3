"""The live state of ClusterQueues, Cohorts and LocalQueues, and of the trees that they form.

Each exists for as long as anything refers to its name, with or without an object, so objects may come in any order.
"""

from __future__ import annotations

import itertools
import operator
import weakref
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

from sluiceway.api import config, models
from sluiceway.core import caps
from sluiceway.core.inputs import policy_specs, specs
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.quota import quota_tree, tree_usage
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.requests.group_requests import UsableFlavors
from sluiceway.core.requests.workload_requests import WorkloadRequests
from sluiceway.core.state import (
    borrowers,
    cycle_state,
    effort,
    local_queue_usage,
    loop_guard,
    past_run_times,
    pending_queue,
    ranking,
    totals,
    wakeup_index,
)
from sluiceway.core.state.access import Access
from sluiceway.core.state.rule import Rule
from sluiceway.core.state.workload_state import HeldQuota, WorkloadState
from sluiceway.core.topology.domains import Layout
from sluiceway.core.topology.inventory import Inventory
from sluiceway.core.usage.ledger import Ledger

_Kind = TypeVar("_Kind")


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
        self.policy = policy_specs.NO_POLICY
        self.own_rules: tuple[QueueRule, ...] = ()
        self.rules: tuple[QueueRule, ...] = ()  # those, and the ones of its tree
        self.strict = False  # whether a blocked head stops those behind it
        self.policy_problem = ""
        self.set_aside: Usage = {}  # the most that any of its workloads can have beyond its cap
        self.orders_by_usage = False
        self.local_queues: dict[str, LocalQueueState] = {}
        self.pending = pending_queue.PendingQueue[WorkloadState]()
        self.held_quota: dict[str, HeldQuota] = {}
        self.resuming: dict[str, WorkloadState] = {}  # preemptors whose held quota was lost to a restart or an edit
        self.just_stopped: dict[str, WorkloadState] = {}  # evicted ones that have not been tried since
        self.reserving: dict[str, WorkloadState] = {}
        self.held_by_priority: borrowers.ByPriority = {}
        self.past_run_times = past_run_times.PastRunTimes()
        self.totals = totals.Totals()
        self.usable_flavors = weakref.WeakKeyDictionary[WorkloadRequests, UsableFlavors]()
        self.retry_all = False  # at the next edit of its tree, since what is known of its workloads may not hold
        self.preemption_skips = 0  # in its latest round

    @property
    def flavor_names(self) -> list[str]:
        return [flavor.name for group in self.spec.resource_groups for flavor in group.flavors]

    @property
    def halted(self) -> PendingReason | None:
        """Why nothing in this queue can be admitted, if so."""
        if self.model is None:
            return PendingReason(Cause.NO_QUEUE, f"ClusterQueue {self.name} does not exist")
        why = self.inactive or (self.tree.fault if self.tree else None)
        return why and PendingReason(Cause.QUEUE_INACTIVE, f"ClusterQueue {self.name} admits nothing: {why.message}")

    def rule(self, kind: type[_Kind]) -> _Kind | None:
        return next((rule for rule in self.rules if isinstance(rule, kind)), None)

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

    def active_pending(self, local: str | None = None) -> int:
        """How many pending workloads are active, in all or of one LocalQueue. The rest are inadmissible."""
        if self.halted:
            return 0
        preemptors = [held.workload for held in self.held_quota.values() if _is_pending(held.workload)]
        if local is None:
            return sum(self.pending.active.values()) + len(preemptors)
        return self.pending.active.get(local, 0) + sum(workload.local_key == local for workload in preemptors)

    def active_uids(self) -> Iterator[str]:
        """Of the workloads that `active_pending` counts, and of such variants."""
        if self.halted:
            return iter(())
        classes = (eq_class for lane in self.pending.lanes.values() for eq_class in lane.classes.values())
        members = itertools.chain.from_iterable(eq_class.members for eq_class in classes if eq_class.shown_active)
        return itertools.chain(self.held_quota, map(operator.attrgetter("uid"), members))


def _is_pending(workload: WorkloadState) -> bool:
    return workload.counted is not None and workload.counted.pending


QueueRule = Rule[ClusterQueueState]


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
        self, members: list[Member], fault: Inactive | None, settings: config.Configuration, spent: effort.Effort
    ) -> None:
        self.members = members  # parents before children
        self.root = members[0]
        self.queues = [member for member in members if isinstance(member, ClusterQueueState)]
        self.by_name = {queue.name: queue for queue in self.queues}
        self.ordered_by_usage = [queue for queue in self.queues if queue.orders_by_usage]
        self.strict_queues = [queue for queue in self.queues if queue.strict]
        self.cohorts = [member for member in members if isinstance(member, Cohort) and not fault]
        self.cohorts_below: dict[quota_tree.Node, list[Cohort]] = {}
        for cohort in self.cohorts:
            if cohort.named_cohort:
                self.cohorts_below.setdefault(cohort.named_cohort, []).append(cohort)
        self.uses_nodes = any(queue.layouts for queue in self.queues)
        self.weighs_losses = any(queue.policy.resumable for queue in self.queues)
        self.pools_users = any(queue.policy.pools_users for queue in self.queues)
        self.fault = fault  # why its members share nothing and admit nothing
        self.other_part: CohortTree | None = None  # of a tree that is cut in two for its depth
        self.fair_sharing = settings.fair_sharing.preemption_strategies if settings.fair_sharing else None
        self.stop_within = settings.sluiceway.preempted_pods_stop_within
        self.effort = spent
        self.rules: tuple[QueueRule, ...] = ()  # those that concern all of its queues
        self.set_aside: QueueRule | None = None  # the one of those that sets capacity aside
        self.margins: tuple[int, ...] = (0,)  # all that its members can have, the smallest first
        # `actual` is what is held now. `planned` is the same once victims have stopped and their preemptors started.
        # An admission must fit both: that is how freed quota goes to whom it was freed for.
        self.actual = tree_usage.TreeUsage()
        self.planned = tree_usage.TreeUsage()
        self.held_quota: dict[str, HeldQuota] = {}
        self.loop_guard = loop_guard.LoopGuard()
        self.cycle = cycle_state.CycleState[ClusterQueueState]()
        # Indexes. Each is brought up to date only when it is read.
        self.with_pending = {queue: None for queue in self.queues if queue.pending.lanes}
        self.wakeups = wakeup_index.WakeupIndex()
        self.victim_rankings: dict[tuple[quota_tree.Node, FlavorResource], ranking.Ranking[Any, Any]] = {}
        self._borrowers = borrowers.Borrowers()
        self._moved: dict[ClusterQueueState, None] = {}

    @property
    def is_large(self) -> bool:
        return len(self.queues) > caps.FEW_QUEUES

    @property
    def borrowers(self) -> borrowers.Borrowers:
        if self._moved:
            for queue in self._moved:
                smallest = queue.smallest_charge() if self.fair_sharing else None
                self._borrowers.update(self.planned, queue, queue.held_by_priority, smallest)
            self._moved.clear()
        return self._borrowers

    def access(self, queue: ClusterQueueState, workload: WorkloadState, now: float) -> Access | None:
        return self.set_aside.access(queue, workload, now) if self.set_aside else None

    def plan(self, queue: ClusterQueueState, usage: Usage, sign: int) -> None:
        """The one way in which the planned usage changes."""
        self.planned.add(queue, usage, sign)
        self.share_moved(queue)

    def share_moved(self, queue: ClusterQueueState) -> None:
        self._moved[queue] = None
        self.wakeups.stale[queue] = None
        self.cycle.version += 1
        self.cycle.inputs += 1
