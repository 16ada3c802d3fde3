"""The slices of an elastic job, as the queue manager sees them."""

import pytest

from sluiceway.api import names
from sluiceway.core import view
from tests.core import builders, driver

PREEMPTS = {"preemption": {"withinClusterQueue": "LowerPriority"}}


def piece(name, count, replaces=None, *, in_part=False, **spec):
    marks = {names.ELASTIC_JOB: "true", names.PARTIAL_GROWTH: "true" if in_part else None}
    marks[names.SLICE_REPLACEMENT_FOR] = replaces and f"{builders.NAMESPACE}/{replaces}"
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "elastic", "uid": "elastic", "controller": True}
    return driver.merged(
        builders.workload(name, "q", count=count, **spec),
        {"metadata": {"annotations": marks, "ownerReferences": [owner]}},
    )


def granted(world, name):
    (only,) = world.status("Workload", name)["admission"]["podSetAssignments"]
    return only["count"], only["resourceUsage"]["cpu"], only["flavors"]["cpu"]


def cpus(manager):
    return sum(manager.forest.queues["q"].totals.reserved_usage.values()) // 1000


def test_only_the_growth_must_fit_and_the_admission_has_the_whole_job():
    world = driver.World(*builders.queue("q", {"cpu": 5}), piece("old", 3), piece("new", 5, "old"))
    assert world.running() == {"new"}
    assert granted(world, "new") == (5, "5", "default")
    assert driver.holds(world.workload("old"), "Finished")["reason"] == "WorkloadSliceReplaced"
    assert cpus(world.manager) == 5


@pytest.mark.parametrize("order", [list, reversed])
def test_between_the_two_writes_a_new_leader_charges_the_job_once(order):
    world = driver.World(*builders.queue("q", {"cpu": 5}), piece("old", 3))
    world.create(piece("new", 5, "old"))
    world.deliver()
    world.decide()
    world.land(world.begin_write())
    assert world.running() == {"old", "new"}
    world.objects = dict(order(world.objects.items()))
    world.restart()
    assert cpus(world.manager) == 5
    world.apply(builders.workload("other", "q"))
    assert (world.running(), cpus(world.manager)) == ({"new"}, 5)


def test_growth_waits_for_the_flavor_that_the_job_runs_on():
    world = driver.World(builders.flavor("spare"), *builders.queue("q", {"default": {"cpu": 4}, "spare": {"cpu": 9}}))
    world.apply(piece("old", 2), builders.workload("other", "q", 2), piece("new", 3, "old"))
    assert world.running() == {"old", "other"}
    assert world.reason("new").endswith("cpu in flavor default")
    world.finish("other")
    assert granted(world, "new") == (3, "3", "default")


def test_a_size_that_the_queue_could_never_hold_says_so():
    world = driver.World(*builders.queue("q", {"cpu": 4}), piece("old", 3), piece("new", 5, "old"))
    assert "it needs 5 cpu in flavor default, which allows at most 4" in world.reason("new")


def test_a_job_that_opts_in_takes_the_part_of_its_growth_that_fits():
    world = driver.World(*builders.queue("q", {"cpu": 5}), piece("old", 2), piece("new", 9, "old", in_part=True))
    assert granted(world, "new") == (5, "5", "default")
    world.apply(piece("newer", 9, "new", in_part=True))
    assert world.running() == {"new"}
    world.edit("ClusterQueue", "q", resourceGroups=builders.resource_groups({"cpu": 7}))
    assert (granted(world, "newer"), cpus(world.manager)) == ((7, "7", "default"), 7)


def test_growth_preempts_others_but_never_its_own_job():
    world = driver.World(*builders.queue("q", {"cpu": 4}, **PREEMPTS), builders.workload("other", "q", 2, priority=1))
    world.apply(piece("old", 2), piece("new", 4, "old", priority=2))
    assert (world.running(), dict(world.evictions)) == ({"new"}, {"other": 1})


def test_an_evicted_job_does_not_grow_and_keeps_its_quota_until_it_has_stopped():
    world = driver.World(*builders.queue("q", {"cpu": 5}, **PREEMPTS), piece("old", 3))
    world.stubborn.add("old")
    world.edit("Workload", "old", active=False)
    world.apply(piece("new", 4, "old"))
    assert (world.running(), cpus(world.manager)) == (set(), 3)


def test_the_old_slice_stays_until_the_new_has_passed_its_checks():
    check = builders.manifest("AdmissionCheck", "check", spec={"controllerName": "example.com/check"})
    world = driver.World(
        check, *builders.queue("q", {"cpu": 5}, admissionChecksStrategy={"admissionChecks": [{"name": "check"}]})
    )
    world.set_condition("AdmissionCheck", "check", "Active")

    def answer(name, state):
        (asked,) = world.status("Workload", name)["admissionChecks"]
        world.patch("Workload", name, {"status": {"admissionChecks": [asked | {"state": state}]}})
        world.settle()

    world.apply(piece("old", 3))
    answer("old", "Ready")
    world.apply(piece("new", 5, "old"))
    assert (world.running(), cpus(world.manager)) == ({"old"}, 5)
    answer("new", "Rejected")
    assert (world.running(), cpus(world.manager)) == ({"old"}, 3)


def test_growing_neither_restarts_the_clocks_nor_counts_as_a_second_workload():
    policy = builders.policy("q", limits={"queue": {"runningWorkloads": 1}}, runTime={"minSeconds": 100})
    world = driver.World(
        *builders.queue("q", {"cpu": 4}, **PREEMPTS), policy, piece("old", 2, maximumExecutionTimeSeconds=200)
    )
    started, queue = world.now, world.manager.forest.queues["q"]
    world.wait(80)
    world.apply(piece("new", 4, "old", maximumExecutionTimeSeconds=200))
    grown = world.manager.named(builders.NAMESPACE, "new")
    assert view.safe_until(queue, grown) == started + 100
    world.wait(115)
    assert world.running() == {"new"}
    world.wait(5)
    assert world.running() == set()


def test_the_running_pods_keep_their_price():
    world = driver.World(*builders.queue("q", {"cpu": 4}), piece("old", 2), piece("new", 4, "old", requests=3))
    assert granted(world, "new") == (4, "4", "default")


@pytest.mark.parametrize(
    ("quotas", "chosen"), [((0, 8), "spare"), ((3, 8), "spare"), ((4, 8), "default"), ((0, 0), "default")]
)
def test_a_pod_set_that_starts_empty_takes_a_flavor_that_could_hold_a_pod(quotas, chosen):
    by_flavor = {flavor: {"cpu": quota} for flavor, quota in zip(("default", "spare"), quotas, strict=True)}
    world = driver.World(builders.flavor("spare"), *builders.queue("q", by_flavor))
    world.apply(piece("old", 0, podSets=[builders.pod_set({"cpu": 4}, 0)]))
    assert granted(world, "old") == (0, "0", chosen)
    world.apply(piece("new", 1, "old", podSets=[builders.pod_set({"cpu": 4}, 1)]))
    assert world.running() == ({"new"} if any(quotas) else {"old"})
