"""A job that has finished or is being deleted. Its Workload finishes once its Pods are gone.

Pods that a finished job keeps may be wanted, so they stay, charged, until the Workload is evicted.
"""

from sluiceway.api import conditions, names, records
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.jobs import objects, plans
from sluiceway.jobs.kinds.kind import Kind
from sluiceway.jobs.objects import Object
from sluiceway.jobs.planners import ownership
from sluiceway.jobs.pods import stopping
from sluiceway.jobs.workload import workloads


def wind_up(cluster: plans.Cluster, plan: plans.Plan, kind: Kind, job: Object, workload: records.Workload) -> None:
    outcome = kind.outcome(job)
    if workload.is_true(conditions.FINISHED) or stopping.gone(
        cluster,
        plan,
        workload,
        acknowledged=outcome is not None,
        abandoned=objects.deleting(job) or not workloads.entitled(workload),
        vouched_for=kind.vouches_for_pods(job),
    ):
        if outcome and cluster.settings.keeps_history and not workload.is_true(conditions.FINISHED):
            # Also for a Workload that is being deleted, or the history could not say how the job ended.
            plan.reports[workload.uid] = JobReport(finished=outcome, stopped=True)
        else:
            finish(plan, workload, outcome or ownership.JOB_DELETED)
        return
    spare: dict[str, int] = {}
    if stopping.out_of_patience(cluster, plan, workload):
        if names.JOB_ENDED not in workload.annotations:  # for `explain`, which reads no jobs
            plan.patch_workload(workload, {"metadata": {"annotations": {names.JOB_ENDED: "true"}}})
        if outcome and (alive := [pod for pod in cluster.pods_of(workload) if not pod.deleting]):
            plan.warn(job, "PodsLeftRunning", "The job has ended, and holds quota while its Pods run")
            # A child would replace a Pod that fails, and the finished job itself will not.
            if all(pod.owner and pod.owner.uid == job["metadata"]["uid"] for pod in alive):
                spare = stopping.spare(cluster, plan, workload, {each.name: 0 for each in workload.pod_sets})
    plan.reports[workload.uid] = JobReport(reclaimable=spare)


def finish(plan: plans.Plan, workload: records.Workload, outcome: tuple[str, str]) -> None:
    """Nothing may be running on its quota."""
    if workload.deleting:
        plan.release_workload(workload)
    elif not workload.is_true(conditions.FINISHED):
        plan.reports[workload.uid] = JobReport(finished=outcome, stopped=True)
