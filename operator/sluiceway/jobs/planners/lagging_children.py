"""Starting and stopping a job's child when the job's own controller does not, as a TrainJob's JobSet may need."""

import contextlib

from sluiceway.api import conditions, records
from sluiceway.jobs import objects, plans
from sluiceway.jobs.kinds.kind import Kind
from sluiceway.jobs.objects import Object

START_PATIENCE_SECONDS = 10.0


def bring_along(
    cluster: plans.Cluster, plan: plans.Plan, kind: Kind, job: Object, workload: records.Workload | None
) -> None:
    """A stop is passed on at once. A start is left to the controller at first, since it may bring more than we know."""
    if kind.makes is None or kind.outcome(job) or objects.deleting(job):
        return
    with contextlib.suppress(objects.Absent):  # the job's planner says what is missing
        lagging = kind.lagging_child(job)
        if lagging and (kind.suspended(job) or _start_is_overdue(cluster, plan, workload)):
            plan.patch(kind.makes, *lagging)


def _start_is_overdue(cluster: plans.Cluster, plan: plans.Plan, workload: records.Workload | None) -> bool:
    if workload is None or not cluster.may_start(workload.uid):
        return False
    admitted = workload.is_true(conditions.ADMITTED)
    return admitted is not None and plan.passed(cluster, conditions.since(admitted) + START_PATIENCE_SECONDS)
