"""A manager with the chart's RBAC, and two workers that grant it what the example does."""

import contextlib
import json
import sys
import time

import pytest
import yaml

from charts import generate
from e2e import job_kinds
from e2e.faults import proxy
from e2e.job_kinds import stand_ins
from e2e.multikueue import fleet as fleets
from e2e.support import clusters, commands, elastic, manifests
from e2e.support.api import condition, holds
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import times
from sluiceway.checks.multikueue import cluster_profiles, origins
from sluiceway.sandbox import workers

pytestmark = pytest.mark.sandbox

NAMESPACE = generate.NAMESPACE
# It answers with what the profile's extension holds.
PLUGIN = {
    "apiVersion": "client.authentication.k8s.io/v1",
    "command": sys.executable,
    "args": [
        "-c",
        "import json, os; print(json.loads(os.environ['KUBERNETES_EXEC_INFO'])['spec']['cluster']['config']['say'])",
    ],
    "provideClusterInfo": True,
}
MULTIKUEUE = {
    "workerLostTimeout": "6s",
    "externalFrameworks": [{"name": "Pipeline.v1.example.com"}],
    "clusterProfile": {"accessProviders": [{"name": "cloud", "execConfig": PLUGIN}]},
}
CONFIG = fleets.FRAMEWORKS | {"namespace": NAMESPACE, "multiKueue": MULTIKUEUE}
VALUES = {"multiKueue": {"enabled": True}, "visibility": {"enabled": True}, "config": CONFIG}
PREFIX = "kueue.x-k8s.io/"


def grant(worker, rule):
    rbac = "rbac.authorization.k8s.io"
    manager = {"kind": "ServiceAccount", "name": "multikueue-manager", "namespace": "kube-system"}
    role = {"apiGroup": rbac, "kind": "ClusterRole", "name": "more"}
    worker.api.create_all(
        manifests.manifest(f"{rbac}/v1", "ClusterRole", "more", rules=[rule]),
        manifests.manifest(f"{rbac}/v1", "ClusterRoleBinding", "more", roleRef=role, subjects=[manager]),
    )


@pytest.fixture(scope="module")
def running_fleet(tmp_path_factory):
    with fleets.running(tmp_path_factory.mktemp("fleet")) as fleet:
        manager = fleet.manager
        manager.api.apply(manifests.namespace(NAMESPACE))
        for cluster in (manager, fleet.workers["west"]):
            cluster.api.create_all(*stand_ins.crds(), job_kinds.definition("example.com/v1", "Pipeline", "pipelines"))
        manager.api.create(
            job_kinds.definition(cluster_profiles.RESOURCE.api_version, "ClusterProfile", "clusterprofiles")
        )
        for worker in fleet.workers.values():
            grant(worker, {"apiGroups": ["example.com"], "resources": ["pipelines"], "verbs": ["*"]})
        for each in generate.render(VALUES):
            if each["kind"] == "ServiceAccount" or each["apiVersion"].startswith("rbac."):
                manager.api.apply(each)
        token = manager.plane.service_account_token(NAMESPACE, "sluiceway")
        manager.plane.credentials.write_kubeconfig(manager.operator.kubeconfig, manager.plane.url, token)
        manager.operator.config_file = clusters.config_file(CONFIG, manager.plane.state)
        manager.operator.start()
        fleet.join(NAMESPACE)
        yield fleet


@pytest.fixture
def fleet(running_fleet):
    """Deleting what a test has made on the manager must empty the workers."""
    yield running_fleet
    for kind in ("Job", "JobSet", "LeaderWorkerSet", "StatefulSet", "Pod"):
        running_fleet.manager.api.delete(kind)
    wait_for_equal(running_fleet.left_on_workers, [])
    assert running_fleet.checker.findings() == []
    assert "is forbidden" not in running_fleet.manager.operator.process.log.read_text()


def workload(fleet, name):
    return wait_for(lambda: fleet.manager.api.workloads_of(name))[0]


def worker_of(fleet, name):
    return wait_for(lambda: workload(fleet, name)["status"]["clusterName"])


def check_message(fleet, name):
    return workload(fleet, name)["status"]["admissionChecks"][0]["message"]


def running_on(fleet, worker, name):
    pods = fleet.workers[worker].api.list("Pod", labelSelector=f"{fleets.checker.JOB_LABEL}={name}")
    return sum(pod["status"]["phase"] == "Running" for pod in pods)


def set_quota(cluster, queue, cpus):
    groups = manifests.cluster_queue(queue, {"default": {"cpu": cpus}})["spec"]["resourceGroups"]
    cluster.api.patch("ClusterQueue", queue, {"spec": {"resourceGroups": groups}})


