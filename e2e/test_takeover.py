"""The move from Kueue and the way back, from the objects that Kueue leaves behind. The tests run in this order."""

import contextlib
import subprocess
import sys
import time

import pytest
import yaml

from e2e.faults import load
from e2e.support import api as apis
from e2e.support import clusters, manifests
from e2e.support.api import ApiError, holds
from e2e.support.waiting import wait_for, wait_for_equal
from e2e.takeover import left_behind
from sluiceway.api import crds, times
from sluiceway.sandbox import control_plane, credentials, installation, local_operator, loopback

pytestmark = pytest.mark.sandbox

WORKLOADS = "workloads.kueue.x-k8s.io"
WAITING_ORDER = ["urgent", "older", "newer"]


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    if clusters.existing_is_named():
        pytest.skip("needs the local control plane")
    with control_plane.running(tmp_path_factory.mktemp("takeover"), controllers=False, with_nodes=False) as running:
        yield running


@pytest.fixture(scope="module")
def api(plane):
    with contextlib.closing(apis.Api(plane.kubeconfig)) as client:
        yield client


@pytest.fixture(scope="module")
def kueue(plane, api):
    """The Jobs and Workloads as Kueue left them."""
    left_behind.create(plane, api)
    return jobs_and_workloads(api)


@pytest.fixture(scope="module")
def operator(plane):
    quick = {"leaderElection": {"leaderElect": False, "retryPeriod": "100ms"}}
    return local_operator.LocalOperator(plane, clusters.config_file(quick, plane.state))


def sluiceway(kubeconfig, *arguments, cwd=None):
    command = [sys.executable, "-m", "sluiceway", *arguments, f"--kubeconfig={kubeconfig}"]
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=120, cwd=cwd)


def assert_one_line(result, *parts):
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert all(part in line for part in parts), line


def jobs_and_workloads(api):
    return api.list("Job") + api.list("Workload")


def started(api):
    return {
        job["metadata"]["name"] for job in api.list("Job") if not (job["spec"]["suspend"] or holds(job, "Complete"))
    }


def test_with_no_cluster_the_operator_gives_one_line_with_the_remedy(plane, tmp_path):
    nobody = plane.credentials.write_kubeconfig(tmp_path / "k", f"https://{loopback.HOST}:{loopback.claim_port()}", "x")
    assert_one_line(sluiceway(nobody, "run"), "cannot reach the cluster", "--kubeconfig")


def test_with_no_crds_the_operator_gives_one_line_with_the_remedy(plane):
    assert_one_line(sluiceway(plane.kubeconfig, "run"), "no CRD for", "workloads", "kubectl apply")


def test_with_no_permission_the_operator_gives_one_line_with_the_remedy(plane):
    unbound = plane.kubeconfig_for(credentials.SCHEDULER)
    assert_one_line(sluiceway(unbound, "run"), "no permission to list", "workloads", "ClusterRole")


def test_with_no_kueue_there_is_nothing_to_take_over(plane, tmp_path):
    assert_one_line(sluiceway(plane.kubeconfig, "takeover", cwd=tmp_path), "nothing to take over")


