"""Limits and turns for users, past borrowing, and aging."""

import random

import pytest

from tests.core import builders as b
from tests.core import histories
from tests.core.driver import FAIR, PATIENT, USAGE, World
from tests.core.test_usage_ledger import DAY, HOUR, flush


def job(name, user, cpu=1, **spec):
    return b.of_user(user, b.workload(name, "q", cpu, **spec))


@pytest.mark.parametrize("strategy", ["BestEffortFIFO", "StrictFIFO"])
@pytest.mark.parametrize(
    ("limit", "why"),
    [
        ({"runningWorkloads": 1}, "is at its limit of 1 running workload"),
        ({"resources": {"cpu": 3}}, "would go over its limit of 3 cpu"),
    ],
)
def test_a_user_at_the_limit_waits_and_blocks_nobody(limit, why, strategy):
    world = World(
        *b.queue("q", {"cpu": 9}, queueingStrategy=strategy), b.policy("q", limits={"perUser": limit}), **USAGE
    )
    world.apply(job("a1", "ada", 2), job("a2", "ada", 2), job("b1", "bob", 2))
    world.restart()
    world.settle()
    assert world.running() == {"a1", "b1"} and world.reason("a2") == f"User ada {why}"
    world.finish("a1")
    assert world.running() == {"a2", "b1"}


@pytest.mark.parametrize("strategy", ["BestEffortFIFO", "StrictFIFO"])
def test_users_take_turns_by_recent_usage_but_priority_comes_first(strategy):
    world = World(
        *b.queue("q", {"cpu": 1}, queueingStrategy=strategy), b.policy("q", fairShare={"users": True}), **USAGE
    )
    world.apply(*(job(f"a{n}", "ada") for n in range(3)), *(job(f"b{n}", "bob") for n in range(3)))
    world.apply(job("urgent", "ada", priority=1))
    for hours in (2, 1, 2, 2, 2, 1):
        world.wait(hours * HOUR)
        flush(world)
        world.restart()
        world.finish(*world.running())
    assert world.admissions == ["a0", "urgent", "b0", "b1", "a1", "b2", "a2"]


def test_free_quota_is_split_between_users_who_have_used_the_same():
    world = World(*b.queue("q", {"cpu": 4}, stopPolicy="Hold"), b.policy("q", fairShare={"users": True}), **USAGE)
    world.apply(*(job(f"{user}{n}", user) for user in "ab" for n in range(4)))
    world.edit("ClusterQueue", "q", stopPolicy="None")
    assert world.running() == {"a0", "a1", "b0", "b1"}


@pytest.mark.parametrize("mode", [{}, FAIR], ids=["classic", "fair"])
@pytest.mark.parametrize(("remembers", "winner"), [(True, "modest"), (False, "greedy")])
def test_a_queue_that_borrowed_all_last_week_yields(mode, remembers, winner):
    world = World(b.cohort("c", {"cpu": 4}), **USAGE, **mode)
    for name in ("greedy", "modest"):
        world.apply(*b.queue(name, {"cpu": 0}, cohortName="c"), b.policy(name, fairShare={"pastBorrowing": remembers}))
    world.apply(b.workload("last-week", "greedy", 4))
    world.wait(7 * DAY)
    flush(world)
    world.restart()
    world.apply(b.workload("greedy", "greedy", 4), b.workload("modest", "modest", 4))
    world.finish("last-week")
    assert world.running() == {winner}


def test_use_within_the_nominal_quota_is_no_borrowing():
    world = World(*b.queue("q", {"cpu": 4}, cohortName="c"), b.policy("q", fairShare={"pastBorrowing": True}), **USAGE)
    world.apply(job("w", "ada", 4))
    world.wait(7 * DAY)
    world.apply(job("next", "ada"))
    assert world.manager.forest.queues["q"].handicap == 0


def aging(**spec):
    return World(
        *b.queue("q", {"cpu": 1}, **spec), b.policy("q", aging={"toPriority": 100, "seconds": 1000}), **PATIENT
    )


@pytest.mark.parametrize(("waited", "winner"), [(400, "high"), (700, "low")])
def test_a_low_priority_moves_up_as_it_waits(waited, winner):
    world = aging()
    world.apply(b.workload("first", "q"), b.workload("low", "q"))
    world.wait(waited)
    world.apply(b.workload("high", "q", priority=50))
    world.finish("first")
    assert world.running() == {winner}


def test_aging_gives_no_right_to_preempt_and_is_not_undone_by_those_it_overtook():
    world = aging(preemption={"withinClusterQueue": "LowerPriority"})
    world.apply(b.workload("first", "q", priority=50), b.workload("low", "q"))
    world.wait(2000)
    world.apply(b.workload("overtaken", "q", priority=50))
    assert world.running() == {"first"}
    world.finish("first")
    world.wait(2000)
    assert world.running() == {"low"} and not world.evictions
    world.apply(b.workload("later", "q", priority=200))
    assert world.running() == {"later"}


class WithUsers(histories.History):
    def __init__(self, seed):
        super().__init__(seed, fair=seed % 2, **USAGE)
        pick = self.random.choice
        for name in histories.QUEUES:
            action, scope = pick(("Wait", "UseIdleQuota", "Stop")), pick(("ClusterQueue", "LocalQueue", "User"))
            parts = {
                "budgets": [b.budget(pick(("10m", "300m", 5)), scope=scope, whenSpent=action, period="Day")],
                "limits": {"perUser": {"runningWorkloads": 2}},
                "fairShare": {"users": pick((True, False)), "pastBorrowing": pick((True, False))},
                "aging": {"toPriority": 2, "seconds": 100},
                "backfill": {},
            }
            self.world.create(b.policy(name, **dict(self.random.sample(sorted(parts.items()), 3))))
        create = self.world.create
        self.world.create = lambda body: create(b.of_user(pick(("ada", "bob")), body))


@pytest.mark.parametrize("seed", range(60))
def test_with_every_policy_it_comes_to_rest_and_a_new_process_starts_nothing_more(seed):
    history, pick = WithUsers(seed), random.Random(seed)
    world = history.world
    for number, _ in enumerate(history.steps(400)):
        if number % 80 == 79:
            for write in list(world.in_flight):
                world.complete(write)
            world.wait(pick.choice((400, HOUR, DAY)))
            flush(world)
            before = list(world.admissions), dict(world.evictions)
            world.restart()
            world.settle()
            assert len(world.admissions) == len(before[0]) or dict(world.evictions) != before[1]
