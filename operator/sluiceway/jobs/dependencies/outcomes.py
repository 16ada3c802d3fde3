"""How a job has ended, for those that wait for it."""

import math
from collections.abc import Sequence

from sluiceway.api import conditions, names, records, slices, times
from sluiceway.api.dependencies import Outcome
from sluiceway.core.state import phases
from sluiceway.jobs import objects, settings
from sluiceway.jobs.objects import Object
from sluiceway.jobs.pods import pods
from sluiceway.jobs.workload import late_ends

CLOCK_SLACK_SECONDS = 5  # the API server dates a deletion, and a controller or a kubelet an end


def of_workload(workload: records.Workload) -> Outcome | None:
    """None for one that has not ended, and for a slice that another has replaced."""
    if finished := workload.is_true(conditions.FINISHED):
        if phases.has_succeeded(workload):
            return Outcome.SUCCEEDED
        if finished.reason == slices.REPLACED:
            return None
        return Outcome.DELETED if finished.reason == "OwnerNotFound" else Outcome.FAILED
    if phases.deactivation_cause(workload) and not workload.is_true(conditions.QUOTA_RESERVED):
        return Outcome.FAILED
    return Outcome.DELETED if workload.deleting and names.IN_USE_FINALIZER not in workload.finalizers else None


def of_job(
    chosen: settings.Settings, job: Object, workloads: Sequence[records.Workload], *, cancelled: bool
) -> Outcome | None:
    """A cancelled job has ended once it has given its quota back, however its Pods exited."""
    uid = job["metadata"]["uid"]
    # The Workload of a pod group or a StatefulSet is not wound up while the object is kept.
    own = [workload for workload in workloads if any(owner.controller for owner in workload.owners if owner.uid == uid)]
    if cancelled:
        return None if any(map(_holds_quota, own)) else Outcome.DELETED
    return _stated(chosen, job) or of_workloads(own)


def of_workloads(workloads: Sequence[records.Workload]) -> Outcome | None:
    """Of one job. A Workload that is being deleted says nothing, since the job may get another."""
    telling = (workload for workload in workloads if not (_is_replaced(workload) or _is_discarded(workload)))
    found = set(map(of_workload, telling))
    return found.pop() if len(found) == 1 else None


def was_cancelled(chosen: settings.Settings, job: Object) -> bool:
    """Whether it was deleted before it ended. Remember a yes: its Pods may yet exit 0 when they are told to stop."""
    if not objects.deleting(job):
        return False
    if _stated(chosen, job) is None:
        return True
    return max(late_ends.ends(chosen, [job]), default=0.0) > deleted_at(job) + CLOCK_SLACK_SECONDS


def deleted_at(job: Object) -> float:
    metadata = job["metadata"]
    if not objects.deleting(job):
        return math.inf
    return times.seconds(metadata["deletionTimestamp"]) - int(metadata.get("deletionGracePeriodSeconds") or 0)


def _stated(chosen: settings.Settings, job: Object) -> Outcome | None:
    if kind := chosen.kinds.get(settings.group_kind(job)):
        outcome = kind.outcome(job)
        return Outcome(outcome[0]) if outcome else None
    if job["kind"] != "Pod" or not pods.ended(job):
        return None
    return Outcome.FAILED if pods.evicted(job) else Outcome(pods.phase(job))


def _holds_quota(workload: records.Workload) -> bool:
    return bool(workload.is_true(conditions.QUOTA_RESERVED)) and of_workload(workload) is None


def _is_replaced(workload: records.Workload) -> bool:
    finished = workload.is_true(conditions.FINISHED)
    return finished is not None and finished.reason == slices.REPLACED


def _is_discarded(workload: records.Workload) -> bool:
    return workload.deleting and not workload.is_true(conditions.FINISHED)
