"""One queue for a test, and short ways to say what its jobs and Pods are doing."""

from e2e.support import manifests
from e2e.support.api import condition, holds
from e2e.support.waiting import wait_for, wait_for_equal

PREFIX = "kueue.x-k8s.io/"
TOLERATION = {"key": "example.com/spot", "operator": "Exists", "effect": "NoSchedule"}
NODE_LABELS = {"kubernetes.io/os": "linux"}


class Queue:
    """LocalQueue `q`, with quota for CPU and memory in one flavor. Higher priorities preempt."""

    def __init__(self, api, unique, cpu):
        self.api = api
        self.name, self._flavor, self.urgent = unique("cq"), unique("flavor"), unique("urgent")
        api.create_all(
            manifests.flavor(self._flavor, nodeLabels=NODE_LABELS, tolerations=[TOLERATION]),
            manifests.priority_class(self.urgent, 100),
            self._manifest(cpu),
            manifests.local_queue("q", self.name),
        )

    def _manifest(self, cpu):
        quotas = {self._flavor: {"cpu": cpu, "memory": "100Gi"}}
        return manifests.cluster_queue(self.name, quotas, preemption={"withinClusterQueue": "LowerPriority"})

    def set_quota(self, cpu):
        self.api.patch("ClusterQueue", self.name, {"spec": self._manifest(cpu)["spec"]})

    def preempt(self, cpu):
        """Ask for this much at a high priority. `make_way` takes the request back."""
        self.api.create(manifests.workload("urgent", "q", {"cpu": cpu}, priority=100))

    def preemptor_is_admitted(self):
        return holds(self.api.get("Workload", "urgent"), "Admitted")

    def make_way(self):
        self.api.delete("Workload", "urgent")

    def wait_for_usage(self, cpu):
        def used():
            resources = self.api.get("ClusterQueue", self.name)["status"]["flavorsReservation"][0]["resources"]
            return next(str(each.get("total", 0)) for each in resources if each["name"] == "cpu")

        wait_for_equal(used, str(cpu))


def workload_of(api, owner):
    """The one Workload of the job or Pod with this name, once there is one."""
    (workload,) = wait_for(lambda: api.workloads_of(owner), f"a Workload for {owner}")
    return workload


def wait_until_it_waits(api, owner):
    """Until the owner's Workload has been considered and left without quota."""
    wait_for(lambda: condition(workload_of(api, owner), "QuotaReserved")["status"] == "False")


def gated(pod):
    return {"name": PREFIX + "admission"} in pod["spec"].get("schedulingGates", [])


def running_pods(api, selector=""):
    return [
        pod
        for pod in api.list("Pod", labelSelector=selector)
        if pod["status"]["phase"] == "Running" and "deletionTimestamp" not in pod["metadata"]
    ]


def wait_for_running_pods(api, count, selector=""):
    wait_for_equal(lambda: len(running_pods(api, selector)), count)


def warnings_about(api, name):
    events = api.list("v1/Event", fieldSelector=f"involvedObject.name={name},type=Warning")
    return " ".join(event["message"] for event in events)


def drain(api, pod_name):
    """Evict the Pod as `kubectl drain` does."""
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod_name}}
    api.request("POST", f"{api.path('Pod', pod_name)}/eviction", json=eviction)
