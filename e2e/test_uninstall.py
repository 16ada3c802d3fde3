"""One cluster's whole story with Helm 3: install, upgrade, uninstall, leave, and start again without Helm."""

import re
import shutil
import subprocess

import pytest

from e2e.support import commands, deployed, manifests, queueing
from e2e.support.api import holds
from e2e.support.waiting import wait_for
from sluiceway.sandbox import programs

CHART = deployed.ROOT / "charts/sluiceway"
COHORTS, TOPOLOGIES = "cohorts.kueue.x-k8s.io", "topologies.kueue.x-k8s.io"


@pytest.fixture
def cluster(tmp_path):
    with deployed.plain_cluster(tmp_path / "logs") as plain:
        yield plain


@pytest.fixture
def release(cluster):
    with deployed.Deployed(cluster) as running:
        yield running
        assert running.refusals() == []


def follow_the_manual(cluster, page, words):
    """Run the first commands that come after these words."""
    text = (deployed.ROOT / page).read_text()
    script = re.search(rf"{re.escape(words)}.*?```sh\n(.*?)```", text, re.DOTALL)[1]
    environment = {
        "PATH": f"{programs.kubectl().parent}:/usr/bin:/bin",
        "KUBECONFIG": cluster.kubeconfig,
        "HOME": cluster.plane.state,
    }
    subprocess.run(["sh", "-ec", script], cwd=deployed.ROOT, env=environment, check=True, timeout=120)


def test_upgrade_uninstall_and_plain_manifests(cluster, api, unique, release, tmp_path):
    def helm(*arguments):
        deployed.helm(cluster, *arguments, version=programs.HELM_3)

    older = shutil.copytree(CHART, tmp_path / "older")
    crd = older / f"files/crds/{COHORTS}.yaml"
    crd.write_text(crd.read_text().replace("- co\n", "- old\n"))
    kueues = (older / f"files/crds/{TOPOLOGIES}.yaml").rename(tmp_path / "kueues.yaml")  # as a move with 0.1 left it
    api.kubectl("create", "-f", kueues)
    helm("install", "sluiceway", older, "--create-namespace", "--set", "replicas=1")
    release.follow()
    queueing.Queue(api, unique, cpu=1)
    api.create(manifests.job("running", "q"))
    queueing.wait_for_running_pods(api, 1)
    api.create(manifests.job("waiting", "q"))
    queueing.wait_until_it_waits(api, "waiting")

    assert api.get("CustomResourceDefinition", COHORTS)["spec"]["names"]["shortNames"] == ["old"]
    with pytest.raises(AssertionError, match="invalid ownership metadata"):
        helm("upgrade", "sluiceway", CHART, "--set", "replicas=1")
    follow_the_manual(cluster, "CHANGELOG.md", "If you moved from Kueue with 0.1.0")
    helm("upgrade", "sluiceway", CHART, "--set", "replicas=1")
    assert api.get("CustomResourceDefinition", TOPOLOGIES)["metadata"]["annotations"]["helm.sh/resource-policy"]
    assert api.get("CustomResourceDefinition", COHORTS)["spec"]["names"]["shortNames"] == ["co"]
    api.create(manifests.job("after-the-upgrade", "q"), dryRun="All")

    assert release.refusals() == []
    helm("uninstall", "sluiceway")
    release.follow()
    release.started.clear()  # they outlived their RBAC rules by a moment
    assert api.get("ClusterQueue", unique("cq")) and api.get("LocalQueue", "q")
    assert len(api.list("Workload")) == 2
    assert len(queueing.running_pods(api)) == 1
    assert not release.api.find("Secret", "sluiceway-certificate")
    assert not api.find("MutatingWebhookConfiguration", "sluiceway")

    commands.run(cluster.kubeconfig, "leave", "--yes", f"--backup={tmp_path / 'backup.yaml'}")
    queueing.wait_for_running_pods(api, 2)
    wait_for(lambda: not api.list("CustomResourceDefinition"))
    api.delete("Job")

    api.kubectl("apply", "-f", deployed.ROOT / "crds", "-f", deployed.ROOT / "manifests", "--namespace=")
    release.follow()
    queueing.Queue(api, unique, cpu=1)
    assert api.create(manifests.job("again", "q", run_seconds=0))["spec"]["suspend"]
    wait_for(lambda: holds(queueing.workload_of(api, "again"), "Finished"))
