"""Placing a workload that holds quota already: after its checks, and when its nodes fail."""

import pytest

from sluiceway.api import names
from sluiceway.core import view
from tests.core import builders, driver, racked
from tests.core.racked import HOST, cluster, job, node, nodes, pod, remove, set_ready, slices, where


def test_several_failed_nodes_are_replaced_in_one_write_while_spares_last():
    world = cluster(*nodes("a1 a2 a3 a4 a5 b1"), job("w", 3, 8, required="rack"))
    writes = world.writes
    remove(world, "Node", "a1", "a3")
    assert (where(world, "w"), world.writes, world.evictions) == ({"a2": 1, "a4": 1, "a5": 1}, writes + 1, {})
    remove(world, "Node", "a2")
    evicted = driver.holds(world.workload("w"), "Evicted")
    assert evicted["reason"] == "NodeFailures" and evicted["message"].endswith("a2")
    world.apply(node("a6"))
    assert world.running() == {"w"}


def test_no_pod_may_be_sent_to_a_replacement_before_it_is_stored():
    world = cluster(*nodes("a1 a2 a3"), job("w", 2, 8))

    def usable():
        held = view.held_leaves(world.manager.workloads[world.workload("w")["metadata"]["uid"]], "main")
        return {values[-1] for values, _ in held.leaves}

    world.delete("Node", "a1")
    world.deliver()
    world.decide()
    assert usable() == {"a2"}
    world.settle()
    assert usable() == {"a2", "a3"}


@pytest.mark.parametrize("trouble", ["unready", "tainted"])
def test_a_troubled_node_has_failed_only_once_no_pod_is_alive_on_it(trouble):
    world = cluster(*nodes("a1 a2"), job("w", 1, 8), pod("p", "a1", 8, of="w"))
    if trouble == "tainted":
        world.edit("Node", "a1", taints=[{"key": "broken", "effect": "NoExecute"}])
    else:
        set_ready(world, "a1", "Unknown")
    assert where(world, "w") == {"a1": 1}
    world.patch("Pod", "p", {"metadata": {"finalizers": ["slow"]}})
    world.delete("Pod", "p")
    world.deliver()
    assert view.failed_hosts(world.manager, world.manager.named(builders.NAMESPACE, "w")) == {"a1"}
    world.settle()
    assert where(world, "w") == {"a2": 1}


def test_a_cordoned_or_relabelled_node_has_not_failed_and_hinders_no_replacement():
    world = cluster(*nodes("a1 a2 a3 a4"), job("w", 3, 8, required="rack"))
    world.edit("Node", "a1", unschedulable=True)
    world.patch("Node", "a2", {"metadata": {"labels": {"pool": None, HOST: "renamed"}}})
    remove(world, "Node", "a3")
    assert (where(world, "w"), world.evictions) == ({"a1": 1, "a2": 1, "a4": 1}, {})


def test_a_node_is_known_by_its_hostname_label():
    world = cluster(node("a1", labels={HOST: "first"}), node("a2", labels={HOST: "second"}), job("w", 1, 8))
    remove(world, "Node", "a1")
    assert where(world, "w") == {"second": 1}


def test_a_preferred_replacement_stays_beside_the_other_pods_while_it_can():
    world = cluster(*nodes("a1 a2 a3 a4 b1"), job("w", 2, 8, preferred="rack"))
    remove(world, "Node", "a1")
    assert where(world, "w") == {"a2": 1, "a3": 1}
    remove(world, "Node", "a3", "a4")
    assert where(world, "w") == {"a2": 1, "b1": 1}


def test_each_broken_slice_is_mended_in_its_own_rack():
    world = cluster(*nodes("a1 a2 a3 b1 b2 b3 c1"), job("w", 4, 8, **slices("rack", 2)))
    remove(world, "Node", "a1", "b2")
    assert where(world, "w") == {"a2": 1, "a3": 1, "b1": 1, "b3": 1}


