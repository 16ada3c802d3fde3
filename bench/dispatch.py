"""MultiKueue: the contender is the manager. Both get the same two Sluiceway workers, so only the manager differs."""

import asyncio
import contextlib
import time

from bench import load
from sluiceway.api import resources
from sluiceway.kube import client, credentials
from sluiceway.sandbox import cluster, workers

NAMES = "east", "west"
NAMESPACE = "kueue-system"  # either contender's own


async def to_two_workers(stage, api, count=200):
    """Jobs are submitted to a queue that has room for all on the manager and on each worker."""
    count = stage.scaled(count)
    await load.make_flavor(api)
    async with contextlib.AsyncExitStack() as stack:
        started = load.Sightings(load.UNSUSPENDED)
        for name in NAMES:
            logs = stage.plane.state / name
            plane = stack.enter_context(cluster.running(logs, controllers=False, with_nodes=False)).plane
            remote = await stack.enter_async_context(client.Client(credentials.load(plane.kubeconfig)))
            await load.make_queues(remote, 1, count)
            await stack.enter_async_context(load.following(remote, resources.JOBS, started.see))
            workers.join(stage.plane.client, NAMESPACE, name, workers.kubeconfig(plane))
        workers.add_check(stage.plane.client, NAMES)
        checks = {"admissionChecksStrategy": {"admissionChecks": [{"name": workers.CHECK}]}}
        (queue,) = await load.add_queues(api, [load.quota(count) | checks])
        await load.until(lambda: _all_active(api))
        await load.quiet(stage)
        began = time.perf_counter()
        await load.submit(api, resources.JOBS, (load.job(f"job-{number}", queue) for number in range(count)))
        return {"jobs started on a worker a second": count / (await started.count(count) - began)}


async def _all_active(api):
    found = await asyncio.gather(
        *(load.conditions(api, each) for each in (resources.MULTIKUEUE_CLUSTERS, resources.LOCAL_QUEUES))
    )
    return [each["status"] for conditions in found for each in conditions] == ["True"] * (len(NAMES) + 1)
