"""`sluiceway leave`, on an installation by the chart with jobs in every state. The tests run in this order."""

import contextlib
import csv

import pytest

from e2e.support import commands, deployed, manifests, queueing, racks
from e2e.support.api import Api, holds
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import names, records

CONFIG = {
    "integrations": {"frameworks": ["batch/job", "pod", "statefulset"]},
    "sluiceway": {"usage": {"enable": True, "flushInterval": "1s"}},
}
QUEUED = {manifests.QUEUE_LABEL: "q"}
GATED = {queueing.PREFIX + "admission-gated-by": "example.com/approval"}
STARTING = ["Job default/waiting", "Pod default/server-0", "Pod default/waiting-pod"]
STAYING = [
    "Job default/after",
    *(f"Job default/{name}" for name in ("deactivated", "gated", "held", "timed-out", "too-large", "unapproved")),
    "Pod default/gated-pod",
]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with deployed.plain_cluster(tmp_path_factory.mktemp("leave")) as plain:
        yield plain


@pytest.fixture(scope="module")
def release(cluster):
    with deployed.installed(cluster, CONFIG) as running:
        yield running


def gated(body, annotations=GATED):
    body["metadata"]["annotations"] = annotations
    return body


def pod(name):
    made = manifests.manifest("v1", "Pod", name, QUEUED, spec=manifests.pod_template()["spec"])
    made["metadata"]["finalizers"] = ["example.com/other"]
    return made


@pytest.fixture(scope="module")
def api(cluster, release):
    with contextlib.closing(Api(cluster.kubeconfig)) as api:
        queue = queueing.Queue(api, str, cpu=1)
        api.create(manifests.job("timed-out", "q", labels={queueing.PREFIX + "max-exec-time-seconds": "1"}))
        wait_for(lambda: queueing.workload_of(api, "timed-out")["spec"].get("active") is False)
        queue.wait_for_usage(0)
        api.create(manifests.job("running", "q"))
        wait_for_equal(lambda: running(api), ["running"])

        api.create(manifests.manifest(manifests.KUEUE, "AdmissionCheck", "approval", spec={"controllerName": "a.io/b"}))
        active = {"type": "Active", "status": "True", "reason": "Active", "message": ""}
        api.patch_status(
            "AdmissionCheck", "approval", {"conditions": [active | {"lastTransitionTime": "2026-01-01T00:00:00Z"}]}
        )
        template = manifests.pod_template(restartPolicy="Always") | {"metadata": {"labels": {"app": "server"}}}
        server = {"selector": {"matchLabels": {"app": "server"}}, "template": template}
        api.create_all(
            manifests.cluster_queue("checked", {"flavor": {"cpu": 1}}, admissionChecks=["approval"]),
            manifests.local_queue("checked", "checked"),
            manifests.local_queue("held", queue.name, stopPolicy="Hold"),
            manifests.job("waiting", "q"),
            manifests.job("deactivated", "q"),
            gated(manifests.job("gated", "q")),
            gated(manifests.job("after", "q"), {names.AFTER_END: "job/running"}),
            manifests.job("held", "held"),
            manifests.job("too-large", "q", {"cpu": 2}),
            manifests.job("unapproved", "checked"),
            manifests.job("paused", None, suspend=True),
            pod("waiting-pod"),
            gated(pod("gated-pod")),
            manifests.manifest("apps/v1", "StatefulSet", "server", QUEUED, spec=server),
        )
        api.patch("Workload", queueing.workload_of(api, "deactivated")["metadata"]["name"], {"spec": {"active": False}})
        wait_for(lambda: len(api.list("Workload")) == 12 and api.find("Pod", "server-0") and api.list("UsageRecord"))
        wait_for(lambda: holds(queueing.workload_of(api, "unapproved"), "QuotaReserved"))
        wait_for(lambda: api.get("Job", "running")["metadata"].get("finalizers"))
        yield api


def running(api):
    pods = [pod["metadata"] for pod in queueing.running_pods(api)]
    return sorted(pod["labels"].get("job-name", pod["name"]) for pod in pods)


def in_order_of_arrival(api):
    workloads = map(records.workload, api.list("Workload"))
    return [workload.name for workload in sorted(workloads, key=lambda workload: (workload.created, workload.arrival))]


def test_it_says_what_it_will_do_and_does_nothing_unless_told_to(api, release, tmp_path):
    said = commands.run(api.kubeconfig, "leave", f"--backup={tmp_path / 'all.yaml'}", stdin="\n", status=1).stdout
    starting, _, rest = said.partition("Others stay")
    assert [line.strip() for line in starting.splitlines() if line.startswith("  ")] == STARTING
    assert [line.strip().partition(":")[0] for line in rest.splitlines() if line.startswith("  ")] == STAYING
    assert "Save the usage ledger" in rest
    assert release.api.get("Deployment", "sluiceway")["spec"]["replicas"] == 1 and not list(tmp_path.iterdir())


def test_a_placed_job_that_runs_stops_it_and_so_does_a_backup_that_cannot_be_written(api, tmp_path):
    api.create(manifests.namespace("racked"))
    placed = api.within("racked")
    hall = racks.Racks(placed, "hall-{}".format, a1=1)
    placed.create(racks.job("placed", 1))
    wait_for_equal(lambda: hall.running("job-name=placed"), ["a1"])
    said = commands.run(api.kubeconfig, "leave", "--yes", f"--backup={tmp_path / 'absent/all.yaml'}", status=1).stderr
    assert "Job racked/placed is placed or elastic" in said and "cannot write" in said and "nothing in the" in said


def test_only_what_waited_starts_and_the_ledger_is_saved_and_can_be_restored(cluster, api, release, tmp_path):
    release.stop(*release.replicas)  # as its kubelet would, once the Deployment is scaled down
    ledger = [record["spec"] for record in api.list("UsageRecord")]
    used = commands.data(api.kubeconfig, "usage", "-A", "--period=2d")["items"]
    arrived = in_order_of_arrival(api)
    backup = tmp_path / "all.yaml"
    commands.run(api.kubeconfig, "leave", "--yes", "--force", f"--backup={backup}")

    wait_for_equal(lambda: running(api), ["running", "server-0", "waiting", "waiting-pod"])
    suspended = [f"Job default/{job['metadata']['name']}" for job in api.list("Job") if job["spec"]["suspend"]]
    assert suspended == sorted([*STAYING[:-1], "Job default/paused"])
    assert queueing.gated(api.get("Pod", "gated-pod"))
    assert not api.get("Job", "running")["metadata"].get("finalizers")
    for name in ("gated-pod", "waiting-pod"):
        assert api.get("Pod", name)["metadata"]["finalizers"] == ["example.com/other"]
    wait_for(lambda: not api.list("CustomResourceDefinition"))
    assert not api.create(manifests.job("later", "q"))["spec"]["suspend"]

    saved = list(csv.DictReader((tmp_path / "all-usage.csv").read_text().splitlines()))
    hours = sum(row["hours"] for row in used)
    assert hours > 0 and sum(float(row["hours"]) for row in saved) == pytest.approx(hours, abs=1e-5)
    deployed.helm(cluster, "uninstall", "sluiceway")
    commands.run(api.kubeconfig, "restore", backup)
    assert [record["spec"] for record in api.list("UsageRecord")] == ledger
    assert in_order_of_arrival(api) == arrived
