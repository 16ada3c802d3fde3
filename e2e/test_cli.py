"""`queues`, `workloads` and `explain`, on the real API server."""

import contextlib
import json
import os
import subprocess
import sys

import pytest
import yaml

from e2e.support import commands, manifests, queueing
from e2e.support.api import condition, holds
from e2e.support.waiting import wait_for
from sluiceway.api import resources, times
from sluiceway.kube.blocking import connection
from sluiceway.sandbox import programs

RBAC = "rbac.authorization.k8s.io"


@pytest.fixture
def queue(api, unique):
    """Of its 4 CPUs, Job `runs` holds 3 for up to an hour, and Job `waits` wants 2."""
    made = queueing.Queue(api, unique, cpu=4)
    api.create(manifests.job("runs", "q", {"cpu": 3}, labels={"kueue.x-k8s.io/max-exec-time-seconds": "3600"}))
    wait_for(lambda: holds(queueing.workload_of(api, "runs"), "PodsReady"))
    api.create(manifests.job("waits", "q", count=2))
    queueing.wait_until_it_waits(api, "waits")
    return made


def kubeconfig_with(api, path, user):
    """The cluster's kubeconfig with other credentials, and this test's namespace."""
    document = yaml.safe_load(api.kubeconfig.read_text())
    document["users"][0]["user"] = user
    document["contexts"][0]["context"]["namespace"] = api.namespace
    path.write_text(yaml.safe_dump(document))
    return path


def test_explain_gives_the_operators_reason_and_a_remedy_that_works(api, queue):
    (explained,) = commands.data(api.kubeconfig, "explain", "job/waits", "-n", api.namespace)["items"]
    assert explained["workload"]["reason"] == condition(queueing.workload_of(api, "waits"), "QuotaReserved")["message"]
    assert [row["job"] for row in explained["holders"]["first"]] == ["job/runs"]
    admitted = times.seconds(condition(queueing.workload_of(api, "runs"), "Admitted")["lastTransitionTime"])
    assert explained["workload"]["estimatedStart"]["time"] == times.stamp(admitted + 3600)

    listed = commands.run(api.kubeconfig, "workloads", f"-n={api.namespace}").stdout.splitlines()
    assert [line.split()[:5] for line in listed[1:]] == [
        ["job/waits", queue.name, "1", "0", "Waiting"],
        ["job/runs", queue.name, "-", "0", "Running"],
    ]

    (name,) = (remedy["value"] for remedy in explained["remedies"] if remedy["action"] == "UsePriorityClass")
    api.patch("Job", "waits", {"metadata": {"labels": {"kueue.x-k8s.io/priority-class": name}}})
    wait_for(lambda: holds(queueing.workload_of(api, "waits"), "Admitted"))


def test_explain_before_submitting(api, queue):
    jobs = [manifests.job("fits", "q"), manifests.job("huge", "q", {"cpu": 5}), manifests.job("typo", "qq")]
    arguments = "explain", "-n", api.namespace, "-f", "-"
    report = commands.data(api.kubeconfig, *arguments, stdin=yaml.safe_dump_all(jobs), status=3)
    said = [item["workload"] for item in report["items"]]
    assert [(row["state"], row["cause"]) for row in said] == [
        ("Starting", None),
        ("Blocked", "NeverFits"),
        ("Blocked", "NoQueue"),
    ]
    assert api.find("Job", "fits") is None

    api.create_all(*jobs)
    wait_for(lambda: holds(queueing.workload_of(api, "fits"), "Admitted"))
    for name, row in zip(("huge", "typo"), said[1:], strict=True):
        queueing.wait_until_it_waits(api, name)
        assert condition(queueing.workload_of(api, name), "QuotaReserved")["message"] == row["reason"]


def test_a_job_that_is_not_queued_or_not_there(api, queue):
    api.create(manifests.job("plain", None, suspend=True))
    said = commands.run(api.kubeconfig, "explain", "-n", api.namespace, "jobs.batch", "plain").stdout
    assert said.startswith("job/plain is not queued.\nIt has no label")
    missing = commands.run(api.kubeconfig, "explain", "-n", api.namespace, "wiats", status=1)
    assert (missing.stdout, missing.stderr.endswith("Did you mean job/waits?\n")) == ("", True)


def test_queues_watch_follows_changes(api, queue):
    with commands.running(api.kubeconfig, "queues", "--watch", "-n", api.namespace) as next_line:

        def row():
            while (line := next_line().split())[:1] != [queue.name]:
                pass
            return line[1], line[2], line[6]

        assert row() == ("1", "1", "3/4")
        queue.set_quota(5)
        wait_for(lambda: row() == ("2", "0", "5/5"))


