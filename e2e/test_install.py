"""A real `helm install`, with the operator run as its Deployment says and with nothing but the chart's RBAC."""

import base64
import contextlib
import http.client
import socket
import ssl

import pytest

from e2e.support import deployed, manifests, queueing, racks
from e2e.support.api import Api, ApiError, condition, holds
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import resources

CHART = "charts/sluiceway"
RBAC = "rbac.authorization.k8s.io"
HOST = f"sluiceway.{deployed.NAMESPACE}.svc"
READER = ("--set-json", 'metrics.readers=[{"kind": "ServiceAccount", "name": "prometheus", "namespace": "default"}]')


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with deployed.plain_cluster(tmp_path_factory.mktemp("install")) as plain:
        yield plain


@pytest.fixture(scope="module")
def release(cluster):
    cluster.api.create(manifests.namespace(deployed.NAMESPACE, {"pod-security.kubernetes.io/enforce": "restricted"}))
    deployed.helm(cluster, "install", "sluiceway", CHART, *READER)
    with deployed.Deployed(cluster) as running:
        running.follow()
        yield running


@pytest.fixture(autouse=True)
def _rbac_refuses_the_operator_nothing(release):
    yield
    assert release.refusals() == []


@pytest.fixture
def user(cluster, api, unique, tmp_path):
    """`user(role, binding)` is a client of someone who has that ClusterRole and nothing else."""

    def log_in(role, binding):
        api.create(manifests.manifest("v1", "ServiceAccount", role))
        subjects = [{"kind": "ServiceAccount", "name": role, "namespace": api.namespace}]
        reference = {"apiGroup": RBAC, "kind": "ClusterRole", "name": role}
        api.create(manifests.manifest(f"{RBAC}/v1", binding, unique(role), roleRef=reference, subjects=subjects))
        kubeconfig = deployed.service_account_kubeconfig(cluster.plane, api.namespace, role, tmp_path / role)
        client = stack.enter_context(contextlib.closing(Api(kubeconfig, api.namespace)))
        wait_for(lambda: may(client, "create", "batch", "jobs"))
        return client

    with contextlib.ExitStack() as stack:
        yield log_in


@pytest.fixture
def submitter(user):
    return user("sluiceway-batch-user", "RoleBinding")


def may(client, verb, group, resource, **more):
    resource, _, subresource = resource.partition("/")
    asked = {"namespace": client.namespace, "verb": verb, "group": group, "resource": resource, **more}
    review = {"spec": {"resourceAttributes": asked | {"subresource": subresource}}}
    reply = client.request("POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", json=review)
    return reply.json()["status"]["allowed"]


def refusal(client, body):
    """Why the API server would not create it; empty if it would."""
    try:
        client.create(body, dryRun="All")
    except ApiError as error:
        return str(error)
    return ""


def scrape(release, address, token=None):
    """As the ServiceMonitor does it: the CA from the Secret, and the Service's name."""
    ca = base64.b64decode(release.api.get("Secret", "sluiceway-certificate")["data"]["ca.crt"]).decode()
    with contextlib.closing(http.client.HTTPConnection(HOST)) as connection:
        connection.sock = ssl.create_default_context(cadata=ca).wrap_socket(
            socket.create_connection(address, timeout=60), server_hostname=HOST
        )
        connection.request("GET", "/metrics", headers={"Authorization": f"Bearer {token}"} if token else {})
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


def test_a_submitters_jobs_wait_run_and_finish(api, unique, submitter):
    queue = queueing.Queue(api, unique, cpu=1)
    submitter.create(manifests.job("first", "q"))
    queueing.wait_for_running_pods(api, 1)
    submitter.create(manifests.job("second", "q", run_seconds=0))
    queueing.wait_until_it_waits(submitter, "second")
    wait_for(lambda: submitter.get("LocalQueue", "q")["status"]["pendingWorkloads"] == 1)

    queue.preempt(cpu=1)
    wait_for(queue.preemptor_is_admitted)
    submitter.delete("Job", "first")
    queue.make_way()
    wait_for(lambda: holds(queueing.workload_of(submitter, "second"), "Finished"))
    wait_for(lambda: api.list("v1/Event", fieldSelector="reason=Admitted"))


