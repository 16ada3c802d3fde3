"""Dependencies between simulated jobs. This plays the operator's part in telling one job how another has ended."""

from collections.abc import Iterable, Sequence

import msgspec

from sluiceway.api import conditions, records
from sluiceway.api.controls import Controls
from sluiceway.api.dependencies import Dependency, Outcome
from sluiceway.simulation import runs, traces
from sluiceway.simulation.runs import Job

_WORKLOAD = "workload/"


def link_stored(jobs: Sequence[Job]) -> None:
    """For the Workloads of a cluster, which name each other within a namespace."""
    waiting = [(job, job.record.controls.unmet) for job in jobs if job.record.controls]
    if not any(unmet for _, unmet in waiting):
        return
    # The newest counts: an elastic job's growth ends with the slice before it, or else outlasts that.
    in_order = sorted(jobs, key=lambda job: (job.record.created, job.record.arrival))
    by_name = {(job.record.namespace, name): job for job in in_order for name in job.record.job_names}
    for job, unmet in waiting:
        for dependency in unmet:
            job.awaited[dependency.job] = dependency
            if earlier := by_name.get((job.record.namespace, dependency.job)):
                earlier.followers.append((job, dependency.job))


def link_submitted(jobs: Sequence[Job], submissions: Sequence[traces.Submission]) -> None:
    """For a trace, in order of submission. Of several jobs of one name, the last that came before is meant."""
    for job, submission in zip(jobs, submissions, strict=True):
        job.fails = submission.fails
        if submission.after or submission.not_before or submission.sweep:
            job.record = msgspec.structs.replace(job.record, controls=_controls(submission))
    if not any(submission.after for submission in submissions):
        return
    by_name = _by_name(reversed(list(zip(jobs, submissions, strict=True))))
    for job, submission in zip(jobs, submissions, strict=True):
        for key, name in submission.after:
            earlier = by_name.get((submission.namespace, name)) or by_name.get((None, name))
            if earlier is None:
                raise traces.InputError(f"line {submission.line}: waits for {name[:80]!r}, and no job has that name")
            if _WORKLOAD + name not in job.awaited:
                job.awaited[_WORKLOAD + name] = Dependency(key, _WORKLOAD + name)
                earlier.followers.append((job, _WORKLOAD + name))
        by_name |= _by_name([(job, submission)])


def tell_followers(ended: Job, last: records.Workload, how: str, now: float) -> list[Job]:
    """Returns those that can now start, or never can. Their records say so."""
    outcome = _outcome(ended, last, how)
    told = []
    for job, name in ended.followers:
        dependency = Dependency(job.awaited[name].key, name, outcome)
        if dependency.is_met:
            del job.awaited[name]
        else:
            job.awaited[name] = dependency
        if job.record.controls and not (dependency.is_met and job.awaited):
            controls = msgspec.structs.replace(job.record.controls, after=tuple(job.awaited.values()), eligible_at=now)
            job.record = msgspec.structs.replace(job.record, controls=controls)
            told.append(job)
    return told


def _outcome(job: Job, last: records.Workload, how: str) -> Outcome:
    if last.deleting and not last.is_true(conditions.FINISHED):
        return Outcome.DELETED
    finishes = how == runs.FINISHED or (how == runs.TIMED_OUT and job.done_at_its_limit)
    return Outcome.SUCCEEDED if finishes and not job.fails else Outcome.FAILED


def _controls(submission: traces.Submission) -> Controls:
    return Controls(
        written={},
        after=tuple(Dependency(key, _WORKLOAD + name) for key, name in submission.after),
        not_before=float(submission.not_before),
        sweep=submission.sweep,
        sweep_limit=submission.sweep_limit,
    )


def _by_name(pairs: Iterable[tuple[Job, traces.Submission]]) -> dict[tuple[str | None, str], Job]:
    """Within its namespace, and with None in any."""
    return {(namespace, row.name): job for job, row in pairs for namespace in (row.namespace, None)}
