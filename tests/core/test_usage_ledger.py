"""The usage ledger: what it counts, and that restarts and rival writers change none of it."""

import collections
import random

import pytest

from sluiceway.api import days, limits, models, names, times, usage_records
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.core.sync import metering
from sluiceway.core.usage import tally
from tests.core import builders as b
from tests.core import driver
from tests.core.driver import USAGE, World

HOUR, DAY = 3600, 86400
PREEMPTS = {"withinClusterQueue": "LowerPriority"}


def flush(world):
    """Until nothing more is due. The ledger stays a few seconds behind."""
    world.wait(5)
    while True:
        before = dict(world.objects)
        world.write_usage()
        world.settle()
        if world.objects == before:
            return


def records(world):
    bodies = (body for (kind, _), body in world.objects.items() if kind == "UsageRecord")
    return [usage_records.read(models.read("UsageRecord", body)) for body in bodies]


def stored(world, part="used"):
    """CPU-seconds by user."""
    sums = collections.Counter()
    for record in records(world):
        for series, amounts in getattr(record, part).items():
            if series.resource == "cpu":
                sums[series.user] += sum(amounts) // 1000
    return +sums


def tallied(world):
    """CPU-seconds by user, as a budget sees them."""
    sums, now = collections.Counter(), int(world.now)
    for queue in world.manager.forest.queues:
        found = world.manager.ledger.tally(queue, tally.Window("User", 0), now)
        sums.update({key[0]: found.used(key, now) // 1000 for key in found.keys()})  # noqa: SIM118
    return +sums


def with_finalizer(workload):
    return driver.merged(b.owned(workload), {"metadata": {"finalizers": ["kueue.x-k8s.io/resource-in-use"]}})


def test_it_costs_nothing_unless_it_is_enabled():
    world = World(*b.queue("q", {"cpu": 1}, preemption=PREEMPTS), b.workload("low", "q"))
    world.apply(b.workload("high", "q", priority=1))
    assert world.manager.ledger is None and world.evictions and "pastRuns" not in world.status("Workload", "low")


def test_a_run_is_split_at_midnight_and_at_the_end_of_the_month():
    world = World(*b.queue("q", {"cpu": 9}), **USAGE)
    world.now = days.next_month(days.month_of(days.of(world.now))) * DAY - DAY - HOUR - 1
    world.apply(b.of_user("ada", b.workload("w", "q", 2)))
    world.wait(HOUR + DAY + 2 * HOUR)
    world.finish("w")
    flush(world)
    january, february = records(world)
    series = usage_records.Series("q", "ada", "default", "cpu")
    assert (january.name, january.used[series][-3:]) == ("team.q.2027-01", (0, 2000 * HOUR, 2000 * DAY))
    assert (february.name, february.used[series]) == ("team.q.2027-02", (2000 * 2 * HOUR,))


def test_a_preempted_run_is_used_and_also_lost_even_if_only_a_new_process_counts_it():
    world = World(*b.queue("q", {"cpu": 2}, preemption=PREEMPTS), b.of_user("ada", b.workload("low", "q", 2)), **USAGE)
    world.wait(99)
    world.apply(b.of_user("bob", b.workload("high", "q", 2, priority=1)))
    world.wait(50)
    world.finish("high")
    world.wait(30)
    world.finish("low")
    world.restart()
    flush(world)
    assert (stored(world), stored(world, "preempted")) == ({"ada": 2 * 130, "bob": 2 * 50}, {"ada": 2 * 100})


def test_a_finished_workload_stays_until_it_is_counted_but_not_for_ever():
    world = World(*b.queue("q", {"cpu": 2}), *(with_finalizer(b.workload(name, "q")) for name in "ab"), **USAGE)
    world.wait(100)
    world.finish("a")
    world.delete("Workload", "a")
    world.restart()
    world.settle()
    assert "a" in world.workloads()
    flush(world)
    assert "a" not in world.workloads()
    world.finish("b")
    world.delete("Workload", "b")
    world.wait(700)
    assert not world.workloads()


def vacate(world, name):
    """As the job's controller does once the Pods are gone."""
    record = world.manager.named(b.NAMESPACE, name).record
    return world.manager.keep_until_recorded(record.uid, record.version)


@pytest.mark.parametrize("restarts", [False, True])
def test_a_deleted_workload_frees_its_quota_at_once_and_stays_until_it_is_counted(restarts):
    world = World(*b.queue("q", {"cpu": 2}), b.of_user("ada", with_finalizer(b.workload("a", "q", 2))), **USAGE)
    world.apply(b.workload("next", "q", 2))
    world.delete("Workload", "a")
    world.wait(99)
    assert world.running() == {"a"}  # its Pods are not known to be gone
    assert vacate(world, "a")
    world.settle()
    assert world.running() == {"next"} and "a" in world.workloads()
    if restarts:
        world.restart()
        assert vacate(world, "a")
    flush(world)
    assert stored(world)["ada"] == 2 * 100 and "a" not in world.workloads()


@pytest.mark.parametrize("restarts", [False, True])
def test_pods_that_finished_early_count_until_they_did(restarts):
    world = World(*b.queue("q", {"cpu": 3}, preemption=PREEMPTS), **USAGE)
    world.apply(b.of_user("ada", with_finalizer(b.workload("a", "q", count=3))))
    for done in (1, 2):
        world.wait(10)
        world.manager.report(world.manager.named(b.NAMESPACE, "a").uid, JobReport(reclaimable={"main": done}))
        world.settle()
    world.wait(9)
    world.apply(b.workload("high", "q", 3, priority=1))
    if restarts:
        world.restart()
    flush(world)
    assert (stored(world)["ada"], stored(world, "preempted")) == (30 + 20 + 10, {"ada": 30})


def test_a_job_that_shrinks_every_second_loses_nothing_when_every_replica_dies():
    world = World(*b.queue("q", {"cpu": 40}), b.of_user("ada", b.owned(b.workload("a", "q", count=40))), **USAGE)
    ledger = world.manager.ledger
    for count in range(39, 9, -1):
        world.wait(1)
        note = {names.PAST_SIZES: metering.past_sizes(ledger, world.manager.named(b.NAMESPACE, "a"), world.now)}
        smaller = {"podSets": [b.pod_set({"cpu": 1}, count)]}
        world.patch("Workload", "a", {"metadata": {"annotations": note}, "spec": smaller})
        world.settle()
        if ledger.due.pop("team/q", None) == 0:
            world.write_usage()
    world.restart()
    world.wait(10)
    world.finish("a")
    flush(world)
    assert stored(world) == {"ada": sum(range(11, 41)) + 10 * 10}


@pytest.mark.parametrize("text", ["", "{}", "[1]", '[{"clusterQueue":"q","start":"x","end":"y"}]', "[" * 9999])
def test_spoilt_notes_count_as_none(text):
    notes = {"metadata": {"annotations": {names.PAST_SIZES: text, names.JOB_ENDED_AT: text}}}
    world = World(*b.queue("q", {"cpu": 1}), driver.merged(b.workload("a", "q"), notes), **USAGE)
    world.wait(10)
    world.finish("a")
    world.restart()
    flush(world)
    assert stored(world) == {"": 10}


def test_a_job_that_ended_in_an_outage_is_charged_until_it_ended():
    world = World(*b.queue("q", {"cpu": 1}), with_finalizer(b.workload("a", "q")), **USAGE)
    ended_at = times.stamp(world.now + HOUR)
    flush(world)
    world.now += 10 * HOUR
    world.restart()
    world.manager.ledger.lead()
    assert world.manager.ledger.due == {"team/q": 60}, "the first write leaves time to look at the jobs"
    world.patch("Workload", "a", {"metadata": {"annotations": {names.JOB_ENDED_AT: ended_at}}})
    world.finish("a")
    assert tallied(world) == {"": HOUR}
    flush(world)
    assert stored(world) == {"": HOUR}


def test_a_former_leader_cannot_count_it_again():
    world = World(*b.queue("q", {"cpu": 1}), b.workload("w", "q"), **USAGE)
    world.wait(100)
    world.finish("w")
    former = world.new_manager()
    flush(world)
    world.write_usage(former)
    assert stored(world) == {"": 100}


def test_old_months_are_rolled_up_and_at_last_deleted():
    world = World(*b.queue("q", {"cpu": 1}), b.workload("w", "q"), **USAGE)
    world.wait(2 * DAY)
    world.finish("w")
    flush(world)
    world.wait(110 * DAY)
    flush(world)
    (record,) = records(world)
    assert record.rolled_up and list(record.used.values()) == [(1000 * 2 * DAY,)]
    world.wait(2 * 365 * DAY)
    flush(world)
    assert records(world) == []


def test_a_record_has_a_bounded_size_and_each_user_keeps_their_own_sum(monkeypatch):
    monkeypatch.setattr(limits, "USAGE_ENTRIES", 3)
    world = World(*b.queue("q", {"cpu": 9}), **USAGE)
    world.create(*(b.of_user(f"user-{n}", b.workload(f"w{n}", "q")) for n in range(9)))
    world.wait(0)
    world.wait(10)
    world.finish(*world.workloads())
    flush(world)
    assert stored(world) == {f"user-{n}": 10 for n in range(9)}
    assert {record.name: len(record.used) for record in records(world)} == {
        "team.q.2027-01": 3,
        "team.q.2027-01.1": 3,
        "team.q.2027-01.2": 3,
    }


def test_a_bad_policy_or_a_deleted_queue_loses_nothing():
    world = World(*b.queue("q", {"cpu": 1}), b.workload("w", "q"), **USAGE)
    world.apply(b.policy("q", budgets=[b.budget("lots")]))
    world.wait(99)
    world.finish("w")
    world.delete("LocalQueue", "q")
    world.delete("ClusterQueue", "q")
    flush(world)
    assert stored(world) == {"": 100}


@pytest.mark.parametrize("seed", range(30))
def test_the_ledger_equals_a_plain_sum_through_preemptions_restarts_and_rival_writers(seed, monkeypatch):
    """Each flush is one write, so with small records a restart comes between the parts of a month."""
    monkeypatch.setattr(limits, "USAGE_ENTRIES", (1, 2, 400)[seed % 3])
    pick, expected = random.Random(seed), collections.Counter()
    preempts = PREEMPTS | {"reclaimWithinCohort": "Any"}
    queues = (each for name in "ab" for each in b.queue(name, {"cpu": 4}, cohortName="c", preemption=preempts))
    world = World(*queues, sluiceway={"usage": {"enable": True, "flushInterval": "24h"}}, **driver.PATIENT)
    world.now += 16 * DAY + 12 * HOUR  # four hours before February
    sizes = {}
    for step in range(120):
        seconds = pick.choice((0, 1, 3, 40, 1000))
        for name in world.running():
            expected[sizes[name][0]] += sizes[name][1] * seconds
        world.wait(seconds)
        match pick.choice(("submit", "submit", "submit", "finish", "delete", "flush", "restart")):
            case "submit":
                user, size = sizes[f"w{step}"] = pick.choice(("ada", "bob", "cy", "di", "eve")), pick.randint(1, 4)
                workload = b.workload(f"w{step}", pick.choice("ab"), size, priority=pick.randrange(3))
                world.create(b.of_user(user, with_finalizer(workload)))
            case "finish" if world.running():
                world.finish(name := pick.choice(sorted(world.running())))
                world.delete("Workload", name)
            case "delete" if world.running():
                world.delete("Workload", name := pick.choice(sorted(world.running())))
                world.deliver()
                assert vacate(world, name)
            case "flush":
                world.write_usage()
                world.deliver()
                for writer in pick.sample([world.manager, world.new_manager()], 2):
                    world.write_usage(writer)
            case "restart":
                world.restart()
        world.settle()
        assert tallied(world) == +expected
    world.finish(*(name for name, body in world.workloads().items() if not driver.holds(body, "Finished")))
    flush(world)
    assert stored(world) == +expected
