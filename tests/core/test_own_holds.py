"""Holds, dependencies, a time before which a job does not start, sweeps, and longer limits."""

import random

import pytest

from sluiceway.api import controls, names, times
from sluiceway.core.lifecycle import extending
from sluiceway.core.sync import dead_ends
from tests.core import builders, driver, racked, telling
from tests.core.telling import annotated

NEVER = "DependencyNeverMet"
LIMIT = "maximumExecutionTimeSeconds"


def job(name, cpu=1, queue="q", spec=None, **annotations):
    return annotated(builders.owned(builders.workload(name, queue, cpu, **spec or {})), **annotations)


def world_of(*manifests, cpu=4, configuration=driver.PATIENT, **spec):
    world = driver.World(*builders.queue("q", {"cpu": cpu}, **spec), *manifests, **configuration)
    telling.tell(world)
    return world


def cause(world, name):
    return world.status("Workload", name).get("pendingCause")


def end(world, name, how):
    if how == "Deleted":
        world.delete("Workload", name)
    else:
        world.set_condition("Workload", name, "Finished", reason=how)
    telling.tell(world)


@pytest.mark.parametrize(
    ("key", "met_by"),
    [("success", {"Succeeded"}), ("failure", {"Failed", "Deleted"}), ("end", {"Succeeded", "Failed", "Deleted"})],
)
@pytest.mark.parametrize("how", ["Succeeded", "Failed", "Deleted"])
def test_each_dependency_with_each_end(key, met_by, how):
    world = world_of(job("a"), job("b", **{f"after_{key}": "workload/a"}))
    assert (world.running(), cause(world, "b")) == ({"a"}, "Dependency")
    end(world, "a", how)
    assert cause(world, "b") == (None if how in met_by else NEVER)
    assert names.AWAITED_FINALIZER not in world.workloads().get("a", {"metadata": {}})["metadata"].get("finalizers", [])


def test_a_job_that_is_submitted_again_gives_another_chance():
    world = world_of(job("a"), job("b", after_success="workload/a"), job("c", after_end="job/b"))
    end(world, "a", "Failed")
    end(world, "a", "Deleted")
    assert world.reason("b") == "Can never start: it waits for workload/a to succeed, and that has failed"
    assert world.reason("c") == "Can never start: it waits for job/b, which can never start"
    world.apply(job("a"))
    telling.tell(world)
    assert (cause(world, "b"), cause(world, "c")) == ("Dependency", "Dependency")
    end(world, "a", "Succeeded")
    assert world.running() == {"b"}


@pytest.mark.parametrize("policy", [{}, {"backfill": {"reserveAfterSeconds": 0}}])
@pytest.mark.parametrize(
    "annotations", [{"hold": "true"}, {"after_end": "workload/a"}, {"not_before": "2030-01-01T00:00:00Z"}]
)
def test_one_that_waits_blocks_nobody(policy, annotations):
    manifests = builders.policy("q", **policy), job("a"), job("large", 4, **annotations), job("small", 3)
    world = world_of(*manifests, queueingStrategy="StrictFIFO")
    assert world.running() == {"a", "small"}
    assert world.split("q") == (0, 0)


def test_it_starts_when_its_time_has_come_and_behind_those_that_were_there():
    world = world_of(job("timed", 4, not_before=times.stamp(driver.START + 100)), job("a", 4), job("earlier", 4))
    assert world.reason("timed") == f"Does not start before {times.stamp(driver.START + 100)}"
    world.wait(100)
    assert cause(world, "timed") == "InsufficientQuota"
    world.finish("a")
    world.finish("earlier")
    assert world.admissions == ["a", "earlier", "timed"]


@pytest.mark.parametrize(
    ("policy", "preemption"),
    [({"backfill": {"reserveAfterSeconds": 0, "atOwnRisk": True}}, "Never"), ({}, "LowerOrNewerEqualPriority")],
)
def test_time_out_of_the_queue_gives_no_right_to_preempt(policy, preemption):
    manifests = builders.policy("q", **policy), job("b", 4, hold="true"), job("later", 2)
    world = world_of(*manifests, preemption={"withinClusterQueue": preemption})
    world.wait(1000)
    telling.annotate(world, "b", hold=None)
    world.settle()
    assert (world.running(), world.evictions) == ({"later"}, {})


