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
NEW_JOBS = 10
PAUSE_SECONDS = 1  # between a browser's requests, as in polling.js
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

        async def has_estimates():
            await view()
            return _ESTIMATES in found

        found.update(await _delays_of_new_jobs(api, view, queues[0]))
        await load.until(has_estimates, stage.cap, pause=0.7)
    found["page: resident MB"] = stage.resident_megabytes("page")
    process.stop()
    return found


async def _delays_of_new_jobs(api, view, queue):
    """The worst case for someone who looks: the job is stored just after their browser has asked."""

    async def seconds_until(wanted, name, since):
        while True:
            await asyncio.sleep(PAUSE_SECONDS)
            if any(wanted(row) for section in (await view(search=name))["sections"] for row in section["first"]):
                return time.perf_counter() - since

    shown = []
    for number in range(NEW_JOBS):
        name = f"page-new-{number}"
        await load.create(api, resources.WORKLOADS, load.workload(name, queue))
        submitted = time.perf_counter()
        shown.append(await seconds_until(bool, name, submitted))
    placed = await seconds_until(lambda row: row["position"], name, submitted)
    return {
        "page: seconds until a new job shows, median": statistics.median(shown),
        "page: seconds until a new job shows, longest": max(shown),
        "page: seconds until it has a position": placed,
    }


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
