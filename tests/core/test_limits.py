"""A QueuePolicy's limits, and its status."""

import pytest

from tests.core import builders as b
from tests.core.driver import World, condition


def shared(limits, policy=None, **spec):
    queues = b.cluster_queue("q", {"cpu": 100}, **spec), b.local_queue("a", "q"), b.local_queue("b", "q")
    return World(*queues, b.policy("q", limits=limits, **policy or {}))


@pytest.mark.parametrize(
    ("limit", "why"),
    [
        ({"runningWorkloads": 2}, "is at its limit of 2 running workloads"),
        ({"resources": {"cpu": "8500m"}}, "would go over its limit of 8500m cpu"),
        ({"resources": {"pods": 5}}, "would go over its limit of 5 pods"),
    ],
)
@pytest.mark.parametrize(("scope", "who"), [("queue", "ClusterQueue q"), ("perLocalQueue", "LocalQueue a")])
def test_a_limit_holds_until_one_finishes_and_across_a_restart(limit, why, scope, who):
    world = shared({scope: limit})
    world.apply(*(b.workload(name, "a", 2, count=2) for name in "wxyz"))
    world.restart()
    world.settle()
    assert world.running() == {"w", "x"} and world.reason("y") == f"{who} {why}"
    world.finish("w")
    assert world.running() == {"x", "y"}


@pytest.mark.parametrize("strategy", ["BestEffortFIFO", "StrictFIFO"])
def test_a_team_at_its_limit_does_not_block_another(strategy):
    world = shared({"perLocalQueue": {"runningWorkloads": 1}}, queueingStrategy=strategy)
    world.apply(b.workload("a1", "a"), b.workload("a2", "a"), b.workload("b1", "b"))
    assert world.running() == {"a1", "b1"}


def test_resources_are_counted_over_all_flavors():
    world = World(b.flavor("x"), b.flavor("y"), *b.queue("q", {"x": {"cpu": 2}, "y": {"cpu": 9}}))
    world.apply(b.policy("q", limits={"queue": {"resources": {"cpu": 5}}}), *(b.workload(n, "q", 2) for n in "abc"))
    assert world.running() == {"a", "b"}


@pytest.mark.parametrize("limit", [{"runningWorkloads": 0}, {"resources": {"cpu": 3}}])
def test_more_than_the_limit_can_never_fit(limit):
    world = shared({"queue": limit})
    world.apply(b.workload("w", "a", 4))
    assert world.reason("w").startswith("Can never fit")


def test_partial_admission_shrinks_to_the_limit():
    world = shared({"queue": {"resources": {"cpu": 5}}})
    world.apply(b.workload("w", "a", podSets=[b.pod_set({"cpu": 1}, 8, minCount=2)]))
    assert world.status("Workload", "w")["admission"]["podSetAssignments"][0]["count"] == 5


def test_raising_a_limit_admits_and_lowering_it_evicts_nothing():
    world = shared({"queue": {"runningWorkloads": 1}})
    world.apply(*(b.workload(name, "a") for name in "wxyz"))
    world.edit("QueuePolicy", "q", limits={"queue": {"runningWorkloads": 3}})
    world.edit("QueuePolicy", "q", limits={"queue": {"runningWorkloads": 1}})
    world.finish("w")
    assert world.running() == {"x", "y"}
    world.delete("QueuePolicy", "q")
    world.settle()
    assert world.running() == {"x", "y", "z"}


def test_a_limit_causes_no_preemption():
    world = shared({"queue": {"runningWorkloads": 1}}, preemption={"withinClusterQueue": "LowerPriority"})
    world.apply(b.workload("low", "a", 100), b.workload("high", "a", priority=1))
    assert world.running() == {"low"} and not world.evictions


def test_a_preemptor_counts_while_its_victims_stop():
    world = shared({"perLocalQueue": {"runningWorkloads": 1}}, preemption={"withinClusterQueue": "LowerPriority"})
    world.stubborn.add("low")
    world.apply(b.workload("low", "b", 90), b.workload("high", "a", 50, priority=1), b.workload("second", "a", 1))
    world.let_stop("low")
    assert world.running() == {"high"}


@pytest.mark.parametrize("scope", ["queue", "perLocalQueue"])
def test_with_backfill_the_room_under_a_limit_is_reserved_too(scope):
    world = shared({scope: {"resources": {"cpu": 8}}}, {"backfill": {"reserveAfterSeconds": 0}})
    sizes = {"old": (4, 1000), "big": (8, 10), "long": (4, 5000), "short": (4, 100)}
    *earlier, short = (b.workload(n, "a", cpu, maximumExecutionTimeSeconds=s) for n, (cpu, s) in sizes.items())
    world.apply(*earlier)
    assert "reserved for an earlier workload" in world.reason("long")
    world.apply(short)
    assert world.running() == {"old", "short"}
    world.apply(b.workload("other", "b", 4))
    assert ("other" in world.running()) == (scope == "perLocalQueue")


def test_a_policy_says_whether_it_applies():
    world = World(b.policy("q"))

    def active():
        return condition(world.objects["QueuePolicy", "q"], "Active")

    assert (active()["status"], active()["reason"]) == ("False", "ClusterQueueDoesNotExist")
    world.apply(*b.queue("q", {"cpu": 1}))
    assert active()["status"] == "True"
    world.edit("QueuePolicy", "q", limits={"queue": {"resources": {"cpu": "-1"}}})
    world.apply(b.workload("w", "q"))
    assert "spec.limits.queue.resources.cpu" in active()["message"] and "QueuePolicy q is invalid" in world.reason("w")
