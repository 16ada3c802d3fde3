"""Scenarios with Nodes and a Topology. No scheduler or kubelet runs, so the Nodes are only objects."""

import asyncio
import contextlib
import random
import re
import time

from bench import contenders, load, pod_watch, probing, running
from sluiceway.api import names, resources
from sluiceway.sandbox import local_operator
from sluiceway.simulation import racks

GPU, RACK, POOL = "nvidia.com/gpu", "example.com/rack", {"example.com/pool": "gpu"}
NODES_IN_A_RACK, GPUS_IN_A_NODE = 20, 8
PODS_ON_A_NODE = 30
IDLE_CHANGES = 2000


async def preemption(stage, api, rack_count=100):
    """Seven workloads of random priorities fill each rack. Then an urgent one needs a whole rack."""
    rack_count, rng = stage.scaled(rack_count), random.Random(1)
    await _add_nodes(api, rack_count)
    queue = await _make_queue(api)
    batches = [
        [running.Job(f"w{pods}-{n}", queue, pods, rng.choice((0, 100, 200))) for n in range(each * rack_count)]
        for pods, each in ((3, 6), (2, 1))
    ]
    urgent = running.Job("urgent", queue, NODES_IN_A_RACK, priority=1000)
    async with running.following(api, [*batches[0], *batches[1], urgent]) as jobs:
        for batch in batches:  # the larger first, so that every contender fills every rack
            await load.submit(api, resources.WORKLOADS, map(_workload, batch))
            await asyncio.wait_for(jobs.until(lambda batch=batch: all(job.running for job in batch)), stage.cap)
        await load.quiet(stage)
        ours = stage.contender == contenders.SLUICEWAY
        async with probing.answers(stage, api) if ours else contextlib.nullcontext() as answers:
            await asyncio.sleep(0.5)  # for the probes to connect
            meter = stage.meter()
            await load.create(api, resources.WORKLOADS, _workload(urgent))
            await asyncio.wait_for(jobs.until(lambda: urgent.running), stage.cap)
            cpu = meter.cpu_seconds()["operator"]
    return (answers.figures() if ours else {}) | {
        "ms to the first eviction": 1000 * (jobs.evictions[0].moment - meter.started),
        "ms to the preemptor's admission": 1000 * (urgent.starts[0] - meter.started),
        "operator CPU ms": 1000 * cpu,
        "its victims": sum(each.preemptor is urgent for each in jobs.evictions),  # they may go on to preempt others
    }


async def foreign_pods(stage, api, rack_count=250):
    """Memory with many Nodes and Pods, before and after a Topology exists. Then changes that alter no capacity."""
    await load.create(api, pod_watch.SERVICE_ACCOUNTS, {"metadata": {"name": "default"}})
    await load.quiet(stage)
    empty = stage.resident_megabytes()
    nodes = await _add_nodes(api, stage.scaled(rack_count))
    pods = [(f"{node}-{n}", node) for node in nodes for n in range(PODS_ON_A_NODE)]
    await load.submit(api, resources.PODS, (_foreign_pod(*each) for each in pods))
    await load.quiet(stage)
    figures = {"more MB with no Topology": stage.resident_megabytes() - empty}

    async with load.watching(api, resources.WORKLOADS, load.ADMITTED) as admitted:
        started, queue = time.perf_counter(), await _make_queue(api)
        await load.create(api, resources.WORKLOADS, _workload(running.Job("whole-rack", queue, NODES_IN_A_RACK)))
        figures["seconds from a Topology to an admission"] = await admitted.count(1) - started
    # Its pods fit nowhere, so it is tried again whenever capacity may have grown.
    await load.create(api, resources.WORKLOADS, _workload(running.Job("waits", queue, 2), cpu="70"))
    await load.settled(stage, api, 1)
    figures["more MB with a Topology"] = stage.resident_megabytes() - empty

    attempts, meter, changes = _attempts(stage), stage.meter(), stage.scaled(IDLE_CHANGES)
    await load.each(nodes[:changes], lambda name: _heartbeat(api, name))
    await load.each(pods[:changes], lambda pod: pod_watch.set_phase(api, "Running", {"metadata": {"name": pod[0]}}))
    await load.quiet(stage)
    cpu = meter.cpu_seconds()["operator"] / (len(nodes[:changes]) + len(pods[:changes]))
    return figures | {
        "operator ms for an idle change": 1000 * cpu,
        "admission attempts that they caused": _attempts(stage) - attempts,
    }


async def _add_nodes(api, rack_count):
    described = racks.Racks(
        kind=racks.KIND,
        levels=(racks.Level(node_label=RACK, count=rack_count),),
        nodes=NODES_IN_A_RACK,
        allocatable={"cpu": 96, "memory": "1Ti", GPU: GPUS_IN_A_NODE},
        labels=POOL,
    )
    nodes = racks.nodes([described])
    await load.submit(api, resources.NODES, nodes)
    return [node["metadata"]["name"] for node in nodes]


async def _make_queue(api):
    """Its quota is ample, so only the nodes limit it."""
    await load.make_flavor(api, "probe")
    levels = [{"nodeLabel": RACK}, {"nodeLabel": names.HOSTNAME}]
    for kind, spec in (
        (resources.TOPOLOGIES, {"levels": levels}),
        (resources.RESOURCE_FLAVORS, {"nodeLabels": POOL, "topologyName": "default"}),
    ):
        await load.create(api, kind, load.manifest(kind, "default", spec))
    flavor = {"name": "default", "resources": [{"name": name, "nominalQuota": "1M"} for name in ("cpu", GPU)]}
    spec = {"resourceGroups": [{"coveredResources": ["cpu", GPU], "flavors": [flavor]}]}
    (queue,) = await load.add_queues(api, [spec | {"preemption": {"withinClusterQueue": "LowerPriority"}}])
    return queue


def _workload(job, cpu="8"):
    body = load.workload(job.name, job.queue, {"cpu": cpu, GPU: str(GPUS_IN_A_NODE)})
    body["spec"]["priority"] = job.priority
    body["spec"]["podSets"][0] |= {"count": job.size, "topologyRequest": {"required": RACK}}
    return body


def _foreign_pod(name, node):
    spec = load.template({"cpu": "1", "memory": "1Gi"})["spec"] | {"nodeName": node}
    return load.manifest(resources.PODS, name, spec, labels={"app": "web"})


async def _heartbeat(api, name):
    ready = load.condition("Ready", "KubeletReady")
    patch = {"status": {"conditions": [ready | {"lastHeartbeatTime": ready["lastTransitionTime"]}]}}
    await api.patch(resources.NODES, "", name, patch, subresource="status", field_manager="bench")


def _attempts(stage):
    text = local_operator.fetch(stage.operator.metrics_url)
    counts = re.findall(r"^kueue_admission_attempts_total\S* (\S+)$", text, re.MULTILINE)
    if not counts:
        raise RuntimeError("the operator reports no admission attempts")
    return sum(map(float, counts))
