"""`explain` agrees with what the operator then does, in seeded random clusters.

The operator here has lived through the whole history. `explain` starts afresh from the stored objects, as it does on a
real cluster. The two must agree every time.
"""

import collections
import copy

import pytest

from sluiceway.core import manager
from sluiceway.insight import shapes
from sluiceway.insight.explain import explanation, needs
from sluiceway.insight.reports import overview, rows
from sluiceway.insight.shapes import Action, State
from tests.core import builders, driver, histories
from tests.insight import scenes

KINDS = {
    "lone queues": {"sharing": False},
    "cohorts": {},
    "fair sharing": {"fair": True},
    "lone queues with policies": {"sharing": False, "policies": True},
    "cohorts with policies": {"policies": True},
}
SEEDS = range(8)
CLASSES = {"middle": 1, "high": 2, "top": 3}

pytestmark = pytest.mark.parametrize("kind", KINDS)


def history_at_rest(seed, *, policies=False, **options):
    history = histories.History(seed, **options)
    world, pick = history.world, history.random.choice
    world.create(*(scenes.priority_class(name, value) for name, value in CLASSES.items()))
    for name in histories.QUEUES if policies else ():
        parts = {
            "backfill": {"reserveAfterSeconds": pick((0, 5))},
            "runTime": {"defaultSeconds": pick((500, 900)), "minSeconds": pick((0, 300))},
            "limits": {pick(("queue", "perLocalQueue")): pick(({"runningWorkloads": 2}, {"resources": {"cpu": 5}}))},
        }
        world.create(builders.policy(name, **{key: part for key, part in parts.items() if pick((1, 1, 0))}))
    collections.deque(history.steps(120))
    for _ in range(8):
        history.submit()
        world.wait(1)
    world.wait(manager.LONGEST_BACKOFF)  # a write that was refused is known to the operator alone
    return history


def assert_agreement(agreed):
    """`agreed` maps each case to whether the two agreed on it."""
    assert not [case for case, same in agreed.items() if not same]


def explain_all(view):
    return {entry.record.name: explanation.of(view, entry) for entry in rows.in_order(view, finished=True)}


def victims_of(explained):
    return set(scenes.names(explained.preemption.victims)) if explained.preemption else set()


def settle_without_stopping_anyone(world):
    """The names that gained quota, and those that were evicted."""
    world.stubborn, admitted, evicted = set(world.workloads()), len(world.admissions), world.evictions.copy()
    world.settle()
    world.stubborn = set()
    return set(world.admissions[admitted:]), set(world.evictions - evicted)


def test_at_rest_it_gives_the_operators_cause_and_numbers(kind):
    causes, agreed = set(), {}
    for seed in SEEDS:
        world = history_at_rest(seed, **KINDS[kind]).world
        view = scenes.seen(world)
        for name, explained in explain_all(view).items():
            row, wait = explained.workload, world.manager.named(builders.NAMESPACE, name).pending_reason
            assert (row.state in (State.RUNNING, State.PODS_NOT_READY)) == (name in world.running()), (seed, name)
            both = {row.cause, wait and wait.cause}
            agreed[seed, name] = row.state is not State.STARTING and len(both) == 1
            assert row.cause != "InsufficientQuota" or needs.lacking(explained.flavors), (seed, name)
            causes.add(row.cause)
        for queue in (each for each in overview.of(view) if each.kind == "ClusterQueue" and each.strategy):
            status = world.status("ClusterQueue", queue.name)
            assert (queue.running, queue.waiting) == (status["reservingWorkloads"], status["pendingWorkloads"])
    assert_agreement(agreed)
    assert causes >= {"InsufficientQuota", "NeverFits", "NoQueue"}


def test_someone_who_reads_only_their_namespace_gets_the_operators_cause(kind):
    for seed in SEEDS:
        world = history_at_rest(seed, **KINDS[kind]).world
        for name, explained in explain_all(scenes.seen(world, scenes.HIDDEN_FROM_USERS)).items():
            wait = world.manager.named(builders.NAMESPACE, name).pending_reason
            assert explained.workload.cause == (wait and wait.cause), (seed, name)


def test_what_it_says_before_submitting_is_what_happens(kind):
    outcomes, agreed = collections.Counter(), {}
    for seed in SEEDS:
        history = history_at_rest(seed, **KINDS[kind])
        world, pick = history.world, history.random.choice
        for number in range(12):
            world.wait(1)
            name = f"new{number}"
            limit = {"maximumExecutionTimeSeconds": pick((50, 700))} if pick((0, 1)) else {}
            sizes = {"count": pick((1, 1, 2)), "priority": pick((0, 1, 3))}
            manifest = builders.workload(name, pick(histories.QUEUES), pick((1, 1, 2, 3)), **sizes, **limit)
            view = scenes.seen(world)
            said = explanation.of(view, view.propose(manifest))

            world.create(manifest)
            admitted, evicted = settle_without_stopping_anyone(world)

            stored = "" if name in admitted else world.reason(name)
            agreed[seed, name] = (
                (said.workload.state is State.STARTING) == (name in admitted)
                and {e.record.name for e in view.world.workloads.values() if e.preemption} == evicted
                and victims_of(said) <= evicted
                and said.workload.reason.startswith(stored)
            )
            world.settle()
            outcomes[said.workload.cause] += 1
    assert_agreement(agreed)
    assert outcomes[None] and outcomes["InsufficientQuota"] and outcomes["NeverFits"]
    assert bool(outcomes["Preempting"]) == KINDS[kind].get("sharing", True)


def test_when_quota_is_freed_it_names_those_that_start(kind):
    started, agreed = 0, {}
    for seed in SEEDS:
        history = history_at_rest(seed, **KINDS[kind])
        for number in range(6):
            history.finish()
            said = explain_all(scenes.seen(history.world))
            admitted, evicted = settle_without_stopping_anyone(history.world)
            starting = {name for name, each in said.items() if each.workload.state is State.STARTING}
            agreed[seed, number] = (starting, set().union(*map(victims_of, said.values()))) == (admitted, evicted)
            history.world.settle()
            started += len(admitted)
    assert_agreement(agreed)
    assert started


def following(remedy: shapes.Remedy, spec):
    match remedy.action:
        case Action.USE_QUEUE:
            return {"queueName": remedy.value}
        case Action.USE_PRIORITY_CLASS:
            return {"priority": CLASSES[remedy.value]}
        case Action.SET_RUN_TIME:
            return {"maximumExecutionTimeSeconds": remedy.value}
        case Action.SET_POD_COUNT:
            return {"podSets": [spec["podSets"][0] | {"count": remedy.value}]}
    return None


def test_following_a_remedy_starts_the_workload(kind):
    followed = set()
    for seed in SEEDS:
        world = restarted(history_at_rest(seed, **KINDS[kind]).world)
        for name, explained in explain_all(scenes.seen(world)).items():
            for remedy in explained.remedies:
                if (change := following(remedy, world.workload(name)["spec"])) and "unless" not in remedy.text:
                    trial = restarted(world)
                    trial.edit("Workload", name, **change)
                    assert name in trial.admissions, (seed, name, remedy)
                    followed.add(remedy.action)
    assert followed >= {Action.USE_QUEUE, Action.USE_PRIORITY_CLASS, Action.SET_POD_COUNT}


def restarted(world) -> driver.World:
    other = copy.copy(world)
    other.objects, other.events, other.in_flight, other.admissions = dict(world.objects), {}, [], []
    other.restart()
    other.settle()
    return other
