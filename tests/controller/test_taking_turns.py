"""Work that grows with the cluster leaves the event loop to the webhooks now and then, and still gets to its end."""

import asyncio

from sluiceway.api import config, resources
from sluiceway.controller import jobs, runtime
from sluiceway.controller.jobs import reconciler


def test_a_new_leader_looks_at_every_workload_of_a_job_a_few_at_a_time(monkeypatch):
    monkeypatch.setattr(reconciler, "_LOOKS_AT_A_TIME", 10)

    async def run():
        running = runtime.Runtime(config.Configuration(), None)
        jobs.install(running, None)
        running.dispatcher.limit, (queue,), seen = 0, running.work_queues, {0}
        for name in map(str, range(25)):
            owner = {"apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": f"job-{name}", "controller": True}
            metadata = {"namespace": "team", "name": name, "uid": name, "resourceVersion": "1"}
            running.observe(resources.WORKLOADS, {"metadata": metadata | {"ownerReferences": [owner]}, "spec": {}})
        running.elected, running.unsynced = True, set()
        for _ in range(10):
            await asyncio.sleep(0)
            seen.add(len(queue))
        return sorted(seen)

    assert asyncio.run(run()) == [0, 10, 20, 25]
