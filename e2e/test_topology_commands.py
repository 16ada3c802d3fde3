"""`topology`, `explain`, `snapshot` and the page's watches, with real Nodes and Pods."""

import json
import subprocess
import sys

import pytest

from e2e.support import commands, manifests, queueing, racks
from e2e.support.racks import GPU
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.simulation import snapshots

pytestmark = pytest.mark.sandbox

RBAC = "rbac.authorization.k8s.io"
# A Follower's threads never end, so it gets a process. For each flavor that it is sent, it says what is free.
FOLLOW = """
import sys
from sluiceway.cluster import following, loading
from sluiceway.kube.blocking import connection
from sluiceway.insight.reports import domains
cluster = connection.Connection()
follower = following.Follower(cluster, loading.load(cluster))
for line in sys.stdin:
    print([each.resources[0].free.value for each in domains.report(follower.fresh(), line.strip()).items], flush=True)
"""


def reader_without_nodes(cluster, api, name, path):
    rules = [{"apiGroups": ["kueue.x-k8s.io", "sluiceway.dev"], "resources": ["*"], "verbs": ["list"]}]
    account = {"kind": "ServiceAccount", "name": "default", "namespace": api.namespace}
    role = {"apiGroup": RBAC, "kind": "ClusterRole", "name": name}
    api.create_all(
        manifests.manifest(f"{RBAC}/v1", "ClusterRole", name, rules=rules),
        manifests.manifest(f"{RBAC}/v1", "ClusterRoleBinding", name, roleRef=role, subjects=[account]),
    )
    token = cluster.plane.service_account_token(api.namespace, "default")
    kubeconfig = cluster.plane.credentials.write_kubeconfig(path, cluster.plane.url, token)
    wait_for(lambda: api.kubectl(f"--kubeconfig={kubeconfig}", "get", "topologies", check=False).returncode == 0)
    return kubeconfig


def test_the_commands_count_nodes_and_the_pods_on_them(cluster, api, unique, tmp_path):
    flavor, placed = unique("racked"), racks.Racks(api, unique, a1=4, a2=4, b1=4)
    other = manifests.pod_template({GPU: 1}, nodeName=unique("b1"))
    api.create_all(manifests.manifest("v1", "Pod", "other", spec=other["spec"]), racks.job("runs", 2, 3))
    wait_for_equal(lambda: placed.running("job-name=runs"), ["a1", "a2"])
    api.create(racks.job("waits", 2, 2))
    queueing.wait_until_it_waits(api, "waits")

    (shown,) = commands.data(api.kubeconfig, "topology", flavor, "--pod", "gpu=2")["items"]
    assert {each["path"][0]: each["resources"][0]["free"]["value"] for each in shown["domains"]} == {"a": 2, "b": 3}
    assert [(each["name"], each["podsThatFit"]) for each in shown["levels"]] == [("rack", 1), ("node", 1)]

    (explained,) = commands.data(api.kubeconfig, "explain", "-n", api.namespace, "waits")["items"]
    (no_room,) = explained["topology"]
    assert (no_room["bestDomain"], no_room["lacking"][GPU]["value"]) == (["a"], 2)
    assert [row["job"] for row in no_room["holders"]["first"]] == ["job/runs"]

    _, setup = snapshots.read(json.dumps(commands.data(api.kubeconfig, "snapshot")).encode())
    assert ("Node", "", unique("b1")) in setup.objects
    assert [name for kind, namespace, name in setup.objects if (kind, namespace) == ("Pod", api.namespace)] == ["other"]

    limited = reader_without_nodes(cluster, api, unique("reader"), tmp_path / "kubeconfig")
    assert "You may not read nodes" in commands.run(limited, "topology", status=1).stderr
    assert "the snapshot lacks nodes" in commands.run(limited, "snapshot").stderr


def test_nodes_and_pods_are_followed_once_a_topology_appears(api, unique):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", FOLLOW], env=commands.environment(api.kubeconfig), **pipes
    ) as follower:

        def free():
            print(unique("racked"), file=follower.stdin, flush=True)
            return json.loads(follower.stdout.readline())

        assert free() == []
        racks.Racks(api, unique, a1=4, b1=2)
        wait_for_equal(free, [6])
        other = manifests.pod_template({GPU: 1}, nodeName=unique("b1"))
        api.create(manifests.manifest("v1", "Pod", "other", spec=other["spec"]))
        wait_for_equal(free, [5])
        api.patch("Node", unique("a1"), {"spec": {"unschedulable": True}})
        wait_for_equal(free, [1])
