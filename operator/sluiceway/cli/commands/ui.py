"""`sluiceway ui`."""

import contextlib
from typing import Annotated

import typer

from sluiceway.cli import options, output
from sluiceway.cluster import connection


def ui(
    *,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1.", show_default="a free one")] = 0,
    namespace: Annotated[
        str | None,
        typer.Option("--namespace", "-n", help="Only this namespace.", callback=output.without_equals_sign),
    ] = None,
    estimates: output.Estimates = True,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    config_file: options.ConfigFile = None,
) -> None:
    """Serve a read-only live page of the queues, their waiting lines and each job's explanation, on loopback."""
    from sluiceway.cluster import following, loading
    from sluiceway.web import ui_server

    with options.reporting_failures():
        cluster = connection.Connection(kubeconfig, context)
        follower = following.Follower(cluster, loading.load(cluster, namespace, config_file), estimates=estimates)
        try:
            server = ui_server.Server(port, follower, namespace)
        except OSError as error:
            raise connection.Failure(f"Cannot listen on port {port}: {error.strerror}") from error
    with server, contextlib.suppress(KeyboardInterrupt):
        typer.echo(server.url)
        typer.echo("Open this address in a browser. Whoever has it sees what you can. Ctrl-C stops it.", err=True)
        server.serve_forever()
