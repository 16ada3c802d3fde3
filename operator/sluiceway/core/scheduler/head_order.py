"""The order in which the heads of one round get their quota."""

from collections.abc import Callable, Iterator

from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.dominant_share import Share
from sluiceway.core.quota.quota_tree import Node
from sluiceway.core.quota.tree_usage import TreeUsage
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state.pending_queue import Order
from sluiceway.core.state.queues import CohortTree

# Whether it may use only idle quota, how far it borrows, its share, and then its priority, level and age.
Place = tuple[int, int, Order]
Key = tuple[bool, int, Share, Place]


def place(order: Order, level: int = 0) -> Place:
    return order[0], level, order


def of(tree: CohortTree, heads: list[Nomination], usage: Callable[[], TreeUsage]) -> Iterator[Nomination]:
    """With fair sharing, the shares are read again after each head has been served."""
    if len(heads) <= 1:
        return iter(heads)
    if tree.fair_sharing:
        return _by_share(tree, heads, usage)
    return iter(sorted(heads, key=by_borrowing))


def first(tree: CohortTree, heads: list[Nomination]) -> Nomination:
    return next(of(tree, heads, lambda: tree.planned))


def by_borrowing(head: Nomination) -> Key:
    level = head.assignment.borrow_level
    handicap = Share(False, head.queue.handicap if level else 0.0)
    return bool(head.workload.standing.idle_only), level, handicap, _place_of(head)


def by_share(head: Nomination, side: Node, usage: TreeUsage) -> Key:
    """`side` is its queue, or a cohort above that."""
    wanted = head.assignment.usage
    trial = usage.trial()
    trial.add(head.queue, wanted)
    borrowed = trial.borrowed(side)
    share = dominant_share.of_borrowed(side, borrowed)
    return bool(head.workload.standing.idle_only), any(map(wanted.get, borrowed)), share, _place_of(head)


def _place_of(head: Nomination) -> Place:
    return place(head.workload.order, head.workload.standing.level)


def _by_share(tree: CohortTree, heads: list[Nomination], usage: Callable[[], TreeUsage]) -> Iterator[Nomination]:
    """A knock-out from the leaves to the root, held again after each winner has taken its quota."""
    # A node's share moves only with the admissions below it, so only the winner's path is played again.
    direct: dict[Node | None, list[tuple[Key, Nomination]]] = {}
    finalists: dict[Node, dict[Node, tuple[Key, Nomination] | None]] = {}

    def play_again(queue: Node) -> None:
        for cohort in queue.lineage():
            if cohort.children and cohort.parent:
                finalists.setdefault(cohort.parent, {})[cohort] = None

    def winner(cohort: Node) -> Nomination | None:
        below = finalists.get(cohort, {})
        for child in [child for child, known in below.items() if known is None]:
            if found := winner(child):
                below[child] = by_share(found, child, usage()), found
            else:
                del below[child]
        best = min([*filter(None, below.values()), *direct.get(cohort, [])[-1:]], default=None)
        return best[1] if best else None

    for head in heads:
        direct.setdefault(head.queue.parent, []).append((by_share(head, head.queue, usage()), head))
        play_again(head.queue)
    for siblings in direct.values():
        siblings.sort(reverse=True)
    yield from (head for _, head in direct.pop(None, []))
    while won := winner(tree.root):
        yield direct[won.queue.parent].pop()[1]
        play_again(won.queue)
