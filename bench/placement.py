"""What placement costs in the core alone, with no API server: `python -m bench.placement`.

Times are the CPU time of this process, from the Workload's arrival to its decision.
"""

import gc
import random
import statistics
import time
import tracemalloc

from bench import growth
from sluiceway.api import config, names
from sluiceway.controller import runtime
from sluiceway.core import manager

GPU, BLOCK, RACK = "nvidia.com/gpu", "block", "rack"
NODES_IN_A_RACK, RACKS_IN_A_BLOCK = 20, 25
NODE = {GPU: 8, "cpu": 96, "memory": "1Ti", "pods": 110}


class Cluster:
    """One queue that preempts lower priorities, and whose quota is no obstacle."""

    def __init__(self, nodes):
        self.manager, self._version = manager.Manager(config.Configuration(), time.time), 0
        quotas = [{"name": name, "nominalQuota": "1E" if name == "memory" else "1G"} for name in NODE]
        group = {"coveredResources": list(NODE), "flavors": [{"name": "f", "resources": quotas}]}
        queue = {
            "namespaceSelector": {},
            "resourceGroups": [group],
            "preemption": {"withinClusterQueue": "LowerPriority"},
        }
        self.add("Topology", "t", spec={"levels": [{"nodeLabel": each} for each in (BLOCK, RACK, names.HOSTNAME)]})
        self.add("ResourceFlavor", "f", spec={"nodeLabels": {"pool": "gpu"}, "topologyName": "t"})
        self.add("ClusterQueue", "q", spec=queue)
        self.add("LocalQueue", "q", {"namespace": "n"}, spec={"clusterQueue": "q"})
        for number in range(nodes):
            rack, name = number // NODES_IN_A_RACK, f"node-{number}"
            labels = {"pool": "gpu", BLOCK: f"b{rack // RACKS_IN_A_BLOCK}", RACK: f"r{rack}", names.HOSTNAME: name}
            status = {"allocatable": NODE, "conditions": [{"type": "Ready", "status": "True"}]}
            self.add("Node", name, {"labels": labels}, status=status)
        self.manager.nodes_listed()
        self.manager.lead()

    def add(self, kind, name, metadata=None, **parts):
        self._version += 1
        uid = f"{self._version:036}"
        self.manager.observe(
            kind, {"metadata": {"name": name, "uid": uid, "resourceVersion": "1"} | (metadata or {}), **parts}
        )
        return uid

    def submit(self, pods, gpus, request, priority=0, cpus=8):
        """The workload, and the milliseconds until nothing is left to decide."""
        requests = {GPU: gpus, "cpu": cpus, "memory": f"{64 * gpus}Gi"}
        template = {"spec": {"containers": [{"resources": {"requests": requests}}]}}
        spec = {
            "queueName": "q",
            "priority": priority,
            "podSets": [{"count": pods, "template": template, "topologyRequest": request}],
        }
        started = time.process_time()
        uid = self.add("Workload", f"w{self._version}", {"namespace": "n"}, spec=spec)
        self.longest, more = 0.0, True
        while more:
            began, more = time.process_time(), self.manager.schedule(runtime.STEPS_AT_A_TIME)
            self.longest = max(self.longest, 1000 * (time.process_time() - began))
        return self.manager.workloads[uid], 1000 * (time.process_time() - started)

    def add_pods(self, count, nodes, gpus):
        for number in range(count):
            resources = {"requests": {"cpu": "100m", "memory": "128Mi", GPU: gpus()}}
            self.add("Pod", "p", spec={"nodeName": f"node-{number % nodes}", "containers": [{"resources": resources}]})


