"""How every command that edits jobs goes: try each edit, show what would stop, ask, and then make them."""

import sys
import time
from collections import Counter
from collections.abc import Callable

import typer

from sluiceway.api import conditions, printable, quantity
from sluiceway.cluster import job_edits, own_jobs
from sluiceway.cluster.job_edits import Edit
from sluiceway.cluster.own_jobs import Job
from sluiceway.insight.text import words
from sluiceway.kube.blocking.connection import Failure


def make(
    finder: own_jobs.Finder, jobs: list[Job], edit_of: Callable[[Job], Edit], *, dry_run: bool, ask: bool = True
) -> None:
    """A job that is refused holds up no other, and makes the exit status 1. With `ask`, stopping work needs a yes."""
    refused = []

    def attempt(job: Job, edit: Edit | None, *, dry_run: bool) -> Edit | None:
        try:
            edit = edit or edit_of(job)
            job_edits.send(finder.cluster, job, edit, dry_run=dry_run)
        except job_edits.Needless as needless:
            _say(f"{job.name} {needless}")
        except Failure as failure:
            refused.append(job)
            _say(f"error: {job.name}: {failure}", err=True)
        else:
            return edit
        return None

    allowed = [(job, edit) for job in sorted(jobs, key=_order) if (edit := attempt(job, None, dry_run=True))]
    stopped = [job for job, edit in allowed if edit.stops and job.running]
    if stopped:
        _say(f"This {'would stop' if dry_run else 'stops'} {words.counted(len(stopped), 'running job')}:")
        for job in stopped:
            _say(f"  {job.name}  {_at_stake(job)}")
        if ask and not dry_run:
            _confirm()
    for job, edit in allowed:
        if dry_run or attempt(job, edit, dry_run=False):
            _say(f"{job.name} {edit.done}{' (dry run)' * dry_run}")
    if refused:
        raise typer.Exit(1)


def _order(job: Job) -> tuple[bool, bool]:
    """So that stopping one job starts no other that is about to be stopped too."""
    waits_for_others = any(workload.controls and workload.controls.unmet for workload in job.workloads)
    return bool(job.running), not waits_for_others


def _at_stake(job: Job) -> str:
    held = Counter[str]()
    began = time.time()
    for workload in job.running:
        admission = workload.status.admission
        for assignment in admission.pod_set_assignments if admission else ():
            held.update({name: quantity.amount(name, size) for name, size in assignment.resource_usage.items()})
        if admitted := workload.is_true(conditions.ADMITTED):
            began = min(began, conditions.since(admitted))
    amounts = [f"{amount.text} {name}" for name, amount in words.amounts(held).items()]
    with_what = f" with {words.listed(amounts)}" if amounts else ""
    return f"has run for {words.duration(time.time() - began)}{with_what}"


def _confirm() -> None:
    if not sys.stdin.isatty():
        raise Failure("nothing was changed: pass --yes to stop running jobs")
    typer.confirm("Go on?", abort=True)


def _say(line: str, *, err: bool = False) -> None:
    typer.echo(printable.plain(line), err=err)
