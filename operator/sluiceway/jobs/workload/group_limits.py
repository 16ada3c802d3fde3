"""The run-time limit of a pod group that holds quota.

A Pod can come with any label, and no policy is asked about that. So a longer limit counts only where the webhook has
allowed an edit of it, and has marked the Pod as extended in this very run.
"""

from collections.abc import Sequence

from sluiceway.api import conditions, names, records
from sluiceway.jobs import keys, objects
from sluiceway.jobs.objects import Object


def in_force(workload: records.Workload, members: Sequence[Object]) -> int | None:
    extended = [pod for pod in members if objects.annotations(pod).get(keys.EXTENDED_IN) == _run(workload)]
    return max(workload.max_run_seconds or 0, *map(asked_by, extended), 0) or None


def asked_by(pod: Object) -> int:
    """0 if it has no limit of its own."""
    text = objects.labels(pod).get(names.MAX_EXEC_TIME, "")
    return int(text) if text.isdecimal() else 0


def mark_extended(pod: Object, workload: records.Workload) -> None:
    objects.set_annotation(pod, keys.EXTENDED_IN, _run(workload))


def _run(workload: records.Workload) -> str:
    reserved = workload.is_true(conditions.QUOTA_RESERVED)
    return f"{workload.uid}/{reserved.last_transition_time if reserved else ''}"
