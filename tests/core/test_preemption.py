"""Preemption settles, and freed quota goes to whom it was freed for."""

import random

import pytest

from sluiceway.api import quantity
from sluiceway.core.state import observers
from tests.core import builders, driver
from tests.core.builders import queue, workload

RECLAIMS = {"cohortName": "c", "preemption": {"reclaimWithinCohort": "Any"}}
PREEMPTS = {"preemption": {"withinClusterQueue": "LowerPriority"}}


@pytest.mark.parametrize("interruption", ["none", "restart", "edit"])
def test_a_victim_that_stops_early_does_not_take_its_quota_back(interruption):
    world = driver.World(
        *queue("a", {"cpu": 10, "memory": 0}, **RECLAIMS),
        *queue("b", {"cpu": 0, "memory": "10Gi"}, **RECLAIMS),
        **driver.FAIR,
    )
    world.stubborn = {"slow"}
    world.apply(workload("quick", "b", priority=100), workload("slow", "b", priority=100))
    world.apply(workload("big", "a", {"cpu": 10, "memory": "10Gi"}))
    if interruption == "restart":
        world.restart()
    elif interruption == "edit":
        world.edit("ClusterQueue", "b", queueingStrategy="StrictFIFO")
    world.wait(300)
    assert world.running() == set()
    world.let_stop("slow")
    assert world.running() == {"big"}
    assert world.admissions == ["quick", "slow", "big"]
    assert world.evictions == {"quick": 1, "slow": 1}


def test_a_reclaimed_borrower_waits():
    world = driver.World(*queue("q1", {"cpu": 3}, **RECLAIMS), *queue("q2", {"cpu": 5}, **RECLAIMS), **driver.FAIR)
    world.apply(workload("borrower", "q1", 4), workload("small", "q2", 1), workload("more", "q2", 4))
    assert (world.running(), world.evictions) == ({"small", "more"}, {"borrower": 1})
    message = driver.holds(world.workload("borrower"), "Preempted")["message"]
    assert message == (
        "Preempted to make room for workload team/more (priority 0, ClusterQueue q2), "
        "which takes back quota that this queue had borrowed"
    )


@pytest.mark.parametrize("failure", ["refused", "reply lost"])
def test_a_failed_eviction_write_is_retried_and_reported_once(failure):
    world, seen = driver.World(*queue("q", {"cpu": 1}, **PREEMPTS), workload("low", "q")), []

    class Evictions(observers.Observer):
        def workload_changed(self, transition):
            if transition.became("Evicted"):
                seen.append(transition.preemption.reason)

    world.manager.observers.append(Evictions())
    world.create(workload("high", "q", priority=1))
    world.deliver()
    world.decide()
    write = world.begin_write(reasons=False)
    assert write.name == "low"
    if failure == "refused":
        world.manager.refused(world.in_flight.pop(), "denied")
    else:
        world.land(write)
    world.wait(5)
    assert (world.running(), seen) == ({"high"}, ["InClusterQueue"])
    assert world.status("Workload", "low")["schedulingStats"]["evictions"][0]["count"] == 1


@pytest.fixture
def stuck():
    """A preemptor needs 5 of 10 CPUs, of which 2 are free, and its victim does not stop."""
    world = driver.World(*queue("q", {"cpu": 10}, **PREEMPTS), workload("other", "q", 4, priority=9))
    world.stubborn.add("victim")
    world.apply(workload("victim", "q", 4), workload("preemptor", "q", 5, priority=5))
    return world


def test_a_victim_that_never_stops_holds_up_only_those_who_need_its_quota(stuck):
    stuck.apply(workload("needs-it", "q", 2), workload("beside", "q", 1))
    assert stuck.reason("preemptor") == "Waiting for preempted workloads to stop: team/victim"
    assert stuck.running() == {"other", "beside"}
    assert stuck.split("q") == (1, 1)


