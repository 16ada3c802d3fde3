"""Budgets and the ledger with more users than one UsageRecord holds."""

import json

from sluiceway.api import limits, times, usage_records
from sluiceway.core.usage import ledger
from tests.core import builders as b
from tests.core.driver import USAGE, World
from tests.core.test_usage_ledger import HOUR, flush, records, stored

RESOURCES = {"cpu": 1, "memory": 1, "gpu": 1}


def stopping_at_ten_hours():
    budget = b.budget(10, scope="User", resource="gpu", whenSpent="Stop")
    return World(*b.queue("q", RESOURCES), b.policy("q", budgets=[budget]), **USAGE)


def let_users_run(world, count):
    """Each for a minute, and all at once."""
    earlier = ledger.Ledger(world.config.sluiceway.usage, lambda: world.now)
    usage = {("default", "cpu"): 1000, ("default", "memory"): 1, ("default", "gpu"): 1}
    for number in range(count):
        holder = ledger.Holder("team/q", "q", f"user-{number}")
        earlier.step(holder, usage, int(world.now) - 100, 1)
        earlier.step(holder, usage, int(world.now) - 40, -1)
    earlier.store_in_memory(world.now)
    world.create(*(json.loads(json.dumps(record.body())) for record in earlier.stored()))


def run_with_a_restart_every_six_hours(world, user):
    world.apply(b.of_user(user, b.workload("long", "q", RESOURCES)))
    for _ in range(3):
        world.wait(6 * HOUR)
        flush(world)
        world.restart()


def test_a_budget_holds_for_the_user_after_ten_thousand_others():
    world = stopping_at_ten_hours()
    let_users_run(world, 10_000)
    run_with_a_restart_every_six_hours(world, "late")
    assert not world.running()
    assert stored(world) == {f"user-{number}": 60 for number in range(10_000)} | {"late": 10 * HOUR}


def test_a_full_record_of_release_0_2_opens_whole_and_later_users_get_their_own_entries():
    world = stopping_at_ten_hours()
    users = [*(f"user-{number}" for number in range(1000)), "(others)"]
    entry = {"clusterQueue": "q", "flavor": "default", "resource": "cpu", "used": ["7000"]}
    spec = {
        "namespace": "team",
        "localQueue": "q",
        "month": "2027-01",
        "countedUntil": times.stamp(world.now),
        "entries": [entry | {"user": user} for user in users],
    }
    world.create(b.manifest("UsageRecord", "team.q.2027-01", spec=spec))
    run_with_a_restart_every_six_hours(world, "user-5")
    assert not world.running()
    assert stored(world) == dict.fromkeys(users, 7) | {"user-5": 7 + 10 * HOUR}
    assert [len(record.used) for record in records(world)] == [1001, 2]


def test_past_the_limit_only_users_that_the_month_knows_have_room(monkeypatch):
    monkeypatch.setattr(limits, "USAGE_USERS", 3)
    world = stopping_at_ten_hours()
    let_users_run(world, 2)
    world.settle()
    assert world.manager.ledger.has_room_for("team/q", "fourth")
    world.apply(b.of_user("third", b.workload("w", "q")))
    flush(world)
    has_room_for = world.manager.ledger.has_room_for
    assert not has_room_for("team/q", "fourth")
    assert has_room_for("team/q", "third") and has_room_for("team/other", "fourth")
    world.now += 31 * 24 * HOUR
    assert has_room_for("team/q", "fourth")


def test_the_largest_record_fits_into_etcd():
    amounts = (10**32 - 1,) * 31
    names = (f"{number:0253}" for number in range(limits.USAGE_ENTRIES))
    used = {usage_records.Series(name, name, name, "r" * 317): amounts for name in names}
    record = usage_records.UsageRecord("n" * 63, "q" * 253, 0, 0, used, used, part=9999)
    assert len(json.dumps(record.body(), separators=(",", ":"))) < 1.4 * 2**20
    assert len(record.name) <= 253
