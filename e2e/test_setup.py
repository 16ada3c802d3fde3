"""From an empty sandbox to running jobs, through `init` and `check`."""

import contextlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from e2e.support import commands, deployed, guides, manifests, queueing
from e2e.support.api import Api
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.sandbox import programs
from tests.manifests import running
from tests.manifests.running import GPU, MODEL

pytestmark = pytest.mark.sandbox

GUIDE = (deployed.ROOT / "docs/guides/setup.md").read_text()


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def terminal(tmp_path_factory):
    """The guide's first command is running. Yields the options for a shell beside it."""
    clone = tmp_path_factory.mktemp("clone")
    (clone / "examples").symlink_to(deployed.ROOT / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), str(Path(programs.kubectl()).parent), os.environ["PATH"]])
    own = {"PATH": path, "NO_PROXY": "*", "KUBECACHEDIR": str(clone / "cache")}
    options = {"cwd": clone, "env": commands.environment(clone / "none") | own, "text": True}
    with guides.sandbox(["sh", "-c", f"exec {blocks('sh')[0]}"], **options):
        yield options


@pytest.fixture
def admin(terminal):
    with contextlib.closing(Api(terminal["cwd"] / ".sandbox/kubeconfig")) as client:
        yield client


def test_the_guide_word_for_word(terminal, admin):
    assert len("".join(blocks("sh")).splitlines()) < 10
    assert blocks("yaml")[0] in (deployed.ROOT / "examples/init/teams.yaml").read_text()
    script = "".join(blocks("sh")[1:])
    done = subprocess.run(
        ["sh", "-ec", f"exec 2>&1\n{script}"], stdout=subprocess.PIPE, check=False, timeout=300, **terminal
    )
    assert done.returncode == 0, done.stdout
    promised = [line for line in "".join(blocks("text")).splitlines() if line != "..."]
    assert [line for line in promised if line not in done.stdout.splitlines()] == [], done.stdout
    assert ": 0 errors, 0 warnings." in done.stdout

    pods = queueing.running_pods(admin.within("vision"), "job-name=train")
    assert sorted(pod["spec"]["nodeName"] for pod in pods) == ["node-01", "node-02"]

    admin.kubectl("create", "clusterrolebinding", "ci", "--clusterrole=sluiceway-viewer", "--user=ci")
    login = yaml.safe_load(admin.kubeconfig.read_text())
    login["users"][0]["user"]["as"] = "ci"
    viewer = terminal["cwd"] / ".sandbox/viewer"
    viewer.write_text(yaml.safe_dump(login))
    again = commands.data(viewer, "check", "--cluster", "-f", terminal["cwd"] / "queues.yaml")
    assert again["items"] == again["hidden"] == []


def test_on_a_mixed_cluster_a_teams_members_run_jobs_on_each_kind_of_node(terminal, admin, tmp_path):
    nodes = running.mixed_cluster()
    admin.create_all(*nodes)
    (tmp_path / "nodes.json").write_text(json.dumps({"kind": "List", "items": nodes}))
    arguments = "init", "-", "--nodes", tmp_path / "nodes.json", "--cohort", "mixed"
    admin.kubectl(
        "apply", "--namespace=", "-f-", stdin=commands.run(admin.kubeconfig, *arguments, stdin="no: 2\n007: 1\n").stdout
    )

    def as_member(namespace, *words, **options):
        return admin.kubectl("--as=ada", "--as-group=007", f"--namespace={namespace}", *words, check=False, **options)

    wait_for(lambda: as_member("007", "auth", "can-i", "create", "jobs").returncode == 0)
    assert as_member("no", "auth", "can-i", "create", "jobs").returncode == 1
    wanted = {
        "plain": ({"cpu": 1, "memory": "1Gi"}, {}),
        "h100": ({"cpu": 8, GPU: 8}, {}),
        "t4": ({GPU: 1}, {"nodeSelector": {MODEL: "Tesla-T4"}}),
    }
    for name, (requests, pod) in wanted.items():
        job = manifests.job(name, "default", template=manifests.pod_template(requests, **pod))
        assert as_member("007", "create", "-f-", stdin=yaml.safe_dump(job)).returncode == 0

    def places():
        pods = queueing.running_pods(admin.within("007"), "job-name")
        return {pod["metadata"]["labels"]["job-name"]: pod["spec"]["nodeName"][0] for pod in pods}

    wait_for_equal(places, {"plain": "c", "h100": "h", "t4": "t"})
