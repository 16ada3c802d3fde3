"""The history as the chart installs it, with its RBAC, for people who have one namespace. The tests go in order."""

import contextlib
import csv
import io
import json
import re
import signal
import subprocess

import pytest

from e2e.support import browser, commands, containers, deployed, manifests, postgres, queueing, scraping
from e2e.support.api import Api
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import names
from sluiceway.sandbox import loopback, pods

RBAC = "rbac.authorization.k8s.io"
GPU = "nvidia.com/gpu"
VALUES = {
    "replicas": 1,
    "metrics": {"secure": False},
    "config": {
        "leaderElection": {"leaderElect": False, "leaseDuration": "3s", "renewDeadline": "2s", "retryPeriod": "500ms"},
        "sluiceway": {"usage": {"enable": True, "flushInterval": "1s"}},
    },
}


class Release(deployed.Deployed):
    """Also runs the recorder's Pods."""

    def __init__(self, cluster):
        super().__init__(cluster)
        self.cluster = cluster
        self.recorders = []
        self._recorder_addresses = loopback.claim_range().hosts()
        self.callback(self.stop_recorders)

    def helm(self, *values):
        given = (f"--set-json={key}={json.dumps(value)}" for key, value in VALUES.items())
        arguments = "--install", "--create-namespace", "sluiceway", "charts/sluiceway", *given, *values
        deployed.helm(self.cluster, "upgrade", *arguments)

    def start_recorders(self):
        def current_pods():
            deployment = self.api.get("Deployment", "sluiceway-history")
            (wanted,) = deployment["spec"]["template"]["spec"]["containers"]
            found = self.api.list("Pod", labelSelector="app.kubernetes.io/component=history")
            current = [pod for pod in found if pod["spec"]["containers"][0]["env"] == wanted["env"]]
            return len(current) == deployment["spec"]["replicas"] and current

        plane = self.cluster.plane
        addresses = map(str, self._recorder_addresses)
        self.recorders = [containers.HistoryContainer(plane, pod, next(addresses)) for pod in wait_for(current_pods)]
        self.started += self.recorders
        for recorder in self.recorders:
            plane.processes.wait_until(lambda recorder=recorder: recorder.passes("startupProbe"), recorder.name)

    def stop_recorders(self, how=signal.SIGTERM):
        while self.recorders:
            status = self.recorders.pop().process.stop(how)
            assert status == 0 or how == signal.SIGKILL

    def kill_operator(self):
        self.replicas.popitem()[1].process.kill()

    def metric(self, name):
        (operator,) = self.replicas.values()
        return scraping.Scrape(f"http://{operator.ip}:{operator.ports['metrics']}/metrics").samples(name)[0].value

    @property
    def file(self):
        return self.cluster.plane.state / "claims/sluiceway-history/history.db"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with deployed.plain_cluster(tmp_path_factory.mktemp("history")) as plain:
        yield plain


@pytest.fixture(scope="module")
def release(cluster):
    with Release(cluster) as running:
        running.helm()
        # Or the garbage collector would not know of Workloads for half a minute.
        cluster.plane.processes.running()["kube-controller-manager"].kill()
        cluster.plane.start_controller_manager()
        running.follow()
        kinds = ("Deployment", "PersistentVolumeClaim")
        running.without_storage = [body["metadata"]["name"] for kind in kinds for body in running.api.list(kind)]
        running.refusal = commands.run(cluster.kubeconfig, "history", status=1).stderr
        running.api.create(deployed.DEFAULT_CLASS)
        running.helm()
        running.follow()
        running.start_recorders()
        yield running
        assert running.refusals() == []


@pytest.fixture
def ada(cluster, release, api, tmp_path):
    """She may submit jobs in one namespace, which is her context's."""
    api.create(manifests.manifest("v1", "ServiceAccount", "ada"))
    subjects = [{"kind": "ServiceAccount", "name": "ada", "namespace": api.namespace}]
    reference = {"apiGroup": RBAC, "kind": "ClusterRole", "name": "sluiceway-batch-user"}
    api.create(manifests.manifest(f"{RBAC}/v1", "RoleBinding", "ada", roleRef=reference, subjects=subjects))
    kubeconfig = deployed.service_account_kubeconfig(cluster.plane, api.namespace, "ada", tmp_path / "ada")
    kubeconfig.write_text(kubeconfig.read_text().replace("namespace: default", f"namespace: {api.namespace}"))
    with contextlib.closing(Api(kubeconfig, api.namespace)) as client:
        client.user = f"system:serviceaccount:{api.namespace}:ada"
        cluster.plane.processes.wait_until(lambda: client.list("Workload") == [], "the role")
        yield client


