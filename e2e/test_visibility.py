"""The aggregated API and Questions, installed by the chart and used by people with one role each."""

import contextlib
import http.client
import json
import socket
import ssl

import pytest
import yaml

from e2e.support import commands, deployed, manifests, queueing
from e2e.support.api import Api, ApiError, holds
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import aggregated, resources, sealed_replies, times
from sluiceway.kube import certificates
from sluiceway.sandbox import credentials

CHART = "charts/sluiceway"
RBAC = "rbac.authorization.k8s.io"
GPU = "nvidia.com/gpu"
VISIBILITY = f"/apis/{aggregated.VISIBILITY}/v1beta2"
CLUSTER_QUEUE = f"{VISIBILITY}/clusterqueues/shared/pendingworkloads"
LOCAL_QUEUE = f"{VISIBILITY}/namespaces/team/localqueues/q/pendingworkloads"
ANSWERS = f"{aggregated.ANSWERS_PATH}/namespaces"
HOUR = {"kueue.x-k8s.io/max-exec-time-seconds": "3600"}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with deployed.plain_cluster(tmp_path_factory.mktemp("visibility")) as plain:
        yield plain


@pytest.fixture(scope="module")
def release(cluster):
    deployed.helm(cluster, "install", "sluiceway", CHART, "--create-namespace", "--set=visibility.enabled=true")
    with deployed.Deployed(cluster) as running:
        running.follow()
        for group, versions in aggregated.VERSIONS.items():
            for path in (f"/apis/{group}/{version}" for version in versions):
                cluster.plane.processes.wait_until(lambda path=path: cluster.api.request("GET", path), path)
        yield running


@pytest.fixture(scope="module")
def log_in(cluster, release):
    """A client in namespace `team` that has this ClusterRole in these namespaces or, with none, everywhere."""

    def as_user(name, role, *namespaces):
        cluster.api.create(manifests.manifest("v1", "ServiceAccount", name))
        fields = {"subjects": [{"kind": "ServiceAccount", "name": name, "namespace": "default"}]}
        fields["roleRef"] = {"apiGroup": RBAC, "kind": "ClusterRole", "name": role}
        for namespace in namespaces or ["default"]:
            kind = "RoleBinding" if namespaces else "ClusterRoleBinding"
            cluster.api.within(namespace).create(manifests.manifest(f"{RBAC}/v1", kind, name, **fields))
        kubeconfig = deployed.service_account_kubeconfig(cluster.plane, "default", name, cluster.plane.state / name)
        client = stack.enter_context(contextlib.closing(Api(kubeconfig, "team")))
        cluster.plane.processes.wait_until(lambda: client.list("Workload") is not None, role)
        return client

    with contextlib.ExitStack() as stack:
        yield as_user


@pytest.fixture(scope="module")
def user(cluster, log_in):
    """Has only `sluiceway-batch-user`, in `team`. Namespace `secret` holds all 4 GPUs, and is first in line."""
    admin, secret = cluster.api, cluster.api.within("secret")
    quotas = {"default": {"cpu": 8, GPU: 4}}
    admin.create_all(
        *map(manifests.namespace, ("team", "secret")),
        manifests.flavor("default"),
        manifests.priority_class("urgent", 100),
        manifests.cluster_queue("shared", quotas, preemption={"withinClusterQueue": "LowerPriority"}),
    )
    admin.within("team").create(manifests.local_queue("q", "shared"))
    secret.create(manifests.local_queue("secret-q", "shared"))
    client = log_in("user", "sluiceway-batch-user", "team")
    secret.create(
        manifests.job("secret-runs", "secret-q", {GPU: 4}, labels=HOUR | {"kueue.x-k8s.io/priority-class": "urgent"})
    )
    wait_for(lambda: holds(queueing.workload_of(secret, "secret-runs"), "Admitted"))
    secret.create(manifests.workload("secret-waits", "secret-q", {GPU: 1}, priority=5))
    client.create(manifests.job("waits", "q", {GPU: 2}))
    queueing.wait_until_it_waits(client, "waits")
    return client


def get(client, path, **query):
    return client.request("GET", path, params=query).json()


def status_of(client, path, **query):
    try:
        return client.request("GET", path, params=query).status_code
    except ApiError as error:
        return error.status


def places(summary):
    return [
        (each["metadata"]["namespace"], each["positionInClusterQueue"], each["positionInLocalQueue"])
        for each in summary["items"]
    ]


