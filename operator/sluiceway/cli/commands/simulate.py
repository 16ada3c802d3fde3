"""`sluiceway simulate`."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer

from sluiceway.api import printable
from sluiceway.cli import options, output
from sluiceway.kube.blocking import connection

_TRACE = "Reading the trace"
_JOBS = "Jobs and nodes"


def simulate(
    trace: Annotated[
        Path, typer.Argument(help="Jobs: .csv, .swf, sacct's output, or a snapshot (.json, .yaml). May end in .gz.")
    ],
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
) -> None:
    """Replay a trace of jobs against queue manifests in virtual time, and compare configurations. Needs no cluster."""
    from rich import console, progress

    from sluiceway.cli import simulate_files
    from sluiceway.cli.render import simulate_tables
    from sluiceway.controller import gc_tuning
    from sluiceway.simulation import cells, node_failures, replays, runs, summaries
    from sluiceway.simulation import plot as plotting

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
        jobs, setups = simulate_files.read(trace, filename or [], what_if or [], against or [], written)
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
        with simulate_files.blaming(trace), bars:
            for number, setup in enumerate(setups, 1):
                if present:
                    results.append(replays.from_present(present, setup))
                    continue
                task = bars.add_task(f"Replay {number} of {len(setups)}", total=len(jobs.jobs))
                results.append(replays.run(jobs, setup, routes, lambda done: bars.update(task, completed=done)))  # noqa: B023
            figures = summaries.of(results, size_by)
        _warn([f"{result.name}: {warning}" for result in results for warning in result.warnings])
        if form:
            rows = {"jobs": [list(summaries.job_rows(result)) for result in results]} if each_job else {}
            output.dump({"configurations": figures, **rows}, form)
        else:
            simulate_tables.show(figures)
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
