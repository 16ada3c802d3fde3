"""Racks of GPU nodes with one queue on them, and short ways to say where Pods were placed and where they run."""

from e2e.support import manifests, queueing, states
from e2e.support.waiting import wait_for

GPU, RACK, HOSTNAME = "nvidia.com/gpu", "example.com/rack", "kubernetes.io/hostname"
IN_ONE_RACK = {queueing.PREFIX + "podset-required-topology": RACK}
GATE = {"name": queueing.PREFIX + "topology"}
INDEX = "batch.kubernetes.io/job-completion-index"


def node(name, labels, allocatable):
    status = {"allocatable": {"pods": 110, **allocatable}, "conditions": [{"type": "Ready", "status": "True"}]}
    return manifests.manifest("v1", "Node", name, {HOSTNAME: name, **labels}, status=status)


def topology(name):
    levels = [{"nodeLabel": RACK}, {"nodeLabel": HOSTNAME}]
    return manifests.manifest(manifests.KUEUE, "Topology", name, spec={"levels": levels})


def template(gpus=1, **spec):
    made = manifests.pod_template({GPU: gpus}, **spec)
    made["metadata"]["annotations"] |= IN_ONE_RACK
    return made


def job(name, count, gpus=1, *, labels=None, **pod_spec):
    """An Indexed Job in one rack, which outlives the loss of a Pod."""
    spec = {"completionMode": "Indexed", "backoffLimit": 6, "template": template(gpus, **pod_spec)}
    return manifests.job(name, "q", count=count, labels=labels, **spec)


class Racks:
    """LocalQueue `q`, with more quota than its nodes have GPUs. A host's first letter is its rack.

    The nodes offer no CPU, so the Pods of other tests stay off them.
    """

    def __init__(self, api, unique, **gpus):
        self.api, self.node, self._prefix = api, unique, unique("")
        self.urgent, pool = {queueing.PREFIX + "priority-class": unique("urgent")}, {"pool": unique("pool")}
        preemption = {"withinClusterQueue": "LowerPriority"}
        api.create_all(
            *(node(unique(host), {RACK: host[0], **pool}, {GPU: count}) for host, count in gpus.items()),
            topology(unique("racks")),
            manifests.flavor(unique("racked"), nodeLabels=pool, topologyName=unique("racks")),
            manifests.priority_class(unique("urgent"), 100),
            manifests.cluster_queue(unique("racked"), {unique("racked"): {GPU: 100}}, preemption=preemption),
            manifests.local_queue("q", unique("racked")),
        )
        wait_for(lambda: api.find("ServiceAccount", "default"))

    def placed(self, owner):
        (pod_set,) = queueing.workload_of(self.api, owner)["status"]["admission"]["podSetAssignments"]
        return {self._short(host): count for host, count in states.domains(pod_set["topologyAssignment"]).items()}

    def running(self, selector, index=INDEX):
        """The host that the scheduler bound each running Pod to, in the order of their indexes."""
        pods = sorted(queueing.running_pods(self.api, selector), key=lambda pod: pod["metadata"]["labels"][index])
        return [self._short(pod["spec"]["nodeName"]) for pod in pods]

    def _short(self, host):
        return host.removeprefix(self._prefix)
