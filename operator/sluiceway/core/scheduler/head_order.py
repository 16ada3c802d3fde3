"""The order in which the heads of one cycle get their quota."""

from collections.abc import Iterator

from sluiceway.core.quota import dominant_share
from sluiceway.core.quota.quota_tree import Node
from sluiceway.core.scheduler.kept_quota import KeptQuota
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state.pending_queue import Order
from sluiceway.core.state.queues import CohortTree

_Key = tuple[bool, dominant_share.Share, Order]


def of(tree: CohortTree, nominated: list[Nomination], kept: KeptQuota) -> Iterator[Nomination]:
    """Those that are over a budget come after all others."""
    if any(each.over_budget for each in nominated):
        for over in (False, True):
            yield from _among(tree, [each for each in nominated if bool(each.over_budget) == over], kept)
    else:
        yield from _among(tree, nominated, kept)


def _among(tree: CohortTree, nominated: list[Nomination], kept: KeptQuota) -> Iterator[Nomination]:
    if tree.fair_sharing and len(nominated) > 1:
        return _by_share(tree, nominated, kept)
    return iter(sorted(nominated, key=_without_fair_sharing))


def _without_fair_sharing(nomination: Nomination) -> tuple[int, float, Order]:
    """Those that borrow least, now and lately, and then by priority and age."""
    level = nomination.assignment.borrow_level
    return level, nomination.queue.past_borrowing if level else 0.0, nomination.workload.order


def _by_share(tree: CohortTree, nominated: list[Nomination], kept: KeptQuota) -> Iterator[Nomination]:
    """A knock-out from the leaves to the root, held again after each winner has taken its quota."""
    # A node's share moves only with the admissions below it, so only the winner's path is played again.
    direct: dict[Node | None, list[tuple[_Key, Nomination]]] = {}
    finalists: dict[Node, dict[Node, tuple[_Key, Nomination] | None]] = {}
    for each in nominated:
        direct.setdefault(each.queue.parent, []).append((_key(kept, each, each.queue), each))
        for cohort in each.queue.lineage():
            if cohort.children and cohort.parent:
                finalists.setdefault(cohort.parent, {})[cohort] = None
    for heads in direct.values():
        heads.sort(reverse=True)

    def winner(cohort: Node) -> Nomination | None:
        below = finalists.get(cohort, {})
        for child in [child for child, known in below.items() if known is None]:
            if found := winner(child):
                below[child] = _key(kept, found, child), found
            else:
                del below[child]
        best = min([*filter(None, below.values()), *direct.get(cohort, [])[-1:]], default=None)
        return best[1] if best else None

    yield from (each for _, each in direct.pop(None, []))
    while won := winner(tree.root):
        yield direct[won.queue.parent].pop()[1]
        for cohort in won.queue.lineage():
            if cohort.children and cohort.parent:
                finalists[cohort.parent][cohort] = None


def _key(kept: KeptQuota, nomination: Nomination, side: Node) -> _Key:
    trial, usage = kept.planned().trial(), nomination.assignment.usage
    trial.add(nomination.queue, usage)
    borrowed = trial.borrowed(side)
    return any(map(usage.get, borrowed)), dominant_share.of_borrowed(side, borrowed), nomination.workload.order
