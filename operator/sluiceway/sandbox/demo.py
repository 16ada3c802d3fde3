"""The demo's story: Jobs wait behind a blocked head until the queue's strategy changes. The history tells of it."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from importlib import resources

import yaml
from rich.console import Console
from rich.live import Live

from sluiceway.kube.blocking import client
from sluiceway.sandbox import cluster, demo_view, local_operator
from sluiceway.sandbox.errors import SandboxError

_QUEUE = "research"
_LARGE_JOBS = 2
# Creation times count whole seconds, so Jobs need more than one between them to have an order.
_BETWEEN_JOBS = 1.1
_TIME_TO_READ = 4


class Demo:
    def __init__(self, sandbox: cluster.Sandbox, console: Console) -> None:
        self._sandbox = sandbox
        self._api = sandbox.plane.client
        self._console = console
        self._live = Live(console=console, transient=True, auto_refresh=False)
        self._jobs = _example("jobs.yaml")

    def play(self) -> None:
        with self._live:
            self._say("Applying examples/queues.yaml: one queue with 8 CPUs, first in, first out.")
            for manifest in _example("queues.yaml"):
                self._api.create(manifest)

            self._say("Submitting examples/jobs.yaml: two large Jobs, then two small ones.")
            for job in self._jobs:
                self._api.create(job)
                self._watch("the Job to be queued", lambda states: "submitted" not in states, linger=_BETWEEN_JOBS)
            self._watch("the first Job to run", lambda states: states[0] in ("running", "finished"))
            before = self._keep("The small Jobs would fit, but StrictFIFO holds them behind train-b.", _TIME_TO_READ)

            self._say("Switching the queue to BestEffortFIFO.")
            self._api.patch("ClusterQueue", _QUEUE, {"spec": {"queueingStrategy": "BestEffortFIFO"}})
            self._watch("the small Jobs to run", lambda states: set(states[_LARGE_JOBS:]) <= {"running", "finished"})
            after = self._keep("The small Jobs have passed train-b, which starts when train-a ends.")

            self._watch("every Job to finish", lambda states: set(states) == {"finished"})
            self._watch("the quota to be free", lambda _: not self._gauges().get("kueue_admitted_active_workloads"))
            end = self._keep("Every Job has finished.")
        self._console.print(demo_view.gauges_table({"Strict": before, "Switched": after, "End": end}))
        self._show_history()

    def _show_history(self) -> None:
        self._say("Deleting the Jobs. The history still has them.")
        for job in self._jobs:
            self._api.delete("Job", job["metadata"]["name"])
        wait_until = self._sandbox.plane.processes.wait_until
        wait_until(lambda: not self._api.list("Workload"), "the Jobs to be gone")
        wait_until(lambda: not self._api.list("HistoryBatch"), "the history")
        self._run("explain", f"job/{self._jobs[_LARGE_JOBS]['metadata']['name']}")
        self._run("history")

    def _run(self, *arguments: str) -> None:
        self._say(f"\n$ sluiceway {' '.join(arguments)}")
        command = sys.executable, "-m", "sluiceway", *arguments, f"--kubeconfig={self._sandbox.plane.kubeconfig}"
        loopback = os.environ | {"NO_PROXY": "*", "no_proxy": "*"}
        result = subprocess.run(command, env=loopback, capture_output=True, text=True, check=False)
        if result.returncode:
            raise SandboxError(f"sluiceway {arguments[0]} failed: {result.stderr.strip()}")
        self._console.print(result.stdout, end="", markup=False, highlight=False, soft_wrap=True)

    def _say(self, text: str) -> None:
        self._console.print(text, style="bold", highlight=False)

    def _look(self) -> demo_view.Picture:
        picture = demo_view.look(self._api, _QUEUE, [job["metadata"]["name"] for job in self._jobs])
        self._live.update(demo_view.jobs_table(picture), refresh=True)
        return picture

    def _gauges(self) -> dict[str, float]:
        return demo_view.gauges(local_operator.fetch(self._sandbox.operator.metrics_url), _QUEUE)

    def _watch(self, what: str, reached: Callable[[list[str]], bool], linger: float = 0) -> None:
        """Keep the table live until the Jobs' states are as wanted."""
        self._sandbox.plane.processes.wait_until(lambda: reached([row.state for row in self._look().rows]), what)
        time.sleep(linger)

    def _keep(self, caption: str, linger: float = 0) -> dict[str, float]:
        """Leave the table on the screen as it is now, and return the gauges."""
        table = demo_view.jobs_table(self._look())
        gauges = self._gauges()
        self._live.update("", refresh=True)
        self._console.print("", table, caption, "", sep="\n", highlight=False)
        time.sleep(linger)
        return gauges


def _example(name: str) -> list[client.Object]:
    return list(yaml.safe_load_all((resources.files("sluiceway") / "examples" / name).read_text()))
