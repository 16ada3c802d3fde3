"""Which hosts the pods of one pod set, and its leader, get. docs/concepts/topology.md has these rules in words.

1. Choose the domains, at the level that was asked for or a wider one.
2. Down to the level of the slices, pool the children of the chosen domains and fill the pool afresh.
3. Below it, each domain fills its own children.
"""

import bisect
import itertools
import math
from collections.abc import Iterable
from typing import NamedTuple

from sluiceway.core.topology.room import Room

_Sized = tuple[int, int]  # what a domain can take, and its number


class Rules(NamedTuple):
    depth: int  # of the level to start at
    required: bool
    least_free: bool  # the other way is best fit


class Filled(NamedTuple):
    shares: dict[int, int]  # by domain
    leader: int | None = None


def fill(room: Room, rules: Rules, count: int) -> Filled | None:
    """Pods by host. Where the count is no multiple of the slice size, the last slice is short."""
    wanted = -(-count // room.slice_size)
    start, filled = _choose(room, rules, wanted)
    for depth in range(start + 1, room.slice_depth + 1):
        if filled:
            pool = (child for domain in filled.shares for child in room.tree.children(depth - 1, domain))
            filled = _fill(room, depth, _in_order(room, depth, pool, rules), wanted, rules, bool(room.shape.leader))
    if filled is None:
        return None
    filled = filled._replace(shares={domain: slices * room.slice_size for domain, slices in filled.shares.items()})
    for depth in range(room.slice_depth + 1, room.tree.bottom + 1):
        filled = _share_out(room, depth, filled, rules)
    shares = {}
    for host, pods in sorted(filled.shares.items()):
        if taken := min(pods, count):
            shares[host], count = taken, count - taken
    return Filled(shares, filled.leader)


def _choose(room: Room, rules: Rules, wanted: int) -> tuple[int, Filled | None]:
    depth = rules.depth
    while (single := _tightest(room, depth, wanted)) is None:
        if rules.required:
            return depth, None
        if rules.least_free or depth == 1:
            return depth, _fill_level(room, depth, wanted, rules)
        depth -= 1
    return depth, Filled({single: wanted}, single if room.shape.leader else None)


def _tightest(room: Room, depth: int, wanted: int) -> int | None:
    ranked = room.ranked(depth)
    first = bisect.bisect_left(ranked, (wanted,))
    if not room.shape.leader:
        return ranked[first][2] if first < len(ranked) else None
    with_leader = ((slices - room.loss(depth, domain), domain) for slices, _, domain in ranked[first:])
    return min((each for each in with_leader if each[0] >= wanted), default=(0, None))[1]


def _fill_level(room: Room, depth: int, wanted: int, rules: Rules) -> Filled | None:
    if room.most(0) < wanted:
        return None
    if rules.least_free and not room.shape.leader:
        ranked = room.ranked(depth)
        first = bisect.bisect_left(ranked, (1,))
        return _fill(room, depth, [(size, each) for size, _, each in ranked[first : first + wanted]], wanted, rules)
    domains = _in_order(room, depth, range(room.tree.size(depth)), rules)
    if not room.shape.leader:
        return _fill(room, depth, domains, wanted, rules)
    sign = 1 if rules.least_free else -1
    for_leader = sorted(domains, key=lambda each: (sign * (each[0] - room.loss(depth, each[1])), each[1]))
    return _lead(room, depth, domains, for_leader, wanted, rules)


def _in_order(room: Room, depth: int, domains: Iterable[int], rules: Rules) -> list[_Sized]:
    slices, pods, sign = room.slices[depth], room.pods[depth], 1 if rules.least_free else -1
    keys = sorted([(sign * slices[each], pods[each], each) for each in domains if slices[each] or room.shape.leader])
    return [(sign * size, domain) for size, _, domain in keys]


def _share_out(room: Room, depth: int, above: Filled, rules: Rules) -> Filled:
    unit, pods, shares, leader = room.units[depth], room.pods[depth], dict[int, int](), None
    for domain, share in above.shares.items():
        children = sorted((pods[child], child) for child in room.tree.children(depth - 1, domain))
        sized = [(size // unit, child) for size, child in children]
        filled = _fill(room, depth, sized, share // unit, rules, domain == above.leader)
        assert filled is not None
        shares |= {child: size * unit for child, size in filled.shares.items()}
        leader = leader if filled.leader is None else filled.leader
    return Filled(shares, leader)


def _fill(
    room: Room, depth: int, domains: list[_Sized], wanted: int, rules: Rules, with_leader: bool = False
) -> Filled | None:
    """Whole domains from the front. In best fit, the rest goes to the tightest that can hold it."""
    if with_leader:
        return _lead(room, depth, domains, domains, wanted, rules)
    shares: dict[int, int] = {}
    for position, (size, domain) in enumerate(domains):
        if size >= wanted:
            holding = (each for each in itertools.islice(domains, position, None) if each[0] >= wanted)
            last = domain if rules.least_free else min(holding, key=lambda each: each[0])[1]
            return Filled(shares | {last: wanted})
        if size:
            shares[domain], wanted = size, wanted - size
    return None


def _lead(
    room: Room, depth: int, domains: list[_Sized], for_leader: list[_Sized], wanted: int, rules: Rules
) -> Filled | None:
    """The leader goes to the first domain that leaves the list room for all workers."""
    spare = sum(size for size, _ in domains) - wanted
    losses = ((size, domain, room.loss(depth, domain)) for size, domain in for_leader)
    able = [(size - int(loss), domain, loss) for size, domain, loss in losses if loss < math.inf]
    first = next((each for each in able if each[2] <= spare), None)
    if first is None:
        return None
    if first[0] >= wanted and not rules.least_free:
        first = min((each for each in (first, *able) if each[0] >= wanted), key=lambda each: each[0])
    beside, leader, _ = first
    if beside >= wanted:
        return Filled({leader: wanted}, leader)
    rest = _fill(room, depth, [each for each in domains if each[1] != leader], wanted - beside, rules)
    return rest and Filled({leader: beside} | rest.shares, leader)
