"""The one place where a workload changes state.

`place` derives everything from what is stored and decided now, never from what an event said, and moves the difference
into the quota books, the waiting line and the totals. Calling it twice is the same as calling it once.
"""

from collections.abc import Hashable

import msgspec

from sluiceway.api import conditions
from sluiceway.core import pending_reasons
from sluiceway.core.pending import eligibility
from sluiceway.core.preemption import held_quota
from sluiceway.core.quota import quota_tree
from sluiceway.core.requests import charges, workload_requests
from sluiceway.core.state import cluster_state, phases, queues, totals, workload_state


def update(state: cluster_state.ClusterState, workload: workload_state.WorkloadState) -> None:
    record, now = workload.record, state.clock()
    local = state.local_queue(record.namespace, record.queue_name)
    local.workloads[workload.uid] = workload
    finished = record.is_true(conditions.FINISHED) is not None
    charge = None if workload.revoked else charges.of_record(record)
    requests, wait, pending = None, None, False
    if charge is None and not finished and not record.deleting:
        requests, wait = state.request_cache.of(record), eligibility.outside_queue(workload, local)
        if wait is None and local.queue:
            pending, wait = True, eligibility.outside_line(state, workload, requests, local.queue, now)
    queue = local.queue if pending and wait is None else None  # the one whose line it belongs in
    order = eligibility.order(state, record)

    _drop_outdated_decisions(state, workload, queue, requests, order)
    if workload.assumed:
        charge = charges.of_assumed(record, workload.assumed)
    if charge:
        wait, pending = pending_reasons.CHECKS_PENDING if charge.admitted_at is None else None, False
    elif queue:
        wait = (
            held_quota.reason(workload.held_quota)
            if workload.held_quota
            else workload.pending_reason
            if workload.equivalence_class
            else pending_reasons.NOT_TRIED
        )
    _stand_in_line(state, workload, local, None if charge or workload.held_quota else queue, requests, order)
    workload.requests, workload.order = requests, order
    _charge(state, workload, charge)

    admission = record.status.admission if finished else None
    home = charge.queue if charge else admission.cluster_queue if admission else local.queue.name if local.queue else ""
    placed = bool(home) and state.forest.queue(home).model is not None
    has_requests = pending or (wait is not None and wait.cause is pending_reasons.Cause.NO_QUEUE)
    counted = totals.Counted(
        queue=home,
        local=local.key,
        placed=placed,
        state=phases.of(record, charge, wait, placed=placed),
        finished=finished,
        charge=charge,
        pending=pending,
        asks=requests if has_requests else None,
        queued_at=eligibility.queued_at(record) if has_requests else 0.0,
        cause=wait.cause if wait else None,
    )
    workload.pending_reason = wait
    _count(state, workload, counted, now)
    state.due_writes[workload.uid] = None


def remove(state: cluster_state.ClusterState, workload: workload_state.WorkloadState) -> None:
    assert workload.counted is not None
    if workload.held_quota:
        held_quota.end(state, workload.held_quota, spare_victims=True)
    _stand_in_line(state, workload, state.local_queues[workload.counted.local], None, None, workload.order)
    _charge(state, workload, None)
    _count(state, workload, None, state.clock())


def set_reason(
    state: cluster_state.ClusterState, workload: workload_state.WorkloadState, wait: pending_reasons.PendingReason
) -> None:
    """Record why a workload in line waits."""
    if wait != workload.pending_reason:
        assert workload.counted is not None
        workload.pending_reason, now = wait, state.clock()
        _count(state, workload, msgspec.structs.replace(workload.counted, cause=wait.cause), now)
        state.due_reasons.setdefault(workload.uid, now)


def _drop_outdated_decisions(
    state: cluster_state.ClusterState,
    workload: workload_state.WorkloadState,
    queue: queues.ClusterQueueState | None,
    requests: workload_requests.WorkloadRequests | None,
    order: workload_state.Order,
) -> None:
    unchanged = queue is not None and requests is workload.requests and order == workload.order
    if workload.held_quota and not (unchanged and queue is workload.held_quota.queue):
        held = workload.held_quota
        held_quota.end(state, held, spare_victims=True)
        state.mark_dirty(held.queue, freed=True)
    # A claim whose write may still land is never refunded.
    if (assumed := workload.assumed) and not workload.sending:
        same_queue = queue is not None and queue.name == assumed.admission.cluster_queue and not queue.halted
        if not (unchanged and same_queue and assumed.generation == workload.record.generation):
            workload.assumed = None


