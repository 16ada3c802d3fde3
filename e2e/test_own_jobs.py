"""Dependencies and the commands on one's own jobs, under the chart, as a user who has only the submitters' role."""

import contextlib

import pytest
import yaml

from e2e.support import commands, deployed, guides, manifests, queueing
from e2e.support.api import Api, ApiError, condition, holds
from e2e.support.queueing import PREFIX
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import names

RBAC = "rbac.authorization.k8s.io"
CONFIG = {"integrations": {"frameworks": ["batch/job", "pod", "statefulset"]}, "sluiceway": {"usage": {"enable": True}}}
PRIORITY = "high"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with deployed.plain_cluster(tmp_path_factory.mktemp("own")) as plain, deployed.installed(plain, CONFIG) as release:
        plain.api.create_all(manifests.flavor("plain"), manifests.priority_class(PRIORITY, 10))
        yield plain, release
        assert release.refusals() == []


@pytest.fixture(scope="module")
def cluster(site):
    return site[0]


@pytest.fixture(autouse=True)
def _queues(api, unique):
    api.create_all(
        manifests.cluster_queue(unique("cq"), {"plain": {"cpu": 8}}),
        manifests.manifest(
            "sluiceway.dev/v1alpha1", "QueuePolicy", unique("cq"), spec={"runTime": {"maxSeconds": 7200}}
        ),
        manifests.local_queue("research", unique("cq")),
        manifests.local_queue("spare", unique("cq")),
    )


@pytest.fixture
def log_in(cluster, api, tmp_path):
    def client_with(role, binding="RoleBinding"):
        name = f"{api.namespace}-{role}"
        account = {"kind": "ServiceAccount", "name": role, "namespace": api.namespace}
        reference = {"apiGroup": RBAC, "kind": "ClusterRole", "name": role}
        api.create(manifests.manifest("v1", "ServiceAccount", role))
        api.create(manifests.manifest(f"{RBAC}/v1", binding, name, roleRef=reference, subjects=[account]))
        kubeconfig = deployed.service_account_kubeconfig(cluster.plane, api.namespace, role, tmp_path / role)
        content = yaml.safe_load(kubeconfig.read_text())
        content["contexts"][0]["context"]["namespace"] = api.namespace
        kubeconfig.write_text(yaml.safe_dump(content))
        client = stack.enter_context(contextlib.closing(Api(kubeconfig, api.namespace)))
        cluster.plane.processes.wait_until(lambda: client.list("Workload") is not None, "the user's role")
        return client

    with contextlib.ExitStack() as stack:
        yield client_with


@pytest.fixture
def user(log_in):
    return log_in("sluiceway-batch-user")


def saying(body, **annotations):
    body["metadata"]["annotations"] = body["metadata"].get("annotations", {}) | {
        names.OWN_PREFIX + key.replace("_", "-"): text for key, text in annotations.items()
    }
    return body


def pod(name, group=None, **behaviour):
    template = manifests.pod_template(**behaviour)
    body = manifests.manifest("v1", "Pod", name, {manifests.QUEUE_LABEL: "research"}, spec=template["spec"])
    members = {PREFIX + "pod-group-name": group, PREFIX + "pod-group-total-count": "2"} if group else {}
    body["metadata"]["annotations"] = template["metadata"]["annotations"] | members
    return body


def cause(api, name):
    return queueing.workload_of(api, name).get("status", {}).get("pendingCause")


def running(api):
    return {
        found["metadata"]["labels"].get("job-name", found["metadata"]["name"]) for found in queueing.running_pods(api)
    }


def end_pods(api, job, exit_code=0):
    ending = {"sandbox.sluiceway.dev/run-seconds": "0", "sandbox.sluiceway.dev/exit-code": str(exit_code)}
    for found in queueing.running_pods(api, f"job-name={job}"):
        api.patch("Pod", found["metadata"]["name"], {"metadata": {"annotations": ending}})


def test_the_guide_to_running_b_after_a(api, user, tmp_path):
    guides.follow("guides/run-b-after-a.md", user.kubeconfig, tmp_path)
    wait_for_equal(lambda: {job["metadata"]["name"] for job in api.list("Job")}, {"train", "clean-up"})
    train, clean_up = (api.get("Job", name) for name in ("train", "clean-up"))
    assert train["metadata"]["annotations"][names.EARLIER_JOBS] == "job/prepare=Succeeded"
    assert train["status"]["completionTime"] <= clean_up["status"]["startTime"]


def test_the_guide_to_ones_own_jobs(api, user, tmp_path):
    guides.follow("guides/own-jobs.md", user.kubeconfig, tmp_path)
    assert api.list("Job") == []


