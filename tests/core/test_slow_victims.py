"""No victim keeps a preemptor waiting for long."""

import pytest

from tests.core import builders, driver
from tests.core.builders import owned, queue, workload

RECLAIMS = {"cohortName": "c", "preemption": {"reclaimWithinCohort": "Any"}}
GIVEN_UP_AFTER = 330


def lent_out(*sizes, **configuration):
    """The newest borrower is preempted first, and never stops."""
    world = driver.World(*queue("owner", {"cpu": 4}, **RECLAIMS), *queue("b", {"cpu": 0}, **RECLAIMS), **configuration)
    world.apply(*(owned(workload(f"loan{n}", "b", size)) for n, size in enumerate(sizes)))
    world.stubborn = {f"loan{len(sizes) - 1}"}
    return world


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("already_stopping", [False, True])
def test_a_victim_that_does_not_stop_is_replaced_by_another(restart, already_stopping):
    world = lent_out(2, 2)
    if already_stopping:
        world.edit("Workload", "loan1", active=False)
        world.wait(1000)
    world.apply(workload("mine", "owner", 2))
    world.wait(100)
    if restart:
        world.restart()
    world.wait(GIVEN_UP_AFTER - 101)
    assert world.running() == {"loan0"}
    world.wait(1)
    assert world.running() == {"mine"}


def test_quota_is_not_held_idle_for_a_preemptor_that_no_other_victim_can_help():
    world = lent_out(2, 2)
    world.apply(workload("mine", "owner", 4))
    world.wait(GIVEN_UP_AFTER)
    assert world.running() == {"loan0"} and world.status("Workload", "mine")["pendingCause"] == "InsufficientQuota"
    world.let_stop("loan1")
    assert world.running() == {"mine"}


def test_the_time_is_a_setting():
    world = lent_out(2, 2, sluiceway={"preemptedPodsStopWithin": "20m"})
    world.apply(workload("mine", "owner", 2))
    world.wait(1229)
    assert world.running() == {"loan0"}
    world.wait(1)
    assert world.running() == {"mine"}


@pytest.mark.parametrize("running", [50, 3000])
def test_the_one_victim_that_is_not_protected_is_found_among_any_number(running):
    flavors = ["a", "b", "c"]
    quotas = {flavor: {"cpu": running // 2 if flavor != "c" else 1} for flavor in flavors}
    spec = {"preemption": {"withinClusterQueue": "LowerPriority"}}
    world = driver.World(*map(builders.flavor, flavors), *queue("q", quotas, **spec))
    world.create(builders.policy("q", runTime={"minSeconds": 3600}))
    world.patch("ResourceFlavor", "a", {"spec": {"nodeLabels": {"pool": "a"}}})
    world.patch("ResourceFlavor", "b", {"spec": {"nodeLabels": {"pool": "b"}}})
    world.apply(workload("old", "q", podSets=[builders.pod_set({"cpu": 1}, pod={"nodeSelector": {"pool": "c"}})]))
    world.wait(1000)
    world.create(*(workload(f"new{n}", "q") for n in range(running)))
    world.settle()
    world.edit("QueuePolicy", "q", runTime={"minSeconds": 900})
    world.apply(workload("urgent", "q", priority=1))
    assert "urgent" in world.running() and world.evictions == {"old": 1}
