"""Fair sharing leaves small differences alone, and never keeps a queue far below its share."""

import pytest

from tests.core import builders, driver
from tests.core.builders import queue, workload

RECLAIMS = {"preemption": {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}}


def sharing(queues, cpu=60, damping="Auto", own=0):
    """The first queue has `own` CPUs, and the cohort the rest."""
    quotas = [own] + [0] * (queues - 1)
    parts = (part for n, cpu in enumerate(quotas) for part in queue(f"q{n}", {"cpu": cpu}, cohortName="c", **RECLAIMS))
    return driver.World(builders.cohort("c", {"cpu": cpu}), *parts, sluiceway={"shareDamping": damping}, **driver.FAIR)


def submit(world, name, count):
    world.create(*(workload(f"{name}-{world.now:.0f}-{number}", name) for number in range(count)))
    world.settle()


def held_by(world, name):
    return world.status("ClusterQueue", name)["reservingWorkloads"]


@pytest.mark.parametrize("queues", [2, 8, 9, 40])
@pytest.mark.parametrize("own", [0, 1000])
def test_a_team_that_holds_nothing_gets_its_part_at_once_whatever_stands_first_in_its_queue(queues, own):
    world = sharing(queues, 64, own=own)
    if own:
        world.apply(workload("own", "q0", own, priority=1))
    submit(world, "q0", 64)
    world.apply(workload("big", "q1", 48))
    submit(world, "q1", 20)
    assert held_by(world, "q1") == 20


@pytest.mark.parametrize(
    ("queues", "damping", "at_once", "after_the_grace"),
    [(8, "Auto", 30, 30), (9, "Auto", 27, 29), (2, "Always", 27, 29), (9, "Never", 30, 30)],
)
@pytest.mark.parametrize("restart", [False, True])
def test_how_close_to_level_two_shares_come(queues, damping, at_once, after_the_grace, restart):
    world = sharing(queues, damping=damping)
    submit(world, "q0", 60)
    world.wait(100)
    submit(world, "q1", 60)
    if restart:
        world.restart()
    world.wait(199)
    assert held_by(world, "q1") == at_once
    world.wait(1)
    assert held_by(world, "q1") == after_the_grace


def test_a_queue_takes_all_of_its_own_quota_back():
    world = sharing(9, cpu=0, own=60)
    submit(world, "q1", 60)
    submit(world, "q0", 60)
    assert held_by(world, "q0") == 60


@pytest.mark.parametrize(
    ("damping", "lacking", "preempts"), [("Never", 1, True), ("Always", 1, False), ("Always", 3, True)]
)
def test_a_cohort_that_is_nearly_full_leaves_a_small_loan_alone(damping, lacking, preempts):
    world = driver.World(
        builders.cohort("left", {"cpu": 20}, parentName="all"),
        builders.cohort("right", {"cpu": 100}, parentName="all"),
        *queue("a", {"cpu": 0}, cohortName="left", **RECLAIMS),
        *queue("b", {"cpu": 0}, cohortName="right", **RECLAIMS),
        sluiceway={"shareDamping": damping},
        **driver.FAIR,
    )
    world.apply(workload("a1", "a", 20 - lacking), workload("b1", "b", 100), workload("loan", "b", lacking))
    world.apply(workload("a2", "a", lacking))
    assert ("a2" in world.running()) == preempts


@pytest.mark.parametrize("seconds_apart", [0.1, 5])
def test_how_fast_others_finish_holds_nobody_back(seconds_apart):
    quotas = {"cpu": 100, "gpu": 0}
    parts = (part for n in range(9) for part in queue(f"q{n}", quotas, cohortName="c", **RECLAIMS))
    world = driver.World(builders.cohort("c", {"cpu": 0, "gpu": 64}), *parts)
    world.create(*(workload(f"cpu{n}", f"q{n % 9}", 20) for n in range(90)))
    world.apply(workload("old", "q1", {"gpu": 60}), workload("huge", "q0", {"gpu": 64}, priority=1))
    world.apply(workload("small", "q2", {"gpu": 4}), workload("waits", "q0", {"gpu": 8}))
    world.wait(60)
    for name in sorted(name for name in world.running() if name.startswith("cpu"))[:8]:
        world.wait(seconds_apart)
        world.finish(name)
    world.patch("Workload", "small", {"spec": {"priority": 1}})
    world.finish("old")
    assert "waits" in world.running()