def test_a_lost_leader_stays_with_its_workers():
    group = {"required": "rack", "podSetGroupName": "g"}
    pod_sets = [racked.pod_set(2, 8, **group), racked.pod_set(1, 8, "leader", **group)]
    world = cluster(*nodes("a1 b1 b2 b3 b4 b5"), builders.workload("w", "q", podSets=pod_sets))
    remove(world, "Node", "b1")
    assert where(world, "w") == {"b2": 1, "b3": 1, "b4": 1}


def test_a_single_pod_keeps_its_assignment():
    owner = {"apiVersion": "v1", "kind": "Pod", "name": "p", "uid": "p"}
    world = cluster(*nodes("a1 a2"), driver.merged(job("w", 1, 8), {"metadata": {"ownerReferences": [owner]}}))
    remove(world, "Node", "a1")
    assert (where(world, "w"), world.running()) == ({"a1": 1}, {"w"})


def test_a_new_leader_sees_a_failure_that_it_missed_and_clears_what_kueue_noted():
    world = cluster(*nodes("a1 a2 a3"), job("lost", 1, 8), job("recovered", 1, 8))
    world.patch("Workload", "recovered", {"status": {"unhealthyNodes": [{"name": "a2"}]}})
    world.delete("Node", "a1")
    world.restart()
    world.settle()
    assert (where(world, "lost"), where(world, "recovered")) == ({"a3": 1}, {"a2": 1})
    assert "unhealthyNodes" not in world.status("Workload", "recovered")


def checked(controller, *manifests):
    check = builders.manifest("AdmissionCheck", "check", spec={"controllerName": controller})
    world = cluster(check, admissionChecksStrategy={"admissionChecks": [{"name": "check"}]})
    world.set_condition("AdmissionCheck", "check", "Active")
    world.apply(*manifests)
    return world


def make_ready(world, name, **more):
    (asked,) = world.status("Workload", name)["admissionChecks"]
    world.patch("Workload", name, {"status": {"admissionChecks": [asked | {"state": "Ready"} | more]}})
    world.settle()


def test_an_ordinary_check_holds_the_nodes():
    world = checked("example.com/check", node("a1"), job("first", 1, 8), job("second", 1, 8))
    assert (where(world, "first"), world.admissions) == ({"a1": 1}, ["first"])


def test_what_multikueue_sends_to_a_worker_is_not_placed_here():
    world = checked(names.MULTIKUEUE_CONTROLLER, job("w", 1, 8, required="rack"))
    (pending,) = racked.assignments(world.workload("w"))
    assert pending["delayedTopologyRequest"] == "Pending"
    ready = {"podSetAssignments": [pending | {"delayedTopologyRequest": "Ready"}]}
    world.patch("Workload", "w", {"status": {"admission": ready}})
    make_ready(world, "w")
    assert (world.running(), where(world, "w")) == ({"w"}, {})


def test_with_provisioning_it_is_placed_on_the_nodes_that_come_for_it():
    failures = []

    class Listener(view.Observer):
        def second_pass_failed(self, workload, message):
            failures.append(message)

    world = checked(names.PROVISIONING_CONTROLLER, node("a1"), job("w", 1, 8, required="rack"))
    world.manager.observers.append(Listener())
    make_ready(world, "w", podSetUpdates=[{"name": "main", "nodeSelector": {"made-for": "w"}}])
    world.apply(node("a2"))
    (waiting,) = racked.assignments(world.workload("w"))
    assert (waiting["delayedTopologyRequest"], where(world, "w"), world.running()) == ("Pending", {}, set())
    assert failures == ["The nodes of flavor racked have no room for pod set main"]
    world.apply(node("b1", labels={"made-for": "w"}))
    (placed,) = racked.assignments(world.workload("w"))
    assert (placed["delayedTopologyRequest"], where(world, "w"), world.running()) == ("Ready", {"b1": 1}, {"w"})
