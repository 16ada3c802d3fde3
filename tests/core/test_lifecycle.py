"""Admission checks, time limits, readiness and retention."""

import pytest

from sluiceway.api import times
from sluiceway.core import writes
from sluiceway.core.inputs import job_report
from sluiceway.core.state import observers
from tests.core import builders, driver
from tests.core.builders import queue, workload


def evicted_as(world, name="w"):
    return driver.holds(world.workload(name), "Evicted")["reason"]


def report(world, name="w", **facts):
    world.manager.report(world.workload(name)["metadata"]["uid"], job_report.JobReport(**facts))
    world.settle()


class TestAdmissionChecks:
    @pytest.fixture
    def world(self):
        world = driver.World(builders.flavor("spot"))
        for name in ("budget", "spot-only"):
            world.create(builders.manifest("AdmissionCheck", name, spec={"controllerName": "test"}))
            world.set_condition("AdmissionCheck", name, "Active")
        rules = {"admissionChecks": [{"name": "budget"}, {"name": "spot-only", "onFlavors": ["spot"]}]}
        world.apply(*queue("q", {"default": {"cpu": 1}, "spot": {"cpu": 1}}, admissionChecksStrategy=rules))
        world.apply(workload("w", "q"))
        return world

    def answer(self, world, state, **fields):
        fields |= {"state": state, "lastTransitionTime": times.stamp(world.now)}
        checks = [check | fields for check in world.status("Workload", "w")["admissionChecks"]]
        world.patch("Workload", "w", {"status": {"admissionChecks": checks}})
        world.settle()

    def test_checks_follow_the_assigned_flavor(self, world):
        world.apply(workload("on-spot", "q"))
        names = [[c["name"] for c in world.status("Workload", each)["admissionChecks"]] for each in ("w", "on-spot")]
        assert names == [["budget"], ["budget", "spot-only"]]

    def test_ready_admits_and_keeps_the_pod_set_updates(self, world):
        assert world.running() == set()
        updates = [{"name": "main", "labels": {"budget": "ok"}}]
        self.answer(world, "Ready", podSetUpdates=updates)
        assert world.running() == {"w"}
        assert world.status("Workload", "w")["admissionChecks"][0]["podSetUpdates"] == updates

    def test_a_delayed_retry_frees_the_quota_at_once(self, world):
        self.answer(world, "Retry", requeueAfterSeconds=60)
        assert (evicted_as(world), world.status("ClusterQueue", "q")["reservingWorkloads"]) == ("AdmissionCheck", 0)
        world.wait(59)
        assert world.admissions == ["w"]
        world.wait(1)
        assert world.admissions == ["w", "w"]
        assert world.status("Workload", "w")["admissionChecks"][0]["retryCount"] == 1

    def test_a_rejected_workload_can_be_reactivated(self, world):
        self.answer(world, "Rejected")
        assert (evicted_as(world), world.workload("w")["spec"]["active"]) == ("DeactivatedDueToAdmissionCheck", False)
        world.edit("Workload", "w", active=True)
        assert world.admissions == ["w", "w"]
        assert driver.holds(world.workload("w"), "Requeued")["reason"] == "Reactivated"

    def test_a_hold_takes_back_a_mere_reservation(self, world):
        world.edit("ClusterQueue", "q", stopPolicy="Hold")
        assert "admission" not in world.status("Workload", "w")
        assert world.evictions == {}


def test_run_time_adds_up_over_admissions():
    world = driver.World(*queue("q", {"cpu": 1}), builders.owned(workload("w", "q", maximumExecutionTimeSeconds=100)))
    world.wait(60)
    world.edit("ClusterQueue", "q", stopPolicy="HoldAndDrain")
    world.wait(500)
    world.edit("ClusterQueue", "q", stopPolicy="None")
    world.wait(39)
    assert world.running() == {"w"}
    world.wait(1)
    assert evicted_as(world) == "DeactivatedDueToMaximumExecutionTimeExceeded"
    world.edit("Workload", "w", active=True)
    world.wait(99)
    assert world.running() == {"w"}


def test_unready_pods_back_off_and_are_given_up():
    strategy = {"backoffLimitCount": 2, "backoffBaseSeconds": 10}
    world = driver.World(*queue("q", {"cpu": 1}), waitForPodsReady={"timeout": "1m", "requeuingStrategy": strategy})
    world.apply(builders.owned(workload("w", "q")))
    for count, delay in ((1, 10), (2, 20)):
        world.wait(60)
        assert evicted_as(world) == "PodsReadyTimeout"
        assert world.status("Workload", "w")["requeueState"] == {
            "count": count,
            "requeueAt": times.stamp(world.now + delay),
        }
        assert world.split("q") == (0, 1)
        world.wait(delay)
        assert world.running() == {"w"}
    world.wait(60)
    assert evicted_as(world) == "DeactivatedDueToRequeuingLimitExceeded"


