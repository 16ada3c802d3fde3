"""`sluiceway usage`."""

import contextlib
import time
from collections.abc import Iterator
from typing import Annotated

import typer

from sluiceway.api import printable
from sluiceway.cli import options, output
from sluiceway.kube.blocking import connection

_FORMS = ("table", "csv", *output.Format)


def usage(
    *,
    namespace: options.Namespace = None,
    all_namespaces: options.AllNamespaces = False,
    period: Annotated[
        str, typer.Option(help="In UTC: 2026-03, 2026-03-01..2026-03-14, 30d, today, last-month.")
    ] = "this-month",
    by: Annotated[
        list[str] | None,
        typer.Option(
            help="Any of day, month, cluster-queue, namespace, local-queue (the default), user, flavor. "
            "From the history also job, project and label:KEY."
        ),
    ] = None,
    resource: Annotated[list[str] | None, typer.Option(help="Only this resource, such as cpu or gpu.")] = None,
    price: Annotated[
        list[str] | None, typer.Option(help="For one hour: cpu=0.03, or by flavor, a100:nvidia.com/gpu=2.50.")
    ] = None,
    from_history: Annotated[
        bool, typer.Option("--from-history", help="Add up the history's jobs, in place of the ledger.")
    ] = False,
    reservations: Annotated[
        bool, typer.Option("--reservations", help="Only the used and idle hours of Reservations. It implies -A.")
    ] = False,
    form: Annotated[
        str, typer.Option("--output", "-o", metavar="|".join(_FORMS), callback=output.without_equals_sign)
    ] = "table",
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """Report who used how many resource-hours, and how many were lost to preemption."""
    import msgspec

    from sluiceway.api import days
    from sluiceway.cli import usage_options, usage_reports
    from sluiceway.cli.render import usage_text
    from sluiceway.insight.reports import job_usage

    if reservations and (from_history or by or price):
        raise typer.BadParameter("cannot be combined with --by, --price or --from-history", param_hint="--reservations")
    all_namespaces |= reservations
    if form not in _FORMS:
        raise typer.BadParameter(f"must be one of {', '.join(_FORMS)}", param_hint="--output")
    with _blaming("--period"):
        span = usage_options.period(period, days.of(time.time()))
    with _blaming("--by"):
        groups = usage_options.groups(by or ["local-queue"])
    with _blaming("--price"):
        prices = usage_options.prices(price or ())
    with options.reporting_failures():
        cluster = connection.Connection(kubeconfig, context)
        read = usage_reports.of_history if from_history or job_usage.needs_history(groups) else usage_reports.of_ledger
        namespace = namespace or cluster.namespace
        asked = usage_reports.Asked(namespace, all_namespaces, span, groups, prices, resource or ())
        report, scope, hint = read(cluster, asked)
    if reservations:
        report = msgspec.structs.replace(report, items=[])
    if form in tuple(output.Format):
        output.dump(report, output.Format(form))
        return
    if form == "csv" and reservations:
        typer.echo(usage_text.reserved_as_csv(report.reservations), nl=False)
    elif form == "csv":
        typer.echo(usage_text.as_csv(report.items, groups, priced=bool(prices)), nl=False)
    elif report.items:
        usage_text.show(report.items, groups, priced=bool(prices))
    if report.reservations and form != "csv":
        typer.echo(nl=bool(report.items))
        usage_text.show_reserved(report.reservations)
    if not (report.items or report.reservations):
        where = f" in namespace {scope}" if scope else ""
        what = "reserved hours" if reservations else "usage"
        typer.echo(printable.plain(f"No {what}{where} from {report.first_day} to {report.last_day}.{hint}"), err=True)
    output.notes(report.notes)


@contextlib.contextmanager
def _blaming(option: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise typer.BadParameter(printable.plain(str(error)), param_hint=option) from error
