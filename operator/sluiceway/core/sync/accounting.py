"""The one place where a workload changes state.

`update` derives everything from what is stored and decided now, never from what an event said, and moves the difference
into the tree's usage, the pending queue and the totals. Calling it twice is the same as calling it once.
"""

from collections.abc import Hashable

import msgspec

from sluiceway.api import conditions
from sluiceway.core import pending_reasons, timers
from sluiceway.core.pending import eligibility, queue_order, standing
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.preemption import held_quota, victim_order
from sluiceway.core.requests import charges
from sluiceway.core.requests.workload_requests import WorkloadRequests
from sluiceway.core.state import phases, totals
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.pending_queue import Order, SubKey
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import UNMOVED, WorkloadState
from sluiceway.core.sync import budget_use, metering, node_claims, placed_requests


def update(state: ClusterState, workload: WorkloadState) -> None:
    record, now, workload.outdated = workload.record, state.clock(), False
    local = state.local_queue(record.namespace, record.queue_name)
    local.workloads[workload.uid] = workload
    finished = record.is_true(conditions.FINISHED) is not None
    charge = None if workload.revoked else charges.of_record(record)
    requests, reason, pending = None, None, False
    if charge is None and not finished and not record.deleting:
        requests = state.slices.requests(workload, placed_requests.of(state, record, local), local)
        reason = eligibility.why_not_pending(workload, local, state.config)
        if reason is None and local.queue:
            pending, reason = True, eligibility.why_no_turns(state.catalog, workload, requests, local.queue, now)
            if (until := eligibility.backoff_end(record)) > now:
                state.timers.set((timers.WORKLOAD, workload.uid), until)
    queue = local.queue if pending and reason is None else None  # the one in which it takes turns
    order = queue_order.of(record, state.config.wait_for_pods_ready)

    # Once something is decided for it, a workload stays where it stood.
    _drop_outdated_decisions(state, workload, queue, requests, workload.standing.applied_to(order))
    if not (workload.assumed or workload.held_quota):
        workload.standing = UNMOVED
        if queue and requests and (queue.policy.aging or queue.policy.budgets):
            workload.standing = standing.of(queue, workload, requests, order[1], now)
            if moment := standing.next_change(queue, workload, order[1], now):
                state.timers.set((timers.WORKLOAD, workload.uid), moment)
    order = workload.standing.applied_to(order)
    if workload.assumed:
        charge = charges.of_assumed(record, workload.assumed)
    if charge:
        charge = state.slices.charge(workload, charge)
        reason, pending = pending_reasons.CHECKS_PENDING if charge.admitted_at is None else None, False
    elif workload.held_quota:
        reason = held_quota.reason(workload.held_quota)
    elif queue:
        reason = workload.pending_reason if workload.equivalence_class else pending_reasons.NOT_TRIED
    _enqueue(state, workload, None if charge or workload.held_quota else queue, requests, order)
    workload.requests, workload.order = requests, order
    _charge(state, workload, charge)
    if charge or workload.claim:
        node_claims.follow(state, workload)
    if state.ledger:
        metering.follow(state, state.ledger, workload, int(now))
        budget_use.follow(state, workload, now)

    admission = record.status.admission if finished else None
    home = charge.queue if charge else admission.cluster_queue if admission else local.queue.name if local.queue else ""
    placed = bool(home) and state.forest.queue(home).model is not None
    has_requests = pending or (reason is not None and reason.cause is Cause.NO_QUEUE)
    counted = totals.Counted(
        queue=home,
        local=local.key,
        placed=placed,
        state=phases.of(record, charge, reason, placed=placed),
        finished=finished,
        charge=charge,
        pending=pending,
        requests=requests if has_requests else None,
        queued_at=queue_order.queued_at(record) if has_requests else 0.0,
        cause=reason.cause if reason else None,
        user=record.submitter if state.ledger and charge and state.forest.queues[home].policy.counts_users else None,
    )
    workload.pending_reason = reason
    _count(state, workload, counted, now)
    state.due_writes[workload.uid] = None
    _update_slices(state, workload)


def remove(state: ClusterState, workload: WorkloadState) -> None:
    if workload.held_quota:
        held_quota.end(state, workload.held_quota, spare_victims=True)
    _enqueue(state, workload, None, None, workload.order)
    _charge(state, workload, None)
    node_claims.follow(state, workload)
    if state.ledger:
        metering.follow(state, state.ledger, workload, int(state.clock()), gone=True)
        budget_use.follow(state, workload, state.clock())
    _count(state, workload, None, state.clock())
    _update_slices(state, workload, gone=True)