def gpu_queue(api, unique, gpus):
    preemption = {"withinClusterQueue": "LowerPriority"}
    api.create_all(
        manifests.flavor(unique("a100")),
        manifests.priority_class(unique("urgent"), 100),
        manifests.cluster_queue(unique("cq"), {unique("a100"): {GPU: gpus}}, preemption=preemption),
        manifests.local_queue("q", unique("cq")),
    )


def fleeting(name, gpus=1, seconds=0, labels=None, exit_code=None):
    """A Job that is deleted as it ends."""
    template = manifests.pod_template({GPU: gpus}, run_seconds=seconds, exit_code=exit_code)
    return manifests.job(name, "q", labels=labels, template=template, ttlSecondsAfterFinished=0)


def let_end(api, job, seconds):
    """Its Pod ends once it has run for this long."""
    (pod,) = wait_for(
        lambda: [pod for pod in queueing.running_pods(api) if pod["metadata"]["labels"]["job-name"] == job]
    )
    api.patch("Pod", pod["metadata"]["name"], {"metadata": {"annotations": {pods.RUN_SECONDS: str(seconds)}}})


def all_gone(api):
    wait_for(lambda: not api.list("Job") and not api.list("Workload"), "the Jobs and their Workloads to go")


def states(kubeconfig, *arguments):
    return sorted((row["job"], row["state"]) for row in commands.data(kubeconfig, "history", *arguments)["items"])


def test_without_a_default_storage_class_the_chart_makes_nothing_that_could_not_start(release):
    assert release.without_storage == ["sluiceway"]
    assert "keeps no history" in release.refusal


def test_a_user_gets_the_whole_story_of_jobs_that_are_gone(cluster, api, unique, ada, tmp_path):
    gpu_queue(api, unique, 4)
    ada.create(fleeting("train", 4, seconds=None, labels={"project": "vision", "private": "x"}))
    queueing.wait_for_running_pods(api, 1)
    (node,) = (pod["spec"]["nodeName"] for pod in api.list("Pod"))
    ada.create(fleeting("broken", 1, seconds=1, exit_code=3))
    queueing.wait_until_it_waits(api, "broken")
    (waiting,) = commands.data(ada.kubeconfig, "explain", "job/broken", "--no-estimate")["items"][0]["timeline"]
    assert (waiting["kind"], waiting["cause"], waiting["end"]) == ("Wait", "InsufficientQuota", None)
    ada.create(fleeting("urgent", 4, seconds=2, labels={names.PRIORITY_CLASS: unique("urgent"), "project": "2026-1"}))
    wait_for(lambda: not api.find("Job", "urgent"))
    let_end(api, "train", 6)
    all_gone(api)
    ended = [("job/broken", "Failed"), ("job/train", "Succeeded"), ("job/urgent", "Succeeded")]
    wait_for_equal(lambda: states(ada.kubeconfig), ended)

    filters = "--user", ada.user, "-l", "project=vision", "--state=succeeded", "-q", unique("cq"), "--since=1h"
    (train,) = commands.data(ada.kubeconfig, "history", *filters)["items"]
    assert (train["user"], train["labels"], train["requests"][GPU]["value"]) == (ada.user, {"project": "vision"}, 4)
    first, second = (entry for entry in train["timeline"] if entry["kind"] == "Run")
    assert (first["nodes"], first["flavors"]) == ([node], [unique("a100")])
    assert first["eviction"]["byWorkload"].startswith("job-urgent-")
    assert first["eviction"]["lostSeconds"] == first["seconds"] > 0
    assert second["seconds"] >= 6 and second["eviction"] is None
    assert train["gpuHours"] == pytest.approx(4 * train["runSeconds"] / 3600, abs=1e-5)
    assert states(ada.kubeconfig, "--until=1h") == []

    table = commands.run(ada.kubeconfig, "history").stdout
    assert re.search(rf"^job/train +{ada.user} +q .* 1 +Succeeded$", table, re.MULTILINE), table
    rows = csv.DictReader(io.StringIO(commands.run(ada.kubeconfig, "history", "-o", "csv").stdout))
    assert {row["job"]: row["label:project"] for row in rows}["job/urgent"] == "'2026-1"
    explained = commands.run(ada.kubeconfig, "explain", "job/train").stdout
    assert "is gone from the cluster" in explained and "Preempted by workload/job-urgent-" in explained, explained
    assert "Found no job typo" in commands.run(ada.kubeconfig, "explain", "job/typo", status=1).stderr
    waited = commands.run(ada.kubeconfig, "wait", f"{api.namespace}/train", f"{api.namespace}/job/broken", status=4)
    assert waited.stdout.splitlines() == ["train succeeded", "job/broken failed"]

    def totals(*by):
        items = commands.data(ada.kubeconfig, "usage", "--period=2d", *by)["items"]
        return [round(3600 * sum(row[column] for row in items)) for column in ("hours", "preemptedHours")]

    by_job = totals("--by=job")
    assert by_job == totals("--by=project") and by_job[1] == 4 * first["seconds"]
    # A write that takes a while is counted by the ledger until it has landed.
    wait_for_equal(totals, pytest.approx(by_job, abs=4))
    by_project = commands.run(ada.kubeconfig, "usage", "--period=2d", "--by=project", "--price=gpu=2").stdout
    assert re.findall(r"^(\S+) +nvidia", by_project, re.MULTILINE) == ["(none)", "2026-1", "vision"]

    with browser.page(tmp_path) as page, commands.running(ada.kubeconfig, "ui") as next_line:
        page.open(next_line())
        page.click('a[data-key="history="]')
        wait_for(lambda: "3 started" in page.text(".team"))
        assert api.namespace in page.text(".team") and "GPU-hours" in page.text(".team")
        page.click(f'a[data-key="past={train["uid"]}"]')
        wait_for(lambda: "Preempted by workload/job-urgent-" in page.text(".timeline"))
        assert page.heard("Runtime.exceptionThrown") == page.heard("Log.entryAdded") == []

    larger = api.get("ClusterQueue", unique("cq"))
    larger["spec"]["resourceGroups"][0]["flavors"][0]["resources"][0]["nominalQuota"] = 9
    (tmp_path / "larger.json").write_text(json.dumps(larger))
    replayed = commands.data(cluster.kubeconfig, "simulate", "--since=1h", "--what-if", tmp_path / "larger.json")
    unchanged, with_more = replayed["configurations"]
    assert (unchanged["waits"]["jobs"], unchanged["preemptions"], with_more["waits"]["longest"]) == (3, 1, 0)
    assert replayed["replayError"]["jobs"] == 3 and unchanged["waits"]["longest"] >= second["seconds"]


