"""The figures of `sluiceway simulate` as text, with a column for each configuration."""

import functools
from collections.abc import Callable, Sequence

from rich import box, table

from sluiceway.api import printable
from sluiceway.cli import output
from sluiceway.insight.text import words
from sluiceway.simulation import summaries

_MOST_REASONS = 5
_MOST_USERS = 10


def show(figures: Sequence[summaries.Summary]) -> None:
    console, first = output.console(), figures[0]
    console.print(_overall(figures))
    console.print()
    console.print(_waits("Wait by queue", figures, lambda summary: summary.waits_by_queue))
    console.print()
    console.print(_waits(f"Wait by {first.size_resource}", figures, lambda summary: summary.waits_by_size))
    console.print()
    console.print(_delays(figures))
    if len(first.waits_by_user) > 1:
        busiest = sorted(first.waits_by_user, key=lambda name: -first.waits_by_user[name].jobs)[:_MOST_USERS]
        title = (
            "Wait by user" if len(busiest) == len(first.waits_by_user) else f"Wait of the {_MOST_USERS} busiest users"
        )
        console.print()
        console.print(
            _waits(title, figures, lambda each: {name or "(unknown)": each.waits_by_user[name] for name in busiest})
        )
    for summary in (summary for summary in figures if summary.still_waiting):
        console.print()
        console.print(printable.plain(f"Still waiting at the end ({summary.name}):"))
        reasons = list(summary.still_waiting.items())
        for reason, count in reasons[:_MOST_REASONS]:
            console.print(printable.plain(f"  {count:,}: {reason}"))
        if others := sum(count for _, count in reasons[_MOST_REASONS:]):
            console.print(f"  {others:,} for other reasons, which -o json lists")


def _overall(figures: Sequence[summaries.Summary]) -> table.Table:
    grid, main = _table("", [summary.name for summary in figures]), figures[0].size_resource

    def row(title: str, cell: Callable[[summaries.Summary], str]) -> None:
        grid.add_row(printable.plain(title), *map(cell, figures))

    if figures[0].running_at_start:
        row("Running already", lambda each: f"{each.running_at_start:,}")
    row("Waiting jobs" if figures[0].running_at_start else "Jobs", lambda each: f"{each.waits.jobs:,}")
    row("  never started", lambda each: f"{each.waits.never_started:,}")
    row("  stopped at their limit", lambda each: f"{each.timed_out:,}")
    if any(each.stopped_by_budgets for each in figures):
        row("Stopped by a budget", lambda each: f"{each.stopped_by_budgets:,}")
    row("Preemptions", lambda each: f"{each.preemptions:,}")
    row("  run time lost", lambda each: words.duration(each.seconds_lost_to_preemption))
    if any(summary.node_failures for summary in figures):
        row("Node failures", lambda summary: f"{summary.node_failures:,}")
        row("  runs stopped", lambda summary: f"{summary.stopped_by_node_failures:,}")
    held = {name for summary in figures for name in summary.lost}
    for resource in sorted(name for name in held if name.endswith("/gpu")) or held & {main}:
        row(f"Hours of {resource} lost", functools.partial(_loss, resource))
    row("Last job ends after", lambda each: words.duration(each.makespan))
    for resource in sorted({name for summary in figures for name in summary.utilisation}):
        row(f"Utilisation of {resource}", lambda each: f"{each.utilisation.get(resource, 0):.1%}")  # noqa: B023
        if resource == main and figures[0].utilisation_while_submitting:
            row("  until the last submission", lambda each: f"{each.utilisation_while_submitting.get(main, 0):.1%}")
    row("Wait, mean", lambda each: _time(each.waits.mean))
    row("  median", lambda each: _time(each.waits.median))
    row("  p95", lambda each: _time(each.waits.p95))
    row("  longest", lambda each: _time(each.waits.longest))
    row("Delay, mean", lambda summary: _time(summary.delays.mean))
    row("  median", lambda summary: _time(summary.delays.median))
    row("  p95", lambda summary: _time(summary.delays.p95))
    row("  longest", lambda summary: _time(summary.delays.longest))
    return grid


def _loss(resource: str, summary: summaries.Summary) -> str:
    loss = summary.lost.get(resource)
    return f"{loss.hours:,.1f} ({loss.fraction:.1%})" if loss else "-"


def _delays(figures: Sequence[summaries.Summary]) -> table.Table:
    headings = ["jobs", *["mean / p95"] * len(figures)]
    grid = _table(f"Delay by {figures[0].size_resource}", headings, ["", *(summary.name for summary in figures)])
    for size, first in figures[0].delays_by_size.items():
        cells = [_delay_cell(summary.delays_by_size[size]) for summary in figures]
        grid.add_row(printable.plain(size), f"{first.jobs:,}", *cells)
    return grid


def _delay_cell(delays: summaries.Delays) -> str:
    unfinished = f" ({delays.never_finished:,} unfinished)" if delays.never_finished else ""
    return f"{_time(delays.mean)} / {_time(delays.p95)}{unfinished}"


def _waits(
    title: str, figures: Sequence[summaries.Summary], rows: Callable[[summaries.Summary], dict[str, summaries.Waits]]
) -> table.Table:
    grid = _table(title, ["jobs", *["median / p95"] * len(figures)], ["", *(summary.name for summary in figures)])
    for name in dict.fromkeys(name for summary in figures for name in rows(summary)):
        cells = [rows(summary).get(name) for summary in figures]
        grid.add_row(printable.plain(name), f"{next(filter(None, cells)).jobs:,}", *map(_cell, cells))
    return grid


def _table(title: str, headings: list[str], above: list[str] | None = None) -> table.Table:
    grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    grid.add_column(printable.plain(title), overflow="fold")
    for place, heading in enumerate(headings):
        lines = [above[place], heading] if above else [heading]
        grid.add_column("\n".join(map(printable.plain, lines)), justify="right", overflow="fold")
    return grid


def _cell(waits: summaries.Waits | None) -> str:
    if waits is None:
        return "-"
    never = f" ({waits.never_started:,} never)" if waits.never_started else ""
    return f"{_time(waits.median)} / {_time(waits.p95)}{never}"


def _time(seconds: float | None) -> str:
    return "-" if seconds is None else words.duration(seconds)
