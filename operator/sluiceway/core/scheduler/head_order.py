"""The order in which the heads of one round get their quota."""

from collections.abc import Iterator

from sluiceway.core.quota import dominant_share, quota_tree
from sluiceway.core.scheduler import nominations
from sluiceway.core.state import cohort_trees, workload_state

_Key = tuple[bool, dominant_share.Share, workload_state.Order]


def classic(nominated: list[nominations.Nomination]) -> Iterator[nominations.Nomination]:
    return iter(
        sorted(nominated, key=lambda nomination: (nomination.assignment.borrow_level, nomination.workload.order))
    )


def fair(tree: cohort_trees.CohortTree, nominated: list[nominations.Nomination]) -> Iterator[nominations.Nomination]:
    """A knock-out from the leaves to the root, held again after each winner has taken its quota."""
    # A queue's share moves only with its own admissions, so the heads directly under a cohort are sorted just once.
    entrants: dict[quota_tree.Node | None, list[nominations.Nomination]] = {}
    for nomination in sorted(nominated, key=lambda nomination: _key(tree, nomination, nomination.queue), reverse=True):
        entrants.setdefault(nomination.queue.parent, []).append(nomination)
    yield from entrants.pop(None, [])
    subcohorts: dict[quota_tree.Node, list[quota_tree.Node]] = {
        member: [child for child in member.children if child.children] for member in tree.members
    }

    def winner(cohort: quota_tree.Node) -> nominations.Nomination | None:
        finalists = [(nomination, child) for child in subcohorts[cohort] if (nomination := winner(child))]
        finalists += [(nomination, nomination.queue) for nomination in entrants.get(cohort, [])[-1:]]
        if len(finalists) > 1:
            return min(finalists, key=lambda finalist: _key(tree, *finalist))[0]
        return finalists[0][0] if finalists else None

    while won := winner(tree.root):
        yield entrants[won.queue.parent].pop()


def _key(tree: cohort_trees.CohortTree, nomination: nominations.Nomination, side: quota_tree.Node) -> _Key:
    book, usage = tree.planned, nomination.assignment.usage
    quota_tree.add(book, nomination.queue, usage)
    borrows, share = (
        any(usage.get(pair) for pair in dominant_share.borrowed(book, side)),
        dominant_share.share(book, side),
    )
    quota_tree.add(book, nomination.queue, usage, -1)
    return borrows, share, nomination.workload.order
