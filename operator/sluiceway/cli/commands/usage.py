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
        typer.Option(help="Any of day, month, cluster-queue, namespace, local-queue (the default), user, flavor."),
    ] = None,
    resource: Annotated[list[str] | None, typer.Option(help="Only this resource, such as cpu or gpu.")] = None,
    price: Annotated[
        list[str] | None, typer.Option(help="For one hour: cpu=0.03, or by flavor, a100:nvidia.com/gpu=2.50.")
    ] = None,
    form: Annotated[
        str, typer.Option("--output", "-o", metavar="|".join(_FORMS), callback=output.without_equals_sign)
    ] = "table",
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """Report who used how many resource-hours, and how many were lost to preemption."""
    import msgspec

    from sluiceway.api import days
    from sluiceway.cli import usage_options
    from sluiceway.cli.render import usage_text
    from sluiceway.cluster import usage_reading
    from sluiceway.insight.reports import usage as sums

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
        records, scope = usage_reading.read(cluster, namespace or cluster.namespace, everywhere=all_namespaces)
    report = sums.report(records, span, groups, prices, time.time(), resource or ())
    if all_namespaces and scope:
        note = f"You may not list usagerecords, so this is only namespace {scope}. Name another with -n."
        report = msgspec.structs.replace(report, hidden=["usage of other namespaces"], notes=[*report.notes, note])
    if form in tuple(output.Format):
        output.dump(report, output.Format(form))
        return
    if form == "csv":
        typer.echo(usage_text.as_csv(report.items, groups, priced=bool(prices)), nl=False)
    elif report.items:
        usage_text.show(report.items, groups, priced=bool(prices))
    if not report.items:
        where = f" in namespace {scope}" if scope else ""
        hint = "" if records else " It is recorded only with sluiceway.usage.enable."
        typer.echo(printable.plain(f"No usage{where} from {report.first_day} to {report.last_day}.{hint}"), err=True)
    output.notes(report.notes)


@contextlib.contextmanager
def _blaming(option: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise typer.BadParameter(printable.plain(str(error)), param_hint=option) from error
