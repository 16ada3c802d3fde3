"""`sluiceway simulate`."""

import dataclasses
from pathlib import Path
from typing import Annotated, Literal

import typer

from sluiceway.api import printable
from sluiceway.cli import options, output
from sluiceway.kube.blocking import connection

_TRACE = "Reading the trace"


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
    from sluiceway.simulation import cells, replays, summaries
    from sluiceway.simulation import plot as plotting

    if each_job and form is None:
        raise typer.BadParameter("needs -o json or -o yaml", param_hint="--each-job")
    if from_present and queue:
        raise typer.BadParameter("cannot move the jobs of a run --from-present", param_hint="--queue")
    routes = {old.lower(): new for old, _, new in (each.rpartition("=") for each in queue or ())}
    with options.reporting_failures():
        if plot and not plot.parent.is_dir():
            raise connection.Failure(f"{plot}: its directory does not exist")
        if plot and plot.suffix.lower() != ".svg":
            raise connection.Failure(f"{plot}: the plot is an SVG, so its name must end in .svg")
        spelling = cells.Reader(date_format, decimal_mark)
        jobs, setups = simulate_files.read(trace, filename or [], what_if or [], against or [], spelling, processor)
        present = jobs.present if from_present else None
        if from_present and not present:
            raise connection.Failure(f"{trace}: --from-present needs a snapshot, which `sluiceway snapshot` makes")
        remarks = (present or jobs).remarks
        _warn([*jobs.warnings, *(f"{count:,} of the trace's jobs: {why}" for why, count in remarks.items())])
        setups = [dataclasses.replace(setup, provisioning_seconds=provisioning_seconds) for setup in setups]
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


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        typer.echo(printable.plain(f"warning: {warning}"), err=True)
