"""Taking in a new version of a Workload, or its disappearance, and squaring it with what was decided."""

from sluiceway.api import conditions, records
from sluiceway.core import timers
from sluiceway.core.quota import quota_tree
from sluiceway.core.requests import charges
from sluiceway.core.state import cluster_state, observers, workload_state
from sluiceway.core.sync import accounting, queue_updates


def store(
    world: cluster_state.State, entry: workload_state.Entry, old: records.Workload | None, new: records.Workload
) -> None:
    held_before, preemption, ours = entry.charge, None, False
    reserved, evicted = new.holds(conditions.QUOTA_RESERVED), new.holds(conditions.EVICTED)
    entry.record = new
    if entry.claim and reserved:
        ours, entry.claim = entry.claim.admission == new.status.admission, None
    if entry.preemption and evicted and entry.claim is None:
        entry.preemption, preemption = None, entry.preemption
    entry.revoked &= reserved is not None
    entry.stopped &= reserved is not None and evicted is not None
    if entry.new_priority == new.priority or (old and old.priority_class != new.priority_class):
        entry.new_priority = None
    transition = observers.Transition(old, new, entry, preemption)
    if transition.became(conditions.ADMITTED):
        _remember_usage(world, entry)
    accounting.place(world, entry)
    if world.leading and not ours:
        revoke_if_beyond_quota(world, entry, held_before)
    if old is None or old.generation != new.generation or transition.became(conditions.FINISHED):
        _note_input(world, entry)
    for observer in world.observers:
        observer.workload_changed(transition)


def drop(world: cluster_state.State, entry: workload_state.Entry) -> None:
    _note_input(world, entry)
    accounting.remove(world, entry)
    world.timers.cancel((timers.WORKLOAD, entry.uid))
    world.due_writes.pop(entry.uid, None)
    world.due_reasons.pop(entry.uid, None)
    for observer in world.observers:
        observer.workload_changed(observers.Transition(entry.record, None, entry, None))


def revoke_if_beyond_quota(
    world: cluster_state.State, entry: workload_state.Entry, before: charges.Charge | None
) -> None:
    if _beyond_quota(world, entry, before):
        entry.revoked = True
        accounting.place(world, entry)


def _beyond_quota(world: cluster_state.State, entry: workload_state.Entry, before: charges.Charge | None) -> bool:
    """Whether somebody else, such as a former leader that was frozen, gave it quota that is not there."""
    charge = entry.charge
    if charge is None or charge.claimed:
        return False
    stored_before = before.usage if before and not before.claimed and before.queue == charge.queue else {}
    if all(amount <= stored_before.get(pair, 0) for pair, amount in charge.usage.items()):
        return False
    queue_updates.settle(world)
    queue = world.forest.queues[charge.queue]
    if queue.tree is None or not all(pair in queue.quotas for pair in charge.usage):
        return True
    return quota_tree.overdrawn(queue.tree.actual, queue, charge.usage) or quota_tree.overdrawn(
        queue.tree.planned, queue, charge.usage
    )


def _remember_usage(world: cluster_state.State, entry: workload_state.Entry) -> None:
    settings, charge = world.config.admission_fair_sharing, charges.of_record(entry.record)
    if settings and charge and world.leading:
        local, now = world.local(entry.record.namespace, entry.record.queue_name), world.clock()
        if local.queue and local.queue.orders_by_usage:
            local.history.sample(settings, local.totals, now)
            local.history.admit(settings, charge.usage, now)


def _note_input(world: cluster_state.State, entry: workload_state.Entry) -> None:
    queue = world.forest.queues.get(entry.standing.queue) if entry.standing else None
    if queue and queue.tree:
        queue.tree.chain.clear()