@pytest.mark.parametrize(("recovery", "evicted"), [("30s", True), ("0s", False)])
def test_recovery_has_its_own_timeout(recovery, evicted):
    world = driver.World(*queue("q", {"cpu": 1}), waitForPodsReady={"timeout": "1m", "recoveryTimeout": recovery})
    world.apply(workload("w", "q"))
    report(world, ready=True)
    world.wait(600)
    report(world, ready=False)
    world.wait(29)
    assert world.running() == {"w"}
    world.wait(1)
    assert world.evictions["w"] == evicted


def test_block_admission_lets_one_start_at_a_time():
    world = driver.World(*queue("a", {"cpu": 9}), *queue("b", {"cpu": 9}), waitForPodsReady={"blockAdmission": True})
    world.apply(workload("w", "a"), workload("next", "b"), workload("last", "b"))
    assert driver.condition(world.workload("next"), "QuotaReserved")["reason"] == "WaitingForPodsReady"
    report(world, ready=True)
    assert world.running() == {"w", "next"}


def test_a_finished_workload_is_kept_as_long_as_configured():
    world = driver.World(*queue("q", {"cpu": 1}), objectRetentionPolicies={"workloads": {"afterFinished": "1h"}})
    world.apply(workload("w", "q"))
    report(world, finished=("Succeeded", "done"))
    world.wait(3599)
    assert list(world.workloads()) == ["w"]
    world.wait(1)
    assert world.workloads() == {}


@pytest.mark.parametrize(("by_user", "deleted"), [(False, ["w"]), (True, [])])
def test_only_a_job_that_the_operator_deactivated_is_deleted(by_user, deleted, monkeypatch):
    world = driver.World(
        *queue("q", {"cpu": 1}), objectRetentionPolicies={"workloads": {"afterDeactivatedByKueue": "1m"}}
    )
    land, sent = world.land, []
    monkeypatch.setattr(world, "land", lambda write: sent.append(write) or land(write))
    world.apply(builders.owned(workload("w", "q", maximumExecutionTimeSeconds=10)))
    world.edit("Workload", "w", active=not by_user)
    world.wait(600)
    assert [write.owners[0].name for write in sent if write.action is writes.Action.DELETE_OWNERS] == deleted


def test_an_orphan_is_finished_and_loses_its_finalizer():
    metadata = {"labels": {"kueue.x-k8s.io/job-uid": "gone"}, "finalizers": ["kueue.x-k8s.io/resource-in-use", "other"]}
    world = driver.World(*queue("q", {"cpu": 1}), driver.merged(workload("w", "q"), {"metadata": metadata}))
    assert driver.holds(world.workload("w"), "Finished")["reason"] == "OwnerNotFound"
    assert (world.workload("w")["metadata"]["finalizers"], world.admissions) == (["other"], [])


def test_a_gated_workload_is_not_pending():
    gate = {"metadata": {"annotations": {"kueue.x-k8s.io/admission-gated-by": "example.com/budget"}}}
    world = driver.World(*queue("q", {"cpu": 1}), driver.merged(workload("w", "q"), gate))
    assert (world.split("q"), driver.condition(world.workload("w"), "QuotaReserved")["reason"]) == (
        (0, 0),
        "AdmissionGated",
    )
    world.patch("Workload", "w", {"metadata": {"annotations": None}})
    world.settle()
    assert world.running() == {"w"}


@pytest.mark.parametrize("facts", [{"on_hold": True}, {"finished": ("Succeeded", "")}])
def test_nothing_may_start_while_a_write_that_gives_the_quota_back_can_still_land(facts):
    world = driver.World(*queue("q", {"default": {"cpu": 1}}), workload("w", "q"))
    world.settle()
    uid, woken = world.workload("w")["metadata"]["uid"], []
    assert world.manager.may_start(uid)
    world.manager.report(uid, job_report.JobReport(stopped=True, **facts))
    write = world.begin_write()
    world.manager.report(uid, job_report.JobReport())  # the job has Pods to start after all
    assert not world.manager.may_start(uid)

    observer = observers.Observer()
    observer.workload_changed = woken.append
    world.manager.observers.append(observer)
    world.manager.refused(write, "no")
    assert woken and world.manager.may_start(uid)
