"""Taking in a new version of a Workload, or its disappearance, and squaring it with what was decided."""

from sluiceway.api import conditions, names, records
from sluiceway.core import timers
from sluiceway.core.requests import charges
from sluiceway.core.state import observers
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import accounting, queue_updates


def store(state: ClusterState, workload: WorkloadState, old: records.Workload | None, new: records.Workload) -> None:
    held_before, preemption, ours = workload.charge, None, False
    reserved, evicted = new.is_true(conditions.QUOTA_RESERVED), new.is_true(conditions.EVICTED)
    workload.record = new
    if workload.assumed and reserved:
        ours, workload.assumed = workload.assumed.admission == new.status.admission, None
    if workload.preemption and evicted and workload.assumed is None:
        workload.preemption, preemption = None, workload.preemption
    workload.revoked &= reserved is not None
    workload.stopped &= reserved is not None and evicted is not None
    if workload.new_priority == new.priority or (old and old.priority_class != new.priority_class):
        workload.new_priority = None
    transition = observers.Transition(old, new, workload, preemption)
    if state.config.admission_fair_sharing and transition.became(conditions.QUOTA_RESERVED):
        _remember_usage(state, workload)
    accounting.update(state, workload)
    # Pods that were seen to be larger are running, so their workload is evicted, if need be, and never revoked.
    pods_grew = old and old.annotations.get(names.POD_REQUESTS) != new.annotations.get(names.POD_REQUESTS)
    if state.leading and not ours and not (pods_grew and held_before):
        revoke_if_beyond_quota(state, workload, held_before)
    if old is None or old.generation != new.generation or transition.became(conditions.FINISHED):
        _note_input(state, workload)
    for observer in state.observers:
        observer.workload_changed(transition)


def drop(state: ClusterState, workload: WorkloadState) -> None:
    _note_input(state, workload)
    accounting.remove(state, workload)
    state.timers.cancel((timers.WORKLOAD, workload.uid))
    state.due_writes.pop(workload.uid, None)
    state.due_reasons.pop(workload.uid, None)
    for observer in state.observers:
        observer.workload_changed(observers.Transition(workload.record, None, workload, None))


def revoke_if_beyond_quota(state: ClusterState, workload: WorkloadState, before: charges.Charge | None) -> None:
    if _beyond_quota(state, workload, before):
        workload.revoked = True
        accounting.update(state, workload)


def _beyond_quota(state: ClusterState, workload: WorkloadState, before: charges.Charge | None) -> bool:
    """Whether somebody else, such as a former leader that was frozen, gave it quota or nodes that are not there."""
    charge = workload.charge
    if charge is None or charge.assumed:
        return False
    stored_before = before.usage if before and not before.assumed and before.queue == charge.queue else {}
    if all(amount <= stored_before.get(pair, 0) for pair, amount in charge.usage.items()):
        return False
    queue_updates.settle(state)
    queue = state.forest.queues[charge.queue]
    if state.nodes.listed and workload.claim and not state.claims.stale and workload.claim.overbooks():
        return True
    if queue.tree is None or not all(pair in queue.quotas for pair in charge.usage):
        return True
    usage = charge.usage
    if rule := queue.tree.set_aside:
        covered = rule.covered(workload)
        usage = {pair: amount - covered.get(pair, 0) for pair, amount in usage.items()}
        if rule.overdraws(workload):
            return True
    return queue.tree.actual.overdrawn(queue, usage) or queue.tree.planned.overdrawn(queue, usage)


def _remember_usage(state: ClusterState, workload: WorkloadState) -> None:
    settings, charge = state.config.admission_fair_sharing, charges.of_record(workload.record)
    if settings and charge and state.leading:
        local, now = state.local_queue(workload.record.namespace, workload.record.queue_name), state.clock()
        if local.queue and local.queue.orders_by_usage:
            local.history.sample(settings, local.totals, now)
            local.history.admit(settings, charge.usage, now)


def _note_input(state: ClusterState, workload: WorkloadState) -> None:
    queue = state.forest.queues.get(workload.counted.queue) if workload.counted else None
    if queue and queue.tree and queue.tree.loop_guard.clear():
        state.mark_dirty(queue, freed=True)
