"""`sluiceway workloads`."""

from typing import Annotated

import typer

from sluiceway.api import printable
from sluiceway.cli import completion, options, output
from sluiceway.cluster import connection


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
    from sluiceway.cli.render import workload_text
    from sluiceway.cluster import loading
    from sluiceway.insight import explanation, remedies, rows

    with options.reporting_failures():
        cluster = connection.Connection(kubeconfig, context)
        seen = loading.load(cluster, namespace, config_file).situation(estimates=estimates)
        known = {*seen.world.forest.queues, *(local.name for local in seen.world.local_queues.values())}
        if queue and queue not in known and seen.complete:
            close = remedies.closest(queue, known)
            raise connection.Failure(f"No queue is named {queue}." + (f" Did you mean {close}?" if close else ""))
    scope = None if all_namespaces else namespace or cluster.namespace
    listed = rows.in_order(seen, scope, queue, finished=finished)
    seen.wants_estimates = {entry.uid for entry in listed}
    found = [rows.of(seen, entry) for entry in listed]
    report = seen.report("WorkloadList", found, explanation.config_notes(seen))
    if form:
        output.dump(report, form)
        return
    if found:
        workload_text.show(found, seen.now, namespaces=all_namespaces)
    else:
        typer.echo(printable.plain(f"No workloads found{f' in namespace {scope}' if scope else ''}."), err=True)
    output.notes(report.notes)
