"""One guest, with the chart installed on it, for all of these tests."""

import contextlib
import ctypes
import subprocess

import pytest

from e2e.node import build, guest, release
from e2e.node import cluster as real_cluster
from e2e.support import deployed
from e2e.support.api import Api
from sluiceway.sandbox import programs

_CLONE_NEWNET = 0x40000000


@pytest.fixture(scope="session")
def _loopback_only():
    """The cluster's addresses are the guest's, and nothing may look for them on a real network."""
    for packages in (programs.KUBERNETES, programs.HELM_4, build.KUBELET):
        programs.fetch(packages)
    if ctypes.CDLL(None).unshare(_CLONE_NEWNET):
        pytest.exit("Making a network namespace needs root: run `sudo make e2e-node`.", returncode=1)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


@pytest.fixture(scope="session")
def cluster(_loopback_only, tmp_path_factory):
    with real_cluster.running(tmp_path_factory.mktemp("node")) as running:
        # More than any queue's quota, so that only Sluiceway can keep two jobs apart.
        running.api.patch_status("Node", guest.NAME, {"capacity": {"nvidia.com/gpu": "8"}})
        release.install(running)
        yield running


@pytest.fixture(autouse=True)
def system(cluster):
    """A client in the release's namespace. Every test must leave its containers unharmed."""
    with contextlib.closing(Api(cluster.kubeconfig, deployed.NAMESPACE)) as client:
        yield client
        release.assert_unharmed(client)
