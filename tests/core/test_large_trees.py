"""One tree of many queues: what a decision costs, in steps that do not depend on the machine, and what is decided."""

import functools

import pytest

from bench import core_cluster
from sluiceway.core.scheduler import cycle, nominations
from sluiceway.core.state import large_trees
from sluiceway.core.sync import backlog
from tests.core import builders, driver
from tests.core.builders import queue, workload

LONGEST_STEPS = 1000 + 2 * cycle.STEPS_BETWEEN_PAUSES + nominations.THOROUGH_STEPS
SHARING = {"cohortName": "c", "preemption": {"reclaimWithinCohort": "Any"}}


@functools.cache
def cost(mode, queues, waiting):
    return core_cluster.one_tree(mode, queues, waiting, turns=40)


@pytest.mark.parametrize("mode", core_cluster.MODES)
def test_a_decision_costs_about_the_same_in_a_larger_tree(mode):
    (_, small), (filling, large) = cost(mode, 40, 400), cost(mode, 160, 4800)
    assert large.steps / large.decisions < min(250, 2 * small.steps / small.decisions)
    assert large.searches < 1.5 * large.decisions
    assert max(filling.longest_steps, large.longest_steps) < LONGEST_STEPS


@pytest.mark.parametrize("mode", ["classic", "fair sharing"])
def test_large_workloads_that_accept_any_size_hold_nothing_up(mode):
    spent = core_cluster.elastic_crowd(mode)
    assert spent.evictions >= 49 and spent.searches < 200 and spent.longest_steps < LONGEST_STEPS


@pytest.mark.parametrize("mode", ["classic", "fair sharing"])
def test_queues_that_reclaim_at_the_same_moment_search_once_each(mode):
    spent = core_cluster.all_reclaim(mode, queues=100)
    assert (spent.admissions, spent.evictions, spent.searches) == (50, 150, 50)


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