def set_reason(state: ClusterState, workload: WorkloadState, reason: PendingReason) -> None:
    """Record why a workload that takes turns waits."""
    if reason != workload.pending_reason:
        assert workload.counted is not None
        workload.pending_reason, now = reason, state.clock()
        _count(state, workload, msgspec.structs.replace(workload.counted, cause=reason.cause), now)
        state.due_reasons.setdefault(workload.uid, now)


def _update_slices(state: ClusterState, workload: WorkloadState, *, gone: bool = False) -> None:
    """A replacement takes on the quota that its predecessor gives up, before anybody else can."""
    for replacement in state.slices.note(workload, gone=gone):
        update(state, replacement)
    if replaced := state.slices.replaced_by(workload.record):
        charged = (each.charge for each in state.slices.replacements(replaced.record))
        replaced.handing_over = any(charge and charge.admitted_at is not None for charge in charged)
        state.due_writes[replaced.uid] = None


def _drop_outdated_decisions(
    state: ClusterState,
    workload: WorkloadState,
    queue: ClusterQueueState | None,
    requests: WorkloadRequests | None,
    order: Order,
) -> None:
    unchanged_in = queue.name if queue and requests is workload.requests and order == workload.order else None
    if (held := workload.held_quota) and held.queue != unchanged_in:
        held_quota.end(state, held, spare_victims=True)
        state.mark_dirty(state.forest.queues[held.queue], freed=True)
    # An admission whose write may still land is never refunded.
    if (assumed := workload.assumed) and not workload.sending:
        same_queue = queue is not None and unchanged_in == assumed.admission.cluster_queue and not queue.halted
        if not (same_queue and assumed.generation == workload.record.generation):
            workload.assumed = None


def _enqueue(
    state: ClusterState,
    workload: WorkloadState,
    queue: ClusterQueueState | None,
    requests: WorkloadRequests | None,
    order: Order,
) -> None:
    """Give it its place among a queue's pending workloads, or with no queue take it out."""
    if queue is None and workload.equivalence_class is None:
        return
    local = workload.local_key
    sub_key, key = _class_of(queue, workload, requests, order) if queue else (("", ""), None)
    if (eq_class := workload.equivalence_class) and (before := workload.counted):
        place = eq_class.sub_queue.owner, eq_class.sub_queue.key, eq_class.key, workload.order, before.local
        if queue and place == (queue.pending, sub_key, key, order, local):
            return
        left, workload.equivalence_class = state.forest.queues[before.queue], None
        left.pending.remove(workload, eq_class, before.local)
        left.resuming.pop(workload.uid, None)
        left.over_budget.pop(workload.uid, None)
        if left.tree:
            left.tree.wakeups.stale[left] = None
            if not left.pending.sub_queues:
                del left.tree.with_pending[left]
        # One that leaves unserved may have kept others waiting.
        state.mark_dirty(left, freed=workload.assumed is None and workload.held_quota is None)
    if queue:
        workload.order = order
        workload.equivalence_class = queue.pending.add(workload, local, sub_key, key)
        if workload.standing.over_budget:
            queue.over_budget[workload.uid] = workload
        overtakes = False
        if tree := queue.tree:
            tree.with_pending[queue] = None
            if tree.backfill and workload.equivalence_class.order == order:
                tree.backfill.stale = True
                # It may take a backfill slot over, and those that the slot held back may then go.
                overtakes = any(order < slot.workload.order for slot in tree.backfill.by_queue.get(queue, ()))
        state.mark_dirty(queue, freed=overtakes)


def _class_of(
    queue: ClusterQueueState, workload: WorkloadState, requests: WorkloadRequests | None, order: Order
) -> tuple[SubKey, Hashable]:
    """Its sub-queue, and all that the queue's rules tell workloads apart by."""
    record, policy = workload.record, queue.policy
    key: Hashable = (requests, order[0])
    if queue.timed or policy.budgets:
        key = key, record.max_run_seconds, record.status.accumulated_past_execution_time_seconds
    if policy.aging or policy.budgets or policy.user_limit:
        scopes = {budget.scope for budget in policy.budgets}
        user = record.submitter if policy.user_limit or "User" in scopes else ""
        key = key, record.priority, user, workload.local_key if "LocalQueue" in scopes else ""
    return (workload.local_key if queue.has_sub_queues else "", record.submitter if policy.user_turns else ""), key


