"""Reservations and backfill. The property tests at the end replay seeded streams in virtual time."""

import math
import random

import msgspec
import pytest

from sluiceway.api import config, records
from sluiceway.core import view
from sluiceway.simulation import engine
from tests.core import builders as b
from tests.core import racked
from tests.core.driver import FAIR, USAGE, World

AT_ONCE = {"reserveAfterSeconds": 0}
PREEMPTS = {"withinClusterQueue": "LowerPriority"}


def job(name, size, seconds=None, queue="q", **spec):
    limit = {"maximumExecutionTimeSeconds": seconds} if seconds else {}
    return b.owned(b.workload(name, queue, size, **limit, **spec))


def blocked(backfill=AT_ONCE, policy=None, **spec):
    """6 of 10 CPUs are busy for 1000 s, and `big` waits for 8."""
    queue = b.queue("q", {"cpu": 10}, **spec)
    return World(*queue, b.policy("q", backfill=backfill, **policy or {}), job("old", 6, 1000), job("big", 8, 500))


def reserved(world, queue="q"):
    """Seconds from now, by workload."""
    tree = world.manager.forest.queues[queue].tree
    return {each.workload.record.name: each.start - world.now for each in view.reservations(tree)}


@pytest.mark.parametrize("strategy", ["BestEffortFIFO", "StrictFIFO"])
@pytest.mark.parametrize(
    ("size", "seconds", "starts"),
    [(4, 998, True), (4, 999, False), (2, 5000, True), (3, 5000, False), (2, None, True), (3, None, False)],
)
def test_another_starts_if_it_ends_in_time_or_fits_beside(strategy, size, seconds, starts):
    world = blocked(queueingStrategy=strategy)
    world.apply(job("small", size, seconds))
    assert ("small" in world.running()) == starts
    assert reserved(world) == {"big": 998}
    assert starts or "reserved for an earlier workload" in world.reason("small")
    world.wait(998)
    assert "big" in world.running()


def test_the_leftover_is_given_out_only_once():
    world = blocked()
    world.create(job("one", 2, 5000), job("two", 2, 6000))
    world.settle()
    assert world.running() == {"old", "one"}


def test_nothing_is_reserved_until_it_has_waited_long_enough():
    world = blocked({"reserveAfterSeconds": 60})
    world.apply(job("early", 3, 5000))
    assert "early" in world.running() and not reserved(world)
    world.wait(59)
    assert reserved(world) == {"big": 5000 - 59}


def test_a_strict_queue_reserves_at_once():
    assert reserved(blocked({"reserveAfterSeconds": 60}, queueingStrategy="StrictFIFO")) == {"big": 999}


def test_an_early_finish_brings_the_start_forward_and_the_next_in_line_reserves():
    world = blocked()
    world.apply(job("next", 9, 100), job("small", 2, 5000), job("late", 2, 5000))
    world.finish("old")
    assert world.running() == {"big", "small"} and list(reserved(world)) == ["next"]


def test_other_flavors_and_resources_stay_open():
    quotas = {"a": {"cpu": 10, "gpu": 4}, "b": {"cpu": 10, "gpu": 0}}
    world = World(b.flavor("a"), b.flavor("b"), *b.queue("q", quotas), b.policy("q", backfill=AT_ONCE))
    world.apply(job("old", {"cpu": 1, "gpu": 1}, 1000), job("big", {"cpu": 8, "gpu": 4}))
    world.apply(job("gpu", {"gpu": 1}), job("beside", 2), job("elsewhere", 5))
    assert world.running() == {"old", "beside", "elsewhere"}
    assert world.status("Workload", "elsewhere")["admission"]["podSetAssignments"][0]["flavors"] == {"cpu": "b"}


def test_one_that_can_never_fit_reserves_nothing_and_the_next_does():
    world = World(*b.queue("q", {"cpu": 10}), b.policy("q", backfill=AT_ONCE), job("old", 6, 1000), job("huge", 11))
    assert not reserved(world)
    world.apply(job("big", 8))
    assert list(reserved(world)) == ["big"]


