"""Runs the installed Deployment.

Kubernetes makes its Pods as usual. Each becomes a `containers.Container`, and the Service's cluster IP leads to those
that are ready.
"""

import contextlib
import json
import os
import subprocess
from pathlib import Path

import pytest

from e2e.support import api, clusters, containers, forwarder, manifests, versions, waiting
from sluiceway.sandbox import cluster as sandboxes
from sluiceway.sandbox import control_plane, loopback, programs

ROOT = Path(__file__).parents[2]
NAMESPACE = "sluiceway-system"
_NEVER_DIALLED = "192.0.2.1"  # of the range for documentation
# Without one, Helm leaves the history off.
DEFAULT_CLASS = {
    "apiVersion": "storage.k8s.io/v1",
    "kind": "StorageClass",
    "metadata": {"name": "standard", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
    "provisioner": "example.com/disks",
}


@contextlib.contextmanager
def plain_cluster(logs, *api_server_flags):
    """Kubernetes alone, as strict about owner references as OpenShift is."""
    if clusters.existing_is_named():
        pytest.skip("needs the local control plane")
    flags = ["--enable-admission-plugins=OwnerReferencesPermissionEnforcement", *api_server_flags]
    with (
        control_plane.running(logs, api_server_flags=flags) as plane,
        contextlib.closing(clusters.Cluster(plane.kubeconfig, None, sandboxes.Sandbox(plane, None))) as cluster,
    ):
        yield cluster


def helm(cluster, *arguments, version=programs.HELM_4):
    home = {f"HELM_{name}_HOME": str(cluster.plane.state / "helm") for name in ("CACHE", "CONFIG", "DATA")}
    result = subprocess.run(
        [programs.fetch(version) / "helm", f"--kubeconfig={cluster.kubeconfig}", "--namespace", NAMESPACE, *arguments],
        cwd=ROOT,
        env=os.environ | home | {"NO_PROXY": "*", "KUBECACHEDIR": str(cluster.plane.state / "helm")},
        capture_output=True,
        text=True,
        check=False,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr


def service_account_kubeconfig(plane, namespace, name, path):
    return plane.credentials.write_kubeconfig(path, plane.url, plane.service_account_token(namespace, name))


@contextlib.contextmanager
def installed(cluster, config):
    """The chart with this `config`, and one replica that is ready."""
    values = "--set-json", f"config={json.dumps(config)}", "--set", "replicas=1"
    helm(cluster, "install", "sluiceway", "charts/sluiceway", "--create-namespace", *values)
    with Deployed(cluster) as running:
        running.follow()
        yield running


class Deployed(contextlib.ExitStack):
    def __init__(self, cluster, container=containers.Container, addresses=None):
        super().__init__()
        self._container = container
        self.replicas = {}
        self.started = []
        self.api = self.enter_context(contextlib.closing(api.Api(cluster.kubeconfig, NAMESPACE)))
        self._plane = cluster.plane
        self._addresses = (addresses or loopback.claim_range()).hosts()
        self._served = set()
        self.callback(self._stop_all_but, [])

    def follow(self, **options):
        """Start the Deployment's current Pods. For each that gets ready, stop one that it no longer has."""
        for replica in self.start(**options):
            self.wait_until_ready(replica)
        pods = self._pods()
        self._stop_all_but(pods)
        if pods:
            self._publish_endpoints()
            probe = manifests.job("probe", "q")
            self._plane.processes.wait_until(lambda: self._plane.client.create(probe, dryRun="All"), "the webhook")

    def start(self, **options):
        """The containers of the Pods that have none yet, just started. `options` are those of `Container`."""
        waiting.wait_for(self._rolled_out)
        if service := self.api.find("Service", "sluiceway"):
            self._serve(service["spec"])
        new = [pod for name, pod in self._pods().items() if name not in self.replicas]
        started = [self._container(self._plane, pod, str(next(self._addresses)), **options) for pod in new]
        self.started += started
        return started

    def wait_until_ready(self, replica):
        """Then it takes the place of one that the Deployment no longer has."""
        self.add(replica)
        for name in sorted(self.replicas.keys() - self._pods().keys())[:1]:
            self.stop(name)

    def add(self, replica):
        """Put it in the Service, once its probes pass."""
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            self._plane.processes.wait_until(lambda probe=probe: replica.passes(probe), replica.name)
        self.replicas[replica.name] = replica

    def stop(self, name):
        """Take a replica out of the Service, and send it SIGTERM."""
        replica = self.replicas.pop(name)
        assert replica.stop() == 0, replica.process.last_words()

    def leader(self):
        return waiting.wait_for(lambda: (self.api.find("Lease", "sluiceway") or {})["spec"]["holderIdentity"])

    def refusals(self):
        """What RBAC kept any replica from doing."""
        lines = (line for replica in self.started for line in replica.process.log.read_text().splitlines())
        return [line for line in lines if "is forbidden: User" in line]

    def _pods(self):
        pods = self.api.list("Pod", labelSelector="app.kubernetes.io/component notin (history, page)")
        staying = (pod for pod in pods if "deletionTimestamp" not in pod["metadata"])
        return {pod["metadata"]["name"]: pod for pod in staying}

    def _rolled_out(self):
        if not (deployment := self.api.find("Deployment", "sluiceway")):
            return not self._pods()
        status, wanted = deployment["status"], deployment["spec"]["replicas"]
        assert status["observedGeneration"] == deployment["metadata"]["generation"]
        assert status["updatedReplicas"] == status["replicas"] == wanted, status
        return len(self._pods()) == wanted

    def _publish_endpoints(self):
        """The API server dials the cluster IP, but counts an APIService as down if its Service has no endpoint."""
        service = self.api.get("Service", "sluiceway")
        labels = {"kubernetes.io/service-name": "sluiceway"}
        endpoints = [{"addresses": [f"{name}.localhost"], "conditions": {"ready": True}} for name in self.replicas]
        ports = [{"name": each["name"], "port": each["port"]} for each in service["spec"]["ports"]]
        fields = {"addressType": "FQDN", "endpoints": endpoints, "ports": ports}  # no loopback IP is accepted
        self.api.apply(manifests.manifest("discovery.k8s.io/v1", "EndpointSlice", "sluiceway", labels, **fields))
        if not versions.AGGREGATION_BY_SLICES:
            subsets = [{"addresses": [{"ip": _NEVER_DIALLED}], "ports": ports}] if self.replicas else []
            self.api.apply(manifests.manifest("v1", "Endpoints", "sluiceway", subsets=subsets))

    def _serve(self, service):
        for port in service["ports"]:
            if (address := (service["clusterIP"], port["port"])) in self._served:
                continue
            self._served.add(address)

            def endpoints(target=port["targetPort"]):
                chosen = (r for r in list(self.replicas.values()) if service["selector"].items() <= r.labels.items())
                return [(replica.ip, replica.ports[target]) for replica in chosen if target in replica.ports]

            self.callback(forwarder.Forwarder(address, endpoints).close)

    def _stop_all_but(self, names):
        for name in self.replicas.keys() - set(names):
            self.stop(name)
