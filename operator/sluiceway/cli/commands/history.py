"""`sluiceway history`."""

from typing import Annotated

import typer

from sluiceway.api import job_names
from sluiceway.cli import history_options, options, output
from sluiceway.kube.blocking import connection

_FORMS = ("table", "csv", *output.Format)
_TABLE_ROWS = 100
_WEEK = 7 * 86400


def history(
    target: Annotated[
        str | None, typer.Argument(metavar="[TYPE/NAME | NAME]", help="Only the jobs of this name, of any time.")
    ] = None,
    *,
    namespace: options.Namespace = None,
    all_namespaces: options.AllNamespaces = False,
    period: history_options.Period = None,
    since: history_options.Since = None,
    until: history_options.Until = None,
    user: Annotated[str | None, typer.Option("--user", "-u", help="Only those that this user submitted.")] = None,
    queue: Annotated[str, typer.Option("--queue", "-q", help="Only those of this LocalQueue or ClusterQueue.")] = "",
    state: Annotated[
        list[str] | None,
        typer.Option(
            help="Any of waiting, running, deactivated, succeeded, failed, deleted, resized, withdrawn, unknown."
        ),
    ] = None,
    label: Annotated[
        list[str] | None, typer.Option("--label", "-l", help="Only those with it: project=vision.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=0, help="The latest so many, or 0 for all.", show_default="100 in a table")
    ] = None,
    form: Annotated[
        str, typer.Option("--output", "-o", metavar="|".join(_FORMS), callback=output.without_equals_sign)
    ] = "table",
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """List the jobs that waited or ran in some time, by default the last week, also if they are long gone."""
    from sluiceway.api import history_questions, printable, times
    from sluiceway.cli.render import history_text
    from sluiceway.cluster import history_reading, targets
    from sluiceway.insight import shapes
    from sluiceway.insight.reports import past_jobs

    if form not in _FORMS:
        raise typer.BadParameter(f"must be one of {', '.join(_FORMS)}", param_hint="--output")
    if target is not None and not target.rpartition("/")[2]:
        raise typer.BadParameter("name one job, as in job/NAME")
    start, end = history_options.span(period, since, until, times.LATEST if target else _WEEK)
    states = history_options.states(state or ())
    labels = history_options.labels(label or ())
    if limit is None and form == "table":
        limit = _TABLE_ROWS
    rows: list[shapes.PastJob] = []
    found = 0
    with options.reporting_failures():
        cluster = connection.Connection(kubeconfig, context)
        namespace, named = targets.read(cluster, [target] if target else [], namespace)
        kind, name = named[0] if named else ("", "")
        asked = history_questions.Jobs(
            namespaces=None if all_namespaces else (namespace or cluster.namespace,),
            since=start,
            until=end,
            user=None if user is None else printable.plain(user),
            queue=printable.plain(queue),
            states=states,
            labels=labels,
            kind=printable.plain(job_names.kind_of(kind)),
            name=printable.plain(name),
        )
        for page in history_reading.pages(cluster, asked, limit or None):
            some = [past_jobs.row(job, page.coverage.time) for job in page.jobs]
            if form == "csv":  # a page at a time, since there may be millions
                typer.echo(history_text.as_csv(some, page.coverage.labels, titles=not found), nl=False)
            else:
                rows += some
            found += len(some)

    notes = past_jobs.notes(page.coverage, start, labels)
    if page.next:
        notes.append(f"These are the latest {found:,}. --limit 0 lists all.")
    if form in tuple(output.Format):
        hidden = [past_jobs.HIDDEN] if page.coverage.restricted else []
        now = times.stamp(page.coverage.time)
        report = shapes.Report(kind="HistoryList", time=now, hidden=hidden, notes=notes, items=rows)
        output.dump(report, output.Format(form))
        return
    if rows:
        typer.echo(history_text.table(rows, namespaces=all_namespaces))
    if not found:
        where = f" in namespace {asked.namespaces[0]}" if asked.namespaces else ""
        when = f" since {times.stamp(start)}" if start else ""
        what = f" of kind {asked.kind}" if asked.kind not in ("", "job") else ""
        typer.echo(printable.plain(f"Found no such job{what}{where}{when}."), err=True)
    output.notes(notes)
