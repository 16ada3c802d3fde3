"""Preemption without fair sharing: take back what others borrow, then go by priority within the queue."""

import enum
from typing import NamedTuple

from sluiceway.core.preemption import candidates
from sluiceway.core.quota import quota_tree
from sluiceway.core.state import queues


class _Title(enum.Enum):
    """By what right a candidate would be evicted."""

    ENTITLED = enum.auto()  # the request lies within the preemptor's own quota, or its sub-cohort's
    WHILE_BORROWING = enum.auto()
    PLAIN = enum.auto()  # only if the preemptor does not end up borrowing
    OWN_QUEUE = enum.auto()


_REASONS = {
    _Title.ENTITLED: candidates.RECLAMATION,
    _Title.WHILE_BORROWING: candidates.RECLAIM_WHILE_BORROWING,
    _Title.PLAIN: candidates.RECLAMATION,
    _Title.OWN_QUEUE: candidates.IN_CLUSTER_QUEUE,
}


class _Candidate(NamedTuple):
    victim: candidates.Victim
    title: _Title
    borrowers: tuple[quota_tree.Node, ...]  # its queue and cohorts below the common ancestor


def victims(search: candidates.Search) -> list[candidates.Victim]:
    others = _in_other_queues(search)
    own = [_Candidate(victim, _Title.OWN_QUEUE, ()) for victim in search.candidates_in(search.queue)]
    others.sort(key=lambda each: (each.title is not _Title.ENTITLED, search.rank(each.victim)))
    ordered = sorted(others + own, key=lambda each: not each.victim.workload.evicted)
    for may_borrow in _runs(search, others):
        removed: list[candidates.Victim] = []
        for victim, title, borrowers in ordered:
            if (may_borrow and title is _Title.PLAIN) or not all(map(search.borrows, borrowers)):
                continue
            search.remove(victim)
            removed.append(victim._replace(reason=_REASONS[title]))
            if search.fits(may_borrow=may_borrow):
                return search.spare_needless(removed, may_borrow=may_borrow)
        search.restore(removed)
    return []


def _runs(search: candidates.Search, others: list[_Candidate]) -> tuple[bool, ...]:
    """Whether the preemptor may end above its nominal quota, for each run in turn."""
    if search.tree.loop_guard.borrows_in_vain():
        return (False,)
    never_while_borrowing = search.queue.spec.preemption.borrow_within_cohort.policy == "Never"
    full = any(quota_tree.unused(search.tree.planned, search.queue, pair) <= 0 for pair in search.contested)
    if not others or (never_while_borrowing and full):
        return (True,)
    if never_while_borrowing and others[0].title is not _Title.ENTITLED:
        return False, True
    return True, False


def _in_other_queues(search: candidates.Search) -> list[_Candidate]:
    found: list[_Candidate] = []
    if search.queue.spec.preemption.reclaim_within_cohort == "Never":
        return found
    book, remaining, entitled = search.tree.planned, search.usage, False
    for node in search.queue.lineage():
        if node.parent is None:
            break
        entitled = entitled or all(amount <= quota_tree.unused(book, node, pair) for pair, amount in remaining.items())
        remaining = {
            pair: max(0, amount - quota_tree.unused_kept(book, node, pair)) for pair, amount in remaining.items()
        }
        paths: list[tuple[quota_tree.Node, ...]] = [
            (sibling,) for sibling in node.parent.children if sibling is not node
        ]
        for path in paths:
            if not search.borrows(last := path[-1]):
                continue
            paths += [(*path, child) for child in last.children]
            if isinstance(last, queues.ClusterQueueState):
                found += [_Candidate(v, _title(search, v, entitled), path) for v in search.candidates_in(last)]
    return found


def _title(search: candidates.Search, victim: candidates.Victim, entitled: bool) -> _Title:
    if entitled:
        return _Title.ENTITLED
    policy, priority = search.queue.spec.preemption.borrow_within_cohort, victim.workload.record.priority
    under_threshold = policy.max_priority_threshold is None or priority <= policy.max_priority_threshold
    if policy.policy != "Never" and priority < search.preemptor.record.priority and under_threshold:
        return _Title.WHILE_BORROWING
    return _Title.PLAIN
