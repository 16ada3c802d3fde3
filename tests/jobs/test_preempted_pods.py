"""A preempted job's Pods are deleted with a grace period that ends at the bound."""

import msgspec
import pytest

from sluiceway.api import grace_periods, records, times
from tests.jobs.builders import NOW, job, merged
from tests.jobs.test_stopping import STOPPING, SUSPENDED, evicted, requests_of
from tests.jobs.test_suspendable import plan, running

YEAR = 365 * 86400


def with_a_pod(grace, *conditions, **fields):
    cluster, body = running(job())
    cluster.admit(*conditions)
    cluster.show_pod("p", **fields)
    cluster.pods.put("uid-p", msgspec.structs.replace(cluster.pods.by_uid["uid-p"], grace_seconds=grace))
    return cluster, body


@pytest.mark.parametrize(
    ("grace", "later", "given"),
    [(YEAR, 0, 300), (YEAR, 100, 200), (YEAR, 1000, 1), (300, 2, None), (30, 0, None), (250, 100, 200)],
)
def test_a_pod_gets_what_is_left_of_the_bound_and_the_job_is_suspended_with_it(grace, later, given):
    cluster, body = with_a_pod(grace, "Evicted", "Preempted")
    cluster.now += later
    result = plan(cluster, body)
    assert [hurry.grace_seconds for hurry in result.hurried] == ([{"uid-p": given}] if given else [])
    assert requests_of(result) == [("patch", "Job", "a")]


def test_a_job_that_nobody_preempted_keeps_its_grace_period():
    assert plan(*with_a_pod(YEAR, "Evicted")).hurried == []


def test_a_pod_that_is_being_deleted_is_not_deleted_again():
    assert plan(*with_a_pod(YEAR, "Evicted", "Preempted", **STOPPING)).hurried == []


def test_the_pods_that_an_ended_job_has_left_running_are_hurried_too():
    cluster, body = with_a_pod(YEAR, "Evicted", "Preempted")
    body["status"] = {"conditions": [{"type": "Failed", "status": "True"}]}
    cluster.now = plan(cluster, body).wake_at
    result = plan(cluster, body)
    assert [hurry.grace_seconds for hurry in result.hurried] == [{"uid-p": 295}]
    assert ("delete", "Pod", "p") not in requests_of(result)


@pytest.mark.parametrize(("pod_ends_in", "stopped"), [(300, True), (YEAR, False)])
def test_on_a_dead_node_it_is_the_pods_own_deletion_that_counts(pod_ends_in, stopped):
    cluster, body = evicted(was_active=True)
    cluster.admit("Evicted", "Preempted")
    body["spec"]["template"]["spec"]["terminationGracePeriodSeconds"] = YEAR
    suspended = SUSPENDED["conditions"][0] | {"lastTransitionTime": times.stamp(NOW)}
    body["status"] = {"conditions": [suspended], "terminating": 1}
    cluster.show_pod("p", deletionTimestamp=times.stamp(NOW + pod_ends_in), deletionGracePeriodSeconds=pod_ends_in)
    cluster.now += 330
    assert plan(cluster, body).reports["w"].stopped == stopped


@pytest.mark.parametrize(("text", "deadline"), [(times.stamp(NOW + 7), NOW + 7), ("soon", None)])
def test_a_copy_on_a_worker_has_the_managers_deadline(text, deadline):
    cluster, _ = running(job())
    marks = {"annotations": {grace_periods.STOP_BY: text}, "deletionTimestamp": times.stamp(NOW)}
    assert grace_periods.deadline(records.workload(merged(cluster.workload, {"metadata": marks})), 300) == deadline