def watches_on_nodes(api):
    lines = api.request("GET", "/metrics").text.splitlines()
    watches = (line for line in lines if line.startswith("apiserver_longrunning_requests") and '"nodes"' in line)
    return sum(int(line.split()[-1]) for line in watches)


def test_nodes_are_watched_only_for_placed_jobs_whose_pods_are_ungated_or_failed(api, unique, submitter, release):
    of_kubernetes = watches_on_nodes(api)
    hall = racks.Racks(api, unique, a1=1, a2=1, a3=1)
    submitter.create(racks.job("free", 1))
    wait_for_equal(lambda: hall.running("job-name=free"), ["a1"])
    wait_for_equal(lambda: watches_on_nodes(api), of_kubernetes + len(release.replicas))

    own_gates = [{"name": "example.com/not-yet"}]
    submitter.create(racks.job("held", 1, schedulingGates=own_gates))
    wait_for_equal(lambda: api.list("Pod", labelSelector="job-name=held")[0]["spec"]["schedulingGates"], own_gates)
    (name,) = (pod["metadata"]["name"] for pod in api.list("Pod", labelSelector="job-name=held"))
    api.delete("Node", hall.node("a2"))
    wait_for(lambda: hall.node("a2") in condition(api.get("Pod", name), "TerminatedByKueue")["message"])
    wait_for_equal(lambda: hall.placed("held"), {"a3": 1})

    api.delete("Job")
    for kind in ("ClusterQueue", "ResourceFlavor"):
        api.delete(kind, unique("racked"))
    wait_for_equal(lambda: watches_on_nodes(api), of_kubernetes)


def test_a_submitter_can_admit_nothing_and_edit_no_queue(api, unique, submitter):
    queue = queueing.Queue(api, unique, cpu=0)
    submitter.create(manifests.job("job", "q"))
    workload = queueing.workload_of(submitter, "job")["metadata"]["name"]
    for attempt in (
        lambda: submitter.patch_status("Workload", workload, {"admission": {"clusterQueue": queue.name}}),
        lambda: submitter.patch("Workload", workload, {"spec": {"priority": 1000}}),
        lambda: submitter.create(manifests.workload("mine", "q")),
        lambda: submitter.delete("Workload", workload),
        lambda: submitter.patch("ClusterQueue", queue.name, {"spec": {"cohortName": "rich"}}),
        lambda: submitter.patch("LocalQueue", "q", {"spec": {"stopPolicy": "Hold"}}),
        lambda: submitter.create(manifests.local_queue("mine", "rich")),
        lambda: submitter.create(manifests.priority_class("mine", 1000)),
        lambda: submitter.patch_status("Job", "job", {"succeeded": 1}),
        lambda: submitter.within("default").create(manifests.job("job", "q")),
    ):
        with pytest.raises(ApiError, match="is forbidden: User"):
            attempt()


def test_a_submitter_starts_no_pod_without_quota(api, unique, submitter):
    queue = queueing.Queue(api, unique, cpu=1)
    running = submitter.create(manifests.job("running", "q", completions=5))
    queueing.wait_for_running_pods(api, 1)

    child = manifests.job("child", "q", suspend=False)
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "running", "uid": running["metadata"]["uid"]}
    child["metadata"]["ownerReferences"] = [owner | {"controller": True}]
    for job in (manifests.job("eager", "q", suspend=False), child):
        name = job["metadata"]["name"]
        assert submitter.create(job)["spec"]["suspend"]
        queueing.wait_until_it_waits(api, name)
        for manager in ("kubectl", "kueue-admission"):
            assert submitter.patch("Job", name, {"spec": {"suspend": False}}, fieldManager=manager)["spec"]["suspend"]
    assert [pod["metadata"]["labels"]["job-name"] for pod in api.list("Pod")] == ["running"]

    for name in ("eager", "child"):
        submitter.delete("Job", name)
    assert submitter.patch("Job", "running", {"spec": {"parallelism": 5}})["spec"]["suspend"]
    wait_for(lambda: [each["spec"]["podSets"][0]["count"] for each in api.workloads_of("running")] == [5])
    queueing.wait_until_it_waits(api, "running")
    queueing.wait_for_running_pods(api, 0)
    queue.wait_for_usage(0)


