"""A first install with default values, and what then happens to any Pod."""

import json
import os
from pathlib import Path

import pytest
import yaml

from e2e.support import deployed, manifests, queueing
from e2e.support.api import ApiError, holds
from e2e.support.waiting import wait_for
from sluiceway.kube import certificates, credentials
from sluiceway.kube.blocking import client


@pytest.fixture(autouse=True)
def _installed(cluster, release):
    deployed.helm(cluster, "install", "sluiceway", "charts/sluiceway", "--create-namespace")
    release.follow()


def run_a_job(api, name):
    assert api.create(manifests.job(name, "q", run_seconds=0))["spec"]["suspend"]
    wait_for(lambda: holds(queueing.workload_of(api, name), "Finished"))


def project_everywhere(release, name, content):
    for replica in release.replicas.values():
        replica.project(credentials.SERVICE_ACCOUNT / name, content)


def hand_over(release):
    """SIGTERM for the leader, whose name is its host's."""
    release.stop(release.leader().partition("_")[0])
    (successor,) = release.replicas
    wait_for(lambda: release.leader().startswith(successor))


def test_jobs_wait_run_and_are_preempted_and_sigterm_hands_over(api, unique, release):
    assert len(release.replicas) == 2
    for replica in release.replicas.values():
        process = Path(f"/proc/{replica.pid}")
        status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
        assert (status["NSpid"].split()[-1], status["Uid"].split()[0], int(status["CapEff"], 16)) == ("1", "65532", 0)
        assert os.statvfs(process / "root").f_flag & os.ST_RDONLY
        assert b"KUBERNETES_SERVICE_PORT=443" in (process / "environ").read_bytes().split(b"\0")

    queue = queueing.Queue(api, unique, cpu=1)
    api.create(manifests.job("first", "q"))
    queueing.wait_for_running_pods(api, 1)
    api.create(manifests.job("second", "q", run_seconds=0))
    queueing.wait_until_it_waits(api, "second")
    queue.preempt(cpu=1)
    wait_for(queue.preemptor_is_admitted)
    assert queueing.running_pods(api) == []

    hand_over(release)
    api.delete("Job", "first")
    queue.make_way()
    wait_for(lambda: holds(api.get("Job", "second"), "Complete"))
    logged = [json.loads(line) for each in release.started for line in each.process.log.read_text().splitlines()]
    assert [line for line in logged if line["level"] != "INFO"] == []


def test_the_token_and_the_ca_rotate_without_a_restart(cluster, api, unique, release, serve_pods_with, tmp_path):
    plane = cluster.plane
    queueing.Queue(api, unique, cpu=1)
    run_a_job(api, "before")

    # A token dies with its ServiceAccount, so this ends the old ones as expiry would.
    old = deployed.service_account_kubeconfig(plane, deployed.NAMESPACE, "sluiceway", tmp_path / "old")
    release.api.delete("ServiceAccount", "sluiceway")
    plane.client.within(deployed.NAMESPACE).create(manifests.manifest("v1", "ServiceAccount", "sluiceway"))
    project_everywhere(release, "token", plane.service_account_token(deployed.NAMESPACE, "sluiceway").encode())
    wait_for(lambda: is_refused(old))
    run_a_job(api, "with-a-new-token")

    ca = certificates.authority("the-next-one")
    project_everywhere(release, "ca.crt", plane.credentials.authority.cert + ca.cert)
    serve_pods_with(ca)
    plane.restart_api_server()  # so that no connection is left from before
    release.started.clear()  # an API server that is starting refuses even what is allowed
    run_a_job(api, "with-a-new-ca")
    hand_over(release)
    run_a_job(api, "with-the-other-replica")


def test_the_image_has_what_is_loaded_only_on_demand(release):
    """Time zones, the CEL of `check`, and the regular expressions of a DRA selector."""
    replica, _ = release.replicas.values()
    start, end = "2040-01-02T09:00:00Z", "2040-01-02T17:00:00Z"
    daily = {"start": start, "end": end, "repeat": {"every": "Day", "timeZone": "Europe/Berlin"}}
    spec = daily | {"flavor": "f", "resources": {"cpu": 1}, "clusterQueues": ["cq"]}
    reservation = manifests.manifest("sluiceway.dev/v1alpha1", "Reservation", "r", spec=spec)
    queues = [manifests.flavor("f"), manifests.cluster_queue("cq", {"f": {"cpu": 1}}), reservation]
    assert b" 0 errors" in replica.execute("sluiceway", "check", "-f", "-", stdin=yaml.safe_dump_all(queues).encode())
    replica.execute("python", "-c", "import re2")


def is_refused(kubeconfig):
    holder = client.Client(kubeconfig)
    try:
        holder.request("GET", "/api")
    except ApiError as error:
        return error.status == 401
    finally:
        holder.close()
    return False
