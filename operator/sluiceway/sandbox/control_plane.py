"""A real etcd, API server, controller manager and scheduler on loopback, with simulated nodes."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from sluiceway.kube.blocking import client
from sluiceway.sandbox import credentials, loopback, nodes, processes, programs

# No node-lifecycle controller: simulated nodes send no heartbeats, and must never be marked unready.
_CONTROLLERS = (
    "clusterrole-aggregation",
    "cronjob",
    "daemonset",
    "deployment",
    "disruption",
    "garbage-collector",
    "job",
    "namespace",
    "persistentvolume-binder",
    "persistentvolume-protection",
    "persistentvolumeclaim-protection",
    "pod-garbage-collector",
    "replicaset",
    "resourceclaim",
    "resourcequota",
    "root-ca-certificate-publisher",
    "serviceaccount",
    "serviceaccount-token",
    "statefulset",
    "ttl-after-finished",
    "validatingadmissionpolicy-status",
)
_COMPONENT_FLAGS = ("--leader-elect=false", "--secure-port=0", "--kube-api-qps=2000", "--kube-api-burst=4000")
# A socket in the owner-only state directory, since etcd asks for no credentials. It insists on the form host:port.
_ETCD, _ETCD_PEER = "unix://etcd:0", "unix://peer:0"


class ControlPlane:
    """Made by `running`. Logs go to `logs`; `state` is a private directory that is removed at the end."""

    def __init__(self, logs: Path, api_server_flags: Sequence[str] = ()) -> None:
        self.programs = programs.fetch(programs.KUBERNETES)
        self.state = Path(tempfile.mkdtemp(prefix="sluiceway-"))
        self.processes = processes.Group(logs.absolute(), leftovers=[self.state])
        self.credentials = credentials.Credentials(self.state)
        self.port = loopback.claim_port()
        self.url = f"https://{loopback.HOST}:{self.port}"
        self.service_range = loopback.claim_range()
        self.kubeconfig = self.kubeconfig_for(credentials.ADMIN)
        self.client = client.Client(self.kubeconfig)
        self._api_server_flags = api_server_flags
        # As in any cluster, the scheduler and the controller manager have the same.
        self._feature_gates = [flag for flag in api_server_flags if flag.startswith("--feature-gates=")]

    def kubeconfig_for(self, user: str) -> Path:
        path = self.state / f"{user.removeprefix('system:')}.kubeconfig"
        return self.credentials.write_kubeconfig(path, self.url, self.credentials.tokens[user])

    def service_account_token(self, namespace: str, name: str, seconds: int = 3600) -> str:
        path = self.client.within(namespace).path("ServiceAccount", f"{name}/token")
        return str(
            self.client.request("POST", path, json={"spec": {"expirationSeconds": seconds}}).json()["status"]["token"]
        )

    def spawn(self, name: str, *command: str | Path) -> processes.Process:
        """Start a process that ends with the control plane, and that uses no proxy of the shell's."""
        return self.processes.spawn(name, command, cwd=self.state, env=os.environ | {"NO_PROXY": "*", "no_proxy": "*"})

    def start_etcd(self) -> None:
        self.spawn(
            "etcd",
            self.programs / "etcd",
            "--data-dir=etcd",
            f"--listen-client-urls={_ETCD}",
            f"--advertise-client-urls={_ETCD}",
            f"--listen-peer-urls={_ETCD_PEER}",
            f"--initial-advertise-peer-urls={_ETCD_PEER}",
            f"--initial-cluster=default={_ETCD_PEER}",
            "--quota-backend-bytes=8589934592",
            "--unsafe-no-fsync",
            "--experimental-watch-progress-notify-interval=5s",
            "--logger=zap",
            "--log-level=warn",
        )
        self.processes.wait_until((self.state / "etcd:0").exists, "etcd")

    def start_api_server(self) -> None:
        self.spawn_api_server("kube-apiserver", self.port)
        self.processes.wait_until(lambda: self.client.request("GET", "/readyz"), "the API server")
        self.processes.wait_until(lambda: self.client.find("Namespace", "default"), "the default namespace")

    def spawn_api_server(self, name: str, port: int, *flags: str) -> processes.Process:
        """Several can share the one etcd, as in a highly available control plane."""
        serving = self.credentials.write_serving_certificate(self.state / name)
        return self.spawn(
            name,
            self.programs / "kube-apiserver",
            f"--etcd-servers={_ETCD}",
            f"--bind-address={loopback.HOST}",
            f"--advertise-address={loopback.HOST}",
            f"--secure-port={port}",
            f"--tls-cert-file={serving / 'tls.crt'}",
            f"--tls-private-key-file={serving / 'tls.key'}",
            f"--client-ca-file={self.credentials.ca_file}",
            f"--token-auth-file={self.credentials.token_file}",
            f"--proxy-client-cert-file={self.credentials.front_proxy_file}",
            f"--proxy-client-key-file={self.credentials.front_proxy_file}",
            f"--requestheader-client-ca-file={self.credentials.front_proxy_ca_file}",
            f"--requestheader-allowed-names={credentials.FRONT_PROXY}",
            "--requestheader-username-headers=X-Remote-User",
            "--requestheader-group-headers=X-Remote-Group",
            "--requestheader-extra-headers-prefix=X-Remote-Extra-",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--service-account-key-file={self.credentials.signing_key_file}",
            f"--service-account-signing-key-file={self.credentials.signing_key_file}",
            f"--service-cluster-ip-range={self.service_range}",
            "--endpoint-reconciler-type=none",
            "--feature-gates=WatchList=false",  # With this etcd it would refuse a watch that names no version.
            "--disable-admission-plugins=TaintNodesByCondition",
            *self._api_server_flags,
            *flags,
        )

    def stop_api_server(self) -> None:
        self.processes.running()["kube-apiserver"].kill()

    def restart_api_server(self) -> None:
        """Kill the API server, and start it again on the same port and data."""
        self.stop_api_server()
        self.start_api_server()

    def start_controller_manager(self) -> None:
        """The garbage collector learns of a CRD at once if it is installed before this, and otherwise within 30 s."""
        self.spawn(
            "kube-controller-manager",
            self.programs / "kube-controller-manager",
            f"--kubeconfig={self.kubeconfig_for(credentials.CONTROLLER_MANAGER)}",
            f"--controllers={','.join(f'{name}-controller' for name in _CONTROLLERS)}",
            f"--root-ca-file={self.credentials.ca_file}",
            f"--service-account-private-key-file={self.credentials.signing_key_file}",
            "--use-service-account-credentials",
            "--feature-gates=WatchListClient=false",  # It needs a newer etcd than conda-forge has.
            *_COMPONENT_FLAGS,
            *self._feature_gates,
        )
        self.processes.wait_until(lambda: self.client.find("ServiceAccount", "default"), "the controller manager")

    def start_nodes(self) -> None:
        """Start the scheduler, and the simulated nodes that it places pods on."""
        kubeconfig = self.kubeconfig_for(credentials.SCHEDULER)
        flags = f"--kubeconfig={kubeconfig}", *_COMPONENT_FLAGS, *self._feature_gates
        self.spawn("kube-scheduler", self.programs / "kube-scheduler", *flags)
        token = credentials.write_private(
            self.state / "kubelet.token", self.credentials.tokens[credentials.KUBELET].encode()
        )
        self.spawn(
            "kubelet", sys.executable, "-m", "sluiceway.sandbox.kubelet", self.url, self.credentials.ca_file, token
        )
        self.processes.wait_until(lambda: self.client.find("Node", nodes.FIRST_NODES[-1]), "the simulated nodes")

    def close(self) -> None:
        self.processes.close()
        self.client.close()


@contextlib.contextmanager
def running(
    logs: Path, *, controllers: bool = True, with_nodes: bool = True, api_server_flags: Sequence[str] = ()
) -> Iterator[ControlPlane]:
    """A plain Kubernetes cluster, with nothing of Sluiceway's in it."""
    with contextlib.closing(ControlPlane(logs, api_server_flags)) as plane:
        plane.start_etcd()
        plane.start_api_server()
        if controllers:
            plane.start_controller_manager()
        if with_nodes:
            plane.start_nodes()
        yield plane
