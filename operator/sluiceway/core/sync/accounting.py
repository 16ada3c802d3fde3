"""The one place where a workload changes state.

`update` derives everything from what is stored and decided now, never from what an event said, and moves the difference
into the tree's usage, the pending queue and the totals. Calling it twice is the same as calling it once.
"""

import functools
from collections.abc import Hashable

import msgspec

from sluiceway.api import conditions, variants
from sluiceway.core import pending_reasons, timers
from sluiceway.core.pending import eligibility, other_flavors, own_holds, queue_order
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.preemption import held_quota, slow_victims, victim_order
from sluiceway.core.requests import charges
from sluiceway.core.requests.workload_requests import WorkloadRequests
from sluiceway.core.state import phases, totals
from sluiceway.core.state.cluster_state import Batch, ClusterState
from sluiceway.core.state.pending_queue import Order
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import UNMOVED, WorkloadState
from sluiceway.core.sync import metering, node_claims, placed_requests, usage_updates
from sluiceway.core.usage.ledger import Ledger

_UPDATED_AT_ONCE = 8  # of a sweep's other workloads


def update(state: ClusterState, workload: WorkloadState) -> None:
    record, now, workload.outdated = workload.record, state.clock(), False
    local = state.local_queue(record.namespace, record.queue_name)
    local.workloads[workload.uid] = workload
    finished = record.is_true(conditions.FINISHED) is not None
    charge = None if workload.revoked else charges.of_record(record)
    is_variant = variants.is_variant(record)
    if is_variant or state.families.by_parent:
        state.families.put(workload)
    requests, reason, pending = None, None, False
    has_controls = record.controls is not None or workload.had_controls
    wants_turns = False
    if has_controls:
        state.awaiting.follow(workload, now)
        workload.tries_elsewhere = bool(other_flavors.in_play(state, workload))
    if charge is None and not finished and not record.deleting:
        requests = state.slices.requests(workload, placed_requests.of(state, record, local), local)
        reason = eligibility.why_not_pending(workload, local, state.config)
        if reason is None and state.families.by_parent and other_flavors.sits_out(state, workload):
            reason = pending_reasons.NOT_TRIED
        if reason is None and has_controls:
            reason = own_holds.reason(state, workload, now)
        if reason is None and local.queue:
            pending, reason = True, eligibility.why_no_turns(state.catalog, workload, requests, local.queue, now)
            if (until := eligibility.backoff_end(record)) > now:
                state.timers.set((timers.WORKLOAD, workload.uid), until)
            wants_turns = reason is None
            if wants_turns and has_controls:
                reason = own_holds.full_sweep(state, workload)
    queue = local.queue if pending and reason is None else None  # the one in which it takes turns
    order = queue_order.of(record, state.config.wait_for_pods_ready)

    # Once something is decided for it, a workload stays where it stood.
    _drop_outdated_decisions(state, workload, queue, requests, workload.standing.applied_to(order))
    workload.requests = requests
    if not (workload.assumed or workload.held_quota):
        workload.standing = UNMOVED
        if queue and queue.rules:
            workload.standing = queue_order.standing(queue, workload, order[1], now)
            state.timers.set((timers.WORKLOAD, workload.uid), workload.standing.until)
    order = workload.standing.applied_to(order)
    if workload.assumed:
        charge = charges.of_assumed(record, workload.assumed)
    if charge and is_variant:
        charge = other_flavors.charge(state, workload, charge)
    if charge:
        charge = state.slices.charge(workload, charge)
        reason, pending = pending_reasons.CHECKS_PENDING if charge.admitted_at is None else None, False
    elif workload.held_quota:
        reason = held_quota.reason(workload.held_quota)
    elif queue:
        reason = workload.pending_reason if workload.equivalence_class else pending_reasons.NOT_TRIED
    _enqueue(state, workload, None if charge or workload.held_quota else queue, order)
    if has_controls and charge and order[1] != workload.order[1]:  # it is newer now, also as a victim
        state.mark_dirty(state.forest.queue(charge.queue), freed=True)
    workload.order = order
    _charge(state, workload, charge)
    if charge or workload.claim:
        node_claims.follow(state, workload)
    if state.ledger:
        _meter(state, state.ledger, workload, now)

    admission = record.status.admission if finished else None
    home = charge.queue if charge else admission.cluster_queue if admission else local.queue.name if local.queue else ""
    placed = bool(home) and state.forest.queue(home).model is not None
    has_requests = not is_variant and (pending or (reason is not None and reason.cause is Cause.NO_QUEUE))
    counted = totals.Counted(
        queue=home,
        local=local.key,
        placed=placed,
        state=phases.of(record, charge, reason, placed=placed),
        finished=finished,
        charge=charge,
        pending=pending and not is_variant,
        requests=requests if has_requests else None,
        queued_at=queue_order.queued_at(record) if has_requests else 0.0,
        cause=reason.cause if reason else None,
        unadmitted=_unadmitted(workload, reason) if reason else None,
        is_variant=is_variant,
    )
    workload.pending_reason = reason
    _tell_rules(state, workload, home, now)
    _count(state, workload, counted, now)
    state.due_writes[workload.uid] = None
    _update_slices(state, workload)
    if has_controls:
        workload.had_controls = record.controls is not None
        _update_sweep(state, workload, wants_turns=wants_turns)
    if state.families.by_parent and state.families.has(workload.uid) and state.families.is_news(workload):
        _update_family(state, workload)


