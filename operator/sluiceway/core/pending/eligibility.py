"""Whether a workload without quota takes turns in its ClusterQueue, and if not, why."""

from sluiceway.api import conditions, config, names, records, selectors, times
from sluiceway.core import pending_reasons
from sluiceway.core.inputs import catalog
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.requests.workload_requests import WorkloadRequests
from sluiceway.core.state import phases
from sluiceway.core.state.queues import ClusterQueueState, LocalQueueState
from sluiceway.core.state.workload_state import WorkloadState

# A workload released for one of these reasons is queued again once the reason is over, and this is then said.
REQUEUE_REASONS = {
    "PodsReadyTimeout": "BackoffFinished",
    "AdmissionCheck": "BackoffFinished",
    "ClusterQueueStopped": "ClusterQueueRestarted",
    "LocalQueueStopped": "LocalQueueRestarted",
    phases.DEACTIVATED: "Reactivated",
}

_REVOKED = PendingReason(Cause.INSUFFICIENT_QUOTA, "An admission that did not fit the quota was taken back")


def why_not_pending(
    workload: WorkloadState, local: LocalQueueState, settings: config.Configuration
) -> PendingReason | None:
    """Why the workload does not even count as pending."""
    record = workload.record
    if not record.active or record.is_true(conditions.DEACTIVATION_TARGET):
        return pending_reasons.DEACTIVATED
    if (gates := record.annotations.get(names.ADMISSION_GATED_BY)) and settings.allows("AdmissionGatedBy"):
        return PendingReason(Cause.GATED, f"Admission is gated by {gates} (annotation {names.ADMISSION_GATED_BY})")
    reserved = record.condition(conditions.QUOTA_RESERVED)
    if (
        workload.report.on_hold
        if workload.report
        else reserved and reserved.reason == pending_reasons.ON_HOLD.condition_reason
    ):
        return pending_reasons.ON_HOLD
    if record.is_true(conditions.AWAITING_REPLACEMENTS):
        return pending_reasons.AWAITING_REPLACEMENTS
    if not local.name:
        return PendingReason(Cause.NO_QUEUE, "The workload names no LocalQueue in spec.queueName")
    if local.model is None:
        return PendingReason(Cause.NO_QUEUE, f"LocalQueue {local.name} does not exist in {local.namespace}")
    if local.problem:
        return PendingReason(Cause.QUEUE_INACTIVE, f"LocalQueue {local.name} is invalid: {local.problem}")
    if local.stop_policy != "None":
        return PendingReason(Cause.QUEUE_INACTIVE, f"LocalQueue {local.name} is stopped")
    return None


def why_no_turns(
    objects: catalog.Catalog, workload: WorkloadState, requests: WorkloadRequests, queue: ClusterQueueState, now: float
) -> PendingReason | None:
    """Why a pending workload takes no turns. It counts as inadmissible, and blocks nobody."""
    record, status = workload.record, workload.record.status
    if requests.refusal:
        return requests.refusal
    if workload.revoked:
        return _REVOKED
    if workload.refusal and workload.refusal.until > now:
        return PendingReason(Cause.BACKING_OFF, f"The API server refused a write: {workload.refusal.message}")
    if status.admission_checks and any(check.state in ("Retry", "Rejected") for check in status.admission_checks):
        return pending_reasons.CHECKS_FAILED
    if (until := backoff_end(record)) > now:
        return PendingReason(Cause.BACKING_OFF, f"Backing off after an eviction until {times.stamp(until)}")
    requeued = record.condition(conditions.REQUEUED)
    if requeued and requeued.status == "False" and requeue_reason(requeued.reason) is None:
        return PendingReason(Cause.BACKING_OFF, f"Not queued again after its eviction ({requeued.reason})")
    return namespace_mismatch(objects, queue, record.namespace) if queue.model and not queue.inactive else None


def namespace_mismatch(objects: catalog.Catalog, queue: ClusterQueueState, namespace: str) -> PendingReason | None:
    if _admits_namespace(objects, queue, namespace):
        return None
    message = f"The namespaceSelector of ClusterQueue {queue.name} does not match namespace {namespace}"
    absent = "" if queue.spec.namespace_selector else " (a ClusterQueue without one matches none; {} matches all)"
    return PendingReason(Cause.NAMESPACE_MISMATCH, message + absent)


def backoff_end(record: records.Workload) -> float:
    return times.seconds(record.status.requeue_state.requeue_at) if record.status.requeue_state else 0.0


def requeue_reason(eviction_reason: str) -> str | None:
    return REQUEUE_REASONS.get(
        phases.DEACTIVATED if eviction_reason.startswith(phases.DEACTIVATED) else eviction_reason
    )


def _admits_namespace(objects: catalog.Catalog, queue: ClusterQueueState, namespace: str) -> bool:
    selector = queue.spec.namespace_selector
    if selector is not None and not selector.match_labels and not selector.match_expressions:
        return True
    labels = objects.namespace_labels(namespace)
    return labels is not None and selectors.matches(selector, labels)
