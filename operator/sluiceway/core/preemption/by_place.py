"""Among victims of equal rank, clear the domain that costs least.

The usual search finds the rank up to which victims must be taken. If others of those ranks would free a place more
cheaply, it is run again with them first, so every rule about who may be preempted still holds.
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
    if not (found and clearing):
        return found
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


def _cheapest(search: Search, turns: Turns, found: list[Victim]) -> set[str]:
    assert search.clearing is not None
    top, queues = max(_rank(search, each) for each in found), {each.queue for each in found}
    ranked = [
        (rank, each)
        for each in itertools.islice(turns(), caps.CANDIDATES_BY_PLACE)
        # With fair sharing, the shares choose the queues.
        if (rank := _rank(search, each)) <= top and (each.queue in queues or not search.tree.fair_sharing)
    ]
    ranks = sorted({rank for rank, _ in ranked}, reverse=True)
    if len(ranks) == len(ranked):
        return set()
    weights = {rank: 0.001**place for place, rank in enumerate(ranks)}
    claims = {each.workload.claim: (rank, each) for rank, each in ranked if each.workload.claim}
    costs = {claim: weights[rank] * price(search, each) for claim, (rank, each) in claims.items()}
    chosen = [claims[each][1] for each in cheapest_place.victims(search.clearing.problem, search.clearing.trial, costs)]
    return {each.workload.uid for each in chosen} if _cost(search, chosen) < _cost(search, found) else set()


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
