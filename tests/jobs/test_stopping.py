"""Quota is held until the Pods are seen gone."""

import pytest

from sluiceway.api import names, times
from sluiceway.jobs import started_pods
from sluiceway.jobs.planners import ownership, suspendable
from sluiceway.jobs.pods import stopping
from tests.jobs.builders import EVERYTHING, JOB, NOW, Cluster, job, merged, metadata, only, template
from tests.jobs.test_suspendable import plan, queued, running, step

STOPPING = {"deletionTimestamp": times.stamp(NOW + 15), "deletionGracePeriodSeconds": 15}
SUSPENDED = {"conditions": [{"type": "Suspended", "status": "True"}]}
RAY_JOB = EVERYTHING.kinds["ray.io", "RayJob"]
RAY_CLUSTER = "ray.io/v1", "RayCluster", "uid-cluster"


def ended(how):
    return {"status": {"conditions": [{"type": how, "status": "True"}]}}


def requests_of(result):
    return [(write.verb, write.resource.kind, write.name) for write in result.writes]


def after_patience(cluster, kind, body):
    """The plan once the Workload says that its job has ended."""
    cluster.now = suspendable.plan(cluster, kind, body).wake_at
    (note,) = (write for write in suspendable.plan(cluster, kind, body).writes if write.resource.kind == "Workload")
    assert note.body["metadata"]["annotations"] == {names.JOB_ENDED: "true"}
    cluster.workload = merged(cluster.workload, note.body)
    return suspendable.plan(cluster, kind, body)


def evicted(*, was_active):
    """The job is suspended again, and its templates are restored."""
    cluster, body = running(job())
    plan(cluster, body | {"status": {"active": int(was_active)}})
    cluster.admit("Evicted")
    return cluster, step(cluster, step(cluster, body)) | {"status": SUSPENDED}


def ray_job(**status):
    spec = {"suspend": True, "shutdownAfterJobFinishes": True, "submissionMode": "InteractiveMode"}
    spec["rayClusterSpec"] = {"headGroupSpec": {"template": template()}}
    body = {"apiVersion": "ray.io/v1", "kind": "RayJob", "metadata": metadata(), "spec": spec}
    cluster = Cluster().create(suspendable.plan(Cluster(), RAY_JOB, body)).admit()
    body = merged(body, only(suspendable.plan(cluster, RAY_JOB, body), "patch", "RayJob").body)
    cluster.show_pod("head", owner=RAY_CLUSTER, pod_set="head")
    return cluster, body | {"status": status}


@pytest.mark.parametrize("state", [{}, STOPPING])
def test_a_pod_holds_the_quota_whatever_the_status_says(state):
    cluster, body = evicted(was_active=True)
    cluster.show_pod("p", **state)
    cluster.now += 40
    assert (plan(cluster, body).reports["w"].stopped, plan(cluster, body).writes) == (False, [])
    cluster.end_pod("p")
    result = plan(cluster, body)
    assert result.reports["w"].stopped and list(result.absent) == ["w"]


def test_a_controller_that_never_reported_the_start_may_still_create_pods():
    cluster, body = evicted(was_active=False)
    result = plan(cluster, body)
    assert (result.reports["w"].stopped, result.wake_at) == (False, NOW + stopping.QUIET_SECONDS_IF_NEVER_ACTIVE)
    cluster.now += 4
    cluster.show_pod("late", creationTimestamp=times.stamp(cluster.now))
    plan(cluster, body)
    cluster.end_pod("late")
    cluster.now += 4
    assert not plan(cluster, body).reports["w"].stopped
    cluster.now += 1
    assert plan(cluster, body).reports["w"].stopped


def test_a_job_that_never_started_gives_its_quota_back_at_once():
    assert plan(queued(job()).admit("Evicted"), job()).reports["w"].stopped


def test_a_pod_on_a_lost_node_holds_quota_for_30_s_past_its_grace_period_even_if_the_status_counts_it():
    cluster, body = evicted(was_active=True)
    body["status"] = SUSPENDED | {"active": 1}
    cluster.show_pod("p", **STOPPING)
    assert (plan(cluster, body).reports["w"].stopped, plan(cluster, body).wake_at) == (False, NOW + 45)
    cluster.now += 45
    assert plan(cluster, body).reports["w"].stopped


def test_a_job_suspended_by_hand_is_not_resumed_beside_its_old_pods():
    cluster, body = running(job())
    plan(cluster, body | {"status": {"active": 1}})
    body = merged(body, {"spec": {"suspend": True}, "status": SUSPENDED})
    cluster.show_pod("p", **STOPPING)
    assert plan(cluster, body).writes == []
    cluster.end_pod("p")
    assert not step(cluster, body)["spec"]["suspend"]


