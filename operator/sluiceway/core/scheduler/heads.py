"""Which workload of each queue takes its turn in a cycle.

When quota is freed, preemptors get it first. Then a requeue pass gives the inadmissible workloads another turn.
"""

from collections.abc import Callable

from sluiceway.api import conditions
from sluiceway.core import pending_reasons
from sluiceway.core.pending import queue_order, upper_bound, wakeup
from sluiceway.core.state import large_trees
from sluiceway.core.state.pending_queue import EquivalenceClass
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.workload_state import WorkloadState

Heads = dict[ClusterQueueState, WorkloadState]
_Classes = dict[ClusterQueueState, EquivalenceClass[WorkloadState]]

# While few queues of a tree have pending workloads, every one of them takes part in a requeue pass. Beyond that, the
# pass goes to the queues that can gain from it, beginning with this many of the foremost.
FOREMOST = 2
# Kueue gives every inadmissible workload a turn, and a queue whose head fails leaves the quota to the other heads of
# that cycle. Among few queues, this many such turns are played out in each sub-queue.
FUTILE_TURNS = 16


def quota_was_freed(tree: CohortTree, now: float, look_again: Callable[[ClusterQueueState, float], None]) -> None:
    cycle = tree.cycle
    cycle.pass_due, cycle.indexed = True, len(tree.with_pending) > large_trees.FEW_QUEUES
    until = cycle.turnover.patient_until(now) if cycle.indexed else None
    cycle.patient = until is not None
    if until is not None:
        look_again(next(iter(tree.with_pending)), until)
    cycle.scans.clear()
    for queue in cycle.in_pass:
        queue.pending.end_pass()
    cycle.in_pass, cycle.had_turn, cycle.turns_taken = {}, set(), 0
    if not cycle.indexed:
        cycle.dirty_queues.update(tree.with_pending)
        cycle.unexplained.update(tree.with_pending)


def nothing_waits(tree: CohortTree) -> None:
    cycle = tree.cycle
    cycle.freed = cycle.pass_due = cycle.indexed = False
    cycle.dirty_queues.clear()
    if tree.backfill:
        tree.backfill.slots, tree.backfill.by_queue, tree.backfill.stale = [], {}, True


def may_have_any(tree: CohortTree) -> bool:
    cycle = tree.cycle
    if cycle.freed or cycle.pass_due or cycle.indexed:
        return True
    if any(queue.pending.has_turns or queue.resuming for queue in cycle.dirty_queues):
        return True
    cycle.dirty_queues.clear()
    return False


def of_next_cycle(tree: CohortTree, now: float) -> Heads:
    """Empty once every head has been tried against things as they stand."""
    cycle = tree.cycle
    heads = _resuming(tree)
    if cycle.pass_due and not heads:
        heads = _ahead_of_pass(tree)
    if cycle.pass_due and _all_tried(tree, heads):
        cycle.pass_due, heads = False, {}
        for queue in () if cycle.indexed else cycle.dirty_queues:
            _join_pass(tree, queue, FUTILE_TURNS)
    if not heads:
        classes = _by_index(tree, now) if cycle.indexed else _of_dirty_queues(tree, now)
        heads = {queue: queue.pending.take_turn(each) for queue, each in classes.items()}
    return {} if _all_tried(tree, heads) else heads


def _all_tried(tree: CohortTree, heads: Heads) -> bool:
    return all(tree.cycle.attempt(workload.uid) in tree.cycle.tried for workload in heads.values())


def _resuming(tree: CohortTree) -> Heads:
    """Preemptors whose held quota was lost go before their victims can take it back."""
    firsts = {
        queue: queue.resuming.pop(next(iter(queue.resuming))) for queue in tree.cycle.dirty_queues if queue.resuming
    }
    return {queue: workload for queue, workload in firsts.items() if workload.equivalence_class and not queue.halted}