@pytest.mark.parametrize(("declared", "limit"), [(None, 100), (200, 200), (900, 300)])
def test_the_default_and_the_cap_are_enforced(declared, limit):
    world = World(*b.queue("q", {"cpu": 1}), b.policy("q", runTime={"defaultSeconds": 100, "maxSeconds": 300}))
    world.apply(job("w", 1, declared))
    world.wait(limit - 1)
    assert world.running() == {"w"}
    world.wait(1)
    assert not world.running() and world.workload("w")["spec"]["active"] is False


def test_the_cap_lets_a_workload_backfill_that_declares_more():
    world = World(*b.queue("q", {"cpu": 10}), b.policy("q", backfill=AT_ONCE, runTime={"defaultSeconds": 100}))
    world.apply(job("old", 6, 1000), job("big", 8), job("small", 4))
    assert world.running() == {"old", "small"}


def test_while_the_last_one_is_stopping_nothing_slips_in():
    world = blocked()
    world.stubborn.add("old")
    world.wait(1000)
    world.apply(job("small", 4, 5))
    assert not world.running()
    world.let_stop("old")
    assert world.running() == {"big"}


def test_behind_unlimited_work_only_the_leftover_is_used_and_it_never_delays():
    world = World(*b.queue("q", {"cpu": 10}), b.policy("q", backfill=AT_ONCE), job("old", 5), job("big", 6))
    world.apply(job("short", 5, 1), job("beside", 4), job("more", 1), job("brief", 1, 5))
    assert reserved(world) == {"big": math.inf} and world.running() == {"old", "beside"}
    world.finish("old")
    assert "big" in world.running()


def test_admission_checks_make_the_end_unknown():
    world = World(b.manifest("AdmissionCheck", "check", spec={"controllerName": "c"}))
    world.set_condition("AdmissionCheck", "check", "Active")
    world.apply(*b.queue("q", {"cpu": 10}, admissionChecksStrategy={"admissionChecks": [{"name": "check"}]}))
    world.apply(b.policy("q", backfill=AT_ONCE), job("old", 6, 1000), job("big", 8), job("short", 4, 5), job("by", 2))
    assert world.admissions == ["old", "by"]


# Borrowing


def cohort(big, **spec):
    """`q` has 10 CPUs, of which 6 are busy for 1000 s. Its neighbour `n` has 4."""
    queues = *b.queue("q", {"cpu": 10}, cohortName="c"), *b.queue("n", {"cpu": 4}, cohortName="c", **spec)
    return World(*queues, b.policy("q", backfill=AT_ONCE), job("old", 6, 1000), job("big", big, 500))


@pytest.mark.parametrize(("size", "seconds", "starts"), [(4, None, True), (6, None, False), (6, 900, True)])
def test_a_neighbour_is_bound_only_as_far_as_it_borrows(size, seconds, starts):
    world = cohort(big=10)
    world.apply(job("other", size, seconds, "n"))
    assert ("other" in world.running()) == starts and reserved(world) == {"big": 998}


def test_a_reservation_that_borrows_yields_to_the_lender():
    world = cohort(big=12)
    world.apply(job("owner", 4, 3000, "n"))
    assert "owner" in world.running() and reserved(world) == {"big": 3000}


def test_two_reservations_in_a_cohort_do_not_block_each_other():
    world = cohort(big=12)
    world.apply(b.policy("n", backfill=AT_ONCE), job("rival", 12, 500, "n"))
    world.wait(2000)
    assert world.admissions == ["old", "big", "rival"]


# Preemption


def test_a_higher_priority_goes_first_and_takes_the_reservation():
    world = blocked()
    world.apply(job("urgent", 4, 5000, priority=1))
    assert "urgent" in world.running() and reserved(world) == {"big": 5000}
    world.apply(job("next", 6, 10, priority=1))
    assert list(reserved(world)) == ["next"]


