"""`sluiceway simulate`."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer

from sluiceway.api import printable
from sluiceway.cli import history_options, options, output
from sluiceway.kube.blocking import connection

_TRACE = "Reading the trace"
_JOBS = "Jobs and nodes"
_CLUSTER = Path("today's queues")  # what a file's name would be used for
_NOT_A_HISTORY = (
    "a snapshot has only the jobs that the cluster had not deleted yet, so this understates the load and the waits. "
    "To replay all the jobs of some time, leave the file out and give --period"
)


def simulate(
    trace: Annotated[
        Path | None,
        typer.Argument(
            help="Jobs: .csv, .swf, sacct's output, or a snapshot (.json, .yaml). May end in .gz. "
            "Without one, --period or --since takes them from the cluster's history."
        ),
    ] = None,
    *,
    filename: Annotated[
        list[Path] | None,
        typer.Option("--filename", "-f", help="Queue manifests, and perhaps a Configuration: a file or a directory."),
    ] = None,
    what_if: Annotated[
        list[Path] | None, typer.Option(help="Compare with these manifests applied on top. Each use adds a column.")
    ] = None,
    against: Annotated[
        list[Path] | None, typer.Option(help="Compare with these queues in place of all. Each use adds a column.")
    ] = None,
    from_present: Annotated[
        bool, typer.Option("--from-present", help="Go on from a snapshot's state, in place of replaying its past.")
    ] = False,
    plot: Annotated[Path | None, typer.Option(help="Write an SVG plot to this file.")] = None,
    size_by: Annotated[
        str | None, typer.Option(help="The resource that gives a job's size. Default: the busiest.")
    ] = None,
    provisioning_seconds: Annotated[
        int, typer.Option(min=0, max=10**7, help="How long an autoscaler takes to serve a provisioning check.")
    ] = 0,
    form: output.Output = None,
    each_job: Annotated[bool, typer.Option("--each-job", help="With -o, add every job's start and end.")] = False,
    checkpoint: Annotated[
        str | None,
        typer.Option(help="How often jobs save, unless they say: 30m, or OnSIGTERM.", rich_help_panel=_JOBS),
    ] = None,
    restart: Annotated[
        str | None, typer.Option(help="How long jobs take to resume, unless they say: 2m.", rich_help_panel=_JOBS)
    ] = None,
    pod_start: Annotated[str, typer.Option(help="How long Pods take to start.", rich_help_panel=_JOBS)] = "0s",
    pod_stop: Annotated[str, typer.Option(help="How long evicted Pods take to stop.", rich_help_panel=_JOBS)] = "0s",
    node_uptime: Annotated[
        str | None,
        typer.Option(help="Nodes fail at random, each after this long on average: 90d.", rich_help_panel=_JOBS),
    ] = None,
    node_repair: Annotated[str, typer.Option(help="How long a failed node stays away.", rich_help_panel=_JOBS)] = "1h",
    seed: Annotated[int, typer.Option(help="Another one gives other failures.", rich_help_panel=_JOBS)] = 0,
    column: Annotated[
        list[str] | None,
        typer.Option(help="TITLE=MEANING of a CSV column: length=runtime. TITLE= ignores it.", rich_help_panel=_TRACE),
    ] = None,
    submit_unit: Annotated[
        Literal["s", "ms", "us"] | None, typer.Option(help="Of a CSV's submission times.", rich_help_panel=_TRACE)
    ] = None,
    queue: Annotated[
        list[str] | None,
        typer.Option(help="NAME sends all jobs to a queue; OLD=NAME, those of one.", rich_help_panel=_TRACE),
    ] = None,
    date_format: Annotated[
        str | None, typer.Option(help="Of CSV dates that are not year first: '%d/%m/%Y %H:%M'.", rich_help_panel=_TRACE)
    ] = None,
    decimal_mark: Annotated[
        Literal[".", ","] | None, typer.Option(help="Of a CSV with numbers such as 1,500.", rich_help_panel=_TRACE)
    ] = None,
    processor: Annotated[
        str, typer.Option(help="The resource that an SWF processor stands for.", rich_help_panel=_TRACE)
    ] = "cpu",
    period: history_options.Period = None,
    since: history_options.Since = None,
    until: history_options.Until = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    config_file: options.ConfigFile = None,
) -> None:
    """Replay a trace, which needs no cluster, or a past period, in virtual time. Compare queue configurations."""
    from rich import console, progress

    from sluiceway.cli import simulate_files, simulate_history
    from sluiceway.cli.render import simulate_tables
    from sluiceway.controller import gc_tuning
    from sluiceway.simulation import cells, node_failures, recorded, replays, runs, summaries
    from sluiceway.simulation import plot as plotting

    if (trace is None) == (period is None and since is None) or (trace and until):
        raise typer.BadParameter("give either a trace, or a time of the history with --period or --since")
    if trace is None and (from_present or column):
        raise typer.BadParameter("needs a file", param_hint="--from-present" if from_present else "--column")
    if trace and config_file:
        raise typer.BadParameter("is for a past period: with a trace, give the file with -f", param_hint="--config")
    span = history_options.span(period, since, until, 0) if trace is None else (0, 0)
    if each_job and form is None:
        raise typer.BadParameter("needs -o json or -o yaml", param_hint="--each-job")
    if from_present and queue:
        raise typer.BadParameter("cannot move the jobs of a run --from-present", param_hint="--queue")
    if from_present and node_uptime:
        raise typer.BadParameter("nodes do not fail in a run --from-present", param_hint="--node-uptime")
    gc_tuning.collect_seldom()
    times = cells.Reader()
    saves_every = _parsed("--checkpoint", checkpoint, times.checkpoint)
    restarts_in = _parsed("--restart", restart, times.duration)
    pod_times = runs.PodTimes(
        start_seconds=_parsed("--pod-start", pod_start, times.duration) or 0,
        stop_seconds=_parsed("--pod-stop", pod_stop, times.duration) or 0,
    )
    uptime = _parsed("--node-uptime", node_uptime, times.positive_duration)
    repair = _parsed("--node-repair", node_repair, times.positive_duration)
    failures = node_failures.Rate(uptime, repair, seed) if uptime and repair else None
    spelling = cells.Reader(date_format, decimal_mark, submit_unit=submit_unit)
    written = simulate_files.Form(spelling, processor, _columns(column or []))
    routes = {old.lower(): new for old, _, new in (each.rpartition("=") for each in queue or ())}
    with options.reporting_failures():
        if plot and not plot.parent.is_dir():
            raise connection.Failure(f"{plot}: its directory does not exist")
        if plot and plot.suffix.lower() != ".svg":
            raise connection.Failure(f"{plot}: the plot is an SVG, so its name must end in .svg")
        manifests = filename or [], what_if or [], against or []
        seen = None
        if trace:
            jobs, setups = simulate_files.read(trace, *manifests, written)
        else:
            cluster = connection.Connection(kubeconfig, context)
            seen, today = simulate_history.read(cluster, *span, config_file, needs_queues=not filename)
            jobs = seen.trace
            setups = simulate_files.setups_from(today, _CLUSTER, *manifests)
        if jobs.present and not from_present:
            jobs.warnings.append(_NOT_A_HISTORY)
        jobs.assume_resuming(saves_every, restarts_in)
        present = jobs.present if from_present else None
        if from_present and not present:
            raise connection.Failure(f"{trace}: --from-present needs a snapshot, which `sluiceway snapshot` makes")
        remarks = (present or jobs).remarks
        _warn([*jobs.warnings, *(f"{count:,} of the trace's jobs: {why}" for why, count in remarks.items())])
        setups = [
            dataclasses.replace(
                setup, provisioning_seconds=provisioning_seconds, pod_times=pod_times, failures=failures
            )
            for setup in setups
        ]
        results, errors = [], console.Console(stderr=True)
        bars = progress.Progress(console=errors, transient=True, disable=not errors.is_terminal)
        with simulate_files.blaming(trace or _CLUSTER), bars:
            for number, setup in enumerate(setups, 1):
                if present:
                    results.append(replays.from_present(present, setup))
                    continue
                task = bars.add_task(f"Replay {number} of {len(setups)}", total=len(jobs.jobs))
                results.append(replays.run(jobs, setup, routes, lambda done: bars.update(task, completed=done)))  # noqa: B023
            figures = summaries.of(results, size_by)
        _warn([f"{result.name}: {warning}" for result in results for warning in result.warnings])
        error = recorded.error(seen, results[0]) if seen else None
        if form:
            compared = {"replayError": error} if seen else {}
            rows = {"jobs": [list(summaries.job_rows(result)) for result in results]} if each_job else {}
            output.dump({"configurations": figures, **compared, **rows}, form)
        else:
            simulate_tables.show(figures)
            if error:
                typer.echo(f"\n{printable.plain(simulate_history.comparison(results[0].name, error))}")
        if plot:
            with simulate_files.blaming(plot):
                plot.write_text(plotting.svg(results, figures), encoding="utf-8")


def _parsed(option: str, text: str | None, parse: Callable[[str], int | None]) -> int | None:
    try:
        return None if text is None else parse(text)
    except ValueError as error:
        raise typer.BadParameter(f"{text!r} {error}", param_hint=option) from error


def _columns(given: list[str]) -> dict[str, str]:
    columns = {}
    for text in given:
        title, _, meaning = text.rpartition("=")
        if not title.strip():
            raise typer.BadParameter(f"{text!r} is not TITLE=MEANING, such as length=runtime", param_hint="--column")
        columns[title.strip()] = meaning.strip()
    return columns


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        typer.echo(printable.plain(f"warning: {warning}"), err=True)
