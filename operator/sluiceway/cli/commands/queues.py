"""`sluiceway queues`."""

import contextlib
import itertools
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from sluiceway.cli import options, output
from sluiceway.kube.blocking import connection

if TYPE_CHECKING:
    from sluiceway.cluster import asking, following
    from sluiceway.insight import shapes

_REFRESH_SECONDS = 0.5
_POLL_SECONDS = 5


def queues(
    *,
    namespace: options.Namespace = None,
    all_namespaces: options.AllNamespaces = False,
    resource: Annotated[str | None, typer.Option(help="Only this resource, such as cpu or gpu.")] = None,
    flavor: Annotated[str | None, typer.Option(help="Only this ResourceFlavor.")] = None,
    watch: Annotated[bool, typer.Option("--watch", "-w", help="Keep it up to date until interrupted.")] = False,
    form: output.Output = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    config_file: options.ConfigFile = None,
) -> None:
    """Show the cohort tree with quota, use, borrowing and waiting workloads, and the namespace's LocalQueues."""
    from sluiceway.cluster import asking, following
    from sluiceway.insight import questions
    from sluiceway.insight.reports import overview

    with options.reporting_failures():
        source = asking.Source(connection.Connection(kubeconfig, context), namespace, config_file, estimates=False)
        scope = None if all_namespaces else source.namespace
        report = source.answer(scope, questions.Queues())
    if not watch:
        _show(overview.narrowed(report, resource, flavor), form)
        return
    if source.needs_operator(questions.Queues()):
        reports = _polled(source, scope, report)
    else:
        reports = _followed(following.Follower(source.cluster, source.loaded, estimates=False), scope)
    with contextlib.suppress(KeyboardInterrupt):
        _show_live(_changes(overview.narrowed(each, resource, flavor) for each in reports), form)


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


def _changes(reports: Iterator["shapes.Report[shapes.Queue]"]) -> Iterator["shapes.Report[shapes.Queue]"]:
    return (next(same) for _, same in itertools.groupby(reports, lambda report: (report.items, report.notes)))


def _polled(
    source: "asking.Source", scope: str | None, report: "shapes.Report[shapes.Queue]"
) -> Iterator["shapes.Report[shapes.Queue]"]:
    import msgspec

    from sluiceway.insight import questions

    while True:
        yield report
        time.sleep(_POLL_SECONDS)
        try:
            report = source.ask_operator(scope, questions.Queues())
        except connection.Failure as failure:
            report = msgspec.structs.replace(report, notes=[f"This may be out of date. {failure}"])


def _followed(follower: "following.Follower", scope: str | None) -> Iterator["shapes.Report[shapes.Queue]"]:
    from sluiceway.insight.reports import overview

    before = None
    while True:
        if (state := (follower.situation(), follower.notes)) != before:
            before = state
            yield overview.report(state[0], scope, state[1])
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
