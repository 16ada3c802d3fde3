"""Holds, dependencies and sweeps in a snapshot. It keeps no owners, so a dependency there names the Workload."""

from collections.abc import Iterable

import msgspec

from sluiceway.api import dependencies, names, records
from sluiceway.jobs import objects
from sluiceway.jobs.objects import Object
from sluiceway.simulation import traces

WorkloadNames = dict[tuple[str, str], str]  # by a namespace, and a job such as job/prepare


def workload_names(workloads: Iterable[records.Workload]) -> WorkloadNames:
    in_order = sorted(workloads, key=lambda record: (record.created, record.arrival))
    return {(record.namespace, job): record.name for record in in_order for job in record.job_names}


def names_in(bodies: list[Object]) -> WorkloadNames:
    """Empty unless some Workload has a dependency."""
    workloads = [body for body in bodies if body["kind"] == "Workload"]
    if all(objects.annotations(body).keys().isdisjoint(dependencies.KEYS) for body in workloads):
        return {}
    return workload_names(map(records.workload, workloads))


def annotations(record: records.Workload, known: WorkloadNames) -> dict[str, str]:
    """The reason for a hold is a user's text, and is left out."""
    controls = record.controls
    if controls is None:
        return {}
    left_out = (*dependencies.KEYS, names.EARLIER_JOBS, names.HOLD, names.ADMIN_HOLD, names.REQUEUE)
    kept = {key: text for key, text in controls.written.items() if key not in left_out}
    kept |= {
        key: "true" for key, hold in ((names.HOLD, controls.hold), (names.ADMIN_HOLD, controls.admin_hold)) if hold
    }
    outcomes = {}
    for key, job, outcome in map(msgspec.structs.astuple, controls.after):
        name = f"workload/{known[record.namespace, job]}" if (record.namespace, job) in known else job
        kept[key] = f"{kept[key]},{name}" if key in kept else name
        outcomes[name] = outcome
    if recorded := dependencies.record(outcomes):
        kept[names.EARLIER_JOBS] = recorded
    return kept


def submitted(job: traces.Submission, record: records.Workload, replayed: WorkloadNames) -> traces.Submission:
    """A job that waited for what is not replayed, such as a hold, gets into its queue when it really did."""
    controls = record.controls
    if controls is None:
        return job
    named = ((dependency.key, replayed.get((record.namespace, dependency.job))) for dependency in controls.after)
    after = tuple((key, name) for key, name in named if name)
    is_followed = bool(after) and len(after) == len(controls.after)
    not_before = controls.not_before if is_followed or controls.requeue_after is not None else controls.in_line_since
    return job._replace(after=after, not_before=int(not_before), sweep=controls.sweep, sweep_limit=controls.sweep_limit)
