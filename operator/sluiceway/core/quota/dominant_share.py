"""Fair sharing's measure of how much a node takes from its siblings."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from sluiceway.core.quota import quota_tree, tree_usage
from sluiceway.core.quota.quota_tree import FlavorResource, Usage

LARGEST_REPORTED = 2**63 - 1


class Share(NamedTuple):
    """Shares order as tuples. Borrowers of weight 0 come after all others, and among themselves by plain ratio."""

    infinite: bool
    ratio: float

    @property
    def value(self) -> float:
        return math.inf if self.infinite else self.ratio

    @property
    def reported(self) -> int:
        return LARGEST_REPORTED if self.infinite else min(math.ceil(self.ratio), LARGEST_REPORTED)


NONE = Share(infinite=False, ratio=0.0)


def share(usage: tree_usage.TreeUsage, node: quota_tree.Node) -> Share:
    return of_borrowed(node, usage.borrowed(node))


def of_borrowed(node: quota_tree.Node, borrowed: Usage, *, with_handicap: bool = True) -> Share:
    if not borrowed or not (ratio := thousandths(node, borrowed)):
        return NONE
    if with_handicap:
        ratio += node.handicap
    return Share(False, ratio / node.weight) if node.weight else Share(True, ratio)


def thousandths(node: quota_tree.Node, borrowed: Mapping[FlavorResource, float]) -> float:
    """Of what its parent can lend, by the resource of which that is the largest part."""
    if node.parent is None:
        return 0.0
    by_resource: dict[str, float] = {}
    for (_, resource), amount in borrowed.items():
        by_resource[resource] = by_resource.get(resource, 0) + amount
    lendable, ratio = node.parent.lendable, 0.0
    for resource, amount in by_resource.items():
        if whole := lendable[resource]:
            ratio = max(ratio, amount * 1000 / whole)
    return ratio


def without(node: quota_tree.Node, borrowed: Usage, less: Usage) -> Share:
    return of_borrowed(
        node, {pair: left for pair, amount in borrowed.items() if (left := amount - less.get(pair, 0)) > 0}
    )


def with_margin(node: quota_tree.Node, used: Usage, margin: int) -> Share:
    """The node's share if it used this many percent more."""
    own = node.subtree
    beyond = {pair: amount + amount * margin // 100 - own[pair] for pair, amount in used.items() if pair in own}
    return of_borrowed(node, {pair: amount for pair, amount in beyond.items() if amount > 0})


def most_used(node: quota_tree.Node, pair: FlavorResource, limit: Share, margin: int) -> int:
    """The node can use no more than this without its share, with the margin, passing the limit."""
    assert node.parent is not None
    lendable = node.parent.lendable.get(pair[1], 0)
    if limit.infinite and node.weight:
        return node.subtree.get(pair, 0) + lendable
    ratio = (limit.ratio if limit.infinite else limit.ratio * node.weight) * (1 + 1e-9) - node.handicap
    # Shares are floats, so this errs upwards.
    borrowed = int(min(max(0, ratio) / 1000, 2.0**64) * lendable)
    return -(-(node.subtree.get(pair, 0) + borrowed) * 100 // (100 + margin))
