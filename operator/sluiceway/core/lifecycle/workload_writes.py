"""The next write for a Workload: the difference between what is stored and what is decided, reported or due."""

from typing import Any

from sluiceway.api import conditions, models, names, preemption_gates, quantity, records, variants
from sluiceway.core import admission_checks, pending_reasons, run_time, timers, writes
from sluiceway.core.inputs import job_report
from sluiceway.core.lifecycle import avoided_nodes, evictions, flavor_moves, history_notes, provisioning, slice_handover
from sluiceway.core.lifecycle.status_draft import Draft
from sluiceway.core.pending import eligibility, other_flavors, own_holds
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.requests import charges
from sluiceway.core.requests.workload_requests import WorkloadRequests
from sluiceway.core.state import phases
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, LocalQueueState
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import metering, node_claims
from sluiceway.core.usage.ledger import Ledger

_REQUEUED_AT_ONCE = (
    "Preempted",
    variants.MIGRATION,
    evictions.NODE_FAILURES,
    evictions.PODS_OUTGREW_QUOTA,
    *pending_reasons.EVICTING_CAUSES,
    *own_holds.EVICTION_REASONS,
)


def next_write(state: ClusterState, workload: WorkloadState, *, with_reason: bool) -> writes.Write | None:
    """A reason for waiting is worth no urgent write, so it is left to a later call unless asked for."""
    record, draft = workload.record, Draft(workload.record, state.clock())
    is_variant = variants.is_variant(record)
    if is_variant and flavor_moves.is_spent(state, workload, draft):
        write = None if workload.expired or record.deleting else _write(record, writes.Action.DELETE)
    elif is_variant and draft.is_true(conditions.FINISHED):
        write = _status_write(draft)
    elif finished := record.is_true(conditions.FINISHED):
        write = _after_finish(state, workload, draft, finished)
    else:
        _revise(state, workload, draft)
        provisioning.revise(draft, state.catalog)
        avoided_nodes.revise(draft, workload)
        slice_handover.revise(state, workload, draft)
        if is_variant:
            flavor_moves.let_preempt(state, workload, draft)
        if (state.ledger or state.history) and record.status.admission:
            _release_if_vacated(workload, draft)
        if state.ledger and record.status.admission:
            _note_run(state.ledger, workload, draft)
        if state.history:
            history_notes.note(state, state.history, workload, draft)
        write = _status_write(draft) or _spec_write(state, workload, draft)
        if write is None and workload.charge is None and workload.pending_reason and workload.pending_reason.message:
            if with_reason:
                _give_reason(state, workload, draft, workload.pending_reason)
                if state.history:
                    history_notes.note(state, state.history, workload, draft)
                write = _status_write(draft)
            elif not _is_stored(workload, workload.pending_reason):
                state.due_reasons.setdefault(workload.uid, draft.now)
    if draft.next_look is not None:
        state.timers.set((timers.WORKLOAD, workload.uid), draft.next_look)
    return write


def _release_if_vacated(workload: WorkloadState, draft: Draft) -> None:
    """A deleted workload's quota waits neither for the ledger nor for the history."""
    if _is_vacated(workload) and draft.status.admission and not draft.is_true(conditions.FINISHED):
        draft.release(pending_reasons.PENDING_EVALUATION, "The workload is being deleted")


def _note_run(ledger: Ledger, workload: WorkloadState, draft: Draft) -> None:
    """The write that gives quota back says what was held."""
    record = workload.record
    runs_on = draft.status.admission is not None
    if not runs_on or draft.status.reclaimable_pods != record.status.reclaimable_pods:
        draft.update(past_runs=metering.past_runs(ledger, workload, draft.now, runs_on=runs_on))


def _is_vacated(workload: WorkloadState) -> bool:
    record = workload.record
    held = record.deleting and names.IN_USE_FINALIZER in record.finalizers
    return held and (workload.vacated or not charges.has_job_controller(record))


def _revise(state: ClusterState, workload: WorkloadState, draft: Draft) -> None:
    record, report = workload.record, workload.report
    local = state.local_queue(record.namespace, record.queue_name)
    # A deleted job runs on until MultiKueue has taken it off its worker, and so does an evicted one.
    if report and report.finished and not (record.status.cluster_name and report.finished[0] == "OwnerNotFound"):
        draft.put(conditions.FINISHED, True, *report.finished)
        return
    if names.JOB_UID in record.labels and not charges.has_job_controller(record) and not record.deleting:
        draft.put(conditions.FINISHED, True, "OwnerNotFound", "The job that owned this workload is gone")
        return
    if workload.revoked:
        why = workload.pending_reason or pending_reasons.NOT_TRIED
        draft.release(why.condition_reason, why.message, why.cause)
        return
    if report:
        _take_report(state, draft, report)
    _requeue(draft, local)
    if assumed := workload.assumed or flavor_moves.take_over(state, workload, draft):
        _reserve(draft, assumed, state.forest.queues[assumed.admission.cluster_queue])
        return
    flavor_moves.survive_rejection(state, workload, draft)
    _deactivate(draft)
    if draft.is_true(conditions.QUOTA_RESERVED) and draft.status.admission:
        _while_reserved(state, workload, draft, draft.status.admission, local)


