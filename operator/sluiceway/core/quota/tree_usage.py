"""What every node of a tree uses, and what that leaves for it. `trial` is the one way to try something out."""

from sluiceway.core.quota.quota_tree import FlavorResource, Node, Usage


class TreeUsage(dict[Node, Usage]):
    __slots__ = ("_base",)

    def __init__(self, base: "TreeUsage | None" = None) -> None:
        self._base = base

    def __missing__(self, node: Node) -> Usage:
        used = self[node] = {} if self._base is None else dict(self._base[node])
        return used

    def trial(self) -> "TreeUsage":
        """A copy to change and throw away. It copies a node on first use, so it costs only what it touches."""
        return TreeUsage(self)

    def detach(self, leaf: Node) -> None:
        """Keep a trial from seeing what is about to be added to this leaf in the usage that it was made from."""
        self.update({node: self[node] for node in leaf.lineage()})

    def add(self, leaf: Node, usage: Usage, sign: int = 1) -> None:
        for pair, amount in usage.items():
            change = amount * sign
            node: Node | None = leaf
            while node is not None and change:
                used = self[node]
                before = used.get(pair, 0)
                used[pair] = before + change
                if kept := node.kept.get(pair):
                    change = max(0, before + change - kept) - max(0, before - kept)
                node = node.parent

    def available(self, node: Node, pair: FlavorResource) -> int:
        """What the node could still take. Negative where quota was lowered below what is in use."""
        used = self[node].get(pair, 0)
        if node.parent is None:
            return node.subtree.get(pair, 0) - used
        kept = node.kept.get(pair, 0)
        from_parent = self.available(node.parent, pair)
        if (limit := node.borrowing_limits.get(pair)) is not None:
            from_parent = min(from_parent, node.subtree[pair] - max(kept, used) + limit)
        return max(0, kept - used) + from_parent

    def fits(self, leaf: Node, usage: Usage) -> bool:
        return all(not amount or amount <= self.available(leaf, pair) for pair, amount in usage.items())

    def overdrawn(self, leaf: Node, usage: Usage) -> bool:
        """Whether usage that has been added already has more than its quota allows."""
        return any(amount and self.available(leaf, pair) < 0 for pair, amount in usage.items())

    def unused(self, node: Node, pair: FlavorResource) -> int:
        """The part of the node's own quota that it does not use. Negative while it borrows."""
        return node.subtree.get(pair, 0) - self[node].get(pair, 0)

    def unused_kept(self, node: Node, pair: FlavorResource) -> int:
        """The part of what its lending limit holds back that it does not use."""
        kept = node.kept.get(pair)
        return max(0, kept - self[node].get(pair, 0)) if kept else 0

    def borrowed(self, node: Node) -> Usage:
        if node.parent is None:
            return {}
        own = node.subtree
        return {pair: used - own[pair] for pair, used in self[node].items() if used > own.get(pair, used)}

    def borrow_level(self, leaf: Node, pair: FlavorResource, amount: int) -> tuple[int, bool]:
        """The height of the lowest node whose own quota covers the amount, and whether that node is below the root."""
        node = leaf
        while node.parent is not None:
            if amount <= self.unused(node, pair):
                return node.height, True
            amount -= self.unused_kept(node, pair)
            node = node.parent
        return node.height, False
