"""`sluiceway serve-history`, `backup-history` and `restore-history`: the commands that open the database."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sluiceway.cli import options, sigterm
from sluiceway.kube.blocking import connection

if TYPE_CHECKING:
    from sluiceway.history import database

Address = Annotated[
    str,
    typer.Option(
        "--database", envvar="SLUICEWAY_HISTORY_DATABASE", help="The path of an SQLite file, or a PostgreSQL URL."
    ),
]


@sigterm.heeded_from_the_start()
def serve_history(
    *,
    address: Address,
    config_file: Annotated[Path, typer.Option("--config", help="The operator's Configuration file.")],
    health_address: Annotated[str, typer.Option(metavar="HOST:PORT", help="Where /healthz is served.")] = ":8081",
    lease: Annotated[str, typer.Option(help="With several replicas: work only while holding this Lease.")] = "",
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
) -> None:
    """Record every job in a database, and answer `sluiceway history`. The chart runs this."""
    import uvloop

    from sluiceway.api import config
    from sluiceway.controller import logs
    from sluiceway.history import service
    from sluiceway.kube import credentials, errors

    logs.configure("info")
    with _opened(address) as opened:
        try:
            settings, _ = config.load(config_file)
            if not settings.sluiceway.history.enable:
                raise connection.Failure(f"{config_file}: sluiceway.history.enable is not set")
            uvloop.run(service.serve(settings, credentials.load(kubeconfig, context), opened, health_address, lease))
        except (config.ConfigError, errors.SetupError) as error:
            raise connection.Failure(str(error)) from error


def backup_history(*, address: Address) -> None:
    """Write the whole history to standard output, gzipped. The recorder may go on meanwhile."""
    from sluiceway.history import backups

    with _opened(address) as opened:
        if sys.stdout.isatty():
            raise connection.Failure("a backup is no text: send it to a file, as in > history.jsonl.gz")
        if opened.is_sqlite and not Path(address).exists():
            raise connection.Failure(f"{address} does not exist")
        try:
            count = backups.write(opened, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        except OSError as error:
            raise connection.Failure(f"the backup is not complete: {error.strerror}") from error
    typer.echo(f"Jobs saved: {count:,}", err=True)


def restore_history(*, address: Address) -> None:
    """Add the jobs of a backup, from standard input, to a database. It deletes nothing, and doubles no job."""
    from sluiceway.history import backups

    with _opened(address) as opened:
        if sys.stdin.isatty():
            raise connection.Failure("give the backup as standard input, as in < history.jsonl.gz")
        opened.migrate()
        try:
            count = backups.restore(opened, sys.stdin.buffer)
        except backups.Unreadable as error:
            raise connection.Failure(f"standard input: {error}") from error
    typer.echo(f"Jobs restored: {count:,}", err=True)


@contextlib.contextmanager
def _opened(address: str) -> Iterator["database.Database"]:
    from sluiceway.history import database

    with options.reporting_failures():
        try:
            with contextlib.closing(database.Database(address)) as opened:
                yield opened
        except database.Unavailable as error:
            raise connection.Failure(f"the history's database: {error}") from error
