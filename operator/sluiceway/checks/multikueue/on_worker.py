"""The next requests to one worker, for one Workload of the manager."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from sluiceway.api import (
    conditions,
    grace_periods,
    merge_patches,
    names,
    preemption_gates,
    records,
    resources,
    slices,
    times,
)
from sluiceway.checks.multikueue import copies, dispatchers, preemption_turns, workers
from sluiceway.checks.multikueue.dispatch import Dispatch
from sluiceway.jobs import keys, objects
from sluiceway.jobs.objects import Object
from sluiceway.jobs.workload import resuming

_SECONDS_TO_STOP_A_JOB = 30


class Deletion(NamedTuple):
    resource: resources.Resource
    name: str
    uid: str
    propagation: str = "Background"


class JobEdit(NamedTuple):
    resource: resources.Resource
    name: str
    patch: Object


@dataclass(slots=True)
class Plan:
    deletions: list[Deletion] = field(default_factory=list)
    creations: list[tuple[resources.Resource, Object]] = field(default_factory=list)
    copy_changes: Object = field(default_factory=dict)
    extension: Object = field(default_factory=dict)
    """Another patch of the copy, since the worker may refuse this one."""
    gate_opening: Object = field(default_factory=dict)
    """A patch of the copy's status."""
    job_edits: list[JobEdit] = field(default_factory=list)
    to_confirm: list[tuple[resources.Resource, str]] = field(default_factory=list)
    """Read directly, in this order. If the first, which is the copy, is gone, that goes into `confirmed_absent`."""
    wake_at: float = 0.0


def plan(dispatch: Dispatch | None, worker: workers.Worker, key: str) -> Plan:
    """`dispatch` is None if the manager has no such Workload."""
    result, stored = Plan(), worker.contents.copies.get(key)
    chosen = dispatch is not None and dispatch.workload.status.cluster_name == worker.name
    if dispatch and dispatch.is_handing_over_on(worker) and worker.contents.holds(key):
        return result
    if dispatch and chosen and dispatch.wants_to_run:
        _run(result, dispatch, worker)
    elif dispatch and _is_nominated(dispatch, worker) and not _has_leftovers(dispatch, worker):
        if stored is None:
            copy = copies.of(dispatch.workload, _origin(dispatch), gated=preemption_turns.are_taken(dispatch))
            result.creations.append((resources.WORKLOADS, copy))
        else:
            _follow_edits(result, dispatch.workload, stored)
            _follow_shrinking(result, dispatch.workload, stored)
            _let_preempt(result, dispatch, worker, stored)
    elif not (dispatch and stored and _worker_stops_it(result, dispatch, worker, stored)):
        ended = dispatch is not None and dispatch.workload.is_true(conditions.FINISHED) is not None
        result.deletions = [_deletion(job, ended=ended) for job in _standing(worker, key)]
        if stored and not stored.deleting:
            result.deletions.append(Deletion(resources.WORKLOADS, stored.name, stored.uid))
    unconfirmed = (stored is None or stored.deleting) and key not in worker.contents.confirmed_absent
    if dispatch and chosen and unconfirmed and not dispatch.workload.is_true(conditions.FINISHED):
        result.to_confirm = [(resources.WORKLOADS, dispatch.workload.name)]
        if dispatch.job and dispatch.job.resource in worker.kinds:
            result.to_confirm += [(dispatch.job.resource, owner.name) for owner in dispatch.workload.owners]
    return result


def _run(result: Plan, dispatch: Dispatch, worker: workers.Worker) -> None:
    job, workload, copy = dispatch.job, dispatch.workload, dispatch.copy_on(worker)
    assert job
    for remote in _standing(worker, dispatch.key):
        if not (dispatch.is_current(objects.annotations(remote.body)) and job.original(remote.body)):
            result.deletions.append(_deletion(remote))
    if copy is None or not copies.admitted(copy):
        return
    _follow_edits(result, workload, copy)
    if workload.is_true(conditions.ADMITTED):  # until then a slice can be withdrawn
        _edit_jobs(result, dispatch, worker)
    # A job that is missing after either has been deleted by somebody.
    adopted = bool(copy.owners) or slices.inherits(workload)
    if (job.replaces_lost_objects or not adopted) and not _rival_copies(dispatch, worker):
        bodies = job.to_create(workload, _origin(dispatch), dispatch.jobs_on(worker))
        result.creations = [(job.resource, body) for body in bodies]


def _edit_jobs(result: Plan, dispatch: Dispatch, worker: workers.Worker) -> None:
    """An elastic job is given its size at once. The worker's gate keeps its Pods within the slice that is admitted."""
    assert dispatch.job
    marks = copies.marks_on_its_job(dispatch.workload)
    own = [job for job in _standing(worker, dispatch.key) if dispatch.is_current(objects.annotations(job.body))]
    inherited = dispatch.inherited_jobs_on(worker) if slices.inherits(dispatch.workload) else []
    for job in (*own, *inherited):
        edited = dispatch.job.with_edits(job.body, dispatch.workload)
        if job in inherited:
            edited = objects.copy(edited)
            objects.put(edited, ("metadata", "annotations"), objects.annotations(edited) | marks)
            objects.set_label(edited, keys.PREBUILT_WORKLOAD, None)  # where Kueue may have put it
        if edited != job.body and not objects.deleting(job.body):
            patch = merge_patches.between(job.body, edited)
            objects.put(patch, ("metadata", "resourceVersion"), job.body["metadata"]["resourceVersion"])
            result.job_edits.append(JobEdit(job.resource, job.body["metadata"]["name"], patch))


