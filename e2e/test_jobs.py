"""batch/v1 Jobs under Kubernetes' own Job controller. The recorded Kueue cases cover the plain paths."""

import pytest

from e2e.support import asynchronous, manifests
from e2e.support.api import ApiError, condition, holds
from e2e.support.queueing import (
    NODE_LABELS,
    PREFIX,
    TOLERATION,
    Queue,
    wait_for_running_pods,
    wait_until_it_waits,
    warnings_about,
    workload_of,
)
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import config, resources
from sluiceway.controller import jobs, runtime
from sluiceway.controller.jobs import store
from sluiceway.kube import client, credentials


def suspended(api, name):
    return api.get("Job", name)["spec"]["suspend"]


def test_a_job_waits_starts_and_finishes(api, unique):
    queue = Queue(api, unique, cpu=0)
    submitted = api.create(manifests.job("a", "q", count=2, run_seconds=0))
    assert submitted["spec"]["suspend"]
    wait_until_it_waits(api, "a")
    assert not condition(workload_of(api, "a"), "PodsReady")

    queue.set_quota(2)
    wait_for(lambda: not suspended(api, "a"))
    template = api.get("Job", "a")["spec"]["template"]
    assert (template["spec"]["nodeSelector"], template["spec"]["tolerations"]) == (NODE_LABELS, [TOLERATION])
    assert template["metadata"]["labels"][PREFIX + "cluster-queue-name"] == queue.name
    wait_for(lambda: holds(api.get("Job", "a"), "Complete"))
    wait_for_equal(lambda: condition(workload_of(api, "a"), "Finished")["reason"], "Succeeded")
    wait_for(lambda: not workload_of(api, "a")["metadata"].get("finalizers"))
    queue.wait_for_usage(0)


def test_preemption_waits_for_the_pods_to_exit_and_restores_the_template(api, unique):
    queue = Queue(api, unique, cpu=2)
    submitted = api.create(manifests.job("a", "q", count=2, template=manifests.pod_template(stop_seconds=2)))
    wait_for(lambda: holds(workload_of(api, "a"), "PodsReady"))

    queue.preempt(2)
    wait_for(queue.preemptor_is_admitted)
    assert [pod for pod in api.list("Pod") if pod["status"]["phase"] == "Running"] == []
    wait_for_equal(lambda: api.get("Job", "a")["spec"], submitted["spec"])

    queue.make_way()
    wait_for_running_pods(api, 2)
    assert len(api.workloads_of("a")) == 1


def test_a_failed_job_gives_its_quota_back(api, unique):
    queue = Queue(api, unique, cpu=1)
    api.create(manifests.job("a", "q", template=manifests.pod_template(run_seconds=0, exit_code=1)))
    wait_for_equal(lambda: condition(workload_of(api, "a"), "Finished")["reason"], "Failed")
    assert "backoff limit" in condition(workload_of(api, "a"), "Finished")["message"]
    queue.wait_for_usage(0)


def test_the_job_of_a_cron_job_is_queued(api, unique):
    Queue(api, unique, cpu=0)
    job = manifests.job("", "q")
    template = {"metadata": {"labels": job["metadata"]["labels"]}, "spec": job["spec"]}
    spec = {"schedule": "0 0 1 1 *", "jobTemplate": template}
    api.create(manifests.manifest("batch/v1", "CronJob", "yearly", spec=spec))
    api.kubectl("create", "job", "now", "--from=cronjob/yearly")
    assert api.get("Job", "now")["metadata"]["ownerReferences"][0]["kind"] == "CronJob"
    assert suspended(api, "now")
    wait_until_it_waits(api, "now")


def test_unsuspending_by_hand_is_undone_in_the_same_request(api, unique):
    Queue(api, unique, cpu=0)
    api.create(manifests.job("a", "q"))
    assert api.patch("Job", "a", {"spec": {"suspend": False}})["spec"]["suspend"]
    assert api.patch("Job", "a", {"spec": {"suspend": None}})["spec"]["suspend"]


