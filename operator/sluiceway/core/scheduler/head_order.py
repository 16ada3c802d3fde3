"""The order in which the heads of one round get their quota."""

from collections.abc import Iterator

from sluiceway.core.quota import dominant_share, quota_tree
from sluiceway.core.scheduler import nominations
from sluiceway.core.state import cohort_trees, workload_state

_Key = tuple[bool, dominant_share.Share, workload_state.Order]


def classic(round_bids: list[nominations.Bid]) -> Iterator[nominations.Bid]:
    return iter(sorted(round_bids, key=lambda bid: (bid.assignment.borrow_level, bid.entry.order)))


def fair(tree: cohort_trees.Tree, round_bids: list[nominations.Bid]) -> Iterator[nominations.Bid]:
    """A knock-out from the leaves to the root, held again after each winner has taken its quota."""
    # A queue's share moves only with its own admissions, so the heads directly under a cohort are sorted just once.
    entrants: dict[quota_tree.Node | None, list[nominations.Bid]] = {}
    for bid in sorted(round_bids, key=lambda bid: _key(tree, bid, bid.queue), reverse=True):
        entrants.setdefault(bid.queue.parent, []).append(bid)
    yield from entrants.pop(None, [])
    subcohorts: dict[quota_tree.Node, list[quota_tree.Node]] = {
        member: [child for child in member.children if child.children] for member in tree.members
    }

    def winner(cohort: quota_tree.Node) -> nominations.Bid | None:
        finalists = [(bid, child) for child in subcohorts[cohort] if (bid := winner(child))]
        finalists += [(bid, bid.queue) for bid in entrants.get(cohort, [])[-1:]]
        if len(finalists) > 1:
            return min(finalists, key=lambda finalist: _key(tree, *finalist))[0]
        return finalists[0][0] if finalists else None

    while won := winner(tree.root):
        yield entrants[won.queue.parent].pop()


def _key(tree: cohort_trees.Tree, bid: nominations.Bid, side: quota_tree.Node) -> _Key:
    book, usage = tree.planned, bid.assignment.usage
    quota_tree.add(book, bid.queue, usage)
    borrows, share = (
        any(usage.get(pair) for pair in dominant_share.borrowed(book, side)),
        dominant_share.share(book, side),
    )
    quota_tree.add(book, bid.queue, usage, -1)
    return borrows, share, bid.entry.order
