"""The chart as these tests install it.

The guest is many times slower than a real node. So there is one replica, with a long Lease, and the page runs only for
its own test. The probes and the security contexts are the chart's.
"""

import base64
import contextlib
import json

from e2e.node import cluster as real_cluster
from e2e.support import deployed, manifests
from e2e.support.api import holds
from e2e.support.waiting import wait_for_equal
from sluiceway.kube import certificates

MEMORY_LIMIT = 256 * 2**20  # what the chart requests
STOP_WITHIN = 130  # over the guide's grace period
PAGE_HOST = f"sluiceway-page.{deployed.NAMESPACE}.svc"

_LIMITS = {"limits": {"cpu": "1", "memory": str(MEMORY_LIMIT)}}
_VALUES = {
    "replicas": 1,
    "resources": _LIMITS,
    "history": {"resources": _LIMITS, "volume": {"storageClassName": "history"}},
    "page": {"resources": _LIMITS, "tlsSecret": "page"},
    "config": {
        "leaderElection": {"leaseDuration": "120s", "renewDeadline": "100s", "retryPeriod": "20s"},
        "sluiceway": {"preemptedPodsStopWithin": f"{STOP_WITHIN}s"},
    },
}


def install(cluster):
    cluster.api.create_all(manifests.namespace(deployed.NAMESPACE), real_cluster.local_volume("history"))
    values = [f"--set-json={key}={json.dumps(value)}" for key, value in _VALUES.items()]
    deployed.helm(cluster, "install", "sluiceway", "charts/sluiceway", *values)
    wait_for_components(cluster, "history", "operator")


@contextlib.contextmanager
def with_the_page(cluster):
    upgrade = "upgrade", "sluiceway", "charts/sluiceway", "--reset-then-reuse-values"
    deployed.helm(cluster, *upgrade, "--set=page.enabled=true")
    try:
        wait_for_components(cluster, "history", "operator", "page")
        yield
    finally:
        deployed.helm(cluster, *upgrade, "--set=page.enabled=false")
        wait_for_components(cluster, "history", "operator")


def wait_for_components(cluster, *names):
    """Until the release has one Pod for each, which has passed its probes, and no other."""

    def readiness():
        pods = cluster.api.within(deployed.NAMESPACE).list("Pod")
        return sorted((pod["metadata"]["labels"]["app.kubernetes.io/component"], holds(pod, "Ready")) for pod in pods)

    wait_for_equal(readiness, [(name, True) for name in names], real_cluster.PATIENCE)


def assert_unharmed(system):
    """No container has restarted, and RBAC has refused none of them anything."""
    for pod in system.list("Pod"):
        name = pod["metadata"]["name"]
        (container,) = pod["status"]["containerStatuses"]
        assert container["restartCount"] == 0, container["lastState"]
        assert "is forbidden: User" not in system.kubectl("logs", name).stdout


def issue_page_certificate(system):
    """Return the certificate of the new CA that signed it."""
    authority = certificates.authority("page")
    pair = certificates.server(authority, [PAGE_HOST])
    data = {"tls.crt": base64.b64encode(pair.cert).decode(), "tls.key": base64.b64encode(pair.key).decode()}
    system.apply(manifests.manifest("v1", "Secret", "page", data=data))
    return authority.cert.decode()
