"""Pods, pod groups, Deployments and StatefulSets, under Kubernetes' own controllers and scheduler."""

import re
from pathlib import Path

import pytest

from e2e.support import manifests, racks
from e2e.support.api import ApiError, condition, holds
from e2e.support.queueing import (
    NODE_LABELS,
    PREFIX,
    Queue,
    gated,
    running_pods,
    wait_for_running_pods,
    wait_until_it_waits,
    warnings_about,
    workload_of,
)
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import names

QUEUED = {manifests.QUEUE_LABEL: "q"}


@pytest.fixture(scope="module", autouse=True)
def _pods_are_queued(cluster):
    with cluster.reconfigured({"integrations": {"frameworks": ["batch/job", "pod", "deployment", "statefulset"]}}):
        yield


@pytest.fixture(autouse=True)
def _service_account(api):
    wait_for(lambda: api.find("ServiceAccount", "default"))


def pod(name, cpu=1, *, labels=QUEUED, annotations=None, **behaviour):
    template = manifests.pod_template({"cpu": cpu}, **behaviour)
    annotations = template["metadata"]["annotations"] | (annotations or {})
    metadata = {"name": name, "labels": labels, "annotations": annotations}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}


def member(name, total, cpu=1, annotations=None, **behaviour):
    annotations = {PREFIX + "pod-group-total-count": str(total)} | (annotations or {})
    return pod(name, cpu, labels=QUEUED | {PREFIX + "pod-group-name": "group"}, annotations=annotations, **behaviour)


def parent(kind, replicas):
    template = manifests.pod_template(restartPolicy="Always")
    template["metadata"]["labels"] = {"app": "web"}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": "web"}}, "template": template}
    return manifests.manifest("apps/v1", kind, "web", QUEUED, spec=spec)


def end(api, name, phase):
    api.patch_status("Pod", name, {"phase": phase})


def group(api):
    return wait_for(lambda: api.find("Workload", "group"))


def test_a_pod_waits_starts_and_finishes(api, unique):
    queue = Queue(api, unique, cpu=0)
    assert gated(api.create(pod("a", run_seconds=0)))
    wait_until_it_waits(api, "a")
    assert gated(api.patch("Pod", "a", {"spec": {"schedulingGates": None}}))

    queue.set_quota(1)
    wait_for_equal(lambda: condition(workload_of(api, "a"), "Finished")["reason"], "Succeeded")
    assert api.get("Pod", "a")["spec"]["nodeSelector"] == NODE_LABELS
    wait_for(lambda: not api.get("Pod", "a")["metadata"].get("finalizers"))
    queue.wait_for_usage(0)


def test_a_preempted_pod_is_deleted_and_holds_its_quota_until_it_has_exited(api, unique):
    queue = Queue(api, unique, cpu=1)
    api.create(pod("a", stop_seconds=2))
    wait_for_running_pods(api, 1)
    queue.preempt(1)
    wait_for(queue.preemptor_is_admitted)
    assert [each for each in api.list("Pod") if each["status"]["phase"] == "Running"] == []
    wait_for(lambda: not api.list("Pod") and not api.workloads_of("a"))

    api.create(pod("a"))
    wait_until_it_waits(api, "a")
    queue.make_way()
    wait_for_running_pods(api, 1)


def test_deleting_a_waiting_pod_leaves_nothing(api, unique):
    Queue(api, unique, cpu=0)
    api.create(pod("a"))
    workload_of(api, "a")
    api.delete("Pod", "a")
    wait_for(lambda: not api.list("Pod") and not api.list("Workload"))


def test_the_pods_of_a_queued_job_are_not_charged_again(api, unique):
    queue = Queue(api, unique, cpu=2)
    job = manifests.job("a", "q", count=2)
    job["spec"]["template"]["metadata"]["labels"] = QUEUED
    api.create(job)
    wait_for_running_pods(api, 2)
    assert len(api.list("Workload")) == 1
    queue.wait_for_usage(2)


