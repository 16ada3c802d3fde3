"""A name in a QueuePolicy that matches nothing is reported, with the nearest one."""

import pytest

from tests.core import builders as b
from tests.core.driver import USAGE, World, condition
from tests.insight import scenes

GPU = "nvidia.com/gpu"


def world_with(name="gpus", **spec):
    return World(*b.queue("gpus", {"cpu": 4, GPU: 4}), b.policy(name, **spec), **USAGE)


def active(world, name="gpus"):
    return condition(world.objects["QueuePolicy", name], "Active")


@pytest.mark.parametrize(
    ("spec", "reason", "meant"),
    [
        ({"limits": {"perUser": {"resources": {"gpu": 1}}}}, "UnknownName", GPU),
        ({"limits": {"perLocalQueue": {"resources": {"nvidia.com/gpus": 1}}}}, "UnknownName", GPU),
        ({"limits": {"queue": {"resources": {"CPU": 1}}}}, "UnknownName", "cpu"),
        ({"budgets": [b.budget(1, resource="gpus")]}, "UnknownName", GPU),
        ({"budgets": [b.budget(1, scope="LocalQueue", names=["tema/gpus"])]}, "UnknownName", "team/gpus"),
        ({"nodeShares": [{"flavor": "defualt", "percent": 5}]}, "Invalid", "default"),
        ({"nodeShares": [{"flavor": "default", "percent": 5, "resources": ["gpu"]}]}, "Invalid", GPU),
        ({"name": "gpu"}, "ClusterQueueDoesNotExist", "gpus"),
    ],
)
def test_wherever_a_policy_takes_names(spec, reason, meant):
    found = active(world_with(**spec), spec.get("name", "gpus"))
    assert (found["status"], found["reason"]) == ("False", reason)
    assert f"(did you mean {meant}?)" in found["message"]


def test_names_that_match_are_left_alone():
    budget = b.budget(1, scope="LocalQueue", names=["team/gpus"], resource=GPU)
    world = world_with(limits={"perUser": {"resources": {"pods": 1, GPU: 1}}}, budgets=[budget])
    assert active(world)["status"] == "True"


def test_the_rest_applies_explain_says_it_too_and_new_quota_mends_it():
    world = world_with(limits={"queue": {"runningWorkloads": 1, "resources": {"memory": 1}}})
    world.apply(b.workload("first", "gpus"), b.workload("second", "gpus"))
    assert world.running() == {"first"}
    assert "has no quota for memory." in " ".join(scenes.explain(world, "second").policy)
    world.edit("ClusterQueue", "gpus", resourceGroups=b.resource_groups({"cpu": 4, "memory": 4}))
    assert active(world)["status"] == "True"