def _take_report(state: ClusterState, draft: Draft, report: job_report.JobReport) -> None:
    stored = {pods.name: pods.count for pods in draft.status.reclaimable_pods}
    counts = {
        name: count for name, count in report.reclaimable.items() if count and state.config.allows("ReclaimablePods")
    }
    if draft.is_true(conditions.QUOTA_RESERVED):  # quota that was given back may have been given away
        counts = stored | {name: max(count, stored.get(name, 0)) for name, count in counts.items()}
    if counts != stored:
        draft.update(reclaimable_pods=tuple(models.ReclaimablePod(name=n, count=c) for n, c in sorted(counts.items())))
    evicted = draft.is_true(conditions.EVICTED)
    if report.awaiting_replacements:
        reason = evicted.reason if evicted else "PodsFailed"
        draft.put(conditions.AWAITING_REPLACEMENTS, True, reason, "Some pods of the group must be created again")
    elif report.awaiting_replacements is False and draft.is_true(conditions.AWAITING_REPLACEMENTS):
        draft.put(conditions.AWAITING_REPLACEMENTS, False, "PodsReady", "The group has all its pods")
    if state.config.wait_for_pods_ready and draft.is_true(conditions.ADMITTED) and not evicted:
        before = draft.condition(conditions.PODS_READY)
        if report.ready is False and before and before.status == "True":
            draft.put(conditions.PODS_READY, False, "WaitForRecovery", "A pod failed, and is not replaced yet")
        elif report.ready is not False and not (before and before.status == "True"):
            reason = "Recovered" if before and before.reason == "WaitForRecovery" else "Started"
            draft.put(conditions.PODS_READY, True, reason, "All pods are ready or have succeeded")


def _requeue(draft: Draft, local: LocalQueueState) -> None:
    """Say so once the reason for which a released workload was kept out of the queue is over."""
    record, requeued, backoff = draft.record, draft.condition(conditions.REQUEUED), draft.status.requeue_state
    if not record.active or record.is_true(conditions.DEACTIVATION_TARGET) or record.is_true(conditions.QUOTA_RESERVED):
        return
    if (retry_over := admission_checks.ask_again_at(draft.status.admission_checks)) is not None:
        if not draft.passed(retry_over):
            return
        draft.update(admission_checks=admission_checks.reset(draft.status.admission_checks, draft.now))
    if backoff and backoff.requeue_at:
        if not draft.passed(eligibility.backoff_end(record)):
            return
        draft.update(requeue_state=models.RequeueState(count=backoff.count) if backoff.count else None)
    if requeued and requeued.status == "False" and (reason := eligibility.requeue_reason(requeued.reason)):
        queue_stopped = local.queue is None or local.queue.spec.stop_policy != "None"
        stopped = {"LocalQueueStopped": local.stop_policy != "None", "ClusterQueueStopped": queue_stopped}
        if not stopped.get(requeued.reason):
            draft.put(conditions.REQUEUED, True, reason, "The workload is queued again")


def _reserve(draft: Draft, assumed: charges.AssumedAdmission, queue: ClusterQueueState) -> None:
    message = f"Quota is reserved in ClusterQueue {queue.name}"
    states = admission_checks.synced(draft.status.admission_checks, queue, assumed.admission, draft.now)
    draft.update(admission=assumed.admission, admission_checks=states, resource_requests=(), pending_cause=None)
    draft.note_idle_only(assumed.idle_only)
    granted = run_time.limit(queue, draft.record.max_run_seconds, draft.record.allowed_run_seconds)
    draft.update(granted_run_time_seconds=granted or 0)
    if queue.policy.predicts or draft.status.predicted_run_time_seconds:
        draft.update(predicted_run_time_seconds=run_time.predicted(queue, draft.record))
    draft.put(conditions.QUOTA_RESERVED, True, "QuotaReserved", message)
    for kind in (conditions.EVICTED, conditions.PREEMPTED, preemption_gates.BLOCKED):
        if before := draft.is_true(kind):
            draft.put(kind, False, "QuotaReserved", f"Earlier: {before.message}")
    draft.forget_readiness()
    _admit_if_checked(draft)


