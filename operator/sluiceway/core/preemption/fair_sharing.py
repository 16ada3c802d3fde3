"""Preemption with fair sharing: take from whoever has the highest share, if the strategies say that is fair."""

import math
from collections.abc import Iterator

from sluiceway.core.preemption import by_place, candidates
from sluiceway.core.preemption.candidates import Search, Victim
from sluiceway.core.preemption.highest_share import Descent
from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.dominant_share import Share
from sluiceway.core.quota.quota_tree import Node, Usage
from sluiceway.core.state import borrowers
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.workload_state import WorkloadState

FINAL_SHARE = "LessThanOrEqualToFinalShare"
INITIAL_SHARE = "LessThanInitialShare"


def within_reach(tree: CohortTree, cohort: Node, margin: int, besides: Node | None = None) -> Share | None:
    """The highest share, with this margin, at which a child could still take from the children that have it."""
    highest = borrowers.highest(tree.borrowers.by_margin[cohort][margin], besides)
    if highest is None:
        return None
    just_below = Share(highest.infinite, math.nextafter(highest.ratio, -math.inf))
    if margin:
        return just_below
    final = borrowers.highest(tree.borrowers.by_final_share[cohort], besides) or dominant_share.NONE
    return max(final, just_below) if INITIAL_SHARE in (tree.fair_sharing or ()) else final


def victims(search: Search, strategies: tuple[str, ...]) -> list[Victim]:
    may_borrow = not search.tree.loop_guard.borrows_in_vain()
    reclaims = search.queue.spec.preemption.reclaim_within_cohort != "Never"
    elsewhere_too = reclaims and (may_borrow or not search.borrows(search.queue))

    def turns() -> Iterator[Victim]:
        if elsewhere_too:
            return _Turns(search).in_turn(strategies)
        own = search.in_queue(search.queue)
        return (victim.because(candidates.IN_CLUSTER_QUEUE) for victim in own)

    return by_place.take(search, turns, may_borrow=may_borrow)


class _Turns:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._own_side = {node.parent: node for node in search.queue.lineage()}
        self._strategy = FINAL_SHARE
        self._second_round = False
        self._first: dict[Node, Victim | None] = {}
        self._rest: dict[Node, Iterator[Victim]] = {}
        self._taken: set[WorkloadState] = set()
        self._changed = {node for queue in search.taken_from for node in queue.lineage()}

    def in_turn(self, strategies: tuple[str, ...]) -> Iterator[Victim]:
        search = self._search
        self._strategy = strategies[0]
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
        self._strategy = strategies[1]
        self._first = {}
        self._second_round = True
        descent = self._descent(above_own=True)
        while queue := descent.next_queue():
            victim = self._pop(queue)
            self._first[queue] = None
            if self._clears_margin(queue) and self._passes(victim):
                yield self._take(victim, candidates.FAIR_SHARING)
            descent.moved(queue)

    def _descent(self, *, above_own: bool) -> Descent:
        return Descent(self._search, self._first_of, self._changed, above_own=above_own, may_take=self._may_take)

    def _first_of(self, queue: ClusterQueueState) -> Victim | None:
        if queue not in self._first:
            search = self._search
            reachable = queue is search.queue or search.borrows(queue, search.tree.planned)
            found = search.in_queue(queue) if reachable else iter(())
            if self._second_round:
                found = (victim for victim in found if victim.workload not in self._taken)
            self._rest[queue], self._first[queue] = found, next(found, None)
        return self._first[queue]

    def _pop(self, queue: ClusterQueueState) -> Victim:
        victim, self._first[queue] = self._first[queue], next(self._rest[queue], None)
        assert victim is not None
        return victim

    def _take(self, victim: Victim, reason: str) -> Victim:
        self._taken.add(victim.workload)
        self._changed.update(victim.queue.lineage())
        return victim.because(reason)

    def _may_take(self, ours: Node) -> bool:
        tree = self._search.tree
        assert ours.parent is not None
        if self._strategy == FINAL_SHARE:
            final = borrowers.highest(tree.borrowers.by_final_share[ours.parent], ours)
            if final is None or final < dominant_share.share(self._search.trial, ours):
                return False
        for margin in tree.margins:
            reach = within_reach(tree, ours.parent, margin, ours)
            if reach and self._share_with(ours, margin) <= reach:
                return True
        return False

    def _first_that_passes(self, queue: ClusterQueueState) -> Victim | None:
        by_final = self._strategy == FINAL_SHARE
        if not self._clears_margin(queue) or (by_final and self._falls_too_low(queue)):
            self._first[queue] = None
        refused: Usage | None = None  # taking at least as much away can only be less fair
        while self._first[queue]:
            victim = self._pop(queue)
            if refused is None or any(victim.usage.get(pair, 0) < amount for pair, amount in refused.items()):
                if self._passes(victim):
                    return victim
                refused = victim.usage if by_final else None
        return None

    def _falls_too_low(self, queue: ClusterQueueState) -> bool:
        """Whether a sibling would be below the preemptor whichever workload it gave up."""
        ours = self._own_side.get(queue.parent)
        if ours is None or queue.parent is None:
            return False
        best, _ = self._search.tree.borrowers.by_final_share[queue.parent].keys[queue]
        return best < dominant_share.share(self._search.trial, ours)

    def _sides(self, queue: ClusterQueueState) -> tuple[Node, Node]:
        """Ours and theirs: the two children of the cohort that the queues have in common."""
        theirs = next(node for node in queue.lineage() if node.parent in self._own_side)
        return self._own_side[theirs.parent], theirs

    def _share_with(self, ours: Node, margin: int) -> Share:
        """A side that only takes its own quota back meets the smallest margin."""
        trial = self._search.trial
        if not trial.borrowed(ours):
            margin = self._search.tree.margins[0]
        return dominant_share.with_margin(ours, trial[ours], margin)

    def _clears_margin(self, queue: ClusterQueueState) -> bool:
        ours, theirs = self._sides(queue)
        if not theirs.margin:
            return True
        return self._share_with(ours, theirs.margin) < dominant_share.share(self._search.trial, theirs)

    def _passes(self, victim: Victim) -> bool:
        trial = self._search.trial
        ours, theirs = self._sides(victim.queue)
        own_share = dominant_share.share(trial, ours)
        if self._strategy == INITIAL_SHARE:
            return own_share < dominant_share.share(trial, theirs)
        return own_share <= dominant_share.share(candidates.without(trial, [victim]), theirs)
