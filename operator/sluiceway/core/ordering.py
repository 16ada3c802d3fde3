"""The order in which the heads of one round get their quota."""

from collections.abc import Iterator

from sluiceway.core import bids, entries, quota, shares, trees

_Key = tuple[bool, shares.Share, entries.Order]


def classic(round_bids: list[bids.Bid]) -> Iterator[bids.Bid]:
    return iter(sorted(round_bids, key=lambda bid: (bid.assignment.borrow_level, bid.entry.order)))


def fair(tree: trees.Tree, round_bids: list[bids.Bid]) -> Iterator[bids.Bid]:
    """A knock-out from the leaves to the root, held again after each winner has taken its quota."""
    # A queue's share moves only with its own admissions, so the heads directly under a cohort are sorted just once.
    entrants: dict[quota.Node | None, list[bids.Bid]] = {}
    for bid in sorted(round_bids, key=lambda bid: _key(tree, bid, bid.queue), reverse=True):
        entrants.setdefault(bid.queue.parent, []).append(bid)
    yield from entrants.pop(None, [])
    subcohorts: dict[quota.Node, list[quota.Node]] = {
        member: [child for child in member.children if child.children] for member in tree.members
    }

    def winner(cohort: quota.Node) -> bids.Bid | None:
        finalists = [(bid, child) for child in subcohorts[cohort] if (bid := winner(child))]
        finalists += [(bid, bid.queue) for bid in entrants.get(cohort, [])[-1:]]
        if len(finalists) > 1:
            return min(finalists, key=lambda finalist: _key(tree, *finalist))[0]
        return finalists[0][0] if finalists else None

    while won := winner(tree.root):
        yield entrants[won.queue.parent].pop()


def _key(tree: trees.Tree, bid: bids.Bid, side: quota.Node) -> _Key:
    book, usage = tree.planned, bid.assignment.usage
    quota.add(book, bid.queue, usage)
    borrows, share = any(usage.get(pair) for pair in shares.borrowed(book, side)), shares.share(book, side)
    quota.add(book, bid.queue, usage, -1)
    return borrows, share, bid.entry.order