def remove(state: ClusterState, workload: WorkloadState) -> None:
    if workload.held_quota:
        held_quota.end(state, workload.held_quota, spare_victims=True)
    _enqueue(state, workload, None, workload.order)
    _charge(state, workload, None)
    node_claims.follow(state, workload)
    if state.ledger:
        _meter(state, state.ledger, workload, state.clock(), gone=True)
    _tell_rules(state, workload, "", state.clock())
    _count(state, workload, None, state.clock())
    _update_slices(state, workload, gone=True)
    if workload.had_controls:
        state.awaiting.follow(workload, state.clock(), gone=True)
        _update_sweep(state, workload, wants_turns=False)
    has_relatives = state.families.has(workload.uid)
    state.families.remove(workload.uid)
    if has_relatives:
        _update_family(state, workload)


def set_reason(state: ClusterState, workload: WorkloadState, reason: PendingReason) -> None:
    """Record why a workload that takes turns waits."""
    if reason != workload.pending_reason:
        assert workload.counted is not None
        workload.pending_reason, now = reason, state.clock()
        unadmitted = _unadmitted(workload, reason)
        _count(
            state, workload, msgspec.structs.replace(workload.counted, cause=reason.cause, unadmitted=unadmitted), now
        )
        state.due_reasons.setdefault(workload.uid, now)


def _unadmitted(workload: WorkloadState, reason: PendingReason) -> totals.Unadmitted:
    if workload.charge is None:
        return _without_quota(reason.condition_reason)
    admitted = workload.record.condition(conditions.ADMITTED)
    awaits_place = admitted is not None and admitted.reason == conditions.NOT_PLACED
    return conditions.NOT_PLACED if awaits_place else conditions.CHECKS_NOT_READY, ""


@functools.cache
def _without_quota(condition_reason: str) -> totals.Unadmitted:
    """One tuple for all that wait for this reason."""
    return conditions.NO_RESERVATION, condition_reason


def _update_slices(state: ClusterState, workload: WorkloadState, *, gone: bool = False) -> None:
    """A replacement takes on the quota that its predecessor gives up, before anybody else can."""
    for replacement in state.slices.note(workload, gone=gone):
        update(state, replacement)
    if replaced := state.slices.replaced_by(workload.record):
        charged = (each.charge for each in state.slices.replacements(replaced.record))
        replaced.handing_over = any(charge and charge.admitted_at is not None for charge in charged)
        state.due_writes[replaced.uid] = None
        if replaced.claim:  # it may have had to stay put
            state.second_passes[replaced.uid] = None


def _update_family(state: ClusterState, workload: WorkloadState) -> None:
    """A parent takes on the quota that its variant gives up, before anybody else can."""
    parent_uid = variants.parent_uid(workload.record)
    relatives = state.families.variants_of(workload.uid if parent_uid is None else parent_uid)
    if parent := other_flavors.parent_of(state, workload):
        update(state, parent)
    for relative in relatives:
        if parent is None or parent.record.status.admission is None:
            update(state, relative)
        state.due_writes[relative.uid] = None


def _update_sweep(state: ClusterState, workload: WorkloadState, *, wants_turns: bool) -> None:
    """The next of a sweep is in its queue before the quota that was freed can go to anybody."""
    order = queue_order.of(workload.record, state.config.wait_for_pods_ready) if wants_turns else None
    moved = state.sweeps.follow(workload, order)
    if len(moved) > _UPDATED_AT_ONCE:
        state.backlog.append(Batch.of(moved[::-1]))
        return
    for other in moved:
        update(state, other)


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


