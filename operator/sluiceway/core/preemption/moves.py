"""Making room: a workload has its quota and no place, and smaller ones that are in its way can go to other nodes.

A moved workload is stopped and admitted again. Its quota and its new place are kept for it meanwhile.
"""

import itertools
import math
from collections.abc import Collection

from sluiceway.core import caps
from sluiceway.core.preemption import by_place, victim_order
from sluiceway.core.preemption.candidates import MAKING_ROOM, Search, Victim
from sluiceway.core.topology import cheapest_place, hosts, placing
from sluiceway.core.topology.claims import Claim
from sluiceway.core.topology.clearing import Clearing


def victims(search: Search) -> tuple[list[Victim], float]:
    """Each with its destination, or none. And when one more will be movable."""
    clearing = search.clearing
    resumable = search.queue.policy.resumable
    if (
        clearing is None
        or resumable is None
        or not resumable.makes_room
        or not (_has_quota(search) and search.has_room())
    ):
        return [], math.inf
    movable, next_at = _movable(search, clearing)
    if not _could_do(clearing, movable):
        return [], next_at
    costs = {claim: by_place.price(search, victim) for claim, victim in movable.items()}
    for _ in range(caps.SETS_BY_PLACE):
        chosen = [movable[claim] for claim in cheapest_place.victims(clearing.problem, clearing.trial, costs)]
        chosen.sort(key=lambda victim: victim_order.key(victim.workload))
        needed = search.take_until_it_fits(chosen, may_borrow=True)
        placed = clearing.placed() if needed else None
        if placed is None:
            break
        clearing.trial.take(placed.footprint)
        moved = _with_destinations(clearing, needed, search.now)
        stuck = moved[-1].workload.claim
        if moved[-1].destination:
            search.placed = placed
            return moved, math.inf
        assert stuck is not None
        del costs[stuck]
        search.start_over()
    search.start_over()
    return [], next_at


def _has_quota(search: Search) -> bool:
    return search.tree.planned.fits(search.queue, search.usage) and search.tree.actual.fits(search.queue, search.usage)


def _movable(search: Search, clearing: Clearing) -> tuple[dict[Claim, Victim], float]:
    tree = search.tree
    found = {}
    next_at = math.inf
    resource, _ = clearing.measure
    most_free = _most_free(clearing, resource)
    in_order = victim_order.in_tree(tree, search.contested, search.preemptor.record.priority, running=True)
    for workload in itertools.islice(in_order, caps.CANDIDATES_BY_PLACE):
        claim = workload.claim
        if claim is None or workload.charge is None or cheapest_place.size(clearing.measure, claim) >= 1:
            continue
        if any(dict(part.demand.per_pod).get(resource, 0) > most_free for part in claim.parts):
            continue  # the cheapest victims are often the largest, and would use up the tries
        queue = tree.by_name[workload.charge.queue]
        since = min(rule.movable_from(queue, workload, search.now) for rule in tree.rules)
        if since > search.now:
            next_at = min(next_at, since)
        elif not queue.halted and (victim := search.victim(workload, queue, MAKING_ROOM)):
            found[claim] = victim
    return found, next_at


def _could_do(clearing: Clearing, movable: Collection[Claim]) -> bool:
    """Whether any host would take one more pod without them. That is quicker to tell than what they would lose."""
    freed: hosts.Footprint = {}
    for claim in movable:
        for host, amounts in claim.taken().items():
            hosts.added(freed.setdefault(host, dict(clearing.trial.free(host))), amounts.items())
    return any(map(clearing.holds_a_pod, freed.values()))


def _most_free(clearing: Clearing, resource: str) -> int:
    """On any one node."""
    inventory = clearing.problem.inventory
    inventory.spend(len(inventory.hosts) // 16)
    frees = clearing.trial.free_on([host for host in inventory.hosts.values() if host.usable])
    return max([free.get(resource, 0) for free in frees], default=0)


def _with_destinations(clearing: Clearing, needed: list[Victim], now: float) -> list[Victim]:
    """The largest first. It ends with the first that has nowhere to go, if there is one."""

    def size(victim: Victim) -> float:
        assert victim.workload.claim is not None
        return cheapest_place.size(clearing.measure, victim.workload.claim)

    moved = []
    for victim in sorted(needed, key=size, reverse=True):
        problem = _problem(victim, now)
        destination = problem.place(clearing.trial) if problem else None
        moved.append(victim._replace(destination=destination))
        if destination is None:
            break
        clearing.trial.take(destination.footprint)
    return moved


def _problem(victim: Victim, now: float) -> placing.Problem | None:
    queue = victim.queue
    assert victim.workload.claim is not None
    wanted = []
    for part in victim.workload.claim.parts:
        flavor = next((name for name in part.flavors if name in queue.layouts), None)
        if flavor is None:
            return None
        wanted.append(placing.Wanted(part.demand, flavor, part.left))
    access = queue.tree.access(queue, victim.workload, now) if queue.tree else None
    return placing.problem(queue.nodes, wanted, among=access.hosts if access else None)
