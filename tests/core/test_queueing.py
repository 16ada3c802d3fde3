"""Strategies, wake-ups and reasons in one queue."""

import pytest

from sluiceway.api import times
from sluiceway.core.inputs import job_report
from sluiceway.core.scheduler import nominations
from tests.core import builders, driver
from tests.core.builders import queue, workload


def test_a_switch_of_strategy_governs_the_next_decision():
    world = driver.World(*queue("q", {"cpu": 4}), workload("first", "q", 3), workload("big", "q", 4))
    assert world.split("q") == (0, 1)
    world.patch("ClusterQueue", "q", {"spec": {"queueingStrategy": "StrictFIFO"}})
    world.apply(workload("small", "q", 1))
    assert (world.running(), world.split("q")) == ({"first"}, (2, 0))
    assert world.reason("small").startswith("Behind a blocked workload")
    world.edit("ClusterQueue", "q", queueingStrategy="BestEffortFIFO")
    assert (world.running(), world.split("q")) == ({"first", "small"}, (0, 1))


def test_reasons_tell_waiting_from_never():
    world = driver.World(*queue("q", {"cpu": 4}, queueingStrategy="StrictFIFO"))
    world.apply(*(workload(name, "q", cpu) for name, cpu in {"a": 3, "head": 2, "next": 1, "huge": 5}.items()))
    assert world.reason("head") == "ClusterQueue q has too little unused quota: cpu in flavor default"
    assert world.reason("next") == "Behind a blocked workload at the head of ClusterQueue q, which is StrictFIFO"
    assert world.reason("huge").endswith("it needs 5 cpu in flavor default, which allows at most 4")
    world.apply(workload("urgent", "q", 4, priority=1))
    assert world.reason("head").startswith("Behind")


def test_a_reason_is_not_rewritten_while_usage_moves():
    world = driver.World(*queue("q", {"cpu": 4}), workload("long", "q", 2), workload("big", "q", 3))
    version = world.workload("big")["metadata"]["resourceVersion"]
    for number in range(5):
        world.apply(workload(f"short-{number}", "q", 1 + number % 2))
        world.finish(f"short-{number}")
    assert world.workload("big")["metadata"]["resourceVersion"] == version


def test_an_arrival_does_not_overtake_when_quota_is_freed_at_the_same_moment():
    world = driver.World(*queue("q", {"cpu": 2}), workload("a", "q", 2), workload("parked", "q", 2))
    world.now += 1
    world.create(workload("late", "q", 1))
    world.finish("a")
    assert world.running() == {"parked"}


def test_freed_quota_tries_no_parked_workload_that_still_cannot_fit(monkeypatch):
    world = driver.World(*queue("q", {"cpu": 10}), workload("long", "q", 8), workload("short", "q", 2))
    world.create(*(workload(f"w{number}", "q", f"{3000 + number}m") for number in range(700)))
    world.apply(workload("fits", "q", 2))
    nominate = nominations.nominate
    tried = []
    monkeypatch.setattr(world.manager, "review_reasons", lambda steps: False)
    monkeypatch.setattr(
        nominations,
        "nominate",
        lambda queue, workload, *args: tried.append(workload.record.name) or nominate(queue, workload, *args),
    )
    world.finish("short")
    assert tried == ["fits"]
    world.finish("long")
    assert world.running() == {"fits", "w0", "w1"}


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ({"resourceGroups": builders.resource_groups({"cpu": -1})}, "-1 is negative"),
        ({"resourceGroups": builders.resource_groups({"cpu": "lots"})}, "'lots' is not a quantity"),
        ({"resourceGroups": builders.resource_groups({"cpu": 1}) * 2}, "repeats a resource or a flavor"),
        ({"queueingStrategy": "LIFO"}, "queueingStrategy"),
    ],
)
def test_an_invalid_queue_is_marked_and_disturbs_no_other(broken, cause):
    world = driver.World(
        *queue("bad", {"cpu": 4}, cohortName="c", **broken), *queue("good", {"cpu": 1}, cohortName="c")
    )
    world.apply(workload("stuck", "bad"), workload("fine", "good"))
    active = driver.condition(world.objects["ClusterQueue", "bad"], "Active")
    assert (active["status"], active["reason"]) == ("False", "Invalid")
    assert cause in active["message"]
    assert cause in world.reason("stuck")
    assert world.running() == {"fine"}


def test_a_flavor_whose_topology_is_missing_stops_its_queue():
    world = driver.World(builders.flavor("racked", topologyName="racks"), *queue("q", {"racked": {"cpu": 1}}))
    world.apply(workload("w", "q"))
    assert "Topology racks does not exist" in world.reason("w")


