"""`sluiceway hold`, `release`, `requeue`, `cancel`, `move`, `priority`, `extend` and `wait`."""

import enum
import math
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sluiceway.api import printable
from sluiceway.cli import completion, options
from sluiceway.kube.blocking import connection

if TYPE_CHECKING:
    from sluiceway.cluster import own_jobs
    from sluiceway.cluster.targets import Target


class Moment(enum.StrEnum):
    START = "start"
    END = "end"


def _seconds(text: str) -> int:
    from sluiceway.simulation import cells

    try:
        return cells.Reader().positive_duration(text)
    except ValueError as error:
        raise typer.BadParameter(f"{text[:40]!r} {error}") from error


Targets = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[TYPE/NAME]...", help="Such as job/train, or NAMESPACE/NAME.", autocompletion=completion.jobs
    ),
]
Selector = Annotated[str | None, typer.Option("--selector", "-l", help="The jobs with these labels, as for kubectl.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Stop running jobs without asking.")]


def hold(
    targets: Targets = None,
    *,
    selector: Selector = None,
    reason: Annotated[str, typer.Option(help="Shown to whoever asks why the job waits.")] = "",
    releasable: Annotated[
        bool, typer.Option("--releasable", help="For an administrator: let the job's submitter release it.")
    ] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    namespace: options.Namespace = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """Keep jobs out of their queue until they are released. One that runs is stopped."""
    from sluiceway.cli import job_changes
    from sluiceway.cluster import job_edits

    with options.reporting_failures():
        finder, jobs = _find(targets, selector, namespace, kubeconfig, context)
        binding = not releasable and job_edits.is_administrator(finder.cluster, finder.namespace)
        job_changes.make(
            finder,
            jobs,
            lambda job: job_edits.hold(job, reason, as_administrator=binding),
            dry_run=dry_run,
            ask=not yes,
        )


def release(
    targets: Targets = None,
    *,
    selector: Selector = None,
    dry_run: DryRun = False,
    namespace: options.Namespace = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """Let held jobs into their queue."""
    from sluiceway.cli import job_changes
    from sluiceway.cluster import job_edits

    with options.reporting_failures():
        finder, jobs = _find(targets, selector, namespace, kubeconfig, context)
        job_changes.make(finder, jobs, job_edits.release, dry_run=dry_run)


def requeue(
    targets: Targets = None,
    *,
    selector: Selector = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    namespace: options.Namespace = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """Stop running jobs, and send them to the back of their queue."""
    from sluiceway.cli import job_changes
    from sluiceway.cluster import job_edits

    with options.reporting_failures():
        finder, jobs = _find(targets, selector, namespace, kubeconfig, context)
        ask = bool(selector) and not yes
        job_changes.make(finder, jobs, lambda job: job_edits.requeue(job, time.time()), dry_run=dry_run, ask=ask)


def cancel(
    targets: Targets = None,
    *,
    selector: Selector = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    namespace: options.Namespace = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """Delete jobs that wait or run. Those that have ended stay, with their logs."""
    from sluiceway.cli import job_changes
    from sluiceway.cluster import job_edits

    with options.reporting_failures():
        finder, jobs = _find(targets, selector, namespace, kubeconfig, context)
        job_changes.make(finder, jobs, job_edits.cancel, dry_run=dry_run, ask=bool(selector) and not yes)


def move(
    targets: Targets = None,
    *,
    to: Annotated[str, typer.Option(metavar="QUEUE", help="A LocalQueue.", autocompletion=completion.queues)],
    selector: Selector = None,
    dry_run: DryRun = False,
    namespace: options.Namespace = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """Move waiting jobs to another queue."""
    from sluiceway.cli import job_changes
    from sluiceway.cluster import job_edits

    if not to:
        raise typer.BadParameter("--to must name a LocalQueue")
    with options.reporting_failures():
        finder, jobs = _find(targets, selector, namespace, kubeconfig, context)
        job_changes.make(finder, jobs, lambda job: job_edits.move(job, to), dry_run=dry_run)


def priority(
    targets: Targets = None,
    *,
    to: Annotated[str, typer.Option(metavar="CLASS", help="A WorkloadPriorityClass.")],
    selector: Selector = None,
    dry_run: DryRun = False,
    namespace: options.Namespace = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """Give jobs another priority class."""
    from sluiceway.cli import job_changes
    from sluiceway.cluster import job_edits

    if not to:
        raise typer.BadParameter("--to must name a WorkloadPriorityClass")
    with options.reporting_failures():
        finder, jobs = _find(targets, selector, namespace, kubeconfig, context)
        job_changes.make(finder, jobs, lambda job: job_edits.priority(job, to), dry_run=dry_run)


def extend(
    targets: Targets = None,
    *,
    by: Annotated[
        int | None, typer.Option(metavar="DURATION", parser=_seconds, help="So much more, such as 2h.")
    ] = None,
    to: Annotated[int | None, typer.Option(metavar="DURATION", parser=_seconds, help="The whole limit.")] = None,
    past_policy: Annotated[
        bool, typer.Option("--past-policy", help="For an administrator: whatever the queue's policy says.")
    ] = False,
    selector: Selector = None,
    dry_run: DryRun = False,
    namespace: options.Namespace = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """Raise the run-time limit of jobs, also while they run."""
    from sluiceway.cli import job_changes
    from sluiceway.cluster import job_edits

    seconds = by or to
    if seconds is None or (by and to):
        raise typer.BadParameter("give either --by or --to")
    with options.reporting_failures():
        finder, jobs = _find(targets, selector, namespace, kubeconfig, context)
        job_changes.make(
            finder,
            jobs,
            lambda job: job_edits.extend(job, seconds, more=bool(by), past_policy=past_policy),
            dry_run=dry_run,
        )


def wait(
    targets: Targets = None,
    *,
    moment: Annotated[Moment, typer.Option("--for", help="What to wait for.")] = Moment.END,
    timeout: Annotated[
        int | None, typer.Option(metavar="DURATION", parser=_seconds, help="Such as 30m. Default: none.")
    ] = None,
    selector: Selector = None,
    namespace: options.Namespace = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """Wait until jobs end or start. Exits with 3 if one cannot start, 4 if failed, 5 if deleted, 6 on timeout."""
    from sluiceway.cluster import job_waiting

    worst = 0
    with options.reporting_failures():
        missing: dict[Target, connection.Failure] = {}
        finder, jobs = _find(targets, selector, namespace, kubeconfig, context, missing=missing)
        for result in job_waiting.results(
            finder, jobs, missing, until_start=moment is Moment.START, seconds=timeout or math.inf
        ):
            typer.echo(printable.plain(f"{result.job} {result.text}"))
            worst = max(worst, int(result.status))
    raise typer.Exit(worst)


def _find(
    words: list[str] | None,
    selector: str | None,
    namespace: str | None,
    kubeconfig: Path | None,
    context: str | None,
    *,
    missing: dict["Target", connection.Failure] | None = None,
) -> tuple["own_jobs.Finder", list["own_jobs.Job"]]:
    from sluiceway.cluster import own_jobs, targets

    selector = (selector or "").removeprefix("=").strip()
    if bool(words) == bool(selector):
        raise typer.BadParameter("name jobs, as in job/NAME, or select them with -l")
    cluster = connection.Connection(kubeconfig, context)
    namespace, named = targets.read(cluster, words or (), namespace, "job")
    finder = own_jobs.Finder(cluster, namespace)
    if named:
        return finder, finder.named(named, missing)
    jobs = finder.selected(selector)
    if not jobs:
        raise connection.Failure(f"no queued job in namespace {finder.namespace} matches {selector}")
    return finder, jobs
