"""The chart's other Deployments, which load what the operator does not: the databases' drivers and the page's files."""

import base64
import contextlib
import gzip
import json

import pytest

from e2e.image import container
from e2e.support import commands, deployed, forwarder, manifests, postgres, queueing
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.sandbox import loopback
from tests.web import serving

RBAC = "rbac.authorization.k8s.io"
INSTALL = "install", "sluiceway", "charts/sluiceway", "--create-namespace", "--wait", "--set=replicas=1"


def a_job_is_recorded(cluster, api, unique):
    queueing.Queue(api, unique, cpu=1)
    api.create(manifests.job("done", "q", run_seconds=0))

    def recorded():
        return [(job["job"], job["state"]) for job in commands.data(cluster.kubeconfig, "history", "-A")["items"]]

    wait_for_equal(recorded, [("job/done", "Succeeded")])


def stops_cleanly(component):
    assert component.stop() == 0
    logged = map(json.loads, component.process.log.read_text().splitlines())
    assert [line for line in logged if line["level"] != "INFO"] == []


@pytest.mark.usefixtures("storage")
def test_the_history_is_kept_on_its_volume_and_the_page_is_served(cluster, api, unique, release):
    deployed.helm(cluster, *INSTALL, "--set=page.enabled=true")
    release.follow()
    recorder = release.start_component("history")
    page = release.start_component("page")
    a_job_is_recorded(cluster, api, unique)

    backup = recorder.execute("sluiceway", "backup-history")
    assert api.namespace.encode() in gzip.decompress(backup)
    recorder.execute("sluiceway", "restore-history", stdin=backup)

    role = {"apiGroup": RBAC, "kind": "ClusterRole", "name": "sluiceway-batch-user"}
    subjects = [{"kind": "ServiceAccount", "name": "default", "namespace": api.namespace}]
    api.create(manifests.manifest(f"{RBAC}/v1", "RoleBinding", "user", roleRef=role, subjects=subjects))
    token = cluster.plane.service_account_token(api.namespace, "default")
    authority = base64.b64decode(release.api.get("Secret", "sluiceway-page-certificate")["data"]["ca.crt"]).decode()

    def fetch(path):
        url = f"https://{page.ip}:{page.ports['page']}/{path}"
        trust = authority, f"sluiceway-page.{deployed.NAMESPACE}.svc"
        reply, text = serving.fetch(url, headers=[("Authorization", f"Bearer {token}")], trust=trust)
        assert reply.status == 200, text
        return text

    assert "<script" in fetch("")
    wait_for(lambda: unique("cq") in fetch("view"))
    stops_cleanly(recorder)
    assert page.stop() == 0


def test_the_history_is_kept_in_postgresql(cluster, api, unique, release):
    with postgres.running() as server:
        address = container.API_SERVER, server.port  # the one that Pods can reach
        url = server.url().replace(loopback.HOST, container.API_SERVER)
        cluster.api.create(manifests.namespace(deployed.NAMESPACE))
        release.api.create(manifests.manifest("v1", "Secret", "database", stringData={"url": url}))
        with contextlib.closing(forwarder.Forwarder(address, lambda: [(loopback.HOST, server.port)])):
            deployed.helm(cluster, *INSTALL, "--set=history.databaseSecret=database")
            release.follow()
            recorder = release.start_component("history")
            a_job_is_recorded(cluster, api, unique)
            assert api.namespace.encode() in gzip.decompress(recorder.execute("sluiceway", "backup-history"))
            stops_cleanly(recorder)