def test_those_held_back_may_go_when_a_newcomer_takes_the_reservation():
    world = blocked()
    world.apply(job("small", 4, 5000), job("urgent", 5, 10, priority=1))
    assert world.running() == {"old", "small"}


def test_one_that_can_preempt_does_so_and_does_not_wait():
    world = World(*b.queue("q", {"cpu": 10}, preemption=PREEMPTS), b.policy("q", backfill=AT_ONCE))
    world.apply(job("old", 6, 1000), job("big", 8, 500, priority=1))
    assert world.running() == {"big"}


def test_one_behind_may_not_preempt_its_way_into_the_reservation():
    world = World(*b.queue("q", {"cpu": 10}, preemption=PREEMPTS), b.policy("q", backfill=AT_ONCE))
    world.apply(job("old", 6, 1000, priority=2), job("low", 4, 500), job("big", 8, 500, priority=2))
    world.apply(job("long", 4, 5000, priority=1))
    assert world.running() == {"old", "low"}
    world.apply(job("short", 4, 100, priority=1))
    assert world.running() == {"old", "short"}


def test_preempting_one_that_was_just_backfilled_makes_no_room_beside_the_reservation():
    world = World(*b.queue("q", {"cpu": 10}, preemption=PREEMPTS), b.policy("q", backfill=AT_ONCE))
    world.apply(job("old", 6, 1000, priority=2), job("big", 8, 500, priority=2), job("short", 4, 100))
    world.apply(job("long", 4, 5000, priority=1))
    assert world.running() == {"old", "short"}


def test_a_neighbour_still_preempts_within_its_own_quota():
    world = cohort(big=10, preemption=PREEMPTS)
    world.apply(job("low", 4, None, "n"), job("filler", 4, 100), job("high", 4, None, "n", priority=1))
    assert world.running() == {"old", "filler", "high"}


# Edits and restarts


def test_a_policy_can_be_added_changed_and_removed_while_workloads_wait():
    world = World(*b.queue("q", {"cpu": 10}), job("old", 6, 1000), job("big", 8, 500))
    world.apply(b.policy("q", backfill=AT_ONCE), job("a", 3, 5000), job("b", 4, 5000))
    assert world.running() == {"old"}
    world.edit("QueuePolicy", "q", backfill={"reserveAfterSeconds": 100})
    assert world.running() == {"old", "a"}
    world.wait(100)
    world.finish("a")
    assert world.running() == {"old"}
    world.delete("QueuePolicy", "q")
    world.settle()
    assert world.running() == {"old", "b"}


@pytest.mark.parametrize(
    "disturb", [World.restart, lambda world: world.edit("ClusterQueue", "n", queueingStrategy="StrictFIFO")]
)
def test_a_restart_or_an_edit_lets_nobody_slip_past(disturb):
    world = cohort(big=10)
    world.apply(job("own", 5, 5000), job("borrower", 6, 5000, "n"))
    before = reserved(world)
    disturb(world)
    world.settle()
    assert world.running() == {"old"} and reserved(world) == before


def test_deleting_the_reserved_workload_frees_the_others():
    world = blocked()
    world.apply(job("small", 4, 5000))
    world.delete("Workload", "big")
    world.settle()
    assert world.running() == {"old", "small"}


# With other rules


def test_another_queue_may_take_reserved_nodes_within_its_own_quota_if_there_are_no_others():
    quota = {"racked": {"gpu": 16}}
    world = racked.cluster(*racked.nodes("a1 a2 b1 b2"), quotas=quota, cohortName="c")
    world.apply(*b.queue("n", quota, cohortName="c"), b.policy("q", backfill=AT_ONCE))
    world.apply(racked.job("notebook", 1, 1), racked.job("huge", 4, 8), racked.job("mine", 2, 8, queue="n"))
    world.apply(racked.job("borrower", 1, 1, queue="n"), racked.job("behind", 1, 1))
    assert world.running() == {"notebook", "mine"}


