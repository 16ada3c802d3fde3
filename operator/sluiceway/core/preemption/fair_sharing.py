"""Preemption with fair sharing: take from whoever has the highest share, if the strategies say that is fair."""

from collections.abc import Iterator

from sluiceway.core.preemption import candidates, highest_share
from sluiceway.core.preemption.candidates import Search, Victim
from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.quota_tree import Node, Usage
from sluiceway.core.state.queues import ClusterQueueState


def victims(search: Search, strategies: tuple[str, ...]) -> list[Victim]:
    may_borrow = not search.tree.loop_guard.borrows_in_vain()
    reclaims = search.queue.spec.preemption.reclaim_within_cohort != "Never"
    if reclaims and (may_borrow or not search.borrows(search.queue)):
        in_turn = _Turns(search).by_share(strategies)
    else:
        in_turn = (each._replace(reason=candidates.IN_CLUSTER_QUEUE) for each in search.in_queue(search.queue))
    return search.take_until_it_fits(in_turn, may_borrow=may_borrow)


class _Turns:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._own_side = {node.parent: node for node in search.queue.lineage()}
        self._first: dict[Node, Victim | None] = {}
        self._rest: dict[Node, Iterator[Victim]] = {}
        self._changed: set[Node] = set()

    def by_share(self, strategies: tuple[str, ...]) -> Iterator[Victim]:
        search, passed_over = self._search, dict[Node, Victim | None]()
        within_nominal = not search.borrows(search.queue)
        descent = highest_share.Descent(search, self._first_of, self._changed, above_own=not within_nominal)
        while queue := descent.next_queue():
            if queue is search.queue or within_nominal:
                reason = candidates.IN_CLUSTER_QUEUE if queue is search.queue else candidates.RECLAMATION
                yield self._taken(self._pop(queue), reason)
            elif victim := self._first_that_passes(queue, strategies[0], passed_over):
                yield self._taken(victim, candidates.FAIR_SHARING)
            descent.moved(queue)
        if len(strategies) == 1 or within_nominal:
            return
        # The second strategy looks at one workload of each queue: the first that was passed over, or not reached.
        self._first.update(passed_over)
        descent = highest_share.Descent(search, self._first_of, self._changed, above_own=True)
        while queue := descent.next_queue():
            victim, self._first[queue] = self._pop(queue), None
            if self._passes(queue, victim.usage, strategies[1]):
                yield self._taken(victim, candidates.FAIR_SHARING)
            descent.moved(queue)

    def _first_of(self, queue: ClusterQueueState) -> Victim | None:
        if queue not in self._first:
            search = self._search
            reachable = queue is search.queue or search.borrows(queue, search.tree.planned)
            self._rest[queue] = search.in_queue(queue) if reachable else iter(())
            self._first[queue] = next(self._rest[queue], None)
        return self._first[queue]

    def _pop(self, queue: ClusterQueueState) -> Victim:
        victim, self._first[queue] = self._first[queue], next(self._rest[queue], None)
        assert victim is not None
        return victim

    def _taken(self, victim: Victim, reason: str) -> Victim:
        self._changed.update(victim.queue.lineage())
        return victim._replace(reason=reason)

    def _first_that_passes(
        self, queue: ClusterQueueState, strategy: str, passed_over: dict[Node, Victim | None]
    ) -> Victim | None:
        refused: Usage | None = None  # the smallest so far; taking more away can only be less fair
        while self._first[queue]:
            victim = self._pop(queue)
            if refused is None or any(victim.usage.get(pair, 0) < amount for pair, amount in refused.items()):
                if self._passes(queue, victim.usage, strategy):
                    return victim
                refused = victim.usage
            passed_over.setdefault(queue, victim)
        return None

    def _passes(self, queue: ClusterQueueState, usage: Usage, strategy: str) -> bool:
        """Shares are those of the two children of the cohort that the queues have in common."""
        trial, theirs = self._search.trial, next(node for node in queue.lineage() if node.parent in self._own_side)
        own_share = dominant_share.share(trial, self._own_side[theirs.parent])
        if strategy == "LessThanInitialShare":
            return own_share < dominant_share.share(trial, theirs)
        after = trial.trial()
        after.add(queue, usage, -1)
        return own_share <= dominant_share.share(after, theirs)
