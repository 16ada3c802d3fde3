"""Who may be preempted, and the trial on which a search takes them away."""

import functools
import heapq
import itertools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sluiceway.api import slices
from sluiceway.core import caps
from sluiceway.core.preemption import slow_victims, victim_order
from sluiceway.core.quota.quota_tree import FlavorResource, Node, Usage
from sluiceway.core.quota.tree_usage import TreeUsage
from sluiceway.core.state.access import Access
from sluiceway.core.state.borrowers import ByPriority
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.rule import Asker, Loss
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.topology.clearing import Clearing
from sluiceway.core.topology.placing import Placed

IN_CLUSTER_QUEUE = "InClusterQueue"
RECLAMATION = "InCohortReclamation"
RECLAIM_WHILE_BORROWING = "InCohortReclaimWhileBorrowing"
FAIR_SHARING = "InCohortFairSharing"
TAKING_TURNS = "TakingTurns"
HELD_QUOTA_NEEDED = "HeldQuotaNeeded"
MAKING_ROOM = "MakingRoom"
RESERVATION = "Reservation"
# A victim for these reasons must have saved work first, so they cannot go round in circles.
AFTER_PROGRESS = TAKING_TURNS, MAKING_ROOM


class Victim(NamedTuple):
    workload: WorkloadState
    queue: ClusterQueueState
    usage: Usage
    reason: str = ""
    destination: Placed | None = None  # for one that is only moved

    def because(self, reason: str) -> "Victim":
        """A reason that a rule has given stands."""
        return Victim(self.workload, self.queue, self.usage, self.reason or reason)


