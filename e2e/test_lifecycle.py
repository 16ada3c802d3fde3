"""What the operator writes over a Workload's life, as the real API server takes it."""

import datetime as dt
import time

import pytest

from e2e.support import manifests, queueing
from e2e.support.api import condition, holds
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.sandbox import loopback

NOW = "2026-01-01T00:00:00Z"


def reason(api, name):
    return (condition(api.get("Workload", name), "QuotaReserved") or {}).get("message")


def events(api, name):
    return {event["reason"] for event in api.list("v1/Event", fieldSelector=f"involvedObject.name={name}")}


def evicted_as(workload):
    return holds(workload, "Evicted") and condition(workload, "Evicted")["reason"]


def test_each_waiting_workload_says_why(api, unique):
    queue = queueing.Queue(api, unique, cpu=4)
    api.patch("ClusterQueue", queue.name, {"spec": {"queueingStrategy": "StrictFIFO"}})
    api.create(manifests.workload("running", "q", {"cpu": 3}, priority=9))
    queue.wait_for_usage(3)
    api.create_all(
        manifests.workload("head", "q", {"cpu": 2}, priority=5),
        manifests.workload("behind", "q", {"cpu": 1}),
        manifests.workload("huge", "q", {"cpu": 5}),
        manifests.workload("lost", "typo"),
    )
    expected = {
        "head": f"too little unused quota: cpu in flavor {unique('flavor')}",
        "behind": "Behind a blocked workload",
        "huge": "Can never fit",
        "lost": "LocalQueue typo does not exist",
    }
    wait_for(lambda: all(part in (reason(api, name) or "") for name, part in expected.items()))
    assert api.get("Workload", "head")["status"]["resourceRequests"] == [{"resources": {"cpu": "2"}, "name": "main"}]


def test_a_victim_that_does_not_stop_holds_up_only_its_preemptor(api, unique):
    queue = queueing.Queue(api, unique, cpu=6)
    api.create(manifests.workload("victim", "q", {"cpu": 3}))  # it has no job, so nobody stops it
    queue.wait_for_usage(3)
    queue.preempt(5)
    wait_for_equal(lambda: reason(api, "urgent"), f"Waiting for preempted workloads to stop: {api.namespace}/victim")
    assert f"{api.namespace}/urgent" in condition(api.get("Workload", "victim"), "Preempted")["message"]
    api.create_all(manifests.workload("needs-it", "q", {"cpu": 2}), manifests.workload("beside", "q", {"cpu": 1}))
    wait_for(lambda: holds(api.get("Workload", "beside"), "Admitted") and reason(api, "needs-it"))
    assert not holds(api.get("Workload", "needs-it"), "Admitted")
    queue.make_way()
    wait_for(lambda: holds(api.get("Workload", "needs-it"), "Admitted"))


def test_a_check_gates_a_job_and_adds_to_its_pods(api, unique):
    queue, check = queueing.Queue(api, unique, cpu=1), unique("check")
    api.create(
        manifests.manifest(manifests.KUEUE, "AdmissionCheck", check, spec={"controllerName": "example.com/test"})
    )
    active = {"type": "Active", "status": "True", "reason": "Active", "message": "", "lastTransitionTime": NOW}
    api.patch_status("AdmissionCheck", check, {"conditions": [active]})
    edited = api.patch(
        "ClusterQueue", queue.name, {"spec": {"admissionChecksStrategy": {"admissionChecks": [{"name": check}]}}}
    )

    def follows_the_edit():
        seen = condition(api.get("ClusterQueue", queue.name), "Active")
        return seen and seen["status"] == "True" and seen["observedGeneration"] == edited["metadata"]["generation"]

    wait_for(follows_the_edit)
    api.create(manifests.job("checked", "q"))
    workload = wait_for(lambda: holds(found := queueing.workload_of(api, "checked"), "QuotaReserved") and found)
    assert api.get("Job", "checked")["spec"]["suspend"]
    ready = {"state": "Ready", "podSetUpdates": [{"name": "main", "labels": {"budget": "granted"}}]}
    states = [state | ready for state in workload["status"]["admissionChecks"]]
    api.patch_status("Workload", workload["metadata"]["name"], {"admissionChecks": states})
    queueing.wait_for_running_pods(api, 1, "budget=granted")


