"""A QueuePolicy's minimum run time."""

import pytest

from tests.core import builders as b
from tests.core.driver import FAIR, World


def protected(**spec):
    """`low` has run for 1 of its 100 protected seconds, and `high` wants its place."""
    queue = b.queue("q", {"cpu": 2}, preemption={"withinClusterQueue": "LowerPriority"}, **spec)
    policy = b.policy("q", runTime={"minSeconds": 100})
    return World(*queue, policy, b.workload("low", "q", 2), b.workload("high", "q", 2, priority=1))


@pytest.mark.parametrize("strategy", ["BestEffortFIFO", "StrictFIFO"])
@pytest.mark.parametrize("restart", [False, True])
def test_the_preemptor_wakes_by_itself_when_the_protection_ends(strategy, restart):
    world = protected(queueingStrategy=strategy)
    if restart:
        world.restart()
    world.wait(98)
    assert world.running() == {"low"} and "minimum run time" in world.reason("high")
    world.wait(1)
    assert world.running() == {"high"}


@pytest.mark.parametrize("configuration", [{}, FAIR])
@pytest.mark.parametrize(("policy_of", "waits"), [("borrower", True), ("owner", False)])
def test_it_is_the_victims_policy_that_counts_when_quota_is_reclaimed(configuration, policy_of, waits):
    owner = b.queue("owner", {"cpu": 2}, cohortName="c", preemption={"reclaimWithinCohort": "Any"})
    world = World(*owner, *b.queue("borrower", {"cpu": 0}, cohortName="c"), **configuration)
    world.apply(b.policy(policy_of, runTime={"minSeconds": 100}), b.workload("guest", "borrower", 2))
    world.apply(b.workload("home", "owner", 2))
    assert world.running() == {"guest" if waits else "home"}
    world.wait(99)
    assert world.running() == {"home"}


def test_an_older_victim_is_taken_in_place_of_a_protected_one():
    world = World(*b.queue("q", {"cpu": 2}, preemption={"withinClusterQueue": "LowerPriority"}))
    world.apply(b.policy("q", runTime={"minSeconds": 100}), b.workload("old", "q"))
    world.wait(100)
    world.apply(b.workload("young", "q"), b.workload("high", "q", priority=1))
    assert world.running() == {"young", "high"}


def test_it_waits_for_the_last_of_the_victims_that_it_needs():
    world = World(*b.queue("q", {"cpu": 2}, preemption={"withinClusterQueue": "LowerPriority"}))
    world.apply(b.policy("q", runTime={"minSeconds": 100}), b.workload("old", "q"))
    world.wait(50)
    world.apply(b.workload("young", "q"), b.workload("high", "q", 2, priority=1))
    world.wait(98)
    assert world.running() == {"old", "young"}
    world.wait(1)
    assert world.running() == {"high"}


def test_each_admission_is_protected_afresh():
    world = protected()
    world.wait(99)
    world.finish("high")
    world.apply(b.workload("again", "q", 2, priority=1))
    assert world.running() == {"low"}


@pytest.mark.parametrize(("seconds", "running"), [(10, "high"), (None, "high"), (500, "low")])
def test_an_edit_applies_to_what_runs(seconds, running):
    world = protected()
    world.wait(50)
    world.edit("QueuePolicy", "q", runTime={"minSeconds": seconds})
    assert world.running() == {running}
    world.wait(100)
    assert world.running() == {running}


def test_it_does_not_keep_a_queue_from_being_drained():
    world = protected()
    world.edit("ClusterQueue", "q", stopPolicy="HoldAndDrain")
    assert not world.running()