def _ahead_of_pass(tree: CohortTree) -> Heads:
    """As in Kueue, a strict head and a victim that has just stopped are tried before the inadmissible workloads."""
    actives = ((queue, queue_order.active_head(queue)) for queue in tree.cycle.dirty_queues if not queue.halted)
    return {
        queue: head
        for queue, head in actives
        if head
        and (
            queue.strict
            or (head.pending_reason is pending_reasons.NOT_TRIED and head.record.is_true(conditions.EVICTED))
        )
    }


def _of_dirty_queues(tree: CohortTree, now: float) -> _Classes:
    dirty = tree.cycle.dirty_queues
    bounds = {queue: upper_bound.UpperBound(queue, now) for queue in dirty if queue.pending.has_turns}
    found = {queue: head for queue, bound in bounds.items() if (head := _head(tree, queue, bound))}
    if len(found) > 1 and any(each.futile_turns for queue in dirty for each in queue.pending.sub_queues.values()):
        found = {queue: head for queue, bound in bounds.items() if (head := _head(tree, queue, bound, futile=True))}
    for queue in [queue for queue in dirty if queue not in found]:
        queue.pending.end_pass()
        del dirty[queue]
    return found


def _by_index(tree: CohortTree, now: float) -> _Classes:
    """Each queue that can gets one turn before any gets another, as in a cycle of them all."""
    cycle, losing = tree.cycle, _Classes()
    while True:
        found = _with_active(tree, now)
        # As many others as have taken part so far, so that a long pass speeds up.
        enough = len(found) + cycle.turns_taken + FOREMOST
        for queue in wakeup.foremost(tree, now):
            if queue not in cycle.had_turn and (head := _turn_of(tree, queue, now)):
                found[queue] = head
                cycle.dirty_queues[queue] = cycle.unexplained[queue] = None
                if len(found) >= enough:
                    break
        if not _all_tried(tree, {queue: each.members[0] for queue, each in found.items()}):
            cycle.turns_taken += len(found)
            return found
        losing |= found
        if len(found) >= enough:
            continue
        if not cycle.turns_taken:
            # The pass is over. Those that fit and lose every cycle become active, and are told so.
            cycle.indexed = False
            if not cycle.patient:
                cycle.turnover.full_pass_ended()
            for queue in cycle.in_pass.keys() - losing.keys():
                queue.pending.end_pass()
            return losing
        cycle.had_turn, cycle.turns_taken = set(), 0


def _with_active(tree: CohortTree, now: float) -> _Classes:
    """A strict head that has failed before takes part in every cycle, to keep its quota from borrowers."""
    cycle, found = tree.cycle, _Classes()
    for queue in list(cycle.dirty_queues):
        first = None if queue.halted else queue_order.active_head(queue)
        if first is None:
            del cycle.dirty_queues[queue]
            continue
        blocked = queue.strict and first.equivalence_class and first.equivalence_class.pending_reason
        if (blocked or queue not in cycle.had_turn) and (head := _turn_of(tree, queue, now)):
            found[queue] = head
    return found


def _turn_of(tree: CohortTree, queue: ClusterQueueState, now: float) -> EquivalenceClass[WorkloadState] | None:
    tree.cycle.had_turn.add(queue)
    _join_pass(tree, queue, 0)
    bound = upper_bound.PatientBound if tree.cycle.patient else upper_bound.UpperBound
    return _head(tree, queue, bound(queue, now))


def _join_pass(tree: CohortTree, queue: ClusterQueueState, futile_turns: int) -> None:
    if queue not in tree.cycle.in_pass:
        tree.cycle.in_pass[queue] = None
        queue.pending.start_pass(futile_turns)


def _head(
    tree: CohortTree, queue: ClusterQueueState, bound: upper_bound.UpperBound, *, futile: bool = False
) -> EquivalenceClass[WorkloadState] | None:
    tree.effort.queues += len(queue.pending.sub_queues)
    if not queue.pending.sub_queues or queue.halted:
        return None
    return queue_order.head(
        queue, (each.head(bound.attainable, futile=futile) for each in queue.pending.sub_queues.values())
    )
