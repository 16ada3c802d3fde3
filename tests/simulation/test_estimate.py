"""The estimate, against a manager that is driven separately and really waits."""

import random

import pytest

from sluiceway.api import times
from sluiceway.simulation import estimate
from tests.core import builders as b
from tests.core.driver import FAIR, World, holds


def estimates(world, **options):
    found = estimate.starts(list(world.objects.values()), world.config, world.now, **options)
    return {name: found[uid] for name, body in world.workloads().items() if (uid := body["metadata"]["uid"]) in found}


def limited(name, cpu, seconds, queue="q", **spec):
    return b.workload(name, queue, cpu, maximumExecutionTimeSeconds=seconds, **spec)


def random_world(rng):
    manifests = []
    for name in "abc":
        preemption = {
            "withinClusterQueue": rng.choice(["Never", "LowerPriority"]),
            "reclaimWithinCohort": rng.choice(["Never", "Any"]),
        }
        strategy = rng.choice(["StrictFIFO", "BestEffortFIFO"])
        manifests += b.queue(name, {"cpu": 4}, cohortName="all", preemption=preemption, queueingStrategy=strategy)
        parts = {
            "backfill": {"reserveAfterSeconds": rng.choice([0, 40])},
            "runTime": {"minSeconds": 30, "maxSeconds": 150},
            "limits": {"queue": {"runningWorkloads": 2}},
        }
        manifests.append(b.policy(name, **{key: part for key, part in parts.items() if rng.random() < 0.4}))
    for number in range(14):
        size, seconds, priority = rng.randint(1, 6), rng.randint(20, 200), rng.randint(0, 2)
        manifests.append(b.owned(limited(f"w{number}", size, seconds, rng.choice("abc"), priority=priority)))
    return World(*manifests, **rng.choice([{}, FAIR]))


@pytest.mark.parametrize("seed", range(25))
def test_it_is_exact_when_every_run_time_is_declared(seed):
    world = random_world(random.Random(seed))
    expected, actual = {name: each.start for name, each in estimates(world).items()}, {}
    while (due := world.manager.timers.next_due()) is not None:
        world.wait(due - world.now)
        for name in world.running() & expected.keys():
            actual.setdefault(name, times.seconds(holds(world.workload(name), "Admitted")["lastTransitionTime"]))
    assert expected and actual == expected


def test_it_says_what_it_rests_on():
    world = World(*b.queue("q", {"cpu": 1}), limited("a", 1, 100))
    began = world.now
    world.apply(limited("b", 1, 50), limited("c", 1, 50))
    assert estimates(world) == {
        "b": estimate.Estimate(
            began + 100, "Assumes that 1 workload runs to the run-time limit, and that nothing new arrives."
        ),
        "c": estimate.Estimate(
            began + 150, "Assumes that 2 workloads run to the run-time limit, and that nothing new arrives."
        ),
    }
    assert list(estimates(world, only=[world.workload("b")["metadata"]["uid"]])) == ["b"]


def test_finished_workloads_stand_in_for_a_limit_until_the_running_one_outlasts_them():
    world = World(*b.queue("q", {"cpu": 1}), b.workload("earlier", "q"))
    world.wait(300)
    world.finish("earlier")
    world.apply(b.workload("running", "q"))
    began = world.now
    world.apply(b.workload("waiting", "q"))
    assert estimates(world)["waiting"].start == began + 300
    assert "similar finished" in estimates(world)["waiting"].basis
    world.wait(400)
    assert estimates(world)["waiting"].start is None


def test_a_policy_gives_a_limit_to_those_that_declare_none():
    world = World(*b.queue("q", {"cpu": 1}), b.policy("q", runTime={"defaultSeconds": 70}), b.workload("a", "q"))
    began = world.now
    world.apply(b.workload("b", "q"))
    assert estimates(world)["b"].start == began + 70


@pytest.mark.parametrize(
    ("waiting", "why"),
    [
        (b.workload("w", "q"), "1 workload that has no run-time limit"),
        (b.workload("w", "q", 9), "Can never fit"),
        (b.workload("w", "typo"), "LocalQueue typo does not exist"),
        (b.workload("w", "q", active=False), "deactivated"),
    ],
)
def test_it_is_unknown_where_there_is_no_basis(waiting, why):
    found = estimates(World(*b.queue("q", {"cpu": 1}), b.workload("endless", "q"), waiting))["w"]
    assert found.start is None and why in found.basis


def test_admission_checks_take_an_unknown_time():
    strategy = {"admissionChecks": [{"name": "check"}]}
    world = World(b.manifest("AdmissionCheck", "check", spec={"controllerName": "c"}))
    world.set_condition("AdmissionCheck", "check", "Active")
    world.apply(*b.queue("q", {"cpu": 1}, admissionChecksStrategy=strategy), limited("w", 1, 10))
    found = estimates(world)["w"]
    assert found.start is None and "admission checks" in found.basis


def test_it_ends_though_usage_is_sampled_for_ever():
    scope = {"admissionMode": "UsageBasedAdmissionFairSharing"}
    manifests = *b.queue("q", {"cpu": 1}, admissionScope=scope), b.workload("a", "q"), b.workload("b", "q")
    world = World(*manifests, admissionFairSharing={"usageHalfLifeTime": "1h"})
    assert "no run-time limit" in estimates(world)["b"].basis
