"""Budgets of resource-hours, and what happens once one is spent."""

import pytest

from sluiceway.core.state import observers
from tests.core import builders as b
from tests.core.driver import USAGE, World, condition
from tests.core.test_usage_ledger import DAY, HOUR, flush


def budgeted(*budgets, cpu=10, **spec):
    queues = b.cluster_queue("q", {"cpu": cpu}, **spec), b.local_queue("a", "q"), b.local_queue("b", "q")
    return World(*queues, b.policy("q", budgets=list(budgets)), **USAGE)


def job(name, user="ada", local="a", cpu=1, **spec):
    return b.of_user(user, b.workload(name, local, cpu, **spec))


@pytest.mark.parametrize("strategy", ["BestEffortFIFO", "StrictFIFO"])
@pytest.mark.parametrize(
    ("scope", "owner", "others"),
    [
        ("ClusterQueue", "ClusterQueue q", set()),
        ("LocalQueue", "LocalQueue team/a", {"other-team"}),
        ("User", "user ada", {"other-user"}),
    ],
)
def test_new_work_waits_and_running_work_goes_on_also_after_a_restart(scope, owner, others, strategy):
    world = budgeted(b.budget(2, scope=scope), queueingStrategy=strategy)
    world.apply(job("first", cpu=2))
    world.wait(HOUR)
    flush(world)
    world.restart()
    world.apply(job("second"), job("other-team", local="b"), job("other-user", "bob"))
    assert world.running() == {"first"} | others
    assert world.reason("second") == f"Budget b of {owner} has no cpu left"


@pytest.mark.parametrize(
    ("period", "days_to_wait"),
    [({"period": "Day"}, 1), ({"period": "Week"}, 3), ({}, 17), ({"period": "Quarter"}, 76), ({"rollingDays": 5}, 5)],
)
def test_it_is_renewed_at_midnight_with_no_other_event(period, days_to_wait):
    world = budgeted(b.budget(1, **period))  # it is Friday, 15 January
    world.apply(job("first"))
    world.wait(HOUR)
    world.finish("first")
    world.apply(job("second"))
    world.wait(days_to_wait * DAY - world.now % DAY - 1)
    assert not world.running()
    world.wait(1)
    assert world.running() == {"second"}


def test_declared_run_times_are_set_aside_and_what_is_not_used_comes_back():
    world = budgeted(b.budget(5))
    world.apply(
        *(
            job(name, maximumExecutionTimeSeconds=hours * HOUR)
            for name, hours in {"w": 3, "x": 3, "y": 2, "z": 6}.items()
        )
    )
    assert world.running() == {"w", "y"}
    assert world.reason("x") == "Budget b of ClusterQueue q has too little cpu left"
    assert "more cpu than the whole budget" in world.reason("z")
    world.finish("w", "y")
    assert world.running() == {"x"}


def test_raising_it_starts_what_waits():
    world = budgeted(b.budget(0))
    world.apply(job("w"), b.workload("asks-for-none", "a", {"cpu": 0}))
    assert world.running() == {"asks-for-none"}
    world.edit("QueuePolicy", "q", budgets=[b.budget(1)])
    assert "w" in world.running()


def test_a_named_budget_replaces_the_general_one():
    world = budgeted(b.budget(0, scope="User"), b.budget(9, name="bobs", scope="User", names=["bob"]))
    world.apply(job("adas"), job("bobs", "bob"))
    assert world.running() == {"bobs"}


def test_only_stop_evicts_and_does_so_on_time():
    worlds = {action: budgeted(b.budget(2, whenSpent=action)) for action in ("Wait", "UseIdleQuota", "Warn", "Stop")}
    for action, world in worlds.items():
        world.apply(job("w", cpu=2))
        world.wait(HOUR - 1)
        assert world.running() == {"w"}
        world.wait(1)
        assert world.running() == (set() if action == "Stop" else {"w"})
    assert condition(worlds["Stop"].workload("w"), "Evicted")["reason"] == "BudgetSpent"
    worlds["Stop"].wait(17 * DAY - 9 * HOUR)
    assert worlds["Stop"].running() == {"w"}


def test_over_budget_it_takes_only_idle_quota_and_is_preempted_first_whatever_its_priority():
    idle_only = b.budget(0, scope="User", names=["ada"], whenSpent="UseIdleQuota")
    world = budgeted(idle_only, cpu=2, preemption={"withinClusterQueue": "LowerPriority"})
    world.apply(job("low", "bob"), job("over", priority=9), job("over-too", priority=9))
    assert world.running() == {"low", "over"} and world.status("Workload", "over")["overBudget"] == "b"
    world.restart()
    world.apply(job("within", "bob"), job("within-too", "bob"))
    assert world.running() == {"low", "within"}
    world.finish("low")
    assert world.running() == {"within", "within-too"} and world.evictions == {"over": 1}


def test_a_lender_within_its_budget_gets_idle_quota_before_one_that_is_over():
    world = budgeted(b.budget(0, whenSpent="UseIdleQuota"), cpu=0, cohortName="c")
    world.apply(*b.queue("other", {"cpu": 0}, cohortName="c"), job("over", priority=9))
    world.apply(b.workload("one", "other"), b.workload("two", "other"), b.cohort("c", {"cpu": 2}))
    assert world.running() == {"one", "two"}


def test_it_warns_once_when_low_and_once_when_spent():
    class Listener(observers.Observer):
        def rule_warns(self, queue, local, reason, message):
            heard.append((round(world.now - start), reason, message))

    world, heard = budgeted(b.budget(1, scope="User", warnAtPercent=50)), []
    world.manager.observers.append(Listener())
    world.apply(job("w"))
    start = world.now
    for _ in range(10):
        world.wait(HOUR / 4)
        flush(world)
    assert heard == [
        (1800, "BudgetLow", "Budget b of user ada, for cpu, is 50% used"),
        (3600, "BudgetSpent", "Budget b of user ada, for cpu, is spent"),
    ]


def test_without_the_ledger_the_policy_says_that_it_has_no_effect():
    world = World(*b.queue("q", {"cpu": 1}), b.policy("q", budgets=[b.budget(0)]), b.workload("w", "q"))
    message = condition(world.objects["QueuePolicy", "q"], "Active")["message"]
    assert world.running() == {"w"} and "sluiceway.usage.enable is not set" in message