def test_an_admin_manages_every_kind_but_does_not_admit(api, unique, user):
    admin = user("sluiceway-batch-admin", "ClusterRoleBinding")
    queueing.Queue(admin, unique, cpu=1)
    admin.create(manifests.manifest(manifests.KUEUE, "Cohort", unique("cohort"), spec={}))
    admin.create(manifests.manifest(manifests.KUEUE, "AdmissionCheck", unique("check"), spec={"controllerName": "c"}))
    admin.create(manifests.workload("mine", "q"))
    wait_for(lambda: holds(admin.get("Workload", "mine"), "Admitted"))
    admin.patch("Workload", "mine", {"spec": {"active": False}})
    assert not may(admin, "patch", "kueue.x-k8s.io", "workloads/status")
    assert admin.within(deployed.NAMESPACE).get("ConfigMap", "sluiceway")
    assert all(may(admin.within(""), "list", each.group, each.plural) for each in resources.DECISION_INPUTS)

    admin.delete_what_was_made()
    wait_for(
        lambda: not admin.find("ClusterQueue", unique("cq")) and not admin.find("ResourceFlavor", unique("flavor"))
    )


def test_the_operator_has_no_more_rights_than_it_needs(cluster, tmp_path):
    kubeconfig = deployed.service_account_kubeconfig(cluster.plane, deployed.NAMESPACE, "sluiceway", tmp_path / "k")
    with contextlib.closing(Api(kubeconfig, deployed.NAMESPACE)) as operator:
        assert may(operator, "get", "", "secrets", name="sluiceway-certificate")
        for verb, group, resource in (
            ("get", "", "secrets"),
            ("list", "", "secrets"),
            ("create", "", "secrets"),
            ("create", "", "pods"),
            ("create", "batch", "jobs"),
            ("delete", "kueue.x-k8s.io", "clusterqueues"),
            ("patch", "coordination.k8s.io", "leases"),
            ("patch", "admissionregistration.k8s.io", "mutatingwebhookconfigurations"),
            ("patch", "apiextensions.k8s.io", "customresourcedefinitions"),
        ):
            assert not may(operator, verb, group, resource, name="another"), (verb, resource)


def test_no_class_that_an_administrator_can_make_outranks_the_operator(release):
    assert {pod["spec"]["priority"] > 10**9 for pod in release.api.list("Pod")} == {True}


def test_metrics_need_tls_and_permission(cluster, release):
    cluster.api.create(manifests.manifest("v1", "ServiceAccount", "prometheus"))
    reader, other = (cluster.plane.service_account_token("default", name) for name in ("prometheus", "default"))
    service = (release.api.get("Service", "sluiceway")["spec"]["clusterIP"], 8443)
    assert [scrape(release, service, token)[0] for token in (None, "made-up", other)] == [401, 401, 403]
    for replica in release.replicas.values():
        status, text = scrape(release, (replica.ip, replica.ports["metrics"]), reader)
        assert status == 200 and "# TYPE kueue_" in text


def test_a_deleted_certificate_is_replaced_and_jobs_get_through_meanwhile(api, release):
    old = release.api.get("Secret", "sluiceway-certificate")["data"]["tls.crt"]
    release.api.delete("Secret", "sluiceway-certificate")

    def replaced_everywhere():
        api.create(manifests.job("job", "q"), dryRun="All")
        new = (release.api.find("Secret", "sluiceway-certificate") or {})["data"]["tls.crt"]
        served = {ssl.get_server_certificate((each.ip, each.ports["webhook"])) for each in release.replicas.values()}
        return new != old and served == {base64.b64decode(new).decode()}

    wait_for(replaced_everywhere)
    api.create(manifests.job("job", "q"), dryRun="All")