def test_jobs_that_end_and_are_deleted_while_the_operator_is_down(site, api, user):
    user.create_all(
        manifests.job("by-ttl", "research", ttlSecondsAfterFinished=0),
        manifests.job("by-hand", "research"),
        manifests.job("cancelled", "research"),
        saying(
            manifests.job("next", "research"), after_success="job/by-ttl", after_failure="job/by-hand,job/cancelled"
        ),
    )
    wait_for_equal(lambda: running(api), {"by-ttl", "by-hand", "cancelled"})
    wait_for(
        lambda: sum(names.AWAITED_FINALIZER in job["metadata"].get("finalizers", ()) for job in api.list("Job")) == 3
    )
    release = site[1]
    release.stop(*release.replicas)
    end_pods(api, "by-ttl")
    end_pods(api, "by-hand", exit_code=1)
    wait_for(
        lambda: holds(api.get("Job", "by-hand"), "Failed") and api.get("Job", "by-ttl")["metadata"]["deletionTimestamp"]
    )
    user.delete("Job", "by-hand")
    user.delete("Job", "cancelled")
    release.follow()
    wait_for_equal(lambda: running(api), {"next"})
    wait_for_equal(lambda: [job["metadata"]["name"] for job in api.list("Job")], ["next"])
    told = "job/by-hand=Failed,job/by-ttl=Succeeded,job/cancelled=Deleted"
    assert api.get("Job", "next")["metadata"]["annotations"][names.EARLIER_JOBS] == told
    waited = commands.run(user.kubeconfig, "wait", "by-ttl", "by-hand", "cancelled", status=5)
    assert waited.stdout.splitlines() == ["job/by-ttl succeeded", "job/by-hand failed", "job/cancelled was deleted"]
    assert "not found" in commands.run(user.kubeconfig, "wait", "by-ttl", "typo", status=1).stderr

    # It stays met, also for a Workload that is made anew.
    before = queueing.workload_of(api, "next")
    api.delete("Workload", before["metadata"]["name"])
    wait_for(
        lambda: (
            (now := queueing.workload_of(api, "next"))["metadata"]["uid"] != before["metadata"]["uid"]
            and holds(now, "Admitted")
        )
    )


def test_pods_groups_and_stateful_sets_wait_and_are_waited_for(api):
    labels = {"app": "server"}
    template = manifests.pod_template(restartPolicy="Always") | {"metadata": {"labels": labels}}
    spec = {"selector": {"matchLabels": labels}, "template": template}
    server = manifests.manifest("apps/v1", "StatefulSet", "server", {manifests.QUEUE_LABEL: "research"}, spec=spec)
    api.create_all(
        saying(server, after_success="workload/pair"),
        pod("one", "pair", run_seconds=0),
        saying(pod("two", "pair", run_seconds=0), after_failure="pod/first"),
        saying(pod("first", run_seconds=0, exit_code=1), hold="true"),
    )
    wait_for_equal(
        lambda: [cause(api, name) for name in ("server", "one", "first")], ["Dependency", "Dependency", "Held"]
    )
    here = "-n", api.namespace
    commands.run(api.kubeconfig, "release", "pod/first", *here)
    assert commands.run(api.kubeconfig, "wait", "pod/first", "workload/pair", *here, status=4).stdout.splitlines() == [
        "pod/first failed",
        "workload/pair succeeded",
    ]
    wait_for_equal(lambda: running(api), {"server-0"})
    commands.run(api.kubeconfig, "hold", "sts/server", "--yes", *here)
    wait_for_equal(lambda: (cause(api, "server"), running(api)), ("Held", set()))
    commands.run(api.kubeconfig, "release", "sts/server", *here)
    wait_for_equal(lambda: running(api), {"server-0"})


def test_a_job_that_fails_just_as_it_is_stopped_still_ends(api, user):
    user.create(saying(manifests.job("unlucky", "research"), hold="true"))
    wait_for_equal(lambda: cause(api, "unlucky"), "Held")
    verdict = {"type": "FailureTarget", "status": "True", "reason": "BackoffLimitExceeded"}
    api.patch_status("Job", "unlucky", {"conditions": [verdict], "startTime": None})
    wait_for(lambda: holds(api.get("Job", "unlucky"), "Failed"))
    wait_for(lambda: holds(queueing.workload_of(api, "unlucky"), "Finished"))


