"""What the core does for Pods that outlive their job, or are larger than their template."""

import pytest

from sluiceway.api import names
from sluiceway.core.inputs import job_report
from tests.core import driver
from tests.core.builders import owned, policy, queue, workload
from tests.insight import scenes


def edit_metadata(world, name, **fields):
    world.patch("Workload", name, {"metadata": fields})
    world.settle()


def see_pods(world, requests):
    edit_metadata(world, "w", annotations={names.POD_REQUESTS: requests})


def report(world, **fields):
    world.manager.report(world.workload("w")["metadata"]["uid"], job_report.JobReport(**fields))
    world.settle()


def two_pods_running(quotas):
    world = driver.World(
        *queue("q", quotas), owned(workload("w", "q", 1, count=2)), featureGates={"DisableWaitForPodsReady": True}
    )
    world.stubborn.add("w")
    return world


def test_larger_pods_are_charged_and_run_on_while_there_is_room():
    world = two_pods_running({"cpu": 4})
    see_pods(world, '{"main": {"cpu": "1500m"}}')
    world.restart()
    world.apply(workload("big", "q", 2), workload("small", "q", 1))
    assert (world.running(), world.evictions) == ({"w", "small"}, {})


def test_larger_pods_that_do_not_fit_are_evicted_and_queue_again_at_their_real_size():
    world = two_pods_running({"cpu": 4})
    world.apply(workload("other", "q", 2))
    see_pods(world, '{"main": {"cpu": "1500m"}}')
    assert driver.holds(world.workload("w"), "Evicted")["reason"] == "PodsOutgrewQuota"
    assert driver.holds(world.workload("w"), "QuotaReserved")
    world.let_stop("w")
    assert world.running() == {"other"}
    world.finish("other")
    assert world.status("Workload", "w")["admission"]["podSetAssignments"][0]["resourceUsage"] == {"cpu": "3"}
    assert world.running() == {"w"}


def test_a_resource_that_the_admission_has_no_flavor_for_needs_another_admission():
    world = two_pods_running({"cpu": 4, "memory": "4Gi"})
    see_pods(world, '{"main": {"memory": "1Gi"}}')
    world.let_stop("w")
    assert world.status("Workload", "w")["admission"]["podSetAssignments"][0]["resourceUsage"]["memory"] == "2Gi"
    assert world.admissions == ["w", "w"]


def test_a_job_that_has_run_for_long_is_charged_and_not_evicted():
    world = two_pods_running({"cpu": 3})
    world.wait(600)
    see_pods(world, '{"main": {"cpu": "8"}}')
    world.apply(workload("next", "q", 1))
    assert world.running() == {"w"}


def test_a_job_that_has_run_for_long_is_evicted_once_its_larger_pods_have_waited_five_minutes_for_room():
    world = two_pods_running({"cpu": 3})
    world.wait(600)
    see_pods(world, '{"main": {"cpu": "2"}}')
    report(world, larger_pods_wait_since=world.now)
    world.wait(299)
    assert not driver.holds(world.workload("w"), "Evicted")
    world.wait(2)
    assert driver.holds(world.workload("w"), "Evicted")["reason"] == "PodsOutgrewQuota"


def test_a_job_whose_larger_pods_had_room_is_not_evicted_for_the_growth_of_another():
    world = two_pods_running({"cpu": 4})
    world.apply(owned(workload("other", "q", 1)))
    world.stubborn.add("other")
    see_pods(world, '{"main": {"cpu": "1500m"}}')
    report(world, larger_pods_started=True)
    edit_metadata(world, "other", annotations={names.POD_REQUESTS: '{"main": {"cpu": "2"}}'})
    report(world, larger_pods_started=True, ready=True)
    assert [name for name in ("w", "other") if driver.holds(world.workload(name), "Evicted")] == ["other"]


@pytest.mark.parametrize(("limit", "evicted"), [(3, False), (2, True)])
def test_larger_pods_are_held_to_the_limits_of_a_queue_policy(limit, evicted):
    world = two_pods_running({"cpu": 100})
    world.apply(policy("q", limits={"perLocalQueue": {"resources": {"cpu": limit}}}))
    see_pods(world, '{"main": {"cpu": "1500m"}}')
    assert bool(driver.holds(world.workload("w"), "Evicted")) == evicted


@pytest.mark.parametrize("garbage", ["", "[]", "{", '{"main": {"cpu": "many"}}', '{"main": {"cpu": "-1"}}'])
def test_an_unreadable_note_of_larger_pods_changes_nothing(garbage):
    world = two_pods_running({"cpu": 3})
    see_pods(world, garbage)
    world.apply(workload("fits", "q", 1), workload("does-not", "q", 1))
    assert world.running() == {"w", "fits"}


@pytest.mark.parametrize("then", ["nothing", "deleted", "deactivated"])
def test_an_orphan_holds_its_quota_until_its_pods_are_reported_gone(then):
    world = two_pods_running({"cpu": 2})
    edit_metadata(
        world, "w", labels={names.JOB_UID: "job-w"}, finalizers=[names.IN_USE_FINALIZER], ownerReferences=None
    )
    if then == "deleted":
        world.delete("Workload", "w")
    world.edit("Workload", "w", active=then != "deactivated")
    world.apply(workload("next", "q", 1))
    assert "next" not in world.running()
    world.manager.report(world.workload("w")["metadata"]["uid"], job_report.JobReport(finished=("OwnerNotFound", "")))
    world.settle()
    assert world.running() == {"next"}


@pytest.mark.parametrize(
    ("patch", "why"),
    [
        (
            {"metadata": {"deletionTimestamp": "2030-01-01T00:00:00Z", "finalizers": [names.IN_USE_FINALIZER]}},
            "deleted",
        ),
        ({"metadata": {"ownerReferences": None, "labels": {names.JOB_UID: "job-w"}}}, "deleted"),
        ({"metadata": {"annotations": {names.JOB_ENDED: "true"}}}, "its job has ended"),
        ({"spec": {"active": False}}, "evicted"),
    ],
)
def test_explain_says_whose_pods_a_workload_waits_for(patch, why):
    world = two_pods_running({"cpu": 2})
    world.patch("Workload", "w", patch)
    world.apply(workload("it", "q"))
    explained = scenes.explain(world, "it")
    when = "" if why == "its job has ended" else " That will be within 30s."
    assert explained.notes == [f"Quota that it needs is held until the Pods of team/w ({why}) have stopped.{when}"]
    assert scenes.explain(world, "w").workload.state == "Stopping"


@pytest.mark.parametrize(
    "metadata",
    [
        {"deletionTimestamp": "2030-01-01T00:00:00Z", "finalizers": [names.IN_USE_FINALIZER]},
        {"ownerReferences": None, "labels": {names.JOB_UID: "job-over"}},
        {"annotations": {names.JOB_ENDED: "true"}},
    ],
)
def test_a_preemptor_takes_the_quota_of_a_job_that_is_over_before_that_of_a_running_one(metadata):
    world = driver.World(*queue("q", {"cpu": 3}, preemption={"withinClusterQueue": "LowerPriority"}))
    world.apply(owned(workload("over", "q", priority=5)), *(owned(workload(name, "q")) for name in ("runs", "newest")))
    world.apply(workload("first", "q", priority=9))  # the victims are ranked from here on
    world.stubborn.add("over")
    edit_metadata(world, "over", **metadata)
    world.apply(workload("second", "q", priority=9))
    assert set(world.evictions) == {"newest", "over"}