def test_a_submitter_gains_nothing_by_the_operators_field_manager_or_an_owner_reference(api, unique):
    Queue(api, unique, cpu=1)
    parent = api.create(manifests.job("parent", "q"))
    wait_for(lambda: not suspended(api, "parent"))
    api.kubectl("create", "role", "submit", "--verb=create,get,patch", "--resource=jobs")
    api.kubectl("create", "rolebinding", "submit", "--role=submit", "--user=submitter")
    wait_for(lambda: api.kubectl("--as=submitter", "auth", "can-i", "create", "jobs", check=False).returncode == 0)

    forged = manifests.job("forged", "q")
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "parent", "uid": parent["metadata"]["uid"]}
    forged["metadata"]["ownerReferences"] = [owner | {"controller": True}]
    api.kubectl("--as=submitter", "create", "-f-", stdin=forged)
    wait_until_it_waits(api, "forged")
    patch = '{"metadata": {"annotations": null}, "spec": {"suspend": false}}'
    arguments = ("--as=submitter", "patch", "job/forged", "--type=merge", "--field-manager=kueue-admission")
    assert api.kubectl(*arguments, "-p", patch, "-o=jsonpath={.spec.suspend}").stdout == "true"
    assert "sluiceway.dev/owner-unverified" in api.get("Job", "forged")["metadata"]["annotations"]


def test_raising_parallelism_suspends_the_job_and_queues_it_again(api, unique):
    queue = Queue(api, unique, cpu=2)
    api.create(manifests.job("a", "q", completions=10))
    wait_for_running_pods(api, 1)

    assert api.patch("Job", "a", {"spec": {"parallelism": 3}})["spec"]["suspend"]
    wait_for(lambda: workload_of(api, "a")["spec"]["podSets"][0]["count"] == 3)
    wait_until_it_waits(api, "a")
    assert "nodeSelector" not in workload_of(api, "a")["spec"]["podSets"][0]["template"]["spec"]
    queue.wait_for_usage(0)
    queue.set_quota(3)
    wait_for_running_pods(api, 3)


@pytest.mark.sandbox
def test_an_indexed_job_holds_quota_only_for_the_indexes_that_are_left(api, unique):
    queue = Queue(api, unique, cpu=3)
    api.create(manifests.job("a", "q", count=3, completionMode="Indexed", backoffLimitPerIndex=0, backoffLimit=None))
    wait_for_running_pods(api, 3)
    for index, phase in ((0, "Succeeded"), (1, "Failed")):
        (pod,) = api.list("Pod", labelSelector=f"batch.kubernetes.io/job-completion-index={index}")
        api.patch_status("Pod", pod["metadata"]["name"], {"phase": phase})
    wait_for(lambda: api.get("Job", "a")["status"]["failedIndexes"] == "1")
    wait_for_equal(lambda: workload_of(api, "a")["status"]["reclaimablePods"], [{"name": "main", "count": 2}])
    queue.wait_for_usage(1)


def test_a_deleted_workload_is_made_again_and_a_deleted_job_leaves_none(api, unique):
    queue = Queue(api, unique, cpu=1)
    api.create(manifests.job("a", "q"))
    wait_for_running_pods(api, 1)
    first = workload_of(api, "a")["metadata"]
    api.delete("Workload", first["name"])
    wait_for(lambda: workload_of(api, "a")["metadata"]["uid"] != first["uid"] and not suspended(api, "a"))

    api.delete("Job", "a")
    wait_for_equal(lambda: api.list("Workload"), [])
    queue.wait_for_usage(0)


def test_a_waiting_job_can_move_to_another_queue_or_leave(api, unique):
    Queue(api, unique, cpu=1)
    api.create_all(manifests.job("moves", "nowhere"), manifests.job("leaves", "nowhere"))
    before = workload_of(api, "moves")["metadata"]["uid"]
    workload_of(api, "leaves")
    api.patch("Job", "moves", {"metadata": {"labels": {manifests.QUEUE_LABEL: "q"}}})
    api.patch("Job", "leaves", {"metadata": {"labels": {manifests.QUEUE_LABEL: None}}})
    wait_for(lambda: not suspended(api, "moves"))
    assert workload_of(api, "moves")["metadata"]["uid"] == before
    wait_for_equal(lambda: api.workloads_of("leaves"), [])
    with pytest.raises(ApiError, match="queue-name cannot be set or changed while the Job is running"):
        api.patch("Job", "moves", {"metadata": {"labels": {manifests.QUEUE_LABEL: "nowhere"}}})