def test_bad_input_is_refused_and_a_cycle_is_said_on_the_job(api, user):
    refused = user.kubectl("apply", "-f-", stdin=saying(manifests.job("a", "research"), after_end="b"), check=False)
    assert "sluiceway.dev/after-end must list jobs" in refused.stderr
    unqueued = user.kubectl(
        "apply", "-f-", "--dry-run=server", stdin=saying(manifests.job("a", None), after_end="job/b")
    )
    assert "sluiceway.dev/after-end has no effect" in unqueued.stderr
    user.create_all(
        *(saying(manifests.job(name, "research"), after_end=f"job/{other}") for name, other in ("ab", "ba"))
    )
    wait_for(lambda: "form a cycle" in queueing.warnings_about(user, "a"))
    user.patch("Job", "a", {"metadata": {"labels": {manifests.QUEUE_LABEL: None}}})
    assert not user.get("Job", "a")["metadata"].get("finalizers")
    wait_for(lambda: "has no queued job/a" in condition(queueing.workload_of(api, "b"), "QuotaReserved")["message"])


def test_only_an_administrator_lifts_their_hold_or_goes_past_a_policy(api, user, log_in, unique):
    api.create_all(
        manifests.cluster_queue(unique("closed"), {"plain": {"cpu": 8}}, namespaceSelector={"matchLabels": {"a": "b"}}),
        manifests.local_queue("closed", unique("closed")),
        manifests.local_queue("dangling", "none"),
    )
    admin = log_in("sluiceway-batch-admin", "ClusterRoleBinding")
    user.create(manifests.job("train", "research", labels={names.MAX_EXEC_TIME: "3600"}))
    (first_pod,) = wait_for(lambda: queueing.running_pods(api))

    def refusal(who, *arguments):
        return commands.run(who.kubeconfig, *arguments, "job/train", status=1).stderr

    assert "at most 7200 s" in refusal(user, "extend", "--to", "3h")
    assert "only an administrator" in refusal(user, "extend", "--to", "3h", "--past-policy")
    commands.run(admin.kubeconfig, "extend", "job/train", "--by", "2h", "--past-policy")
    wait_for_equal(lambda: queueing.workload_of(api, "train")["spec"]["maximumExecutionTimeSeconds"], 10800)
    assert [found["metadata"]["uid"] for found in queueing.running_pods(api)] == [first_pod["metadata"]["uid"]]

    assert "pass --yes" in refusal(admin, "hold")
    commands.run(admin.kubeconfig, "hold", "job/train", "--yes")
    wait_for_equal(lambda: cause(api, "train"), "Held")
    assert "only an administrator" in refusal(user, "release")
    assert "LocalQueue typo does not exist" in refusal(user, "move", "--to", "typo")
    assert "does not match namespace" in refusal(user, "move", "--to", "closed")
    assert "ClusterQueue none of LocalQueue dangling does not exist" in refusal(user, "move", "--to", "dangling")
    assert "WorkloadPriorityClass typo does not exist" in refusal(user, "priority", "--to", "typo")
    for metadata in ({"annotations": None}, {"labels": {manifests.QUEUE_LABEL: None}}):
        with pytest.raises(ApiError, match="only an administrator"):
            user.patch("Job", "train", {"metadata": metadata})
    assert user.patch("Job", "train", {"spec": {"suspend": False}})["spec"]["suspend"]
    commands.run(user.kubeconfig, "wait", "job/train", "--for", "start", "--timeout", "1s", status=6)
    commands.run(admin.kubeconfig, "release", "job/train")
    wait_for_equal(lambda: running(api), {"train"})


def test_a_job_is_named_with_its_namespace_and_a_group_is_extended_only_by_an_edit(api, user):
    def member(name, seconds):
        body = pod(name, "pair")
        body["metadata"]["labels"][names.MAX_EXEC_TIME] = str(seconds)
        return body

    def limit():
        return api.get("Workload", "pair")["spec"]["maximumExecutionTimeSeconds"]

    api.create_all(manifests.job("train", "research"), member("one", 600), member("two", 7000))
    wait_for_equal(lambda: running(api), {"train", "one", "two"})
    here = api.namespace
    for name in ("train", "job/train", queueing.workload_of(api, "train")["metadata"]["name"]):
        assert "job/train held" in commands.run(user.kubeconfig, "hold", f"{here}/{name}", "--dry-run").stdout
    assert "job/train" in commands.run(api.kubeconfig, "explain", f"{here}/train", "--no-estimate").stdout
    assert "did you mean job?" in commands.run(user.kubeconfig, "hold", "jop/train", status=1).stderr
    assert "one namespace" in commands.run(api.kubeconfig, "hold", f"{here}/train", "-n", "other", status=1).stderr

    api.delete("Pod", "one")
    api.create(member("three", 7000))
    wait_for_equal(lambda: running(api), {"train", "two", "three"})
    assert "may run for 20m" in commands.run(api.kubeconfig, "extend", f"{here}/pair", "--by", "10m").stdout
    wait_for_equal(limit, 1200)
