"""The move from Kueue and the way back, from the objects that Kueue leaves behind. The tests run in this order."""

import base64
import contextlib
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from e2e.support import api as apis
from e2e.support import deployed, manifests, queueing, racks
from e2e.support.api import ApiError, holds
from e2e.support.waiting import wait_for, wait_for_equal
from e2e.takeover import left_behind
from sluiceway.api import config, names
from sluiceway.migration import guards
from sluiceway.sandbox import control_plane, credentials, loopback, pods

pytestmark = pytest.mark.sandbox

WORKLOADS = "workloads.kueue.x-k8s.io"
WAITING_ORDER = ["urgent", "older", "newer"]
CHART = "charts/sluiceway"
QUEUED = {manifests.QUEUE_LABEL: "q"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("takeover")


@pytest.fixture(scope="module")
def cluster(folder):
    with deployed.plain_cluster(folder) as plain:
        yield plain


@pytest.fixture(scope="module")
def plane(cluster):
    return cluster.plane


@pytest.fixture(scope="module")
def api(plane):
    with contextlib.closing(apis.Api(plane.kubeconfig)) as client:
        yield client


@pytest.fixture(scope="module")
def kueue(plane, api):
    """The Jobs and Workloads as Kueue left them."""
    left_behind.create(plane, api)
    wait_for(lambda: api.get("Job", "running")["status"].get("ready"))
    wait_for(lambda: all(holds(api.get("Job", name), "Suspended") for name in WAITING_ORDER))
    return jobs_and_workloads(api)


@pytest.fixture(scope="module")
def release(cluster):
    with deployed.Deployed(cluster) as running:
        yield running


def once_accepted(request, *arguments, **options):
    """A change to a webhook, a policy or a role takes a moment to reach the API server's caches."""

    def accepted():
        try:
            request(*arguments, **options)
        except ApiError as error:
            raise AssertionError(error) from error
        return True

    wait_for(accepted)


def sluiceway(kubeconfig, *arguments, cwd=None):
    command = [sys.executable, "-m", "sluiceway", *arguments, f"--kubeconfig={kubeconfig}"]
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=120, cwd=cwd)


def run(kubeconfig):
    return sluiceway(kubeconfig, "run", f"--health-address={loopback.HOST}:{loopback.claim_port()}")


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
    assert_one_line(run(nobody), "cannot reach the cluster", "--kubeconfig")


def test_with_no_crds_the_operator_gives_one_line_with_the_remedy(plane):
    assert_one_line(run(plane.kubeconfig), "no CRD for", "workloads", "kubectl apply")


def test_with_no_permission_the_operator_gives_one_line_with_the_remedy(plane):
    unbound = plane.kubeconfig_for(credentials.SCHEDULER)
    assert_one_line(run(unbound), "no permission to list", "workloads", "ClusterRole")


def test_with_no_kueue_there_is_nothing_to_take_over(plane, tmp_path):
    assert_one_line(sluiceway(plane.kubeconfig, "takeover", cwd=tmp_path), "nothing to take over")


def changeable(api):
    kinds = ("CustomResourceDefinition", "MutatingWebhookConfiguration", "ValidatingAdmissionPolicy", "Deployment")
    found = (each["metadata"] for kind in kinds for each in api.within(None).list(kind))
    return [(each["uid"], each["generation"]) for each in found]


def assert_stops_with_nothing_changed(api, tmp_path, *causes, flags=()):
    before = changeable(api)
    result = sluiceway(api.kubeconfig, "takeover", *flags, cwd=tmp_path)
    errors = "\n".join(line for line in result.stderr.splitlines() if line.startswith("error: "))
    assert result.returncode == 1 and all(cause in errors for cause in causes), result.stderr
    assert changeable(api) == before and not list(tmp_path.iterdir())


