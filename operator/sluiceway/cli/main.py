"""The `sluiceway` command and the list of its subcommands."""

from typing import Annotated, Any

import typer
import typer.core

import sluiceway
from sluiceway.cli.commands import (
    check,
    check_config,
    demo,
    explain,
    history,
    history_database,
    init,
    own_jobs,
    queues,
    reservations,
    run,
    sandbox,
    simulate,
    snapshot,
    takeover,
    topology,
    ui,
    usage,
    workloads,
)


def _bare_switches(parameters: list[Any]) -> list[Any]:
    """Typer's help would put <bool> beside a switch, as if it took a value."""
    for each in parameters:
        if isinstance(each, typer.core.TyperOption) and each.is_flag:
            each.metavar = ""
    return parameters


class _Command(typer.core.TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _bare_switches(super().get_params(ctx))


class _Group(typer.core.TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _bare_switches(super().get_params(ctx))


app = typer.Typer(cls=_Group, no_args_is_help=True, pretty_exceptions_enable=False)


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


# In the order that --help lists them.
for _command in (
    queues.queues,
    workloads.workloads,
    explain.explain,
    own_jobs.wait,
    own_jobs.hold,
    own_jobs.release,
    own_jobs.requeue,
    own_jobs.cancel,
    own_jobs.move,
    own_jobs.priority,
    own_jobs.extend,
    topology.topology,
    reservations.reservations,
    history.history,
    usage.usage,
    ui.ui,
    init.init,
    check.check,
    simulate.simulate,
    snapshot.snapshot,
    run.run,
    ui.serve_page,
    history_database.serve_history,
    history_database.backup_history,
    history_database.restore_history,
    demo.demo,
    sandbox.sandbox,
    check_config.check_config,
    takeover.takeover,
    takeover.hand_back,
    takeover.leave,
    takeover.restore,
):
    app.command(cls=_Command)(_command)
