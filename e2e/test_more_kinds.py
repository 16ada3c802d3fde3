"""Quota holds for the Pods of the serving, training and wrapping kinds, as the checker of the fault tests judges it.

The chart installs the operator. Unlabelled Pods and jobs are queued too, so any child that was not known would show.
"""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from e2e import job_kinds
from e2e.faults import ledger, reading
from e2e.job_kinds import stand_ins
from e2e.support import commands, deployed, manifests
from e2e.support.api import holds
from e2e.support.queueing import (
    NODE_LABELS,
    PREFIX,
    TOLERATION,
    Queue,
    gated,
    running_pods,
    wait_for_running_pods,
    workload_of,
)
from e2e.support.waiting import wait_for, wait_for_equal

pytestmark = pytest.mark.usefixtures("rbac_refuses_the_operator_nothing")

KINDS = (
    "leaderworkerset.x-k8s.io/leaderworkerset",
    "ray.io/rayservice",
    "sparkoperator.k8s.io/sparkapplication",
    "trainer.kubeflow.org/trainjob",
    "workload.codeflare.dev/appwrapper",
)
CONFIG = {
    "integrations": {"frameworks": ["batch/job", "pod", "statefulset", *KINDS]},
    "manageJobsWithoutQueueName": True,
    "sluiceway": {"queueUnlabelledPods": True},
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with deployed.plain_cluster(tmp_path_factory.mktemp("more-kinds")) as plain:
        yield plain


@pytest.fixture(scope="module")
def release(cluster):
    cluster.api.create_all(manifests.namespace(deployed.NAMESPACE), *stand_ins.crds())
    values = "replicas=1", f"config={json.dumps(CONFIG)}"
    deployed.helm(cluster, "install", "sluiceway", "charts/sluiceway", *(f"--set-json={each}" for each in values))
    with deployed.Deployed(cluster) as running:
        running.follow()
        yield running


class Checker:
    def __init__(self, api):
        self._api = api
        self._since = api.request("GET", api.path("Pod")).json()["metadata"]["resourceVersion"]

    def judged(self):
        """The ledger of all that has happened in the namespace."""
        with ThreadPoolExecutor() as threads:
            events = [
                each for found in threads.map(self._events, ("ClusterQueue", "Workload", "Pod")) for each in found
            ]
        result = ledger.Ledger()
        for event in sorted(events, key=lambda event: int(event["object"]["metadata"]["resourceVersion"])):
            result.enter(event["object"]["kind"], event["object"], deleted=event["type"] == "DELETED")
        return result

    def _events(self, kind):
        query = {"watch": "true", "resourceVersion": self._since, "timeoutSeconds": "1"}
        return list(map(json.loads, self._api.request("GET", self._api.path(kind), params=query).iter_lines()))


def preempt(api, queue, cpu):
    labels = {PREFIX + "priority-class": queue.urgent}
    made = stand_ins.template(queue.name, "urgent")
    api.create(manifests.job("urgent", "q", count=cpu, labels=labels, template=made))


@pytest.mark.parametrize(
    "controller",
    [stand_ins.RayService(), stand_ins.TrainJob(), stand_ins.AppWrapper(), stand_ins.SparkApplication()],
    ids=lambda controller: controller.kind,
)
def test_a_job_is_charged_for_all_its_pods_until_they_are_gone(api, unique, controller):
    checker, queue, kind = Checker(api), Queue(api, unique, cpu=3), controller.kind
    job, *_ = [job_kinds.submit(api, each) for each in controller.manifests(stand_ins.template(queue.name))]
    assert controller.suspended(job)
    wait_for(lambda: not controller.suspended(api.get(kind, "a")))
    controller.start(api, api.get(kind, "a"))
    wait_for_running_pods(api, 3)
    assert [each["spec"]["nodeSelector"] for each in running_pods(api)] == [NODE_LABELS] * 3
    api.patch_status(kind, "a", controller.running)
    wait_for(lambda: holds(workload_of(api, "a"), "PodsReady"))
    (workload,) = api.list("Workload")
    assert PREFIX + "sluiceway-pod-requests" not in workload["metadata"].get("annotations", {})

    preempt(api, queue, 3)
    wait_for(lambda: controller.suspended(api.get(kind, "a")))
    api.patch_status(kind, "a", controller.stopped)  # ahead of the Pods
    controller.stop(api)
    wait_for_running_pods(api, 3, "job-name=urgent")
    wait_for(lambda: PREFIX + "podset" not in json.dumps(api.get(kind, "a")["spec"]))
    history = checker.judged()
    assert (history.findings, history.counts["Pod starts"]) == ([], 6)


def test_a_job_set_that_is_admitted_again_in_another_flavor_keeps_nothing_of_the_first(api, unique):
    spot, reserved, queue = unique("spot"), unique("reserved"), unique("cq")
    api.create_all(
        manifests.flavor(spot, nodeLabels={spot: "yes"}, tolerations=[TOLERATION]),
        manifests.flavor(reserved, nodeLabels={reserved: "yes"}),
        manifests.cluster_queue(
            queue, {spot: {"cpu": 3}, reserved: {"cpu": 3}}, preemption={"withinClusterQueue": "LowerPriority"}
        ),
        manifests.local_queue("q", queue),
    )

    def selectors():
        stand_ins.reconcile_job_set(api)
        return [pod["spec"]["nodeSelector"] for pod in running_pods(api)]

    job_kinds.submit(api, stand_ins.job_set(stand_ins.template(queue)))
    wait_for_equal(selectors, [{spot: "yes"}] * 3)
    only_spot = {"matchExpressions": [{"key": reserved, "operator": "DoesNotExist"}]}
    urgent = manifests.workload("urgent", "q", count=3, priority=100)
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [only_spot]}}
    urgent["spec"]["podSets"][0]["template"]["spec"]["affinity"] = {"nodeAffinity": required}
    api.create(urgent)
    wait_for_equal(selectors, [{reserved: "yes"}] * 3)
    assert not any(TOLERATION in pod["spec"]["tolerations"] for pod in running_pods(api))


