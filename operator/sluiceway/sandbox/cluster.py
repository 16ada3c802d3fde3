"""The whole sandbox: a control plane with Sluiceway installed and running."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sluiceway.api import config
from sluiceway.sandbox import autoscaler, control_plane, credentials, installation, local_history, local_operator


@dataclass(frozen=True)
class Sandbox:
    plane: control_plane.ControlPlane
    operator: local_operator.LocalOperator
    history: local_history.LocalHistory | None = None


@contextlib.contextmanager
def running(
    logs: Path,
    config_file: Path | None = None,
    *,
    metrics_port: int | None = None,
    start_operator: bool = True,
    controllers: bool = True,
    with_nodes: bool = True,
    with_autoscaler: bool = False,
    history_database: str = "",
    api_server_flags: Sequence[str] = (),
    report: Callable[[str], object] = lambda step: None,
) -> Iterator[Sandbox]:
    """Yield a sandbox once all of it is ready. Without `start_operator`, the caller may start its operator.

    With `history_database` it keeps a history there, unless its Configuration turns that off.
    """
    with contextlib.closing(control_plane.ControlPlane(logs, api_server_flags)) as plane:
        report("Starting etcd and the API server")
        plane.start_etcd()
        plane.start_api_server()
        report("Installing the CRDs and admission policies")
        installation.install(plane)
        if with_autoscaler:
            report("Starting the simulated autoscaler")
            _start_autoscaler(plane)
        history = None
        if history_database:
            config_file = local_history.turned_on(config_file, plane.state)
            if config.load(config_file)[0].sluiceway.history.enable:
                report("Starting the history's recorder")
                history = local_history.LocalHistory(plane, config_file, history_database)
                history.spawn()
        operator = local_operator.LocalOperator(plane, config_file, metrics_port=metrics_port, visibility=True)
        if start_operator:
            report("Starting the operator")
            operator.register_webhooks()
            operator.spawn()
        if controllers:
            report("Starting the controller manager")
            plane.start_controller_manager()
        if with_nodes:
            report("Starting the scheduler and the simulated nodes")
            plane.start_nodes()
        if start_operator:
            operator.wait_until_ready()
        if history:
            history.wait_until_ready()
        yield Sandbox(plane, operator, history)


def _start_autoscaler(plane: control_plane.ControlPlane) -> None:
    installation.install_crds(plane, [autoscaler.definition()])
    plane.spawn("autoscaler", sys.executable, "-m", autoscaler.__name__, plane.kubeconfig_for(credentials.KUBELET))