def test_the_pods_of_a_deleted_job_are_deleted_if_nobody_else_does_it():
    cluster, body = running(job())
    body["metadata"]["deletionTimestamp"] = times.stamp(NOW)
    cluster.show_pod("p")
    result = plan(cluster, body)
    assert (result.writes, result.reports["w"].finished) == ([], None)
    assert requests_of(after_patience(cluster, JOB, body)) == [("delete", "Pod", "p")]
    cluster.end_pod("p")
    assert plan(cluster, body).reports["w"].finished[0] == "OwnerNotFound"


def test_orphaned_pods_are_deleted_and_charged_until_they_are_gone():
    cluster, _ = running(job())
    del cluster.workload["metadata"]["ownerReferences"]
    cluster.show_pod("p", owner=None)
    workload = cluster.named("ns", cluster.workload["metadata"]["name"])
    result = ownership.plan_orphan(cluster, workload)
    assert (requests_of(result), result.reports["w"].finished) == ([("delete", "Pod", "p")], None)
    cluster.end_pod("p")
    cluster.now += 5
    assert ownership.plan_orphan(cluster, workload).reports["w"].finished


def test_the_pods_of_a_copy_are_neither_charged_nor_deleted():
    cluster, body = running(job())
    cluster.show_pod("p", owner=("batch/v1", "Job", "uid-copy"))
    assert plan(cluster, body | ended("Failed")).reports["w"].finished[0] == "Failed"

    cluster, body = ray_job(jobDeploymentStatus="Failed")
    (workload,) = cluster.owned_by("uid-a")
    cluster.pods.note_parent(workload, "uid-cluster", started_pods.Owner("ray.io", "RayJob", "copy", "uid-copy"))
    assert suspendable.plan(cluster, RAY_JOB, body).reports["w"].finished[0] == "Failed"


@pytest.mark.parametrize(("how", "lists"), [("Complete", []), ("Failed", ["w"])])
def test_a_job_that_completes_costs_no_list_and_no_wait(how, lists):
    cluster, body = running(job())
    result = plan(cluster, body | ended(how))
    assert result.reports["w"].finished and list(result.absent) == lists


def test_a_finished_job_is_charged_for_the_pods_that_it_keeps():
    cluster, body = running(job(parallelism=3))
    body |= ended("Failed")
    cluster.show_pod("p")
    result = after_patience(cluster, JOB, body)
    assert (result.writes, result.reports["w"].finished, result.reports["w"].reclaimable) == ([], None, {"main": 2})
    assert result.warning.reason == "PodsLeftRunning"
    assert requests_of(plan(cluster.admit("Evicted"), body)) == [("delete", "Pod", "p")]


@pytest.mark.parametrize("state", ["ValidationFailed", "Complete"])
def test_evicting_a_finished_ray_job_suspends_its_cluster(state):
    cluster, body = ray_job(jobDeploymentStatus=state)
    result = after_patience(cluster, RAY_JOB, body)
    assert (result.writes, result.reports["w"].finished, result.reports["w"].reclaimable) == ([], None, {})
    result = suspendable.plan(cluster.admit("Evicted"), RAY_JOB, body)
    assert requests_of(result) == [("patch", "RayCluster", "uid-cluster"), ("delete", "Pod", "head")]
    assert result.writes[0].body["spec"] == {"suspend": True}


def test_a_ray_job_that_waits_for_its_user_is_moved_to_suspending():
    cluster, body = ray_job(jobDeploymentStatus="Waiting")
    body["spec"]["suspend"] = True
    write = only(suspendable.plan(cluster.admit("Evicted"), RAY_JOB, body), "patch", "RayJob")
    assert (write.subresource, write.body["status"]) == ("status", {"jobDeploymentStatus": "Suspending"})


def test_a_pod_that_the_status_counts_as_done_keeps_its_share_until_it_has_stopped():
    cluster, body = running(job(parallelism=2, completions=2, completionMode="Indexed"))
    body["status"] = {"active": 1, "failedIndexes": "0"}
    cluster.show_pod("0", **STOPPING)
    cluster.show_pod("1")
    assert plan(cluster, body).reports["w"].reclaimable == {}
    cluster.end_pod("0")
    assert plan(cluster, body).reports["w"].reclaimable == {"main": 1}


def test_a_job_that_runs_again_after_it_finished_is_queued_again():
    cluster, body = running(job())
    only(plan(cluster.admit("Finished"), body), "delete", "Workload")