def placing():
    """A third of the nodes are partly taken. A first job of its shape has every node counted for it."""
    for nodes in (500, 5000):
        cluster, rng = Cluster(nodes), random.Random(1)
        cluster.add_pods(nodes, nodes, lambda rng=rng: rng.choice((0, 0, 0, 0, 2, 5)))
        yield f"{nodes:,}", "1 pod, after a Node has changed", f"{cluster.submit(1, 1, {})[1]:.1f} ms", ""
        for cpus, (title, pods, gpus, request) in enumerate(
            [
                ("16 pods, required rack", 16, 4, {"required": RACK}),
                ("16 pods, unconstrained", 16, 4, {}),
                ("512 pods, preferred rack", 512, 4, {"preferred": RACK}),
                (
                    "512 pods, slices of 8 in a rack",
                    512,
                    4,
                    {"podSetSliceRequiredTopology": RACK, "podSetSliceSize": 8},
                ),
                ("512 whole nodes, preferred block", 512, 8, {"preferred": BLOCK}),
            ],
            1,
        ):
            if pods * gpus < 6 * nodes:
                times = []
                for _ in range(11):
                    workload, taken = cluster.submit(pods, gpus, request, cpus=cpus)
                    assert workload.claim
                    cluster.manager.forget("Workload", workload.uid)
                    times.append(taken)
                yield f"{nodes:,}", title, f"{times[0]:.1f} ms", f"{statistics.median(times[1:]):.1f} ms"


def preempting():
    """Seven workloads fill each of 100 racks, and then an urgent one needs whole nodes."""
    for title, priorities, pods, request in (
        ("A rack; three priorities", (0, 100, 200), NODES_IN_A_RACK, {"required": RACK}),
        ("A rack; one priority", (0,), NODES_IN_A_RACK, {"required": RACK}),
        ("A block; three priorities", (0, 100, 200), NODES_IN_A_RACK * RACKS_IN_A_BLOCK, {"required": BLOCK}),
    ):
        cluster, rng = Cluster(100 * NODES_IN_A_RACK), random.Random(1)
        for size in [3] * 600 + [2] * 100:
            assert cluster.submit(size, 8, {"required": RACK}, rng.choice(priorities))[0].claim
        urgent, taken = cluster.submit(pods, 8, request, 1000)
        yield title, len(urgent.held_quota.victims), f"{taken:.0f} ms", f"{cluster.longest:.0f} ms"


def stopping(nodes=10_000, victims=4096, timed=200):
    """The victims go one by one, and each time their preemptor is offered what is free."""
    cluster = Cluster(nodes)
    cluster.submit(nodes - victims, 8, {}, 2000)
    for _ in range(victims):
        cluster.submit(1, 8, {})
    urgent, _ = cluster.submit(victims, 8, {}, 1000)
    times = []
    for uid in list(urgent.held_quota.victims)[:timed]:
        started = time.process_time()
        cluster.manager.forget("Workload", uid)
        while cluster.manager.schedule(runtime.STEPS_AT_A_TIME):
            pass
        times.append(1000 * (time.process_time() - started))
    yield f"{nodes:,}", f"{victims:,}", f"{statistics.median(times):.0f} ms", f"{max(times):.0f} ms"


def memory():
    tracemalloc.start()
    cluster = Cluster(5000)
    with_nodes = tracemalloc.get_traced_memory()[0]
    cluster.add_pods(150_000, 5000, int)
    cluster.submit(16, 4, {"required": RACK})
    yield f"{with_nodes / 1e6:.0f} MB", f"{tracemalloc.get_traced_memory()[0] / 1e6:.0f} MB"


def main():
    gc.disable()  # its pauses are the operator's matter, and the live scenarios include them
    growth.table("Placing", ("Nodes", "Job", "The first of its shape", "Later ones"), placing())
    growth.table(
        "Preempting among 700 workloads on 2,000 nodes", ("It needs", "Victims", "CPU", "Longest call"), preempting()
    )
    growth.table("Each victim that stops", ("Nodes", "Victims", "Median", "Longest"), stopping())
    growth.table("Memory", ("5,000 nodes", "With 150,000 other Pods"), memory())


if __name__ == "__main__":
    main()
