"""`sluiceway workloads`."""

from typing import Annotated

import typer

from sluiceway.api import printable, times
from sluiceway.cli import completion, options, output
from sluiceway.kube.blocking import connection


def workloads(
    *,
    namespace: options.Namespace = None,
    all_namespaces: options.AllNamespaces = False,
    queue: Annotated[
        str | None,
        typer.Option("--queue", "-q", help="Only this ClusterQueue or LocalQueue.", autocompletion=completion.queues),
    ] = None,
    finished: Annotated[bool, typer.Option("--finished", help="Include those that have finished.")] = False,
    estimates: output.Estimates = True,
    form: output.Output = None,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    config_file: options.ConfigFile = None,
) -> None:
    """List workloads in the order they will be tried, with position, age, estimated start and reason."""
    from sluiceway.cli import subjects
    from sluiceway.cli.render import workload_text
    from sluiceway.cluster import asking
    from sluiceway.insight import questions

    with options.reporting_failures():
        source = asking.Source(connection.Connection(kubeconfig, context), namespace, config_file, estimates=estimates)
        scope = None if all_namespaces else source.namespace
        report = source.answer(scope, questions.Workloads(queue, finished))
        report = subjects.with_jobs_that_lack_a_workload(source, scope, queue, report)
    if form:
        output.dump(report, form)
        return
    if report.items:
        workload_text.show(report.items, times.seconds(report.time), namespaces=all_namespaces)
    else:
        typer.echo(printable.plain(f"No workloads found{f' in namespace {scope}' if scope else ''}."), err=True)
    output.notes(report.notes)
