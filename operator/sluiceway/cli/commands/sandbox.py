"""`sluiceway sandbox`: a local cluster that stays up for a person's own kubectl."""

import contextlib
import shlex
import signal
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from sluiceway.kube.blocking import connection
from sluiceway.sandbox.errors import SandboxError

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def sandbox(
    folder: Annotated[Path, typer.Option("--dir", file_okay=False, help="For the kubeconfig, logs and history.")],
    config_file: Annotated[
        Path | None, typer.Option("--config", exists=True, dir_okay=False, help="The operator's Configuration file.")
    ] = None,
    racks_file: Annotated[
        Path | None, typer.Option("--racks", exists=True, dir_okay=False, help="A description of nodes in racks.")
    ] = None,
    metrics_port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="The loopback port for metrics.", show_default="a free one")
    ] = None,
    autoscaler: Annotated[
        bool, typer.Option("--autoscaler", help="Answer ProvisioningRequests by adding nodes.")
    ] = False,
    worker_count: Annotated[
        int, typer.Option("--workers", min=0, max=4, help="More clusters, joined to this one by MultiKueue.")
    ] = 0,
    operator: Annotated[bool, typer.Option(help="Run the operator and register its webhooks.")] = True,
) -> None:
    """Run a local Kubernetes cluster with Sluiceway and simulated nodes, until interrupted."""
    with ending_cleanly(interrupted_status=0):
        from sluiceway.sandbox import cluster, credentials, directory, installation, loopback, workers

        if not operator and (config_file or metrics_port):
            typer.echo("warning: --config and --metrics-port do nothing with --no-operator", err=True)
        elif metrics_port and not loopback.is_free(metrics_port):
            raise SandboxError(f"Port {metrics_port} is in use or not allowed. Choose another --metrics-port.")
        elif config_file:
            _check(config_file)

        racked = _racked_nodes(racks_file) if racks_file else []
        folder = folder.absolute()
        starting = cluster.running(
            folder / "logs",
            config_file,
            metrics_port=metrics_port,
            start_operator=operator,
            with_autoscaler=autoscaler,
            history_database=str(folder / "history.db") if operator else "",
            api_server_flags=workers.MANAGER_FLAGS if worker_count else (),
            report=typer.echo,
        )
        joining = workers.started(folder, worker_count, config_file, report=typer.echo)
        with directory.claimed(folder) as kubeconfig, starting as running, joining as others:
            workers.join_all(running.plane.client, config_file, others)
            if racked:
                typer.echo(f"Adding {len(racked):,} nodes in racks")
            for node in racked:
                running.plane.client.create(node)
            if operator:
                installation.publish_configuration(running.plane, running.operator.config_file)
            else:
                installation.create_default_namespace(running.plane)
            credentials.write_private(kubeconfig, running.plane.kubeconfig.read_bytes())
            lines = [
                "\nThe sandbox is ready. In another terminal:\n",
                f"  export KUBECONFIG={shlex.quote(str(kubeconfig))}",
                f"  export PATH=$PATH:{shlex.quote(str(running.plane.programs))}  # if you have no kubectl",
                "  kubectl get clusterqueues\n",
                *(f"Worker:  {shlex.quote(str(folder / name / 'kubeconfig'))}" for name in others),
                *([f"Metrics: {running.operator.metrics_url}"] if operator else []),
                f"Logs:    {folder / 'logs'}",
                "Ctrl-C stops the sandbox and discards its objects. The history of its jobs stays.",
            ]
            typer.echo("\n".join(lines))
            while True:
                for plane in (running.plane, *others.values()):
                    plane.processes.check()
                time.sleep(0.5)


def _check(config_file: Path) -> None:
    """Report a mistake now, and not after the control plane has started."""
    from sluiceway.api import config
    from sluiceway.controller import configuration

    try:
        _, warnings = configuration.load(config_file)
    except config.ConfigError as error:
        raise SandboxError(str(error)) from error
    for warning in warnings:
        typer.echo(f"warning: {warning}", err=True)


def _racked_nodes(file: Path) -> list[dict[str, Any]]:
    from sluiceway.api import printable
    from sluiceway.simulation import racks, setups

    try:
        if not (found := racks.nodes(racks.read(setups.documents(file.read_bytes())))):
            raise ValueError("it is empty")
    except ValueError as error:
        raise SandboxError(printable.plain(f"{file}: {error}")) from error
    return found


@contextlib.contextmanager
def ending_cleanly(interrupted_status: int) -> Iterator[None]:
    """Unwind on a signal to stop, and turn a failure into a message."""

    def interrupt(*_: object) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)  # A second signal must not cut the clean-up short.
        raise KeyboardInterrupt

    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Respect nohup.
            signal.signal(number, interrupt)
    try:
        yield
    except KeyboardInterrupt:
        raise typer.Exit(interrupted_status) from None
    except (SandboxError, connection.Failure, OSError) as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(1) from None
