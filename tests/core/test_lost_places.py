"""A running job's places are replaced when, and only when, a Pod needs one. Nodes that refuse its Pods are avoided."""

import pytest

from sluiceway.api import names, refusals, times
from sluiceway.core import node_view, view
from tests.core import builders, driver
from tests.core.racked import cluster, job, node, nodes, owned, pod, remove, set_ready, where

CORDONED = {"unschedulable": True, "taints": [{"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}]}
TROUBLES = {
    "cordoned": lambda world: world.edit("Node", "a1", **CORDONED),
    "cordoned, and not yet tainted": lambda world: world.edit("Node", "a1", unschedulable=True),
    "unready": lambda world: set_ready(world, "a1", "False"),
    "relabelled": lambda world: world.patch("Node", "a1", {"metadata": {"labels": {"pool": None}}}),
    "smaller": lambda world: world.patch("Node", "a1", {"status": {"allocatable": {"gpu": 7}}}),
    "fuller": lambda world: world.apply(pod("stranger", "a1", 1)),
}


def entry(world):
    return world.manager.named(builders.NAMESPACE, "w")


def wants(world, pods=1, since=None, refused=()):
    avoided = [refusals.avoided(name, "no", world.now) for name in refused]
    world.manager.want_places(entry(world).uid, "main", pods, 0.0 if refused else since or world.now, avoided)
    world.settle()


def open_places(world):
    return {
        values[-1]: count for values, count in node_view.open_leaves(world.manager, entry(world), "main", {}).leaves
    }


@pytest.mark.parametrize("spare", [[], nodes("a3")], ids=["full", "with a spare node"])
@pytest.mark.parametrize("trouble", [*TROUBLES, "deleted"])
def test_nothing_happens_when_the_pod_on_a_troubled_node_succeeds(trouble, spare):
    world = cluster(*nodes("a1 a2"), owned(job("w", 2, 8)), pod("p1", "a1", 8, "w"), pod("p2", "a2", 8, "w"), *spare)
    writes = world.writes
    TROUBLES.get(trouble, TROUBLES["cordoned"])(world)
    world.patch("Pod", "p1", {"status": {"phase": "Succeeded"}})
    remove(world, "Node", *(["a1"] if trouble == "deleted" else []))
    world.restart()
    world.wait(60)
    assert (where(world, "w"), world.evictions, world.writes) == ({"a1": 1, "a2": 1}, {}, writes)


def sharing_a_node(trouble, *more):
    """One of two Pods has failed."""
    world = cluster(node("a1"), owned(job("w", 2, 4)), pod("p1", "a1", 4, "w"), *more)
    TROUBLES[trouble](world)
    world.settle()
    return world


@pytest.mark.parametrize("trouble", TROUBLES)
def test_a_replacement_goes_elsewhere_and_the_other_pod_stays(trouble):
    world = sharing_a_node(trouble, node("a2"))
    assert (where(world, "w"), open_places(world)) == ({"a1": 2}, {"a1": 1})
    wants(world)
    assert where(world, "w") == open_places(world) == {"a1": 1, "a2": 1}


@pytest.mark.parametrize("trouble", TROUBLES)
def test_with_no_other_place_the_job_gives_its_quota_back_after_a_moment(trouble):
    world = sharing_a_node(trouble)
    since = world.now
    wants(world)
    assert world.evictions == {}
    world.wait(refusals.PATIENCE_SECONDS)
    wants(world, since=since)
    assert driver.condition(world.workload("w"), "Evicted")["reason"] == "NodeFailures"


def test_a_replacement_has_room_for_the_real_size_of_the_pods():
    crowded = pod("stranger", "a2", 5)
    world = cluster(node("a1"), owned(job("w", 2, 2)), pod("p1", "a1", 2, "w"), *nodes("a2 a3"), crowded)
    world.wait(600)
    world.patch("Workload", "w", {"metadata": {"annotations": {names.POD_REQUESTS: '{"main": {"gpu": "4"}}'}}})
    before = where(world, "w")
    for name in before:
        world.edit("Node", name, **CORDONED)
    wants(world)
    assert (before, where(world, "w")) == ({"a1": 2}, {"a1": 1, "a3": 1})


def test_the_places_of_finished_pods_move_to_the_other_rack_too():
    running = pod("p1", "b1", 2, "w"), pod("p2", "b1", 2, "w")
    world = cluster(*nodes("b1"), owned(job("w", 3, 2, required="rack")), *running, *nodes("a1"))
    world.patch("Workload", "w", {"status": {"reclaimablePods": [{"name": "main", "count": 1}]}})
    world.settle()
    remove(world, "Node", "b1")
    assert where(world, "w") == {"a1": 3}


def test_a_job_whose_only_node_is_gone_moves_to_another_rack_as_a_whole():
    world = cluster(node("a1"), owned(job("w", 2, 4, required="rack")))
    world.apply(node("b1"))
    remove(world, "Node", "a1")
    wants(world, 1)
    assert where(world, "w") == {"b1": 2}


def test_only_as_many_places_move_as_pods_need():
    world = cluster(*nodes("a1 a2"), owned(job("w", 4, 2)))
    TROUBLES["cordoned"](world)
    wants(world, 1)
    assert where(world, "w") == {"a1": 3, "a2": 1}


def test_the_pods_of_a_deleted_node_are_placed_again_at_once():
    world = cluster(*nodes("a1 a2"), owned(job("w", 1, 8)), pod("p1", "a1", 8, "w"))
    remove(world, "Node", "a1")
    assert where(world, "w") == {"a2": 1}


def test_a_node_that_refuses_is_avoided_across_a_restart_and_for_a_while_only():
    world = cluster(*nodes("a1 a2"), owned(job("w", 1, 8)))
    writes = world.writes
    wants(world, refused=["a1"])
    assert (where(world, "w"), world.writes) == ({"a2": 1}, writes + 1)
    assert view.failed_hosts(world.manager, entry(world)) == {"a1"}
    world.wait(100)
    wants(world, refused=["a2"])
    assert (world.running(), dict(world.evictions)) == (set(), {"w": 1})
    world.restart()
    world.wait(refusals.AVOID_SECONDS - 101)
    assert world.running() == set()
    world.wait(2)
    assert where(world, "w") == {"a1": 1}


def test_a_job_that_node_after_node_refuses_gives_its_quota_back_and_backs_off():
    world = cluster(*nodes("a1 a2 a3 a4 a5"), owned(job("w", 1, 8)))
    for _ in range(3):
        assert world.evictions == {}
        world.wait(refusals.PATIENCE_SECONDS)
        wants(world, refused=where(world, "w"))
    assert world.running() == set() and "Backing off" in world.reason("w")
    world.wait(60)
    assert where(world, "w") == {"a4": 1}


def test_without_a_hostname_level_the_whole_leaf_is_avoided():
    world = cluster(*nodes("a1 b1"), owned(job("w", 1, 8)), levels=["rack"])
    world.manager.want_places(entry(world).uid, "main", 1, 0.0, [refusals.avoided("a", "no", world.now, "rack")])
    world.settle()
    assert (where(world, "w"), dict(world.evictions)) == ({"b": 1}, {"w": 1})


@pytest.mark.parametrize(("namespace", "avoids"), [(None, True), (builders.NAMESPACE, True), ("other", False)])
def test_a_failing_node_gets_no_new_job_until_its_time_is_over(namespace, avoids):
    world = cluster(node("a1"), owned(job("running", 1, 4)))
    failing = {"name": "a1", "namespace": namespace, "until": times.stamp(world.now + 100)}
    world.patch("Topology", "racks", {"status": {"avoidedNodes": [failing]}})
    world.apply(job("w", 1, 4))
    world.restart()
    world.settle()
    assert world.running() == ({"running"} if avoids else {"running", "w"})
    assert view.headroom(world.manager)["racked"].avoided == 1
    world.wait(100)
    assert (world.running(), view.headroom(world.manager)["racked"].avoided) == ({"running", "w"}, 0)