def _let_preempt(result: Plan, dispatch: Dispatch, worker: workers.Worker, copy: records.Workload) -> None:
    moment = preemption_turns.starts_at(dispatch, worker)
    if moment <= dispatch.now:
        gates = preemption_gates.with_open(copy.status.preemption_gates, preemption_gates.OF_MULTIKUEUE, dispatch.now)
        result.gate_opening = {"metadata": {"uid": copy.uid}, "status": {"preemptionGates": msgspec.to_builtins(gates)}}
    elif moment < math.inf:
        result.wake_at = moment


def _follow_shrinking(result: Plan, workload: records.Workload, copy: records.Workload) -> None:
    """An elastic job may come to want less while it waits."""
    if not slices.is_slice(workload):
        return
    held = slices.held_counts(workload)
    if any(pod_set.count > held.get(pod_set.name, pod_set.count) for pod_set in copy.pod_sets):
        objects.put(result.copy_changes, ("metadata", "uid"), copy.uid)
        objects.put(result.copy_changes, ("spec", "podSets"), copies.pod_sets(workload))


def _worker_stops_it(result: Plan, dispatch: Dispatch, worker: workers.Worker, copy: records.Workload) -> bool:
    """Deleting a preempted job would give its Pods their whole grace period, which nothing could then shorten.

    So its copy is told the deadline and goes first, and the worker's operator gets a moment to stop the job.
    """
    stop_within = dispatch.settings.sluiceway.preempted_pods_stop_within
    preempted = dispatch.workload.is_true(conditions.PREEMPTED)
    if not (preempted and _standing(worker, dispatch.key) and grace_periods.longest(copy) > stop_within):
        return False
    since = conditions.since(preempted)
    if dispatch.now >= since + _SECONDS_TO_STOP_A_JOB:
        return False
    result.wake_at = since + _SECONDS_TO_STOP_A_JOB
    stop_by = times.stamp(since + stop_within)
    if copy.annotations.get(grace_periods.STOP_BY) != stop_by:
        result.copy_changes = {"metadata": {"uid": copy.uid, "annotations": {grace_periods.STOP_BY: stop_by}}}
    elif not copy.deleting:
        result.deletions.append(Deletion(resources.WORKLOADS, copy.name, copy.uid))
    return True


def _rival_copies(dispatch: Dispatch, chosen: workers.Worker) -> bool:
    """An earlier attempt's request to create the job could yet arrive there, and would find a copy to run on."""
    if dispatch.workload.status.scheduling_stats is None:
        return False
    rivals = (worker.contents.copies.get(dispatch.key) for worker in dispatch.others if worker is not chosen)
    return any(copy and not copy.deleting for copy in rivals)


def _is_nominated(dispatch: Dispatch, worker: workers.Worker) -> bool:
    nominated = worker.name in dispatch.workload.status.nominated_cluster_names
    usable = worker.name in (dispatch.clusters or ()) and not dispatchers.obstacle(dispatch, worker)
    return nominated and usable and dispatch.seeks_worker


def _has_leftovers(dispatch: Dispatch, worker: workers.Worker) -> bool:
    """Kueue creates the job before it records the worker, so a job that has an admitted copy may stay."""
    copy, jobs = dispatch.copy_on(worker), dispatch.jobs_on(worker)
    if copy is None:
        return worker.contents.holds(dispatch.key)
    if jobs:
        return not copies.admitted(copy) or len(dispatch.current_jobs_on(worker)) < len(jobs)
    return copies.ended(copy)


def _follow_edits(result: Plan, workload: records.Workload, copy: records.Workload) -> None:
    if (copy.priority, copy.priority_class) != (workload.priority, workload.priority_class):
        result.copy_changes = {"metadata": {"uid": copy.uid}, "spec": copies.priority(workload)}
    if (workload.max_run_seconds or 0) > (copy.max_run_seconds or 0):
        spec = {"maximumExecutionTimeSeconds": workload.max_run_seconds}
        result.extension = {"metadata": {"uid": copy.uid}, "spec": spec}
    annotations = resuming.changes(copy, copies.resumption(workload))
    if copy.allowed_run_seconds != workload.allowed_run_seconds:
        annotations[names.ALLOWED_RUN] = copies.allowance(workload).get(names.ALLOWED_RUN)
    if annotations:
        result.copy_changes["metadata"] = {"uid": copy.uid, "annotations": annotations}


def _standing(worker: workers.Worker, key: str) -> list[workers.RemoteJob]:
    return [each for each in worker.contents.jobs.get(key, {}).values() if not objects.deleting(each.body)]


def _deletion(job: workers.RemoteJob, *, ended: bool = False) -> Deletion:
    """A job that is deleted in the foreground stays until its Pods are gone, which is how the manager knows."""
    metadata, has_pods = job.body["metadata"], job.resource != resources.PODS and not ended
    return Deletion(job.resource, metadata["name"], metadata["uid"], "Foreground" if has_pods else "Background")


def _origin(dispatch: Dispatch) -> str:
    return dispatch.settings.multi_kueue.origin
