"""How long the shared page takes to answer a user of one namespace, while it is busy with changes and estimates."""

import asyncio
import contextlib
import itertools
import statistics
import sys
import time

import aiohttp

from bench import load
from sluiceway.api import resources, times
from sluiceway.sandbox import loopback

SAMPLES = 40
_ESTIMATES = "page: seconds to the first estimates"


async def figures(stage, api, queues, token):
    """`queues` are ClusterQueues in which workloads wait, each with a LocalQueue of its name."""
    address = f"{loopback.HOST}:{loopback.claim_port()}"
    command = sys.executable, "-m", "sluiceway", "serve-page", f"--kubeconfig={stage.plane.kubeconfig}"
    headers = {"Authorization": f"Bearer {token}"}
    found, started = {}, time.perf_counter()
    process = stage.plane.spawn("page", *command, f"--address={address}")
    async with aiohttp.ClientSession(f"http://{address}", headers=headers, raise_for_status=True) as session:

        async def view(**query):
            async with session.get("/view", params=query) as reply:
                shown = await reply.json()
            if times.seconds(shown["estimatedAt"]):
                found.setdefault(_ESTIMATES, time.perf_counter() - started)
            return shown

        async def listens():
            process.check()
            with contextlib.suppress(aiohttp.ClientConnectorError):
                return await view()

        await load.until(listens)
        first = await view()
        found["page: seconds to start"] = time.perf_counter() - started
        waiting = [f"{row['namespace']}/{row['name']}" for row in first["sections"][-1]["first"]]
        found.update(await _response_times(api, view, queues, waiting))

        async def shows_latest():
            return (await view(search="page-latest"))["sections"]

        async def has_estimates():
            await view()
            return _ESTIMATES in found

        await load.create(api, resources.WORKLOADS, load.workload("page-latest", queues[0]))
        submitted = time.perf_counter()
        await load.until(shows_latest, pause=0.7)
        found["page: seconds until a new job is found"] = time.perf_counter() - submitted
        await load.until(has_estimates, stage.cap, pause=0.7)
    found["page: resident MB"] = stage.resident_megabytes("page")
    process.stop()
    return found


async def _response_times(api, view, queues, waiting):
    delays = {"queue": [], "search": [], "explanation": []}
    for number, queue, workload in zip(range(SAMPLES), itertools.cycle(queues), itertools.cycle(waiting)):
        await load.create(api, resources.WORKLOADS, load.workload(f"page-{number}", queue))
        queries = {"queue": queue}, {"search": str(number)}, {"queue": queue, "workload": workload}
        for seconds, query in zip(delays.values(), queries, strict=True):
            asked = time.perf_counter()
            await view(**query)
            seconds.append(time.perf_counter() - asked)
            await asyncio.sleep(0.1)
    medians = {f"page: {what}, median ms": 1000 * statistics.median(each) for what, each in delays.items()}
    every = [seconds for each in delays.values() for seconds in each]
    return medians | {
        "page: p95 ms": 1000 * statistics.quantiles(every, n=20, method="inclusive")[-1],
        "page: longest answer, ms": 1000 * max(every),
    }
