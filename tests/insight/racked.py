"""Two racks of two nodes with 8 GPUs each, and a queue with more quota than they have."""

from sluiceway.api import names
from sluiceway.simulation import racks
from tests.core import builders as b
from tests.core import driver

GPU, RACK = "nvidia.com/gpu", "example.com/rack"
RACKS = {
    "kind": "Racks",
    "levels": [{"nodeLabel": RACK, "count": 2}],
    "nodes": 2,
    "allocatable": {GPU: 8},
    "labels": {"pool": "gpu"},
}
QUEUES = [
    b.manifest("Topology", "t", spec={"levels": [{"nodeLabel": RACK}, {"nodeLabel": names.HOSTNAME}]}),
    b.flavor("racked", nodeLabels={"pool": "gpu"}, topologyName="t"),
    *b.queue("q", {"racked": {GPU: 100}}),
]


def world(*manifests):
    return driver.World(*racks.nodes(racks.read([RACKS])), *QUEUES, *manifests)


def job(name, pods, gpus=8, level=RACK, **spec):
    request = {"required": level} if level else {"unconstrained": True}
    return b.workload(name, "q", podSets=[b.pod_set({GPU: gpus}, pods, topologyRequest=request)], **spec)


def pod(name, node, gpus, workload=None):
    container = {"env": [{"name": "KEY", "value": "s3cret"}], "resources": {"requests": {GPU: gpus}}}
    body = b.manifest("Pod", name, namespaced=True, spec={"nodeName": node, "containers": [container]})
    marks = {"annotations": {names.WORKLOAD: workload}, "labels": {names.POD_SET: "main"}} if workload else {}
    return driver.merged(body, {"metadata": marks})
