"""Runs the installed Deployment without containers.

Kubernetes makes its Pods as usual. Each becomes a local process with the Pod's command, environment, volumes and
ServiceAccount token, at a loopback address of its own, and the Service's cluster IP leads to those that are ready.
"""

import base64
import contextlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from e2e.support import api, clusters, forwarder, manifests, waiting
from sluiceway.api import config
from sluiceway.sandbox import cluster as sandboxes
from sluiceway.sandbox import control_plane, credentials, local_operator, loopback, programs

ROOT = Path(__file__).parents[2]
NAMESPACE = "sluiceway-system"


@contextlib.contextmanager
def plain_cluster(logs):
    """Kubernetes alone, as strict about owner references as OpenShift is."""
    if clusters.existing_is_named():
        pytest.skip("needs the local control plane")
    flags = ["--enable-admission-plugins=OwnerReferencesPermissionEnforcement"]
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


class Replica:
    def __init__(self, plane, pod, ip):
        self.name, self.ip, self.labels = pod["metadata"]["name"], ip, pod["metadata"]["labels"]
        (self._container,) = pod["spec"]["containers"]
        self.ports = {port["name"]: port["containerPort"] for port in self._container["ports"]}
        self._root = plane.state / self.name
        self._mount(plane.client.within(NAMESPACE), pod["spec"]["volumes"])

        program, *arguments = self._container["command"] + self._container["args"]
        arguments = [argument.replace("=/", f"={self._root}/") for argument in arguments]
        (config_file,) = (each.removeprefix("--config=") for each in arguments if each.startswith("--config="))
        settings, _ = config.load(config_file)
        # A Pod has its network to itself. Here the configured ports are bound on its address alone.
        arguments += [
            f"--webhook-address={ip}:{settings.webhook.port}",
            f"--metrics-address={ip}{settings.metrics.bind_address}",
            f"--health-address={ip}{settings.health.health_probe_bind_address}",
        ]
        account = pod["spec"]["serviceAccountName"]
        environment = {
            "KUBECONFIG": str(service_account_kubeconfig(plane, NAMESPACE, account, self._root / "kubeconfig")),
            "TMPDIR": str(self._root / "tmp"),
            **{variable["name"]: variable["value"] for variable in self._container.get("env", [])},
        }
        command = [Path(sys.executable).with_name(program), *arguments]
        self.process = plane.processes.spawn(self.name, command, cwd=self._root, env=environment)

    def passes(self, probe):
        get = self._container[probe]["httpGet"]
        return local_operator.fetch(f"http://{self.ip}:{self.ports[get['port']]}{get['path']}") is not None

    def _mount(self, client, volumes):
        for mount in self._container["volumeMounts"]:
            directory = self._root / mount["mountPath"].lstrip("/")
            directory.mkdir(parents=True, exist_ok=True)
            match next(volume for volume in volumes if volume["name"] == mount["name"]):
                case {"configMap": {"name": name}}:
                    files = {key: text.encode() for key, text in client.get("ConfigMap", name)["data"].items()}
                case {"secret": {"secretName": name}}:
                    files = {key: base64.b64decode(text) for key, text in client.get("Secret", name)["data"].items()}
                case _:
                    files = {}
            for key, content in files.items():
                credentials.write_private(directory / key, content)


class Deployed(contextlib.ExitStack):
    def __init__(self, cluster):
        super().__init__()
        self.replicas = {}
        self.started = []
        self.api = self.enter_context(contextlib.closing(api.Api(cluster.kubeconfig, NAMESPACE)))
        self._plane = cluster.plane
        self._addresses = loopback.claim_range().hosts()
        self._service_ips = set()
        self.callback(self._stop_all_but, [])

    def follow(self):
        """Start the Deployment's current Pods and, once they are ready, stop those that it no longer has."""
        waiting.wait_for(self._rolled_out)
        pods = self._pods()
        new = [
            Replica(self._plane, pod, str(next(self._addresses)))
            for name, pod in pods.items()
            if name not in self.replicas
        ]
        self.started += new
        for replica in new:
            for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
                self._plane.processes.wait_until(lambda r=replica, probe=probe: r.passes(probe), replica.name)
            self.replicas[replica.name] = replica
        if service := self.api.find("Service", "sluiceway"):
            self._serve(service["spec"])
        self._stop_all_but(pods)
        if pods:
            probe = manifests.job("probe", "q")
            self._plane.processes.wait_until(lambda: self._plane.client.create(probe, dryRun="All"), "the webhook")

    def leader(self):
        return waiting.wait_for(lambda: (self.api.find("Lease", "sluiceway") or {})["spec"]["holderIdentity"])

    def refusals(self):
        """What RBAC kept any replica from doing."""
        lines = (line for replica in self.started for line in replica.process.log.read_text().splitlines())
        return [line for line in lines if "is forbidden: User" in line]

    def _pods(self):
        staying = (pod for pod in self.api.list("Pod") if "deletionTimestamp" not in pod["metadata"])
        return {pod["metadata"]["name"]: pod for pod in staying}

    def _rolled_out(self):
        if not (deployment := self.api.find("Deployment", "sluiceway")):
            return not self._pods()
        status, wanted = deployment["status"], deployment["spec"]["replicas"]
        assert status["observedGeneration"] == deployment["metadata"]["generation"]
        assert status["updatedReplicas"] == status["replicas"] == wanted, status
        return len(self._pods()) == wanted

    def _serve(self, service):
        if service["clusterIP"] in self._service_ips:
            return
        self._service_ips.add(service["clusterIP"])
        for port in service["ports"]:

            def endpoints(target=port["targetPort"]):
                chosen = (r for r in list(self.replicas.values()) if service["selector"].items() <= r.labels.items())
                return [(replica.ip, replica.ports[target]) for replica in chosen]

            self.callback(forwarder.Forwarder((service["clusterIP"], port["port"]), endpoints).close)

    def _stop_all_but(self, names):
        for replica in [self.replicas.pop(name) for name in list(self.replicas) if name not in names]:
            assert replica.process.stop() == 0, replica.process.last_words()
