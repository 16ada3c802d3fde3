"""The gauges of nodes and racks."""

from sluiceway.api import names
from tests.core import builders, driver
from tests.insight import racked
from tests.insight.racked import GPU, RACK, job, pod
from tests.metrics import reading


def gauges(world):
    found = reading.scrape(world).items()
    return {name.removeprefix("sluiceway_topology_"): series for name, series in found if "_topology_" in name}


def by_level(rack, node, *more):
    return {("racked", RACK, *more): rack, ("racked", names.HOSTNAME, *more): node}


def test_they_follow_workloads_pods_and_nodes():
    world = racked.world(job("a", 1), pod("daemon", "node-3", 1))
    assert gauges(world) == {
        "allocatable": {("racked", GPU): 32},
        "free": {("racked", GPU): 23},
        "avoided_nodes": {("racked",): 0},
        "domains": by_level(2, 4),
        "unused_domains": by_level(0, 2, GPU),
        "most_free": by_level(15, 8, GPU),
        "most_free_in_whole_nodes": by_level(8, 8, GPU),
    }
    world.finish("a")
    assert gauges(world)["most_free_in_whole_nodes"] == by_level(16, 8, GPU)
    world.edit("Node", "node-1", unschedulable=True)
    after = gauges(world)
    assert (after["allocatable"], after["unused_domains"]) == ({("racked", GPU): 24}, by_level(1, 2, GPU))


def test_a_tainted_node_counts_only_if_the_flavors_jobs_can_use_it():
    def free_with(key, *nodes):
        for node in nodes:
            world.edit("Node", f"node-{node}", taints=[{"key": key, "effect": "NoSchedule"}])
        return gauges(world)["free"]["racked", GPU]

    world = racked.world()
    assert free_with(GPU, 1) == 32
    assert free_with("repair", 1, 2) == 16 and gauges(world)["domains"] == by_level(1, 2)
    assert free_with("dedicated", 1, 2, 3, 4) == 32
    assert free_with("node.kubernetes.io/disk-pressure", 1, 2, 3, 4) == 0
    world.edit("ResourceFlavor", "racked", nodeTaints=[{"key": "spot", "effect": "NoSchedule"}])
    assert free_with("spot", 1) == 8


def test_there_are_none_without_a_topology_or_before_the_nodes_are_read():
    assert gauges(driver.World(*builders.queue("q", {"cpu": 1}))) == {}
    world = racked.world()
    world.manager.drop_nodes()
    assert gauges(world) == {}
