"""The installed operator against the ways in which a Pod meets its API server, and what its probes say."""

import contextlib
import itertools
import json
import socket
import ssl

import pytest
import requests

from e2e.faults import proxy
from e2e.support import deployed, forwarder, manifests, queueing
from e2e.support.api import holds
from e2e.support.waiting import wait_for
from sluiceway.kube import certificates
from sluiceway.sandbox import credentials, loopback, programs

HOST = "api.cluster.test"
IMPATIENT = (
    "from sluiceway.controller.serve import probes\n"
    "probes.LOOK_SECONDS, probes.REPORT_SECONDS, probes.STUCK_SECONDS = 0.2, 0.5, 1"
)

pytestmark = pytest.mark.filterwarnings("ignore:unclosed <ssl.SSLSocket:ResourceWarning")  # see test_faults.py


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with deployed.plain_cluster(tmp_path_factory.mktemp("in-a-pod")) as plain:
        add_names_to_the_certificate(plain.plane, HOST, "::1")
        deployed.helm(plain, "install", "sluiceway", "charts/sluiceway", "--create-namespace", "--set", "replicas=1")
        yield plain


@pytest.fixture
def api_server(cluster):
    return loopback.HOST, cluster.plane.port


@pytest.fixture(scope="module")
def release(cluster):
    with deployed.Deployed(cluster) as running:
        yield running
        assert running.refusals() == []


@pytest.fixture
def closing(release):
    """`closing(thing)` lasts until the test's replica has stopped."""
    with contextlib.ExitStack() as stack:
        yield lambda thing: stack.enter_context(contextlib.closing(thing))
        release.replicas.clear()
        release.started[-1].stop()


@pytest.fixture
def run_a_job(api, unique, release):
    def run(**environment):
        release.follow(environment=environment)
        queueing.Queue(api, unique, cpu=1)
        assert api.create(manifests.job("job", "q", run_seconds=0))["spec"]["suspend"]
        wait_for(lambda: holds(queueing.workload_of(api, "job"), "Finished"))

    return run


@pytest.fixture
def spoiler(cluster, closing):
    return closing(proxy.Proxy(cluster.plane))


def add_names_to_the_certificate(plane, *names):
    pair = certificates.server(plane.credentials.authority, [loopback.HOST, *names])
    credentials.write_private(plane.state / "kube-apiserver/tls.key", pair.key)
    credentials.write_private(plane.state / "kube-apiserver/tls.crt", pair.cert)
    address = loopback.HOST, plane.port
    plane.processes.wait_until(lambda: ssl.get_server_certificate(address) == pair.cert.decode(), "the certificate")


def start_behind(spoiler, release):
    (replica,) = release.start(environment={"KUBERNETES_SERVICE_PORT": spoiler.url.split(":")[2]}, prelude=IMPATIENT)
    wait_for(lambda: complaints(replica))
    return replica


def ask(replica, probe):
    with requests.Session() as session:
        session.trust_env = False
        reply = session.get(replica.url(probe), timeout=60)
    return reply.status_code, reply.text.strip()


def complaints(replica):
    lines = replica.process.log.read_text().splitlines(keepends=True)
    return [json.loads(line)["why"] for line in lines if "Still not able to admit" in line and line.endswith("\n")]


def test_an_upper_case_host_on_port_443(run_a_job, closing, api_server):
    """As on EKS. The Pod's proxy stands in for DNS and for the right to listen on that port."""
    tunnel = closing(forwarder.Tunnel(api_server))
    run_a_job(KUBERNETES_SERVICE_HOST=HOST.upper(), KUBERNETES_SERVICE_PORT="443", HTTPS_PROXY=tunnel.url("http"))
    assert tunnel.asked == {f"{HOST}:443"}


def test_an_ipv6_address(run_a_job, closing, api_server):
    service = closing(forwarder.Forwarder(("::1", 0), lambda: [api_server]))
    run_a_job(KUBERNETES_SERVICE_HOST="::1", KUBERNETES_SERVICE_PORT=str(service.server_address[1]))


def test_a_server_url_with_a_path(run_a_job, closing, cluster, tmp_path):
    """As behind Rancher. Only a kubeconfig can name one."""
    plane, port, prefix = cluster.plane, loopback.claim_port(), "/k8s/clusters/c-1/"
    login = deployed.service_account_kubeconfig(plane, deployed.NAMESPACE, "sluiceway", tmp_path / "login")
    plane.spawn("gateway", programs.kubectl(), f"--kubeconfig={login}", "proxy", f"-p{port}", f"--api-prefix={prefix}")
    plane.processes.wait_until(lambda: socket.create_connection((loopback.HOST, port)).close() or True, "the gateway")
    server = f"http://{loopback.HOST}:{port}{prefix}"
    token = plane.service_account_token(deployed.NAMESPACE, "sluiceway")
    run_a_job(KUBECONFIG=str(plane.credentials.write_kubeconfig(tmp_path / "kubeconfig", server, token)))


def test_a_kind_that_cannot_be_listed_is_named_and_is_no_reason_to_restart(spoiler, release):
    calls = itertools.count()

    def after_the_first_check(call):
        return call.path.endswith("/localqueues") and next(calls) > 0

    why = "waiting for the watch on localqueues (cannot list localqueues: injected (HTTP 503))"
    with spoiler.spoiling(after_the_first_check, proxy.reply(503)):
        replica = start_behind(spoiler, release)
        wait_for(lambda: complaints(replica).count(why) > 3)  # for longer than it takes to count as stuck
        assert ask(replica, "readinessProbe") == (503, why)
        assert ask(replica, "livenessProbe") == (200, "ok")
    release.wait_until_ready(replica)


def test_an_operator_whose_watches_never_start_asks_to_be_restarted(spoiler, release):
    with spoiler.spoiling(lambda call: call.path == "/apis", proxy.reply(503)):
        replica = start_behind(spoiler, release)
        wait_for(lambda: ask(replica, "livenessProbe")[1].startswith("stuck waiting for the watch on admissionchecks"))
        assert ask(replica, "readinessProbe")[0] == 503
    wait_for(lambda: ask(replica, "livenessProbe") == ask(replica, "readinessProbe") == (200, "ok"))
