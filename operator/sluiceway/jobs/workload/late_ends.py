"""A job that ended while no operator ran kept its quota until now. The ledger must charge it only until it ended."""

from collections.abc import Iterable, Iterator

from sluiceway.api import conditions, names, records, times
from sluiceway.jobs import objects, plans, settings
from sluiceway.jobs.objects import Object

LATE_SECONDS = 30  # any less is not worth a write

_END_FIELDS = ("completionTime", "endTime", "terminationTime")


def note(
    cluster: plans.Cluster, plan: plans.Plan, workload: records.Workload, bodies: Iterable[Object], led_since: float
) -> None:
    """For a plan that finishes the Workload: write down the time first. `bodies` are its job, or its Pods."""
    if not workload.is_true(conditions.ADMITTED):
        return
    if names.JOB_ENDED_AT in workload.annotations or names.JOB_ENDED in workload.annotations:
        return  # with the second, its Pods were seen to run on
    ended_at = max(ends(cluster.settings, bodies), default=cluster.now)
    if ended_at < led_since - LATE_SECONDS:
        del plan.reports[workload.uid]
        plan.patch_workload(workload, {"metadata": {"annotations": {names.JOB_ENDED_AT: times.stamp(ended_at)}}})


def ends(chosen: settings.Settings, bodies: Iterable[Object]) -> Iterator[float]:
    for body in bodies:
        kind = chosen.kinds.get(settings.group_kind(body))
        if kind is None:
            found = objects.expand(body, ("status", "containerStatuses", "*", "state", "terminated", "finishedAt"))
            stamps = [stamp for _, stamp in found]
        elif kind.outcome(body):
            final = (objects.condition(body, test.condition) for test in kind.described.finished if test.condition)
            stamps = [objects.get(condition, ("lastTransitionTime",)) for condition in final]
            stamps += (objects.get(body, ("status", field)) for field in _END_FIELDS)
        else:
            continue
        yield from filter(None, map(_seconds, stamps))


def _seconds(stamp: object) -> float:
    try:
        return times.seconds(stamp) if isinstance(stamp, str) else 0.0
    except ValueError:  # the status of an administrator's own kind can hold anything
        return 0.0
