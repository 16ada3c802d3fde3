"""`sluiceway takeover`, `sluiceway hand-back`, `sluiceway leave` and `sluiceway restore`."""

import functools
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sluiceway.cli import options
from sluiceway.kube.blocking import connection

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


def leave(
    *,
    dry_run: DryRun = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask before the first step.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Leave even while placed or elastic jobs run, whose later Pods stay gated.")
    ] = False,
    backup: Backup = None,
    release: Annotated[str, typer.Option(help="Sluiceway's Helm release.")] = "sluiceway",
    release_namespace: ReleaseNamespace = "sluiceway-system",
    timeout: Timeout = 120,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    config_file: options.ConfigFile = None,
) -> None:
    """Stop queueing for good: save the ledger, start the jobs that wait, and delete every queue. It asks first."""
    from sluiceway.migration import leaving, steps

    wishes = steps.Wishes(backup or _backup_file(), release, release_namespace, timeout)
    with options.reporting_failures():
        cluster = connection.Connection(kubeconfig, context)
    usage_file = wishes.backup.with_name(f"{wishes.backup.stem}-usage.csv")
    departure = leaving.Departure(cluster, config_file, usage_file, functools.partial(_all_usage, cluster), force)
    _migrate(functools.partial(leaving.plan, departure), wishes, dry_run, kubeconfig, context, agreed=yes)


def _all_usage(cluster: connection.Connection) -> str:
    """As CSV, in all the detail that the ledger has."""
    from sluiceway.api import days
    from sluiceway.cli.render import usage_text
    from sluiceway.cluster import usage_reading
    from sluiceway.insight.reports import usage

    records, _ = usage_reading.read(cluster, cluster.namespace, everywhere=True)
    period = usage.Period(0, days.next_month(max((record.month for record in records), default=0)))
    groups = [usage.DAY, *usage.GROUPS]
    return usage_text.as_csv(usage.rows(records, period, groups, {}), groups, priced=False)


def restore(
    backup: Annotated[Path, typer.Argument(dir_okay=False, help="A backup written by takeover, hand-back or leave.")],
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
    planner: "steps.Planner",
    wishes: "steps.Wishes",
    dry_run: bool,
    kubeconfig: Path | None,
    context: str | None,
    *,
    agreed: bool = False,
) -> None:
    import asyncio

    from sluiceway.kube import client, credentials, errors
    from sluiceway.migration import steps

    async def migrate() -> None:
        async with client.Client(credentials.load(kubeconfig, context)) as api:
            typer.echo(f"Cluster: {api.credentials.server}")
            await steps.carry_out(await planner(api, wishes), dry_run=dry_run, agreed=agreed)

    with options.reporting_failures():
        try:
            asyncio.run(migrate())
        except (errors.SetupError, errors.ApiError) as error:
            raise connection.Failure(str(error)) from error
