"""Fair sharing's measure of how much a node takes from its siblings."""

import math
from typing import NamedTuple

from sluiceway.core.quota import quota_tree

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


def borrowed(book: quota_tree.Book, node: quota_tree.Node) -> quota_tree.Usage:
    if node.parent is None:
        return {}
    own = node.subtree
    return {pair: used - own[pair] for pair, used in book[node].items() if pair in own and used > own[pair]}


def share(book: quota_tree.Book, node: quota_tree.Node) -> Share:
    by_resource: dict[str, int] = {}
    for (_, resource), amount in borrowed(book, node).items():
        by_resource[resource] = by_resource.get(resource, 0) + amount
    lendable = node.parent.lendable if node.parent else {}
    ratio = max((amount * 1000 / lendable[name] for name, amount in by_resource.items() if lendable[name]), default=0)
    if not ratio:
        return NONE
    return Share(infinite=False, ratio=ratio / node.weight) if node.weight else Share(infinite=True, ratio=ratio)
