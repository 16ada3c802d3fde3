"""Each scenario runs on a fresh stage, and returns its figures by name."""

import asyncio
import functools
import statistics
import time

from bench import contenders, load, probing
from sluiceway.api import resources

WORKLOADS = resources.WORKLOADS
LATENCY_SAMPLES = 15
LIMIT_CLIENTS = 32
RESTARTS = 3


async def drain(stage, api, queues, workloads=3000):
    """Workloads are parked with no quota, and then all quota is raised."""
    workloads = stage.scaled(workloads)
    names = await _park(stage, api, queues, workloads)
    versions = {}
    if stage.contender == contenders.LIMIT:
        async for page in api.pages(WORKLOADS):
            versions |= {each["metadata"]["name"]: each for each in page}
    async with load.watching(api, WORKLOADS, load.ADMITTED) as admitted:
        meter = stage.meter()
        await load.edit_queues(api, names, load.quota(workloads))
        await load.each(versions.values(), functools.partial(_admit_by_hand, api), LIMIT_CLIENTS)
        rate = workloads / (await admitted.count(workloads) - meter.started)
        costs = {f"{name} ms per admission": 1000 * cpu / workloads for name, cpu in meter.cpu_seconds().items()}
    return {"admissions a second": rate} | costs


async def latency(stage, api):
    """One workload at a time, on an otherwise idle cluster."""
    (queue,) = await load.make_queues(api, 1, cpu=1)
    after_create, after_finish = [], []
    async with load.watching(api, WORKLOADS, load.ADMITTED) as admitted:
        for number in range(LATENCY_SAMPLES + 1):
            await asyncio.sleep(0.3)
            started = time.perf_counter()
            await load.create(api, WORKLOADS, load.workload(f"first-{number}", queue))
            after_create.append(await admitted.count(2 * number + 1) - started)
            await load.create(api, WORKLOADS, load.workload(f"next-{number}", queue))
            await asyncio.sleep(1.2)  # until it is parked, and all that its arrival set off is over
            started = time.perf_counter()
            await load.finish(api, f"first-{number}")
            after_finish.append(await admitted.count(2 * number + 2) - started)
            await load.finish(api, f"next-{number}")
    return {  # the first of each warms the servers up
        "ms from creation to admission": 1000 * statistics.median(after_create[1:]),
        "ms from a finish to the next admission": 1000 * statistics.median(after_finish[1:]),
    }


async def jobs(stage, api, count=2000):
    """Jobs are submitted to queues with room for all."""
    count = stage.scaled(count)
    queues = await load.make_queues(api, 10, cpu=count)
    await load.quiet(stage)
    async with load.watching(api, resources.JOBS, load.UNSUSPENDED) as running:
        started = time.perf_counter()
        await load.submit(api, resources.JOBS, (load.job(f"job-{n}", queues[n % 10]) for n in range(count)))
        return {"seconds until all are unsuspended": await running.count(count) - started}


async def backlog(stage, api, workloads=20_000):
    """Memory with many waiting; then the operator is killed, quota is raised, and it is started again."""
    queues = await _park(stage, api, 30, stage.scaled(workloads))
    memory, command, restarts = stage.resident_megabytes(), stage.operator_command(), []
    # A peer may check edits to queues with a webhook, which will be down.
    for webhooks in resources.VALIDATING_WEBHOOKS, resources.MUTATING_WEBHOOKS:
        await api.request("DELETE", webhooks.path())
    async with load.watching(api, WORKLOADS, load.ADMITTED) as admitted:
        for queue in queues[:RESTARTS]:
            stage.kill_operator()
            await load.quiet(stage)
            await load.edit_queues(api, [queue], load.quota(1))
            meter = stage.meter()
            stage.plane.spawn("operator", "env", f"KUBECONFIG={stage.plane.kubeconfig}", *command)
            seconds = await admitted.count(len(restarts) + 1) - meter.started
            restarts.append((seconds, meter.cpu_seconds()["API server"], stage.cpu_seconds("operator")))
    await load.quiet(stage)
    memories = {"resident MB": memory, "resident MB after a restart": stage.resident_megabytes()}
    names = "seconds from restart to admission", "API server CPU seconds for it", "operator CPU seconds for it"
    return memories | dict(zip(names, statistics.median_low(restarts), strict=True))


async def crowd(stage, api, workloads=50_000, burst=3000):
    """The webhook's delay while a burst is admitted from a very long queue."""
    queues = await _park(stage, api, 30, stage.scaled(workloads))
    memory, each = stage.resident_megabytes(), stage.scaled(burst // len(queues))
    async with load.watching(api, WORKLOADS, load.ADMITTED) as admitted, probing.answers(stage, api) as answers:
        await load.edit_queues(api, queues, load.quota(each))
        await admitted.count(each * len(queues))
    return {"resident MB": memory} | answers.figures()


async def _park(stage, api, queues, workloads):
    names = await load.make_queues(api, queues, cpu=0)
    await load.submit(api, WORKLOADS, (load.workload(f"w{n}", names[n % queues]) for n in range(workloads)))
    await load.settled(stage, api, 0 if stage.contender == contenders.LIMIT else workloads)
    return names


async def _admit_by_hand(api, workload):
    assignment = {"flavors": {"cpu": "default"}, "resourceUsage": {"cpu": "1"}, "count": 1}
    status = {
        "admission": {"clusterQueue": workload["spec"]["queueName"], "podSetAssignments": [assignment]},
        "conditions": [load.condition(kind, kind) for kind in ("QuotaReserved", "Admitted")],
    }
    patch = {"metadata": {"resourceVersion": workload["metadata"]["resourceVersion"]}, "status": status}
    await api.patch(WORKLOADS, load.NAMESPACE, workload["metadata"]["name"], patch, subresource="status")
