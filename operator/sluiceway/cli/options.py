"""kubectl's connection options, and how a command ends when it cannot go on."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from sluiceway.api import printable
from sluiceway.cli import completion, output
from sluiceway.kube.blocking import connection

_PANEL = "Connection"
Kubeconfig = Annotated[
    Path | None, typer.Option("--kubeconfig", help="Default: $KUBECONFIG, else ~/.kube/config.", rich_help_panel=_PANEL)
]
Context = Annotated[str | None, typer.Option("--context", help="The kubeconfig context.", rich_help_panel=_PANEL)]
ConfigFile = Annotated[
    Path | None,
    typer.Option("--config", help="The operator's Configuration. Default: its ConfigMap.", rich_help_panel=_PANEL),
]
Namespace = Annotated[
    str | None,
    typer.Option(
        "--namespace",
        "-n",
        help="Default: the context's namespace.",
        callback=output.without_equals_sign,
        autocompletion=completion.namespaces,
    ),
]
AllNamespaces = Annotated[bool, typer.Option("--all-namespaces", "-A", help="Every namespace.")]


@contextlib.contextmanager
def reporting_failures() -> Iterator[None]:
    """Turn a Failure into a message and exit status 1."""
    try:
        yield
    except connection.Failure as failure:
        typer.echo(f"error: {printable.plain(str(failure))}", err=True)
        raise typer.Exit(1) from None