def _enqueue(state: ClusterState, workload: WorkloadState, queue: ClusterQueueState | None, order: Order) -> None:
    """Give it its place among a queue's pending workloads, or with no queue take it out."""
    eq_class = workload.equivalence_class
    if queue is None and eq_class is None:
        return
    local = None if variants.is_variant(workload.record) else workload.local_key
    lane, key = _class_of(queue, workload, order) if queue else (None, None)
    if eq_class and (before := workload.counted):
        local_before = None if before.is_variant else before.local
        place = eq_class.lane.owner, eq_class.lane.key, eq_class.key, workload.order, local_before
        if queue and place == (queue.pending, lane, key, order, local):
            return
        left = state.forest.queues[before.queue]
        workload.equivalence_class = None
        left.pending.remove(workload, eq_class, local_before)
        if left is not queue:
            left.resuming.pop(workload.uid, None)
            left.just_stopped.pop(workload.uid, None)
        if left.tree and not left.pending.lanes:
            del left.tree.with_pending[left]
        # One that leaves unserved may have kept others waiting.
        state.mark_dirty(left, freed=workload.assumed is None and workload.held_quota is None)
    if queue:
        workload.order = order
        workload.equivalence_class = queue.pending.add(workload, local, lane, key)
        if eq_class is None and _has_just_stopped(state, workload):
            queue.just_stopped[workload.uid] = workload
            if queue.tree:
                queue.tree.cycle.stops += 1
        if queue.tree:
            queue.tree.with_pending[queue] = None
        state.mark_dirty(queue)


def _has_just_stopped(state: ClusterState, workload: WorkloadState) -> bool:
    """One that stopped too late for its preemptor does not count, or it would go ahead of that."""
    record = workload.record
    untried = record.pending_cause in (None, Cause.NOT_TRIED)  # another controller's release names no cause
    if not (untried and record.is_true(conditions.EVICTED)) or own_holds.was_stopped_on_request(record):
        return False
    now = state.clock()
    return now < slow_victims.given_up_at(workload, state.config.sluiceway.preempted_pods_stop_within, now)


def _class_of(queue: ClusterQueueState, workload: WorkloadState, order: Order) -> tuple[Hashable, Hashable]:
    """Its lane, and all that the queue's rules tell workloads apart by."""
    lane = workload.local_key if queue.orders_by_usage else None
    key = workload.requests, order[0], workload.record.priority
    if not queue.rules:
        return lane, key
    lanes = tuple(rule.lane(workload) for rule in queue.rules)
    features = tuple(rule.tells_apart(workload) for rule in queue.rules)
    return (lane, *filter(None, lanes)), (key, *(feature for feature in features if feature is not None))


def _meter(state: ClusterState, ledger: Ledger, workload: WorkloadState, now: float, *, gone: bool = False) -> None:
    before = workload.metered
    since = workload.metered_until
    metering.follow(state, ledger, workload, int(now), gone=gone)
    after = workload.metered
    if (after, workload.metered_until) == (before, since):
        return
    if before and after is None:
        since = workload.metered_until
    elif after and not workload.record.status.past_runs:
        since = max(since, after.start)
    names = [metered.holder.queue for metered in (before, after) if metered]
    for name in dict.fromkeys(names or [run.cluster_queue for run in workload.record.status.past_runs]):
        usage_updates.tell_rules(state, name, workload, since)


def _tell_rules(state: ClusterState, workload: WorkloadState, home: str, now: float) -> None:
    """Those of the queue that it is in, and of the one that it was in."""
    for name in dict.fromkeys((workload.counted.queue if workload.counted else home, home)):
        queue = state.forest.queues.get(name)
        if queue and queue.rules and any([rule.changed(queue, workload, now) for rule in queue.rules]):  # noqa: C419
            state.mark_dirty(queue)


def _charge(state: ClusterState, workload: WorkloadState, new: charges.Charge | None) -> None:
    old = workload.charge
    if new is None:
        workload.preemption, workload.outgrown_template = None, ""
    if old and new and (old.queue, old.priority, old.usage) == (new.queue, new.priority, new.usage):
        workload.charge = new
        victim_order.track(state.forest.queues[new.queue], workload)
        return
    if old:
        queue = state.forest.queues[old.queue]
        victim_order.track(queue, workload, gone=True)
        _add_usage(queue, workload, old, -1)
        if workload.displaced_by and (new is None or new.queue != old.queue):
            held_quota.victim_stopped(state, workload.displaced_by, workload)
        workload.charge = None
        state.mark_dirty(queue, freed=True)
    if new:
        workload.charge = new
        queue = state.forest.queue(new.queue)
        _add_usage(queue, workload, new, 1)
        victim_order.track(queue, workload)
        if not new.assumed:
            state.mark_dirty(queue)  # its queue may borrow now, and be open to preemption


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
    state.unready += bool(after.charge and not after.charge.ready) - bool(before.charge and not before.charge.ready)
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
