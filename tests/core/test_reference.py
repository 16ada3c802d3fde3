"""The scheduler decides exactly as the reference does, however it pauses and whatever it has cached."""

import random
from unittest import mock

import hypothesis
import pytest
from hypothesis import strategies

from sluiceway.core.preemption import held_quota
from sluiceway.core.scheduler import decisions, nominations, reference, tree_order
from sluiceway.core.scheduler.index import wakeup
from tests.core import driver, scenarios

NEVER = 10**9


def decided(scenario, *, restarts=(), cold=False, **scheduling):
    """Every admission and preemption in order. With `cold`, it also restarts wherever nothing unstored is left."""
    world = driver.World(**scenario.configuration, **scheduling)
    log = []
    admit = decisions.admit
    start = held_quota.start

    def note(state, queue, *decision):
        """Trees that cannot affect each other take turns at each pause, so each has an order of its own."""
        apart = "" if tree_order.meets_others(state, queue.tree) else queue.tree.root.name
        log.append(((world.now - driver.START, apart), *decision))

    def admitting(state, nomination, chosen):
        admit(state, nomination, chosen)
        note(state, nomination.queue, nomination.workload.record.name, nomination.workload.assumed.admission)

    def preempting(state, held, victims):
        names = [(victim.workload.record.name, victim.reason) for victim in victims]
        note(state, state.forest.queues[held.queue], held.workload.record.name, held.flavors, names)
        start(state, held, victims)

    with (
        mock.patch.object(decisions, "admit", admitting),
        mock.patch.object(held_quota, "start", preempting),
        mock.patch.object(nominations, "STEPS_BETWEEN_PAUSES", min(500, world.steps - 1)),
        mock.patch.object(wakeup, "WORTH_ASKING_ALL", wakeup.WORTH_ASKING_ALL if cold else 0),
    ):
        for step, _ in enumerate(scenarios.play(scenario, world)):
            if step in restarts or (cold and not world.remembers_unstored):
                world.restart()
                world.settle()
    return sorted(log, key=lambda decision: decision[0])


def assert_same_as_reference(scenario, variants, restarts=()):
    expected = decided(scenario, scheduler=reference, restarts=restarts)
    for variant in variants:
        assert decided(scenario, restarts=restarts, **variant) == expected, variant
    return expected


VARIANTS = {"steps": 1}, {"steps": 20}, {"steps": NEVER}, {"cold": True}


@hypothesis.settings(
    max_examples=40, derandomize=True, database=None, deadline=None, suppress_health_check=list(hypothesis.HealthCheck)
)
@hypothesis.given(
    strategies.builds(scenarios.generate, strategies.randoms(), steps=strategies.integers(4, 16)),
    strategies.sampled_from(VARIANTS),
    strategies.sets(strategies.integers(0, 15), max_size=2),
)
def test_any_scenario(scenario, variant, restarts):
    assert_same_as_reference(scenario, [variant], restarts)


@pytest.mark.parametrize("seed", range(32))
def test_long_scenarios(seed):
    scenario = scenarios.generate(random.Random(seed))
    assert assert_same_as_reference(scenario, [VARIANTS[seed % len(VARIANTS)]], restarts={10 + seed % 20})


@pytest.mark.parametrize("seed", range(8))
def test_trees_that_share_their_users(seed):
    seeded = random.Random(seed)
    features = "shared policy", *seeded.sample([*scenarios.RULES, *scenarios.SETTINGS], 2)
    scenario = scenarios.generate(seeded, queues=seeded.choice((3, 5, 10)), features=features, steps=20)
    assert assert_same_as_reference(scenario, [VARIANTS[seed % len(VARIANTS)]], restarts={8 + seed})


@pytest.mark.parametrize("seed", range(8))
def test_holds_dependencies_and_sweeps(seed):
    seeded = random.Random(seed)
    scenario = scenarios.with_own_holds(scenarios.generate(seeded, queues=seeded.choice((2, 3, 9)), steps=16), seeded)
    assert assert_same_as_reference(scenario, [VARIANTS[seed % len(VARIANTS)]], restarts={12 + seed})


@pytest.mark.parametrize("seed", range(8))
def test_turns_and_moves(seed):
    scenario = scenarios.of_resuming(random.Random(seed))
    assert assert_same_as_reference(scenario, [VARIANTS[seed % len(VARIANTS)]])


@pytest.mark.parametrize("seed", range(8))
def test_nodes_that_are_scarcer_than_quota(seed):
    scenario = scenarios.of_scarce_nodes(random.Random(seed))
    assert assert_same_as_reference(scenario, [VARIANTS[seed % len(VARIANTS)]])


@pytest.mark.parametrize("seed", range(12))
def test_reservations(seed):
    seeded = random.Random(seed)
    features = "reservations", *seeded.sample([*scenarios.RULES, *scenarios.SETTINGS], 2), *["racks"] * (seed % 3 == 0)
    scenario = scenarios.generate(seeded, queues=seeded.choice((2, 3, 10)), features=features, steps=20)
    assert assert_same_as_reference(scenario, [VARIANTS[seed % len(VARIANTS)]], restarts={4 + seed % 16})
