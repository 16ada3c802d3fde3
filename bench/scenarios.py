"""Each scenario runs on a fresh stage, and returns its figures by name."""

import asyncio
import functools
import statistics
import time

from bench import contenders, load
from sluiceway.api import resources

WORKLOADS = resources.WORKLOADS
LATENCY_SAMPLES = 15
LIMIT_CLIENTS = 32


async def drain(stage, api, queues, workloads=3000):
    """Workloads are parked with no quota, and then all quota is raised."""
    names = await _park(stage, api, queues, workloads)
    versions = {}
    if stage.contender == contenders.LIMIT:
        async for page in api.pages(WORKLOADS):
            versions |= {each["metadata"]["name"]: each for each in page}
    async with load.watching(api, WORKLOADS, load.ADMITTED) as admitted:
        cpu, started = stage.cpu_seconds("kube-apiserver"), time.perf_counter()
        await load.set_quota(api, names, workloads)
        await load.each(versions.values(), functools.partial(_admit_by_hand, api), LIMIT_CLIENTS)
        elapsed = await admitted.count(workloads) - started
        cpu = stage.cpu_seconds("kube-apiserver") - cpu
    return {"admissions a second": workloads / elapsed, "API server ms per admission": 1000 * cpu / workloads}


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
            started = await _finish(api, f"first-{number}")
            after_finish.append(await admitted.count(2 * number + 2) - started)
            await _finish(api, f"next-{number}")
    return {  # the first of each warms the servers up
        "ms from creation to admission": 1000 * statistics.median(after_create[1:]),
        "ms from a finish to the next admission": 1000 * statistics.median(after_finish[1:]),
    }


async def jobs(stage, api, count=2000):
    """Jobs are submitted to queues with room for all."""
    queues = await load.make_queues(api, 10, cpu=count)
    await load.quiet(stage)
    async with load.watching(api, resources.JOBS, load.UNSUSPENDED) as running:
        started = time.perf_counter()
        await load.submit(api, resources.JOBS, (load.job(f"job-{n}", queues[n % 10]) for n in range(count)))
        return {"seconds until all are unsuspended": await running.count(count) - started}


async def backlog(stage, api, workloads=20_000):
    """Memory with many waiting; then the operator is killed, quota is raised, and it is started again."""
    queues = await _park(stage, api, 30, workloads)
    memory, command = stage.resident_megabytes(), stage.operator_command()
    async with load.watching(api, WORKLOADS, load.ADMITTED) as admitted:
        stage.kill_operator()
        # A peer may check edits to queues with a webhook, which is down now.
        await api.request("DELETE", resources.VALIDATING_WEBHOOKS.path())
        await load.until(lambda: _raise_first_queue(api, queues[0]))
        started = time.perf_counter()
        stage.plane.spawn("operator", "env", f"KUBECONFIG={stage.plane.kubeconfig}", *command)
        return {"resident MB": memory, "seconds from restart to admission": await admitted.count(1) - started}


async def crowd(stage, api, workloads=50_000, burst=3000):
    """The webhook's delay while a burst is admitted from a very long queue."""
    queues = await _park(stage, api, 30, workloads)
    memory, delays = stage.resident_megabytes(), []
    async with load.watching(api, WORKLOADS, load.ADMITTED) as admitted, api.credentials.session() as session:
        raising = asyncio.create_task(load.set_quota(api, queues, burst // len(queues)))
        while len(admitted.times) < burst:
            delays.append(await _review_seconds(session, stage))
            await asyncio.sleep(0.01)
        await raising
    return {"resident MB": memory, "webhook p99 ms": 1000 * statistics.quantiles(delays, n=100)[-1]}


async def _park(stage, api, queues, workloads):
    names = await load.make_queues(api, queues, cpu=0)
    await load.submit(api, WORKLOADS, (load.workload(f"w{n}", names[n % queues]) for n in range(workloads)))

    async def all_counted():
        return stage.contender == contenders.LIMIT or await load.pending(api) == workloads

    await load.until(all_counted, pause=1)
    await load.quiet(stage)
    return names


async def _raise_first_queue(api, name):
    await load.set_quota(api, [name], 1)
    return True


async def _admit_by_hand(api, workload):
    assignment = {"flavors": {"cpu": "default"}, "resourceUsage": {"cpu": "1"}, "count": 1}
    status = {
        "admission": {"clusterQueue": workload["spec"]["queueName"], "podSetAssignments": [assignment]},
        "conditions": [load.condition(kind, kind) for kind in ("QuotaReserved", "Admitted")],
    }
    patch = {"metadata": {"resourceVersion": workload["metadata"]["resourceVersion"]}, "status": status}
    await api.patch(WORKLOADS, load.NAMESPACE, workload["metadata"]["name"], patch, subresource="status")


async def _finish(api, name):
    """Returns when the request was sent."""
    patch = [{"op": "add", "path": "/status/conditions/-", "value": load.condition("Finished", "Succeeded")}]
    started = time.perf_counter()
    await api.patch(WORKLOADS, load.NAMESPACE, name, patch, subresource="status", field_manager="bench")
    return started


async def _review_seconds(session, stage):
    """Asks the webhook directly, so that the API server's own queueing is left out."""
    job = load.job("probe", "q0")
    job["metadata"]["namespace"] = load.NAMESPACE
    request = {
        "uid": "probe",
        "operation": "CREATE",
        "namespace": load.NAMESPACE,
        "resource": {"group": "batch", "version": "v1", "resource": "jobs"},
        "userInfo": {"username": "bench"},
        "object": job,
    }
    review = {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}
    started = time.perf_counter()
    async with session.post(f"https://{stage.operator.webhook_address}/queue", json=review) as response:
        if not (await response.json())["response"].get("patch"):
            raise RuntimeError("the webhook did not suspend the Job")
    return time.perf_counter() - started
