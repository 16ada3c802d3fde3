"""Workloads that hold quota only because their Pods have not stopped yet."""

from collections.abc import Iterable

from sluiceway.api import conditions, names, records
from sluiceway.core import view
from sluiceway.insight import situation
from sluiceway.insight.text import naming


def why(workload: records.Workload) -> str:
    """Empty for a workload that is to go on running."""
    if workload.is_true(conditions.EVICTED):
        return "evicted"
    if workload.deleting or (names.JOB_UID in workload.labels and not workload.owners):
        return "deleted"
    return "its job has ended" if names.JOB_ENDED in workload.annotations else ""


def notes(seen: situation.Situation, holders: Iterable[view.WorkloadState]) -> list[str]:
    stopping = (each for each in holders if not each.assumed and why(each.record))
    whose = naming.several(seen, stopping, name=lambda record: f"{record.key} ({why(record)})")
    return [f"Quota that it needs is held until the Pods of {whose} have stopped."] if whose else []