def test_a_cohort_cycle_is_reported_on_everything_under_it():
    world = driver.World(builders.cohort("x", parentName="y"), builders.cohort("y", parentName="x"))
    world.apply(*queue("q", {"cpu": 1}, cohortName="x"), workload("w", "q"))
    assert "form a cycle through their parentName (x, y)" in world.reason("w")
    assert "cycle" in driver.condition(world.objects["ClusterQueue", "q"], "Active")["message"]
    assert driver.condition(world.objects["Cohort", "y"], "Active")["reason"] == "CohortCycle"

    def reasons():
        return [
            driver.condition(world.objects[kind, "q"], "Active")["reason"] for kind in ("ClusterQueue", "LocalQueue")
        ]

    assert reasons() == ["CohortCycleDetected", "ClusterQueueIsInactive"]
    world.edit("Cohort", "y", parentName=None)
    assert reasons() == ["Ready", "Ready"]
    world.edit("Cohort", "y", parentName="x")
    assert reasons() == ["CohortCycleDetected", "ClusterQueueIsInactive"]


def test_a_flavor_stays_while_a_queue_names_it():
    world = driver.World(*queue("q", {"cpu": 1}))
    world.delete("ResourceFlavor", "default")
    world.settle()
    assert ("ResourceFlavor", "default") in world.objects
    world.delete("ClusterQueue", "q")
    world.settle()
    assert ("ResourceFlavor", "default") not in world.objects


def test_an_unsent_admission_is_taken_back_when_quota_falls():
    world = driver.World(*queue("q", {"cpu": 2}))
    world.create(workload("a", "q"), workload("b", "q"))
    world.deliver()
    world.decide()
    world.edit("ClusterQueue", "q", resourceGroups=builders.resource_groups({"cpu": 1}))
    assert world.admissions == ["a"]


def test_an_admission_in_flight_stays_charged_until_its_version_has_moved_on():
    world = driver.World(*queue("q", {"cpu": 1}))
    world.create(workload("a", "q"), workload("b", "q"))
    world.deliver()
    world.decide()
    write = world.begin_write()
    world.patch("LocalQueue", "q", {"spec": {"stopPolicy": "Hold"}})
    world.deliver()
    assert world.manager.forest.queues["q"].totals.reserving == 1
    assert not world.manager.may_start(write.uid)
    world.land(write)
    world.edit("LocalQueue", "q", stopPolicy="None")
    assert world.running() == {"a"}


@pytest.mark.parametrize(("quota", "kept"), [(1, False), (2, True)])
def test_an_admission_by_somebody_else_is_checked_against_quota(quota, kept):
    world = driver.World(*queue("q", {"cpu": quota}), workload("ours", "q"))
    world.create(workload("theirs", "q"))
    for kind in ("QuotaReserved", "Admitted"):
        world.set_condition("Workload", "theirs", kind, admission=world.status("Workload", "ours")["admission"])
    world.deliver()
    assert world.manager.may_start(world.workload("theirs")["metadata"]["uid"]) is kept
    world.settle()
    assert world.running() == ({"ours", "theirs"} if kept else {"ours"})


def test_a_report_from_before_the_eviction_releases_nothing():
    world = driver.World(*queue("q", {"cpu": 1}), builders.owned(workload("a", "q")), workload("b", "q"))
    world.stubborn.add("a")
    world.manager.report(world.workload("a")["metadata"]["uid"], job_report.JobReport(stopped=True, ready=False))
    world.edit("Workload", "a", active=False)
    assert (world.running(), world.status("ClusterQueue", "q")["reservingWorkloads"]) == (set(), 1)
    world.let_stop("a")
    assert world.running() == {"b"}


def test_a_priority_set_by_hand_lasts_until_the_class_is_edited():
    reference = {"group": "kueue.x-k8s.io", "kind": "WorkloadPriorityClass", "name": "low"}
    world = driver.World(builders.manifest("WorkloadPriorityClass", "low", value=1))
    world.apply(workload("w", "q", priority=1, priorityClassRef=reference))
    world.edit("Workload", "w", priority=7)
    assert world.workload("w")["spec"]["priority"] == 7
    world.patch("WorkloadPriorityClass", "low", {"value": 2})
    world.settle()
    assert world.workload("w")["spec"]["priority"] == 2


@pytest.mark.parametrize("restart_before_any_write", [False, True])
def test_workloads_of_one_second_start_in_the_order_in_which_they_were_stored(restart_before_any_write):
    world = driver.World(*queue("q", {"cpu": 1}, queueingStrategy="StrictFIFO"), workload("plug", "q"))
    names = [f"w{digit}" for digit in "3071958246"]
    for name in names:
        born = {"uid": name, "generation": 1, "creationTimestamp": times.stamp(world.now)}
        world._store(driver.merged(workload(name, "q"), {"metadata": born}))
    if restart_before_any_write:
        world.restart()
    world.settle()
    for name in reversed(names):  # their present versions are now in the opposite order
        world.patch("Workload", name, {"metadata": {"labels": {"edited": "yes"}}})
    world.restart()
    for name in ("plug", *names):
        assert world.running() == {name}
        world.finish(name)