def test_an_upgrade_keeps_the_certificate_and_running_jobs_and_enables_more_kinds(cluster, api, unique, release):
    queue = queueing.Queue(api, unique, cpu=1)
    api.create(manifests.job("running", "q"))
    (pod,) = wait_for(lambda: queueing.running_pods(api))
    api.create(manifests.job("waiting", "q", run_seconds=0))
    certificate, old_leader = release.api.get("Secret", "sluiceway-certificate")["data"], release.leader()

    frameworks = "config.integrations.frameworks={batch/job,statefulset,jobset.x-k8s.io/jobset}"
    deployed.helm(cluster, "upgrade", "sluiceway", CHART, *READER, "--set", frameworks)
    api.create(manifests.job("while-upgrading", "q"), dryRun="All")
    template = manifests.pod_template(restartPolicy="Always")
    template["metadata"]["labels"] = {"app": "server"}
    spec = {"selector": {"matchLabels": {"app": "server"}}, "template": template}
    server = manifests.manifest("apps/v1", "StatefulSet", "server", {manifests.QUEUE_LABEL: "q"}, spec=spec)
    bare = manifests.manifest("v1", "Pod", "bare", {manifests.QUEUE_LABEL: "q"}, spec=manifests.pod_template()["spec"])
    for newly_enabled in (server, bare):
        wait_for(lambda body=newly_enabled: "once the rollout has ended" in refusal(api, body))
    release.follow()
    assert release.leader() != old_leader
    assert release.api.get("Secret", "sluiceway-certificate")["data"] == certificate

    api.create(server)
    assert queueing.gated(wait_for(lambda: api.find("Pod", "server-0")))
    queue.set_quota(2)
    wait_for(lambda: holds(api.get("Job", "waiting"), "Complete"))
    queueing.wait_for_running_pods(api, 1, "app=server")
    assert pod["metadata"]["uid"] in [each["metadata"]["uid"] for each in queueing.running_pods(api)]


def test_no_job_starts_unqueued_while_every_job_comes_to_be_managed(cluster, api, release):
    unlabelled = manifests.job("unlabelled", None)
    assert not api.create(unlabelled, dryRun="All")["spec"]["suspend"]
    every_job = "--set=config.manageJobsWithoutQueueName=true"
    deployed.helm(cluster, "upgrade", "sluiceway", CHART, "--reset-then-reuse-values", every_job)
    wait_for(lambda: "once the rollout has ended" in refusal(api, unlabelled))
    assert api.create(manifests.job("labelled", "q"), dryRun="All")["spec"]["suspend"]
    deployed.helm(cluster, "rollback", "sluiceway")
    wait_for(lambda: not refusal(api, unlabelled))


def test_while_the_operator_is_down_only_jobs_that_a_default_queue_would_take_are_refused(api, unique, release):
    def owned_by(api_version, kind):
        job = manifests.job("job", None)
        owner = {"apiVersion": api_version, "kind": kind, "name": "owner", "uid": "1", "controller": True}
        job["metadata"]["ownerReferences"] = [owner]
        return job

    unlabelled = manifests.job("job", None)
    api.create(manifests.local_queue("default", unique("cq")))
    wait_for(lambda: not refusal(api, unlabelled) and api.create(unlabelled, dryRun="All")["spec"]["suspend"])
    for name in list(release.replicas):
        release.stop(name)
    for job in (unlabelled, owned_by("batch/v1", "CronJob")):
        wait_for(lambda job=job: "would run without quota" in refusal(api, job))
    assert not refusal(api, owned_by("jobset.x-k8s.io/v1alpha2", "JobSet"))
    assert not refusal(api.within("default"), unlabelled)
    api.patch("LocalQueue", "default", {"spec": {"stopPolicy": "Hold"}})
    wait_for(lambda: not refusal(api, unlabelled))
