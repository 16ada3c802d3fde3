"""`sluiceway takeover`, `sluiceway hand-back` and `sluiceway restore`."""

import functools
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sluiceway.cli import options
from sluiceway.cluster import connection

if TYPE_CHECKING:
    from sluiceway.migration import steps

DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the steps, and change nothing.")]
Backup = Annotated[
    Path | None, typer.Option(dir_okay=False, help="A new file for the backup. Default: queues-<time>.yaml.")
]
Release = Annotated[str, typer.Option(help="The Helm release that will own the CRDs.")]
ReleaseNamespace = Annotated[str, typer.Option(help="That release's namespace.")]
Timeout = Annotated[int, typer.Option(min=0, metavar="SECONDS", help="How long to wait for the operator to stop.")]


def takeover(
    *,
    write_values: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Only check, and write the chart's values to this new file.")
    ] = None,
    kueue_config: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Kueue's Configuration. Default: the one its Deployment mounts.")
    ] = None,
    ignore_unsupported: Annotated[
        bool, typer.Option("--ignore-unsupported", help="Move even if a feature in use is not supported.")
    ] = False,
    skip_standby: Annotated[
        bool, typer.Option("--skip-standby", help="Stop Kueue with no proof that Sluiceway will start.")
    ] = False,
    dry_run: DryRun = False,
    backup: Backup = None,
    release: Release = "sluiceway",
    release_namespace: ReleaseNamespace = "sluiceway-system",
    timeout: Timeout = 120,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """Stop Kueue and adopt its queues and Workloads. Running jobs go on. Start with --write-values."""
    from sluiceway.migration import from_kueue, steps

    wishes = steps.Wishes(
        backup or _backup_file(), release, release_namespace, timeout, kueue_config, ignore_unsupported, skip_standby
    )
    planner = functools.partial(from_kueue.prepare, write_values) if write_values else from_kueue.plan
    _migrate(planner, wishes, dry_run, kubeconfig, context)


def hand_back(
    *,
    dry_run: DryRun = False,
    backup: Backup = None,
    release: Release = "kueue",
    release_namespace: ReleaseNamespace = "kueue-system",
    timeout: Timeout = 120,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """Stop Sluiceway and leave the queues and Workloads as Kueue needs them. Install Kueue afterwards."""
    from sluiceway.migration import steps, to_kueue

    wishes = steps.Wishes(backup or _backup_file(), release, release_namespace, timeout)
    _migrate(to_kueue.plan, wishes, dry_run, kubeconfig, context)


def restore(
    backup: Annotated[Path, typer.Argument(dir_okay=False, help="A backup written by takeover or hand-back.")],
    *,
    dry_run: DryRun = False,
    release: Release = "sluiceway",
    release_namespace: ReleaseNamespace = "sluiceway-system",
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """Create the CRDs, queues and Workloads of a backup that the cluster has lost. Stop the operator first."""
    from sluiceway.migration import restoring, steps

    _migrate(
        restoring.plan, steps.Wishes(backup, release, release_namespace, timeout=120), dry_run, kubeconfig, context
    )


def _backup_file() -> Path:
    return Path(time.strftime("queues-%Y%m%d-%H%M%S.yaml"))


def _migrate(
    planner: "steps.Planner", wishes: "steps.Wishes", dry_run: bool, kubeconfig: Path | None, context: str | None
) -> None:
    import asyncio

    from sluiceway.kube import client, credentials, errors
    from sluiceway.migration import steps

    async def migrate() -> None:
        async with client.Client(credentials.load(kubeconfig, context)) as api:
            typer.echo(f"Cluster: {api.credentials.server}")
            await steps.carry_out(await planner(api, wishes), dry_run=dry_run)

    with options.reporting_failures():
        try:
            asyncio.run(migrate())
        except (errors.SetupError, errors.ApiError) as error:
            raise connection.Failure(str(error)) from error