def test_a_job_says_why_each_worker_makes_it_wait_and_runs_on_the_first_with_room(fleet, unique):
    queue, api = unique("q"), fleet.manager.api
    fleet.add_queue(queue, 4, east=1, west=0)
    job = fleets.job("wide", queue, count=2, run_seconds=1)
    job["spec"]["ttlSecondsAfterFinished"] = 3600
    assert api.create(job)["spec"]["managedBy"] == PREFIX + "multikueue"
    wait_for(lambda: all(f"Worker {name}: " in check_message(fleet, "wide") for name in fleets.NAMES))
    assert "Worker west: " in commands.run(fleet.manager.kubeconfig, "explain", "job/wide").stdout
    assert fleet.manager.metrics().value("sluiceway_worker_workloads", cluster="west", status="pending") == 1

    set_quota(fleet.workers["west"], queue, 2)
    wait_for(lambda: holds(workload(fleet, "wide"), "Finished"))
    assert condition(workload(fleet, "wide"), "Finished")["reason"] == "Succeeded"
    assert (worker_of(fleet, "wide"), api.get("Job", "wide")["status"]["succeeded"]) == ("west", 2)
    assert (api.list("Pod"), fleet.checker.starts["wide"]) == ([], 2)
    assert (
        fleet.manager.metrics().value("multikueue_workloads_admitted_total", cluster_queue=queue, cluster="west") == 1
    )
    wait_for_equal(fleet.left_on_workers, [])


def test_a_preemptor_on_the_manager_waits_until_its_victims_pods_have_left_the_worker(fleet, unique):
    queue, api = unique("q"), fleet.manager.api
    fleet.add_queue(queue, 1, east=2, west=2)
    api.create(manifests.priority_class(unique("high"), 100))
    api.create(fleets.job("low", queue, stop_seconds=3))
    worker = worker_of(fleet, "low")
    wait_for(lambda: api.get("Job", "low")["status"]["ready"])
    assert commands.data(fleet.manager.kubeconfig, "explain", "job/low")["items"][0]["workload"]["worker"] == worker

    api.create(fleets.job("high", queue, labels={PREFIX + "priority-class": unique("high")}, run_seconds=1))
    wait_for(lambda: holds(workload(fleet, "high"), "QuotaReserved"))
    assert running_on(fleet, worker, "low") == 0
    wait_for(lambda: holds(api.get("Job", "high"), "Complete"))
    wait_for(lambda: fleet.checker.starts["low"] == 2 and api.get("Job", "low")["status"]["ready"])


def test_a_job_is_extended_only_if_its_worker_agrees(fleet, unique):
    queue = unique("q")
    east = fleet.workers["east"].api
    fleet.add_queue(queue, 1, east=1, west=0)
    fleet.manager.api.create(fleets.job("train", queue, labels={PREFIX + "max-exec-time-seconds": "600"}))
    wait_for(lambda: running_on(fleet, "east", "train"))
    window = {"start": times.stamp(time.time() + 3600), "end": times.stamp(time.time() + 7200)}
    spec = window | {"flavor": "default", "resources": {"cpu": 1000}}
    east.create(manifests.manifest("sluiceway.dev/v1alpha1", "Reservation", queue, spec=spec))
    wait_for(lambda: holds(east.get("Reservation", queue), "Ready"))

    def extend(*arguments, status=0):
        return commands.run(fleet.manager.kubeconfig, "extend", "job/train", "--to", *arguments, status=status).stderr

    def limit_on_the_worker():
        return east.get("Workload", workload(fleet, "train")["metadata"]["name"])["spec"]["maximumExecutionTimeSeconds"]

    assert f"worker east refuses: it would be in the way of Reservation {queue}" in extend("2h", status=1)
    extend("20m")
    wait_for_equal(limit_on_the_worker, 1200)
    extend("2h", "--past-policy")
    wait_for_equal(limit_on_the_worker, 7200)
    east.delete("Reservation", queue)


def test_a_victims_pods_on_a_worker_get_no_more_time_than_the_manager_allows(fleet, unique):
    queue, api = unique("q"), fleet.manager.api
    fleet.add_queue(queue, 1, east=2, west=0)
    api.create(manifests.priority_class(unique("high"), 100))
    api.create(fleets.job("slow", queue, stop_seconds=5, terminationGracePeriodSeconds=86400))
    wait_for(lambda: running_on(fleet, "east", "slow"))

    def grace_period():
        pods = fleet.workers["east"].api.list("Pod", labelSelector=f"{fleets.checker.JOB_LABEL}=slow")
        return max((pod["metadata"].get("deletionGracePeriodSeconds", 0) for pod in pods), default=0)

    api.create(fleets.job("urgent", queue, labels={PREFIX + "priority-class": unique("high")}, run_seconds=1))
    assert 240 < wait_for(grace_period) <= 300
    wait_for(lambda: holds(api.get("Job", "urgent"), "Complete"))
    wait_for(lambda: fleet.checker.starts["slow"] == 2 and api.get("Job", "slow")["status"]["ready"])


