"""Backfill among workloads that have no time limit, by how long similar ones ran."""

import pytest

from sluiceway.api import records
from sluiceway.core.state import past_run_times
from tests.core import driver
from tests.core.builders import policy, queue, workload


def blocked(*, predicts=True):
    """Workloads of 1 CPU have taken 100 s and those of 2 have taken 1,000. `first` has just started."""
    rules = policy("q", backfill={"reserveAfterSeconds": 0, "predictRunTimes": predicts})
    world = driver.World(*queue("q", {"cpu": 4}), rules, **driver.PATIENT)
    world.apply(workload("one", "q", 1), workload("two", "q", 2))
    world.wait(99)
    world.finish("one")
    world.wait(899)
    world.finish("two")
    world.apply(workload("first", "q", 2))
    world.apply(workload("large", "q", 4))
    return world


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize(("predicts", "cpus", "passes"), [(True, 1, True), (True, 2, False), (False, 1, False)])
def test_one_that_should_end_in_time_goes_past(predicts, cpus, passes, restarts):
    world = blocked(predicts=predicts)
    world.wait(10)
    if restarts:
        world.restart()
    world.apply(workload("small", "q", cpus))
    assert ("small" in world.running()) == passes


def test_one_that_overruns_is_never_stopped():
    world = blocked()
    world.apply(workload("small", "q", 1))
    assert world.status("Workload", "small")["predictedRunTimeSeconds"] == 100
    world.finish("first")
    world.wait(10**6)
    assert world.running() == {"small"}
    world.finish("small")
    assert world.running() == {"large"}


@pytest.mark.parametrize("restarts", [False, True])
def test_an_overrun_doubles_the_prediction_and_lets_others_use_the_time(restarts):
    world = blocked()
    world.wait(950)
    world.apply(workload("small", "q", 1))
    if restarts:
        world.restart()
    world.wait(30)
    assert world.running() == {"first"}
    world.wait(30)
    assert world.running() == {"first", "small"}


def test_a_limit_counts_in_place_of_a_prediction():
    world = blocked()
    world.apply(workload("small", "q", 1, maximumExecutionTimeSeconds=5000))
    assert world.running() == {"first"}


def test_only_the_latest_runs_and_likenesses_are_kept():
    past = past_run_times.PastRunTimes()
    record = records.workload(workload("w", "q"))
    for seconds in [1] * 1000 + [9] * 300:
        past.add(record, seconds)
    assert past.typical(record) == 9
    for number in range(past_run_times.LIKENESSES):
        past.add(records.workload(workload("w", f"q{number}")), 5)
    assert past.typical(record) == 5