@pytest.mark.parametrize(("queues", "seconds", "undone"), [(12, 60, False), (12, 400, True), (8, 60, True)])
def test_a_preemptor_among_many_queues_gets_to_run_before_a_smaller_borrower_undoes_it(queues, seconds, undone):
    world = crowded(queues, **driver.FAIR)
    world.apply(workload("first", "q0", queues), workload("urgent", "q1", queues * 3 // 4))
    assert world.running() == {"urgent"}
    world.delete("Workload", "first")
    world.wait(seconds)
    world.apply(workload("small", "q2", queues // 4 + 1))
    assert world.running() == ({"small"} if undone else {"urgent"})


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


@pytest.mark.parametrize(("queues", "ahead", "preempts"), [(12, 11, False), (12, 99, True), (4, 3, True)])
def test_among_many_queues_only_the_first_that_could_ever_fit_preempts_in_order_to_borrow(queues, ahead, preempts):
    world = crowded(queues, **driver.FAIR)
    world.apply(*(workload(f"run{n}", "q0") for n in range(queues)), workload("own", "q1"))
    world.apply(workload("ahead", "q1", ahead), workload("behind", "q1"))
    assert world.running() >= {"own"} and ("behind" in world.running()) == preempts


@pytest.mark.parametrize(("queues", "behind_by", "preempts"), [(12, 2, False), (12, 6, True), (4, 2, True)])
def test_among_many_queues_a_small_difference_in_share_is_not_worth_an_eviction(queues, behind_by, preempts):
    world = crowded(queues, **driver.FAIR)
    world.apply(builders.cohort("c", {"cpu": 60 - queues}))
    world.create(*(workload(f"a{n}", "q0") for n in range(30 + behind_by // 2)))
    world.create(*(workload(f"b{n}", "q1") for n in range(30 - behind_by // 2)))
    world.settle()
    world.apply(workload("next", "q1"))
    assert ("next" in world.running()) == preempts


@pytest.mark.parametrize(
    ("idle_queues", "lacking", "own_quota", "preempts"),
    [(0, 1, 0, True), (9, 1, 0, False), (9, 3, 0, True), (9, 1, 20, True)],
)
def test_among_many_queues_a_cohort_that_is_nearly_full_leaves_a_small_loan_alone(
    idle_queues, lacking, own_quota, preempts
):
    spec = {"preemption": {"reclaimWithinCohort": "Any"}}
    world = driver.World(
        builders.cohort("left", {"cpu": 20 - own_quota}, parentName="all"),
        builders.cohort("right", {"cpu": 100}, parentName="all"),
        *queue("a", {"cpu": own_quota}, cohortName="left", **spec),
        *queue("b", {"cpu": 0}, cohortName="right", **spec),
        *(builders.cluster_queue(f"idle{n}", {"cpu": 0}, cohortName="all") for n in range(idle_queues)),
        **driver.FAIR,
    )
    world.apply(workload("a1", "a", 20 - lacking), workload("b1", "b", 100), workload("loan", "b", lacking))
    world.apply(workload("a2", "a", lacking))
    assert ("a2" in world.running()) == preempts


def with_turnover(queues=20):
    """A full tree. Tiny workloads of q0 can finish one after another, and each queue has one that can never fit."""
    preempts = {"preemption": {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}}
    world = driver.World(*(each for n in range(queues) for each in queue(f"q{n}", {"cpu": 1}, **SHARING | preempts)))
    world.create(*(workload(f"tiny{n}", "q0", "2m") for n in range(500)))
    world.create(*(workload(f"run{n}", f"q{n}", priority=9) for n in range(1, queues)))
    world.apply(*(workload(f"never{n}", f"q{n}", 99) for n in range(queues)))
    return world


def finish_tiny_ones(world, count, seconds_apart=0.1):
    for name in sorted(name for name in world.running() if name.startswith("tiny"))[:count]:
        world.wait(seconds_apart)
        world.finish(name)


@pytest.mark.parametrize(("queues", "seconds_apart", "evictions"), [(20, 0.1, 0), (20, 0.5, 1), (8, 0.1, 1)])
def test_while_many_finish_a_borrower_does_not_pass_one_that_would_then_evict_it(queues, seconds_apart, evictions):
    world = with_turnover(queues)
    world.apply(workload("high", "q1", "40m", priority=1), workload("low", "q1", "20m"))
    finish_tiny_ones(world, 30, seconds_apart)
    assert {"high", "low"} <= world.running() and len(world.evictions) == evictions


def test_while_many_finish_a_borrower_waits_for_them_and_then_preempts():
    world = with_turnover()
    finish_tiny_ones(world, 10)
    world.apply(workload("low", "q1", "20m"), workload("high", "q1", "40m", priority=1))
    finish_tiny_ones(world, 12)
    assert not world.evictions
    world.wait(1)
    assert "high" in world.running() and len(world.evictions) == 1


def test_a_borrower_does_not_wait_for_ever_while_many_finish():
    world = with_turnover()
    world.apply(workload("high", "q1", 2, priority=1), workload("low", "q1", "20m"))
    finish_tiny_ones(world, 10 * large_trees.PATIENCE_SECONDS)
    assert "low" not in world.running()
    finish_tiny_ones(world, 10)
    assert "low" in world.running()


@pytest.mark.parametrize(("age", "passes"), [(0, True), (60, False)])
def test_only_a_new_borrower_is_exempt_when_all_are_tried_afresh_while_many_finish(age, passes):
    world = with_turnover()
    world.edit("LocalQueue", "q1", stopPolicy="Hold")
    world.apply(workload("high", "q1", 2, priority=1), workload("low", "q1", "10m"))
    world.wait(age)
    finish_tiny_ones(world, 10)
    world.edit("LocalQueue", "q1", stopPolicy="None")
    assert ("low" in world.running()) == passes


def test_what_fits_in_nominal_quota_does_not_wait_while_many_finish():
    world = with_turnover()
    world.apply(workload("high", "q0", 2, priority=1), workload("low", "q0", "20m"))
    finish_tiny_ones(world, 10)
    assert "low" in world.running()


def test_an_edit_to_another_queue_can_leave_a_workload_too_large_for_the_tree():
    world = crowded(10)
    world.apply(workload("runs", "q1"), workload("wide", "q0", 10))
    world.edit("ClusterQueue", "q9", resourceGroups=builders.resource_groups({"cpu": 0}))
    assert world.reason("wide").startswith("Can never fit")


@pytest.mark.parametrize("pauses", range(1, 5))
def test_quota_that_is_freed_while_a_cycle_pauses_is_handed_out(pauses, monkeypatch):
    world = driver.World(*queue("q", {"cpu": 3}, preemption={"withinClusterQueue": "LowerPriority"}))
    world.stubborn = {"quick", "slow"}
    world.apply(workload("quick", "q"), workload("slow", "q", 2), workload("urgent", "q", 3, priority=1))
    monkeypatch.setattr(cycle, "STEPS_BETWEEN_PAUSES", 1)
    world.manager.forget("Workload", world.workload("quick")["metadata"]["uid"])
    for _ in range(pauses):
        world.manager.schedule(1)
    world.manager.forget("Workload", world.workload("slow")["metadata"]["uid"])
    world.decide()
    assert world.manager.named(builders.NAMESPACE, "urgent").assumed