@pytest.mark.sandbox
def test_someone_who_reads_only_their_namespace(cluster, api, queue, tmp_path):
    rules = [{"apiGroups": ["kueue.x-k8s.io"], "resources": ["workloads", "localqueues"], "verbs": ["get", "list"]}]
    api.create_all(
        manifests.manifest("v1", "ServiceAccount", "user"),
        manifests.manifest(f"{RBAC}/v1", "Role", "user", rules=rules),
        manifests.manifest(
            f"{RBAC}/v1",
            "RoleBinding",
            "user",
            roleRef={"apiGroup": RBAC, "kind": "Role", "name": "user"},
            subjects=[{"kind": "ServiceAccount", "name": "user", "namespace": api.namespace}],
        ),
    )
    token = cluster.plane.service_account_token(api.namespace, "user")
    kubeconfig = kubeconfig_with(api, tmp_path / "user", {"token": token})
    wait_for(lambda: api.kubectl(f"--kubeconfig={kubeconfig}", "get", "workloads", check=False).returncode == 0)

    result = commands.run(kubeconfig, "explain", "job/waits")
    assert condition(queueing.workload_of(api, "waits"), "QuotaReserved")["message"] in result.stdout
    assert "clusterqueues" in result.stderr and f"workloads outside namespace {api.namespace}" in result.stderr
    wait_for(lambda: api.get("LocalQueue", "q")["status"]["pendingWorkloads"] == 1)
    (local,) = commands.data(kubeconfig, "queues")["items"]
    assert (local["kind"], local["running"], local["waiting"]) == ("LocalQueue", 1, 1)
    assert "may not list workloads" in commands.run(kubeconfig, "explain", "-n", "default", "x", status=1).stderr


def test_the_visibility_api_gives_the_position(api, queue):
    path = f"/apis/visibility.kueue.x-k8s.io/v1beta2/clusterqueues/{queue.name}/pendingworkloads"
    (item,) = wait_for(lambda: json.loads(api.kubectl("get", "--raw", path).stdout)["items"])
    assert (item["metadata"]["ownerReferences"][0]["name"], item["positionInClusterQueue"]) == ("waits", 0)


@pytest.mark.sandbox
def test_as_a_kubectl_plugin_with_merged_kubeconfigs_and_an_exec_plugin(cluster, api, queue, tmp_path):
    version, calls = "client.authentication.k8s.io/v1", tmp_path / "calls"
    credential = {
        "apiVersion": version,
        "kind": "ExecCredential",
        "status": {"token": cluster.plane.credentials.tokens["admin"]},
    }
    script = f"echo >> {calls}; echo '{json.dumps(credential)}'"
    user = {"exec": {"apiVersion": version, "command": "sh", "args": ["-c", script], "interactiveMode": "Never"}}
    whole = yaml.safe_load(kubeconfig_with(api, tmp_path / "whole", user).read_text())
    context = whole.pop("current-context")
    (tmp_path / "users").write_text(yaml.safe_dump({"users": whole.pop("users"), "current-context": "another"}))
    (tmp_path / "rest").write_text(yaml.safe_dump(whole))
    for name, function in (("kubectl-sluiceway", "main"), ("kubectl_complete-sluiceway", "complete")):
        (tmp_path / name).write_text(
            f"#!/bin/sh\nexec {sys.executable} -c 'from sluiceway.cli import plugin; plugin.{function}()' \"$@\"\n"
        )
        (tmp_path / name).chmod(0o755)
    env = commands.environment(f"{tmp_path / 'users'}{os.pathsep}{tmp_path / 'rest'}")
    env["PATH"] = f"{tmp_path}{os.pathsep}{env['PATH']}"

    def kubectl(*arguments):
        return subprocess.run(
            [programs.kubectl(), *arguments], env=env, capture_output=True, text=True, check=True
        ).stdout

    listed = yaml.safe_load(kubectl("sluiceway", "--context", context, "workloads", "-o=yaml"))
    assert [row["job"] for row in listed["items"]] == ["job/waits", "job/runs"]
    assert calls.read_text() == "\n", "the plugin runs once, and not for each request"
    assert kubectl("__complete", "sluiceway", "explain", "--context", context, "job/w").split() == ["job/waits", ":4"]


@pytest.mark.sandbox
def test_credentials_that_are_refused(api, tmp_path):
    kubeconfig = kubeconfig_with(api, tmp_path / "expired", {"token": "expired"})
    assert commands.run(kubeconfig, "queues", status=1).stderr.endswith(
        "does not accept your credentials: log in again\n"
    )


def test_lists_are_read_in_pages(api, monkeypatch):
    api.create_all(*(manifests.local_queue(f"q{number}", "none") for number in range(5)))
    monkeypatch.setattr(connection, "PAGE_SIZE", 2)
    with contextlib.closing(connection.Connection(api.kubeconfig)) as cluster:
        bodies, _ = cluster.list(resources.LOCAL_QUEUES, api.namespace)
    assert [(body["kind"], body["metadata"]["name"]) for body in bodies] == [("LocalQueue", f"q{n}") for n in range(5)]


@pytest.mark.sandbox
def test_the_operators_configuration_is_read_from_its_config_map(api, queue):
    settings = {"apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration"}
    text = yaml.safe_dump(settings | {"resources": {"excludeResourcePrefixes": ["example.com"]}})
    labels = {"app.kubernetes.io/name": "sluiceway", "app.kubernetes.io/component": "operator"}
    api.create(manifests.manifest("v1", "ConfigMap", "sluiceway", labels, data={"config.yaml": text}))
    job = yaml.safe_dump(manifests.job("new", "q", {"cpu": 1, "example.com/licence": 1}))
    report = commands.data(api.kubeconfig, "explain", "-n", api.namespace, "-f", "-", stdin=job)
    assert (report["items"][0]["workload"]["state"], report["notes"]) == ("Starting", [])
