"""One head's attempt: the flavors it would get and the workloads it would evict. A nomination changes nothing."""

import bisect
import functools
import math
from collections.abc import Iterable

from sluiceway.core import pending_reasons
from sluiceway.core.flavors import flavor_assignment, usable_flavors
from sluiceway.core.flavors.flavor_assignment import Assignment, FlavorFit, Mode
from sluiceway.core.pending import upper_bound
from sluiceway.core.pending_reasons import PendingReason
from sluiceway.core.policy import backfill, budgets, limits
from sluiceway.core.preemption import candidates, classic, fair_sharing
from sluiceway.core.preemption.candidates import Victim
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.quota.tree_usage import TreeUsage
from sluiceway.core.scheduler.node_fit import NodeFit
from sluiceway.core.state import large_trees
from sluiceway.core.state.cycle_state import FlavorScan
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import HeldQuota, WorkloadState
from sluiceway.core.topology.hosts import Footprint
from sluiceway.core.topology.placing import Placed, Problem

# Past this many steps, a nomination stops comparing flavors and sizes by their victims, and takes one that may do.
THOROUGH_STEPS = 2500


class Nomination:
    def __init__(self, queue: ClusterQueueState, workload: WorkloadState, now: float) -> None:
        assert workload.requests is not None and queue.tree is not None
        self.tree, self.queue, self.workload, self.requests, self.now = (
            queue.tree,
            queue,
            workload,
            workload.requests,
            now,
        )
        self.usable = usable_flavors.of(queue, self.requests)
        self.slots = backfill.binding(queue, workload, now) if self.tree.backfill else []
        self.nodes = NodeFit(queue, workload, self.usable, self.slots) if self.usable.demands else None
        self.assignment = Assignment(self.requests.counts, [], mode=Mode.NO_FIT)
        self.victims: list[Victim] = []
        self.obstacle: PendingReason | None = None  # something other than quota that stops it
        self.steps_aside = False  # the obstacle is not that of the others, so it must not block them
        self.shortfall: budgets.Shortfall | None = None  # if the obstacle is a budget
        # The budget for which it may use only idle quota. Others may have spent it since this one was queued.
        self.over_budget = budgets.exceeded(queue, workload, self.requests.total, now) if queue.policy.budgets else ""
        self.search_due = False  # it may be able to preempt, and no search has been made
        self.protection_ends = math.inf  # of a workload that its minimum run time kept from being a victim
        waited = now >= workload.record.created + large_trees.JUST_ARRIVED_SECONDS
        self._patient = self.tree.cycle.patient and waited and not queue.strict
        self._bound = (upper_bound.PatientBound if self._patient else upper_bound.UpperBound)(queue, now)
        self._found: dict[object, tuple[list[Victim], Placed | None]] = {}
        self._short_without_slots = self._failed_for_protection = False
        self._thorough_until = self.tree.effort.on_quota + THOROUGH_STEPS
        self.tree.effort.nominations += 1

    @property
    def succeeds(self) -> bool:
        return self.assignment.mode is Mode.FIT or bool(self.victims)

    @property
    def pending_reason(self) -> PendingReason:
        """Why it does not succeed."""
        short, reserved = frozenset(self.assignment.short), bool(self.slots) and not self._short_without_slots
        reason = self.obstacle or pending_reasons.short_of(self.queue.name, short, reserved=reserved)
        if self.nodes and not self.obstacle:
            reason = self.nodes.reason(reason)
        return pending_reasons.protected(reason) if self._failed_for_protection else reason

    def make(self, scan: FlavorScan | None = None, *, search: bool = True) -> "Nomination":
        """Try the full size first, and then the largest smaller one that the workload accepts."""
        least = self.usable.least
        self.obstacle = (
            self.usable.never or limits.never_allowed(self.queue, self.requests, least) or self._limit(least)
        )
        if self.nodes and not self.queue.nodes.listed:
            self.obstacle = self.obstacle or pending_reasons.NODES_UNKNOWN
        if not self.obstacle:
            self.assignment, self.victims = self._attempt(self.requests.counts, scan, search)
            if least != self.requests.counts and not self.succeeds and self.assignment.mode < self._promising(search):
                self._shrink(scan, search)
            self.search_due = not search and Mode.NO_VICTIMS < self.assignment.mode < Mode.FIT
        return self

    def without_preempting(self, held: HeldQuota, planned: TreeUsage) -> Assignment:
        def judge(pair: FlavorResource, amount: int) -> FlavorFit:
            if amount > self._free(planned, pair) or not self._beside_slots({pair: amount}):
                return flavor_assignment.NO_FIT
            return FlavorFit(Mode.FIT, planned.borrow_level(self.queue, pair, amount)[0])

        on_nodes = functools.partial(self.nodes.place_preemptor, held) if self.nodes else None
        choosing = on_nodes if self.nodes and self.nodes.has_choice else None
        found = flavor_assignment.assign(self.queue, self.usable, held.counts, judge, None, choosing)
        if on_nodes and found.mode is Mode.FIT:
            found.mode = on_nodes(found)
        return found

    def still_fits(self, planned: TreeUsage, kept_places: Iterable[Footprint] = ()) -> bool:
        """Whether it succeeds after what earlier heads of the cycle have taken."""
        usage = self.assignment.usage
        if any(victim.workload.displaced_by or victim.workload.charge is None for victim in self.victims):
            return False
        if not self._beside_slots(usage, self.victims):
            return False
        if self.nodes and not self.nodes.still_fits(self.assignment, self.victims, kept_places):
            return False
        if not self.victims:
            return all(amount <= self._free(planned, pair) for pair, amount in usage.items())
        return candidates.without(planned, self.victims).fits(self.queue, usage)

    def has_needless_victim(self, planned: TreeUsage) -> bool:
        """An earlier head's victims may leave more room than that head needs."""
        without_all = candidates.without(planned, self.victims)
        for victim in self.victims:
            spared = without_all.trial()
            spared.add(victim.queue, victim.usage)
            if spared.fits(self.queue, self.assignment.usage):
                return True
        return False

    @staticmethod
    def _promising(search: bool) -> int:
        return Mode.FIT if search else Mode.PREEMPT

    def _shrink(self, scan: FlavorScan | None, search: bool) -> None:
        """Arithmetic alone rules out the sizes that are hopeless. The largest of the rest usually succeeds."""
        full = self.requests.counts
        spans = [count - fewest for count, fewest in zip(full, self.usable.least, strict=True)]

        def succeeds(cut: int, search: bool) -> bool:
            counts = tuple(count - span * cut // sum(spans) for count, span in zip(full, spans, strict=True))
            assignment, victims = self._attempt(counts, scan, search)
            if not victims and assignment.mode < self._promising(search):
                self.assignment.short |= assignment.short
                return False
            attempts[cut] = assignment, victims
            return True

        attempts: dict[int, tuple[Assignment, list[Victim]]] = {}
        low, high = bisect.bisect_left(range(sum(spans) + 1), True, 1, key=lambda cut: succeeds(cut, False)), sum(spans)
        cut = low
        if search:
            attempts.clear()
        while search and low <= high and (self._thorough or not attempts):
            low, high = (low, cut - 1) if succeeds(cut, True) else (cut + 1, high)
            cut = (low + high) // 2 if self._thorough else high
        if attempts:
            self.assignment, self.victims = attempts[min(attempts)]

    @property
    def _thorough(self) -> bool:
        return self.tree.effort.on_quota < self._thorough_until

    def _limit(self, counts: tuple[int, ...]) -> PendingReason | None:
        queue = self.queue
        if queue.policy.budgets and (
            lack := budgets.obstacle(queue, self.workload, self.requests.total_at(counts), self.now)
        ):
            if counts == self.usable.least:
                self.steps_aside, self.shortfall = True, lack
            return lack.reason
        for scope in limits.scopes(queue, self.workload):
            amounts = limits.wanted(self.requests, counts)
            if reason := limits.reached(queue, scope, amounts) or backfill.limit_kept(
                self.slots, queue, scope, amounts
            ):
                self.steps_aside = scope != limits.WHOLE_QUEUE and counts == self.usable.least
                return reason
        return None

    def _attempt(
        self, counts: tuple[int, ...], scan: FlavorScan | None, search: bool
    ) -> tuple[Assignment, list[Victim]]:
        if counts != self.usable.least and self._limit(counts):
            return Assignment(counts, [], mode=Mode.NO_FIT), []
        on_nodes = functools.partial(self._judge_nodes, search) if self.nodes and self.nodes.has_choice else None
        assignment = flavor_assignment.assign(
            self.queue, self.usable, counts, functools.partial(self._judge, search), scan, on_nodes
        )
        if self.nodes and assignment.mode is not Mode.NO_FIT:
            self.nodes.judge(assignment)
        if not search or assignment.mode in (Mode.FIT, Mode.NO_FIT):
            return assignment, []
        victims, assignment.placed = self._search(assignment.usage, assignment.contested, assignment.problem)
        return assignment, victims

    def _judge_nodes(self, search: bool, so_far: Assignment) -> Mode:
        assert self.nodes is not None
        self.nodes.judge(so_far)
        if so_far.problem is None or not (Mode.NO_VICTIMS < so_far.mode < Mode.FIT and search and self._thorough):
            return so_far.mode
        return so_far.mode if self._search(so_far.usage, so_far.contested, so_far.problem)[0] else Mode.NO_VICTIMS

    def _free(self, planned: TreeUsage, pair: FlavorResource) -> int:
        free = planned.available(self.queue, pair)
        if self.tree.held_quota:
            free = min(free, self.tree.actual.available(self.queue, pair))
        return max(0, free)

    def _beside_slots(self, usage: Usage, victims: list[Victim] | None = None) -> bool:
        return all(backfill.fits_beside(slot, self.queue, usage, victims or ()) for slot in self.slots)

    def _judge(self, search: bool, pair: FlavorResource, amount: int) -> FlavorFit:
        planned, queue = self.tree.planned, self.queue
        self.tree.effort.flavors += 1
        fits = amount <= self._free(planned, pair)
        if fits and self._patient:
            fits = amount <= self._bound.quota(pair, self.workload.order)
        self._short_without_slots |= not fits
        reserved = bool(self.slots) and not self._beside_slots({pair: amount})
        if amount > queue.cap[pair] or (fits and reserved):
            return flavor_assignment.NO_FIT
        level, below_root = planned.borrow_level(queue, pair, amount)
        if fits:
            return FlavorFit(Mode.FIT, level)
        policy = queue.spec.preemption
        while_borrowing = policy.borrow_within_cohort.policy != "Never" or (
            self.tree.fair_sharing is not None and policy.reclaim_within_cohort != "Never"
        )
        if not (amount <= queue.subtree[pair] or below_root or while_borrowing):
            return flavor_assignment.NO_FIT
        if not (search and self._thorough) and self._worth_a_search({pair: amount}):
            return FlavorFit(Mode.PREEMPT, level)
        victims, _ = self._search({pair: amount}, {pair})
        if not victims:
            return flavor_assignment.NO_FIT if reserved else FlavorFit(Mode.NO_VICTIMS, level)
        level, _ = candidates.without(planned, victims).borrow_level(queue, pair, amount)
        return FlavorFit(Mode.PREEMPT if any(victim.queue is queue for victim in victims) else Mode.RECLAIM, level)

    def _worth_a_search(self, usage: Usage, problem: Problem | None = None) -> bool:
        if self.over_budget or (problem and problem.is_hopeless):
            return False
        order, priority = self.workload.order, self.workload.record.priority
        if any(amount > self._bound.quota(pair, order, priority) for pair, amount in usage.items()):
            return False
        # What fits the planned usage needs only what another preemptor's victims are about to give back.
        fits_later = self.tree.planned.fits(self.queue, usage)
        return not (fits_later and (problem is None or problem.fits(self.queue.nodes.planned())))

    def _search(
        self, usage: Usage, contested: set[FlavorResource], problem: Problem | None = None
    ) -> tuple[list[Victim], Placed | None]:
        """The victims, and the place on nodes that they would leave."""
        if not self._worth_a_search(usage, problem):
            return [], None
        key = frozenset(usage.items()), frozenset(contested), problem
        if key not in self._found:
            self.tree.effort.searches += 1
            clearing = self.nodes.clearing(problem) if self.nodes and problem else None
            search = candidates.Search(self.queue, self.workload, usage, contested, self.now, clearing)
            strategies = self.tree.fair_sharing
            found = fair_sharing.victims(search, strategies) if strategies else classic.victims(search)
            self.protection_ends = min(self.protection_ends, search.protection_ends)
            self._failed_for_protection |= search.protection_ends < math.inf and not found
            if self.nodes and problem:
                found = found if search.placed and not self.nodes.delays_a_slot(search.placed, found) else []
                self.nodes.wants_room |= not found
            self._found[key] = (found, search.placed) if found and self._beside_slots(usage, found) else ([], None)
        return self._found[key]
