"""What `sluiceway sandbox` and `sluiceway demo` promise, tried as a person would run them."""

import contextlib
import os
import re
import signal
import socket
import stat
import subprocess
import sys
import types
from pathlib import Path

import pytest

from e2e.support import clusters, deployed, manifests, versions
from e2e.support.api import Api, ApiError, holds
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.cluster import loading
from sluiceway.kube.blocking import connection
from sluiceway.sandbox import local_operator, loopback, nodes, pods

pytestmark = pytest.mark.sandbox

RACKS = Path(__file__).parents[1] / "examples/topology/racks.yaml"


class Command:
    """A `sluiceway` process. It has a temporary directory of its own, which also marks its descendants."""

    def __init__(self, home, *arguments):
        self.home = home
        self.scratch = home / "tmp"
        self.scratch.mkdir(parents=True)
        with (home / "output").open("w") as output:
            self.popen = subprocess.Popen(
                [sys.executable, "-m", "sluiceway", *map(str, arguments)],
                cwd=home,
                env=os.environ | {"TMPDIR": str(self.scratch), "COLUMNS": "200"},
                stdout=output,
                stderr=subprocess.STDOUT,
            )

    def output(self):
        return (self.home / "output").read_text()

    def ready_kubeconfig(self):
        kubeconfig = self.home / "dir" / "kubeconfig"
        wait_for(lambda: kubeconfig.exists() or self.popen.poll() is not None, timeout=300)
        assert kubeconfig.exists(), self.output()
        return kubeconfig

    def processes(self):
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"TMPDIR={self.scratch}\0".encode() in (process / "environ").read_bytes():
                    found.append((process / "comm").read_text().strip())
        return found

    def leftovers(self):
        return [*self.processes(), *self.scratch.iterdir(), *self.home.glob("dir/kubeconfig")]


@pytest.fixture
def run(tmp_path):
    commands = []

    def start(*arguments):
        commands.append(Command(tmp_path / str(len(commands)), *arguments))
        return commands[-1]

    yield start
    for command in commands:
        command.popen.kill()
        command.popen.wait()


def assert_an_operator_of_ones_own_admits(run, api):
    listeners = [
        f"--{name}-address={loopback.HOST}:{loopback.claim_port()}" for name in ("metrics", "health", "webhook")
    ]
    operator = run("run", "--kubeconfig", api.kubeconfig, "--cert-dir", "certificate", *listeners)
    api.create_all(
        manifests.flavor("plain"),
        manifests.cluster_queue("cq", {"plain": {"cpu": 1}}),
        manifests.local_queue("q", "cq"),
        manifests.workload("fits", "q"),
    )
    wait_for(lambda: operator.popen.poll() is not None or holds(api.get("Workload", "fits"), "Admitted"))
    operator.popen.terminate()
    assert operator.popen.wait(60) == 0, operator.output()


def test_two_sandboxes_run_at_once_and_leave_nothing_behind(run, tmp_path):
    port = loopback.claim_port()
    config = clusters.config_file({"waitForPodsReady": {"timeout": "7m"}}, tmp_path)
    full = run("sandbox", "--dir", "dir", "--metrics-port", port, "--config", config, "--racks", RACKS)
    plain = run("sandbox", "--dir", "dir", "--no-operator")

    with contextlib.closing(Api(full.ready_kubeconfig())) as api:
        # The kubeconfig's existence is the only sign of readiness that this waits for.
        assert api.create(manifests.job("first", "queue"))["spec"]["suspend"] is True
        assert len(api.list("Node", labelSelector="example.com/rack=rack-3")) == 4
        assert "# TYPE" in local_operator.fetch(f"http://127.0.0.1:{port}/metrics")
        assert stat.S_IMODE(api.kubeconfig.stat().st_mode) == 0o600
        wait_for(lambda: f"export KUBECONFIG={api.kubeconfig}" in full.output())
        with contextlib.closing(connection.Connection(api.kubeconfig)) as reader:
            assert loading.load(reader).config.wait_for_pods_ready.timeout == 420
    with contextlib.closing(Api(plain.ready_kubeconfig())) as api:
        assert api.create(manifests.job("first", "queue"))["spec"]["suspend"] is False
        assert "No resources found" in api.kubectl("get", "clusterqueues").stderr
        assert_an_operator_of_ones_own_admits(run, api)
        stand_in = types.SimpleNamespace(kubeconfig=api.kubeconfig, plane=types.SimpleNamespace(state=tmp_path))
        deployed.helm(stand_in, "install", "sluiceway", "charts/sluiceway", "--create-namespace")

    intruder = run("sandbox", "--dir", full.home / "dir")
    assert intruder.popen.wait(60) == 1
    assert "Another sandbox is running" in intruder.output()
    assert full.ready_kubeconfig()

    assert {"etcd", "kube-apiserver"} <= set(full.processes()) & set(plain.processes())
    full.popen.terminate()
    assert full.popen.wait(60) == 0
    assert full.leftovers() == []
    plain.popen.kill()
    wait_for_equal(plain.leftovers, [])


