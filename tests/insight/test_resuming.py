"""What `explain` and `queues` say about turns, moves, and held quota that is used at one's own risk."""

import json

import msgspec
import pytest

from sluiceway.api import names
from sluiceway.insight import readers
from sluiceway.insight.explain import explanation, policies
from sluiceway.simulation import snapshots
from tests.core import builders as b
from tests.core import driver
from tests.insight import racked, scenes

TURNS = {"turnSeconds": 600}
MOVES = b.policy("q", resumable={"makeRoom": True})
RISK = b.policy("q", backfill={"reserveAfterSeconds": 0, "atOwnRisk": True})


def resumes(workload, checkpoint="OnSIGTERM"):
    return driver.merged(workload, {"metadata": {"annotations": {names.CHECKPOINT: checkpoint}}})


def world_of(cpus, *manifests):
    return driver.World(*b.queue("q", {"cpu": cpus}), *manifests, **driver.PATIENT)


def policy_text(world, name):
    return " ".join(scenes.explain(world, name).policy)


@pytest.fixture
def turns():
    return world_of(1, b.policy("q", resumable=TURNS), resumes(b.workload("long", "q")))


def test_a_job_gets_its_turn_when_it_was_told_it_would(turns):
    turns.apply(resumes(b.workload("new", "q")))
    assert "has not run yet. Among equal priorities, those that have run less go first" in policy_text(turns, "new")
    assert "once that has run for 10m in all" in policy_text(turns, "new")
    assert "has to give way to it now" in scenes.explain(turns, "new").preemption.summary
    assert "may have to give way" in policy_text(turns, "long")
    assert "cannot be preempted" not in policy_text(turns, "long")
    turns.wait(600)
    assert turns.running() == {"new"}
    assert "has run for 10m" in policy_text(turns, "long")
    assert "once that has run for 2h40m in all" in policy_text(turns, "long")
    turns.wait(9590)
    assert turns.running() == {"new"}
    turns.wait(10)
    assert turns.running() == {"long"}


def test_no_turn_is_promised_where_none_that_runs_takes_turns():
    world = world_of(1, b.policy("q", resumable=TURNS), b.workload("plain", "q"), resumes(b.workload("new", "q")))
    assert "none gives up its turn" in policy_text(world, "new")


@pytest.mark.parametrize(("waited", "helps"), [(10, False), (700, True)])
def test_the_annotation_is_advised_only_if_it_starts_the_job(turns, waited, helps):
    turns.apply(b.workload("plain", "q"))
    turns.wait(waited)
    assert "It takes no turns, since it does not say" in policy_text(turns, "plain")
    assert (names.CHECKPOINT in scenes.advice(scenes.explain(turns, "plain"))) is helps
    turns.patch("Workload", "plain", resumes({}))
    turns.settle()
    assert ("plain" in turns.running()) is helps


def test_a_job_that_saves_too_rarely_is_told_the_bound(turns):
    turns.apply(resumes(b.workload("rare", "q"), "2h"))
    assert "it needs 2h to restart and save its work, and the most for that is 1h20m" in policy_text(turns, "rare")


def test_asking_about_the_end_of_a_minimum_run_time_leaves_the_turns_as_they_are():
    policy = b.policy("q", resumable=TURNS, runTime={"minSeconds": 900})
    queue = b.queue("q", {"cpu": 1}, preemption={"withinClusterQueue": "LowerPriority"})
    jobs = resumes(b.workload("long", "q")), b.workload("urgent", "q", priority=1), resumes(b.workload("new", "q"))
    seen = scenes.seen(driver.World(*queue, policy, *jobs, **driver.PATIENT))

    def explained(name):
        return explanation.of(seen, seen.world.named(b.NAMESPACE, name))

    before = explained("new")
    assert "a minimum run time ends" in scenes.advice(explained("urgent"))
    assert explained("new") == before


def test_those_that_pass_a_reservation_and_its_holder_are_told_of_the_risk():
    world = world_of(4, RISK, b.workload("first", "q", 2), b.workload("large", "q", 4), b.workload("passer", "q", 2))
    world.apply(b.workload("next", "q", 2))
    assert "at its own risk on quota that is held for workload/large" in policy_text(world, "passer")
    assert "risk" not in policy_text(world, "first")
    assert "may use it at their own risk" in policy_text(world, "large")
    assert "This one may use it at its own risk" in policy_text(world, "next")
    preemption = scenes.explain(world, "large").preemption
    assert scenes.names(preemption.candidates) == ["passer"]
    assert preemption.summary == "It may preempt 1 workload, but cannot get enough from that."
    world.finish("first")
    assert world.running() == {"large"}


