"""One head's attempt: the flavors it would get and the workloads it would evict. Making a bid changes nothing."""

import functools

from sluiceway.core import pending_reasons
from sluiceway.core.flavors import flavor_assignment, usable_flavors
from sluiceway.core.pending import policy_wakeup, wakeup
from sluiceway.core.policy import backfill, limits
from sluiceway.core.preemption import candidates, classic, fair_sharing
from sluiceway.core.quota import quota_tree
from sluiceway.core.state import cluster_state, cohort_trees, inadmissible_set, queues, workload_state


class Nomination:
    def __init__(
        self,
        state: cluster_state.ClusterState,
        tree: cohort_trees.CohortTree,
        queue: queues.ClusterQueueState,
        workload: workload_state.WorkloadState,
        now: float,
    ) -> None:
        assert workload.requests is not None and workload.counted is not None
        self.state, self.tree, self.queue, self.workload, self.now = state, tree, queue, workload, now
        self.requests = workload.requests
        self.local = state.local_queues[workload.counted.local]
        self.plan = usable_flavors.of(queue, self.requests, ignore_uncovered=state.ignores_uncovered)
        self.reservations = backfill.binding(tree, queue, workload, now) if tree.backfill_slots else []
        self.assignment = flavor_assignment.Assignment(self.requests.counts, [], mode=flavor_assignment.Mode.NO_FIT)
        self.victims: list[candidates.Victim] = []
        self.obstacle: pending_reasons.PendingReason | None = None  # something other than quota that stops it
        self.steps_aside = False  # the obstacle is its LocalQueue's own, so it must not block the others
        self._unreserved_short = self._met_protected = False

    @functools.cached_property
    def reach(self) -> wakeup.Reach:
        return wakeup.Reach(self.state, self.tree, self.queue)

    @property
    def succeeds(self) -> bool:
        return self.assignment.mode is flavor_assignment.Mode.FIT or bool(self.victims)

    @property
    def pending_reason(self) -> pending_reasons.PendingReason:
        """Why it does not succeed."""
        short, reserved = frozenset(self.assignment.short), bool(self.reservations) and not self._unreserved_short
        wait = self.obstacle or pending_reasons.short_of(self.queue.name, short, reserved=reserved)
        return pending_reasons.protected(wait) if self._met_protected else wait

    def make(self, scan: flavor_assignment.Scan | None = None) -> "Nomination":
        """Try the full size first, and then the largest smaller one that the workload accepts."""
        least = self.plan.least
        self.obstacle = self.plan.never or limits.never_allowed(self.queue, self.requests, least) or self._limit(least)
        if self.obstacle:
            return self
        self.assignment, self.victims = self._attempt(self.requests.counts, scan)
        spans = [full - fewest for full, fewest in zip(self.requests.counts, least, strict=True)]
        low, high = 1, 0 if self.succeeds else sum(spans)
        while low <= high:
            cut = (low + high) // 2
            counts = tuple(
                full - span * cut // sum(spans) for full, span in zip(self.requests.counts, spans, strict=True)
            )
            assignment, victims = self._attempt(counts, scan)
            if assignment.mode is flavor_assignment.Mode.FIT or victims:
                self.assignment, self.victims, high = assignment, victims, cut - 1
            else:
                low = cut + 1
                self.assignment.short |= assignment.short
        return self

    def blockers(self) -> quota_tree.Usage:
        """What must come within reach before a bid that failed is worth making again."""
        if self.obstacle and self.obstacle.cause is not pending_reasons.Cause.LIMIT_REACHED:
            return {}
        if self.obstacle:
            return policy_wakeup.under_limits(self.queue, self.local, limits.wanted(self.requests, self.plan.least))
        within = wakeup.Reach(self.state, self.tree, self.queue)  # later heads of the round have taken quota since
        search = functools.partial(wakeup.blockers, self.plan, self.workload.record.priority)
        found = search(within)
        if found is not inadmissible_set.ANYTHING or not self.reservations:
            return found
        seconds = backfill.promised_end(self.workload, self.queue, self.now) - self.now
        return policy_wakeup.beside_reservation(seconds, search, within)

    def without_preempting(self, counts: tuple[int, ...]) -> flavor_assignment.Assignment:
        return flavor_assignment.assign(
            self.queue, self.plan, counts, functools.partial(self._judge, may_preempt=False)
        )

    def still_fits(self) -> bool:
        """Whether it succeeds after what earlier heads of the round have taken."""
        usage = self.assignment.usage
        if any(victim.workload.displaced_by or victim.workload.charge is None for victim in self.victims):
            return False
        if self.reservations and not self._spare(usage, self.victims):
            return False
        if not self.victims:
            return all(amount <= self._free(pair) for pair, amount in usage.items())
        return self._fits_without(self.victims)

    def has_needless_victim(self) -> bool:
        """An earlier head's victims may leave more room than that head needs."""
        return any(self._fits_without([each for each in self.victims if each is not spared]) for spared in self.victims)

    def _fits_without(self, victims: list[candidates.Victim]) -> bool:
        with candidates.gone(self.tree, victims):
            return quota_tree.fits(self.tree.planned, self.queue, self.assignment.usage)

    def _limit(self, counts: tuple[int, ...]) -> pending_reasons.PendingReason | None:
        queue = self.queue
        for scope in limits.scopes(queue, self.local):
            amounts = limits.wanted(self.requests, counts)
            wait = limits.reached(queue, scope, amounts)
            if wait := wait or backfill.limit_reserved(self.reservations, queue, scope, amounts):
                self.steps_aside = scope is not None and counts == self.plan.least
                return wait
        return None

    def _attempt(
        self, counts: tuple[int, ...], scan: flavor_assignment.Scan | None
    ) -> tuple[flavor_assignment.Assignment, list[candidates.Victim]]:
        if counts != self.plan.least and self._limit(counts):
            return flavor_assignment.Assignment(counts, [], mode=flavor_assignment.Mode.NO_FIT), []
        assignment = flavor_assignment.assign(self.queue, self.plan, counts, self._judge, scan)
        if assignment.mode in (flavor_assignment.Mode.FIT, flavor_assignment.Mode.NO_FIT):
            return assignment, []
        return assignment, self._victims(assignment.usage, assignment.contested)

    def _free(self, pair: quota_tree.FlavorResource) -> int:
        free = quota_tree.available(self.tree.planned, self.queue, pair)
        if self.tree.held_quota:
            free = min(free, quota_tree.available(self.tree.actual, self.queue, pair))
        return max(0, free)

    def _spare(self, usage: quota_tree.Usage, victims: list[candidates.Victim]) -> bool:
        return all(reservation.leaves(self.queue, usage, victims) for reservation in self.reservations)

    def _judge(
        self, pair: quota_tree.FlavorResource, amount: int, *, may_preempt: bool = True
    ) -> flavor_assignment.FlavorFit:
        book, queue = self.tree.planned, self.queue
        fits = amount <= self._free(pair)
        self._unreserved_short |= not fits
        reserved = bool(self.reservations) and not self._spare({pair: amount}, [])
        if amount > queue.cap[pair] or (fits and reserved):
            return flavor_assignment.NO_FIT
        level, below_root = quota_tree.borrow_level(book, queue, pair, amount)
        if fits:
            return flavor_assignment.FlavorFit(flavor_assignment.Mode.FIT, level)
        policy = queue.spec.preemption
        while_borrowing = policy.borrow_within_cohort.policy != "Never" or (
            self.state.config.fair_sharing is not None and policy.reclaim_within_cohort != "Never"
        )
        if not may_preempt or not (amount <= queue.subtree[pair] or below_root or while_borrowing):
            return flavor_assignment.NO_FIT
        victims = self._victims({pair: amount}, {pair})
        if not victims:
            return (
                flavor_assignment.NO_FIT
                if reserved
                else flavor_assignment.FlavorFit(flavor_assignment.Mode.NO_VICTIMS, level)
            )
        with candidates.gone(self.tree, victims):
            level, _ = quota_tree.borrow_level(book, queue, pair, amount)
        own = any(victim.queue is queue for victim in victims)
        return flavor_assignment.FlavorFit(
            flavor_assignment.Mode.PREEMPT if own else flavor_assignment.Mode.RECLAIM, level
        )

    def _victims(self, usage: quota_tree.Usage, contested: set[quota_tree.FlavorResource]) -> list[candidates.Victim]:
        priority = self.workload.record.priority
        if any(amount > self.reach(pair, priority) for pair, amount in usage.items()):
            return []
        search = candidates.Search(self.state, self.tree, self.queue, self.workload, usage, contested, self.now)
        if search.fits():
            return []  # it needs only what another preemptor's victims are about to give back
        started, sharing = self.state.clock(), self.state.config.fair_sharing
        found = fair_sharing.victims(search, sharing.preemption_strategies) if sharing else classic.victims(search)
        for observer in self.state.observers:
            observer.preemption_tried(self.state.clock() - started)
        self._met_protected |= search.met_protected and not found
        return found if self._spare(usage, found) else []
