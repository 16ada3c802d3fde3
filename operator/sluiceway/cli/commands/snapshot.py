"""`sluiceway snapshot`."""

import time
from typing import Annotated

import typer

from sluiceway.api import printable
from sluiceway.cli import options, output
from sluiceway.kube.blocking import connection


def snapshot(
    namespace: options.Namespace = None,
    form: Annotated[output.Format, typer.Option("--output", "-o")] = output.Format.JSON,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    config: options.ConfigFile = None,
) -> None:
    """Print the cluster's queues and Workloads as a trace for `simulate`. With -n, one namespace's Workloads."""
    from sluiceway.cluster import loading
    from sluiceway.simulation import snapshots

    with options.reporting_failures():
        loaded = loading.load(connection.Connection(kubeconfig, context), namespace, config, with_usage=True)
    for hidden in loaded.hidden.values():
        typer.echo(printable.plain(f"warning: the snapshot lacks {hidden}, which you may not read"), err=True)
    if not loaded.config_source:
        typer.echo("warning: found no Configuration, so the defaults are assumed; name one with --config", err=True)
    objects = [
        body
        for body in loaded.objects
        if body["kind"] != "Workload" or namespace in (None, body["metadata"]["namespace"])
    ]
    output.dump(snapshots.take(objects, loaded.config, time.time()), form)