def test_a_job_that_starts_over_is_told_what_a_limit_of_its_own_would_leave_it():
    policy = b.policy("q", backfill={"reserveAfterSeconds": 0}, runTime={"defaultSeconds": 7200})
    again = b.workload("again", "q", 1) | {"status": {"accumulatedPastExecutionTimeSeconds": 1800}}
    first = b.workload("first", "q", 1, maximumExecutionTimeSeconds=602)
    world = world_of(2, policy, first, b.workload("large", "q", 2), again)
    (remedy,) = (found for found in scenes.explain(world, "again").remedies if found.action == "SetRunTime")
    assert remedy.value == 2400
    assert "leaves 10m for all its work, from the start" in remedy.text
    world.edit("Workload", "again", maximumExecutionTimeSeconds=remedy.value)
    assert "again" in world.running()


def scattered(small, *policy):
    """`small` has 2 GPUs of node-1, and each other node has 2 free. `large` needs a whole node."""
    others = [racked.job(f"other-{number}", 1, 6) for number in range(3)]
    world = racked.world(*policy, racked.job("filler", 1, 6), small, *others)
    world.finish("filler")
    world.stubborn.add("small")
    world.create(racked.job("large", 1))
    return world


@pytest.mark.parametrize("begun", [False, True])
def test_a_job_that_waits_for_its_moves_is_told_the_nodes(begun):
    world = scattered(resumes(racked.job("small", 1, 2)), MOVES)
    if begun:
        world.settle()
        assert world.evictions == {"small": 1}
    explained = scenes.explain(world, "large")
    assert "waits for 1 workload to move off node node-1" in explained.preemption.summary
    assert scenes.names(explained.preemption.victims) == ["small"]
    assert (explained.workload.cause, explained.notes, explained.topology) == ("Preempting", [], [])


@pytest.mark.parametrize(
    ("small", "policy", "said"),
    [
        (racked.job("small", 1, 2), [MOVES], "What cannot move from there: workload/small in team (cannot resume)."),
        (resumes(racked.job("small", 1, 2, priority=1)), [MOVES], "workload/small in team (of a higher priority)."),
        (resumes(racked.job("small", 1, 2)), [], "workload/small in team. ClusterQueue q moves nobody to make room."),
    ],
)
def test_a_job_without_a_place_is_told_what_keeps_the_cheapest_nodes(small, policy, said):
    world = scattered(small, *policy)
    world.settle()
    (no_room,) = scenes.explain(world, "large").topology
    assert no_room.nodes_to_clear == ["node-1"]
    assert no_room.summary.endswith(said)


def test_a_job_that_could_move_and_has_nowhere_to_go_is_not_blamed():
    world = scattered(resumes(racked.job("small", 1, 2)), MOVES)
    world.delete("Workload", "large")
    world.apply(*(racked.job(f"rest-{number}", 1, 2) for number in range(3)), racked.job("large", 1))
    world.wait(1)
    assert not world.evictions
    assert "only if each has a place on other nodes" in scenes.explain(world, "large").topology[0].summary


def test_what_cannot_move_in_another_namespace_is_only_counted():
    theirs = {"metadata": {"namespace": "secret"}}
    small = driver.merged(racked.job("small", 1, 2, queueName="theirs"), theirs)
    queue = driver.merged(b.local_queue("theirs", "q"), theirs)
    world = scattered(small, MOVES, b.manifest("Namespace", "secret"), queue)
    world.settle()
    seen = scenes.seen(world).read_by(readers.Reader([b.NAMESPACE]))
    explained = explanation.of(seen, seen.world.named(b.NAMESPACE, "large"))
    assert explained.topology[0].summary.endswith("from there: a workload of ClusterQueue q in another namespace.")
    assert not any(word in msgspec.json.encode(explained).decode() for word in ("secret", "/small", '"small"'))


def test_a_policy_lists_its_new_parts_and_says_where_moves_have_no_effect():
    resumable = TURNS | {"checkpoint": "30m", "restart": "2m", "makeRoom": True}
    world = world_of(1, driver.merged(RISK, {"spec": {"resumable": resumable}}), b.workload("w", "q"))
    seen = scenes.seen(world)
    assert policies.of_queue(seen, seen.world.forest.queues["q"])[1:] == [
        "others may use reserved quota at their own risk",
        "preempts those that lose least work",
        "by default a job saves its work every 30m",
        "by default a restart takes 2m",
        "jobs that can resume take turns of at least 10m",
        "jobs that can resume are moved to make room",
        "makeRoom has no effect, since no flavor of the queue has a Topology",
    ]
    assert "makeRoom has no effect" in policy_text(world, "w")
    assert "no effect" not in policy_text(racked.world(MOVES, racked.job("w", 1)), "w")


def test_a_snapshot_keeps_what_the_rules_read(turns):
    turns.apply(resumes(b.workload("new", "q"), "5m"))
    turns.wait(600)
    taken = snapshots.take(list(turns.objects.values()), turns.config, turns.now)
    trace, _ = snapshots.read(json.dumps(taken).encode())
    kept = {record.name: record for record, _ in trace.present.workloads}
    assert (kept["long"].checkpoint_seconds, kept["new"].checkpoint_seconds) == (0, 300)
    assert kept["long"].status.accumulated_past_execution_time_seconds == 600
    assert [past.reason for past in kept["long"].status.preemptions] == ["TakingTurns"]
