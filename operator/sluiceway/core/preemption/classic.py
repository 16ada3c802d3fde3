"""Preemption without fair sharing: take back what others borrow, then go by priority within the queue."""

import functools
import math
from collections.abc import Iterator

from sluiceway.core.preemption import by_place, candidates, victim_order
from sluiceway.core.preemption.candidates import Search, Victim
from sluiceway.core.quota.quota_tree import FlavorResource, Node
from sluiceway.core.state.rule import Asker

# For each cohort above the preemptor: whether the request lies within the own quota of a node below that cohort.
_Entitled = dict[Node, bool]


def victims(search: Search) -> list[Victim]:
    entitled = _entitlements(search)
    for may_borrow in _runs(search, entitled):
        if found := by_place.take(
            search, functools.partial(_in_turn, search, entitled, may_borrow), may_borrow=may_borrow
        ):
            return found
        search.start_over()
    return []


def _runs(search: Search, entitled: _Entitled) -> tuple[bool, ...]:
    """Whether the preemptor may end above its nominal quota, for each run in turn."""
    queue, planned, priority = search.queue, search.tree.planned, search.preemptor.record.priority
    asker = Asker(search.preemptor, search.preemptor.order)

    def in_own_queue(pair: FlavorResource) -> int:
        by_rule = candidates.given_way(queue, pair, asker, search.now)
        return by_rule + candidates.in_own_queue(queue, pair, priority)

    can_stay_within = all(
        amount <= planned.unused(queue, pair) + in_own_queue(pair) for pair, amount in search.usage.items()
    )
    if search.tree.loop_guard.borrows_in_vain():
        return (False,) if can_stay_within else ()
    never_while_borrowing = queue.spec.preemption.borrow_within_cohort.policy == "Never"
    full = any(planned.unused(queue, pair) <= 0 for pair in search.contested)
    if not can_stay_within or (never_while_borrowing and full):
        return (True,)

    def has_candidates(*, by_entitlement: bool) -> bool:
        return any(
            any(_elsewhere(search, entitled, by_entitlement, running, math.inf, in_any_order=True))
            for running in (False, True)
        )

    if has_candidates(by_entitlement=True):
        # Where it is entitled at every level, a second run would have the same candidates and be harder to please.
        return (True,) if all(entitled.values()) else (True, False)
    if has_candidates(by_entitlement=False):
        return (False, True) if never_while_borrowing else (True, False)
    return (True,)


def _in_turn(search: Search, entitled: _Entitled, may_borrow: bool) -> Iterator[Victim]:
    while_borrowing = _most_priority_while_borrowing(search)
    for running in (False, True):
        for victim in _elsewhere(search, entitled, True, running, math.inf):
            yield victim.because(candidates.RECLAMATION)
        for victim in _elsewhere(search, entitled, False, running, while_borrowing if may_borrow else math.inf):
            plain = victim_order.key(victim.workload).priority > while_borrowing
            yield victim.because(candidates.RECLAMATION if plain else candidates.RECLAIM_WHILE_BORROWING)
        for victim in search.in_queue(search.queue, [running]):
            yield victim.because(candidates.IN_CLUSTER_QUEUE)


def _elsewhere(
    search: Search, entitled: _Entitled, by_entitlement: bool, running: bool, most: float, *, in_any_order: bool = False
) -> Iterator[Victim]:
    """Candidates in other queues that borrow, as do all their cohorts below the one they share with the preemptor."""
    tree, policy = search.tree, search.queue.spec.preemption.reclaim_within_cohort
    most = min(most, candidates.most_priority(policy, search.preemptor.record.priority))
    if most == -math.inf or by_entitlement not in entitled.values() or not tree.borrowers.held_by:
        return
    ruled_out = {search.queue.name}  # usage only falls during a run, so a queue stays ruled out
    in_order = victim_order.in_tree(tree, search.contested, most, running=running)
    if tree.weighs_losses and not in_any_order:
        borrowing = {queue.name for queue in tree.borrowers.held_by if queue is not search.queue}
        in_order = search.by_least_loss(w for w in in_order if w.charge and w.charge.queue in borrowing)
    borrowers = tree.borrowers.held_by
    borrowers_left = len(borrowers) - (search.queue in borrowers)
    for workload in in_order:
        assert workload.charge is not None
        if not borrowers_left:
            return
        if workload.charge.queue in ruled_out:
            continue
        tree.effort.queues += 1
        queue = tree.by_name[workload.charge.queue]
        node: Node = queue
        while (borrows := search.borrows(node)) and node.parent and node.parent not in entitled:
            node = node.parent
        if not borrows or node.parent is None or entitled[node.parent] != by_entitlement:
            ruled_out.add(queue.name)
            borrowers_left -= queue in borrowers
        elif victim := search.victim(workload, queue):
            yield victim


def _entitlements(search: Search) -> _Entitled:
    planned, remaining, within, found = search.tree.planned, search.usage, False, {}
    for node in search.queue.lineage():
        if node.parent:
            within = within or all(amount <= planned.unused(node, pair) for pair, amount in remaining.items())
            remaining = {pair: max(0, amount - planned.unused_kept(node, pair)) for pair, amount in remaining.items()}
            found[node.parent] = within
    return found


def _most_priority_while_borrowing(search: Search) -> float:
    policy = search.queue.spec.preemption.borrow_within_cohort
    most = candidates.most_priority(policy.policy, search.preemptor.record.priority)
    return most if policy.max_priority_threshold is None else min(most, policy.max_priority_threshold)
