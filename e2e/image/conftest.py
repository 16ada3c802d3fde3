"""A cluster whose API server is on port 443, in a network namespace that has no way out."""

import contextlib
import ctypes
import ipaddress
import itertools
import subprocess

import pytest

import sluiceway
from e2e.image import container
from e2e.support import deployed, forwarder, manifests, postgres
from e2e.support.waiting import wait_for
from sluiceway.kube import certificates
from sluiceway.sandbox import credentials, loopback, programs

_CLONE_NEWNET = 0x40000000


@pytest.fixture(scope="session", autouse=True)
def _own_network():
    """This process cannot leave it again, which is why these tests do not run with the others."""
    for packages in (programs.KUBERNETES, programs.HELM_4):
        programs.fetch(packages)
    postgres.programs_directory()
    if ctypes.CDLL(None).unshare(_CLONE_NEWNET):
        pytest.exit("Making a network namespace needs root: run `sudo make e2e-image`.", returncode=1)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["ip", "address", "add", f"{container.API_SERVER}/32", "dev", "lo"], check=True)


@pytest.fixture
def serve_pods_with(tmp_path):
    """`serve_pods_with(ca)` writes the certificate that the API server shows at the address that Pods use."""

    def issue(ca):
        pair = certificates.server(ca, [container.API_SERVER])
        credentials.write_private(tmp_path / "pods.pem", pair.cert + pair.key)

    issue(certificates.authority("until-the-cluster-has-one"))
    return issue


@pytest.fixture
def cluster(tmp_path, serve_pods_with, monkeypatch):
    # Only the first port that is claimed, which is the API server's.
    monkeypatch.setattr(loopback, "claim_port", itertools.chain([443], iter(loopback.claim_port, None)).__next__)
    pem = tmp_path / "pods.pem"
    flags = "--bind-address=0.0.0.0", f"--tls-sni-cert-key={pem},{pem}:{container.API_SERVER}"
    with deployed.plain_cluster(tmp_path / "logs", *flags) as plain:
        serve_pods_with(plain.plane.credentials.authority)
        plain.plane.restart_api_server()
        yield plain


@pytest.fixture
def port_6443(cluster):
    """Another way to the API server, as where Pods bypass the `kubernetes` Service."""
    with contextlib.closing(forwarder.Forwarder((container.API_SERVER, 6443), lambda: [(container.API_SERVER, 443)])):
        yield 6443


@pytest.fixture
def storage(cluster):
    """A default StorageClass, with one volume for the history's claim."""
    source = {"csi": {"driver": "example.com", "volumeHandle": "disk"}, "capacity": {"storage": "10Gi"}}
    spec = source | {"accessModes": ["ReadWriteOnce"], "storageClassName": deployed.DEFAULT_CLASS["metadata"]["name"]}
    cluster.api.create_all(deployed.DEFAULT_CLASS, manifests.manifest("v1", "PersistentVolume", "disk", spec=spec))


class Release(deployed.Deployed):
    def start_component(self, name):
        """Run the one Pod of the history or the page, until its start-up probe passes."""
        (pod,) = wait_for(lambda: self.api.list("Pod", labelSelector=f"app.kubernetes.io/component={name}"))
        started = self._container(self._plane, pod, str(next(self._addresses)))
        self.started.append(started)
        self._plane.processes.wait_until(lambda: started.passes("startupProbe"), started.name)
        return started


@pytest.fixture
def release(cluster):
    with Release(cluster, container.Container, ipaddress.ip_network(container.POD_RANGE)) as running:
        yield running
        # An upgrade takes from 0.2.0 its rights for the aggregated API.
        running.started = [replica for replica in running.started if replica.version == sluiceway.__version__]
        assert running.refusals() == []
