"""The next write for a Workload: the difference between what is stored and what is decided, reported or due."""

from typing import Any

from sluiceway.api import conditions, models, names, quantity, records
from sluiceway.core import admission_checks, pending_reasons, timers, writes
from sluiceway.core.inputs import job_report
from sluiceway.core.lifecycle import evictions, status_draft
from sluiceway.core.pending import eligibility
from sluiceway.core.requests import charges
from sluiceway.core.state import cluster_state, phases, queues, workload_state

_REQUEUED_AT_ONCE = ("Preempted", "NodeFailures")


def next_write(world: cluster_state.State, entry: workload_state.Entry, *, with_reason: bool) -> writes.Write | None:
    """A reason for waiting is worth no urgent write, so it is left to a later call unless asked for."""
    record, draft = entry.record, status_draft.Draft(entry.record, world.clock())
    if finished := record.holds(conditions.FINISHED):
        write = _after_finish(world, entry, draft, finished)
    else:
        _revise(world, entry, draft)
        write = _status_write(draft) or _spec_write(world, entry, draft)
        if write is None and entry.charge is None and entry.wait and entry.wait.message:
            stored = record.condition(conditions.QUOTA_RESERVED)
            if with_reason:
                _give_reason(world, entry, draft, entry.wait)
                write = _status_write(draft)
            elif stored is None or stored.message != entry.wait.message[: conditions.MESSAGE_LIMIT]:
                world.due_reasons.setdefault(entry.uid, draft.now)
    if draft.next_look is not None:
        world.timers.set((timers.WORKLOAD, entry.uid), draft.next_look)
    return write


def _revise(world: cluster_state.State, entry: workload_state.Entry, draft: status_draft.Draft) -> None:
    record, report = entry.record, entry.report
    local = world.local(record.namespace, record.queue_name)
    if report and report.finished:
        draft.put(conditions.FINISHED, True, *report.finished)
        return
    if names.JOB_UID in record.labels and not record.owners and not record.deleting:
        draft.put(conditions.FINISHED, True, "OwnerNotFound", "The job that owned this workload is gone")
        return
    if entry.revoked:
        draft.release("Pending", entry.wait.message if entry.wait else "")
        return
    if report:
        _take_report(world, draft, report)
    _requeue(draft, local)
    if entry.claim:
        _reserve(draft, entry.claim, world.forest.queues[entry.claim.admission.cluster_queue])
        return
    _deactivate(draft)
    if draft.holds(conditions.QUOTA_RESERVED) and draft.status.admission:
        _while_reserved(world, entry, draft, draft.status.admission, local)


def _take_report(world: cluster_state.State, draft: status_draft.Draft, report: job_report.JobReport) -> None:
    stored = {pods.name: pods.count for pods in draft.status.reclaimable_pods}
    counts = {name: count for name, count in report.reclaimable.items() if count}
    if draft.holds(conditions.QUOTA_RESERVED):  # quota that was given back may have been given away
        counts = stored | {name: max(count, stored.get(name, 0)) for name, count in counts.items()}
    if counts != stored:
        draft.update(reclaimable_pods=tuple(models.ReclaimablePod(name=n, count=c) for n, c in sorted(counts.items())))
    evicted = draft.holds(conditions.EVICTED)
    if report.awaiting_replacements:
        reason = evicted.reason if evicted else "PodsFailed"
        draft.put(conditions.AWAITING_REPLACEMENTS, True, reason, "Some pods of the group must be created again")
    elif report.awaiting_replacements is False and draft.holds(conditions.AWAITING_REPLACEMENTS):
        draft.put(conditions.AWAITING_REPLACEMENTS, False, "PodsReady", "The group has all its pods")
    if world.config.wait_for_pods_ready and draft.holds(conditions.ADMITTED) and not evicted:
        before = draft.condition(conditions.PODS_READY)
        if report.ready is False and before and before.status == "True":
            draft.put(conditions.PODS_READY, False, "WaitForRecovery", "A pod failed, and is not replaced yet")
        elif report.ready is not False and not (before and before.status == "True"):
            reason = "Recovered" if before and before.reason == "WaitForRecovery" else "Started"
            draft.put(conditions.PODS_READY, True, reason, "All pods are ready or have succeeded")


