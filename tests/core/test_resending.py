"""Writes that the API server takes only after a long time."""

import pytest

from sluiceway.api import times
from sluiceway.core.inputs import job_report
from tests.core import builders, driver

OUTAGE = 600


@pytest.fixture
def world():
    return driver.World(*builders.queue("q", {"cpu": 1}, preemption={"withinClusterQueue": "LowerPriority"}))


def held_up(world, name):
    """The workload's next write, which has then been failing for a while."""
    world.deliver()
    world.decide()
    while (write := world.begin_write()).name != name:
        world.complete(write)
    world.now += OUTAGE
    return write


def stamp(world, name, kind):
    return times.seconds(driver.holds(world.workload(name), kind)["lastTransitionTime"])


def test_the_wait_for_an_admission_to_be_stored_is_no_part_of_the_run(world):
    world.create(builders.owned(builders.workload("w", "q", maximumExecutionTimeSeconds=60)))
    world.resend(held_up(world, "w"))
    world.settle()
    assert stamp(world, "w", "Admitted") == stamp(world, "w", "QuotaReserved") == world.now
    world.wait(59)
    assert not world.evictions
    world.wait(1)
    assert world.evictions == {"w": 1}


def test_a_victims_time_to_stop_begins_when_it_can_know(world):
    world.apply(builders.owned(builders.workload("victim", "q")))
    world.stubborn.add("victim")
    world.create(builders.workload("urgent", "q", priority=9))
    world.resend(held_up(world, "victim"))
    world.settle()
    assert stamp(world, "victim", "Evicted") == stamp(world, "victim", "Preempted") == world.now
    assert world.evictions == {"victim": 1}
    world.let_stop("victim")
    assert driver.holds(world.workload("urgent"), "Admitted")


def test_the_first_copy_may_land_after_all(world):
    world.create(builders.workload("w", "q"), builders.workload("next", "q"))
    first = held_up(world, "w")
    world.resend(first)
    assert world.land(first)
    world.settle()
    assert world.admissions == ["w"]
    assert stamp(world, "w", "Admitted") == world.now - OUTAGE


def test_another_decision_does_not_take_the_place_of_one_that_may_have_landed(world):
    world.create(builders.owned(builders.workload("w", "q")))
    first = held_up(world, "w")
    world.manager.report(first.uid, job_report.JobReport(finished=("Failed", "")))
    assert world.resend(first) is first


def test_the_end_of_a_run_keeps_its_time(world):
    world.apply(builders.owned(builders.workload("w", "q")))
    world.manager.report(world.workload("w")["metadata"]["uid"], job_report.JobReport(finished=("Succeeded", "")))
    world.resend(held_up(world, "w"))
    world.settle()
    assert stamp(world, "w", "Finished") == world.now - OUTAGE