def test_an_interrupt_during_start_up_leaves_nothing_behind(run):
    sandbox = run("sandbox", "--dir", "dir")
    wait_for(lambda: "kube-apiserver" in sandbox.processes(), timeout=300)
    sandbox.popen.send_signal(signal.SIGINT)
    assert sandbox.popen.wait(60) == 0
    assert sandbox.leftovers() == []


def test_mistakes_are_named_before_anything_starts(run, tmp_path):
    (tmp_path / "kubeconfig").write_text("kind: Config\n")
    (tmp_path / "config.yaml").write_text(
        "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\nmetrcs: {}\n"
    )
    with socket.create_server((loopback.HOST, 0)) as taken:
        mistakes = {
            "is not a sandbox's": run("sandbox", "--dir", tmp_path),
            "metrcs": run("sandbox", "--dir", "dir", "--config", tmp_path / "config.yaml"),
            "kind: must be Racks": run("sandbox", "--dir", "dir", "--racks", tmp_path / "config.yaml"),
            "is in use": run("sandbox", "--dir", "dir", "--metrics-port", taken.getsockname()[1]),
        }
        for cause, command in mistakes.items():
            assert command.popen.wait(60) == 1
            assert cause in command.output()
            assert "Starting" not in command.output() and "Traceback" not in command.output()
    assert (tmp_path / "kubeconfig").read_text() == "kind: Config\n"


def test_the_demo_shows_jobs_passing_a_blocked_head_after_the_switch(run):
    demo = run("demo")
    assert demo.popen.wait(600) == 0, demo.output()
    states = re.findall(r"^ +\S+ +\d x \d CPU +(\w+)", demo.output(), re.MULTILINE)
    assert states[:4] == ["running", "waiting", "waiting", "waiting"], demo.output()
    assert "waiting" not in states[6:8], demo.output()
    assert states[8:] == ["finished"] * 4, demo.output()
    assert re.search(r"kueue_admitted_active_workloads +1 +\d +0", demo.output()), demo.output()
    assert re.search(r"Timeline\n.*Waited \w+ behind a blocked job", demo.output()), demo.output()
    last_table = demo.output().rpartition("$ sluiceway history")[2]
    assert len(re.findall(r"^job/\S+ +admin .* Succeeded$", last_table, re.MULTILINE)) == 4, demo.output()
    assert demo.leftovers() == []


def test_simulated_pods_give_jobs_the_status_that_real_ones_would(api):
    def job(name, **pod):
        return manifests.job(name, None, count=2, template=manifests.pod_template(**pod))

    def counts(name):
        status = api.get("Job", name)["status"]
        return {count: status[count] for count in ("active", "ready", "succeeded", "failed") if status.get(count)}

    api.create_all(
        job("ends", run_seconds=0.1),
        job("fails", run_seconds=0, exit_code=3),
        job("stays", requests={"nvidia.com/gpu": 8}),
        job("unready", ready_seconds="never"),
        job("special", requests={"example.com/tpu": 4}, nodeSelector={"pool": api.namespace}),
    )
    wait_for_equal(lambda: counts("ends"), {"succeeded": 2})
    wait_for(lambda: holds(api.get("Job", "fails"), "Failed"))
    wait_for_equal(lambda: counts("stays"), {"active": 2, "ready": 2})
    wait_for_equal(lambda: counts("special"), {"active": 2, "ready": 2})
    wait_for_equal(
        lambda: [p["status"]["phase"] for p in api.list("Pod", labelSelector="job-name=unready")], ["Running"] * 2
    )
    assert counts("unready") == {"active": 2}

    api.kubectl("annotate", "pods", "--selector=job-name=special", f"{pods.RUN_SECONDS}=0")
    wait_for_equal(lambda: counts("special"), {"succeeded": 2})
    api.delete("Job", "stays")
    wait_for_equal(lambda: api.list("Pod", labelSelector="job-name=stays"), [])