def directly(replica, path, headers, certificate=None):
    """Past the API server, as any Pod could ask."""
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if certificate:
        context.load_cert_chain(certificate)
    with contextlib.closing(http.client.HTTPConnection("sluiceway")) as connection:
        connection.sock = context.wrap_socket(socket.create_connection((replica.ip, replica.ports["visibility"]), 60))
        connection.request("GET", path, headers=headers)
        reply = connection.getresponse()
        return reply.status, json.loads(reply.read())


def test_positions_are_served_as_kueue_serves_them(cluster, user):
    wait_for_equal(lambda: places(get(cluster.api, CLUSTER_QUEUE)), [("secret", 0, 0), ("team", 1, 0)])
    metadata = queueing.workload_of(user, "waits")["metadata"]
    owner = {key: metadata["ownerReferences"][0][key] for key in ("apiVersion", "kind", "name", "uid")}
    shown = {key: metadata[key] for key in ("name", "namespace", "creationTimestamp")} | {"ownerReferences": [owner]}
    item = {"metadata": shown, "priority": 0, "localQueueName": "q"}
    for version in ("v1beta1", "v1beta2"):
        assert get(user, LOCAL_QUEUE.replace("v1beta2", version)) == {
            "kind": "PendingWorkloadsSummary",
            "apiVersion": f"{aggregated.VISIBILITY}/{version}",
            "metadata": {},
            "items": [item | {"positionInClusterQueue": 1, "positionInLocalQueue": 0}],
        }
    assert places(get(cluster.api, CLUSTER_QUEUE, offset=1, limit=0)) == [("team", 1, 0)]
    assert status_of(user, LOCAL_QUEUE, limit="many") == 400
    assert status_of(user, LOCAL_QUEUE.replace("/q/", "/none/")) == 404
    assert status_of(user, CLUSTER_QUEUE) == status_of(user, LOCAL_QUEUE.replace("team", "secret")) == 403


@pytest.mark.parametrize(("subject", "field"), [("explanations.items.workload", "cause"), ("reports", "notes")])
def test_kubectl_explains_the_answers(cluster, release, subject, field):
    wait_for(lambda: field in cluster.api.kubectl("explain", subject).stdout)


def test_discovery_and_the_deletion_of_namespaces_are_undisturbed(cluster, release, user):
    cluster.api.create(manifests.namespace("doomed"))
    cluster.api.delete("Namespace", "doomed")
    listed = cluster.api.kubectl("api-resources", "--output=name")
    assert not listed.stderr and f"reports.{aggregated.ANSWERS}" in listed.stdout
    assert "shared" in cluster.api.kubectl("get", "clusterqueues").stdout
    cluster.plane.processes.wait_until(lambda: get(cluster.api, f"/openapi/v3{VISIBILITY}")["paths"], "OpenAPI")
    wait_for(lambda: not cluster.api.find("Namespace", "doomed"))
    assert release.refusals() == []


def test_every_replica_answers_alike_and_believes_only_the_front_proxy(cluster, release, user, tmp_path):
    keys, boss = cluster.plane.credentials, {"X-Remote-User": "boss", "X-Remote-Group": "system:masters"}
    token = {"Authorization": f"Bearer {cluster.plane.service_account_token('default', 'user')}"}

    def signed(authority, name):
        pair = certificates.client(authority, name)
        return credentials.write_private(tmp_path / "client.pem", pair.cert + pair.key)

    expected = get(cluster.api, CLUSTER_QUEUE)
    assert len(release.replicas) == 2
    for replica in release.replicas.values():
        wait_for_equal(lambda r=replica: directly(r, CLUSTER_QUEUE, boss, keys.front_proxy_file), (200, expected))
        assert directly(replica, CLUSTER_QUEUE, {"X-Remote-User": "nobody"}, keys.front_proxy_file)[0] == 403
        assert directly(replica, CLUSTER_QUEUE, boss)[0] == 401
        assert directly(replica, CLUSTER_QUEUE, boss, signed(keys.front_proxy_authority, "another"))[0] == 401
        with pytest.raises(OSError):  # noqa: PT011  # a TLS alert, or a reset
            directly(replica, CLUSTER_QUEUE, boss, signed(keys.authority, credentials.FRONT_PROXY))
        asked = (LOCAL_QUEUE, CLUSTER_QUEUE, f"{ANSWERS}/secret/reports/workloads")
        assert [directly(replica, path, boss | token)[0] for path in asked] == [200, 403, 403]


