"""The move from Kueue v0.20 and back. Its CRDs have only v1beta2, and no conversion webhook."""

import contextlib

import pytest
import yaml

from e2e.support import api as apis
from e2e.support import manifests
from e2e.takeover import left_behind
from e2e.test_takeover import once_accepted, sluiceway
from sluiceway.api import config
from sluiceway.sandbox import control_plane, installation

pytestmark = pytest.mark.sandbox

QUEUES = f"clusterqueues.{left_behind.GROUP}"
ONE_VERSION = [
    left_behind.crd("Workload", "Namespaced", served=["v1beta2"]),
    left_behind.crd("LocalQueue", "Namespaced", served=["v1beta2"]),
    left_behind.crd("ClusterQueue", "Cluster", served=["v1beta2"]),
    left_behind.crd("WorkloadPriorityClass", "Cluster", served=["v1beta2"]),
    left_behind.crd("PreemptionConfig", "Cluster", served=["v1alpha1"]),
    left_behind.crd("CapacityProvider", "Cluster", served=["v1alpha1"]),
]
CONFIGURATION = {
    "apiVersion": config.API_VERSION,
    "kind": "Configuration",
    "waitForPodsReady": {"timeout": "5m", "maxTimeoutOnWorkload": "1h"},
    "featureGates": {"TASPartialSlices": True, "WorkloadPriorityClassDefaulting": True, "TASTopologySpreading": False},
}
EFFECTIVE = {"orchestratorRef": {"apiGroup": "a", "kind": "B", "name": "c"}, "resourceGroups": []}


def cluster_queue(name, version, **spec):
    return manifests.manifest(f"{left_behind.GROUP}/{version}", "ClusterQueue", name, spec=spec)


def test_there_and_back(tmp_path):
    (tmp_path / "kueue.yaml").write_text(yaml.safe_dump(CONFIGURATION))
    with (
        control_plane.running(tmp_path, controllers=False, with_nodes=False) as plane,
        contextlib.closing(apis.Api(plane.kubeconfig)) as api,
    ):
        installation.install_crds(plane, ONE_VERSION)
        api.create(manifests.cluster_queue("cq", {"f": {"cpu": 1}}))
        api.patch_status("ClusterQueue", "cq", {"effectiveQuotas": EFFECTIVE})
        api.create(manifests.manifest(f"{left_behind.GROUP}/v1alpha1", "PreemptionConfig", "p", spec={"rules": []}))

        flags = ("--skip-standby", "--kueue-config=kueue.yaml", "--backup=there.yaml")
        there = sluiceway(plane.kubeconfig, "takeover", *flags, cwd=tmp_path)
        assert there.returncode == 0, there.stderr
        once_accepted(api.request, "GET", f"/apis/{left_behind.GROUP}/v1beta1/clusterqueues")
        api.kubectl("apply", "--server-side", "-f", "-", stdin=cluster_queue("old", "v1beta1", cohort="all"))
        assert api.get("ClusterQueue", "cq")["status"]["effectiveQuotas"] == EFFECTIVE
        assert api.get("PreemptionConfig", "p")["spec"] == {"rules": []}
        # As in a cluster that began with a Kueue of before v1beta2.
        api.patch_status("CustomResourceDefinition", QUEUES, {"storedVersions": ["v1beta1", "v1beta2"]})

        back = sluiceway(plane.kubeconfig, "hand-back", "--backup=back.yaml", cwd=tmp_path)
        assert back.returncode == 0, back.stderr
        api.kubectl("apply", "--server-side", "--force-conflicts", "-f", "-", stdin=yaml.safe_dump_all(ONE_VERSION))
        queue = api.get("ClusterQueue", "old")
        assert {entry["apiVersion"] for entry in queue["metadata"]["managedFields"]} == {manifests.KUEUE}
        api.kubectl("apply", "--server-side", "-f", "-", stdin=cluster_queue("old", "v1beta2", cohortName="all"))
        assert api.get("ClusterQueue", "old")["spec"]["cohortName"] == "all"
