"""What Kueue v0.20 does by default, with real Jobs and Pods."""

import pytest

from e2e.support import manifests, racks
from e2e.support.api import condition
from e2e.support.queueing import PREFIX, Queue, running_pods, workload_of
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import names

pytestmark = pytest.mark.sandbox  # a class named default would reach every job of a real cluster


@pytest.fixture(scope="module", autouse=True)
def _pods_are_queued(cluster):
    with cluster.reconfigured({"integrations": {"frameworks": ["batch/job", "pod", "deployment"]}}):
        yield


def deployment(replicas):
    template = manifests.pod_template(restartPolicy="Always")
    template["metadata"]["labels"] = {"app": "web"}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": "web"}}, "template": template}
    return manifests.manifest("apps/v1", "Deployment", "web", {manifests.QUEUE_LABEL: "q"}, spec=spec)


def class_given(api):
    return api.create(manifests.job("probe", "q"), dryRun="All")["metadata"]["labels"].get(names.PRIORITY_CLASS)


def test_jobs_and_deployments_that_name_no_class_get_the_default_if_they_may_use_it(api, unique):
    Queue(api, unique, cpu=0)
    api.create(manifests.priority_class("default", 7))
    wait_for_equal(lambda: class_given(api), "default")
    api.create(manifests.job("plain", "q"))
    spec = workload_of(api, "plain")["spec"]
    assert (spec["priority"], spec["priorityClassRef"]["name"]) == (7, "default")
    wait_for_equal(lambda: condition(workload_of(api, "plain"), "QuotaReserved").get("reason"), "ExceedsMaxQuota")

    uid = api.create(deployment(2))["metadata"]["uid"]
    of_deployment = {"labelSelector": f"{PREFIX}job-uid={uid}"}
    wait_for_equal(lambda: [found["spec"]["priority"] for found in api.list("Workload", **of_deployment)], [7, 7])

    api.patch("WorkloadPriorityClass", "default", {"metadata": {"annotations": {names.ALLOWED_NAMESPACES: "other"}}})
    wait_for_equal(lambda: class_given(api), None)


def test_a_job_keeps_its_nodes_through_edits_of_its_topology_and_flavor(api, unique):
    hall = racks.Racks(api, unique, a1=1, a2=1, b1=1)
    api.create(racks.job("runs", 2))
    wait_for_equal(lambda: hall.running("job-name=runs"), ["a1", "a2"])
    api.patch("Node", hall.node("b1"), {"metadata": {"labels": {"pool": unique("new"), "example.com/hall": "one"}}})
    api.create(racks.job("waits", 1))

    levels = [{"nodeLabel": label} for label in ("example.com/hall", racks.RACK, racks.HOSTNAME)]
    api.patch("Topology", unique("racks"), {"spec": {"levels": levels}})
    api.patch("ResourceFlavor", unique("racked"), {"spec": {"nodeLabels": {"pool": unique("new")}}})
    wait_for_equal(lambda: hall.running("job-name=waits"), ["b1"])

    lost = running_pods(api, "job-name=runs")[0]["metadata"]["name"]
    api.delete("Pod", lost)
    wait_for(lambda: not api.find("Pod", lost))
    wait_for_equal(lambda: hall.running("job-name=runs"), ["a1", "a2"])
    assert not condition(workload_of(api, "runs"), "Evicted")


def annotated(manifest, key, value):
    return manifest | {"metadata": manifest["metadata"] | {"annotations": {PREFIX + key: value}}}


def test_kubectl_warns_of_alpha_features_and_of_nothing_else(api, unique):
    def warnings(manifest):
        return api.kubectl("apply", "--dry-run=server", "-f", "-", stdin=manifest).stderr

    rules = {"rules": [{"name": "any", "activationPolicy": {"trigger": "Always"}}]}
    config = manifests.manifest(f"{names.GROUP}/v1alpha1", "PreemptionConfig", unique("config"), spec=rules)
    assert "resumable.makeRoom" in warnings(config)
    workers = manifests.manifest(manifests.KUEUE, "MultiKueueConfig", unique("workers"), spec={"clusters": ["a"]})
    assert not warnings(workers)
    assert "quotaManagement" in warnings(workers | {"spec": workers["spec"] | {"quotaManagement": "Automated"}})
    for manifest, key in (
        (manifests.cluster_queue(unique("cq"), {"f": {"cpu": 1}}), "preemption-config-name"),
        (manifests.workload("w", "q"), "priority-boost"),
        (manifests.job("j", "q"), "priority-boost"),
        (deployment(1), "pod-group-max-not-ready-count"),
    ):
        assert not warnings(manifest)
        assert warnings(annotated(manifest, key, "1")).count(f"{key} has no effect") == 1
