"""Among victims of equal rank, clear the domain that costs least.

The usual search finds the rank up to which victims must be taken. If others of those ranks would free a place more
cheaply, it is run again with them first, so every rule about who may be preempted still holds.

The usual search can also fail where other victims would do: it stops taking from a queue that no longer borrows, and
those that it took may be scattered. Kueue then gives up. A tree that weighs losses goes on, and chooses by place.
"""

import itertools
from collections.abc import Callable, Iterator

from sluiceway.core import caps
from sluiceway.core.preemption import victim_order
from sluiceway.core.preemption.candidates import Search, Victim
from sluiceway.core.topology import cheapest_place

Turns = Callable[[], Iterator[Victim]]
_Rank = tuple[bool, bool, float, int, tuple[bool, float]]

_SECONDS_PER_PRICE = 60


def take(search: Search, turns: Turns, *, may_borrow: bool) -> list[Victim]:
    """`turns` gives the candidates in their usual order, as things stand in the search."""
    clearing = search.clearing
    lacks_room = clearing is not None and not clearing.fits()
    found = search.take_until_it_fits(turns(), may_borrow=may_borrow)
    if clearing is None:
        return found
    if not found:
        return _by_place_alone(search, turns, may_borrow) if search.tree.weighs_losses else []
    search.placed = clearing.placed()
    if not lacks_room or search.placed is None or len(search.placed.footprint) > caps.HOSTS_TO_CLEAR:
        return found
    search.start_over()
    if chosen := _cheapest(search, turns, found):
        other = search.take_until_it_fits(_chosen_first(search, turns, chosen), may_borrow=may_borrow)
        if other and _cost(search, other) < _cost(search, found):
            search.placed = clearing.placed()
            return other
    return found


def _by_place_alone(search: Search, turns: Turns, may_borrow: bool) -> list[Victim]:
    clearing = search.clearing
    assert clearing is not None
    if search.taken_from <= {search.queue}:
        return []
    search.start_over()
    ranked = [(_rank(search, victim), victim) for victim in itertools.islice(turns(), caps.CANDIDATES_BY_PLACE)]
    for _ in range(caps.SETS_BY_PLACE):
        chosen = _to_clear(search, ranked)
        search.only = {victim.workload.uid for victim in chosen}
        allowed: list[Victim] = []
        in_turn = _noting(turns(), allowed) if chosen else iter(())
        found = search.take_until_it_fits(in_turn, may_borrow=may_borrow)
        refused = search.only - {victim.workload.uid for victim in allowed}
        if found:
            search.placed = clearing.placed()
        search.start_over()
        if found or not refused:
            return found
        ranked = [(rank, victim) for rank, victim in ranked if victim.workload.uid not in refused]
    return []


def _noting(victims: Iterator[Victim], seen: list[Victim]) -> Iterator[Victim]:
    for victim in victims:
        seen.append(victim)
        yield victim


def _cheapest(search: Search, turns: Turns, found: list[Victim]) -> set[str]:
    top = max(_rank(search, victim) for victim in found)
    queues = {victim.queue for victim in found}
    ranked = [
        (rank, each)
        for each in itertools.islice(turns(), caps.CANDIDATES_BY_PLACE)
        # With fair sharing, the shares choose the queues.
        if (rank := _rank(search, each)) <= top and (each.queue in queues or not search.tree.fair_sharing)
    ]
    if len({rank for rank, _ in ranked}) == len(ranked):
        return set()
    chosen = _to_clear(search, ranked)
    return {victim.workload.uid for victim in chosen} if _cost(search, chosen) < _cost(search, found) else set()


def _to_clear(search: Search, ranked: list[tuple[_Rank, Victim]]) -> list[Victim]:
    clearing = search.clearing
    assert clearing is not None
    ranks = sorted({rank for rank, _ in ranked}, reverse=True)
    weights = {rank: 0.001**place for place, rank in enumerate(ranks)}
    claims = {victim.workload.claim: (rank, victim) for rank, victim in ranked if victim.workload.claim}
    costs = {claim: weights[rank] * price(search, victim) for claim, (rank, victim) in claims.items()}
    return [claims[claim][1] for claim in cheapest_place.victims(clearing.problem, clearing.trial, costs)]


def _chosen_first(search: Search, turns: Turns, chosen: set[str]) -> Iterator[Victim]:
    search.only = chosen
    yield from turns()
    search.only = None
    search.without = chosen
    yield from turns()


def _rank(search: Search, victim: Victim) -> _Rank:
    workload, queue = victim.workload, victim.queue
    usage = queue.recent_usage(workload.local_key) if queue.orders_by_usage else 0.0
    priority = victim_order.key(workload).priority
    return not workload.leaving, queue is search.queue, -usage, priority, search.among_equals(workload)


def price(search: Search, victim: Victim) -> float:
    """One for the workload, and one for each time that it is as large as the preemptor: for each minute that it would
    lose too, where that is weighed."""
    assert search.clearing is not None
    claim = victim.workload.claim
    size = cheapest_place.size(search.clearing.measure, claim) if claim else 0
    loss = search.loss(victim.workload) if search.tree.weighs_losses else None
    return 1 + size * (1 + (loss.seconds / _SECONDS_PER_PRICE if loss else 0))


def _cost(search: Search, victims: list[Victim]) -> list[tuple[_Rank, float]]:
    """The highest rank comes first, so no saving in a lower one makes up for it."""
    by_rank: dict[_Rank, float] = {}
    for victim in victims:
        rank = _rank(search, victim)
        by_rank[rank] = by_rank.get(rank, 0) + price(search, victim)
    return sorted(((rank, round(price, 6)) for rank, price in by_rank.items()), reverse=True)