def test_a_group_waits_starts_together_is_preempted_restarts_and_finishes(api, unique):
    queue = Queue(api, unique, cpu=3)
    api.create_all(member("driver", 3, cpu=2), member("worker-1", 3))
    wait_for(lambda: "once all of its 3 Pods exist" in warnings_about(api, "driver"))
    assert api.list("Workload") == []
    api.create(member("worker-2", 3))
    wait_until_it_waits(api, "driver")
    assert sorted(each["count"] for each in group(api)["spec"]["podSets"]) == [1, 2]
    assert all(map(gated, api.list("Pod")))

    queue.set_quota(4)
    wait_for(lambda: holds(group(api), "PodsReady"))
    queue.preempt(4)
    wait_for(queue.preemptor_is_admitted)
    wait_for(lambda: not api.list("Pod"))

    api.create_all(member("driver", 3, cpu=2, run_seconds=0), *(member(f"w{n}", 3, run_seconds=0) for n in (1, 2)))
    queue.make_way()
    wait_for_equal(lambda: condition(group(api), "Finished")["message"], "3 of 3 Pods succeeded")
    wait_for(lambda: not any(each["metadata"].get("finalizers") for each in api.list("Pod")))
    queue.wait_for_usage(0)


def test_a_failed_member_is_replaced_without_giving_up_the_groups_quota(api, unique):
    queue = Queue(api, unique, cpu=2)
    api.create_all(member("a", 2), member("b", 2))
    wait_for_running_pods(api, 2)
    before = group(api)
    api.create(pod("rival"))
    wait_until_it_waits(api, "rival")

    end(api, "b", "Failed")
    wait_for(lambda: holds(group(api), "WaitingForReplacementPods"))
    api.create(member("b-again", 2))
    wait_for_equal(lambda: [each["metadata"]["name"] for each in running_pods(api)], ["a", "b-again"])
    wait_for(lambda: not holds(group(api), "WaitingForReplacementPods"))
    assert group(api)["metadata"]["uid"] == before["metadata"]["uid"]
    assert condition(group(api), "QuotaReserved") == condition(before, "QuotaReserved")
    assert gated(api.get("Pod", "rival"))
    assert not api.get("Pod", "b")["metadata"].get("finalizers")
    queue.wait_for_usage(2)


def test_a_group_runs_no_surplus_pod_and_none_that_lies_about_its_role(api, unique):
    Queue(api, unique, cpu=10)
    role = api.create(member("a", 2))["metadata"]["annotations"][PREFIX + "role-hash"]
    api.create(member("b", 2))
    wait_for_running_pods(api, 2)
    api.create(member("surplus", 2))
    wait_for(lambda: not api.find("Pod", "surplus"))

    end(api, "b", "Failed")
    api.create(member("big", 2, cpu=8, annotations={PREFIX + "role-hash": role}))
    wait_for(lambda: "stays gated" in warnings_about(api, "big"))
    assert gated(api.get("Pod", "big"))


def test_a_member_that_succeeded_can_be_deleted_and_still_counts(api, unique):
    queue = Queue(api, unique, cpu=2)
    api.create_all(member("quick", 2, run_seconds=0), member("slow", 2))
    wait_for(lambda: api.get("Pod", "quick")["status"]["phase"] == "Succeeded")
    api.delete("Pod", "quick")
    wait_for(lambda: not api.find("Pod", "quick"))
    queue.wait_for_usage(1)
    end(api, "slow", "Succeeded")
    wait_for_equal(lambda: condition(group(api), "Finished")["message"], "2 of 2 Pods succeeded")


def test_deleting_a_groups_workload_deletes_its_pods(api, unique):
    Queue(api, unique, cpu=2)
    api.create_all(member("a", 2), member("b", 2))
    wait_for_running_pods(api, 2)
    api.delete("Workload", "group")
    wait_for(lambda: not api.list("Pod") and not api.list("Workload"))


def test_a_deployment_is_admitted_pod_by_pod_and_ten_evictions_leave_nothing_behind(api, unique):
    queue = Queue(api, unique, cpu=1)
    api.create(parent("Deployment", 2))
    wait_for(lambda: sorted(map(gated, api.list("Pod"))) == [False, True])
    queue.set_quota(2)

    for _ in range(10):
        wait_for_running_pods(api, 2)
        victims = {each["metadata"]["uid"] for each in running_pods(api)}
        queue.preempt(2)
        wait_for(queue.preemptor_is_admitted)
        wait_for(lambda victims=victims: victims.isdisjoint(each["metadata"]["uid"] for each in running_pods(api)))
        queue.make_way()

    wait_for_running_pods(api, 2)
    names = sorted(each["metadata"]["name"] for each in running_pods(api))
    wait_for_equal(lambda: sorted(w["metadata"]["ownerReferences"][0]["name"] for w in api.list("Workload")), names)
    queue.wait_for_usage(2)
    api.delete("Deployment", "web")
    wait_for(lambda: not api.list("Pod") and not api.list("Workload"))
    queue.wait_for_usage(0)