def test_a_user_sees_only_their_namespaces_and_a_deleted_one_keeps_its_past(cluster, release, api, unique, ada):
    gpu_queue(api, unique, 1)
    others = api.within(unique("secret"))
    api.create(manifests.namespace(others.namespace))
    others.create(manifests.local_queue("q", unique("cq")))
    others.create(manifests.job("hidden", "q", {GPU: 2}))
    wait_for_equal(lambda: states(cluster.kubeconfig, "-n", others.namespace), [("job/hidden", "Waiting")])

    release.stop_recorders(signal.SIGKILL)
    api.delete("Namespace", others.namespace)
    ada.create(fleeting("own"))
    all_gone(api)
    wait_for(lambda: not api.find("Namespace", others.namespace), "the namespace to go while no recorder runs")
    release.start_recorders()

    wait_for_equal(lambda: states(cluster.kubeconfig, "-n", others.namespace), [("job/hidden", "Deleted")])
    wait_for_equal(lambda: states(ada.kubeconfig, "-A"), [("job/own", "Succeeded")])
    assert ("job/hidden", "Deleted") in states(cluster.kubeconfig, "-A")
    for command in (["history"], ["usage", "--by=project"], ["usage", "--by=job"]):
        assert "cannot list" in commands.run(ada.kubeconfig, *command, "-n", others.namespace, status=1).stderr
    report = commands.data(ada.kubeconfig, "usage", "-A", "--period=2d", "--from-history", "--by=namespace")
    assert {row["namespace"] for row in report["items"]} <= {api.namespace} and report["hidden"]


def test_a_job_that_is_deleted_as_it_ends_while_both_processes_are_down_is_recorded_once(release, api, unique, ada):
    gpu_queue(api, unique, 1)
    ada.create(fleeting("alone", seconds=None))
    wait_for(lambda: api.list("Workload")[0]["status"]["timeline"][-1]["nodes"])
    release.stop_recorders(signal.SIGKILL)
    release.kill_operator()
    let_end(api, "alone", 1)
    wait_for(lambda: "deletionTimestamp" in api.list("Workload")[0]["metadata"])
    release.follow()
    all_gone(api)
    assert release.metric("sluiceway_history_backlog_jobs") >= 1
    # As if the recorder had been killed between its commit and the deletion of the batch.
    for batch in api.list("HistoryBatch"):
        api.create(batch | {"metadata": {"generateName": "again-"}})
    release.start_recorders()
    wait_for(lambda: not api.list("HistoryBatch"))
    (row,) = commands.data(ada.kubeconfig, "history")["items"]
    (used,) = commands.data(ada.kubeconfig, "usage", "--period=2d", "--by=project")["items"]
    assert (row["state"], row["gpuHours"]) == ("Succeeded", used["hours"])
    assert row["timeline"][-1]["nodes"]