def test_a_preemptor_takes_other_quota_that_comes_free(stuck):
    stuck.finish("other")
    assert stuck.running() == {"preemptor"}


def test_what_was_held_for_a_deleted_preemptor_is_free_at_once(stuck):
    stuck.apply(workload("needs-it", "q", 2))
    stuck.delete("Workload", "preemptor")
    stuck.settle()
    assert stuck.running() == {"other", "needs-it"}


def test_a_victim_is_spared_if_its_preemptor_goes_before_the_eviction_is_sent():
    world = driver.World(*queue("q", {"cpu": 1}, **PREEMPTS), workload("low", "q"))
    world.create(workload("high", "q", priority=1))
    world.deliver()
    world.decide()
    world.delete("Workload", "high")
    world.settle()
    assert (world.running(), world.evictions) == ({"low"}, {})


@pytest.mark.parametrize(("weight", "share"), [(1, 500), (2, 250), (0, 2**63 - 1)])
def test_the_weighted_share_is_reported(weight, share):
    world = driver.World(*queue("lender", {"cpu": 4}, cohortName="c"), **driver.FAIR)
    world.apply(*queue("q", {"cpu": 0}, cohortName="c", fairSharing={"weight": weight}), workload("w", "q", 2))
    assert world.status("ClusterQueue", "q")["fairSharing"] == {"weightedShare": share}


class TestAdmissionFairSharing:
    @pytest.fixture
    def world(self):
        scope = {"admissionMode": "UsageBasedAdmissionFairSharing"}
        return driver.World(
            builders.cluster_queue("q", {"cpu": 1}, admissionScope=scope),
            *(builders.local_queue(name, "q") for name in ("heavy", "light")),
            builders.local_queue("weightless", "q", fairSharing={"weight": 0}),
            workload("first", "heavy"),
            admissionFairSharing={"usageHalfLifeTime": "10m", "usageSamplingInterval": "1m"},
        )

    def drain(self, world):
        while running := world.running():
            world.finish(*running)
        return world.admissions[1:]

    def test_low_usage_goes_before_priority_and_weight_zero_last(self, world):
        world.apply(workload("w", "weightless", priority=9), workload("h", "heavy", priority=5), workload("l", "light"))
        assert self.drain(world) == ["l", "h", "w"]

    def test_usage_survives_a_restart(self, world):
        world.wait(600)
        consumed = world.status("LocalQueue", "heavy")["fairSharing"]["admissionFairSharingStatus"]["consumedResources"]
        assert 500 < quantity.amount("cpu", consumed["cpu"]) < 550
        world.apply(workload("h", "heavy"), workload("l", "light"))
        world.restart()
        assert self.drain(world) == ["l", "h"]

    def test_the_mode_can_be_edited_while_workloads_wait(self, world):
        world.apply(workload("h", "heavy"), workload("l", "light"))
        world.edit("ClusterQueue", "q", admissionScope=None)
        assert self.drain(world) == ["h", "l"]


def test_a_preemption_is_made_again_after_all_writes_were_refused_for_a_while():
    world = driver.World(*queue("q", {"cpu": 1}, **PREEMPTS), workload("low", "q"))
    world.create(workload("high", "q", priority=1))
    world.deliver()
    world.decide()
    while world.begin_write() or world.begin_write():
        world.manager.refused(world.in_flight.pop(), "denied")
    world.wait(5)
    assert world.running() == {"high"}


@pytest.mark.parametrize(("configuration", "most"), [({}, 30), (driver.FAIR, 60)], ids=["classic", "fair sharing"])
@pytest.mark.parametrize("seed", [0, 7, 27])
def test_a_chain_of_evictions_in_a_crowded_cohort_is_short(seed, configuration, most):
    """Large urgent workloads evict small ones to borrow, and the small ones reclaim from the large ones next door."""
    seeded = random.Random(seed)
    policies = {"cohortName": "c", "preemption": {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}}
    queues = [each for number in range(8) for each in queue(f"q{number}", {"cpu": 20}, **policies)]
    world = driver.World(*queues, **configuration)
    for number in range(240):
        millicores, priority = seeded.choice(((1000, 0), (2000, 1), (5000, 2)))
        requests = {"cpu": f"{millicores + seeded.randrange(1000)}m"}
        world.now += 1
        world.create(workload(f"w{number}", f"q{number % 8}", requests, priority=priority))
    world.settle()
    assert 0 < world.evictions.total() <= most


