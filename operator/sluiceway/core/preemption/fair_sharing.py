"""Preemption with fair sharing: take from whoever has the highest share, if the strategies say that is fair."""

from collections.abc import Iterator

from sluiceway.core.preemption import by_place, candidates
from sluiceway.core.preemption.candidates import Search, Victim
from sluiceway.core.preemption.highest_share import Descent
from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.quota_tree import FlavorResource, Node, Usage
from sluiceway.core.state import large_trees
from sluiceway.core.state.pending_queue import Order
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.workload_state import WorkloadState

FINAL_SHARE, INITIAL_SHARE = "LessThanOrEqualToFinalShare", "LessThanInitialShare"

_LAST: Order = (2**63, 0.0, "")


def highest_within_reach(tree: CohortTree, cohort: Node, besides: Node | None = None) -> dominant_share.Share:
    """A child of the cohort can take from the others only if it ends with no higher share than this."""
    return tree.borrowers.highest_share(cohort, besides, final=INITIAL_SHARE not in (tree.fair_sharing or ()))


def is_nearly_full(tree: CohortTree, node: Node, pair: FlavorResource) -> bool:
    """Among many queues, a cohort this close to its quota counts as level. A queue takes back all of its own."""
    if not (node.children and tree.is_large):
        return False
    return 100 * tree.planned.unused(node, pair) <= large_trees.TOLERATED_PERCENT * node.subtree.get(pair, 0)


def last_to_preempt_by_share(queue: ClusterQueueState) -> Order:
    """Among many queues, only the first workload of each may preempt in order to borrow.

    Otherwise small ones from far back in every queue would even out each difference in share, only to be preempted by
    those ahead of them.
    """
    assert queue.tree is not None
    return max(queue.pending.fronts(), default=_LAST) if queue.tree.is_large else _LAST


def victims(search: Search, strategies: tuple[str, ...]) -> list[Victim]:
    may_borrow = not search.tree.loop_guard.borrows_in_vain()
    reclaims = search.queue.spec.preemption.reclaim_within_cohort != "Never"
    by_share = search.preemptor.order <= last_to_preempt_by_share(search.queue)
    within_a_quota = any(not search.borrows(node) for node in search.queue.lineage() if node.parent)
    elsewhere_too = reclaims and (may_borrow or not search.borrows(search.queue)) and (by_share or within_a_quota)

    def turns() -> Iterator[Victim]:
        if elsewhere_too:
            return _Turns(search, by_share=by_share).in_turn(strategies)
        return (each._replace(reason=candidates.IN_CLUSTER_QUEUE) for each in search.in_queue(search.queue))

    return by_place.take(search, turns, may_borrow=may_borrow)


class _Turns:
    def __init__(self, search: Search, *, by_share: bool) -> None:
        self._search, self._by_share = search, by_share
        self._own_side = {node.parent: node for node in search.queue.lineage()}
        self._strategy, self._second_round = FINAL_SHARE, False
        self._first: dict[Node, Victim | None] = {}
        self._rest: dict[Node, Iterator[Victim]] = {}
        self._taken: set[WorkloadState] = set()
        self._changed = {node for queue in search.taken_from for node in queue.lineage()}

    def in_turn(self, strategies: tuple[str, ...]) -> Iterator[Victim]:
        search, self._strategy = self._search, strategies[0]
        within_nominal = not search.borrows(search.queue)
        descent = self._descent(above_own=not within_nominal)
        while queue := descent.next_queue():
            if queue is search.queue or within_nominal:
                reason = candidates.IN_CLUSTER_QUEUE if queue is search.queue else candidates.RECLAMATION
                yield self._take(self._pop(queue), reason)
            elif victim := self._first_that_passes(queue):
                yield self._take(victim, candidates.FAIR_SHARING)
            descent.moved(queue)
        if len(strategies) == 1 or within_nominal:
            return
        # The second strategy looks at one workload of each queue: the first that the other did not take.
        self._strategy, self._first, self._second_round = strategies[1], {}, True
        descent = self._descent(above_own=True)
        while queue := descent.next_queue():
            victim, self._first[queue] = self._pop(queue), None
            if self._passes(victim, self._strategy):
                yield self._take(victim, candidates.FAIR_SHARING)
            descent.moved(queue)

    def _descent(self, *, above_own: bool) -> Descent:
        final = self._strategy == FINAL_SHARE
        return Descent(self._search, self._first_of, self._changed, above_own=above_own, final=final)

    def _first_of(self, queue: ClusterQueueState) -> Victim | None:
        if queue not in self._first:
            search = self._search
            reachable = queue is search.queue or search.borrows(queue, search.tree.planned)
            found = search.in_queue(queue) if reachable else iter(())
            if self._second_round:
                found = (each for each in found if each.workload not in self._taken and not self._in_grace(each))
            self._rest[queue], self._first[queue] = found, next(found, None)
        return self._first[queue]

    def _pop(self, queue: ClusterQueueState) -> Victim:
        victim, self._first[queue] = self._first[queue], next(self._rest[queue], None)
        assert victim is not None
        return victim

    def _take(self, victim: Victim, reason: str) -> Victim:
        self._taken.add(victim.workload)
        self._changed.update(victim.queue.lineage())
        return victim._replace(reason=reason)

    def _first_that_passes(self, queue: ClusterQueueState) -> Victim | None:
        search, by_final = self._search, self._strategy == FINAL_SHARE
        if by_final and queue.parent and (own := self._own_side.get(queue.parent)):
            best, _ = search.tree.borrowers.by_final_share[queue.parent].keys[queue]
            if best < dominant_share.share(search.trial, own):
                self._first[queue] = None
        refused: Usage | None = None  # taking at least as much away can only be less fair
        while self._first[queue]:
            victim = self._pop(queue)
            if refused is None or any(victim.usage.get(pair, 0) < amount for pair, amount in refused.items()):
                if self._passes(victim, FINAL_SHARE if self._in_grace(victim) else self._strategy):
                    return victim
                refused = victim.usage if by_final else None
        return None

    def _in_grace(self, victim: Victim) -> bool:
        search = self._search
        return search.now < victim.workload.preempted_at + large_trees.PREEMPTORS_GRACE_SECONDS and search.tree.is_large

    def _passes(self, victim: Victim, strategy: str) -> bool:
        """Shares are those of the two children of the cohort that the queues have in common."""
        trial, theirs = (
            self._search.trial,
            next(each for each in victim.queue.lineage() if each.parent in self._own_side),
        )
        if not self._by_share and self._search.borrows(self._own_side[theirs.parent]):
            return False
        ours, tree = self._own_side[theirs.parent], self._search.tree
        own_share = dominant_share.share(trial, ours)
        tolerates = (tree.is_large and any(own_share)) or any(
            is_nearly_full(tree, ours, pair) for pair in self._search.contested
        )
        if tolerates and own_share >= tree.borrowers.beyond_tolerance(trial, theirs):
            return False
        if strategy == INITIAL_SHARE:
            return own_share < dominant_share.share(trial, theirs)
        return own_share <= dominant_share.share(candidates.without(trial, [victim]), theirs)