def test_a_dry_run_names_the_steps_in_order_and_changes_nothing(plane, api, kueue, tmp_path):
    kinds = ("CustomResourceDefinition", "MutatingWebhookConfiguration", "ValidatingAdmissionPolicy", "Deployment")
    before = [api.within(None).list(kind) for kind in kinds]
    result = sluiceway(plane.kubeconfig, "takeover", "--dry-run", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    order = ("Back up", "Protect the CRDs", "Scale Deployment", "Delete Mutating", "Delete APIService", "Adopt CRD")
    assert sorted(order, key=result.stdout.index) == list(order)
    assert "AdmissionCheck provisioning is answered by Kueue itself" in result.stderr
    assert [api.within(None).list(kind) for kind in kinds] == before
    assert not list(tmp_path.iterdir())


def test_the_move_goes_no_further_while_kueue_holds_its_lease(plane, api, kueue, tmp_path):
    result = sluiceway(plane.kubeconfig, "takeover", "--timeout=0", cwd=tmp_path)
    assert result.returncode == 1
    assert "Kueue still holds the Lease" in result.stderr
    assert api.find("MutatingWebhookConfiguration", left_behind.MUTATING)
    assert api.get("CustomResourceDefinition", WORKLOADS)["spec"]["conversion"]["strategy"] == "Webhook"


def test_the_move_backs_up_protects_and_adopts(plane, api, kueue, tmp_path):
    left_behind.hold_lease(api, "")
    backup = tmp_path / "backup.yaml"
    result = sluiceway(plane.kubeconfig, "takeover", f"--backup={backup}")
    assert result.returncode == 0, result.stderr

    saved = list(yaml.safe_load_all(backup.read_text()))
    assert [each for each in saved if each["kind"] == "Workload"] == api.list("Workload")
    assert {"ClusterQueue", "CustomResourceDefinition", "APIService", "Deployment"} <= {each["kind"] for each in saved}
    assert_one_line(sluiceway(plane.kubeconfig, "takeover", f"--backup={backup}"), "exists")

    assert api.within("kueue-system").get("Deployment", "kueue-controller-manager")["spec"]["replicas"] == 0
    assert not api.list("MutatingWebhookConfiguration") + api.list("ValidatingWebhookConfiguration")
    assert not api.find("APIService", left_behind.VISIBILITY)
    assert {crd["spec"]["conversion"]["strategy"] for crd in api.list("CustomResourceDefinition")} == {"None"}
    marks = api.get("CustomResourceDefinition", WORKLOADS)["metadata"]["annotations"]
    assert marks["meta.helm.sh/release-name"] == "sluiceway"
    with pytest.raises(ApiError, match="would delete every queue"):
        api.delete("CustomResourceDefinition", WORKLOADS)
    with pytest.raises(ApiError, match="changing hands"):
        api.create(manifests.job("unguarded", "q"))
    assert jobs_and_workloads(api) == kueue


def test_while_kueue_is_there_the_operator_says_so_and_admits_nothing(plane, api, operator):
    def signs():
        return [line for line in operator.process.log.read_text().splitlines() if "Kueue is in this cluster" in line]

    installation.install_crds(
        plane, [crd for crd in crds.definitions() if not api.find("CustomResourceDefinition", crd["metadata"]["name"])]
    )
    api.create(manifests.cluster_queue("roomy", {"plain": {"cpu": 1}}))
    api.create(manifests.local_queue("roomy", "roomy"))
    api.create(manifests.workload("fits", "roomy"))
    left_behind.hold_lease(api, "kueue-0")
    operator.start()
    wait_for(lambda: "holds the Lease" in signs()[0] and "sluiceway takeover" in signs()[0])
    api.create(left_behind.webhooks("Mutating"))
    left_behind.hold_lease(api, "")
    wait_for(lambda: left_behind.MUTATING in signs()[1])
    assert "status" not in api.get("Workload", "fits")

    api.delete("MutatingWebhookConfiguration", left_behind.MUTATING)
    wait_for(lambda: holds(api.get("Workload", "fits"), "Admitted"))


def test_nothing_stops_nothing_is_doubled_and_the_waiting_order_is_kept(api, kueue):
    wait_for_equal(lambda: api.get("ClusterQueue", "cq")["status"]["pendingWorkloads"], len(WAITING_ORDER))
    assert api.get("Job", "running") in kueue
    for finishing, following in zip(["running", *WAITING_ORDER], WAITING_ORDER, strict=False):
        assert started(api) == {finishing}
        begun = api.patch_status("Job", finishing, {"startTime": times.stamp(time.time())})
        api.patch_status("Job", finishing, load.complete(begun))
        wait_for_equal(lambda: started(api), {following})
    owned = {each["metadata"]["uid"] for each in api.list("Workload") if "ownerReferences" in each["metadata"]}
    assert owned == {each["metadata"]["uid"] for each in kueue if each["kind"] == "Workload"}


def test_after_the_way_back_kueue_reads_every_field_and_can_clear_an_admission(plane, api, operator, tmp_path):
    def admission_outlasts_eviction():
        (workload,) = api.workloads_of("newer")
        released = [each | {"status": "False"} for each in workload["status"]["conditions"]]
        return "admission" in left_behind.apply_status(api, workload, {"conditions": released}, dryRun="All")["status"]

    api.create(manifests.manifest("kueue.x-k8s.io/v1beta1", "ClusterQueue", "old-style", spec={"cohort": "all"}))
    operator.stop()
    assert admission_outlasts_eviction()
    before = [(each["spec"], each.get("status")) for each in jobs_and_workloads(api)]

    result = sluiceway(plane.kubeconfig, "hand-back", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert not admission_outlasts_eviction()
    spec = api.get("ClusterQueue", "old-style")["spec"]
    assert spec["cohortName"] == "all" and "cohort" not in spec
    assert [(each["spec"], each.get("status")) for each in jobs_and_workloads(api)] == before
    assert not api.list("MutatingWebhookConfiguration")