def test_a_hold_stops_it_and_keeps_its_quota_until_its_pods_are_gone():
    world = world_of(job("a", 4), job("b", 4))
    world.stubborn.add("a")
    telling.annotate(world, "a", admin_hold="bad data")
    assert not world.manager.may_start(world.workload("a")["metadata"]["uid"])
    world.settle()
    assert world.running() == set()
    world.let_stop("a")
    assert (world.running(), world.reason("a")) == ({"b"}, "An administrator has put the job on hold: bad data")
    telling.annotate(world, "a", admin_hold="false")
    world.finish("b")
    assert world.running() == {"a"}


def test_requeue_stops_it_once_and_sends_it_to_the_back():
    world = world_of(job("a", 4), job("b", 4))
    world.wait(5)
    telling.requeue(world, "a")
    world.settle()
    world.restart()
    world.finish("b")
    assert (world.admissions, world.running(), world.evictions) == (["a", "b", "a"], {"a"}, {"a": 1})


def test_an_annotation_that_cannot_be_read_starts_nothing():
    world = world_of(job("a", after_success="prepare"))
    assert cause(world, "a") == "Invalid"
    assert "sluiceway.dev/after-success must list jobs" in world.reason("a")


def test_a_cycle_is_named_until_it_is_broken():
    world = world_of(job("a", after_end="job/b"), job("b", after_end="job/c"), job("c", after_end="job/a"))
    assert world.reason("a").endswith("form a cycle. It waits for job/b, which waits for job/c, which waits for job/a")
    telling.annotate(world, "c", after_end=None)
    world.settle()
    assert (world.running(), cause(world, "a"), cause(world, "b")) == ({"c"}, "Dependency", "Dependency")


@pytest.mark.parametrize("seed", range(12))
def test_dead_ends_are_found_however_edits_and_pauses_fall(seed, monkeypatch):
    monkeypatch.setattr(dead_ends, "STEPS_AT_A_TIME", 3)
    seeded = random.Random(seed)
    world = world_of()
    waits_for = {}
    ruled_out = set()
    for step in range(120):
        name = f"w{seeded.randrange(10)}"
        if name in waits_for and seeded.random() < 0.3:
            world.delete("Workload", name)
            del waits_for[name]
        else:
            earlier = {f"w{seeded.randrange(16)}" for _ in range(seeded.choice((1, 1, 2)))}
            failed = seeded.random() < 0.1
            ruled_out = ruled_out | {name} if failed else ruled_out - {name}
            said = {
                "after_success": ",".join(f"job/{other}" for other in sorted(earlier)),
                "earlier_jobs": f"job/{min(earlier)}=Failed" if failed else "",
            }
            if name in waits_for:
                world.patch("Workload", name, annotated({}, **said))
            else:
                world.create(job(name, **said))
            waits_for[name] = earlier
        world.deliver()
        for _ in range(seeded.randrange(6)):
            world.manager.schedule()
        if step % 10 == 9:
            world.settle()
            free = set()
            for _ in waits_for:
                free |= {one for one, some in waits_for.items() if some & waits_for.keys() <= free} - ruled_out
            assert {name for name in waits_for if cause(world, name) != NEVER} == free
            said = {name: world.reason(name) for name in waits_for}
            world.restart()
            world.settle()
            assert {name: world.reason(name) for name in waits_for} == said


def test_a_sweep_of_200_runs_20_at_a_time_over_its_queues():
    world = world_of(*builders.queue("r", {"cpu": 100}), cpu=100)
    world.create(*(job(f"w{number:03}", 1, "qr"[number % 2], sweep="s", sweep_limit="20") for number in range(200)))
    world.settle()
    world.apply(job("other"))
    assert world.reason("w199") == "Sweep s is limited to 20 at a time, and that many of its jobs run or are ahead"
    assert world.split("q") == (0, 90)
    for done in range(0, 200, 10):
        assert world.running() == {"other", *(f"w{number:03}" for number in range(done, min(200, done + 20)))}
        if done == 50:
            world.restart()
        world.finish(*(f"w{number:03}" for number in range(done, done + 10)))
    assert not world.manager.sweeps.members