def test_a_stateful_set_waits_starts_is_preempted_restarts_and_scales_through_zero(api, unique):
    queue = Queue(api, unique, cpu=1)
    api.create(parent("StatefulSet", 2))
    wait_until_it_waits(api, "web")
    assert gated(api.get("Pod", "web-0"))
    queue.set_quota(3)
    wait_for_running_pods(api, 2)
    with pytest.raises(ApiError, match="only to or from 0"):
        api.patch("StatefulSet", "web", {"spec": {"replicas": 3}})

    queue.preempt(3)
    wait_for(queue.preemptor_is_admitted)
    assert running_pods(api) == []
    queue.make_way()
    wait_for_running_pods(api, 2)

    for replicas in (1, 3):
        assert (
            "only to or from 0" in api.kubectl("scale", "statefulset/web", f"--replicas={replicas}", check=False).stderr
        )
    # Under this field manager an administrator's write skips the webhook, as any does while the operator is down.
    api.patch("StatefulSet", "web", {"spec": {"replicas": 3}}, fieldManager=names.FIELD_MANAGER)
    wait_for(lambda: "no quota" in warnings_about(api, "web") and api.find("Pod", "web-2"))
    assert gated(api.get("Pod", "web-2"))
    api.patch("StatefulSet", "web", {"spec": {"replicas": 0}})
    wait_for_equal(lambda: condition(workload_of(api, "web"), "QuotaReserved")["reason"], "OnHold")
    queue.wait_for_usage(0)
    wait_for(lambda: not api.get("StatefulSet", "web")["status"]["replicas"])
    api.patch("StatefulSet", "web", {"spec": {"replicas": 3}})
    wait_for_running_pods(api, 3)
    queue.wait_for_usage(3)

    api.delete("StatefulSet", "web")
    wait_for(lambda: not api.list("Pod") and not api.list("Workload"))


def test_with_the_operator_down_only_what_asks_to_be_queued_is_held_up(api, unique, cluster):
    Queue(api, unique, cpu=0)
    api.create_all(pod("stranded"), manifests.local_queue("default", unique("cq")))
    workload_of(api, "stranded")
    cluster.operator.stop()
    try:
        assert not gated(api.create(pod("plain", labels={})))
        assert not api.within("default").create(manifests.job("plain", None), dryRun="All")["spec"]["suspend"]
        for queued in (pod("queued"), manifests.job("queued", "q"), parent("Deployment", 1)):
            with pytest.raises(ApiError, match="failed calling webhook"):
                api.create(queued)

        # The way out that docs/operate/upgrading.md gives for after an uninstall.
        cluster.operator.unregister_webhooks()
        (patch,) = re.findall(
            r"-p '(.*?)'", (Path(__file__).parents[1] / "docs/operate/upgrading.md").read_text(), re.DOTALL
        )
        wait_for(lambda: api.kubectl("patch", "pod", "stranded", "-p", patch, check=False).returncode == 0)
        wait_for(lambda: api.get("Pod", "stranded")["status"]["phase"] == "Running")
        api.delete("Pod", "stranded")
        wait_for(lambda: not api.find("Pod", "stranded"))
    finally:
        cluster.operator.start()
    wait_for(lambda: not api.workloads_of("stranded"))


@pytest.mark.sandbox
def test_the_pods_of_a_group_and_of_a_stateful_set_are_bound_by_rank(api, unique):
    hall = racks.Racks(api, unique, a1=1, a2=1, b1=1, b2=1, b3=1)
    for name, index in (("first", "1"), ("second", "0")):
        ranked = member(name, 2, annotations=racks.IN_ONE_RACK | {PREFIX + "pod-group-pod-index-label": "rank"})
        ranked["metadata"]["labels"]["rank"] = index
        api.create(ranked | {"spec": racks.template()["spec"]})
    wait_for_equal(lambda: hall.running("rank", "rank"), ["a1", "a2"])

    web = parent("StatefulSet", 2)
    web["spec"]["template"] = racks.template(restartPolicy="Always")
    web["spec"]["template"]["metadata"]["labels"] = {"app": "web"}
    api.create(web)
    wait_for_equal(lambda: hall.running("app=web", "apps.kubernetes.io/pod-index"), ["b1", "b2"])
    api.patch("Node", hall.node("b1"), {"spec": {"taints": [{"key": "example.com/broken", "effect": "NoSchedule"}]}})
    api.delete("Pod", "web-0")
    wait_for_equal(lambda: hall.running("app=web", "apps.kubernetes.io/pod-index"), ["b3", "b2"])