def test_a_user_gets_position_quota_and_estimate_and_no_foreign_name(cluster, user):
    report = commands.data(user.kubeconfig, "explain", "job/waits", "-n", "team")
    (explained,) = report["items"]
    assert (explained["source"], explained["workload"]["position"], report["notes"]) == ("Computed", 2, [])
    (need,) = explained["flavors"][0]["resources"]
    assert (need["resource"], need["short"]["value"], need["most"]["value"]) == (GPU, 2, 4)
    assert times.seconds(explained["workload"]["estimatedStart"]["time"]) > times.seconds(report["time"]) + 3000
    (holders,) = explained["holders"]["others"]
    assert (holders["clusterQueue"], holders["count"], holders["requests"][GPU]["value"]) == ("shared", 1, 4)

    queues = commands.run(user.kubeconfig, "queues", "-n", "team", "--resource=gpu").stdout
    assert "4/4" in queues and "cpu" not in queues
    missing = commands.run(user.kubeconfig, "explain", "-n", "team", "secret-wait", status=1).stderr
    rows = get(user, f"{ANSWERS}/team/reports/workloads")
    assert "secret" not in json.dumps([report, rows, queues, missing.replace("secret-wait ", "")])
    assert status_of(user, f"{ANSWERS}/secret/explanations/secret-waits") == 403


def test_someone_with_two_namespaces_sees_the_names_of_both(log_in, user):
    both = log_in("both", "sluiceway-batch-user", "secret", "team")
    (explained,) = get(both, f"{ANSWERS}/team/explanations/waits")["items"]
    assert [each["job"] for each in explained["holders"]["first"]] == ["job/secret-runs"]


def test_a_user_learns_before_submitting_that_800_gpus_never_fit(user):
    jobs = yaml.safe_dump_all([manifests.job("fits", "q"), manifests.job("huge", "q", {GPU: 8}, count=100)])
    report = commands.data(user.kubeconfig, "explain", "-n", "team", "-f", "-", stdin=jobs, status=3)
    said = [(each["workload"]["state"], each["workload"]["cause"]) for each in report["items"]]
    assert said == [("Starting", None), ("Blocked", "NeverFits")]


def test_a_user_finds_a_job_with_a_mistyped_priority_class(user):
    user.create(manifests.job("typo", "q", labels={"kueue.x-k8s.io/priority-class": "urgnet"}))
    said = commands.run(user.kubeconfig, "explain", "-n", "team", "job/typo", status=3).stdout
    assert "'urgnet' does not exist" in said and "Did you mean urgent?" in said
    rows = commands.data(user.kubeconfig, "workloads", "-n", "team")["items"]
    assert [(row["job"], row["state"]) for row in rows] == [("job/waits", "Waiting"), ("job/typo", "Blocked")]
    user.delete("Job", "typo")


def test_a_user_is_told_why_a_pod_is_unschedulable_and_then_that_it_was_preempted(cluster, user):
    template = manifests.pod_template({"cpu": 8})
    volume = {"name": "data", "persistentVolumeClaim": {"claimName": "absent"}}
    template["spec"]["volumes"] = [volume]
    user.create(manifests.job("stuck", "q", template=template))
    wait_for(lambda: cluster.api.within("team").list("Pod")[0]["status"]["conditions"][0]["reason"] == "Unschedulable")
    said = " ".join(commands.run(user.kubeconfig, "explain", "-n", "team", "job/stuck").stdout.split())
    assert said.startswith("job/stuck is admitted, but its Pods are not ready.")
    assert "unschedulable: " in said and '"absent" not found' in said and "Evicted in " in said

    secret = cluster.api.within("secret")
    secret.create(manifests.workload("secret-urgent", "secret-q", {"cpu": 8}, priority=1))
    wait_for(lambda: holds(secret.get("Workload", "secret-urgent"), "Admitted"))
    told = wait_for(lambda: get(user, f"{ANSWERS}/team/explanations/stuck")["items"][0]["history"])
    assert (
        told[0] == "It has been preempted once." and "a workload of ClusterQueue shared in another namespace" in told[1]
    )
    events = [each["message"] for each in cluster.api.within("team").list("v1/Event")]
    assert "secret" not in json.dumps([told, user.list("Workload"), events])


def test_the_viewer_reads_all_that_explain_needs_and_changes_nothing(log_in, user):
    viewer = log_in("viewer", "sluiceway-viewer")
    for each in resources.DECISION_INPUTS:
        assert status_of(viewer, each.path(), limit=1) == 200
    assert status_of(viewer, CLUSTER_QUEUE) == 200
    for client, expected in ((viewer, {"team", "secret"}), (user, {"team"})):
        rows = get(client, f"{ANSWERS}/team/reports/workloads", allNamespaces="true")["items"]
        assert {row["namespace"] for row in rows} == expected
    with pytest.raises(ApiError, match="403"):
        viewer.create(manifests.job("job", "q"))