def _admit_if_checked(draft: Draft) -> None:
    if draft.is_true(conditions.ADMITTED):
        return
    if not admission_checks.all_ready(draft.status.admission_checks):
        draft.put(conditions.ADMITTED, False, conditions.CHECKS_NOT_READY, "Some admission checks are not ready")
    elif node_claims.is_delayed(draft.status.admission):
        draft.put(conditions.ADMITTED, False, conditions.NOT_PLACED, "The pods have no place on nodes yet")
    elif not variants.is_variant(draft.record):
        draft.put(conditions.ADMITTED, True, "Admitted", "The workload is admitted")


def _deactivate(draft: Draft) -> None:
    target = draft.is_true(conditions.DEACTIVATION_TARGET)
    if draft.record.active:
        rejected = admission_checks.having(draft.status.admission_checks, "Rejected")
        if rejected and not target:
            draft.deactivate(
                "AdmissionCheck", f"An admission check rejected the workload: {admission_checks.describe(rejected)}"
            )
        return
    evicted = draft.is_true(conditions.EVICTED)
    if target:
        draft.update(conditions=conditions.without(draft.status.conditions, conditions.DEACTIVATION_TARGET))
        if not evicted or evicted.reason != phases.DEACTIVATED_DUE_TO + target.reason:
            draft.evict(phases.DEACTIVATED, target.message, target.reason)
    elif not evicted:
        draft.evict(phases.DEACTIVATED, "The workload is deactivated")
    if draft.status.requeue_state:
        draft.update(requeue_state=None)


def _while_reserved(
    state: ClusterState, workload: WorkloadState, draft: Draft, admission: models.Admission, local: LocalQueueState
) -> None:
    record, report = workload.record, workload.report
    if evicted := draft.is_true(conditions.EVICTED):
        stopped = workload.stopped or (not record.active and not charges.has_job_controller(record))
        if (stopped or variants.is_variant(record)) and not record.status.cluster_name:
            draft.release(pending_reasons.PENDING_EVALUATION, evicted.message)
            again = evicted.reason in _REQUEUED_AT_ONCE and (report is None or report.restartable)
            draft.put(conditions.REQUEUED, again, evicted.reason, evicted.message)
        elif workload.displaced_by and not draft.is_true(conditions.PREEMPTED):
            draft.put(conditions.PREEMPTED, True, "AlreadyStopping", "Another workload waits for its quota")
    elif report and report.on_hold and report.stopped and not record.status.cluster_name:
        draft.release(pending_reasons.ON_HOLD.condition_reason, pending_reasons.ON_HOLD.message, Cause.ON_HOLD)
    elif not flavor_moves.give_way(state, workload, draft):
        queue = state.forest.queues[admission.cluster_queue]
        if queue.model and not (queue.inactive and queue.inactive.reason == "Invalid"):
            draft.update(
                admission_checks=admission_checks.synced(draft.status.admission_checks, queue, admission, draft.now)
            )
        evictions.apply(draft, workload, queue, local, state.config)
        if draft.is_true(conditions.QUOTA_RESERVED) and not draft.is_true(conditions.EVICTED):
            _take_second_pass(state, workload, draft)
            _admit_if_checked(draft)


def _take_second_pass(state: ClusterState, workload: WorkloadState, draft: Draft) -> None:
    """Failed nodes are replaced in the write that would have named them, so `unhealthyNodes` is only ever cleared."""
    if workload.second_pass:
        draft.update(admission=workload.second_pass.admission, unhealthy_nodes=())
    elif draft.status.unhealthy_nodes and state.nodes.listed and workload.uid not in state.second_passes:
        draft.update(unhealthy_nodes=())


def _is_stored(workload: WorkloadState, reason: PendingReason) -> bool:
    status = workload.record.status
    reserved = workload.record.condition(conditions.QUOTA_RESERVED)
    if reserved is None or reserved.message != reason.message[: conditions.MESSAGE_LIMIT]:
        return False
    if workload.requests and _requests(workload.requests) != status.resource_requests:
        return False
    return status.pending_cause == reason.cause and reserved.reason == reason.condition_reason


