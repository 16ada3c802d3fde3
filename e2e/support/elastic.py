"""Reading an elastic job named `a`, and standing in for KubeRay and its autoscaler."""

from e2e import job_kinds
from e2e.support.api import holds
from e2e.support.queueing import PREFIX

ELASTIC = {PREFIX + "elastic-job": "true"}
GATE = {"name": PREFIX + "elastic-job"}


def live_slices(api):
    """The counts of each, and whether it is admitted."""
    live = [each for each in api.workloads_of("a") if not holds(each, "Finished")]
    return sorted(([pod_set["count"] for pod_set in each["spec"]["podSets"]], holds(each, "Admitted")) for each in live)


def gated_pods(api):
    return [pod for pod in api.list("Pod") if GATE in pod["spec"].get("schedulingGates", [])]


def names(pods):
    return {pod["metadata"]["name"] for pod in pods}


class Ray:
    """Makes Pods from a RayCluster's templates, as KubeRay does."""

    def __init__(self, api, name):
        self._api, self._name, self._made = api, name, 0

    def add_pods(self, *groups):
        cluster = self._api.get("RayCluster", self._name)
        for group in groups:
            spec, self._made = cluster["spec"], self._made + 1
            template = (spec["headGroupSpec"] if group == "head" else spec["workerGroupSpecs"][0])["template"]
            metadata = {"name": f"{group}-{self._made}", "ownerReferences": job_kinds.child_of(cluster)}
            self._api.create(
                {"apiVersion": "v1", "kind": "Pod", **template, "metadata": template["metadata"] | metadata}
            )

    def autoscale(self, workers):
        (group,) = self._api.get("RayCluster", self._name)["spec"]["workerGroupSpecs"]
        scaled = self._api.patch(
            "RayCluster", self._name, {"spec": {"workerGroupSpecs": [group | {"replicas": workers}]}}
        )
        assert not job_kinds.suspended(scaled)
