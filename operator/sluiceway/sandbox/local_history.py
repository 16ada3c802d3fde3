"""Runs the history's recorder as a child process of a control plane."""

import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from sluiceway.api import config
from sluiceway.sandbox import control_plane, credentials, local_operator, loopback, processes


def turned_on(config_file: Path | None, directory: Path) -> Path:
    """The same Configuration with a history, as the chart makes it, unless the file says `enable: false`."""
    fields: dict[str, Any] = {"apiVersion": config.API_VERSION, "kind": "Configuration"}
    if config_file:
        fields = config.read_file(config_file, config.document)
    own: dict[str, dict[str, object]] = dict(fields.get("sluiceway") or {})
    own["history"] = {"enable": True} | (own.get("history") or {})
    path = directory / "config.yaml"
    path.write_text(yaml.safe_dump(fields | {"sluiceway": own}, sort_keys=False))
    return path


class LocalHistory:
    """The attributes are read at each start."""

    def __init__(
        self, plane: control_plane.ControlPlane, config_file: Path, database: str, name: str = "history"
    ) -> None:
        self.config_file = config_file
        self.database = database
        self.name = name
        self.flags: Sequence[str] = ()
        self.process: processes.Process | None = None
        self._plane = plane
        self._health_address = f"{loopback.HOST}:{loopback.claim_port()}"

    def start(self) -> None:
        self.spawn()
        self.wait_until_ready()

    def spawn(self) -> None:
        self.process = self._plane.spawn(
            self.name,
            *(sys.executable, "-m", "sluiceway", "serve-history"),
            f"--kubeconfig={self._plane.kubeconfig_for(credentials.OPERATOR)}",
            f"--config={self.config_file.absolute()}",
            f"--database={self.database}",
            f"--health-address={self._health_address}",
            *self.flags,
        )

    def wait_until_ready(self) -> None:
        url = f"http://{self._health_address}/healthz"
        self._plane.processes.wait_until(lambda: local_operator.fetch(url), self.name)

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int | None:
        return self.process.stop(how) if self.process else None
