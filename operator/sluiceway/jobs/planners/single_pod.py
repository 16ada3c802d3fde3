"""The life of a Pod that is queued on its own, as those of a Deployment are. Stopping one means deleting it."""

import functools

from sluiceway.api import conditions, records, resources
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.jobs import objects, plans, templates
from sluiceway.jobs.objects import Object
from sluiceway.jobs.planners import ownership
from sluiceway.jobs.pods import pods, ungating
from sluiceway.jobs.workload import job_controls, workloads

_report = functools.partial(JobReport, ready=False)


def plan(cluster: plans.Cluster, pod: Object) -> plans.Plan:
    result = plans.Plan()
    workload = ownership.own_workload(cluster, result, pod)
    with result.explaining(pod):
        if not pods.alive(pod):
            _see_off(cluster, result, pod, workload)
        elif workload is None:
            if pods.stop_all(cluster, result, [pod], None):
                ownership.acquire(cluster, result, resources.PODS, _request(pod))
        elif workload.is_true(conditions.FINISHED):
            pods.free(result, pod)
        elif workload.deleting and _resized_while_gated(pod, workload):
            if pods.stop_all(cluster, result, [pod], workload):  # it then queues again, at its new size
                result.release_workload(workload)
        elif workload.deleting:
            pods.evict(cluster, result, pod, workload)
        else:
            _follow(cluster, result, pod, workload)
    return result


def _request(pod: Object) -> workloads.Request:
    return workloads.Request(pod, [pods.slot(pod, "main", 1)])


def _resized_while_gated(pod: Object, workload: records.Workload) -> bool:
    return pods.gated(pod) and not ownership.prebuilt(pod) and not workloads.covers(workload, _request(pod))


def _see_off(cluster: plans.Cluster, result: plans.Plan, pod: Object, workload: records.Workload | None) -> None:
    """The Pod will never run again, so its Workload must not go back to the queue."""
    unfinished = workload and not workload.is_true(conditions.FINISHED)
    # Only an outcome that is yet to be recorded needs the Pod to stay.
    if objects.deleting(pod) or not unfinished:
        pods.free(result, pod)
    if not (workload and unfinished):
        return
    if pods.occupying(cluster, result, pod):
        result.reports[workload.uid] = _report(stopped=False)
    elif workload.deleting or objects.deleting(pod):
        result.drop_workload(workload)
    else:
        outcome = pods.phase(pod), str(pod["status"].get("message", ""))
        result.reports[workload.uid] = _report(finished=outcome, stopped=True)


def _follow(cluster: plans.Cluster, result: plans.Plan, pod: Object, workload: records.Workload) -> None:
    request, gated = _request(pod), pods.gated(pod)
    job_controls.follow(cluster, result, workload, [pod], unstarted=gated and not workload.status.cluster_name)
    prebuilt, reserved = ownership.prebuilt(pod), workload.is_true(conditions.QUOTA_RESERVED)
    if prebuilt and len(workload.pod_sets) == 1:
        request.slots[0].name = workload.pod_sets[0].name
    fits = not gated or workloads.covers(workload, request)  # resizing a running Pod is no reason to delete it
    if prebuilt and gated and not (fits and workloads.places_as_asked(workload, request)):
        outcome = "OutOfSync", "The prebuilt Workload does not match its Pod"
        result.reports[workload.uid] = _report(finished=outcome, stopped=True)
        return
    if not fits and reserved:
        result.discard_workload(workload, pod, "it no longer matches the Pod")
        return

    if (gated or pods.half_started(pod)) and fits and cluster.may_start(workload.uid):
        # Even to a node that has failed: a single Pod gets no other, and is failed once it is seen stranded.
        destinations = ungating.of_queued_pods(cluster, workload, name := request.slots[0].name, [pod])
        try:
            pods.start(cluster, result, pod, workload, name, destinations.get(pod["metadata"]["uid"], {}))
        except templates.Clash as clash:
            result.reports[workload.uid] = _report(finished=("FailedToStart", f"The Pod's {clash}"), stopped=True)
            return
        result.reports[workload.uid] = _report(stopped=False, ready=pods.ready(pod))  # as its worker may report
    elif not gated and workloads.entitled(workload):
        result.reports[workload.uid] = _report(stopped=False, ready=pods.ready(pod))
    else:
        stopped = pods.stop_all(cluster, result, [pod], workload)
        result.reports[workload.uid] = _report(stopped=stopped, restartable=gated)
    result.patch_workload(workload, workloads.edits(cluster, workload, request, pod_sets=gated and not prebuilt), pod)
