"""Nodes in racks, and workloads that ask for places on them, in as few words as a test needs."""

from collections import Counter

from e2e.support import states
from tests.core import builders, driver

HOST = "kubernetes.io/hostname"
PREEMPTS = {"preemption": {"withinClusterQueue": "LowerPriority"}}
READY = [{"type": "Ready", "status": "True"}]


def node(name, gpus=8, *, pool="racked", labels=None, **spec):
    """A name such as `a1` puts it in rack `a`."""
    labels = {"pool": pool, "block": "one", "rack": name[0], HOST: name} | (labels or {})
    status = {"allocatable": {"gpu": gpus, "pods": 110}, "conditions": READY}
    return {"kind": "Node", "metadata": {"name": name, "labels": labels}, "spec": spec, "status": status}


def nodes(names, gpus=8, **more):
    return [node(name, gpus, **more) for name in names.split()]


def pod(name, host, gpus, of=None):
    """`of` names the workload that it belongs to."""
    spec = {"nodeName": host, "containers": [{"resources": {"requests": {"gpu": gpus}}}]}
    marks = {"annotations": {"kueue.x-k8s.io/workload": of}, "labels": {"kueue.x-k8s.io/podset": "main"}} if of else {}
    return driver.merged(builders.manifest("Pod", name, namespaced=True, spec=spec), {"metadata": marks})


def topology(*levels):
    return builders.manifest("Topology", "racks", spec={"levels": [{"nodeLabel": each} for each in levels]})


def flavor(name="racked"):
    return builders.flavor(name, nodeLabels={"pool": name}, topologyName="racks")


def cluster(*manifests, levels=("block", "rack", HOST), quotas=None, **spec):
    """With the queue `q`, whose quota is no obstacle."""
    quotas = quotas or {"racked": {"gpu": 9999}}
    world = driver.World()
    world.create(topology(*levels), *map(flavor, quotas), *builders.queue("q", quotas, **spec))
    world.apply(*manifests)
    return world


def pod_set(count, gpus, name="main", *, on=None, pod=None, **request):
    pod = (pod or {}) | ({"nodeSelector": {HOST: on}} if on else {})
    return builders.pod_set({"gpu": gpus} if gpus else {}, count, name, pod=pod, topologyRequest=request)


def job(name, count, gpus, *, queue="q", priority=0, seconds=None, **request):
    limit = {"maximumExecutionTimeSeconds": seconds} if seconds else {}
    return builders.workload(name, queue, priority=priority, podSets=[pod_set(count, gpus, **request)], **limit)


def slices(level, size):
    return {"podSetSliceRequiredTopology": level, "podSetSliceSize": size}


def assignments(body):
    return body.get("status", {}).get("admission", {}).get("podSetAssignments", [])


def where(world, name):
    """Pods by leaf, over all pod sets."""
    placed = (each["topologyAssignment"] for each in assignments(world.workload(name)) if "topologyAssignment" in each)
    return dict(sum((Counter(states.domains(each)) for each in placed), Counter()))


def remove(world, kind, *names):
    for name in names:
        world.delete(kind, name)
    world.settle()


def set_ready(world, name, status):
    world.patch("Node", name, {"status": {"conditions": [{"type": "Ready", "status": status}]}})
    world.settle()


def owned(workload, kind="Job"):
    """With a job of its own name, whose controller creates the Pods."""
    name = workload["metadata"]["name"]
    owner = {"apiVersion": "batch/v1", "kind": kind, "name": name, "uid": f"uid-{name}"}
    return driver.merged(workload, {"metadata": {"ownerReferences": [owner]}})