def _requeue(draft: status_draft.Draft, local: queues.Local) -> None:
    """Say so once the reason for which a released workload was kept out of the queue is over."""
    record, requeued, backoff = draft.record, draft.condition(conditions.REQUEUED), draft.status.requeue_state
    if not record.active or record.holds(conditions.DEACTIVATION_TARGET) or record.holds(conditions.QUOTA_RESERVED):
        return
    if backoff and backoff.requeue_at:
        if not draft.passed(eligibility.backoff_end(record)):
            return
        draft.update(requeue_state=models.RequeueState(count=backoff.count) if backoff.count else None)
    if requeued and requeued.status == "False" and (reason := eligibility.requeue_reason(requeued.reason)):
        queue_stopped = local.queue is None or local.queue.spec.stop_policy != "None"
        stopped = {"LocalQueueStopped": local.stop_policy != "None", "ClusterQueueStopped": queue_stopped}
        if not stopped.get(requeued.reason):
            draft.put(conditions.REQUEUED, True, reason, "The workload is queued again")


def _reserve(draft: status_draft.Draft, claim: charges.Claim, queue: queues.Queue) -> None:
    message = f"Quota is reserved in ClusterQueue {queue.name}"
    states = admission_checks.synced(draft.status.admission_checks, queue, claim.admission, draft.now)
    draft.update(admission=claim.admission, admission_checks=states, resource_requests=())
    draft.put(conditions.QUOTA_RESERVED, True, "QuotaReserved", message)
    for kind in (conditions.EVICTED, conditions.PREEMPTED):
        if before := draft.holds(kind):
            draft.put(kind, False, "QuotaReserved", f"Earlier: {before.message}")
    draft.forget_readiness()
    _admit_if_checked(draft)


def _admit_if_checked(draft: status_draft.Draft) -> None:
    if not draft.holds(conditions.ADMITTED) and admission_checks.all_ready(draft.status.admission_checks):
        draft.put(conditions.ADMITTED, True, "Admitted", "The workload is admitted")


def _deactivate(draft: status_draft.Draft) -> None:
    target = draft.holds(conditions.DEACTIVATION_TARGET)
    if draft.record.active:
        rejected = admission_checks.having(draft.status.admission_checks, "Rejected")
        if rejected and not target:
            draft.deactivate(
                "AdmissionCheck", f"An admission check rejected the workload: {admission_checks.describe(rejected)}"
            )
        return
    evicted = draft.holds(conditions.EVICTED)
    if target:
        draft.update(conditions=conditions.without(draft.status.conditions, conditions.DEACTIVATION_TARGET))
        if not evicted or evicted.reason != phases.DEACTIVATED_DUE_TO + target.reason:
            draft.evict(phases.DEACTIVATED, target.message, target.reason)
    elif not evicted:
        draft.evict(phases.DEACTIVATED, "The workload is deactivated")
    if draft.status.requeue_state:
        draft.update(requeue_state=None)


