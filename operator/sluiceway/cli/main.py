"""The `sluiceway` command and the list of its subcommands."""

from typing import Annotated

import typer

import sluiceway
from sluiceway.cli.commands import (
    check_config,
    demo,
    explain,
    queues,
    run,
    sandbox,
    simulate,
    snapshot,
    takeover,
    ui,
    workloads,
)

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"sluiceway {sluiceway.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Decide when batch jobs may start on a shared Kubernetes cluster."""


# Subcommands, in the order that --help lists them: app.command()(module.function)
app.command()(queues.queues)
app.command()(workloads.workloads)
app.command()(explain.explain)
app.command()(ui.ui)
app.command()(simulate.simulate)
app.command()(snapshot.snapshot)
app.command()(run.run)
app.command()(demo.demo)
app.command()(sandbox.sandbox)
app.command()(check_config.check_config)
app.command()(takeover.takeover)
app.command()(takeover.hand_back)