@pytest.mark.parametrize("sharing", [{}, driver.FAIR], ids=["classic", "fair sharing"])
def test_reclaiming_from_a_queue_that_orders_by_usage_takes_from_its_heaviest_user(sharing):
    by_usage = {"cohortName": "c", "admissionScope": {"admissionMode": "UsageBasedAdmissionFairSharing"}}
    world = driver.World(
        *queue("owner", {"cpu": 4}, **RECLAIMS),
        builders.cluster_queue("shared", {"cpu": 0}, **by_usage),
        builders.local_queue("heavy", "shared"),
        builders.local_queue("light", "shared"),
        admissionFairSharing={"usageHalfLifeTime": "10m", "usageSamplingInterval": "1m"},
        **sharing,
    )
    world.apply(*(workload(f"heavy{number}", "heavy", priority=5) for number in range(3)))
    world.wait(300)
    world.apply(workload("light", "light"), workload("reclaims", "owner"))
    assert world.evictions == {"heavy2": 1}


@pytest.mark.parametrize("sharing", [{}, driver.FAIR], ids=["classic", "fair sharing"])
@pytest.mark.parametrize(("memory", "preempts"), [(1, True), (2, False)])
def test_one_that_may_not_borrow_may_not_borrow_what_is_uncontested_either(sharing, memory, preempts):
    world = driver.World(
        *queue("own", {"cpu": 2, "memory": 1}, cohortName="c", **PREEMPTS),
        *queue("lender", {"cpu": 0, "memory": 9}, cohortName="c"),
        **sharing,
    )
    world.apply(workload("low", "own", 2))
    world.create(workload("high", "own", {"cpu": 2, "memory": memory}, priority=1))
    world.deliver()
    guard = world.manager.forest.queues["own"].tree.loop_guard
    for preemptor, victim in ("ab", "ba", "ca"):
        guard.note(preemptor, victim, across_queues=True)
    assert guard.borrows_in_vain()
    world.settle()
    assert world.running() == ({"high"} if preempts else {"low"})


@pytest.mark.parametrize("size", [{}, {"count": 99, "minCount": 1}], ids=["whole", "in part"])
def test_one_that_cannot_preempt_after_all_borrows_in_the_flavor_that_it_passed_over(size):
    """In `second`, it could have a GPU back only by a reclaim, for which it may not borrow the CPU."""
    fungibility = {"whenCanBorrow": "TryNextFlavor", "whenCanPreempt": "MayStopSearch"}
    preemption = {"reclaimWithinCohort": "Any", "borrowWithinCohort": {"policy": "LowerPriority"}}
    own = {"first": {"cpu": 0, "gpu": 0}, "second": {"cpu": 0, "gpu": 1}}
    world = driver.World(
        builders.flavor("first"),
        builders.flavor("second"),
        builders.cohort("c", {"first": {"cpu": 9, "gpu": 9}, "second": {"cpu": 9, "gpu": 0}}),
        *builders.queue("q", own, cohortName="c", preemption=preemption, flavorFungibility=fungibility),
        *builders.queue("other", {"second": {"gpu": 0}}, cohortName="c"),
        builders.workload("loan", "other", {"gpu": 1}, priority=5),
    )
    world.apply(builders.workload("mine", "q", podSets=[builders.pod_set({"cpu": 1, "gpu": 1}) | size]))
    assert world.running() == {"loan", "mine"}
