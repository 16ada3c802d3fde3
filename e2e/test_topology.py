"""Placed jobs under Kubernetes' own Job controller and scheduler."""

import functools

import pytest

from e2e.support import manifests, queueing, racks, versions
from e2e.support.api import ApiError, condition, holds
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.sandbox import nodes

pytestmark = pytest.mark.sandbox  # a real cluster would mark these nodes as not ready


def test_each_pod_is_bound_where_it_was_placed_through_a_preemption(cluster, api, unique):
    hall = racks.Racks(api, unique, a1=2, a2=2, b1=2, b2=2, c1=1)
    # Its annotation does not hide it, and as JSON it is several times as long as any object is in etcd.
    stranger = racks.template(nodeName=hall.node("a1"))
    stranger["spec"]["containers"][0]["args"] = ["<" * 750_000]
    stranger["metadata"]["name"] = "stranger"
    api.create({"apiVersion": "v1", "kind": "Pod", **stranger})
    wait_for(lambda: api.get("Pod", "stranger")["status"]["phase"] == "Running")

    api.create(racks.job("low", 4))
    low = functools.partial(hall.running, "job-name=low")
    wait_for_equal(low, ["b1", "b1", "b2", "b2"])
    assert hall.placed("low") == {"b1": 2, "b2": 2}

    api.create(racks.job("high", 2, gpus=2, labels=hall.urgent))
    wait_for_equal(lambda: hall.running("job-name=high"), ["b1", "b2"])
    wait_for(lambda: "schedulingGates" not in api.get("Job", "low")["spec"]["template"]["spec"])
    assert low() == []

    api.delete("Pod", "stranger")
    wait_for_equal(low, ["a1", "a1", "a2", "a2"])
    assert not api.list("v1/Event", fieldSelector="reason=FailedScheduling")
    removals = cluster.metrics().samples("kueue_pod_scheduling_gate_removal_seconds_count")
    assert [each.value for each in removals if each.labels["cluster_queue"] == unique("racked")] == [10]


def test_a_failed_node_is_replaced_while_the_other_pods_run_on(api, unique):
    hall = racks.Racks(api, unique, a1=1, a2=1, a3=1)
    api.create(racks.job("job", 2))
    wait_for_equal(lambda: hall.running("job-name=job"), ["a1", "a2"])
    lost, survivor = sorted(api.list("Pod"), key=lambda pod: pod["spec"]["nodeName"])

    taint = {"key": nodes.UNREACHABLE, "effect": "NoExecute"}
    api.patch("Node", hall.node("a1"), {"spec": {"taints": [taint]}})
    wait_for_equal(lambda: condition(api.get("Node", hall.node("a1")), "Ready")["status"], "Unknown")
    assert hall.placed("job") == {"a1": 1, "a2": 1}, "its Pod may yet come back"
    api.delete("Pod", lost["metadata"]["name"])  # as Kubernetes does once the Pod's toleration has run out
    wait_for_equal(lambda: hall.running("job-name=job"), ["a3", "a2"])
    assert hall.placed("job") == {"a2": 1, "a3": 1}
    assert survivor in api.list("Pod") and not condition(queueing.workload_of(api, "job"), "Evicted")
    wait_for(lambda: hall.node("a1") in api.list("v1/Event", fieldSelector="reason=NodeReplaced")[0]["message"])
    api.patch("Node", hall.node("a1"), {"spec": {"taints": None}})
    wait_for(lambda: not api.find("Pod", lost["metadata"]["name"]))


def test_a_malformed_request_is_refused_with_its_field_named(api):
    template = racks.template()
    template["metadata"]["annotations"][queueing.PREFIX + "podset-slice-size"] = "2"
    with pytest.raises(ApiError, match=r"spec\.template\.metadata\.annotations: .*podset-slice-size go together"):
        api.create(manifests.job("job", "q", template=template))


def test_a_kubernetes_without_dra_places_all_the_same(make_cluster):
    """Before 1.34 it does not serve the devices that the operator watches."""
    flags = ["--runtime-config=resource.k8s.io/v1=false"] if versions.DRA else []
    api = make_cluster(controllers=False, with_nodes=False, api_server_flags=flags).api
    api.create_all(
        racks.node("a1", {racks.RACK: "a"}, {racks.GPU: 1}),
        racks.topology("racks"),
        manifests.flavor("racked", nodeLabels={racks.RACK: "a"}, topologyName="racks"),
        manifests.cluster_queue("racked", {"racked": {racks.GPU: 1}}),
        manifests.local_queue("q", "racked"),
        manifests.workload("w", "q", {racks.GPU: 1}),
    )
    wait_for(lambda: holds(api.get("Workload", "w"), "Admitted"))
    with pytest.raises(ApiError, match="404"):
        api.request("GET", "/apis/resource.k8s.io/v1/resourceslices")