def _while_reserved(
    world: cluster_state.State,
    entry: workload_state.Entry,
    draft: status_draft.Draft,
    admission: models.Admission,
    local: queues.Local,
) -> None:
    record, report = entry.record, entry.report
    if evicted := draft.holds(conditions.EVICTED):
        if entry.stopped or (not record.active and not record.owners):
            draft.release("Pending", evicted.message)
            again = evicted.reason in _REQUEUED_AT_ONCE and (report is None or report.restartable)
            draft.put(conditions.REQUEUED, again, evicted.reason, evicted.message)
    elif report and report.on_hold and report.stopped:
        draft.release(pending_reasons.ON_HOLD.reason, pending_reasons.ON_HOLD.message)
    else:
        queue = world.forest.queues[admission.cluster_queue]
        if queue.model and not (queue.inactive and queue.inactive.reason == "Invalid"):
            draft.update(
                admission_checks=admission_checks.synced(draft.status.admission_checks, queue, admission, draft.now)
            )
        evictions.apply(draft, entry, queue, local, world.config)
        if draft.holds(conditions.QUOTA_RESERVED) and not draft.holds(conditions.EVICTED):
            _admit_if_checked(draft)


def _give_reason(
    world: cluster_state.State, entry: workload_state.Entry, draft: status_draft.Draft, wait: pending_reasons.Wait
) -> None:
    draft.put(conditions.QUOTA_RESERVED, False, wait.reason, wait.message)
    queue = world.local(entry.record.namespace, entry.record.queue_name).queue
    if queue and queue.model and entry.group:
        draft.update(admission_checks=admission_checks.synced(draft.status.admission_checks, queue, None, draft.now))
    if entry.demand:
        requests = tuple(
            models.PodSetRequest(
                name=each.name,
                resources={name: quantity.text(name, size * each.count) for name, size in each.per_pod.items()},
            )
            for each in entry.demand.pod_sets
        )
        draft.update(resource_requests=requests)


def _spec_write(
    world: cluster_state.State, entry: workload_state.Entry, draft: status_draft.Draft
) -> writes.Write | None:
    record, retention = entry.record, world.config.object_retention_policies.workloads.after_deactivated_by_kueue
    if record.active and record.holds(conditions.DEACTIVATION_TARGET):
        return _write(record, writes.Action.PATCH, {"spec": {"active": False}})
    if entry.new_priority is not None:
        return _write(record, writes.Action.PATCH, {"spec": {"priority": entry.new_priority}})
    if record.deleting and not record.owners:
        return _drop_finalizer(record)
    evicted = record.holds(conditions.EVICTED)
    expirable = retention is not None and record.owners and not entry.expired and phases.deactivation_cause(record)
    if expirable and evicted and draft.passed(conditions.since(evicted) + (retention or 0)):
        return _write(record, writes.Action.DELETE_OWNERS, owners=record.owners)
    return None


def _after_finish(
    world: cluster_state.State, entry: workload_state.Entry, draft: status_draft.Draft, finished: models.Condition
) -> writes.Write | None:
    record, retention = entry.record, world.config.object_retention_policies.workloads.after_finished
    if write := _drop_finalizer(record):
        return write
    expirable = retention is not None and not entry.expired and not record.deleting
    if expirable and draft.passed(conditions.since(finished) + (retention or 0)):
        return _write(record, writes.Action.DELETE)
    return None


def _drop_finalizer(record: records.Workload) -> writes.Write | None:
    if names.IN_USE_FINALIZER not in record.finalizers:
        return None
    others = [finalizer for finalizer in record.finalizers if finalizer != names.IN_USE_FINALIZER]
    return _write(record, writes.Action.PATCH, {"metadata": {"finalizers": others}})


def _status_write(draft: status_draft.Draft) -> writes.Write | None:
    record = draft.record
    if draft.status is record.status or not (changes := writes.status_changes(record.status, draft.status)):
        return None
    if "accumulatedPastExecutionTimeSeconds" in changes:
        changes["accumulatedPastExexcutionTimeSeconds"] = None  # v1beta1's spelling, which must not disagree
    return _write(record, writes.Action.PATCH_STATUS, {"status": changes}, status=draft.status)


def _write(
    record: records.Workload, action: writes.Action, changes: dict[str, Any] | None = None, **extra: Any
) -> writes.Write:
    where = record.uid, record.namespace, record.name, record.version
    return writes.Write("Workload", *where, action, changes or {}, **extra)
