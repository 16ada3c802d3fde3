"""Features that each work alone, in pairs."""

import pytest

from sluiceway.api import days, names, variants
from sluiceway.api.job_records import State
from sluiceway.core.sync import accounting
from sluiceway.history import daily_sums
from sluiceway.insight.explain import timeline
from sluiceway.insight.reports import job_usage, usage
from tests.core import builders, driver, reserved, telling
from tests.core import test_history as history
from tests.core import test_other_flavors as flavors
from tests.core import test_usage_ledger as ledger
from tests.core.reserved import HOUR

# Variants


def rack_down(start):
    return reserved.reservation("down", start, start + HOUR, flavor="reserved", resources={"cpu": 1})


@pytest.mark.parametrize("gives_way", [reserved.resumable, reserved.at_own_risk])
def test_a_job_that_gives_way_moves_to_a_flavor_that_is_reserved_for_later(gives_way):
    world = flavors.cluster()
    world.apply(flavors.job("first", "reserved"), flavors.job("second", "on-demand"), gives_way(flavors.job("w")))
    world.apply(rack_down(9 * HOUR))
    world.finish("first")
    assert flavors.running(world)["w"] == "reserved"


def test_a_job_that_may_run_past_its_policy_does_not_move_into_the_way_of_a_reservation():
    world = flavors.cluster()
    world.apply(builders.policy("q", runTime={"maxSeconds": HOUR}))
    long = telling.annotated(flavors.job("w", maximumExecutionTimeSeconds=9 * HOUR), allowed_run_seconds=str(9 * HOUR))
    world.apply(flavors.job("first", "reserved"), flavors.job("second", "on-demand"), long, rack_down(2 * HOUR))
    world.finish("first")
    assert (flavors.running(world)["w"], world.evictions) == ("spot", {})


def test_a_job_that_has_had_its_turn_gets_no_other_through_a_variant():
    world = flavors.cluster()
    world.apply(builders.policy("q", resumable={"checkpoint": "OnSIGTERM", "turnSeconds": HOUR}))
    world.apply(flavors.job("first"), flavors.job("second"), flavors.job("w"))
    world.wait(12 * HOUR)
    assert world.evictions == {}


@pytest.mark.parametrize("when_spent", ["Wait", "UseIdleQuota"])
def test_a_job_needs_its_budget_only_once_to_move(when_spent):
    world = flavors.cluster(configuration=driver.USAGE)
    world.apply(builders.policy("q", budgets=[builders.budget(15, whenSpent=when_spent)]))
    world.apply(flavors.job("first", "reserved"), flavors.job("second", "on-demand"))
    world.apply(flavors.job("w", maximumExecutionTimeSeconds=10 * HOUR))
    world.finish("first")
    assert (flavors.running(world)["w"], world.status("Workload", "w").get("overBudget")) == ("reserved", None)


def test_a_variant_beyond_any_number_of_flavors_disturbs_no_other_and_is_deleted(monkeypatch):
    world = flavors.full(flavors.cluster())
    world.apply(flavors.job("x"))
    variant = variants.manifest(world.manager.named(builders.NAMESPACE, "x").record, "reserved", {"main": 1})
    world.create(*(driver.merged(variant, {"metadata": {"name": f"v{index}"}}) for index in range(100)))
    world.deliver()
    updated = []
    update = accounting.update
    monkeypatch.setattr(accounting, "update", lambda state, one: updated.append(one.record.name) or update(state, one))
    world.create(driver.merged(variant, {"metadata": {"name": "last"}}))
    world.deliver()
    assert updated == ["last"]
    world.settle()
    assert not [name for name in world.workloads() if name.startswith(("v", "last"))]
    world.finish("w")
    assert flavors.running(world)["x"] == "spot"


# Reservations


def test_an_admission_at_own_risk_is_not_stored_once_the_risk_is_taken_back():
    world = reserved.teams(reserved.reservation("down", HOUR, 2 * HOUR, 16))
    world.create(reserved.at_own_risk(reserved.job("w", "speech", 4)))
    world.deliver()
    world.decide()
    assert world.manager.named(builders.NAMESPACE, "w").assumed
    world.patch("Workload", "w", {"metadata": {"annotations": {names.AT_OWN_RISK: None}}})
    world.settle()
    assert (world.running(), reserved.cause(world, "w")) == (set(), "Reservation")


# The history and the ledger


def test_the_history_blames_a_reservation_and_not_an_earlier_preemptor():
    world = history.World(*builders.queue("q", {"cpu": 1}, **history.PREEMPTS), history.job("w"))
    world.apply(history.job("urgent", priority=9))
    world.wait(10)
    world.finish("urgent")
    world.apply(reserved.reservation("down", HOUR, 2 * HOUR, flavor="default", resources={"cpu": 1}))
    world.wait(HOUR + 60)
    *_, run, wait = timeline.of_spans(world.job("w").spans, int(world.now))
    assert (run.eviction.detail, run.eviction.by_workload) == ("Reservation", None)
    assert "Reservation" in run.text and wait.cause == "Reservation"


@pytest.mark.parametrize(("succeeded", "state"), [(3, State.SUCCEEDED), (1, State.FAILED)])
def test_a_pod_group_ends_in_the_history_as_it_does_for_those_that_wait_for_it(succeeded, state):
    world = history.World(*builders.queue("q", {"cpu": 1}), history.job("w"))
    world.report("w", finished=("Succeeded", f"{succeeded} of 3 Pods succeeded"))
    assert world.job("w").state is state


@pytest.mark.parametrize("written_before", [True, False])
def test_a_run_is_counted_once_and_for_its_own_queue_after_a_move_and_a_restart(written_before):
    world = driver.World(*builders.queue("q", {"cpu": 1}), *builders.queue("spare", {"cpu": 1}), **driver.USAGE)
    world.apply(ledger.with_finalizer(builders.of_user("ada", builders.workload("w", "q"))))
    world.wait(100)
    telling.annotate(world, "w", hold="true")
    world.settle()
    world.edit("Workload", "w", queueName="spare")
    if written_before:
        ledger.flush(world)
    world.restart()
    ledger.flush(world)
    assert (ledger.stored(world), [record.local_key for record in ledger.records(world)]) == ({"ada": 100}, ["team/q"])


def test_the_history_charges_each_run_of_a_moved_job_to_the_queue_that_it_ran_in():
    world = history.World(*builders.queue("q", {"cpu": 1}), builders.local_queue("spare", "q"), history.job("w"))
    world.wait(100)
    telling.annotate(world, "w", hold="true")
    world.settle()
    world.edit("Workload", "w", queueName="spare")
    telling.annotate(world, "w", hold=None)
    world.wait(30)
    world.finish("w")
    now = int(world.now)
    sums = daily_sums.Sums()
    sums.add(world.job("w"), now)
    assert {key[1].local_queue: used for key, (used, _) in sums.use.items()} == {"q": 100_000, "spare": 30_000}
    rows = job_usage.of_jobs([world.job("w")], usage.Period(days.of(now), days.of(now)), ["local_queue"], now)
    assert {row.group: row.used for row in rows} == {("team/q",): 100_000, ("team/spare",): 30_000}