def registered(cluster):
    return len(cluster.api.list("APIService", labelSelector="app.kubernetes.io/name=sluiceway"))


def test_with_default_values_there_is_no_api_service_and_a_user_gets_the_same_answers(cluster, release, log_in, user):
    assert registered(cluster) == 3
    deployed.helm(cluster, "upgrade", "sluiceway", CHART, "--reset-values", "--set=replicas=1")
    assert registered(cluster) == 0
    (replica,) = release.start(prelude="from sluiceway.api import sealed_replies; sealed_replies.PART_BYTES = 300")
    release.wait_until_ready(replica)
    release.follow()
    wait_for(lambda: "Admitting workloads" in replica.process.log.read_text())

    report = commands.data(user.kubeconfig, "explain", "job/waits", "-n", "team")
    (explained,) = report["items"]
    assert (explained["source"], explained["workload"]["position"], report["notes"]) == ("Computed", 2, [])
    assert "secret" not in json.dumps(report)
    both = log_in("two", "sluiceway-batch-user", "secret", "team")
    assert "secret-waits" in commands.run(both.kubeconfig, "explain", "job/waits", "-n", "team").stdout
    wait_for_equal(lambda: cluster.api.within("team").list("Question"), [])

    # kueuectl lists Workloads without their positions after a 404, and gives up after any other error.
    positions = log_in("positions", "sluiceway-viewer")
    assert status_of(user, LOCAL_QUEUE) == status_of(positions, CLUSTER_QUEUE) == 404
    assert release.refusals() == []


def question(client, reply_key=None, **other_user):
    review = client.request("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", json={}).json()
    spec = {
        "user": review["status"]["userInfo"] | other_user,
        "asks": {"topic": "Workloads"},
        "replyKey": reply_key or sealed_replies.Recipient().reply_key,
    }
    return manifests.manifest(resources.QUESTIONS.api_version, "Question", "mine", spec=spec)


@pytest.mark.parametrize(
    "other", [{"username": "admin"}, {"uid": "other"}, {"groups": ["system:masters"]}, {"extra": {"scope": ["all"]}}]
)
def test_a_question_is_asked_in_ones_own_name(user, other):
    user.create(question(user), dryRun="All")
    with pytest.raises(ApiError, match="must be you"):
        user.create(question(user, **other))


def test_a_question_with_a_bad_key_is_deleted_and_the_next_is_answered(cluster, user):
    user.create(question(user, reply_key="no key"))
    wait_for_equal(lambda: cluster.api.within("team").list("Question"), [])
    assert commands.data(user.kubeconfig, "workloads", "-n", "team")["notes"] == []


def test_while_the_operator_is_down_namespaces_are_deleted_and_explain_says_what_it_can(cluster, release, user):
    idle = cluster.api.within("idle")
    idle.create_all(manifests.namespace("idle"), manifests.flavor("spare"), manifests.local_queue("q", "spare"))
    idle.create(manifests.cluster_queue("spare", {"spare": {"cpu": 1}}))
    idle.create(manifests.job("done", "q", run_seconds=0))
    wait_for(lambda: holds(queueing.workload_of(idle, "done"), "Finished"))
    wait_for(lambda: not queueing.workload_of(idle, "done")["metadata"].get("finalizers"))
    release.replicas.popitem()[1].process.kill()

    idle.create(question(idle))
    with pytest.raises(ApiError, match="cannot be changed"):
        idle.patch("Question", "mine", {"spec": {"replyKey": sealed_replies.Recipient().reply_key}})
    idle.delete("Namespace", "idle")
    said = commands.run(user.kubeconfig, "explain", "-n", "team", "job/waits")
    assert "may be down" in " ".join(said.stderr.split()) and "job/waits" in said.stdout
    assert cluster.api.within("team").list("Question") == []
    wait_for(lambda: not cluster.api.find("Namespace", "idle"))


def test_uninstalling_leaves_no_api_service(cluster, release):
    deployed.helm(cluster, "upgrade", "sluiceway", CHART, "--set=visibility.enabled=true")
    assert registered(cluster) == 3
    deployed.helm(cluster, "uninstall", "sluiceway")
    assert registered(cluster) == 0
