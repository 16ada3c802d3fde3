"""Kueue's reasons of QuotaReserved and Admitted, which programs and dashboards go by."""

import pytest

from sluiceway.core.inputs import job_report
from tests.core import builders, driver, racked
from tests.core.builders import owned, queue, workload
from tests.metrics.reading import nonzero, scrape

PREEMPTS = {"preemption": {"withinClusterQueue": "LowerPriority"}}
TAINTED = builders.flavor("tainted", nodeTaints=[{"key": "a", "effect": "NoSchedule"}])


def reasons(world, name="w"):
    return tuple(driver.condition(world.workload(name), kind)["reason"] for kind in ("Admitted", "QuotaReserved"))


@pytest.mark.parametrize(
    ("objects", "reason"),
    [
        ([*queue("q", {"cpu": 2}), workload("first", "q")], "WaitingForQuota"),
        (queue("q", {"cpu": 1}), "ExceedsMaxQuota"),
        (queue("q", {"gpu": 1}), "NoMatchingFlavor"),
        ([TAINTED, *queue("q", {"tainted": {"cpu": 2}})], "NoMatchingFlavor"),
        ([TAINTED, *queue("q", {"tainted": {"cpu": 2}, "default": {"cpu": 1}})], "ExceedsMaxQuota"),
        ([], "Misconfigured"),
        ([builders.local_queue("q")], "Misconfigured"),
        (queue("q", {"cpu": 2}, namespaceSelector={"matchLabels": {"a": "b"}}), "Misconfigured"),
        (queue("q", {"cpu": 2}, stopPolicy="Hold"), "Suspended"),
        (
            [racked.topology(racked.HOST), racked.flavor(), *queue("q", {"racked": {"cpu": 2}})],
            "TopologyPlacementFailed",
        ),
    ],
)
def test_why_it_has_no_quota(objects, reason):
    world = driver.World(*objects, workload("w", "q", 2))
    assert reasons(world) == ("NoReservation", reason)
    if ("ClusterQueue", "q") in world.objects:
        assert scrape(world)["kueue_unadmitted_workloads"] == {("q", "NoReservation", reason): 1}


def test_a_preemptor_and_its_victim():
    world = driver.World(*queue("q", {"cpu": 1}, **PREEMPTS), owned(workload("victim", "q")))
    world.stubborn.add("victim")
    world.apply(workload("w", "q", priority=1))
    assert reasons(world) == ("NoReservation", "WaitingForPreemptedWorkloads")
    world.let_stop("victim")
    assert (reasons(world), reasons(world, "victim")[1]) == (("Admitted", "QuotaReserved"), "WaitingForQuota")


def checked_world(*more, spec=None, **configuration):
    strategy = {"admissionChecksStrategy": {"admissionChecks": [{"name": "check"}]}}
    world = driver.World(builders.manifest("AdmissionCheck", "check", spec={"controllerName": "a/b"}), **configuration)
    world.set_condition("AdmissionCheck", "check", "Active")
    world.apply(*queue("q", {"cpu": 1}, **strategy, **(spec or {})), *more)
    return world


def test_one_that_waits_for_a_check():
    world = checked_world(workload("w", "q"))
    assert reasons(world) == ("UnsatisfiedAdmissionChecks", "QuotaReserved")
    counted = scrape(world)["kueue_local_queue_unadmitted_workloads"]
    assert counted == {("q", "team", "q", "UnsatisfiedAdmissionChecks", ""): 1}


def test_quota_that_waits_for_a_check_counts_as_its_local_queues_use():
    by_usage = {"admissionScope": {"admissionMode": "UsageBasedAdmissionFairSharing"}}
    sharing = {"usageHalfLifeTime": "10m", "usageSamplingInterval": "1m"}
    world = checked_world(builders.local_queue("idle", "q"), spec=by_usage, admissionFairSharing=sharing)
    world.apply(workload("holds", "q"), workload("next", "q"), workload("w", "idle"))
    world.wait(600)
    used = scrape(world)["kueue_local_queue_admission_fair_sharing_usage"]["q", "team", "q"]
    assert used == pytest.approx(0.5, abs=0.05)
    world.finish("holds")
    assert reasons(world)[1] == "QuotaReserved" != reasons(world, "next")[1]


def test_the_reason_of_an_earlier_release_is_rewritten_once():
    world = driver.World(*queue("q", {"cpu": 1}), workload("w", "q", 2))
    stored = driver.condition(world.workload("w"), "QuotaReserved") | {"reason": "Pending"}
    world.patch("Workload", "w", {"status": {"conditions": [stored]}})
    before = world.writes
    for _ in range(2):
        world.restart()
        world.wait(5)
    assert (reasons(world), world.writes - before) == (("NoReservation", "ExceedsMaxQuota"), 1)


@pytest.mark.parametrize(("quota", "workers"), [(1, 0), (3, 2), (9, 4)])
def test_a_min_count_of_0_starts_the_other_pod_sets(quota, workers):
    pod_sets = [builders.pod_set({"cpu": 1}, name="head"), builders.pod_set({"cpu": 1}, 4, "workers", minCount=0)]
    world = driver.World(*queue("q", {"cpu": quota}), workload("w", "q", podSets=pod_sets))
    assert [assignment["count"] for assignment in racked.assignments(world.workload("w"))] == [1, workers]
    assert nonzero(scrape(world)["kueue_cluster_queue_resource_usage"]) == {("", "q", "default", "cpu"): 1 + workers}


def test_alike_workloads_are_one_scheduling_hash():
    waiting = (workload(f"w{number}", "q", cpus) for number, cpus in enumerate((2, 2, 2, 3)))
    world = driver.World(*queue("q", {"cpu": 3}), workload("first", "q", 3), *waiting)
    assert scrape(world)["kueue_pending_scheduling_hashes"] == {("q", "active"): 0, ("q", "inadmissible"): 2}
    world.edit("ClusterQueue", "q", resourceGroups=builders.resource_groups({"cpu": 99}))
    assert not nonzero(scrape(world)["kueue_pending_scheduling_hashes"])


def test_the_time_of_all_runs_and_of_a_recovery():
    world = driver.World(*queue("q", {"cpu": 1}), owned(workload("w", "q")))
    uid = world.workload("w")["metadata"]["uid"]
    for ready, seconds in ((True, 100), (False, 30), (True, 70)):
        world.manager.report(uid, job_report.JobReport(ready=ready, stopped=False))
        world.settle()
        world.wait(seconds)
    world.edit("Workload", "w", active=False)
    world.wait(1000)
    world.edit("Workload", "w", active=True)
    world.wait(50)
    world.finish("w")
    scraped = scrape(world)
    assert scraped["kueue_workload_recovery_wait_time_seconds_sum"] == {("q", ""): 30}
    assert scraped["kueue_ready_wait_time_seconds_count"] == {("q", ""): 1}
    assert scraped["kueue_execution_time_seconds_sum"] == {("q", ""): 250}
    assert scraped["kueue_local_queue_execution_time_seconds_count"] == {("q", "team", ""): 1}