def test_a_job_that_its_worker_evicts_moves_to_another(fleet, unique):
    queue = unique("q")
    fleet.add_queue(queue, 1, west=0)
    with fleet.proxies["east"].spoiling(lambda call: call.method == "POST", proxy.lose_reply, times=2) as lost:
        fleet.manager.api.create(fleets.job("moved", queue, stop_seconds=2))
        wait_for(lambda: running_on(fleet, "east", "moved"))
    assert lost.hits
    set_quota(fleet.workers["west"], queue, 1)
    fleet.workers["east"].api.patch("ClusterQueue", queue, {"spec": {"stopPolicy": "HoldAndDrain"}})
    wait_for(lambda: running_on(fleet, "west", "moved"))


def test_a_lost_worker_delays_no_other_and_loses_its_stale_job_when_it_returns(fleet, unique):
    queue, api = unique("q"), fleet.manager.api
    fleet.add_queue(queue, 2, west=0)
    api.create(fleets.job("stranded", queue))
    wait_for(lambda: running_on(fleet, "east", "stranded"))
    set_quota(fleet.workers["west"], queue, 2)
    with fleet.partitioned("east"):
        api.create(fleets.job("bystander", queue))
        assert worker_of(fleet, "bystander") == "west"
        wait_for_equal(
            lambda: condition(api.get("MultiKueueCluster", "east"), "Active")["reason"], "ClientConnectionFailed"
        )
        assert fleet.manager.metrics().value("sluiceway_worker_connected", cluster="east") == 0
        wait_for_equal(fleet.checker.findings, ["stranded has Pods on west and on east"])
    fleet.checker.doubled.clear()
    wait_for_equal(lambda: fleet.workers["east"].api.list("Pod"), [])
    assert worker_of(fleet, "stranded") == "west"


def test_pods_and_stateful_sets_run_on_a_worker_and_stay_gated_on_the_manager(fleet, unique):
    queue, api = unique("q"), fleet.manager.api
    fleet.add_queue(queue, 5)
    labels = {manifests.QUEUE_LABEL: queue}
    for name, job, group in (("lone", "lone", False), ("member-0", "group", True), ("member-1", "group", True)):
        pod = manifests.manifest("v1", "Pod", name, **fleets.template(job, run_seconds=1))
        pod["metadata"] |= {"name": name, "labels": pod["metadata"]["labels"] | labels}
        if group:
            pod["metadata"]["labels"][PREFIX + "pod-group-name"] = "group"
            pod["metadata"]["annotations"][PREFIX + "pod-group-total-count"] = "2"
        api.create(pod)
    template = fleets.template("serving", restartPolicy="Always")
    spec = {"replicas": 2, "selector": {"matchLabels": template["metadata"]["labels"]}, "template": template}
    api.create(manifests.manifest("apps/v1", "StatefulSet", "serving", labels, spec=spec))

    for name in ("lone", "member-0"):
        wait_for_equal(lambda name=name: condition(workload(fleet, name), "Finished")["reason"], "Succeeded")
    wait_for_equal(lambda: running_on(fleet, worker_of(fleet, "serving"), "serving"), 2)
    assert all(pod["spec"]["schedulingGates"] for pod in api.list("Pod"))
    api.patch("StatefulSet", "serving", {"spec": {"replicas": 0}})
    wait_for_equal(fleet.left_on_workers, [])
    wait_for(lambda: not holds(workload(fleet, "serving"), "QuotaReserved"))


