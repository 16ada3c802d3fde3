"""Cohort trees. Trees share no quota, so each is scheduled on its own, and an edit rebuilds only its own tree."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from sluiceway.api import limits
from sluiceway.core.quota import quota_tree
from sluiceway.core.state import loop_guard, queues, workload_state

if TYPE_CHECKING:
    from sluiceway.core.flavors import flavor_assignment
    from sluiceway.core.policy import backfill

_TOO_DEEP = queues.Inactive(
    "CohortTooDeep", f"its cohorts are more than {limits.COHORT_LEVELS} levels deep through their parentName"
)


class CohortTree:
    def __init__(self, members: list[queues.Member], fault: queues.Inactive | None) -> None:
        self.members = members  # parents before children
        self.root = members[0]
        self.queues = [member for member in members if isinstance(member, queues.ClusterQueueState)]
        self.fault = fault  # why its members share nothing and admit nothing
        self.other_part: CohortTree | None = None  # of a tree that is cut in two for its depth
        # `actual` is what is held now. `planned` is the same once victims have stopped and their preemptors started.
        # An admission must fit both: that is how freed quota goes to whom it was freed for.
        self.actual = quota_tree.new_book()
        self.planned = quota_tree.new_book()
        self.held_quota: dict[str, workload_state.HeldQuota] = {}
        self.loop_guard = loop_guard.LoopGuard()
        self.backfilling = [queue for queue in self.queues if queue.policy.reserve_after is not None]
        self.backfill_slots: list[backfill.BackfillSlot] = []
        self.reservations_stale = True
        # The state of the pass in progress.
        self.freed = False
        self.sweep_due = False  # quota was freed, and the parked workloads have not been woken yet
        self.dirty_queues: dict[queues.ClusterQueueState, None] = {}  # queues that may have a head to try
        self.scans: dict[str, flavor_assignment.Scan] = {}
        self.tried: set[Hashable] = set()  # attempts made since anything last changed
        self.unexplained: dict[queues.ClusterQueueState, None] = {}

        included = set(members)
        for member in members:
            member.tree = self
            member.parent = None if fault else member.named_cohort
            below = member.members if isinstance(member, queues.Cohort) and not fault else ()
            member.children = [child for child in below if child in included]
        for member in reversed(members):
            quota_tree.total_up(member)
        for member in members:
            quota_tree.cap_down(member)
        for queue in self.queues:
            queue.usable_flavors.clear()
            quota_tree.add(self.actual, queue, queue.totals.reserved_usage)
            quota_tree.add(self.planned, queue, queue.totals.reserved_usage)


class Forest:
    def __init__(self) -> None:
        self.queues: dict[str, queues.ClusterQueueState] = {}
        self.cohorts: dict[str, queues.Cohort] = {}
        self.loose: dict[queues.Member, None] = {}

    def queue(self, name: str) -> queues.ClusterQueueState:
        if name not in self.queues:
            self.queues[name] = queues.ClusterQueueState(name)
            self.loose[self.queues[name]] = None
        return self.queues[name]

    def cohort(self, name: str) -> queues.Cohort:
        if name not in self.cohorts:
            self.cohorts[name] = queues.Cohort(name)
            self.loose[self.cohorts[name]] = None
        return self.cohorts[name]

    def relink(self, member: queues.Member, cohort_name: str | None) -> list[CohortTree]:
        """Put a member under a cohort, or under none. Returns the trees that the next `settle` will replace."""
        retired = self._loosen(member)
        if member.named_cohort:
            del member.named_cohort.members[member]
        member.named_cohort = self.cohort(cohort_name) if cohort_name else None
        if member.named_cohort:
            retired += self._loosen(member.named_cohort)
            member.named_cohort.members[member] = None
        return retired

    def settle(self) -> list[CohortTree]:
        loose, self.loose = self.loose, {}
        for member in loose:
            if isinstance(member, queues.Cohort) and member.model is None and not member.members:
                del self.cohorts[member.name]
        kept = (
            member for member in loose if isinstance(member, queues.ClusterQueueState) or member.name in self.cohorts
        )
        return [tree for member in kept if member.tree is None for tree in _grow(member)]

    def discard_if_unused(self, queue: queues.ClusterQueueState) -> None:
        if queue.model is None and not queue.local_queues and not queue.totals.workloads:
            self.queues.pop(queue.name, None)
            self.loose.pop(queue, None)

    def _loosen(self, member: queues.Member) -> list[CohortTree]:
        trees = [tree for tree in (member.tree, member.tree and member.tree.other_part) if tree]
        for tree in trees:
            for each in tree.members:
                each.tree = None
                self.loose[each] = None
        return trees


def _grow(member: queues.Member) -> list[CohortTree]:
    path = {member: None}
    while member.named_cohort and member.named_cohort not in path:
        member = member.named_cohort
        path[member] = None
    cycle = None
    if member.named_cohort:
        names = [each.name for each in list(path)[list(path).index(member.named_cohort) :]]
        listed = ", ".join(sorted(names)[: limits.COHORT_LEVELS])
        cycle = queues.Inactive("CohortCycle", f"its cohorts form a cycle through their parentName ({listed})")
    members, levels = [member], {member: 1}  # a ClusterQueue is at the level of its cohort
    for each in members:
        if isinstance(each, queues.Cohort):
            below = sorted((child for child in each.members if child is not member), key=lambda child: child.name)
            levels |= {child: levels[each] + isinstance(child, queues.Cohort) for child in below}
            members += below
    too_deep = [each for each in members if levels[each] > limits.COHORT_LEVELS]
    if cycle or not too_deep:
        return [CohortTree(members, cycle)]
    upper = CohortTree([each for each in members if levels[each] <= limits.COHORT_LEVELS], None)
    lower = CohortTree(too_deep, _TOO_DEEP)
    upper.other_part, lower.other_part = lower, upper
    return [upper, lower]
