"""Work that grows with the cluster leaves room for the webhooks and for admissions, and still gets to its end."""

import asyncio
import types

from sluiceway.api import config, names, resources
from sluiceway.controller import jobs, runtime
from sluiceway.controller.jobs import reconciler, store
from sluiceway.controller.write import dispatch, status_writer, workload_writer


def test_a_new_leader_looks_at_every_workload_of_a_job_a_few_at_a_time(monkeypatch):
    monkeypatch.setattr(reconciler, "_LOOKS_AT_A_TIME", 10)

    async def run():
        running = runtime.Runtime(config.Configuration(), None)
        jobs.install(running, None, store.Store())
        running.dispatcher.limit, queue, seen = 0, running.work_queues[0], {0}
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


def test_in_a_flood_of_workloads_statuses_are_written_one_by_one_and_an_edited_queue_goes_first(monkeypatch):
    written, wrote, now = [], asyncio.Event(), 0.0
    monkeypatch.setattr(dispatch, "monotonic", lambda: now)
    monkeypatch.setattr(status_writer, "time", types.SimpleNamespace(monotonic=lambda: now))

    def queue(name, version=1, generation=1):
        metadata = {"name": name, "uid": name, "resourceVersion": str(version), "generation": generation}
        return {"metadata": metadata | {"finalizers": [names.IN_USE_FINALIZER]}, "spec": {}}

    async def patch(resource, namespace, name, changes, **_):
        written.append(name)
        wrote.set()
        return queue(name, 1000 + len(written), 2 if name == "d" else 1) | {"status": changes["status"]}

    async def run():
        nonlocal now
        running = runtime.Runtime(config.Configuration(), types.SimpleNamespace(patch=patch))
        status_writer.start(running)
        workload_writer.start(running)
        running.dispatcher.background.pop()  # no reasons
        running.dispatcher.limit = 0
        for name in "abcdefghij":
            running.observe(resources.CLUSTER_QUEUES, queue(name))
        running.elected, running.unsynced = True, set()
        for uid in map(str, range(dispatch.BURST_SIZE)):
            metadata = {"namespace": "team", "name": uid, "uid": uid, "resourceVersion": "1"}
            running.observe(resources.WORKLOADS, {"metadata": metadata, "spec": {}})
        running.observe(resources.CLUSTER_QUEUES, queue("d", 2, generation=2))
        running.dispatcher.limit, counts = 1, []
        for wanted, pause in (1, 0), (2, status_writer.APART_IN_BURST_SECONDS), (10, dispatch.LULL_SECONDS):
            now += pause
            while len(written) < wanted:
                await asyncio.wait_for(wrote.wait(), 60)
                wrote.clear()
            await asyncio.sleep(2 * status_writer.GATHER_SECONDS)
            counts.append(len(written))
        return counts

    assert asyncio.run(run()) == [1, 2, 10]
    assert written[0] == "d"
