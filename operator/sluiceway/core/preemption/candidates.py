"""Who may be preempted, and the trial on which a search takes them away."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sluiceway.api import slices
from sluiceway.core.inputs.usage_specs import Aging
from sluiceway.core.preemption import victim_order
from sluiceway.core.quota.quota_tree import FlavorResource, Node, Usage
from sluiceway.core.quota.tree_usage import TreeUsage
from sluiceway.core.state.borrowers import ByPriority
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.topology.clearing import Clearing
from sluiceway.core.topology.placing import Placed

IN_CLUSTER_QUEUE = "InClusterQueue"
RECLAMATION = "InCohortReclamation"
RECLAIM_WHILE_BORROWING = "InCohortReclaimWhileBorrowing"
FAIR_SHARING = "InCohortFairSharing"


class Victim(NamedTuple):
    workload: WorkloadState
    queue: ClusterQueueState
    usage: Usage
    reason: str = ""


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
    ) -> None:
        assert queue.tree is not None
        self.tree, self.queue, self.preemptor, self.now = queue.tree, queue, preemptor, now
        self.usage, self.contested = usage, contested
        self.protection_ends = math.inf  # for the first of those that were passed over for their minimum run time
        self.clearing = clearing  # if the preemptor needs a place on nodes too
        self.placed: Placed | None = None
        self.first: set[str] = set()  # workloads that take their turns before all others
        self.in_first = False
        self._reset_quota()

    def start_over(self) -> None:
        self._reset_quota()
        if self.clearing:
            self.clearing.start_over()

    def _reset_quota(self) -> None:
        self.taken_from: set[ClusterQueueState] = set()
        self.trial = self.tree.planned.trial()
        self.trial.add(self.queue, self.usage)

    def borrows(self, node: Node, usage: TreeUsage | None = None) -> bool:
        usage = self.trial if usage is None else usage
        return any(usage.unused(node, pair) < 0 for pair in self.contested)

    def fits(self, *, may_borrow: bool = True, insist: bool = False) -> bool:
        """One that may not borrow must stay within its queue's own quota for everything, contested or not."""
        if not may_borrow and any(self.trial.unused(self.queue, pair) < 0 for pair in self.usage):
            return False
        if self.trial.overdrawn(self.queue, self.usage):
            return False
        return self.clearing is None or self.clearing.fits(insist=insist)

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
        found = (victim_order.in_queue(queue, self.contested, most, running=running) for running in sections)
        return filter(None, (self.victim(each, queue) for each in itertools.chain.from_iterable(found)))

    def victim(self, workload: WorkloadState, queue: ClusterQueueState) -> Victim | None:
        """For a workload whose priority the policy allows."""
        self.tree.effort.candidates += 1
        assert workload.charge is not None
        if queue.inactive or queue.model is None or (workload.uid in self.first) != self.in_first:
            return None
        if workload.handing_over or slices.replaces(self.preemptor.record, workload.record):
            return None
        equal = workload.charge.priority == self.preemptor.record.priority and self._policy(queue) != "Any"
        if equal and workload.order[1] <= self.preemptor.order[1]:
            return None
        if not workload.leaving:
            if queue.policy.aging and queue is self.queue and self._was_put_ahead(workload, queue.policy.aging):
                return None
            if self.tree.loop_guard.repeats(self.preemptor.uid, workload.uid):
                return None
            if (until := queue.protected_until(workload)) > self.now:
                self.protection_ends = min(self.protection_ends, until)
                return None
        return Victim(workload, queue, workload.charge.usage)

    def _was_put_ahead(self, workload: WorkloadState, aging: Aging) -> bool:
        """Aging would be in vain if those that a workload has overtaken could preempt it as soon as it starts."""
        charge, (_, waits_since, _) = workload.charge, self.preemptor.order
        if charge is None or charge.over_budget or waits_since > charge.reserved_at:
            return False
        theirs = aging.priority(charge.priority, charge.reserved_at - workload.order[1])
        ours = aging.priority(self.preemptor.record.priority, charge.reserved_at - waits_since)
        return theirs > charge.priority and (-theirs, workload.order[1:]) < (-ours, self.preemptor.order[1:])

    def _policy(self, queue: ClusterQueueState) -> str:
        policies = self.queue.spec.preemption
        return policies.within_cluster_queue if queue is self.queue else policies.reclaim_within_cohort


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
    policies = queue.spec.preemption
    elsewhere = policies.reclaim_within_cohort if queue.parent else "Never"
    return max(most_priority(policies.within_cluster_queue, preemptor), most_priority(elsewhere, preemptor))


def evictable(held: ByPriority, policy: str, pair: FlavorResource, priority: int) -> int:
    """At most this much can be had from these workloads."""
    most = most_priority(policy, priority)
    return 0 if policy == "Never" else sum(usage.get(pair, 0) for level, usage in held.items() if level <= most)
