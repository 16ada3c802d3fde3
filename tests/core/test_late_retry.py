"""An admission check that says Retry when there is nothing left to evict."""

import pytest

from sluiceway.api import times
from tests.core import builders, driver


@pytest.fixture
def world():
    world = driver.World(builders.manifest("AdmissionCheck", "budget", spec={"controllerName": "test"}))
    world.set_condition("AdmissionCheck", "budget", "Active")
    checked = {"admissionChecksStrategy": {"admissionChecks": [{"name": "budget"}]}}
    world.apply(*builders.queue("q", {"cpu": 1}, **checked), builders.owned(builders.workload("w", "q")))
    return world


def answer(world, state, name="w", **fields):
    check = {"name": "budget", "state": state, "message": "", "lastTransitionTime": times.stamp(world.now)}
    world.patch("Workload", name, {"status": {"admissionChecks": [check | fields]}})
    world.settle()


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(("delay", "pause"), [(None, 5), (60, 60)])
def test_again_while_the_evicted_job_stops(world, restart, delay, pause):
    answer(world, "Ready")
    world.stubborn.add("w")
    answer(world, "Retry")
    answer(world, "Retry", requeueAfterSeconds=delay)
    world.let_stop("w")
    if restart:
        world.restart()
    world.wait(pause - 1)
    assert world.admissions == ["w"]
    world.wait(1)
    assert world.admissions == ["w", "w"]
    assert world.status("Workload", "w")["admissionChecks"][0]["state"] == "Pending"
    answer(world, "Ready")
    assert (world.running(), world.evictions) == ({"w"}, {"w": 1})


def test_to_a_workload_that_waits_for_quota(world):
    world.apply(builders.workload("next", "q"))
    answer(world, "Retry", "next")
    world.finish("w")
    world.wait(5)
    assert world.admissions == ["w", "next"]


def test_a_count_at_its_largest_does_not_keep_the_eviction_from_being_stored(world):
    answer(world, "Retry", retryCount=2**31 - 1)
    assert world.status("Workload", "w")["admissionChecks"][0]["retryCount"] == 2**31 - 1
    assert world.evictions == {"w": 1}
