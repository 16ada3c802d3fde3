"""When a pod group's Workload outlives its Pods.

Evicting a group deletes its Pods, and their owner may make new ones only once the old have gone. The Workload carries
the backoff, the retries, the run time and the deactivation over to them. It names no owners meanwhile, or Kubernetes
would collect it.
"""

from sluiceway.api import conditions, names, records, times
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.jobs import keys, plans

AWAIT_REPLACEMENTS_SECONDS = 600


def outlives_its_pods(workload: records.Workload, *, serving: bool) -> bool:
    if not workload.active:
        return True
    eviction = workload.is_true(conditions.EVICTED)
    if eviction is None:
        return False
    counts_retries = workload.status.requeue_state is not None or eviction.reason == "AdmissionCheck"
    return serving or counts_retries or workload.max_run_seconds is not None


def await_replacements(cluster: plans.Cluster, plan: plans.Plan, workload: records.Workload) -> bool:
    """For a Workload that has no Pod left. Says whether it stays."""
    if workload.owners or workload.deleting or names.IS_GROUP_WORKLOAD not in workload.annotations:
        return False
    serving = keys.GROUP_SERVING in workload.annotations
    if not outlives_its_pods(workload, serving=serving):
        return False
    for_good = serving and not workload.active
    has_waited = workload.is_true(conditions.AWAITING_REPLACEMENTS) is not None
    if has_waited and not for_good and plan.passed(cluster, _last_change(workload) + AWAIT_REPLACEMENTS_SECONDS):
        return False
    if keys.SUCCEEDED_PODS in workload.annotations:  # the next Pods may be a new run, none of which is surplus
        plan.patch_workload(workload, {"metadata": {"annotations": {keys.SUCCEEDED_PODS: None}}})
    plan.reports[workload.uid] = JobReport(stopped=True, ready=False, awaiting_replacements=True)
    return True


def _last_change(workload: records.Workload) -> float:
    backoff = workload.status.requeue_state
    backoff_end = times.seconds(backoff and backoff.requeue_at)
    return max(backoff_end, *map(conditions.since, workload.status.conditions))
