"""Kueue's scalability runner, unchanged, as the load. The user supplies the command that starts it."""

import asyncio
import shlex
import tempfile
from pathlib import Path

import yaml

from bench import load
from sluiceway.api import resources

CONFIGS = "test/performance/scheduler/configs"  # in Kueue's repository


async def scalability(stage, api, command, config):
    await load.make_flavor(api, "probe")
    figures = await asyncio.to_thread(_run, stage, command, config)
    # The runner goes by the status of queues, which lags. So the work that was really done is counted.
    finished = [each["type"] for each in await load.conditions(api, resources.WORKLOADS)].count("Finished")
    return figures | {"finishes": finished, "finishes a second": finished / figures["seconds"]}


def _run(stage, command, config):
    with tempfile.TemporaryDirectory() as output:
        meter, flags = stage.meter(), (f"--generatorConfig={CONFIGS}/{config}/generator.yaml", "-o", output)
        runner = stage.plane.spawn(
            "runner", "env", f"KUBECONFIG={stage.plane.kubeconfig}", *shlex.split(command), *flags
        )
        # It writes its summary and then this file once the last workload has finished. Its clean-up is not timed.
        ended = Path(output, "cqStates.csv").exists
        stage.plane.processes.wait_until(lambda: ended() or meter.seconds() > stage.cap, "the runner", stage.cap + 60)
        figures = meter.figures()
        runner.kill()
        stage.kill_operator()
        classes = yaml.safe_load(Path(output, "summary.yaml").read_text())["workloadClasses"] if ended() else {}
    return figures | {
        f"mean seconds of waiting, {name}": classes[name]["averageTimeToAdmissionMs"] / 1000 for name in classes
    }