def _stand_in_line(
    state: cluster_state.ClusterState,
    workload: workload_state.WorkloadState,
    local: queues.LocalQueueState,
    queue: queues.ClusterQueueState | None,
    requests: workload_requests.WorkloadRequests | None,
    order: workload_state.Order,
) -> None:
    lane = local.key if queue and queue.has_lanes else ""
    key: Hashable = (requests, order[0])
    if queue and queue.timed:
        key = key, workload.record.max_run_seconds, workload.record.status.accumulated_past_execution_time_seconds
    if (group := workload.equivalence_class) and (before := workload.counted):
        spot = group.lane.line, group.lane.local, group.key, workload.order, before.local
        if queue and spot == (queue.pending, lane, key, order, local.key):
            return
        group.lane.line.remove(workload, before.local)
        left = state.forest.queues[before.queue]
        left.resuming.pop(workload.uid, None)
        # One that leaves unserved may have kept others waiting.
        state.mark_dirty(left, freed=workload.assumed is None and workload.held_quota is None)
    if queue:
        workload.order = order
        queue.pending.add(workload, local.key, lane, key)
        state.mark_dirty(queue)
        if queue.tree and queue.tree.backfilling:
            queue.tree.reservations_stale |= (
                workload.equivalence_class is not None and workload.equivalence_class.order == order
            )


def _charge(
    state: cluster_state.ClusterState, workload: workload_state.WorkloadState, new: charges.Charge | None
) -> None:
    old = workload.charge
    if new is None:
        workload.preemption = None
    if old and new and (old.queue, old.priority, old.usage) == (new.queue, new.priority, new.usage):
        workload.charge = new
        if old.admitted_at != new.admitted_at and (queue := state.forest.queues[new.queue]).timed:
            state.mark_dirty(queue, freed=True)  # it will end at another time than the reservations assumed
        return
    if old:
        queue = _book(state, workload, old, -1)
        if workload.displaced_by and (new is None or new.queue != old.queue):
            del workload.displaced_by.victims[workload.uid]
            workload.displaced_by = None
        state.mark_dirty(queue, freed=True)
    workload.charge = new
    if new:
        queue = _book(state, workload, new, 1)
        if queue.timed and not new.assumed:
            state.mark_dirty(queue, freed=True)


def _book(
    state: cluster_state.ClusterState, workload: workload_state.WorkloadState, charge: charges.Charge, sign: int
) -> queues.ClusterQueueState:
    queue = state.forest.queue(charge.queue)
    tier = queue.by_priority.get(charge.priority) or queue.by_priority.setdefault(
        charge.priority, queues.PriorityLevel()
    )
    totals.bump_all(tier.usage, charge.usage, sign)
    if sign > 0:
        tier.workloads[workload.uid] = workload
    else:
        del tier.workloads[workload.uid]
        if not tier.workloads:
            del queue.by_priority[charge.priority]
    if tree := queue.tree:
        quota_tree.add(tree.actual, queue, charge.usage, sign)
        if workload.displaced_by is None:
            quota_tree.add(tree.planned, queue, charge.usage, sign)
    return queue


def _count(
    state: cluster_state.ClusterState, workload: workload_state.WorkloadState, new: totals.Counted | None, now: float
) -> None:
    old, workload.counted = workload.counted, new
    if old == new:
        return
    was_blocked = state.admission_blocked
    for counted, sign in ((old, -1), (new, 1)):
        if counted is None:
            continue
        state.local_queues[counted.local].totals.count(counted, sign, now)
        state.due_statuses["LocalQueue", counted.local] = None
        if counted.queue:
            queue = state.forest.queues[counted.queue]
            queue.totals.count(counted, sign, now)
            state.counts_changed(queue)
        if not counted.placed:
            state.unplaced.count(counted, sign, now)
        if counted.charge and not counted.charge.ready:
            state.unready += sign
    for observer in state.observers:
        observer.counted_changed(workload.uid, old, new)
    if was_blocked and not state.admission_blocked:
        for queue in state.forest.queues.values():
            state.mark_dirty(queue, freed=True)
    if old and (new is None or new.local != old.local):
        del state.local_queues[old.local].workloads[workload.uid]
        state.discard_if_unused(state.local_queues[old.local])
    if old and old.queue and (new is None or new.queue != old.queue):
        state.forest.discard_if_unused(state.forest.queues[old.queue])
