"""A job's holds, dependencies and sweep, on their way to its Workload."""

from collections.abc import Sequence

from sluiceway.api import conditions, controls, dependencies, names, records, resources, times
from sluiceway.core.pending_reasons import Cause
from sluiceway.jobs import objects, plans
from sluiceway.jobs.objects import Object


def declared(speakers: Sequence[Object]) -> dict[str, str]:
    """Any Pod of a group can speak for it. Where several do, the first counts."""
    found: dict[str, str] = {}
    for body in reversed(speakers):
        if sweep := objects.labels(body).get(names.SWEEP):
            found[names.SWEEP] = sweep
        annotations = objects.annotations(body)
        if not controls.KEYS.isdisjoint(annotations):
            found |= {key: annotations[key] for key in controls.ON_JOBS if annotations.get(key)}
    return found


def disputed(members: Sequence[Object]) -> str:
    """A key for which the Pods of a group name different jobs or times, if there is one."""
    for key in controls.BEFORE_THE_START:
        if len({objects.annotations(pod).get(key) or None for pod in members} - {None}) > 1:
            return key
    return ""


def follow(
    cluster: plans.Cluster,
    plan: plans.Plan,
    workload: records.Workload,
    speakers: Sequence[Object],
    *,
    unstarted: bool = False,
) -> None:
    """Call before anything that can fail, so that no mistake in a job keeps a hold from its Workload."""
    is_a_copy = names.MULTIKUEUE_ORIGIN in workload.labels
    if not is_a_copy and (patch := changes(workload, speakers, cluster.now, unstarted=unstarted)):
        plan.patch_workload(workload, {"metadata": {"annotations": patch}})


def changes(
    workload: records.Workload, speakers: Sequence[Object], now: float, *, unstarted: bool
) -> dict[str, str | None]:
    """The merge patch of the Workload's annotations. `unstarted` is for a job that is known to have no Pod running."""
    said = declared(speakers)
    if not (said or workload.controls):
        return {}
    wanted = {key: said.get(key) for key in controls.ON_JOBS}
    wanted[names.EARLIER_JOBS] = _outcomes(workload, said)
    if workload.is_true(conditions.ADMITTED) and not unstarted:  # Kueue may have started it, heedless of these
        for key in said.keys() & controls.BEFORE_THE_START:
            del wanted[key]
    patch = controls.changes(workload.controls, wanted, now)
    if patch.get(names.REQUEUE) and workload.is_true(conditions.QUOTA_RESERVED):
        patch[names.ELIGIBLE_AT] = times.stamp(now)
        if not workload.is_true(conditions.EVICTED):
            patch[names.REQUEUE_AFTER] = str(workload.evictions)
    return patch


def put_off_starts(plan: plans.Plan) -> None:
    """Nothing starts on an admission that was made before the Workload said what the job now says."""
    to_workloads = (write for write in plan.writes if write.resource == resources.WORKLOADS)
    behind = {write.uid for write in to_workloads if not controls.KEYS.isdisjoint(objects.annotations(write.body))}
    if behind:
        plan.writes = [write for write in plan.writes if not (write.starts and write.starts.uid in behind)]


def dead_end(workload: records.Workload) -> str:
    """Why its dependencies can never be met, if its status says so."""
    reserved = workload.condition(conditions.QUOTA_RESERVED) if workload.controls else None
    return reserved.message if reserved and workload.status.pending_cause == Cause.DEPENDENCY_NEVER_MET else ""


def _outcomes(workload: records.Workload, said: dict[str, str]) -> str | None:
    """The Pods that replace those of a group do not know how the earlier jobs ended, and its Workload does."""
    outcomes: dict[str, dependencies.Outcome | None] = dict(dependencies.recorded(said))
    if workload.controls and not said.keys().isdisjoint(dependencies.KEYS):
        outcomes |= {dependency.job: dependency.outcome for dependency in workload.controls.after if dependency.is_met}
    return dependencies.record(outcomes)
