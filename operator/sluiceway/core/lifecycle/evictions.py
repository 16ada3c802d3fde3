"""Every reason for which a workload that holds quota must give it back. The first that applies is the one given."""

import math

from sluiceway.api import conditions, config, models, ready_timeouts, times
from sluiceway.core import admission_checks, pending_reasons, run_time
from sluiceway.core.lifecycle import outgrowing, status_draft
from sluiceway.core.lifecycle.status_draft import Draft
from sluiceway.core.pending import own_holds
from sluiceway.core.pending_reasons import Cause
from sluiceway.core.state.queues import ClusterQueueState, LocalQueueState
from sluiceway.core.state.workload_state import Preemption, WorkloadState

PODS_OUTGREW_QUOTA = "PodsOutgrewQuota"
_PREEMPTIONS_KEPT = 5
NODE_FAILURES = "NodeFailures"


def apply(
    draft: Draft,
    workload: WorkloadState,
    queue: ClusterQueueState,
    local: LocalQueueState,
    settings: config.Configuration,
) -> None:
    admitted, states = draft.is_true(conditions.ADMITTED), draft.status.admission_checks
    if draft.is_true(conditions.OUT_OF_TIME):  # an admin has let it run again
        draft.update(conditions=conditions.without(draft.status.conditions, conditions.OUT_OF_TIME))
    if workload.preemption:
        draft.evict("Preempted", workload.preemption.message)
        draft.put(conditions.PREEMPTED, True, workload.preemption.reason, workload.preemption.message)
        _remember(draft, workload.preemption)
    elif on_request := own_holds.eviction(draft.record, draft.now):
        draft.evict(*on_request)
    elif retrying := admission_checks.having(states, "Retry"):
        if retry_at := admission_checks.retry_at(states):
            _back_off_until(draft, retry_at, draft.status.requeue_state.count if draft.status.requeue_state else None)
        draft.evict("AdmissionCheck", f"An admission check asked for a retry: {admission_checks.describe(retrying)}")
    elif template := workload.outgrown_template:
        draft.evict(PODS_OUTGREW_QUOTA, f"ResourceClaimTemplate {template} was replaced by one that claims more")
    elif by_rule := next(filter(None, (rule.evicts(workload, draft.now) for rule in queue.rules)), None):
        draft.evict(*by_rule)
        if by_rule[0] == conditions.PREEMPTED:  # which also bounds the time that its Pods take to stop
            draft.put(conditions.PREEMPTED, True, Cause.RESERVATION.value, by_rule[1])
    elif not admitted:
        if not draft.status.cluster_name:
            _release_if_stopped(draft, queue, local)
    elif local.model and local.model.spec.stop_policy == "HoldAndDrain":
        draft.evict("LocalQueueStopped", f"LocalQueue {local.name} is stopped and drained")
    elif queue.spec.stop_policy == "HoldAndDrain":
        draft.evict("ClusterQueueStopped", f"ClusterQueue {queue.name} is stopped and drained")
    elif workload.second_pass and workload.second_pass.eviction:
        draft.evict(NODE_FAILURES, workload.second_pass.eviction)
    elif _outgrown(draft, workload, queue):
        draft.evict(PODS_OUTGREW_QUOTA, "Its pods request more than their templates did, and more than it can be given")
    elif not _out_of_time(draft, admitted, queue) and settings.wait_for_pods_ready:
        _evict_if_unready(draft, admitted, settings.wait_for_pods_ready)


def _remember(draft: Draft, preemption: Preemption) -> None:
    """In the eviction's own write. The conditions tell only of the latest, and lose its time at the next admission."""
    latest = models.PastPreemption(
        time=times.stamp(draft.now),
        reason=preemption.reason,
        uid=preemption.by_uid,
        name=preemption.by_name,
        cluster_queue=preemption.by_queue,
        priority=preemption.by_priority,
    )
    draft.update(preemptions=(*draft.status.preemptions, latest)[-_PREEMPTIONS_KEPT:])


def _release_if_stopped(draft: Draft, queue: ClusterQueueState, local: LocalQueueState) -> None:
    """Nothing has started on a mere reservation, so it needs no hand-shake."""
    if local.stop_policy != "None":
        draft.release(pending_reasons.SUSPENDED, f"LocalQueue {local.name} is stopped or gone", Cause.QUEUE_INACTIVE)
    elif queue.model is None or queue.model.metadata.deletion_timestamp or queue.spec.stop_policy != "None":
        draft.release(pending_reasons.SUSPENDED, f"ClusterQueue {queue.name} is stopped or gone", Cause.QUEUE_INACTIVE)


def _outgrown(draft: Draft, workload: WorkloadState, queue: ClusterQueueState) -> bool:
    if not outgrowing.lacks_room(workload, queue, draft.now):
        return False
    moment = outgrowing.evict_at(workload, draft.now)
    return moment < math.inf and draft.passed(moment)


def _out_of_time(draft: Draft, admitted: models.Condition, queue: ClusterQueueState) -> bool:
    limit = run_time.limit_of(queue, draft.record)
    if limit is None or not draft.passed(conditions.since(admitted) + run_time.left(queue, draft.record)):
        return False
    declared = draft.record.max_run_seconds
    if run_time.left_of_own(draft.record) <= run_time.left(queue, draft.record):
        limit = declared
    message = f"The workload reached its run-time limit of {limit} s"
    if limit != declared:
        message += f", which QueuePolicy {queue.policy.name} sets"
        draft.put(conditions.OUT_OF_TIME, True, "QueuePolicy", message)
    draft.deactivate(status_draft.MAX_RUN_EXCEEDED, message)
    draft.update(accumulated_past_execution_time_seconds=None)
    return True


def _evict_if_unready(draft: Draft, admitted: models.Condition, waiting: config.WaitForPodsReady) -> None:
    ready = draft.condition(conditions.PODS_READY)
    if (ready and ready.status == "True") or draft.status.cluster_name:  # a worker times its own Pods
        return
    to_start, to_recover = ready_timeouts.of(draft.record, waiting)
    if ready and ready.reason == "WaitForRecovery":
        cause, since, timeout = ready.reason, ready, to_recover
    else:
        cause, since, timeout = "WaitForStart", admitted, to_start
    if timeout == math.inf or not draft.passed(conditions.since(since) + timeout):
        return
    strategy, requeues = waiting.requeuing_strategy, draft.status.requeue_state
    count = models.one_more(requeues.count if requeues else None)
    message = f"The pods were not all ready within {timeout:g} s"
    if strategy.backoff_limit_count is not None and count > strategy.backoff_limit_count:
        draft.deactivate("RequeuingLimitExceeded", f"{message}, and the workload may not be queued again")
        return
    delay = min(strategy.backoff_base_seconds * 2 ** min(count - 1, 32), strategy.backoff_max_seconds)
    _back_off_until(draft, draft.now + delay, count)
    draft.evict("PodsReadyTimeout", message, cause)


def _back_off_until(draft: Draft, moment: float, count: int | None) -> None:
    draft.update(requeue_state=models.RequeueState(count=count, requeue_at=times.stamp(moment)))
