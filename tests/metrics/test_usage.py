"""The series of budgets and of the usage ledger."""

from sluiceway.api import limits
from tests.core import builders as b
from tests.core.driver import USAGE, World
from tests.core.test_usage_ledger import HOUR, flush
from tests.metrics import reading


def test_a_budget_and_the_month_survive_a_restart():
    policy = b.policy("q", budgets=[b.budget(5, scope="LocalQueue")])
    world = World(*b.queue("q", {"cpu": 4}), policy, b.workload("w", "q", 4), **USAGE)
    world.wait(HOUR)
    world.finish("w")
    assert reading.scrape(world)["sluiceway_usage_unwritten_seconds"] == {(): HOUR}
    flush(world)
    world.restart()
    found, labels = reading.scrape(world), ("q", "b", "team/q")
    assert found["sluiceway_budget_hours"] == {(*labels, "cpu"): 5}
    assert found["sluiceway_budget_used_hours"] == {(*labels, "cpu"): 4}
    assert found["sluiceway_budget_warning"] == {(*labels, "Low"): 1}
    assert found["sluiceway_usage_month_hours"] == {("q", "team/q", "cpu"): 4}
    assert found["sluiceway_usage_unwritten_seconds"] == {(): 0}


def test_only_the_heaviest_users_have_series():
    world = World(*b.queue("q", {"cpu": 999}), b.policy("q", budgets=[b.budget(999, scope="User")]), **USAGE)
    world.apply(*(b.of_user(f"u{n}", b.workload(f"w{n}", "q", n)) for n in range(1, 31)))
    world.wait(HOUR)
    users = {labels[2] for labels in reading.scrape(world)["sluiceway_budget_used_hours"]}
    assert users == {f"u{30 - n}" for n in range(limits.USERS_WITH_SERIES)}