class Search:
    """`contested` are the parts of the preemptor's usage that do not fit. It runs on `trial` from the start."""

    def __init__(
        self,
        queue: ClusterQueueState,
        preemptor: WorkloadState,
        usage: Usage,
        contested: set[FlavorResource],
        now: float,
        clearing: Clearing | None = None,
        withheld: Usage | None = None,
        *,
        beside: tuple[Access, Usage] | None = None,
    ) -> None:
        assert queue.tree is not None
        self.tree = queue.tree
        self.queue = queue
        self.preemptor = preemptor
        self.now = now
        self.usage = usage
        self.contested = contested
        self.protection_ends = math.inf  # for the first of those that were passed over because a rule protects them
        self.clearing = clearing  # if the preemptor needs a place on nodes too
        self.placed: Placed | None = None
        self.only: set[str] | None = None  # the UIDs of the workloads that take turns, if not all do
        self.without: set[str] = set()
        self._withheld = withheld or {}  # of the tree's free quota
        self._beside = beside  # where capacity is set aside, with all that the preemptor would hold
        self.met_loop_guard = False
        self.heeds_protection = True
        self._losses: dict[WorkloadState, Loss | None] = {}
        self._among_equals: dict[WorkloadState, tuple[bool, float]] = {}
        self._reset_quota()

    def start_over(self) -> None:
        self.only = None
        self.without = set()
        self._reset_quota()
        if self.clearing:
            self.clearing.start_over()

    def _reset_quota(self) -> None:
        self.taken_from: set[ClusterQueueState] = set()
        self.trial = self.tree.planned.trial()
        self.trial.add(self.queue, self.usage)
        self.trial.add(self.tree.root, self._withheld)
        self._room = self._beside[0].room() if self._beside else None

    def borrows(self, node: Node, usage: TreeUsage | None = None) -> bool:
        usage = self.trial if usage is None else usage
        for pair in self.contested:  # noqa: SIM110, as it is asked for every candidate
            if usage.unused(node, pair) < 0:
                return True
        return False

    def fits(self, *, may_borrow: bool = True, insist: bool = False) -> bool:
        """One that may not borrow must stay within its queue's own quota for everything, contested or not."""
        if not may_borrow and any(self.trial.unused(self.queue, pair) < 0 for pair in self.usage):
            return False
        if self.trial.overdrawn(self.queue, self.usage) or (self._room and not self.has_room()):
            return False
        return self.clearing is None or self.clearing.fits(insist=insist)

    def has_room(self) -> bool:
        """Beside what is set aside."""
        return self._room is None or self._beside is None or self._room.fits(self._beside[1])

    def take_until_it_fits(self, in_turn: Iterable[Victim], *, may_borrow: bool) -> list[Victim]:
        """Returns those that the preemptor cannot do without, or none if all of them are not enough."""
        removed: list[Victim] = []
        for victim in in_turn:
            self._remove(victim, 1)
            if self.fits(may_borrow=may_borrow):
                # Beside a search for nodes, which may have been put off, even the last one can be needless.
                last, removed = ([], [*removed, victim]) if self.clearing else ([victim], removed)
                return self._needed(removed, may_borrow) + last
            removed.append(victim)
        if removed and self.clearing and self.fits(may_borrow=may_borrow, insist=True):
            return self._needed(removed, may_borrow)
        return []

    def _needed(self, removed: list[Victim], may_borrow: bool) -> list[Victim]:
        return [each for each in reversed(removed) if self.needs(each, may_borrow)][::-1]

    def _remove(self, victim: Victim, sign: int) -> None:
        self.trial.add(victim.queue, victim.usage, -sign)
        if self._room:
            self._room.remove(victim.workload, sign)
        if self.clearing:
            self.taken_from.add(victim.queue)
            self.clearing.remove(victim.workload.claim, sign)

    def needs(self, victim: Victim, may_borrow: bool) -> bool:
        """Puts a removed victim back, unless the preemptor then no longer fits."""
        self.tree.effort.candidates += 1
        self._remove(victim, -1)
        if self.fits(may_borrow=may_borrow):
            return False
        self._remove(victim, 1)
        return True

    def in_queue(self, queue: ClusterQueueState, sections: Iterable[bool] = (False, True)) -> Iterator[Victim]:
        """Those that the preemptor's policy lets it evict, in victim order. A section says whether they run."""
        most = most_priority(self._policy(queue), self.preemptor.record.priority)
        by_rule = self._giving_way if queue is self.queue else {}
        for running in sections:
            found = victim_order.in_queue(queue, self.contested, most, running=running)
            if by_rule:
                others = (workload for workload in found if workload not in by_rule)
                giving = sorted((w for w in by_rule if w.leaving is not running), key=victim_order.key)
                found = heapq.merge(others, giving, key=victim_order.key)
            for workload in self.by_least_loss(found):
                reason = by_rule.get(workload, "")
                if reason and victim_order.key(workload).priority < min(most + 1, self.preemptor.record.priority):
                    reason = ""  # its priority alone would do
                if victim := self.victim(workload, queue, reason):
                    yield victim

    @functools.cached_property
    def _giving_way(self) -> dict[WorkloadState, str]:
        return {
            workload: why
            for rule in self.queue.rules
            for workload, why in rule.gives_way(self.queue, self.preemptor, self.now).items()
            if workload.charge and not workload.displaced_by and not self.contested.isdisjoint(workload.charge.usage)
        }

    def by_least_loss(self, in_order: Iterator[WorkloadState]) -> Iterator[WorkloadState]:
        """Only those change places that nothing but their age and UID would tell apart."""
        if not self.tree.weighs_losses:
            yield from in_order
            return

        def rank(workload: WorkloadState) -> tuple[int, str]:
            assert workload.charge is not None
            by_usage = self.tree.by_name[workload.charge.queue].orders_by_usage
            return workload.charge.priority, workload.local_key if by_usage else ""

        for _, equals in itertools.groupby(in_order, rank):
            while some := list(itertools.islice(equals, caps.CANDIDATES_BY_LOSS)):
                self.tree.effort.candidates += len(some) // 4
                yield from sorted(some, key=lambda w: (self.among_equals(w), self._loss_for_what_is_needed(w)))

    def loss(self, workload: WorkloadState) -> Loss | None:
        if workload not in self._losses:
            assert workload.charge is not None
            queue = self.tree.by_name[workload.charge.queue]
            answers = (rule.loss(queue, workload, self.now) for rule in self.tree.rules)
            self._losses[workload] = next(filter(None, answers), None)
        return self._losses[workload]

    def among_equals(self, workload: WorkloadState) -> tuple[bool, float]:
        """What comes after the priority, and before the loss."""
        if not self.tree.weighs_losses:
            return False, 0
        if workload not in self._among_equals:
            assert workload.charge is not None
            loss = self.loss(workload)
            precedence = 0.0
            for rule in self.tree.by_name[workload.charge.queue].own_rules:
                precedence = max(precedence, rule.precedence(workload, self.now))
            self._among_equals[workload] = loss is not None and loss.near_end, -precedence
        return self._among_equals[workload]

    def _loss_for_what_is_needed(self, workload: WorkloadState) -> float:
        """A victim that is larger than the preemptor loses its work on all that it holds."""
        assert workload.charge is not None
        loss = self.loss(workload)
        held = workload.charge.usage
        size = 1.0
        for pair in self.contested:
            if needed := self.usage.get(pair):
                size = max(size, held.get(pair, 0) / needed)
        return loss.seconds * size if loss else 0.0

    def victim(self, workload: WorkloadState, queue: ClusterQueueState, reason: str = "") -> Victim | None:
        """For a workload whose priority the policy allows, or that gives way by a rule for this reason."""
        self.tree.effort.candidates += 1
        assert workload.charge is not None
        if queue.inactive or queue.model is None:
            return None
        if workload.uid in self.without or (self.only is not None and workload.uid not in self.only):
            return None
        if workload.handing_over or slices.replaces(self.preemptor.record, workload.record):
            return None
        equal = workload.charge.priority == self.preemptor.record.priority and self._policy(queue) != "Any"
        if equal and not reason and not self._yields_by_age(workload, queue):
            return None
        if workload.leaving:
            if slow_victims.given_up_at(workload, self.tree.stop_within, self.now) <= self.now:
                return None
        elif reason not in AFTER_PROGRESS and self.tree.loop_guard.repeats(self.preemptor.uid, workload.uid):
            self.met_loop_guard = True
            return None
        elif (
            queue.rules
            and self.heeds_protection
            and (until := protected_until(queue, workload, self.preemptor)) > self.now
        ):
            self.protection_ends = min(self.protection_ends, until)
            return None
        return Victim(workload, queue, workload.charge.usage, reason)

    def _yields_by_age(self, workload: WorkloadState, queue: ClusterQueueState) -> bool:
        is_newer = workload.order[1] > self.preemptor.order[1]
        return is_newer and not any(rule.ignores_age(workload, self.preemptor) for rule in queue.rules)

    def _policy(self, queue: ClusterQueueState) -> str:
        policies = self.queue.spec.preemption
        return policies.within_cluster_queue if queue is self.queue else policies.reclaim_within_cohort