def test_predictions_go_by_jobs_that_the_operator_has_not_seen(release, api, unique, ada):
    gpu_queue(api, unique, 1)
    ada.create(fleeting("earlier", seconds=2))
    all_gone(api)
    wait_for_equal(lambda: states(ada.kubeconfig), [("job/earlier", "Succeeded")])
    release.kill_operator()
    release.stop_recorders()
    release.start_recorders()  # which publishes at once, and not within a minute
    wait_for(lambda: any(unique("cq") in body["spec"]["clusterQueues"] for body in api.list("RunTimeSummary")))
    release.follow()
    backfill = {"reserveAfterSeconds": 0, "predictRunTimes": True}
    api.create(manifests.manifest("sluiceway.dev/v1alpha1", "QueuePolicy", unique("cq"), spec={"backfill": backfill}))
    wait_for(lambda: api.get("QueuePolicy", unique("cq")).get("status"))
    ada.create(manifests.job("later", "q", {GPU: 1}))
    queueing.wait_for_running_pods(api, 1)
    assert api.list("Workload")[0]["status"]["predictedRunTimeSeconds"]
    let_end(api, "later", 0)
    wait_for(lambda: ("job/later", "Succeeded") in states(ada.kubeconfig))


def test_past_the_bound_a_gap_is_recorded_and_no_deletion_waits(release, api, unique, ada):
    gpu_queue(api, unique, 1)
    release.stop_recorders()
    ada.create(fleeting("last"))  # whose batch has the operator keep an eye on the backlog
    wait_for(lambda: api.list("HistoryBatch"))
    all_gone(api)
    large = {"name": "large", "annotations": {names.BATCH_BYTES: str(128 * 2**20)}}
    api.create(
        {"apiVersion": "sluiceway.dev/v1alpha1", "kind": "HistoryBatch", "metadata": large, "spec": {"format": 1}}
    )
    wait_for(lambda: release.metric("sluiceway_history_backlog_ratio") >= 1)
    ada.create_all(fleeting("lost"), fleeting("lost-too"))
    all_gone(api)
    assert release.metric("sluiceway_history_dropped_jobs_total") == 2
    release.start_recorders()
    wait_for_equal(lambda: release.metric("sluiceway_history_backlog_ratio"), 0)
    ada.create(fleeting("kept"))
    wait_for_equal(lambda: states(ada.kubeconfig), [("job/kept", "Succeeded"), ("job/last", "Succeeded")])
    assert "Up to 2 jobs that ended" in commands.run(ada.kubeconfig, "history").stderr


def test_the_history_moves_to_postgresql_and_outlasts_its_crash(cluster, release, api, unique, ada):
    def database_command(name, address, given=None):
        environment = commands.environment(cluster.kubeconfig) | {"SLUICEWAY_HISTORY_DATABASE": address}
        return subprocess.run([*commands.PROGRAM, name], input=given, env=environment, capture_output=True, check=True)

    gpu_queue(api, unique, 1)
    before = states(cluster.kubeconfig, "-A")
    with postgres.running() as server:
        backup = database_command("backup-history", str(release.file)).stdout
        release.stop_recorders()
        release.api.create(manifests.manifest("v1", "Secret", "database", stringData={"url": server.url()}))
        release.helm("--set=history.databaseSecret=database", "--set=history.replicas=2")
        release.start_recorders()
        wait_for(lambda: "Recording jobs" in "".join(recorder.process.last_words() for recorder in release.recorders))
        assert (
            f"Jobs restored: {len(before)}" in database_command("restore-history", server.url(), backup).stderr.decode()
        )
        assert states(cluster.kubeconfig, "-A") == before

        server.crash()
        ada.create(fleeting("meanwhile"))
        all_gone(api)
        refusal = commands.run(ada.kubeconfig, "history", status=1).stderr
        assert "database does not answer" in refusal and str(server.port) not in refusal
        (leader,) = (recorder for recorder in release.recorders if "Recording jobs" in recorder.process.log.read_text())
        leader.process.kill()
        release.recorders.remove(leader)
        server.start()
        wait_for(lambda: not api.list("HistoryBatch"))
        assert states(ada.kubeconfig) == [("job/meanwhile", "Succeeded")]
        assert not any(server.password in recorder.process.log.read_text() for recorder in release.started)
        release.stop_recorders()


def test_uninstalling_keeps_the_volume(cluster, release):
    release.stop_recorders()
    release.helm()
    release.kill_operator()
    deployed.helm(cluster, "uninstall", "sluiceway")
    assert not release.api.list("Deployment")
    assert "deletionTimestamp" not in release.api.get("PersistentVolumeClaim", "sluiceway-history")["metadata"]
