"""Backfill: which blocked workloads have a slot, and what others may do in the meantime.

A slot binds the workloads behind it in its own queue, and those of other queues as far as they would borrow. A bound
workload may start if it ends by the slot's start, or fits beside the slot's workload. Slots are derived afresh from
what waits and what runs, so a restart or an edit loses none.
"""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence

from sluiceway.core.flavors import usable_flavors
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.policy import backfill_forecast, budgets, limits, run_time
from sluiceway.core.preemption import candidates
from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.state.backfill_state import BackfillSlot
from sluiceway.core.state.inadmissible_set import by_order
from sluiceway.core.state.pending_queue import EquivalenceClass
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.topology import hosts

# The slots of this many queues, those blocked longest, bind the whole tree. The others bind only their own queues.
BINDING_QUEUES = 8

LookAgain = Callable[[ClusterQueueState, float], None]


def refresh(tree: CohortTree, now: float, look_again: LookAgain) -> None:
    """`look_again` hears when a queue's workload will have waited long enough for a slot."""
    known = tree.backfill
    if known is None or not known.stale:
        return
    for node in known.changed_queues:
        firsts = [next(each, None) for each in _candidates(tree.by_name[node.name], now, look_again)]
        known.blocked_since.put(node, min(((*each.order[1:], node.name) for each in firsts if each), default=None))
    known.changed_queues.clear()
    known.stale, known.by_queue = False, {}
    binding = (_own(tree.by_name[node.name], now) for _, node in known.blocked_since.ascending[:BINDING_QUEUES])
    known.slots = list(heapq.merge(*binding, key=lambda slot: slot.workload.order[1:]))


def slots_over(queue: ClusterQueueState, now: float) -> list[BackfillSlot]:
    """All that can bind a workload of this queue, in the order in which they yield to each other."""
    known = queue.tree.backfill if queue.tree else None
    if known is None:
        return []
    own = _own(queue, now)
    return known.slots if not own or any(slot is own[0] for slot in known.slots) else known.slots + own


def binding(queue: ClusterQueueState, workload: WorkloadState, now: float) -> list[BackfillSlot]:
    """The slots that the workload must fit beside. One that has a slot yields only to earlier slots."""
    found = []
    for slot in slots_over(queue, now):
        if slot.workload is workload:
            break
        behind = slot.queue is not queue or slot.workload.order < workload.order
        if behind and slot.outlasted_by(now + run_time.promised(queue, workload.record)):
            found.append(slot)
    return found


def fits_beside(
    slot: BackfillSlot, queue: ClusterQueueState, usage: Usage, victims: Sequence[candidates.Victim] = ()
) -> bool:
    then = (
        candidates.without(slot.then, (each for each in victims if each.workload not in slot.gone)) if victims else None
    )
    return all(not amount or amount <= slot.spare(queue, pair, then) for pair, amount in usage.items())


def limit_kept(
    slots: list[BackfillSlot], queue: ClusterQueueState, scope: limits.Scope, amounts: limits.Amounts
) -> PendingReason | None:
    """Room under a limit is kept as quota is, or small workloads would keep a large one out through the limit."""
    for slot in slots:
        if slot.queue is queue and limits.lacking(slot.rooms.get(scope, {}), amounts) is not None:
            message = (
                f"The room under the limits of {limits.owner(queue, scope)} is reserved for an earlier workload, "
                "and this one may not end before that starts"
            )
            return PendingReason(Cause.LIMIT_REACHED, message)
    return None


def count_start(
    queue: ClusterQueueState, workload: WorkloadState, usage: Usage, pods: int, now: float, on_hosts: hosts.Footprint
) -> bool:
    """Count an admission that is about to be made against the slots. True if they must be worked out again."""
    assert queue.tree is not None and queue.tree.backfill is not None
    outdated, end, slots = False, now + run_time.promised(queue, workload.record), slots_over(queue, now)
    for slot in slots:
        slot.then.detach(queue)
        if slot.workload is workload:
            outdated = True  # what it held back from others is theirs again
        elif slot.outlasted_by(end):
            slot.then.add(queue, usage)
            outdated |= slot.then.overdrawn(slot.queue, slot.usage)
            for host in on_hosts.keys() & slot.spare_on_hosts.keys():
                outdated |= not hosts.covers(slot.spare_on_hosts[host], on_hosts[host])
                hosts.added(slot.spare_on_hosts[host], on_hosts[host].items(), -1)
            for scope, room in slot.rooms.items() if slot.queue is queue else ():
                if limits.covers(scope, workload):
                    limits.take(room, limits.of_usage(usage, pods))
                    outdated |= any(left < 0 for left in room.values())
        else:
            slot.gone.add(workload)
    counted = {slot.queue for slot in slots}
    queue.tree.backfill.by_queue = {node: own for node, own in queue.tree.backfill.by_queue.items() if node in counted}
    return outdated


def _own(queue: ClusterQueueState, now: float) -> list[BackfillSlot]:
    assert queue.tree is not None and queue.tree.backfill is not None
    known = queue.tree.backfill.by_queue
    if queue not in known:
        found = ((backfill_forecast.slot_for(queue, each, now) for each in some) for some in _candidates(queue, now))
        firsts = filter(None, (next(filter(None, slots), None) for slots in found))
        known[queue] = sorted(firsts, key=lambda slot: slot.workload.order)
    return known[queue]


def _candidates(
    queue: ClusterQueueState, now: float, look_again: LookAgain | None = None
) -> list[Iterator[WorkloadState]]:
    """A queue has one slot, or one for each LocalQueue where those have limits. For each, who may have it."""
    if queue.policy.reserve_after is None or queue.halted:
        return []
    patience = 0 if queue.spec.queueing_strategy == "StrictFIFO" else queue.policy.reserve_after

    def waited_long_enough(in_order: Iterator[WorkloadState]) -> Iterator[WorkloadState]:
        soonest = math.inf
        for workload in in_order:
            assert workload.requests is not None
            if patience and (due := workload.order[1] + patience) > now:
                if look_again and due < soonest:
                    look_again(queue, soonest := due)
                continue
            usable = usable_flavors.of(queue, workload.requests)
            if not (usable.never or limits.never_allowed(queue, workload.requests, usable.least)) and not (
                queue.policy.needs_ledger and _waits_for_more_than_quota(queue, workload, usable.least, now)
            ):
                yield workload

    parts: dict[str, list[Iterator[EquivalenceClass[WorkloadState]]]] = {}
    for key, sub_queue in queue.pending.sub_queues.items():
        parts.setdefault(key[0] if queue.policy.local_limit else "", []).append(sub_queue.in_order())
    in_order = (heapq.merge(*part, key=by_order) for part in parts.values())
    return [waited_long_enough(each.members[0] for each in part) for part in in_order]


def _waits_for_more_than_quota(
    queue: ClusterQueueState, workload: WorkloadState, counts: tuple[int, ...], now: float
) -> bool:
    """One user's limit or budget must not keep quota from the others."""
    assert workload.requests is not None
    amounts = limits.wanted(workload.requests, counts)
    held_back = limits.user_is_at_limit(queue, workload, amounts) or budgets.obstacle(queue, workload, amounts, now)
    return bool(held_back or workload.standing.over_budget)
