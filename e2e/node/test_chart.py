"""What the chart asks of a kubelet. The `system` fixture also fails a test in which a container restarted."""

import gzip
import socket
import ssl

import pytest

from e2e.node import release
from e2e.node.cluster import PATIENCE
from e2e.support import manifests, queueing
from e2e.support.api import holds
from e2e.support.waiting import wait_for


def assert_confined(system, deployment):
    files = "/proc/1/status", "/proc/1/mounts", "/sys/fs/cgroup/memory.events"
    script = f"cat {' '.join(files)}; cd /sys/fs/cgroup; grep . memory.max cpu.max /proc/1/comm"
    output = system.kubectl("exec", f"deployment/{deployment}", "--", "sh", "-ec", script).stdout
    lines = [" ".join(line.split()) for line in output.splitlines()]
    expected = {
        "/proc/1/comm:sluiceway",
        "Uid: 65532 65532 65532 65532",
        "CapBnd: 0000000000000000",
        "NoNewPrivs: 1",
        "Seccomp: 2",
        f"memory.max:{release.MEMORY_LIMIT}",
        "cpu.max:100000 100000",
        "oom 0",
    }
    assert expected - set(lines) == set()
    assert [line for line in lines if line.startswith("overlay / overlay ro,")]


def is_trusted(cluster, pod, authority):
    """Whether the page in this Pod shows a certificate from this CA."""
    with socket.socket(socket.AF_UNIX) as tunnel:
        tunnel.connect(str(cluster.plane.state / "tunnel"))
        tunnel.sendall(f"CONNECT {pod['status']['podIP']}:8080 HTTP/1.0\r\n\r\n".encode())
        with tunnel.makefile("rb") as answer:
            while answer.readline().strip():
                pass
        try:
            ssl.create_default_context(cadata=authority).wrap_socket(tunnel, server_hostname=release.PAGE_HOST).close()
        except ssl.SSLCertVerificationError:
            return False
        return True


@pytest.mark.parametrize("deployment", ["sluiceway", "sluiceway-history"])
def test_a_container_is_confined_and_within_its_limits(system, deployment):
    assert_confined(system, deployment)


def test_the_page_is_confined_and_follows_its_mounted_secret(cluster, system):
    first = release.issue_page_certificate(system)
    with release.with_the_page(cluster):
        assert_confined(system, "sluiceway-page")
        (pod,) = system.list("Pod", labelSelector="app.kubernetes.io/component=page")
        assert is_trusted(cluster, pod, first)
        second = release.issue_page_certificate(system)
        wait_for(lambda: is_trusted(cluster, pod, second), timeout=PATIENCE)
        assert not is_trusted(cluster, pod, first)
        release.assert_unharmed(system)


def test_the_history_is_backed_up_from_its_volume_as_the_manual_says(system):
    script = "sluiceway backup-history | od -An -v -tx1"  # as text
    output = system.kubectl("exec", "deploy/sluiceway-history", "--", "sh", "-c", script).stdout
    assert gzip.decompress(bytes.fromhex(output))


def test_a_leader_that_is_deleted_exits_cleanly_and_another_admits(cluster, api, unique, system):
    def leader():
        return system.get("Lease", "sluiceway")["spec"]["holderIdentity"].partition("_")[0]

    old = leader()
    system.patch("Pod", old, {"metadata": {"finalizers": ["example.com/keep-its-status"]}})
    system.delete("Pod", old)
    end = wait_for(
        lambda: system.get("Pod", old)["status"]["containerStatuses"][0]["state"]["terminated"], timeout=PATIENCE
    )
    system.patch("Pod", old, {"metadata": {"finalizers": None}})
    assert end["exitCode"] == 0, end

    release.wait_for_components(cluster, "history", "operator")
    queueing.Queue(api, unique, cpu=1)
    api.create(manifests.workload("after", "q"))
    wait_for(lambda: holds(api.get("Workload", "after"), "Admitted"), timeout=PATIENCE)
    assert leader() != old
