"""At rest nothing idles without a reason, with every pair of rules, and a new process says and does the same."""

import itertools
import random

import pytest

from e2e.idleness import checker, stopwatch
from sluiceway.insight.reports import rows
from sluiceway.insight.shapes import State
from tests.core import builders, driver, oracle, racked, reserved, scenarios, test_resuming
from tests.insight import scenes

PAIRS = list(itertools.combinations([*scenarios.RULES, *scenarios.SETTINGS], 2))


def assert_nothing_idles(scenario):
    world = driver.World(**scenario.configuration)
    watch = stopwatch.Stopwatch(lambda: world.now)
    world.on_store = watch.saw
    world.manager.observers.append(oracle.TotalsGuard(world.manager))
    causes = set()
    for step, _ in enumerate(scenarios.play(scenario, world)):
        stored = world.objects.values()
        assert not checker.faults(stored, world.now, fair_sharing=scenario.fair_sharing, hours_used=watch.hours), step
        if step % 3 == 0 and not world.remembers_unstored:
            assert_explain_agrees(world)
        causes |= {body.get("status", {}).get("pendingCause") for body in world.workloads().values()}
    return causes


def assert_explain_agrees(world):
    seen = scenes.seen(world)
    for entry in rows.in_order(seen):
        state, cause, _ = rows.verdict(seen, entry)
        assert state is not State.STARTING, entry.record.name
        if entry.requests:
            assert cause == world.status("Workload", entry.record.name)["pendingCause"], entry.record.name


@pytest.mark.parametrize("pair", PAIRS, ids=" and ".join)
def test_each_pair_of_rules(pair):
    seeded = random.Random(PAIRS.index(pair))
    scenario = scenarios.generate(seeded, queues=seeded.choice((2, 3, 9)), features=pair, steps=16)
    assert assert_nothing_idles(scenario) - {None}


@pytest.mark.parametrize("seed", range(12))
def test_any_mixture(seed):
    assert assert_nothing_idles(scenarios.generate(random.Random(seed))) - {None}


@pytest.mark.parametrize("seed", range(8))
def test_turns_and_moves(seed):
    assert assert_nothing_idles(scenarios.of_resuming(random.Random(seed))) - {None}


@pytest.mark.parametrize("seed", range(12))
def test_reservations(seed):
    seeded = random.Random(seed)
    features = "reservations", *seeded.sample([*scenarios.RULES, *scenarios.SETTINGS], seed % 3)
    assert assert_nothing_idles(scenarios.generate(seeded, queues=seeded.choice((2, 3, 9)), features=features))


@pytest.mark.parametrize("feature", [*scenarios.RULES, *scenarios.SETTINGS])
def test_each_rule_with_holds_dependencies_and_sweeps(feature):
    seeded = random.Random(feature)
    scenario = scenarios.generate(seeded, queues=seeded.choice((2, 3, 9)), features=[feature], steps=14)
    assert assert_nothing_idles(scenarios.with_own_holds(scenario, seeded)) & {"Dependency", "NotBefore", "SweepLimit"}


def lying(world, name, cause, message="Some words"):
    """The stored objects, with this workload waiting for this cause."""
    waits = {"type": "QuotaReserved", "status": "False", "message": message}
    body = world.workload(name) | {"status": {"pendingCause": cause, "conditions": [waits]}}
    return (world.objects | {("Workload", name): body}).values()


