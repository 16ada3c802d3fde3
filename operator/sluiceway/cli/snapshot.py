"""`sluiceway snapshot`."""

import time
from typing import Annotated

import typer

from sluiceway.cli import connection, output


def snapshot(
    namespace: connection.Namespace = None,
    form: Annotated[output.Format, typer.Option("--output", "-o")] = output.Format.JSON,
    kubeconfig: connection.Kubeconfig = None,
    context: connection.Context = None,
    config: connection.ConfigFile = None,
) -> None:
    """Print the cluster's queues and Workloads as a trace for `simulate`. With -n, one namespace's Workloads."""
    from sluiceway.cli import loading
    from sluiceway.simulation import snapshots

    with connection.reporting_failures():
        loaded = loading.load(connection.Connection(kubeconfig, context), namespace, config)
    for hidden in loaded.hidden.values():
        typer.echo(output.plain(f"warning: the snapshot lacks {hidden}, which you may not read"), err=True)
    if not loaded.config_source:
        typer.echo("warning: found no Configuration, so the defaults are assumed; name one with --config", err=True)
    objects = [
        body
        for body in loaded.objects
        if body["kind"] != "Workload" or namespace in (None, body["metadata"]["namespace"])
    ]
    output.dump(snapshots.take(objects, loaded.config, time.time()), form)
