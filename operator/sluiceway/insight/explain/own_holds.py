"""What a job's own annotations keep it waiting for, and how that can be changed."""

from collections.abc import Iterator

from sluiceway.api import dependencies, names
from sluiceway.api.dependencies import Outcome
from sluiceway.core import view
from sluiceway.insight import situation
from sluiceway.insight.explain import lookup
from sluiceway.insight.reports import rows
from sluiceway.insight.shapes import Action, Remedy
from sluiceway.insight.text import naming, words
from sluiceway.jobs import objects
from sluiceway.jobs.dependencies import outcomes
from sluiceway.jobs.objects import Object

_SHOWN = 5  # of the jobs that it waits for


def notes(seen: situation.Situation, entry: view.WorkloadState) -> list[str]:
    controls = entry.record.controls
    if controls is None or (entry.counted and entry.counted.finished):
        return []
    found = []
    for dependency in controls.unmet[:_SHOWN]:
        for earlier in lookup.find(seen, entry.record.namespace, *dependency.job.split("/"))[:1]:
            state, _, reason = rows.verdict(seen, earlier)
            found.append(f"{dependency.job} is in the state {state}. {reason.removesuffix('.')}.")
    sweep = seen.decided.sweeps.of(entry)
    if sweep and sweep.limit:
        counts = f"{len(sweep.running)} running and {len(sweep.waiting.ascending)} waiting"
        found.append(f"Sweep {controls.sweep} has {counts}, and a limit of {sweep.limit} at a time.")
    if controls.allowed_run_seconds:
        found.append(
            f"An admin lets it run for {words.duration(controls.allowed_run_seconds)}, whatever a policy says."
        )
    return found


def remedies(seen: situation.Situation, entry: view.WorkloadState, cause: view.Cause | None) -> Iterator[Remedy]:
    record = entry.record
    controls = record.controls
    if controls is None:
        return
    target = f"-n {record.namespace} {naming.target(record)}"
    match cause:
        case view.Cause.HELD:
            who = "An admin can run" if controls.admin_hold else "Run"
            yield Remedy(Action.FIX, f"{who}: sluiceway release {target}")
        case view.Cause.NOT_BEFORE:
            yield Remedy(Action.WAIT, f"Wait for {words.duration(controls.not_before - seen.now)}.")
            yield Remedy(Action.FIX, f"To start sooner, run: kubectl annotate {target} {names.NOT_BEFORE}-")
        case view.Cause.SWEEP_LIMIT:
            yield Remedy(Action.WAIT, f"Wait for jobs of sweep {controls.sweep} to end.")
            yield Remedy(Action.FIX, f"Raise {names.SWEEP_LIMIT} on all its jobs, since the lowest counts.")
        case view.Cause.DEPENDENCY | view.Cause.DEPENDENCY_NEVER_MET:
            yield from _for_dependencies(seen, entry, controls.unmet, cause)


def record_outcomes(seen: situation.Situation, workload: Object) -> None:
    """For a Workload that is only proposed, what the operator would write on its job."""
    annotations = objects.annotations(workload)
    try:
        after = dependencies.read(annotations)
    except ValueError:
        return  # it is then blocked as invalid
    found = {}
    for dependency in after:
        earlier = lookup.find(seen, workload["metadata"]["namespace"], *dependency.job.split("/"))
        stands = outcomes.of_workloads([entry.record for entry in earlier]) if earlier else Outcome.NOT_FOUND
        found[dependency.job] = dependency.outcome or stands
    objects.set_annotation(workload, names.EARLIER_JOBS, dependencies.record(found))


def _for_dependencies(
    seen: situation.Situation, entry: view.WorkloadState, unmet: list[dependencies.Dependency], cause: view.Cause
) -> Iterator[Remedy]:
    if ruled_out := next((dependency for dependency in unmet if dependency.is_ruled_out), None):
        yield Remedy(Action.FIX, f"Submit {ruled_out.job} again under that name, or take it out of {ruled_out.key}.")
    elif cause is view.Cause.DEPENDENCY_NEVER_MET:
        keys = words.listed(sorted({dependency.key for dependency in unmet}))
        yield Remedy(Action.FIX, f"Mend the job that it waits for, or take that out of {keys}.")
    elif missing := next((dependency for dependency in unmet if dependency.outcome is Outcome.NOT_FOUND), None):
        close = lookup.closest(seen, entry.record.namespace, missing.job.partition("/")[2])
        hint = f" Did you mean {close}?" if close and close != naming.target(entry.record) else ""
        yield Remedy(Action.FIX, f"Submit {missing.job} with a queue label, or take it out of {missing.key}.{hint}")
    else:
        yield Remedy(Action.WAIT, f"Wait for {words.listed([dependency.awaited for dependency in unmet], 3)}.")