@pytest.mark.sandbox
def test_the_evictions_of_a_never_ready_group_add_up_though_each_pod_is_gone_before_the_next(api, unique, cluster):
    Queue(api, unique, cpu=1)
    waiting = {"timeout": "2s", "requeuingStrategy": {"backoffLimitCount": 1, "backoffBaseSeconds": 1}}
    with cluster.reconfigured({"integrations": {"frameworks": ["batch/job", "pod"]}, "waitForPodsReady": waiting}):
        uids = set()
        for name in ("first", "second"):
            api.create(member(name, 1, ready_seconds="never"))
            uids.add(group(api)["metadata"]["uid"])
            wait_for(lambda: not api.list("Pod") and holds(api.get("Workload", "group"), "WaitingForReplacementPods"))
        wait_for_equal(lambda: group(api)["spec"].get("active"), False)
        assert condition(group(api), "Evicted")["reason"] == "DeactivatedDueToRequeuingLimitExceeded"
        assert uids == {group(api)["metadata"]["uid"]}

        api.create(member("third", 1))
        wait_for_equal(lambda: condition(group(api), "WaitingForReplacementPods")["status"], "False")
        assert gated(api.get("Pod", "third"))
        api.patch("Workload", "group", {"spec": {"active": True}})
        wait_for_running_pods(api, 1)
        workload_of(api, "third")
        api.delete("Pod", "third")
        wait_for(lambda: not api.list("Workload"))


RESUMES = {names.CHECKPOINT: "30m", names.RESTART: "2m"}
RESUMABLE = {
    "Job": lambda: manifests.job("a", "q"),
    "Pod": lambda: pod("a"),
    "group": lambda: member("a", 1),
    "StatefulSet": lambda: parent("StatefulSet", 1),
    "Deployment": lambda: parent("Deployment", 1),
}


def annotated(body, annotations):
    body["metadata"]["annotations"] = body["metadata"].get("annotations", {}) | annotations
    return body


def resuming_of_workloads(api):
    stored = [workload["metadata"].get("annotations", {}) for workload in api.list("Workload")]
    return [{key: text for key, text in annotations.items() if key in RESUMES} for annotations in stored]


@pytest.mark.parametrize("kind", RESUMABLE)
def test_how_a_job_resumes_reaches_its_workload_and_follows_edits(api, unique, kind):
    Queue(api, unique, cpu=2)
    with pytest.raises(ApiError, match=f"{names.CHECKPOINT} must be OnSIGTERM, or a duration.*not 'hourly'"):
        api.create(annotated(RESUMABLE[kind](), {names.CHECKPOINT: "hourly"}))
    job = api.create(annotated(RESUMABLE[kind](), RESUMES))
    address = job["kind"], job["metadata"]["name"]
    wait_for_running_pods(api, 1)
    assert resuming_of_workloads(api) == [RESUMES]

    with pytest.raises(ApiError, match=f"{names.RESTART} must be a duration"):
        api.patch(*address, {"metadata": {"annotations": {names.RESTART: "120"}}})
    api.patch(*address, {"metadata": {"annotations": {names.CHECKPOINT: "OnSIGTERM", names.RESTART: None}}})
    wait_for_equal(lambda: resuming_of_workloads(api), [{names.CHECKPOINT: "OnSIGTERM"}])


def test_how_a_workload_made_by_hand_resumes_is_checked_too(api):
    for key, text in (names.CHECKPOINT, "0s"), (names.CHECKPOINT, "30"), (names.RESTART, "OnSIGTERM"):
        with pytest.raises(ApiError, match=f"{key}.: must be"):
            api.create(annotated(manifests.workload("w", "q"), {key: text}))
    api.create(annotated(manifests.workload("w", "q"), {names.CHECKPOINT: "1h0.5m", names.RESTART: "0s"}))