def test_custom_kinds_go_to_the_worker_that_has_their_crds(fleet, unique):
    queue, api, west = unique("q"), fleet.manager.api, fleet.workers["west"].api
    fleet.add_queue(queue, 7)
    assert "It gets no jobsets" in condition(api.get("MultiKueueCluster", "east"), "Active")["message"]
    labels, serving = {manifests.QUEUE_LABEL: queue}, fleets.template("serving", restartPolicy="Always")
    replicas = stand_ins.leader_worker_set(serving, 2)
    job_kinds.submit(api, replicas | {"metadata": {"name": "a", "labels": labels}})
    job_kinds.submit(api, job_kinds.job("JobSet", "set", labels=labels))

    sent = wait_for(lambda: (job := west.find("JobSet", "set")) and not job["spec"]["suspend"] and job)
    assert sent["spec"]["surprise"] == api.get("JobSet", "set")["spec"]["surprise"] and "managedBy" not in sent["spec"]
    for step in ("running", "finished"):
        west.patch_status("JobSet", "set", status := job_kinds.SAMPLES["JobSet"][step])
        wait_for(lambda status=status: status.items() <= api.get("JobSet", "set")["status"].items())
    wait_for(lambda: holds(workload(fleet, "set"), "Finished") and not west.find("JobSet", "set"))

    wait_for(lambda: west.find("LeaderWorkerSet", "a"))
    wait_for_equal(lambda: stand_ins.reconcile_leader_worker_set(west) or running_on(fleet, "west", "serving"), 4)
    assert [each["status"]["clusterName"] for each in api.workloads_of("a")] == ["west", "west"]


def test_what_cannot_be_sent_is_rejected_and_a_workers_own_namesake_is_left_alone(fleet, unique):
    queue, api, east = unique("q"), fleet.manager.api, fleet.workers["east"].api
    fleet.add_queue(queue, 2, west=0)
    api.create(manifests.workload("bare", queue))
    wait_for(
        lambda: "no job of a kind that can be sent" in condition(api.get("Workload", "bare"), "Evicted")["message"]
    )

    east.create(manifests.job("taken", None, suspend=True))
    api.create(fleets.job("taken", queue))
    wait_for(lambda: "Worker east refused the job" in condition(workload(fleet, "taken"), "Evicted")["message"])
    wait_for_equal(fleet.left_on_workers, ["east: Job taken"])
    east.delete("Job", "taken")


def test_another_manager_with_the_default_origin_keeps_its_jobs(fleet, unique):
    queue, east = unique("q"), fleet.workers["east"].api
    fleet.add_queue(queue, 2, west=0)
    fleet.manager.api.create(fleets.job("ours", queue))
    marks = wait_for(lambda: east.find("Job", "ours"))["metadata"]["annotations"]
    assert marks[origins.MANAGER_UID] == fleet.manager.api.get("Namespace", "kube-system")["metadata"]["uid"]
    for name, manager_uid in (("theirs", "another"), ("left-over", marks[origins.MANAGER_UID])):
        labels = {PREFIX + "multikueue-origin": "multikueue"}
        for body in (manifests.workload(name, "none"), manifests.job(name, None, suspend=True)):
            body["metadata"] |= {"labels": labels | {PREFIX + "prebuilt-workload-name": name}}
            body["metadata"]["annotations"] = {origins.MANAGER_UID: manager_uid}
            east.create(body)
    fleet.manager.api.delete("Job", "ours")
    wait_for_equal(fleet.left_on_workers, ["east: Workload theirs", "east: Job theirs"])
    for kind in ("Job", "Workload"):
        east.delete(kind, "theirs")


def test_a_kubeconfig_that_would_run_a_program_is_refused_until_it_is_mended(fleet, tmp_path):
    api, good = fleet.manager.api, workers.kubeconfig(fleet.workers["east"].plane)
    plugin = f"exec: {{apiVersion: client.authentication.k8s.io/v1, command: touch, args: [{tmp_path / 'ran'}]}}"
    with contextlib.ExitStack() as stack:
        stack.callback(api.delete, "MultiKueueCluster", "third")
        workers.join(api, NAMESPACE, "third", good.replace("token:", f"{plugin}\n    token:"))
        wait_for_equal(
            lambda: condition(api.get("MultiKueueCluster", "third"), "Active")["reason"], "InsecureKubeConfig"
        )
        assert not (tmp_path / "ran").exists()
        workers.join(api, NAMESPACE, "third", good)
        wait_for(lambda: holds(api.get("MultiKueueCluster", "third"), "Active"))


def test_only_one_worker_preempts_for_a_job(fleet, unique):
    queue, api = unique("q"), fleet.manager.api
    fleet.add_queue(queue, 1)
    api.create(manifests.priority_class(unique("high"), 100))
    for worker in fleet.workers.values():
        worker.api.create(manifests.job("own", queue, template=manifests.pod_template(stop_seconds=2)))
        wait_for(lambda worker=worker: worker.api.get("Job", "own")["status"]["ready"])
    api.create(fleets.job("pressing", queue, labels={PREFIX + "priority-class": unique("high")}))
    chosen = worker_of(fleet, "pressing")
    for name, worker in fleet.workers.items():
        assert ("schedulingStats" in worker.api.workloads_of("own")[0]["status"]) is (name == chosen)
        worker.api.delete("Job", "own")
    status = {"cluster_queue": queue, "cluster": chosen, "active": "True"}
    assert fleet.manager.metrics().value("multikueue_cluster_status", **status) == 1


