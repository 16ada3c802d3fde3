"""What a scrape costs at 1,000 ClusterQueues, and how long it keeps the event loop from other work.

    python -m bench.scrape [--queues 1000] [--workloads 4000 40000]

It drives the operator's own endpoint over loopback, with the manager filled in memory, so it needs no cluster. Times
are CPU time, which a busy machine changes little.
"""

import argparse
import asyncio
import itertools
import statistics
import time
import types

import aiohttp
import msgspec
import uvloop

from sluiceway.api import config, times
from sluiceway.controller import gc_tuning, runtime
from sluiceway.controller.serve import metrics_endpoint
from sluiceway.sandbox import loopback

QUOTAS = {"cpu": "2", "memory": "8Gi", "nvidia.com/gpu": "2"}
POD = {"spec": {"containers": [{"name": "main", "resources": {"requests": dict.fromkeys(QUOTAS, "1")}}]}}


def fill(manager, queues: int, workloads: int) -> None:
    """Cohorts of ten, a LocalQueue for each ClusterQueue, and two workloads admitted in each. The rest wait."""
    versions = itertools.count(1)

    def add(kind, name, spec, namespace=""):
        version = str(next(versions))
        metadata = {"name": name, "namespace": namespace, "uid": version, "resourceVersion": version}
        manager.observe(kind, {"metadata": metadata | {"creationTimestamp": times.stamp(time.time())}, "spec": spec})

    add("ResourceFlavor", "default", {})
    flavor = {"name": "default", "resources": [{"name": name, "nominalQuota": size} for name, size in QUOTAS.items()]}
    spec = {"namespaceSelector": {}, "resourceGroups": [{"coveredResources": list(QUOTAS), "flavors": [flavor]}]}
    for number in range(queues):
        add("ClusterQueue", f"queue-{number}", spec | {"cohortName": f"cohort-{number // 10}"})
        add("LocalQueue", "main", {"clusterQueue": f"queue-{number}"}, f"team-{number}")
    pod_sets = [{"name": "main", "count": 1, "template": POD}]
    for number in range(workloads):
        add("Workload", f"w{number}", {"queueName": "main", "podSets": pod_sets}, f"team-{number % queues}")
    manager.lead()
    while manager.schedule():
        pass
    while write := manager.next_write(reasons_too=False):
        manager.written(write, next(versions))


async def longest_pause(until: asyncio.Future) -> float:
    longest = 0.0
    while not until.done():
        before = time.thread_time()
        await asyncio.sleep(0.001)
        longest = max(longest, time.thread_time() - before)
    return longest


async def measure(queues: int, workloads: int, scrapes: int) -> str:
    address = f"{loopback.HOST}:{loopback.claim_port()}"
    fields = {"metrics": {"bindAddress": address}, "sluiceway": {"metrics": {"secure": False}}}
    header = {"apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration"}
    settings, _ = config.parse(msgspec.json.encode(header | fields))
    running = runtime.Runtime(settings, types.SimpleNamespace(requests={}, errors={}))
    running.synced_once = True
    endpoint = metrics_endpoint.Endpoint(running, None)
    fill(running.manager, queues, workloads)

    async with endpoint.serving(None), aiohttp.ClientSession(auto_decompress=False) as session:

        async def scrape(encoding: str) -> bytes:
            async with session.get(f"http://{address}/metrics", headers={"Accept-Encoding": encoding}) as reply:
                return await reply.read()

        lines = [line for line in (await scrape("identity")).splitlines() if not line.startswith(b"#")]
        admitted = sum(float(line.split()[-1]) for line in lines if line.startswith(b"kueue_admitted_workloads_total"))
        if admitted != min(workloads, 2 * queues):
            raise SystemExit(f"the scrape shows {admitted} admissions, which is wrong")
        series, seconds, pauses = len(lines), [], []
        del lines
        for _ in range(scrapes):
            started, task = time.process_time(), asyncio.create_task(scrape("gzip"))  # as Prometheus asks for it
            pauses.append(await longest_pause(task))
            seconds.append(time.process_time() - started)
    figures = (f"{1000 * each:.0f} ms" for each in (statistics.median(seconds), statistics.median(pauses), max(pauses)))
    return f"| {queues:,} | {workloads:,} | {series:,} | {len(task.result()) / 1e6:.1f} MB | {' | '.join(figures)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--queues", type=int, default=1000)
    parser.add_argument("--workloads", type=int, nargs="+", default=[4000, 40000])
    parser.add_argument("--scrapes", type=int, default=9)
    options = parser.parse_args()
    gc_tuning.collect_seldom()
    print("| ClusterQueues | Workloads | Series | Gzipped | CPU, median | Its longest pause, median | Worst pause |")
    print("|---" * 7 + "|")
    for workloads in options.workloads:
        print(uvloop.run(measure(options.queues, workloads, options.scrapes)))


if __name__ == "__main__":
    main()
