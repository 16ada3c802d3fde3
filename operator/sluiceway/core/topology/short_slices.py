"""Where the short last slice of a pod set can go, when its count is no multiple of the slice size."""

import itertools
from collections import Counter
from collections.abc import Iterator

from sluiceway.core.topology import filling, ruled_filling
from sluiceway.core.topology.room import Room

_MOST_TRIES = 4  # each counts the hosts afresh. Only a leader, inner slices or rules between pods make the first fail


def homes(room: Room, rules: filling.Rules, slices: int, tail: int) -> Iterator[tuple[range, range]]:
    """The hosts that the whole pod set keeps to, and those of the domain for its `tail` pods. Best first."""
    return itertools.islice(_homes(room, rules, slices, tail), _MOST_TRIES)


def joined(whole: filling.Filled, short: filling.Filled, home: range) -> filling.Filled:
    """Ranks follow the order of the hosts, and the short slice has the last."""
    shares = Counter(whole.shares) + Counter(short.shares)
    in_order = sorted(shares, key=lambda host: (host in home, host))
    leader = short.leader if whole.leader is None else whole.leader
    return filling.Filled({host: shares[host] for host in in_order}, leader)


def _homes(room: Room, rules: filling.Rules, slices: int, tail: int) -> Iterator[tuple[range, range]]:
    tree, depth = room.tree, room.slice_depth
    pods = room.pods[depth]
    for scope in ruled_filling.scopes(room, rules, slices):
        if not scope:
            continue
        domains = range(tree.ancestor(scope[0], depth), tree.ancestor(scope[-1], depth) + 1)
        has_a_spare_slice = sum(room.slices[depth][domain] for domain in domains) > slices
        able = (
            domain
            for domain in domains
            if pods[domain] % room.slice_size >= tail or (has_a_spare_slice and pods[domain] >= tail)
        )
        for domain in sorted(able, key=lambda domain: (pods[domain] % room.slice_size < tail, pods[domain])):
            yield scope, tree.hosts_in(depth, domain)
