"""Kueue's scalability runner, unchanged, as the load. The user supplies the command that starts it."""

import asyncio
import shlex
import tempfile
import time
from pathlib import Path

import yaml

from bench import load
from sluiceway.api import resources


async def scalability(stage, api, command):
    probe = load.manifest(resources.RESOURCE_FLAVORS, "probe", {})
    await load.until(lambda: load.create(api, resources.RESOURCE_FLAVORS, probe))
    return await asyncio.to_thread(_run, stage, command)


def _run(stage, command):
    with tempfile.TemporaryDirectory() as output:
        cpu, started = stage.cpu_seconds("kube-apiserver"), time.perf_counter()
        stage.plane.spawn("runner", "env", f"KUBECONFIG={stage.plane.kubeconfig}", *shlex.split(command), "-o", output)
        # It writes its summary and then this file once the last workload has finished. Its clean-up is not timed.
        stage.plane.processes.wait_until(Path(output, "cqStates.csv").exists, "the runner", timeout=3600)
        figures = {
            "seconds": time.perf_counter() - started,
            "API server CPU seconds": stage.cpu_seconds("kube-apiserver") - cpu,
            "operator CPU seconds": stage.cpu_seconds("operator"),
        }
        classes = yaml.safe_load(Path(output, "summary.yaml").read_text())["workloadClasses"]
    return figures | {
        f"mean seconds of waiting, {name}": classes[name]["averageTimeToAdmissionMs"] / 1000 for name in classes
    }