def test_a_runtime_cannot_be_deleted_until_its_train_jobs_have_ended(api, unique):
    trainer = stand_ins.TrainJob()
    for manifest in trainer.manifests(stand_ins.template(Queue(api, unique, cpu=3).name)):
        job_kinds.submit(api, manifest)
    wait_for(lambda: not trainer.suspended(api.get("TrainJob", "a")))
    trainer.start(api, api.get("TrainJob", "a"))

    def refusal():
        return api.kubectl("delete", "trainingruntime", "r", "--dry-run=server", check=False).stderr

    wait_for(lambda: "could not be stopped without it" in refusal())
    api.patch_status("TrainJob", "a", {"conditions": [{"type": "Complete", "status": "True"}]})
    wait_for(lambda: not refusal())


def test_kuberays_redis_cleanup_runs_while_its_elastic_service_is_being_stopped(api, unique):
    queue, service = Queue(api, unique, cpu=3), stand_ins.RayService()
    (manifest,) = service.manifests(stand_ins.template(queue.name))
    manifest["metadata"]["annotations"] = {PREFIX + "elastic-job": "true"}
    job_kinds.submit(api, manifest)
    wait_for(lambda: not service.suspended(api.get("RayService", "a")))
    service.start(api, api.get("RayService", "a"))
    wait_for_running_pods(api, 3)
    cleanup = stand_ins.redis_cleanup_job(api.get("RayCluster", "child"))

    queue.preempt(3)
    wait_for(lambda: api.get("RayService", "a")["spec"].get("suspend"))
    api.delete("Pod", "ray-0")
    api.create(cleanup)
    wait_for(queue.preemptor_is_admitted)  # so the workers that outlived the head have been removed
    wait_for_running_pods(api, 1, "job-name=cleanup")
    assert not api.get("Job", "cleanup")["spec"]["suspend"]


