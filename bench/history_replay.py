"""`python -m bench.history_replay`: real Jobs in a sandbox, and how well `simulate` then gives their waits."""

import argparse
import contextlib
import random
import tempfile
import time
from pathlib import Path

from e2e.support import commands, manifests
from e2e.support.api import Api
from e2e.support.waiting import wait_for
from sluiceway.sandbox import cluster, installation

GPU = "nvidia.com/gpu"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    pick = random.Random(options.seed)
    with (
        tempfile.TemporaryDirectory(prefix="sluiceway-bench-") as logs,
        cluster.running(Path(logs), history_database=f"{logs}/history.db") as sandbox,
        contextlib.closing(Api(sandbox.plane.kubeconfig)) as api,
    ):
        installation.publish_configuration(sandbox.plane, sandbox.operator.config_file)
        api.create_all(manifests.flavor("gpus"), manifests.priority_class("urgent", 100))
        preemption = {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}
        for team in ("a", "b"):
            api.create(manifests.cluster_queue(team, {"gpus": {GPU: 8}}, cohortName="all", preemption=preemption))
            api.create(manifests.local_queue(team, team))
        for number in range(options.jobs):
            time.sleep(pick.expovariate(1 / 2))
            labels = {"kueue.x-k8s.io/priority-class": "urgent"} if pick.random() < 0.1 else {}
            asks = {GPU: pick.choice((1, 2, 2, 4))}
            spec = {"run_seconds": pick.randint(10, 30), "labels": labels, "ttlSecondsAfterFinished": 0}
            api.create(manifests.job(f"job-{number}", pick.choice("ab"), asks, **spec))
        wait_for(lambda: not api.list("Workload", limit=1) and not api.list("HistoryBatch"), timeout=3600)
        print(commands.run(api.kubeconfig, "simulate", "--since=1d").stdout)


if __name__ == "__main__":
    main()