def test_the_lowest_limit_of_a_sweep_counts_and_stops_nothing():
    world = world_of(*(job(f"w{number}", sweep="s", sweep_limit="2") for number in range(30)), cpu=100)
    telling.annotate(world, "w29", sweep_limit="1")
    world.finish("w0")
    assert (world.running(), "limited to 1 " in world.reason("w28")) == ({"w1"}, True)
    for number in range(1, 30):
        telling.annotate(world, f"w{number}", sweep_limit="25")
    world.settle()
    assert len(world.running()) == 25


def objection(world, name, seconds, allowed=None):
    entry = world.manager.named(builders.NAMESPACE, name)
    said = controls.read({names.ALLOWED_RUN: str(allowed)}) if allowed else None
    return extending.objection(world.manager, entry, seconds, said)


def test_only_an_allowance_takes_a_limit_past_the_policy():
    limited = job("a", spec={LIMIT: 100}), job("b", spec={LIMIT: 100})
    world = world_of(builders.policy("q", runTime={"maxSeconds": 200}), *limited)
    assert [bool(objection(world, "a", *asked)) for asked in ((200,), (201,), (500, 400), (500, 500))] == [0, 1, 1, 0]
    telling.annotate(world, "a", allowed_run_seconds="500")
    for name in "ab":
        world.edit("Workload", name, **{LIMIT: 500})
    world.wait(400)
    assert world.running() == {"a"}
    world.wait(100)
    assert world.running() == set()


def test_a_longer_run_may_not_delay_a_reserved_start():
    jobs = job("a", 2, spec={LIMIT: 1000}), job("large", 4), job("passer", 2, spec={LIMIT: 100})
    world = world_of(builders.policy("q", backfill={"reserveAfterSeconds": 0}), *jobs)
    assert world.running() == {"a", "passer"}
    assert not objection(world, "passer", 900)
    assert "reserved" in objection(world, "passer", 1100)
    world.manager = world.new_manager()  # a standby answers the webhook too
    assert "reserved" in objection(world, "passer", 1100)
    assert not objection(world, "passer", 1100, allowed=1100)


def test_a_longer_run_needs_the_budget_for_it():
    policy = builders.policy("q", budgets=[builders.budget(1)])
    world = world_of(policy, job("a", 2, spec={LIMIT: 600}), configuration=driver.USAGE)
    world.wait(100)
    assert not objection(world, "a", 1800)
    assert "budget b" in objection(world, "a", 1802)


def reservation(**spec):
    window = {"start": times.stamp(driver.START + 1000), "end": times.stamp(driver.START + 2000)}
    return builders.manifest("Reservation", "works", spec=window | spec)


def test_a_longer_run_must_fit_beside_a_reservation():
    jobs = job("small", 1, spec={LIMIT: 100}), job("large", 3, spec={LIMIT: 100})
    world = world_of(reservation(flavor="default", resources={"cpu": 2}), *jobs)
    assert [objection(world, *asked) for asked in (("small", 5000), ("large", 900))] == ["", ""]
    assert "Reservation works" in objection(world, "large", 1000)


def test_a_longer_run_may_not_reach_into_the_maintenance_of_its_nodes():
    queue = builders.queue("q", {"racked": {"gpu": 16}})
    world = driver.World(racked.topology("rack", racked.HOST), racked.flavor(), *racked.nodes("a1 b1"), *queue)
    world.apply(reservation(nodeSelector={"rack": "a"}), *(racked.job(name, 1, 8, seconds=100) for name in "vw"))
    found = {host: objection(world, name, 1000) for name in "vw" for host in racked.where(world, name)}
    assert found == {"a1": "it would be in the way of Reservation works", "b1": ""}


def test_a_limit_of_its_own_must_not_be_less_than_it_has():
    world = world_of(builders.policy("q", runTime={"defaultSeconds": 600}), job("a"))
    entry = world.manager.named(builders.NAMESPACE, "a")
    assert [extending.would_shorten(world.manager, entry, seconds) for seconds in (599, 600)] == [True, False]
