from sluiceway.api import times
from tests.core import builders, driver

GATED = {"priority": 5, "preemptionGates": [{"name": "example.com/gate"}]}


def cluster(cpus):
    queue = builders.queue("q", {"cpu": cpus}, preemption={"withinClusterQueue": "LowerPriority"})
    return driver.World(*queue, builders.workload("low", "q"))


def blocked(world):
    return bool(driver.holds(world.workload("w"), "BlockedOnPreemptionGates"))


def test_a_closed_gate_keeps_it_from_preempting_until_it_is_opened():
    world = cluster(1)
    world.apply(builders.workload("w", "q", **GATED))
    assert (world.running(), blocked(world)) == ({"low"}, True)
    gate = {"name": "example.com/gate", "position": "Open", "lastTransitionTime": times.stamp(world.now)}
    world.patch("Workload", "w", {"status": {"preemptionGates": [gate]}})
    world.settle()
    assert (world.running(), blocked(world)) == ({"w"}, False)


def test_it_takes_free_quota_and_says_nothing_of_the_gate_where_preempting_would_not_help():
    world = cluster(2)
    world.apply(builders.workload("peer", "q", priority=5), builders.workload("w", "q", 2, **GATED))
    assert not blocked(world)
    world.finish("peer")
    assert blocked(world)
    world.finish("low")
    assert (world.running(), blocked(world)) == ({"w"}, False)


def test_a_workers_copy_keeps_the_priority_that_its_manager_gave_it():
    reference = {"group": "kueue.x-k8s.io", "kind": "WorkloadPriorityClass", "name": "high"}
    copy = builders.workload("w", "q", priority=7, priorityClassRef=reference)
    copy["metadata"]["labels"] = {"kueue.x-k8s.io/multikueue-origin": "multikueue"}
    world = cluster(2)
    world.apply(copy, builders.manifest("WorkloadPriorityClass", "high", value=100))
    assert world.workload("w")["spec"]["priority"] == 7
