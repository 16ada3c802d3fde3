"""`sluiceway queues`."""

import contextlib
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from sluiceway.cli import options, output
from sluiceway.cluster import connection

if TYPE_CHECKING:
    from sluiceway.cluster import following
    from sluiceway.insight import shapes

_REFRESH_SECONDS = 0.5


def queues(
    *,
    namespace: options.Namespace = None,
    all_namespaces: options.AllNamespaces = False,
    watch: Annotated[bool, typer.Option("--watch", "-w", help="Keep it up to date until interrupted.")] = False,
    form: output.Output = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    config_file: options.ConfigFile = None,
) -> None:
    """Show the cohort tree with quota, use, borrowing and waiting workloads, and the namespace's LocalQueues."""
    from sluiceway.cluster import following, loading
    from sluiceway.insight import overview

    with options.reporting_failures():
        cluster = connection.Connection(kubeconfig, context)
        loaded = loading.load(cluster, namespace, config_file)
    scope = None if all_namespaces else namespace or cluster.namespace
    if watch:
        with contextlib.suppress(KeyboardInterrupt):
            _show_live(_changes(following.Follower(cluster, loaded, estimates=False), scope), form)
    else:
        _show(overview.report(loaded.situation(), scope), form)


def _show(report: "shapes.Report[shapes.Queue]", form: output.Format | None) -> None:
    from sluiceway.cli.render import queue_text

    if form:
        output.dump(report, form)
        return
    if report.items:
        output.show(queue_text.tree(report.items))
    else:
        typer.echo("No queues found.", err=True)
    output.notes(report.notes)


def _changes(follower: "following.Follower", scope: str | None) -> Iterator["shapes.Report[shapes.Queue]"]:
    from sluiceway.insight import overview

    shown, before = None, None
    while True:
        if (state := (follower.situation(), follower.notes)) != before:
            report, before = overview.report(state[0], scope, state[1]), state
            if (report.items, report.notes) != shown:
                shown = report.items, report.notes
                yield report
        time.sleep(_REFRESH_SECONDS)


def _show_live(reports: Iterator["shapes.Report[shapes.Queue]"], form: output.Format | None) -> None:
    """A terminal is redrawn. A pipe gets each new state in turn."""
    from rich.console import Group
    from rich.live import Live

    from sluiceway.cli.render import queue_text

    console = output.console()
    if form or not console.is_terminal:
        for report in reports:
            _show(report, form)
        return
    with Live(console=console, auto_refresh=False) as live:
        for report in reports:
            notes = (output.text(f"note: {note}", "yellow") for note in report.notes)
            live.update(Group(queue_text.tree(report.items), *notes), refresh=True)
