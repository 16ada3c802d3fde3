"""A user's limits and budgets, over all the queues of one policy."""

import pytest

from sluiceway.core.sync import backlog
from tests.core import builders as b
from tests.core.driver import USAGE, World
from tests.insight import scenes

LIMIT = {"limits": {"perUser": {"resources": {"cpu": 8}}}}
TREES = pytest.mark.parametrize("spec", [{}, {"cohortName": "one"}], ids=["apart", "in one cohort"])


def world_with(policy, spec=None, **scheduling):
    queues = (part for name in "abc" for part in b.queue(name, {"cpu": 20}, **spec or {}))
    selector = {"matchExpressions": [{"key": "apart", "operator": "DoesNotExist"}]}
    return World(*queues, b.policy("all", clusterQueueSelector=selector, **policy), **USAGE, **scheduling)


def job(name, queue, cpu=8, user="ann", **spec):
    return b.of_user(user, b.workload(name, queue, cpu, **spec))


def budget(when_spent):
    return {"budgets": [b.budget(8, scope="User", whenSpent=when_spent)]}


def label(world, queue, value):
    world.patch("ClusterQueue", queue, {"metadata": {"labels": {"apart": value}}})
    world.settle()


@TREES
def test_a_limit_holds_over_the_queues_and_an_end_in_one_wakes_the_others(spec):
    world = world_with(LIMIT, spec)
    world.apply(job("first", "a"), job("second", "b"), job("bobs", "b", user="bob"))
    assert world.running() == {"first", "bobs"}
    assert world.reason("second").endswith("its limit of 8 cpu over the ClusterQueues of QueuePolicy all")
    assert "has 8 of 8 cpu" in " ".join(scenes.explain(world, "second").policy)
    world.finish("first")
    assert world.running() == {"second", "bobs"}


@TREES
@pytest.mark.parametrize("steps", [1, 10_000])
def test_of_jobs_that_come_at_once_one_starts_and_they_go_on_by_age(spec, steps):
    world = world_with(LIMIT, spec, steps=steps)
    names = ["c1", "a1", "b1", "c2", "b2"]
    world.create(*(job(name, name[0]) for name in names))
    world.settle()
    for name in names:
        assert world.running() == {name}
        world.finish(name)


def test_the_other_limits_are_for_each_queue():
    world = world_with({"limits": {"queue": {"runningWorkloads": 1}, "perUser": {"runningWorkloads": 9}}})
    world.apply(job("a1", "a"), job("a2", "a"), job("b1", "b"))
    assert world.running() == {"a1", "b1"}


def test_a_queue_takes_what_runs_in_it_along_when_its_labels_change():
    world = world_with(LIMIT)
    world.apply(job("first", "a"), job("second", "b"), job("third", "c"))
    label(world, "a", "yes")
    assert world.running() == {"first", "second"}
    label(world, "a", None)
    world.finish("second")
    assert world.running() == {"first"}
    world.delete("QueuePolicy", "all")
    world.settle()
    assert world.running() == {"first", "third"}
    assert not world.manager.user_pools


def test_nothing_starts_while_a_new_limit_is_still_being_counted(monkeypatch):
    world = world_with(LIMIT)
    world.apply(job("waits", "b", 30), *(job(f"runs{number}", "a", 1) for number in range(8)))
    monkeypatch.setattr(backlog, "AT_A_TIME", 1)
    world.patch("QueuePolicy", "all", {"spec": {"runTime": {"minSeconds": 1}}})
    world.create(job("new", "c", 1))
    world.settle()
    assert "new" not in world.running()


def test_a_budget_counts_all_the_queues_and_stops_the_work_in_each():
    world = world_with(budget("Stop"))
    world.apply(job("first", "a", 4), job("second", "b", 4), job("bobs", "b", 4, "bob"))
    world.wait(3590)
    assert world.running() == {"first", "second", "bobs"}
    world.wait(20)
    world.apply(job("third", "c", 1))
    assert world.running() == {"bobs"}
    world.write_usage()
    world.restart()
    world.settle()
    assert world.running() == {"bobs"}
    assert world.reason("third").endswith("has no cpu left")


@TREES
@pytest.mark.parametrize("when_spent", ["Wait", "UseIdleQuota"])
def test_what_one_queue_sets_aside_is_not_left_for_another(spec, when_spent):
    world = world_with(budget(when_spent), spec)
    world.create(*(job(name, name, maximumExecutionTimeSeconds=3000) for name in "ab"))
    world.settle()
    within = {name for name in world.running() if not world.status("Workload", name).get("overBudget")}
    assert within == {"a"}
    world.finish("a")
    assert world.running() == {"b"}
