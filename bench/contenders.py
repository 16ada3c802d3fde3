"""A fresh control plane for each run, with Sluiceway, a peer, or no operator on it."""

import contextlib
import os
import shlex
import signal
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import yaml

from sluiceway.api import config
from sluiceway.sandbox import control_plane, installation, local_history, local_operator

SLUICEWAY, PEER, LIMIT = "sluiceway", "peer", "limit"

_METERED = {"kube-apiserver": "API server", "operator": "operator", "history": "recorder"}
_CONFIGURATION = {"apiVersion": config.API_VERSION, "kind": "Configuration"}
_FAIR_SHARING = {"fairSharing": {"preemptionStrategies": ["LessThanOrEqualToFinalShare", "LessThanInitialShare"]}}


@dataclass
class Stage:
    plane: control_plane.ControlPlane
    contender: str
    scale: float
    cap: float  # the seconds after which a long scenario ends, and gives its figures so far
    operator: local_operator.LocalOperator | None = None

    def scaled(self, size):
        return max(1, round(size * self.scale))

    def meter(self):
        return Meter(self)

    def kill_operator(self):
        self.plane.processes.running()["operator"].stop(signal.SIGKILL)

    def cpu_seconds(self, process):
        fields = self._proc(process, "stat").rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def resident_megabytes(self, process="operator"):
        return int(self._proc(process, "statm").split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6

    def operator_command(self):
        return self._proc("operator", "cmdline").rstrip("\0").split("\0")

    def _proc(self, process, file):
        return Path(f"/proc/{self.plane.processes.running()[process].pid}/{file}").read_text()


class Meter:
    """Time and CPU from now on."""

    def __init__(self, stage):
        self.started = time.perf_counter()
        self._stage, processes = stage, stage.plane.processes.running()
        self._before = {name: stage.cpu_seconds(name) for name in _METERED if name in processes}

    def seconds(self):
        return time.perf_counter() - self.started

    def cpu_seconds(self):
        return {_METERED[name]: self._stage.cpu_seconds(name) - before for name, before in self._before.items()}

    def figures(self):
        return {"seconds": self.seconds()} | {f"{name} CPU seconds": cpu for name, cpu in self.cpu_seconds().items()}


@contextlib.contextmanager
def staged(contender, options, *, fair_sharing=False, lease=False, visibility=False):
    """No controller manager and no nodes: they would cost both contenders the same, and hide the difference."""
    with (
        tempfile.TemporaryDirectory(prefix="sluiceway-bench-") as logs,
        control_plane.running(Path(logs), controllers=False, with_nodes=False) as plane,
    ):
        stage = Stage(plane, contender, options.scale, options.cap)
        if contender == PEER:
            command = *shlex.split(options.peer), *["--fair-sharing"] * fair_sharing
            plane.spawn("operator", "env", f"KUBECONFIG={plane.kubeconfig}", *command)
        else:
            installation.install(plane)
        if contender == SLUICEWAY:
            installation.create_default_namespace(plane)
            usage = {"sluiceway": {"usage": {"enable": True, "flushInterval": options.usage}}} if options.usage else {}
            file = Path(logs, "config.yaml")
            file.write_text(yaml.safe_dump(_CONFIGURATION | (_FAIR_SHARING if fair_sharing else {}) | usage))
            if options.history:
                file = local_history.turned_on(file, plane.state)
                local_history.LocalHistory(plane, file, f"{logs}/history.db").start()
            flags = ["--leader-elect" if lease else "--no-leader-elect"]
            stage.operator = local_operator.LocalOperator(plane, file, flags=flags, visibility=visibility)
            stage.operator.start()
        yield stage