def test_an_elastic_job_grows_and_shrinks_on_its_worker_without_a_restart(fleet, unique):
    queue, api, east = unique("q"), fleet.manager.api, fleet.workers["east"]
    fleet.add_queue(queue, 9, east=2, west=0)
    job = fleets.job("a", queue)
    job["metadata"]["annotations"] = elastic.ELASTIC
    job["spec"]["completions"] = 100
    api.create(job)
    wait_for(lambda: running_on(fleet, "east", "a"))
    (first,) = elastic.names(east.api.list("Pod"))

    def resize(count):
        api.patch("Job", "a", {"spec": {"parallelism": count}})

    def wait_until_it_runs_with(count):
        for cluster in (api, east.api):
            wait_for_equal(lambda cluster=cluster: elastic.live_slices(cluster), [([count], True)])
        wait_for_equal(lambda: (running_on(fleet, "east", "a"), api.get("Job", "a")["status"]["ready"]), (count, count))

    resize(2)
    wait_until_it_runs_with(2)
    set_quota(fleet.workers["west"], queue, 9)
    resize(4)
    wait_for_equal(lambda: (len(elastic.gated_pods(east.api)), running_on(fleet, "east", "a")), (2, 2))
    set_quota(east, queue, 4)
    wait_until_it_runs_with(4)
    assert first in elastic.names(east.api.list("Pod"))
    resize(3)
    wait_until_it_runs_with(3)

    east.api.patch("ClusterQueue", queue, {"spec": {"stopPolicy": "HoldAndDrain"}})
    wait_for_equal(lambda: running_on(fleet, "west", "a"), 3)
    evictions = {"cluster_queue": queue, "cluster": "east", "reason": "ClusterQueueStopped"}
    assert fleet.manager.metrics().value("multikueue_workloads_evicted_total", **evictions) == 1


def test_a_job_of_an_external_framework_is_sent_and_its_status_and_end_come_back(fleet, unique):
    queue, api, west = unique("q"), fleet.manager.api, fleet.workers["west"].api
    fleet.add_queue(queue, 1)
    spec = {"managedBy": PREFIX + "multikueue", "steps": ["build"]}
    pipeline = api.create(manifests.manifest("example.com/v1", "Pipeline", "run", spec=spec))
    own = manifests.workload("of-run", queue)
    own["metadata"]["ownerReferences"] = job_kinds.child_of(pipeline)
    api.create(own)
    assert wait_for(lambda: west.find("Pipeline", "run"))["spec"] == {"steps": ["build"]}

    west.patch_status("Pipeline", "run", {"phase": "Done"})
    ended = {"type": "Finished", "status": "True", "reason": "Succeeded", "message": "Done"}
    stored = west.get("Workload", "of-run")["status"]["conditions"]
    west.patch_status("Workload", "of-run", {"conditions": [*stored, stored[0] | ended]})
    wait_for(lambda: holds(api.get("Workload", "of-run"), "Finished") and not west.find("Pipeline", "run"))
    assert api.get("Pipeline", "run")["status"] == {"phase": "Done"}


def test_a_worker_is_reached_through_its_cluster_profile(fleet):
    api = fleet.manager.api
    kubeconfig = yaml.safe_load(workers.kubeconfig(fleet.workers["east"].plane))
    credential = {
        "apiVersion": PLUGIN["apiVersion"],
        "kind": "ExecCredential",
        "status": kubeconfig["users"][0]["user"],
    }
    extension = {"name": "client.authentication.k8s.io/exec", "extension": {"say": json.dumps(credential)}}
    offer = {"name": "cloud", "cluster": kubeconfig["clusters"][0]["cluster"] | {"extensions": [extension]}}
    spec = {"clusterSource": {"clusterProfileRef": {"name": "third"}}}
    with contextlib.ExitStack() as stack:
        stack.callback(api.delete, "MultiKueueCluster", "profiled")
        api.create(manifests.manifest(manifests.KUEUE, "MultiKueueCluster", "profiled", spec=spec))
        wait_for(lambda: "does not exist" in condition(api.get("MultiKueueCluster", "profiled"), "Active")["message"])
        operators = api.within(NAMESPACE)
        operators.create(manifests.manifest(cluster_profiles.RESOURCE.api_version, "ClusterProfile", "third", spec={}))
        operators.patch_status("ClusterProfile", "third", {"accessProviders": [offer]})
        wait_for(lambda: holds(api.get("MultiKueueCluster", "profiled"), "Active"))