def test_a_dry_run_names_the_steps_in_order_and_changes_nothing(plane, api, kueue, tmp_path):
    before = changeable(api)
    result = sluiceway(plane.kubeconfig, "takeover", "--dry-run", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    order = ("Back up", "Protect the CRDs", "Scale Deployment", "Adopt CRD", "Delete APIService", "Delete Mutating")
    assert sorted(order, key=result.stdout.index) == list(order)
    assert "AdmissionCheck provisioning" not in result.stderr
    assert "a real run would stop: Sluiceway is not installed on standby" in result.stderr
    assert changeable(api) == before and not list(tmp_path.iterdir())


def test_a_feature_in_use_that_is_not_supported_stops_the_move(api, kueue, tmp_path, folder):
    wrapped = manifests.workload("wrapped", "none")
    wrapped["metadata"]["ownerReferences"] = [
        {"apiVersion": "workload.codeflare.dev/v1beta2", "kind": "AppWrapper", "name": "a", "uid": "1"}
    ]
    checked = manifests.cluster_queue("checked", {"plain": {"cpu": 1}}, admissionChecks=["provisioning"])
    extra = [wrapped, checked]
    with left_behind.webhooks_answering(api):
        for each in extra:
            once_accepted(api.create, each)
    gates = {
        "apiVersion": config.API_VERSION,
        "kind": "Configuration",
        "featureGates": {"LWSImmutableGroupSize": False},
    }
    (folder / "gates.yaml").write_text(yaml.safe_dump(gates))
    flags = ["--skip-standby", f"--kueue-config={folder / 'gates.yaml'}"]
    causes = ("AppWrapper", "LWSImmutableGroupSize")
    assert_stops_with_nothing_changed(api, tmp_path, *causes, flags=flags)
    overruled = sluiceway(api.kubeconfig, "takeover", *flags, "--ignore-unsupported", "--dry-run")
    assert "AppWrapper" in overruled.stderr and "would stop" not in overruled.stderr
    for each in extra:
        api.delete(each["kind"], each["metadata"]["name"])


def test_kueue_is_not_stopped_until_sluiceway_has_started_beside_it(cluster, api, kueue, folder, tmp_path):
    assert_stops_with_nothing_changed(api, tmp_path, "not installed on standby")

    written = sluiceway(api.kubeconfig, "takeover", "--write-values=values.yaml", cwd=folder)
    assert written.returncode == 0 and "would stop" not in written.stderr, written.stderr
    assert yaml.safe_load((folder / "values.yaml").read_text())["visibility"] == {"enabled": True}
    values = (
        "--values",
        folder / "values.yaml",
        "--set=standby=true,replicas=1,config.leaderElection.retryPeriod=200ms",
    )
    never_ready = ("--set-json", f'podAnnotations={{"{pods.READY_SECONDS}": "never"}}')
    deployed.helm(cluster, "install", "sluiceway", CHART, "--create-namespace", *values, *never_ready)
    assert api.find("ClusterRole", "sluiceway-provisioning")
    assert_stops_with_nothing_changed(api, tmp_path, "is not rolled out and ready")

    # The simulated Pod now says that it is ready, but nothing listens behind the Service.
    deployed.helm(cluster, "upgrade", "sluiceway", CHART, *values)
    api.within(deployed.NAMESPACE).kubectl("rollout", "status", "deployment/sluiceway")
    assert_stops_with_nothing_changed(api, tmp_path, "does not reach Sluiceway's webhook")


def test_on_standby_the_operator_names_kueue_and_writes_nothing(api, kueue, release):
    def signs():
        (replica,) = release.replicas.values()
        return [line for line in replica.process.log.read_text().splitlines() if "Kueue is in this cluster" in line]

    release.follow()
    wait_for(lambda: "holds the Lease" in signs()[0] and "sluiceway takeover" in signs()[0])
    left_behind.hold_lease(api, "")
    wait_for(lambda: left_behind.MUTATING in signs()[1])
    assert jobs_and_workloads(api) == kueue
    assert "status" not in api.get("ClusterQueue", "cq")


def test_the_move_goes_no_further_while_kueue_holds_its_lease(plane, api, kueue, tmp_path):
    left_behind.hold_lease(api, "kueue-0")

    def attempt():
        """The first may find Kueue's Pod still there."""
        result = sluiceway(plane.kubeconfig, "takeover", "--timeout=1", cwd=tmp_path)
        assert result.returncode == 1 and "Kueue still holds the Lease" in result.stderr, result.stderr
        return True

    wait_for(attempt)
    assert api.find("MutatingWebhookConfiguration", left_behind.MUTATING)
    assert api.get("CustomResourceDefinition", WORKLOADS)["spec"]["conversion"]["strategy"] == "Webhook"
    assert jobs_and_workloads(api) == kueue


def test_the_move_backs_up_protects_and_adopts(plane, api, kueue, folder):
    left_behind.hold_lease(api, "")
    workloads = [e for e in kueue if e["kind"] == "Workload"] + api.within(left_behind.PLACED).list("Workload")
    backup = folder / "backup.yaml"
    result = sluiceway(plane.kubeconfig, "takeover", f"--backup={backup}")
    assert result.returncode == 0, result.stderr
    assert "is not what Kueue runs with" not in result.stderr

    saved = list(yaml.safe_load_all(backup.read_text()))
    assert [each for each in saved if each["kind"] == "Workload"] == workloads
    kinds = {"ClusterQueue", "CustomResourceDefinition", "APIService", "Deployment", "ConfigMap"}
    assert kinds <= {each["kind"] for each in saved}
    assert_one_line(sluiceway(plane.kubeconfig, "takeover", f"--backup={backup}"), "exists")

    assert api.within("kueue-system").get("Deployment", "kueue-controller-manager")["spec"]["replicas"] == 0
    left = api.list("MutatingWebhookConfiguration") + api.list("ValidatingWebhookConfiguration")
    assert [each["metadata"]["name"] for each in left] == ["sluiceway"]
    assert not api.find("APIService", left_behind.VISIBILITY)
    assert {crd["spec"]["conversion"]["strategy"] for crd in api.list("CustomResourceDefinition")} == {"None"}
    marks = api.get("CustomResourceDefinition", WORKLOADS)["metadata"]["annotations"]
    assert marks["meta.helm.sh/release-name"] == "sluiceway"
    with pytest.raises(ApiError, match="would delete every queue"):
        api.delete("CustomResourceDefinition", WORKLOADS)


def of_every_kind(labels):
    template = manifests.pod_template(restartPolicy="Always") | {"metadata": {"labels": {"app": "a"}}}
    serving = {"selector": {"matchLabels": {"app": "a"}}, "template": template}
    training = {"pytorchReplicaSpecs": {"Master": {"template": manifests.pod_template()}}}
    return [
        manifests.job("new", None, labels=labels),
        manifests.manifest("kubeflow.org/v1", "PyTorchJob", "new", labels, spec=training),
        manifests.manifest("apps/v1", "Deployment", "new", labels, spec=serving),
        manifests.manifest("apps/v1", "StatefulSet", "new", labels, spec=serving),
        manifests.manifest("v1", "Pod", "new", labels, spec=manifests.pod_template()["spec"]),
    ]


def test_between_the_two_webhooks_nothing_of_an_enabled_kind_starts_without_quota(plane, api, tmp_path):
    by_default = api.within(left_behind.WITH_DEFAULT_QUEUE)
    for client, asking in ((api, of_every_kind(QUEUED)), (by_default, of_every_kind({})[:-1])):
        for each in asking:
            with pytest.raises(ApiError, match="changing hands"):
                client.create(each, dryRun="All")
    for each in of_every_kind({}):
        api.create(each, dryRun="All")
    with pytest.raises(ApiError, match="changing hands"):
        api.create(manifests.local_queue("default", "cq"), dryRun="All")
    api.create(manifests.local_queue("another", "cq"), dryRun="All")
    api.within("kube-system").create(manifests.job("new", "q"), dryRun="All")
    api.create(manifests.job("new", "q", suspend=True), dryRun="All")

    child = manifests.job("child", "q")
    child["metadata"]["ownerReferences"] = [
        {"apiVersion": "kubeflow.org/v1", "kind": "PyTorchJob", "name": "a", "uid": "1", "controller": True}
    ]
    api.create(child, dryRun="All")

    api.kubectl("create", "rolebinding", "edit", "--clusterrole=edit", "--serviceaccount=default:default")
    token = plane.service_account_token("default", "default")
    with contextlib.closing(apis.Api(plane.credentials.write_kubeconfig(tmp_path / "k", plane.url, token))) as tenant:
        once_accepted(tenant.patch, "Job", "running", {"metadata": {"labels": {"a": "b"}}}, dryRun="All")
        with pytest.raises(ApiError, match="changing hands"):
            tenant.patch("Job", "older", {"spec": {"suspend": False}}, dryRun="All")


def test_once_the_standby_ends_the_hold_refuses_nothing(cluster, api, release):
    values = ("--reset-then-reuse-values", "--set=standby=false,metrics.serviceMonitor.enabled=true")
    deployed.helm(cluster, "upgrade", "sluiceway", CHART, *values)
    release.follow()
    assert len(release.started) == 1, "the replica that was tried beside Kueue goes on"
    for each in of_every_kind(QUEUED):
        once_accepted(api.create, each, dryRun="All")
    api.kubectl(*guards.LIFT.split()[1:], guards.HOLD_JOBS)
    once_accepted(api.request, "GET", "/apis/visibility.kueue.x-k8s.io/v1beta2/clusterqueues/cq/pendingworkloads")


def test_the_service_monitors_token_may_scrape(release):
    (endpoint,) = release.api.get("ServiceMonitor", "sluiceway")["spec"]["endpoints"]
    secret = endpoint["authorization"]["credentials"]
    token = base64.b64decode(wait_for(lambda: release.api.get("Secret", secret["name"])["data"][secret["key"]]))
    for question, answer in ((("get", "/metrics"), "yes"), (("get", "secrets"), "no")):
        asked = release.api.kubectl("auth", "can-i", *question, f"--token={token.decode()}", check=False)
        assert asked.stdout.strip() == answer, asked.stderr


def test_nothing_stops_nothing_is_doubled_and_the_waiting_order_is_kept(api, kueue, release):
    wait_for_equal(lambda: api.get("ClusterQueue", "cq")["status"]["pendingWorkloads"], len(WAITING_ORDER))
    assert api.get("Job", "running") in kueue
    for finishing, following in zip(["running", *WAITING_ORDER], WAITING_ORDER, strict=False):
        assert started(api) == {finishing}
        (pod,) = wait_for(lambda finishing=finishing: api.list("Pod", labelSelector=f"job-name={finishing}"))
        api.patch("Pod", pod["metadata"]["name"], {"metadata": {"annotations": {pods.RUN_SECONDS: "0"}}})
        wait_for_equal(lambda: started(api), {following})
    owned = {each["metadata"]["uid"] for each in api.list("Workload") if "ownerReferences" in each["metadata"]}
    assert owned == {each["metadata"]["uid"] for each in kueue if each["kind"] == "Workload"}
    assert release.refusals() == []


def test_a_placed_job_keeps_its_nodes_and_its_last_pod_is_ungated(api, release):
    def hosts(job):
        running = queueing.running_pods(api, f"job-name={job}")
        return {pod["metadata"]["labels"][racks.INDEX]: pod["spec"]["nodeName"] for pod in running}

    api, name = api.within(left_behind.PLACED), left_behind.PLACED
    wait_for_equal(lambda: hosts(name), {"0": "gpu-2", "1": "spare"})
    api.create(racks.job("two", 2))
    queueing.wait_until_it_waits(api, "two")
    api.create(racks.job("one", 1))
    wait_for_equal(lambda: hosts("one"), {"0": "gpu-1"})
    assert api.get("Job", name)["metadata"]["generation"] == 2 and len(api.list("Pod")) == 3
    assert release.refusals() == []
    for kind in ("Job", "ClusterQueue", "ResourceFlavor", "Topology"):
        api.delete(kind, "" if kind == "Job" else name)
    wait_for(lambda: not api.find("Topology", name) and not api.list("Workload"))


def test_no_backup_is_restored_under_a_running_operator(plane, folder):
    result = sluiceway(plane.kubeconfig, "restore", folder / "backup.yaml")
    assert result.returncode == 1 and "scale it to 0 first" in result.stderr


def test_after_the_way_back_kueue_reads_every_field_and_can_clear_an_admission(plane, api, release, folder):
    def admission_outlasts_eviction():
        (workload,) = api.workloads_of("newer")
        released = [each | {"status": "False"} for each in workload["status"]["conditions"]]
        return "admission" in left_behind.apply_status(api, workload, {"conditions": released}, dryRun="All")["status"]

    api.create(manifests.manifest("kueue.x-k8s.io/v1beta1", "ClusterQueue", "old-style", spec={"cohort": "all"}))
    wait_for(lambda: api.get("Job", "newer")["status"].get("ready"))
    template = api.get("Job", "newer")["spec"]["template"]
    marks = {key: value for key, value in template["metadata"]["labels"].items() if key.endswith("/podset")}
    surplus = manifests.manifest("v1", "Pod", "surplus", marks, spec=template["spec"])
    surplus["metadata"]["annotations"] = template["metadata"]["annotations"]
    assert api.create(surplus)["spec"]["schedulingGates"]
    api.create(manifests.namespace("pipeline"))
    pipeline = api.within("pipeline")
    later = manifests.job("later", "q")
    later["metadata"]["annotations"] = {names.AFTER_SUCCESS: "job/first"}
    pipeline.create_all(manifests.job("first", "q"), later)
    wait_for(lambda: pipeline.get("Job", "first")["metadata"].get("finalizers"))
    wait_for(lambda: all(queueing.workload_of(pipeline, name)["status"] for name in ("first", "later")))
    for replica in release.replicas.values():
        replica.process.stop()
    assert admission_outlasts_eviction()
    before = [(each["spec"], each.get("status")) for each in jobs_and_workloads(api)]

    result = sluiceway(plane.kubeconfig, "hand-back", f"--backup={folder / 'hand-back.yaml'}")
    assert result.returncode == 0, result.stderr
    assert not admission_outlasts_eviction()
    left_behind.own_field_by_field(api, WORKLOADS)
    assert not admission_outlasts_eviction()
    assert not api.get("Pod", "surplus")["spec"].get("schedulingGates")
    assert [queueing.workload_of(pipeline, name)["spec"]["active"] for name in ("first", "later")] == [True, False]
    assert not pipeline.get("Job", "first")["metadata"].get("finalizers")
    spec = api.get("ClusterQueue", "old-style")["spec"]
    assert spec["cohortName"] == "all" and "cohort" not in spec
    assert [(each["spec"], each.get("status")) for each in jobs_and_workloads(api)] == before
    assert not api.list("MutatingWebhookConfiguration") and not api.find("APIService", left_behind.VISIBILITY)
    kueues = [crd for crd in api.list("CustomResourceDefinition") if crd["spec"]["group"] == left_behind.GROUP]
    assert {crd["metadata"]["annotations"]["meta.helm.sh/release-name"] for crd in kueues} == {"kueue"}
    with pytest.raises(ApiError, match="changing hands"):
        api.create(of_every_kind(QUEUED)[-1], dryRun="All")


def kept(objects):
    """What a restored object has of the original."""
    return {
        (each["kind"], each["metadata"]["name"]): (
            each["metadata"].get("ownerReferences"),
            each["spec"],
            each["kind"] == "Workload" and each["status"] | {"arrivalVersion": None},
        )
        for each in objects
        if each["apiVersion"].startswith("kueue.")
    }


def queue_objects(api):
    kinds = ("ResourceFlavor", "ClusterQueue", "LocalQueue", "AdmissionCheck", "Workload")
    return [each for kind in kinds for each in api.within(None).list(kind)]


def test_after_the_crds_are_deleted_the_backup_brings_everything_back(plane, api, folder):
    api.delete(guards.BINDINGS.kind, guards.KEEP_CRDS)
    for body in api.within(None).list("Workload") + api.list("ClusterQueue"):
        metadata = body["metadata"]
        api.within(metadata.get("namespace")).patch(body["kind"], metadata["name"], {"metadata": {"finalizers": None}})
    for name in (WORKLOADS, "clusterqueues.kueue.x-k8s.io"):
        once_accepted(api.delete, "CustomResourceDefinition", name)
        wait_for(lambda name=name: not api.find("CustomResourceDefinition", name))
    result = sluiceway(plane.kubeconfig, "restore", folder / "hand-back.yaml")
    assert result.returncode == 0, result.stderr
    assert kept(queue_objects(api)) == kept(yaml.safe_load_all((folder / "hand-back.yaml").read_text()))
    assert holds(api.workloads_of("newer")[0], "Admitted")


def test_a_backup_written_by_version_0_1_0_is_restored(tmp_path):
    backup = Path(left_behind.__file__).with_name("backup-0.1.0.yaml")
    with (
        control_plane.running(tmp_path, controllers=False, with_nodes=False) as plane,
        contextlib.closing(apis.Api(plane.kubeconfig)) as api,
    ):
        (tmp_path / "other.yaml").write_text("a: b")
        assert_one_line(sluiceway(plane.kubeconfig, "restore", tmp_path / "other.yaml"), "document 1")
        result = sluiceway(plane.kubeconfig, "restore", backup)
        assert result.returncode == 0, result.stderr
        restored, saved = kept(queue_objects(api)), kept(yaml.safe_load_all(backup.read_text()))
        assert restored.keys() == saved.keys()
        for key, (owners, spec, status) in saved.items():  # the CRDs add their defaults to a spec
            assert (restored[key][0], restored[key][2]) == (owners, status) and spec.items() <= restored[key][1].items()
        assert api.get("CustomResourceDefinition", "multikueueclusters.kueue.x-k8s.io")