def test_a_job_says_that_its_priority_class_is_missing_and_is_queued_when_it_appears(api, unique):
    Queue(api, unique, cpu=1)
    api.create(manifests.job("a", "q", labels={PREFIX + "priority-class": unique("late")}))
    wait_for(lambda: f"WorkloadPriorityClass '{unique('late')}' does not exist" in warnings_about(api, "a"))
    api.create(manifests.priority_class(unique("late"), 7))
    assert workload_of(api, "a")["spec"]["priority"] == 7


def test_a_job_adopts_its_prebuilt_workload(api, unique):
    Queue(api, unique, cpu=1)
    api.create(manifests.job("a", "q", labels={PREFIX + "prebuilt-workload-name": "mine"}))
    api.create(manifests.workload("mine", "q"))
    wait_for_running_pods(api, 1)
    assert [each["metadata"]["name"] for each in api.list("Workload")] == ["mine"]


def test_a_bad_label_is_refused_with_its_name(api):
    with pytest.raises(ApiError, match="max-exec-time-seconds must be a whole number"):
        api.create(manifests.job("a", "q", labels={PREFIX + "max-exec-time-seconds": "1h"}))


def test_the_default_queue_refuses_nothing(api, unique):
    api.create(manifests.local_queue("default", unique("cq")))
    unreadable = manifests.job("a", None, labels={PREFIX + "max-exec-time-seconds": "1h"})
    wait_for(lambda: api.create(unreadable, dryRun="All")["spec"]["suspend"])
    assert "the default LocalQueue cannot take this Job" in api.kubectl("create", "-f-", stdin=unreadable).stderr


@asynchronous.in_a_loop
async def test_a_workload_seen_before_its_owner_is_not_taken_for_an_orphan(bare_cluster, unique):
    """The job controller runs here with no watches, so it sees Workloads and never their Jobs."""
    api, alive, gone = bare_cluster.api, unique("alive"), unique("gone")
    stored = []
    for name in (alive, gone):
        uid = api.create(manifests.job(name, "q"))["metadata"]["uid"]
        workload = manifests.workload(name, "q")
        owner = {"apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": uid, "controller": True}
        workload["metadata"] |= {"ownerReferences": [owner], "finalizers": [PREFIX + "resource-in-use"]}
        stored.append(api.create(workload))
    api.delete("Job", gone)

    async with client.Client(credentials.load(bare_cluster.kubeconfig)) as connection:
        running = runtime.Runtime(config.Configuration(), connection)
        jobs.install(running, connection, store.Store())
        running.elected, running.unsynced = True, set()
        for workload in stored:
            running.observe(resources.WORKLOADS, workload)
        await asynchronous.wait_for(lambda: "deletionTimestamp" in api.get("Workload", gone)["metadata"])
        await asynchronous.wait_for(lambda: not any(map(len, running.work_queues)))
    assert api.get("Workload", alive) == stored[0]

    api.delete("Job", alive)
    api.delete("Workload", alive)
    for name in (alive, gone):
        api.patch("Workload", name, {"metadata": {"finalizers": None}})


def test_manage_jobs_without_queue_name_suspends_every_job(api, cluster):
    only_here = {"matchLabels": {"kubernetes.io/metadata.name": api.namespace}}
    with cluster.reconfigured({"manageJobsWithoutQueueName": True, "managedJobsNamespaceSelector": only_here}):
        wait_for(lambda: api.create(manifests.job("a", None), dryRun="All")["spec"]["suspend"])
        api.create(manifests.job("a", None))
        assert "queueName" not in workload_of(api, "a")["spec"]
        assert not api.within("default").create(manifests.job("b", None), dryRun="All")["spec"]["suspend"]