def test_no_node_is_invented_for_the_labels_of_two_flavors_that_are_alternatives(api, unique):
    spot, reserved, gpu = flavors = [unique(name) for name in ("spot", "reserved", "gpu")]
    api.create_all(*(manifests.flavor(name, nodeLabels={name: "yes"}) for name in flavors))
    api.create(manifests.cluster_queue(unique("cq"), {spot: {"cpu": 1}, reserved: {"cpu": 1}}))
    wait_for(lambda: api.find("ServiceAccount", "default"))
    for name, keys in (("impossible", (spot, reserved)), ("possible", (spot, gpu))):
        template = manifests.pod_template(nodeSelector=dict.fromkeys(keys, "yes"))
        api.create(manifests.manifest("v1", "Pod", name, spec=template["spec"]))
    wait_for_equal(lambda: api.get("Pod", "possible")["status"]["phase"], "Running")
    assert api.list("Node", labelSelector=reserved) == []


@versions.POD_RESIZING.needed
def test_a_pod_can_be_resized_in_place_and_outlasts_its_deletion_on_a_dead_node(api, unique):
    def pod(name, node):
        template = manifests.pod_template(nodeName=node)
        return manifests.manifest("v1", "Pod", name, spec=template["spec"])

    def cpus(name):
        return api.get("Pod", name)["status"]["containerStatuses"][0]["resources"]["requests"]["cpu"]

    node = unique("node")
    wait_for(lambda: api.find("ServiceAccount", "default"))
    api.create_all(nodes.node(node), pod("stranded", node), pod("bystander", nodes.FIRST_NODES[0]))
    wait_for_equal(lambda: cpus("stranded"), "1")
    resize = '{"spec": {"containers": [{"name": "main", "resources": {"requests": {"cpu": "8"}}}]}}'
    api.kubectl("patch", "pod", "stranded", "--subresource=resize", "--patch", resize)
    wait_for_equal(lambda: cpus("stranded"), "8")

    api.kubectl("taint", "node", node, f"{nodes.UNREACHABLE}:NoSchedule")
    wait_for(lambda: not holds(api.get("Node", node), "Ready"))
    wait_for(lambda: not holds(api.get("Pod", "stranded"), "Ready"))
    api.delete("Pod", "stranded")
    api.delete("Pod", "bystander")
    wait_for(lambda: not api.find("Pod", "bystander"))
    assert api.get("Pod", "stranded")["status"]["phase"] == "Running"
    api.kubectl("taint", "node", node, f"{nodes.UNREACHABLE}-")
    wait_for(lambda: not api.find("Pod", "stranded"))


def test_a_bare_node_becomes_ready_and_is_tainted_while_it_is_cordoned(api, unique):
    node = unique("node")
    reserved = {"key": "example.com/reserved", "effect": "NoSchedule"}
    api.create(manifests.manifest("v1", "Node", node, spec={"taints": [reserved]}))
    wait_for(lambda: holds(api.get("Node", node), "Ready"))
    assert api.get("Node", node)["status"]["allocatable"]["cpu"] == "10k"
    api.kubectl("cordon", node)
    cordon = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
    wait_for_equal(lambda: api.get("Node", node)["spec"]["taints"], [reserved, cordon])
    api.kubectl("uncordon", node)
    wait_for_equal(lambda: api.get("Node", node)["spec"]["taints"], [reserved])


def test_service_account_tokens_work_and_rbac_is_on(cluster, api, tmp_path):
    wait_for(lambda: api.find("ServiceAccount", "default"))
    plane = cluster.plane
    token = plane.service_account_token(api.namespace, "default")
    kubeconfig = plane.credentials.write_kubeconfig(tmp_path / "kubeconfig", plane.url, token)
    with contextlib.closing(Api(kubeconfig, api.namespace)) as account:
        with pytest.raises(ApiError, match="403"):
            account.list("Pod")
        # `view` is an aggregated role, so this also needs the controller manager.
        api.kubectl("create", "rolebinding", "view", "--clusterrole=view", f"--serviceaccount={api.namespace}:default")
        wait_for(lambda: account.kubectl("get", "pods", check=False).returncode == 0)