def protected_until(queue: ClusterQueueState, victim: WorkloadState, preemptor: WorkloadState) -> float:
    return max([rule.protects(victim, preemptor) for rule in queue.rules], default=-math.inf)


def without(usage: TreeUsage, victims: Iterable[Victim]) -> TreeUsage:
    trial = usage.trial()
    for victim in victims:
        trial.add(victim.queue, victim.usage, -1)
    return trial


def most_priority(policy: str, preemptor: int) -> float:
    """The highest priority that a policy lets this one evict. Between equals, only the newer may go."""
    if policy == "LowerPriority":
        return preemptor - 1
    return preemptor if policy == "LowerOrNewerEqualPriority" else math.inf if policy == "Any" else -math.inf


def most_evictable(queue: ClusterQueueState, preemptor: int) -> float:
    """The highest priority that a workload of this queue may evict anywhere."""
    elsewhere = queue.spec.preemption.reclaim_within_cohort if queue.parent else "Never"
    return max(most_evictable_at_home(queue, preemptor), most_priority(elsewhere, preemptor))


def most_evictable_at_home(queue: ClusterQueueState, preemptor: int) -> float:
    """The same, by the queue's policy for its own workloads and by its rules."""
    by_rule = preemptor if queue.policy.displaces else -math.inf
    return max(most_priority(queue.spec.preemption.within_cluster_queue, preemptor), by_rule)


def in_own_queue(queue: ClusterQueueState, pair: FlavorResource, priority: int) -> int:
    """At most this much can be had from the queue's own workloads by its preemption policy."""
    return evictable(queue.held_by_priority, queue.spec.preemption.within_cluster_queue, pair, priority)


def given_way(queue: ClusterQueueState, pair: FlavorResource, asker: Asker | None, now: float) -> int:
    """At most this much can be had from the queue's own workloads by its rules."""
    if not queue.policy.displaces:
        return 0
    return sum(rule.most_given_way(queue, pair, asker, now) for rule in queue.rules)


def evictable(held: ByPriority, policy: str, pair: FlavorResource, priority: int) -> int:
    """At most this much can be had from these workloads."""
    most = most_priority(policy, priority)
    return 0 if policy == "Never" else sum(usage.get(pair, 0) for level, usage in held.items() if level <= most)
