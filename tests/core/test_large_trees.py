"""One tree of many queues: what a decision costs, in steps that do not depend on the machine, and what is decided."""

import functools

import pytest

from bench import core_cluster
from sluiceway.core.sync import backlog
from tests.core import builders, driver
from tests.core.builders import queue, workload

LONGEST_STEPS = 3000
SHARING = {"cohortName": "c", "preemption": {"reclaimWithinCohort": "Any"}}


@functools.cache
def cost(mode, queues, waiting):
    return core_cluster.one_tree(mode, queues, waiting, turns=40)


@pytest.mark.parametrize("mode", core_cluster.MODES)
def test_a_decision_costs_about_the_same_in_a_larger_tree(mode):
    (_, small), (filling, large) = cost(mode, 40, 400), cost(mode, 160, 4800)
    assert large.steps / large.decisions < min(250, 3 * small.steps / small.decisions)
    assert large.searches < 1.5 * large.decisions
    assert max(filling.longest_steps, large.longest_steps) < LONGEST_STEPS


@pytest.mark.parametrize("mode", ["classic", "fair sharing"])
def test_large_workloads_that_accept_any_size_hold_nothing_up(mode):
    spent = core_cluster.elastic_crowd(mode)
    assert spent.evictions >= 49 and spent.searches < 200 and spent.longest_steps < LONGEST_STEPS


@pytest.mark.parametrize("mode", ["classic", "fair sharing"])
def test_queues_that_reclaim_at_the_same_moment_search_about_twice_each(mode):
    spent = core_cluster.all_reclaim(mode, queues=100)
    assert (spent.admissions, spent.evictions) == (50, 150) and spent.searches <= 110


def crowded(count, **configuration):
    """Each of these queues has one CPU of its own."""
    return driver.World(
        *(each for n in range(count) for each in queue(f"q{n}", {"cpu": 1}, **SHARING)), **configuration
    )


def test_freed_quota_goes_to_the_foremost_workload_that_fits_whatever_stands_ahead_of_it():
    world = crowded(20)
    world.apply(*(workload(f"run{n}", f"q{n}") for n in range(20)))
    for n in range(1, 20):
        world.apply(
            workload(f"huge{n}", f"q{n}", 15, priority=9), workload(f"small{n}", f"q{n}", priority=int(n == 17))
        )
    world.finish("run0")
    assert world.admissions[20:] == ["small17"]


def test_much_freed_quota_reaches_every_queue_before_any_gets_more():
    world = crowded(20)
    world.apply(*queue("lender", {"cpu": 19}, cohortName="c"), workload("lender", "lender", 19))
    world.apply(*(workload(f"run{n}", f"q{n}") for n in range(20)))
    world.apply(*(workload(f"w{n}-{copy}", f"q{n}") for n in range(19) for copy in range(3)))
    world.finish("lender")
    assert sorted(world.admissions[21:]) == sorted(f"w{n}-0" for n in range(19))


def test_an_edit_to_another_queue_lets_in_what_the_tree_was_too_small_for():
    world = crowded(10)
    world.apply(workload("wide", "q0", 12))
    assert world.reason("wide").startswith("Can never fit")
    world.edit("ClusterQueue", "q9", resourceGroups=builders.resource_groups({"cpu": 3}))
    assert world.running() == {"wide"}


def test_an_edit_that_touches_many_workloads_is_worked_off_while_other_trees_go_on():
    world = driver.World(*queue("busy", {"cpu": 1}, stopPolicy="Hold"), *queue("other", {"cpu": 1}))
    world.create(*(workload(f"w{n}", "busy", priority=n) for n in range(5 * backlog.AT_A_TIME)))
    world.settle()
    world.patch("ClusterQueue", "busy", {"spec": {"stopPolicy": "None"}})
    world.create(workload("bystander", "other"))
    world.deliver()
    world.manager.schedule()
    assumed = [each.record.name for each in world.manager.workloads.values() if each.assumed]
    assert world.manager.backlog and assumed == ["bystander"]
    world.settle()
    assert world.running() == {"bystander", f"w{5 * backlog.AT_A_TIME - 1}"}


def test_an_edit_to_another_queue_can_leave_a_workload_too_large_for_the_tree():
    world = crowded(10)
    world.apply(workload("runs", "q1"), workload("wide", "q0", 10))
    world.edit("ClusterQueue", "q9", resourceGroups=builders.resource_groups({"cpu": 0}))
    assert world.reason("wide").startswith("Can never fit")


@pytest.mark.parametrize("released_by_its_controller", [False, True])
@pytest.mark.parametrize("pauses", range(8))
def test_a_victim_that_stops_goes_before_those_that_waited_wherever_a_pass_pauses(pauses, released_by_its_controller):
    preemption = {"reclaimWithinCohort": "Any", "borrowWithinCohort": {"policy": "LowerPriority"}}
    spec = {"cohortName": "c", "preemption": preemption}
    world = driver.World(
        *queue("idle", {"cpu": 1}, **spec), *queue("b", {"cpu": 1}, **spec), *queue("d", {"cpu": 6}, **spec)
    )
    world.stubborn = {"victim"}
    world.apply(workload("asked-first", "idle", 9))
    world.apply(
        builders.owned(workload("victim", "b", 2, priority=5)),
        workload("low", "d", 2),
        workload("high", "d", 4, priority=9),
    )
    world.apply(workload("waited", "b", 3, priority=7), workload("preemptor", "d", 1, priority=6))
    world.create(workload("huge", "idle", 8))
    world.deliver()
    for _ in range(pauses):
        world.manager.schedule(1)
    if released_by_its_controller:
        world.set_condition("Workload", "victim", "Admitted", "False", "NoReservation")
        world.set_condition("Workload", "victim", "QuotaReserved", "False", "Pending", admission=None)
        world.deliver()
    world.stubborn.clear()
    world.stop_evicted()
    while write := world.begin_write():
        world.complete(write)
    world.settle()
    assert world.running() == {"victim", "high", "preemptor"}


@pytest.mark.parametrize("pauses", range(1, 5))
def test_quota_that_is_freed_while_a_pass_pauses_is_handed_out(pauses):
    world = driver.World(*queue("q", {"cpu": 3}, preemption={"withinClusterQueue": "LowerPriority"}))
    world.stubborn = {"quick", "slow"}
    world.apply(workload("quick", "q"), workload("slow", "q", 2), workload("urgent", "q", 3, priority=1))
    world.manager.forget("Workload", world.workload("quick")["metadata"]["uid"])
    for _ in range(pauses):
        world.manager.schedule(1)
    world.manager.forget("Workload", world.workload("slow")["metadata"]["uid"])
    world.decide()
    assert world.manager.named(builders.NAMESPACE, "urgent").assumed
