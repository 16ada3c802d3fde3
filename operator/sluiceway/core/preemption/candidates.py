"""Who may be preempted, and who goes first."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sluiceway.core import timers
from sluiceway.core.quota import quota_tree
from sluiceway.core.state import cluster_state, cohort_trees, queues, workload_state

IN_CLUSTER_QUEUE = "InClusterQueue"
RECLAMATION = "InCohortReclamation"
RECLAIM_WHILE_BORROWING = "InCohortReclaimWhileBorrowing"
FAIR_SHARING = "InCohortFairSharing"


class Victim(NamedTuple):
    workload: workload_state.WorkloadState
    queue: queues.ClusterQueueState
    usage: quota_tree.Usage
    reason: str = ""


@dataclass(slots=True)
class Search:
    state: cluster_state.ClusterState
    tree: cohort_trees.CohortTree
    queue: queues.ClusterQueueState
    preemptor: workload_state.WorkloadState
    usage: quota_tree.Usage
    contested: set[quota_tree.FlavorResource]
    now: float
    met_protected: bool = False  # a candidate was passed over for its minimum run time

    def borrows(self, node: quota_tree.Node) -> bool:
        return any(quota_tree.unused(self.tree.planned, node, pair) < 0 for pair in self.contested)

    def remove(self, victim: Victim) -> None:
        quota_tree.add(self.tree.planned, victim.queue, victim.usage, -1)

    def restore(self, victims: Iterable[Victim]) -> None:
        for victim in victims:
            quota_tree.add(self.tree.planned, victim.queue, victim.usage)

    def fits(self, *, may_borrow: bool = True) -> bool:
        book, queue = self.tree.planned, self.queue
        if not may_borrow and any(amount > quota_tree.unused(book, queue, pair) for pair, amount in self.usage.items()):
            return False
        return quota_tree.fits(book, queue, self.usage)

    def spare_needless(self, removed: list[Victim], *, may_borrow: bool = True) -> list[Victim]:
        """Put all victims back, and return those that the preemptor cannot do without."""
        needed = [removed[-1]]
        for victim in reversed(removed[:-1]):
            self.restore([victim])
            if not self.fits(may_borrow=may_borrow):
                self.remove(victim)
                needed.append(victim)
        self.restore(needed)
        return needed[::-1]

    def candidates_in(self, queue: queues.ClusterQueueState) -> list[Victim]:
        """The workloads of a queue that the preemptor's policy lets it evict, in the order they would go."""
        policies = self.queue.spec.preemption
        policy = policies.within_cluster_queue if queue is self.queue else policies.reclaim_within_cohort
        if queue.inactive or queue.model is None:
            return []
        own = self.preemptor.record.priority
        found = [
            Victim(workload, queue, workload.charge.usage)
            for priority, tier in queue.by_priority.items()
            if allows(policy, own, priority)
            for workload in tier.workloads.values()
            if workload.charge
            and not self.contested.isdisjoint(workload.charge.usage)
            and (policy == "Any" or priority < own or workload.order[1] > self.preemptor.order[1])
            and self._exposed(workload, queue)
        ]
        return sorted(found, key=self.rank)

    def rank(self, victim: Victim) -> tuple[bool, bool, float, int, float, str]:
        workload, charge = victim.workload, victim.workload.charge
        assert charge is not None and workload.counted is not None
        # Usage tells LocalQueues of one ClusterQueue apart, so it is left out where ClusterQueues meet.
        own = victim.queue is self.queue
        usage = self.state.recent_usage(workload.counted.local) if own and victim.queue.orders_by_usage else 0.0
        return not workload.evicted, own, -usage, charge.priority, -charge.reserved_at, workload.uid

    def _exposed(self, workload: workload_state.WorkloadState, queue: queues.ClusterQueueState) -> bool:
        if workload.displaced_by:
            return False
        if workload.evicted:
            return True
        # Each workload displaces another at most once between inputs, so evictions stop when inputs stop.
        if self.tree.loop_guard.repeats(self.preemptor.uid, workload.uid):
            return False
        admitted_at = workload.charge.admitted_at if workload.charge else None
        if queue.policy.min_run and admitted_at is not None and admitted_at + queue.policy.min_run > self.now:
            self.state.timers.set((timers.QUEUE, self.queue.name), admitted_at + queue.policy.min_run)
            self.met_protected = True
            return False
        return True


@contextlib.contextmanager
def gone(tree: cohort_trees.CohortTree, victims: list[Victim]) -> Iterator[None]:
    for victim in victims:
        quota_tree.add(tree.planned, victim.queue, victim.usage, -1)
    yield
    for victim in victims:
        quota_tree.add(tree.planned, victim.queue, victim.usage)


def allows(policy: str, preemptor: int, victim: int) -> bool:
    """Whether a policy lets one priority evict another. Between equals, age decides as well."""
    if policy == "LowerOrNewerEqualPriority":
        return victim <= preemptor
    return policy == "Any" or (policy == "LowerPriority" and victim < preemptor)