def test_another_queue_leaves_reserved_nodes_alone_while_there_are_others():
    quota = {"racked": {"gpu": 24}}
    world = racked.cluster(*racked.nodes("a1 a2 b1"), quotas=quota, cohortName="c")
    world.apply(*b.queue("n", quota, cohortName="c"), b.policy("q", backfill=AT_ONCE))
    world.apply(racked.job("old", 1, 1, on="a1"), racked.job("rack", 2, 8, required="rack"))
    world.apply(racked.job("mine", 1, 1, queue="n"))
    assert racked.where(world, "mine") == {"b1": 1}


def behind_anns_notebook(**policy):
    queues = *b.queue("q", {"cpu": 10}), b.local_queue("other", "q")
    world = World(*queues, b.policy("q", backfill=AT_ONCE, **policy), **USAGE)
    world.apply(b.of_user("ann", job("notebook", 1)))
    return world


@pytest.mark.parametrize(("when_spent", "declared"), [("Wait", None), ("UseIdleQuota", None), ("Wait", 180)])
def test_a_reservation_ends_when_its_owner_has_too_little_budget(when_spent, declared):
    world = behind_anns_notebook(budgets=[b.budget(1, scope="User", whenSpent=when_spent)])
    world.apply(b.of_user("ann", job("huge", 10, declared)), b.of_user("bob", job("small", 1)))
    world.wait(3600 - 10 * (declared or 0) - 3)
    assert world.running() == {"notebook"}
    world.wait(2)
    assert world.running() == {"notebook", "small"}


@pytest.mark.parametrize("scope", ["perUser", "perLocalQueue"])
def test_a_reservation_keeps_no_quota_once_its_owner_is_at_a_limit(scope):
    world = behind_anns_notebook(limits={scope: {"runningWorkloads": 2}})
    world.apply(b.of_user("ann", job("huge", 10)), b.of_user("bob", job("small", 1, queue="other")))
    assert world.running() == {"notebook"}
    world.apply(b.of_user("ann", job("urgent", 1, priority=1)))
    assert world.running() == {"notebook", "urgent", "small"}


@pytest.mark.parametrize("more", [{"backfill": AT_ONCE}, {"aging": {"toPriority": 10, "seconds": 1000}}])
def test_a_light_user_is_next_whatever_the_heavy_one_has_waited(more):
    world = World(*b.queue("q", {"cpu": 4}), b.policy("q", fairShare={"users": True}, **more), **USAGE)
    world.apply(*(b.of_user("heavy", job(f"sweep{number}", 2, 9000)) for number in range(6)))
    world.wait(2000)
    world.apply(b.of_user("light", job("light", 2, 9000)))
    assert list(reserved(world)) == ["light"] * ("backfill" in more)
    world.finish("sweep0")
    assert world.running() == {"sweep1", "light"}


def test_under_fair_sharing_a_reservation_binds_only_queues_that_have_no_smaller_share():
    queues = (part for name in ("q", "light") for part in b.queue(name, {"cpu": 0}, cohortName="c"))
    world = World(b.cohort("c", {"cpu": 10}), *queues, b.policy("q", backfill=AT_ONCE), **FAIR)
    world.apply(job("old", 3), job("big", 10), job("first", 3, queue="light"), job("second", 1, queue="light"))
    assert world.running() == {"old", "first"}


# Properties