@pytest.mark.sandbox
def test_configured_time_limits_and_their_events(api, unique, cluster):
    settings = {
        "waitForPodsReady": {"timeout": "3s", "requeuingStrategy": {"backoffLimitCount": 1, "backoffBaseSeconds": 1}},
        "objectRetentionPolicies": {"workloads": {"afterFinished": "1s", "afterDeactivatedByKueue": "1s"}},
    }
    with cluster.reconfigured(settings):
        queue = queueing.Queue(api, unique, cpu=3)
        api.create(manifests.workload("timed", "q", maximumExecutionTimeSeconds=1))
        api.create(manifests.job("unready", "q", template=manifests.pod_template(ready_seconds="never")))
        name = queueing.workload_of(api, "unready")["metadata"]["name"]
        api.create(manifests.workload("done", "q"))
        finished = {
            "type": "Finished",
            "status": "True",
            "reason": "Succeeded",
            "message": "",
            "lastTransitionTime": NOW,
        }
        api.patch_status("Workload", "done", {"conditions": [finished], "admission": None})

        wait_for_equal(lambda: evicted_as(api.get("Workload", "timed")), "DeactivatedDueToMaximumExecutionTimeExceeded")
        wait_for(lambda: api.find("Job", "unready") is None and api.find("Workload", "done") is None)
        queue.wait_for_usage(0)
        assert api.get("Workload", "timed")["spec"]["active"] is False
        wait_for(lambda: {"QuotaReserved", "Admitted", "MaximumExecutionTimeExceeded"} <= events(api, "timed"))
        wait_for(
            lambda: (
                {"EvictedDueToPodsReadyTimeout", "EvictedDueToDeactivatedDueToRequeuingLimitExceeded"}
                <= events(api, name)
            )
        )


@pytest.mark.sandbox
def test_recent_usage_is_stored_and_read_back_after_a_restart(api, unique, cluster):
    scope = {"admissionMode": "UsageBasedAdmissionFairSharing"}
    settings = {"admissionFairSharing": {"usageHalfLifeTime": "1h", "usageSamplingInterval": "30m"}}
    with cluster.reconfigured(settings):
        api.create_all(
            manifests.flavor(unique("flavor")),
            manifests.cluster_queue(unique("cq"), {unique("flavor"): {"cpu": 1}}, admissionScope=scope),
            *(manifests.local_queue(name, unique("cq")) for name in ("heavy", "light")),
            manifests.workload("first", "heavy"),
        )
        wait_for(lambda: "fairSharing" in api.get("LocalQueue", "heavy").get("status", {}))
        api.create_all(manifests.workload("again", "heavy", priority=9), manifests.workload("fresh", "light"))
        cluster.operator.stop()
        api.delete("Workload", "first")
        cluster.operator.start()
        wait_for(lambda: holds(api.get("Workload", "fresh"), "Admitted"))


def test_a_reason_is_not_rewritten_while_others_come_and_go(api, unique):
    queue = queueing.Queue(api, unique, cpu=1)
    api.create(manifests.workload("big", "q", {"cpu": 2}))
    wait_for(lambda: reason(api, "big") and api.get("ClusterQueue", queue.name)["status"]["pendingWorkloads"] == 1)
    version = api.get("Workload", "big")["metadata"]["resourceVersion"]
    for number in range(2):
        api.create(manifests.workload(f"small-{number}", "q"))
        queue.wait_for_usage(1)
        api.delete("Workload", f"small-{number}")
        queue.wait_for_usage(0)
    assert api.get("Workload", "big")["metadata"]["resourceVersion"] == version


def test_a_run_begins_when_its_admission_can_be_stored(api, cluster, unique):
    def failures():
        return sum(each.value for each in cluster.metrics().samples("sluiceway_api_errors_total", code="500"))

    def is_refused():
        command = "patch", "workload", "w", "--subresource=status", "--type=merge", "--dry-run=server", "-p", "{}"
        return api.kubectl(*command, check=False).returncode != 0

    queue = queueing.Queue(api, unique, cpu=0)
    api.create(manifests.workload("w", "q", {"cpu": 1}))
    wait_for(lambda: "Can never fit" in (reason(api, "w") or ""))
    rule = {"apiGroups": ["kueue.x-k8s.io"], "apiVersions": ["*"], "resources": ["workloads/status"]}
    down = {
        "name": "down.example.com",
        "clientConfig": {"url": f"https://{loopback.HOST}:{loopback.claim_port()}"},
        "rules": [rule | {"operations": ["UPDATE"]}],
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": api.namespace}},
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    kind = "ValidatingWebhookConfiguration"
    api.create(manifests.manifest("admissionregistration.k8s.io/v1", kind, unique("down"), webhooks=[down]))
    wait_for(is_refused)
    before = failures()
    queue.set_quota(1)
    wait_for(lambda: failures() > before)
    first_sent = time.time()
    wait_for(lambda: time.time() > first_sent + 1)  # stamps are whole seconds
    so_far = failures()
    wait_for(lambda: failures() > so_far)
    api.delete(kind, unique("down"))
    wait_for(lambda: holds(api.get("Workload", "w"), "Admitted"))
    admitted = condition(api.get("Workload", "w"), "Admitted")["lastTransitionTime"]
    assert dt.datetime.fromisoformat(admitted).timestamp() > first_sent
