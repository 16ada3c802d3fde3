"""A fresh control plane for each run, with Sluiceway, a peer, or no operator on it."""

import contextlib
import os
import shlex
import signal
import tempfile
from dataclasses import dataclass
from pathlib import Path

from sluiceway.sandbox import control_plane, installation, local_operator

SLUICEWAY, PEER, LIMIT = "sluiceway", "peer", "limit"


@dataclass
class Stage:
    plane: control_plane.ControlPlane
    contender: str
    peer_command: str
    operator: local_operator.LocalOperator | None = None

    def start_operator(self):
        if self.contender == SLUICEWAY:
            self.operator.spawn()
        elif self.contender == PEER:
            self.plane.spawn("operator", "env", f"KUBECONFIG={self.plane.kubeconfig}", *shlex.split(self.peer_command))

    def kill_operator(self):
        self.plane.processes.running()["operator"].stop(signal.SIGKILL)

    def cpu_seconds(self, process):
        fields = self._proc(process, "stat").rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def resident_megabytes(self):
        return int(self._proc("operator", "statm").split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6

    def operator_command(self):
        return self._proc("operator", "cmdline").rstrip("\0").split("\0")

    def _proc(self, process, file):
        return Path(f"/proc/{self.plane.processes.running()[process].pid}/{file}").read_text()


@contextlib.contextmanager
def staged(contender, peer_command):
    """No controller manager and no nodes: they would cost both contenders the same, and hide the difference."""
    with (
        tempfile.TemporaryDirectory(prefix="sluiceway-bench-") as logs,
        control_plane.running(Path(logs), controllers=False, with_nodes=False) as plane,
    ):
        stage = Stage(plane, contender, peer_command)
        if contender != PEER:
            installation.install(plane)
        if contender == SLUICEWAY:
            stage.operator = local_operator.LocalOperator(plane)
            stage.operator.start()
        else:
            stage.start_operator()
        yield stage
