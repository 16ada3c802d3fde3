"""A Topology's levels, and a flavor's labels and tolerations, change while workloads run and wait."""

import pytest

from sluiceway.core import node_view
from tests.core import builders, racked
from tests.core import test_placement_properties as properties
from tests.core.racked import HOST, job, node, nodes, where


def set_levels(world, *levels):
    world.edit("Topology", "racks", **racked.topology(*levels)["spec"])


def free_gpus(manager):
    manager.schedule(0)
    return {name: host.free.get("gpu", 0) for name, host in manager.nodes.hosts.items()}


def test_a_new_level_starts_those_that_asked_for_it_and_running_ones_keep_their_nodes():
    world = racked.cluster(*nodes("a1 b1 b2"), job("runs", 1, 8), job("waits", 2, 8, required="rack"), levels=[HOST])
    assert world.running() == {"runs"}
    set_levels(world, "rack", HOST)
    assert (where(world, "runs"), where(world, "waits")) == ({"a1": 1}, {"b1": 1, "b2": 1})
    set_levels(world, HOST)
    world.apply(job("third", 1, 8))
    assert world.running() == {"runs", "waits"} and not world.evictions


def test_new_labels_bring_other_nodes_and_a_shared_node_is_counted_once():
    other = node("b1", pool="other", labels={"tier": "fast"})
    world = racked.cluster(node("a1", labels={"tier": "fast"}), other, job("runs", 1, 8), job("waits", 1, 8))
    world.edit("ResourceFlavor", "racked", nodeLabels={"pool": None, "tier": "fast"})
    world.apply(job("third", 1, 8))
    assert (where(world, "runs"), where(world, "waits"), where(world, "third")) == ({"a1": 1}, {"b1": 1}, {})


def test_a_new_toleration_opens_tainted_nodes():
    world = racked.cluster(node("a1", taints=[{"key": "spot", "effect": "NoSchedule"}]), job("w", 1, 8))
    assert not world.running()
    world.edit("ResourceFlavor", "racked", tolerations=[{"key": "spot", "operator": "Exists"}])
    assert where(world, "w") == {"a1": 1}


def test_the_next_pod_of_a_running_job_keeps_the_place_that_its_selector_matches():
    world = racked.cluster(node("a1"), node("b1", pool="other"), racked.owned(job("w", 1, 8)))
    world.edit("ResourceFlavor", "racked", nodeLabels={"pool": "other"})
    workload = world.manager.named(builders.NAMESPACE, "w")
    assert node_view.open_leaves(world.manager, workload, "main", {"pool": "racked"}).leaves == ((("a1",), 1),)
    assert node_view.open_leaves(world.manager, workload, "main", {"pool": "other"}).leaves == ()


def test_pods_in_a_rack_take_nothing_from_the_nodes_that_its_flavor_moves_to():
    world = racked.cluster(node("a1"), node("a2", pool="other"), job("runs", 1, 8), levels=["rack"])
    world.apply(racked.pod("runs-0", "a1", 8, of="runs"))
    world.edit("ResourceFlavor", "racked", nodeLabels={"pool": "other"})
    assert free_gpus(world.manager) == free_gpus(world.new_manager()) == {"a1": 0, "a2": 8}


@pytest.mark.parametrize("seed", range(3))
def test_no_edit_over_commits_a_node(seed):
    history = properties.RackedHistory(seed)
    pick = history.random.choice
    for number, _ in enumerate(history.steps(200)):
        if number % 10 == 0:
            levels = pick((["rack", HOST], ["block", "rack", HOST], [HOST]))
            history.world.patch("Topology", "racks", racked.topology(*levels))
        if number % 10 == 5:
            labels = {"rack": pick((None, None, "a", "b"))}
            history.world.patch("ResourceFlavor", pick(properties.histories.FLAVORS), {"spec": {"nodeLabels": labels}})
        properties.check_stored(history)
    history.world.wait(100)
    properties.check_at_rest(history)