def test_each_replica_of_a_leader_worker_set_has_quota_through_a_rollout_and_a_preemption(api, unique):
    checker, queue = Checker(api), Queue(api, unique, cpu=3)
    job_kinds.submit(api, stand_ins.leader_worker_set(stand_ins.template(queue.name, restartPolicy="Always"), 2))

    def settle(running, waiting, surge=0):
        def counts():
            stand_ins.reconcile_leader_worker_set(api, surge)
            found = api.list("Pod", labelSelector=f"{stand_ins.LWS}name")
            return len(running_pods(api, f"{stand_ins.LWS}name")), sum(map(gated, found)), len(found)

        wait_for_equal(counts, (running, waiting, running + waiting))

    settle(2, 2)
    explained = commands.data(api.kubeconfig, "explain", "lws/a", "-n", api.namespace)
    assert sorted(each["workload"]["state"] == "Waiting" for each in explained["items"]) == [False, True]
    queue.set_quota(4)
    settle(4, 0)

    revision = {"workerTemplate": {"metadata": {"labels": {"revision": "2"}}}}
    api.patch("LeaderWorkerSet", "a", {"spec": {"leaderWorkerTemplate": revision}})
    settle(4, 2, surge=1)
    api.delete("Pod", "a-1", propagationPolicy="Foreground")
    settle(4, 2, surge=1)
    assert len(running_pods(api, "revision=2")) == 2
    settle(4, 0)
    wait_for_equal(lambda: len(api.workloads_of("a")), 2)

    preempt(api, queue, 2)
    wait_for_running_pods(api, 2, "job-name=urgent")
    settle(2, 2)
    for kind, name in (("LeaderWorkerSet", "a"), ("StatefulSet", "a")):  # the collector may not know the kind yet
        api.kubectl("delete", kind, name, "--ignore-not-found")
    wait_for_equal(lambda: len(api.list("Workload")), 1)
    assert checker.judged().findings == []


def test_a_bare_pod_waits_for_a_queue_or_takes_the_default_one(api, unique):
    queue = Queue(api, unique, cpu=1)
    bare = manifests.manifest("v1", "Pod", "bare", spec=manifests.pod_template()["spec"])
    assert gated(api.create(bare))
    api.create(manifests.local_queue("default", queue.name))
    bare["metadata"]["name"] = "defaulted"
    wait_for(lambda: reading.label(api.create(bare, dryRun="All"), manifests.QUEUE_LABEL))
    assert gated(api.create(bare))
    wait_for_equal(lambda: [each["metadata"]["name"] for each in running_pods(api)], ["defaulted"])


def test_kubectl_warns_of_a_queue_label_on_a_kind_that_is_not_enabled(api):
    made = manifests.pod_template(restartPolicy="Always") | {"metadata": {"labels": {"app": "web"}}}
    spec = {"replicas": 0, "selector": {"matchLabels": {"app": "web"}}, "template": made}

    def warnings(kind, labels):
        manifest = manifests.manifest("apps/v1", kind, "web", labels, spec=spec)
        return api.kubectl("create", "--dry-run=server", "-f-", stdin=manifest).stderr

    wait_for(lambda: "this Deployment runs without quota" in warnings("Deployment", job_kinds.QUEUED))
    assert warnings("Deployment", {}) == warnings("StatefulSet", job_kinds.QUEUED) == ""


def test_explain_reads_the_runtime_of_a_train_job_that_is_not_submitted_yet(api, unique):
    queue = Queue(api, unique, cpu=2)
    job, runtime = stand_ins.TrainJob().manifests(stand_ins.template(queue.name))
    api.create(runtime)
    answer = commands.data(api.kubeconfig, "explain", "-f", "-", "-n", api.namespace, stdin=json.dumps(job), status=3)
    assert [each["workload"]["cause"] for each in answer["items"]] == ["NeverFits"]