def stream(rng, policy, seconds=900, priorities=1, **spec):
    """Ten large jobs early on, in a stream of small ones that never lets up."""
    flavors = rng.choice([["default"], ["default", "spare"]])
    quotas = {flavor: {"cpu": 12, "gpu": 4} for flavor in flavors}
    manifests = [*map(b.flavor, flavors), b.cluster_queue("q", quotas, cohortName="c", **spec)]
    manifests.append(b.policy("q", **policy))
    manifests += [b.local_queue("one", "q"), b.local_queue("two", "q")]
    # With no quota of its own, the neighbour always borrows.
    manifests += b.queue("neighbour", {flavor: {"cpu": 0, "gpu": 0} for flavor in flavors}, cohortName="c")
    world = engine.Engine(config.Configuration(), manifests, 0)
    jobs = []
    for second in range(0, seconds, 3):
        large = 30 <= second < 60
        requests = {"cpu": rng.randint(7, 10) if large else rng.randint(1, 3), "gpu": rng.randint(0, 4 if large else 1)}
        limit, queue = rng.randint(20, 60), rng.choice(["one", "two"] if large else ["one", "two", "neighbour"])
        body = b.workload(
            f"{'large' if large else 'small'}-{second}", queue, requests, priority=rng.randrange(priorities)
        )
        body["spec"]["maximumExecutionTimeSeconds"] = limit
        record = msgspec.structs.replace(records.workload(body), uid=f"{second:04}", version=1, created=second)
        jobs.append(engine.Job(record, rng.choice([math.inf, rng.randint(5, limit)])))
    return world, jobs


def random_policy(rng):
    limit = {"runningWorkloads": rng.randint(3, 6), "resources": {"cpu": rng.randint(10, 14)}}
    limits = rng.choice([{}, {}, {"queue": limit}, {"perLocalQueue": limit}])
    return {"backfill": {"reserveAfterSeconds": rng.choice([0, 20])}, "limits": limits}


def starved(jobs):
    """The large jobs that did not start while small ones still came."""
    end = jobs[-1].record.created
    return [job for job in jobs if "large" in job.record.name and not (job.runs and job.runs[0].start < end)]


@pytest.mark.parametrize("seed", range(12))
def test_no_reserved_start_is_delayed_and_nothing_starves(seed):
    rng = random.Random(seed)
    world, jobs = stream(rng, random_policy(rng))
    promised, passed = {}, 0
    for now in world.run(jobs):
        for reservation in view.reservations(world.manager.forest.queues["q"].tree)[:1]:
            if not reservation.usage:
                continue  # it keeps only room under a limit, and promises no start
            job = world.jobs[reservation.workload.uid]
            promised[job] = min(reservation.start, promised.get(job, math.inf))
            passed += any(other.runs and other.runs[0].start == now for other in jobs[jobs.index(job) + 1 :])
        if now > jobs[-1].record.created or (now > 300 and not starved(jobs)):
            break
    late = [job for job, start in promised.items() if (job.runs[0].start if job.runs else world.now) > start]
    assert not late and not starved(jobs)
    assert len(promised) >= 8 and passed, "the stream must exercise both reserving and backfilling"


def test_without_a_policy_the_same_stream_starves_large_jobs():
    world, jobs = stream(random.Random(1), {})
    for _ in world.run(jobs):
        pass
    assert starved(jobs)


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize(
    ("waited", "priority", "strategy", "first"),
    [
        (0, 0, "BestEffortFIFO", "small"),
        (60, 0, "BestEffortFIFO", "large"),
        (0, 1, "BestEffortFIFO", "large"),
        (0, 0, "StrictFIFO", "large"),
    ],
)
def test_the_smaller_goes_first_until_the_larger_has_waited_long_enough(waited, priority, strategy, first, restarts):
    rules = b.policy("q", backfill={"reserveAfterSeconds": 60, "smallestFirst": True})
    world = World(*b.queue("q", {"cpu": 8}, queueingStrategy=strategy), rules, b.workload("old", "q", 8))
    world.apply(b.workload("large", "q", 8, priority=priority), b.workload("small", "q", 2))
    if restarts:
        world.restart()
    world.wait(waited)
    world.finish("old")
    assert world.running() == {first}