def _give_reason(state: ClusterState, workload: WorkloadState, draft: Draft, reason: PendingReason) -> None:
    draft.put(conditions.QUOTA_RESERVED, False, reason.condition_reason, reason.message)
    draft.update(pending_cause=reason.cause.value)
    if reason.at_a_gate:
        draft.put(preemption_gates.BLOCKED, True, "PreemptionGated", reason.message)
    elif draft.is_true(preemption_gates.BLOCKED):
        draft.put(preemption_gates.BLOCKED, False, reason.cause.value, reason.message)
    draft.note_no_reservation()
    queue = state.local_queue(workload.record.namespace, workload.record.queue_name).queue
    if queue and queue.model and workload.equivalence_class:
        draft.update(admission_checks=admission_checks.synced(draft.status.admission_checks, queue, None, draft.now))
    if workload.requests:
        draft.update(resource_requests=_requests(workload.requests))


def _requests(requests: WorkloadRequests) -> tuple[models.PodSetRequest, ...]:
    if requests.as_stored is None:
        requests.as_stored = tuple(
            models.PodSetRequest(
                name=each.name,
                resources={name: quantity.text(name, size * each.count) for name, size in each.per_pod.items()},
            )
            for each in requests.pod_sets
        )
    return requests.as_stored


def _spec_write(state: ClusterState, workload: WorkloadState, draft: Draft) -> writes.Write | None:
    record, retention = workload.record, state.config.object_retention_policies.workloads.after_deactivated_by_kueue
    if record.active and record.is_true(conditions.DEACTIVATION_TARGET):
        return _write(record, writes.Action.PATCH, {"spec": {"active": False}})
    if workload.new_priority is not None:
        return _write(record, writes.Action.PATCH, {"spec": {"priority": workload.new_priority}})
    if variants.is_variant(record):
        parent = other_flavors.parent_of(state, workload)
        assert parent is not None
        changes = {"spec": {"priority": parent.record.priority}}
        return None if record.priority == parent.record.priority else _write(record, writes.Action.PATCH, changes)
    if _is_vacated(workload):
        return None if _must_stay(state, workload, draft) else _drop_finalizer(record)
    evicted = record.is_true(conditions.EVICTED)
    expirable = retention is not None and record.owners and not workload.expired and phases.deactivation_cause(record)
    if expirable and evicted and draft.passed(conditions.since(evicted) + (retention or 0)):
        return _write(record, writes.Action.DELETE_OWNERS, owners=record.owners)
    variant = flavor_moves.next_variant(state, workload, draft)
    return _write(record, writes.Action.CREATE_VARIANT, variant) if variant else None


def _after_finish(
    state: ClusterState, workload: WorkloadState, draft: Draft, finished: models.Condition
) -> writes.Write | None:
    record, retention = workload.record, state.config.object_retention_policies.workloads.after_finished
    if _must_stay(state, workload, draft):
        return None
    if write := _drop_finalizer(record):
        return write
    expirable = retention is not None and not workload.expired and not record.deleting
    if expirable and draft.passed(conditions.since(finished) + (retention or 0)):
        return _write(record, writes.Action.DELETE)
    return None


def _must_stay(state: ClusterState, workload: WorkloadState, draft: Draft) -> bool:
    for_history = state.history is not None and history_notes.must_stay(state.history, workload, draft)
    return _awaits_ledger(state, workload, draft) or for_history


def _awaits_ledger(state: ClusterState, workload: WorkloadState, draft: Draft) -> bool:
    if not (state.ledger and metering.must_stay(state, workload)):
        return False
    state.ledger.accounts[workload.local_key].awaited_by.add(workload.uid)
    if workload.record.deleting:
        state.ledger.hurry(workload.local_key)
    draft.passed(metering.patience_ends(state.ledger, workload))
    return True


def _drop_finalizer(record: records.Workload) -> writes.Write | None:
    if names.IN_USE_FINALIZER not in record.finalizers:
        return None
    others = [finalizer for finalizer in record.finalizers if finalizer != names.IN_USE_FINALIZER]
    return _write(record, writes.Action.PATCH, {"metadata": {"finalizers": others}})


def _status_write(draft: Draft) -> writes.Write | None:
    record = draft.record
    if draft.status is record.status or not (changes := writes.status_changes(record.status, draft.status)):
        return None
    if record.status.arrival_version is None:
        draft.update(arrival_version=record.version)
        changes["arrivalVersion"] = record.version
    if "accumulatedPastExecutionTimeSeconds" in changes:
        changes["accumulatedPastExexcutionTimeSeconds"] = None  # v1beta1's spelling, which must not disagree
    return _write(record, writes.Action.PATCH_STATUS, {"status": changes}, status=draft.status)


def _write(
    record: records.Workload, action: writes.Action, changes: dict[str, Any] | None = None, **extra: Any
) -> writes.Write:
    where = record.uid, record.namespace, record.name, record.version
    return writes.Write("Workload", *where, action, changes or {}, **extra)
