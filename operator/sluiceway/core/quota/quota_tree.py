"""Quota arithmetic on a tree whose leaves are ClusterQueues and whose inner nodes are Cohorts.

A node keeps for itself whatever its lending limit holds back, and lends the rest to its parent. A parent therefore
sees only the usage that a child's kept quota does not cover.
"""

from collections import defaultdict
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
        self.parent: Node | None = None
        self.children: list[Node] = []
        # Derived by `total_up` and `cap_down`.
        self.height = 0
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


# The usage of every node in one state of the world, such as "now" or "once the victims have stopped".
Book = defaultdict[Node, Usage]


def new_book() -> Book:
    return defaultdict(dict)


def total_up(node: Node) -> None:
    """Derive a node's subtree quota from its children's."""
    subtree = {pair: quota.nominal for pair, quota in node.quotas.items()}
    for child in node.children:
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


def add(book: Book, leaf: Node, usage: Usage, sign: int = 1) -> None:
    for pair, amount in usage.items():
        change = amount * sign
        node: Node | None = leaf
        while node is not None and change:
            used = book[node]
            before = used.get(pair, 0)
            used[pair] = before + change
            if kept := node.kept.get(pair):
                change = max(0, before + change - kept) - max(0, before - kept)
            node = node.parent


def available(book: Book, node: Node, pair: FlavorResource) -> int:
    """What the node could still take. Negative where quota was lowered below what is in use."""
    used = book[node].get(pair, 0)
    if node.parent is None:
        return node.subtree.get(pair, 0) - used
    kept = node.kept.get(pair, 0)
    from_parent = available(book, node.parent, pair)
    if (limit := node.borrowing_limits.get(pair)) is not None:
        from_parent = min(from_parent, node.subtree[pair] - max(kept, used) + limit)
    return max(0, kept - used) + from_parent


def fits(book: Book, leaf: Node, usage: Usage) -> bool:
    return all(not amount or amount <= available(book, leaf, pair) for pair, amount in usage.items())


def overdrawn(book: Book, leaf: Node, usage: Usage) -> bool:
    """Whether usage that is already in the book has more than its quota allows."""
    add(book, leaf, usage, -1)
    within = fits(book, leaf, usage)
    add(book, leaf, usage)
    return not within


def unused(book: Book, node: Node, pair: FlavorResource) -> int:
    """The part of the node's own quota that it does not use. Negative while it borrows."""
    return node.subtree.get(pair, 0) - book[node].get(pair, 0)


def unused_kept(book: Book, node: Node, pair: FlavorResource) -> int:
    return max(0, node.kept.get(pair, 0) - book[node].get(pair, 0))


def borrow_level(book: Book, leaf: Node, pair: FlavorResource, amount: int) -> tuple[int, bool]:
    """The height of the lowest node whose own quota covers the amount, and whether that node is below the root."""
    node = leaf
    while node.parent is not None:
        if amount <= unused(book, node, pair):
            return node.height, True
        amount -= unused_kept(book, node, pair)
        node = node.parent
    return node.height, False
