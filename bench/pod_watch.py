"""What following the Pods of running Jobs costs the operator: `python -m bench.pod_watch`."""

import argparse
import functools

import uvloop

from bench import contenders, load
from sluiceway.api import resources
from sluiceway.kube import client, credentials

JOBS, PODS_EACH = 500, 20
PODS = JOBS * PODS_EACH
SERVICE_ACCOUNTS = resources.Resource("", "v1", "serviceaccounts", "ServiceAccount", namespaced=True)


async def measure(stage):
    """The benchmark stands in for the Job controller and the kubelet."""
    async with client.Client(credentials.load(stage.plane.kubeconfig), timeout=120) as api:
        await load.create(api, SERVICE_ACCOUNTS, {"metadata": {"name": "default"}})
        pods = [pod_of(job, number) for job in await started_jobs(api) for number in range(PODS_EACH)]
        await load.quiet(stage)
        memory, cpu = stage.resident_megabytes(), stage.cpu_seconds("operator")
        await load.submit(api, resources.PODS, pods)
        await load.each(pods, functools.partial(set_phase, api, "Running"))
        await load.quiet(stage)
        memory = stage.resident_megabytes() - memory
        await load.each(pods, functools.partial(set_phase, api, "Succeeded"))
        await load.quiet(stage)
        cpu = stage.cpu_seconds("operator") - cpu
    print(f"{PODS} Pods in {JOBS} Jobs")
    print(f"resident memory for each running Pod: {1000 * memory / PODS:.2f} kB")
    print(f"operator CPU for each Pod that is created, runs and ends: {1000 * cpu / PODS:.2f} ms")


async def started_jobs(api):
    (queue,) = await load.make_queues(api, 1, cpu=PODS)
    jobs = [load.job(f"job-{number}", queue) for number in range(JOBS)]
    async with load.watching(api, resources.JOBS, load.UNSUSPENDED) as running:
        await load.submit(
            api, resources.JOBS, (job | {"spec": job["spec"] | {"parallelism": PODS_EACH}} for job in jobs)
        )
        await running.count(JOBS)
    return [job async for page in api.pages(resources.JOBS) for job in page]


def pod_of(job, number):
    name, template = job["metadata"]["name"], job["spec"]["template"]
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": job["metadata"]["uid"], "controller": True}
    metadata = template["metadata"] | {"ownerReferences": [owner]}
    return load.manifest(resources.PODS, f"{name}-{number}", template["spec"] | {"nodeName": "node"}, **metadata)


async def set_phase(api, phase, pod):
    patch = {"status": {"phase": phase}}
    await api.patch(resources.PODS, load.NAMESPACE, pod["metadata"]["name"], patch, subresource="status")


if __name__ == "__main__":
    defaults = argparse.Namespace(scale=1, cap=3600, usage=None, history=False)
    with contenders.staged(contenders.SLUICEWAY, defaults) as staged:
        uvloop.run(measure(staged))