@pytest.mark.parametrize(
    ("cause", "message"),
    [
        ("InsufficientQuota", "Too little"),
        ("InsufficientQuota", "Too little: "),
        ("NoPlacement", "No room"),
        ("NeverFits", "Never"),
        ("BehindBlockedHead", "Behind"),
        ("HeldForAnother", "It is reserved"),
        ("HeldForAnother", "It is held"),
        ("LimitReached", "At its limit"),
        ("LimitReached", "The room is reserved"),
        ("BudgetSpent", "Spent"),
        ("Reservation", "Reservation paper needs it"),
        ("Preempting", "Victims"),
        ("NoQueue", "No queue"),
        ("Held", "On hold"),
        ("Dependency", "Waiting"),
        ("DependencyNeverMet", "Never"),
        ("NotBefore", "Later"),
        ("SweepLimit", "Full"),
        (None, ""),
    ],
)
def test_the_checker_finds_each_false_cause(cause, message):
    world = driver.World(*builders.queue("q", {"cpu": 4}), builders.workload("fits", "q"))
    assert not checker.faults(world.objects.values(), world.now)
    assert len(checker.faults(lying(world, "fits", cause, message), world.now, hours_used=lambda *_: 0)) == 1


@pytest.mark.parametrize(
    ("queue", "priority", "fair_sharing", "fault"),
    [("a", 1, False, "own queue"), ("b", 0, False, "own quota"), ("c", 0, True, "far below")],
)
def test_the_checker_finds_a_preemption_that_was_not_made(queue, priority, fair_sharing, fault):
    spec = {"cohortName": "all", "preemption": {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}}
    quotas = {"a": 1, "b": 1, "c": 0, "lender": 4}
    world = driver.World(*(part for name, cpu in quotas.items() for part in builders.queue(name, {"cpu": cpu}, **spec)))
    world.apply(*(builders.workload(f"run{number}", "a") for number in range(6)))
    world.create(builders.workload("waits", queue, priority=priority))
    (found,) = checker.faults(lying(world, "waits", "InsufficientQuota"), world.now, fair_sharing=fair_sharing)
    assert fault in found


def test_the_checker_finds_a_turn_that_was_not_taken():
    world = test_resuming.taking_turns()
    world.apply(*(test_resuming.resumable(builders.workload(name, "q")) for name in "ab"))
    assert not checker.faults(world.objects.values(), world.now)
    (found,) = checker.faults(world.objects.values(), world.now + test_resuming.TURN)
    assert "had their turn" in found


def test_the_checker_finds_held_quota_that_was_not_taken_back():
    world = test_resuming.at_own_risk()
    assert not checker.faults(world.objects.values(), world.now)
    world.set_condition("Workload", "first", "Finished")
    (found,) = checker.faults(world.objects.values(), world.now)
    assert "own risk" in found


def test_the_checker_finds_a_move_that_was_not_made():
    world = test_resuming.scattered()
    world.create(racked.job("whole", 1, 8))
    (found,) = checker.faults(lying(world, "whole", "NoPlacement"), world.now)
    assert "has moved" in found


@pytest.mark.parametrize(("avoided", "faults"), [("a1", 1), ("a1 a2", 0)])
def test_a_node_that_a_workload_avoids_excuses_only_that_node(avoided, faults):
    world = racked.cluster(*racked.nodes("a1 a2"))
    world.create(racked.job("waits", 1, 8))
    objects = list(lying(world, "waits", "NoPlacement"))
    (waits,) = (body for body in objects if body["kind"] == "Workload")
    waits["status"]["avoidedNodes"] = [{"label": racked.HOST, "name": name} for name in avoided.split()]
    assert len(checker.faults(objects, world.now)) == faults


def test_the_checker_finds_a_reservation_that_is_not_kept_and_one_that_is_no_excuse():
    paper = reserved.reservation("paper", 100, 200, 8, clusterQueues=["vision"])
    world = reserved.teams(
        paper, reserved.resumable(reserved.job("lent", "text", 12)), reserved.job("big", "vision", 8)
    )
    assert not checker.faults(world.objects.values(), world.now)
    assert "leaves too little" in checker.faults(world.objects.values(), world.now + 100)[0]
    (found,) = checker.faults(lying(world, "lent", "Reservation", "Reservation paper"), world.now)
    assert "could not give way" in found
    world.set_condition("Workload", "lent", "Finished")
    (found,) = checker.faults(world.objects.values(), world.now + 100)
    assert "has enough for it" in found
