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


def place(world: cluster_state.State, entry: workload_state.Entry) -> None:
    record, now = entry.record, world.clock()
    local = world.local(record.namespace, record.queue_name)
    local.entries[entry.uid] = entry
    finished = record.holds(conditions.FINISHED) is not None
    charge = None if entry.revoked else charges.of_record(record)
    demand, wait, pending = None, None, False
    if charge is None and not finished and not record.deleting:
        demand, wait = world.demands.of(record), eligibility.outside_queue(entry, local)
        if wait is None and local.queue:
            pending, wait = True, eligibility.outside_line(world, entry, demand, local.queue, now)
    queue = local.queue if pending and wait is None else None  # the one whose line it belongs in
    order = eligibility.order(world, record)

    _drop_outdated_decisions(world, entry, queue, demand, order)
    if entry.claim:
        charge = charges.of_claim(record, entry.claim)
    if charge:
        wait, pending = pending_reasons.CHECKS_PENDING if charge.admitted_at is None else None, False
    elif queue:
        wait = held_quota.wait(entry.hold) if entry.hold else entry.wait if entry.group else pending_reasons.NOT_TRIED
    _stand_in_line(world, entry, local, None if charge or entry.hold else queue, demand, order)
    entry.demand, entry.order = demand, order
    _charge(world, entry, charge)

    admission = record.status.admission if finished else None
    home = charge.queue if charge else admission.cluster_queue if admission else local.queue.name if local.queue else ""
    placed = bool(home) and world.forest.queue(home).model is not None
    counted = pending or (wait is not None and wait.cause is pending_reasons.Cause.NO_QUEUE)
    standing = totals.Standing(
        queue=home,
        local=local.key,
        placed=placed,
        state=phases.of(record, charge, wait, placed=placed),
        finished=finished,
        charge=charge,
        pending=pending,
        asks=demand if counted else None,
        queued_at=eligibility.queued_at(record) if counted else 0.0,
        cause=wait.cause if wait else None,
    )
    entry.wait = wait
    _count(world, entry, standing, now)
    world.due_writes[entry.uid] = None


def remove(world: cluster_state.State, entry: workload_state.Entry) -> None:
    assert entry.standing is not None
    if entry.hold:
        held_quota.end(world, entry.hold, spare_victims=True)
    _stand_in_line(world, entry, world.locals[entry.standing.local], None, None, entry.order)
    _charge(world, entry, None)
    _count(world, entry, None, world.clock())


def explain(world: cluster_state.State, entry: workload_state.Entry, wait: pending_reasons.Wait) -> None:
    """Record why a workload in line waits."""
    if wait != entry.wait:
        assert entry.standing is not None
        entry.wait, now = wait, world.clock()
        _count(world, entry, msgspec.structs.replace(entry.standing, cause=wait.cause), now)
        world.due_reasons.setdefault(entry.uid, now)


def _drop_outdated_decisions(
    world: cluster_state.State,
    entry: workload_state.Entry,
    queue: queues.Queue | None,
    demand: workload_requests.Demand | None,
    order: workload_state.Order,
) -> None:
    unchanged = queue is not None and demand is entry.demand and order == entry.order
    if entry.hold and not (unchanged and queue is entry.hold.queue):
        hold = entry.hold
        held_quota.end(world, hold, spare_victims=True)
        world.stir(hold.queue, freed=True)
    # A claim whose write may still land is never refunded.
    if (claim := entry.claim) and not entry.sending:
        same_queue = queue is not None and queue.name == claim.admission.cluster_queue and not queue.halted
        if not (unchanged and same_queue and claim.generation == entry.record.generation):
            entry.claim = None


def _stand_in_line(
    world: cluster_state.State,
    entry: workload_state.Entry,
    local: queues.Local,
    queue: queues.Queue | None,
    demand: workload_requests.Demand | None,
    order: workload_state.Order,
) -> None:
    lane = local.key if queue and queue.has_lanes else ""
    key: Hashable = (demand, order[0])
    if queue and queue.timed:
        key = key, entry.record.max_run_seconds, entry.record.status.accumulated_past_execution_time_seconds
    if (group := entry.group) and (before := entry.standing):
        spot = group.lane.line, group.lane.local, group.key, entry.order, before.local
        if queue and spot == (queue.line, lane, key, order, local.key):
            return
        group.lane.line.remove(entry, before.local)
        left = world.forest.queues[before.queue]
        left.resuming.pop(entry.uid, None)
        # One that leaves unserved may have kept others waiting.
        world.stir(left, freed=entry.claim is None and entry.hold is None)
    if queue:
        entry.order = order
        queue.line.add(entry, local.key, lane, key)
        world.stir(queue)
        if queue.tree and queue.tree.backfilling:
            queue.tree.reservations_stale |= entry.group is not None and entry.group.order == order


def _charge(world: cluster_state.State, entry: workload_state.Entry, new: charges.Charge | None) -> None:
    old = entry.charge
    if new is None:
        entry.preemption = None
    if old and new and (old.queue, old.priority, old.usage) == (new.queue, new.priority, new.usage):
        entry.charge = new
        if old.admitted_at != new.admitted_at and (queue := world.forest.queues[new.queue]).timed:
            world.stir(queue, freed=True)  # it will end at another time than the reservations assumed
        return
    if old:
        queue = _book(world, entry, old, -1)
        if entry.displaced_by and (new is None or new.queue != old.queue):
            del entry.displaced_by.victims[entry.uid]
            entry.displaced_by = None
        world.stir(queue, freed=True)
    entry.charge = new
    if new:
        queue = _book(world, entry, new, 1)
        if queue.timed and not new.claimed:
            world.stir(queue, freed=True)


def _book(world: cluster_state.State, entry: workload_state.Entry, charge: charges.Charge, sign: int) -> queues.Queue:
    queue = world.forest.queue(charge.queue)
    tier = queue.tiers.get(charge.priority) or queue.tiers.setdefault(charge.priority, queues.Tier())
    totals.bump_all(tier.usage, charge.usage, sign)
    if sign > 0:
        tier.entries[entry.uid] = entry
    else:
        del tier.entries[entry.uid]
        if not tier.entries:
            del queue.tiers[charge.priority]
    if tree := queue.tree:
        quota_tree.add(tree.actual, queue, charge.usage, sign)
        if entry.displaced_by is None:
            quota_tree.add(tree.planned, queue, charge.usage, sign)
    return queue


def _count(world: cluster_state.State, entry: workload_state.Entry, new: totals.Standing | None, now: float) -> None:
    old, entry.standing = entry.standing, new
    if old == new:
        return
    was_blocked = world.admission_blocked
    for standing, sign in ((old, -1), (new, 1)):
        if standing is None:
            continue
        world.locals[standing.local].totals.count(standing, sign, now)
        world.due_statuses["LocalQueue", standing.local] = None
        if standing.queue:
            queue = world.forest.queues[standing.queue]
            queue.totals.count(standing, sign, now)
            world.counts_changed(queue)
        if not standing.placed:
            world.unplaced.count(standing, sign, now)
        if standing.charge and not standing.charge.ready:
            world.unready += sign
    for observer in world.observers:
        observer.standing_changed(entry.uid, old, new)
    if was_blocked and not world.admission_blocked:
        for queue in world.forest.queues.values():
            world.stir(queue, freed=True)
    if old and (new is None or new.local != old.local):
        del world.locals[old.local].entries[entry.uid]
        world.discard_if_unused(world.locals[old.local])
    if old and old.queue and (new is None or new.queue != old.queue):
        world.forest.discard_if_unused(world.forest.queues[old.queue])
