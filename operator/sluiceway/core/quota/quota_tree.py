"""The quota of a tree whose leaves are ClusterQueues and whose inner nodes are Cohorts.

A node keeps for itself whatever its lending limit holds back, and lends the rest to its parent. A parent therefore
sees only the usage that a child's kept quota does not cover.
"""

from collections.abc import Iterator
from typing import NamedTuple

FlavorResource = tuple[str, str]  # (flavor, resource)
Usage = dict[FlavorResource, int]


class Quota(NamedTuple):
    nominal: int
    borrowing_limit: int | None = None
    lending_limit: int | None = None


class Node:
    def __init__(self, name: str) -> None:
        self.name = name
        self.quotas: dict[FlavorResource, Quota] = {}
        self.weight = 1.0
        # Rules set these two.
        self.handicap = 0.0  # added to its share while it borrows, in thousandths of what its parent can lend
        self.margin = 0  # others take from it only if their share would be lower even with this many percent more usage
        self.parent: Node | None = None
        self.children: list[Node] = []
        # Derived by `total_up` and `cap_down`.
        self.height = 0
        self.position = 0  # among its parent's children
        self.subtree: Usage = {}
        self.kept: Usage = {}
        self.borrowing_limits: Usage = {}
        self.cap: Usage = {}
        self.lendable: dict[str, int] = {}

    def lineage(self) -> Iterator["Node"]:
        """This node, then each ancestor up to the root."""
        node: Node | None = self
        while node is not None:
            yield node
            node = node.parent


def total_up(node: Node) -> None:
    """Derive a node's subtree quota from its children's."""
    subtree = {pair: quota.nominal for pair, quota in node.quotas.items()}
    for position, child in enumerate(node.children):
        child.position = position
        for pair, amount in child.subtree.items():
            subtree[pair] = subtree.get(pair, 0) + amount - child.kept.get(pair, 0)
    node.subtree = subtree
    node.height = max((child.height + 1 for child in node.children), default=0)
    quotas = node.quotas.items()
    node.kept = {pair: max(0, subtree[pair] - q.lending_limit) for pair, q in quotas if q.lending_limit is not None}
    node.borrowing_limits = {pair: q.borrowing_limit for pair, q in quotas if q.borrowing_limit is not None}


def cap_down(node: Node) -> None:
    """Derive the most a node could ever use from its parent's."""
    if node.parent is None:
        node.cap = node.subtree
    else:
        node.cap = {}
        for pair in node.parent.cap if node.children else node.subtree:
            cap = node.kept.get(pair, 0) + node.parent.cap[pair]
            limit = node.borrowing_limits.get(pair)
            node.cap[pair] = cap if limit is None else min(cap, node.subtree[pair] + limit)
    node.lendable = {}
    for (_, resource), cap in node.cap.items():
        node.lendable[resource] = node.lendable.get(resource, 0) + cap