def _charge(state: ClusterState, workload: WorkloadState, new: charges.Charge | None) -> None:
    old = workload.charge
    if new is None:
        workload.preemption, workload.outgrown_template = None, ""
    if old and new and (old.queue, old.priority, old.usage) == (new.queue, new.priority, new.usage):
        workload.charge, queue = new, state.forest.queues[new.queue]
        _note_changed(queue, workload)
        if old.admitted_at != new.admitted_at and queue.timed:
            state.mark_dirty(queue, freed=True)  # it will end at another time than the backfill slots assumed
        return
    if old:
        queue = state.forest.queues[old.queue]
        victim_order.track(queue, workload, gone=True)
        _add_usage(queue, workload, old, -1)
        if workload.displaced_by and (new is None or new.queue != old.queue):
            del workload.displaced_by.victims[workload.uid]
            workload.displaced_by = None
        if new is None and queue.tree and queue.tree.is_large and not (old.assumed or old.preempted):
            queue.tree.cycle.turnover.note_finish(state.clock())
        workload.charge = None
        _note_changed(queue, workload)
        state.mark_dirty(queue, freed=True)
    if new:
        workload.charge, queue = new, state.forest.queue(new.queue)
        _add_usage(queue, workload, new, 1)
        _note_changed(queue, workload)
        if queue.timed and not new.assumed:
            state.mark_dirty(queue, freed=True)


def _add_usage(queue: ClusterQueueState, workload: WorkloadState, charge: charges.Charge, sign: int) -> None:
    totals.bump_all(held := queue.held_by_priority.setdefault(charge.priority, {}), charge.usage, sign)
    if not held:
        del queue.held_by_priority[charge.priority]
    if sign > 0:
        queue.reserving[workload.uid] = workload
    else:
        del queue.reserving[workload.uid]
    if tree := queue.tree:
        tree.actual.add(queue, charge.usage, sign)
        tree.plan(queue, {} if workload.displaced_by else charge.usage, sign)


def _note_changed(queue: ClusterQueueState, workload: WorkloadState) -> None:
    if queue.tree:
        victim_order.track(queue, workload)
        queue.tree.note_changed(workload)


def _count(state: ClusterState, workload: WorkloadState, new: totals.Counted | None, now: float) -> None:
    old, workload.counted = workload.counted, new
    if old == new:
        return
    was_blocked = state.admission_blocked
    before, after = old or totals.NOTHING, new or totals.NOTHING
    same_queues = before.local == after.local and before.queue == after.queue and before.placed == after.placed
    for left, entered in ((before, after),) if same_queues else ((before, totals.NOTHING), (totals.NOTHING, after)):
        home = left if entered is totals.NOTHING else entered
        if home.local:
            state.local_queues[home.local].totals.move(left, entered, now)
            state.due_statuses["LocalQueue", home.local] = None
        if home.queue:
            queue = state.forest.queues[home.queue]
            queue.totals.move(left, entered, now)
            state.counts_changed(queue)
        if not home.placed:
            state.unplaced.move(left, entered, now)
    if before.user is not None or after.user is not None:
        _count_by_user(state, before, after, now)
    state.unready += bool(after.charge and not after.charge.ready) - bool(before.charge and not before.charge.ready)
    for observer in state.observers:
        observer.counted_changed(workload.uid, old, new)
    # Its LocalQueue may have been pointed to another ClusterQueue, where it has counted against a limit.
    other = state.local_queues[before.local].queue if before.charge else None
    if other and other.name != before.queue and other.policy.local_limit and other.tree:
        other.tree.wakeups.stale[other] = None
        state.mark_dirty(other, freed=True)
    if was_blocked and not state.admission_blocked:
        for queue in state.forest.queues.values():
            state.mark_dirty(queue, freed=True)
    if old and (new is None or new.local != old.local):
        del state.local_queues[old.local].workloads[workload.uid]
        state.discard_if_unused(state.local_queues[old.local])
    if old and old.queue and (new is None or new.queue != old.queue):
        state.forest.discard_if_unused(state.forest.queues[old.queue])


def _count_by_user(state: ClusterState, before: totals.Counted, after: totals.Counted, now: float) -> None:
    for counted, left, entered in ((after, totals.NOTHING, after), (before, before, totals.NOTHING)):
        if counted.user is not None:
            by_user = state.forest.queues[counted.queue].by_user
            (by_user.get(counted.user) or by_user.setdefault(counted.user, totals.Totals())).move(left, entered, now)
            if not by_user[counted.user].workloads:
                del by_user[counted.user]
