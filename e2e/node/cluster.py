"""The sandbox's control plane, with the guest as its only node.

The API server reaches Pods and the kubelet through the guest's proxy, as a managed cluster's does through a tunnel.
"""

import contextlib

import yaml

from e2e.node import guest
from e2e.support import clusters, manifests
from e2e.support.api import holds
from sluiceway.kube import certificates
from sluiceway.sandbox import cluster as sandboxes
from sluiceway.sandbox import control_plane, credentials, loopback

PATIENCE = 900  # seconds for anything that the guest does


@contextlib.contextmanager
def running(folder):
    with contextlib.closing(control_plane.ControlPlane(folder / "logs", _api_server_flags(folder))) as plane:
        _write_api_server_files(folder, plane)
        plane.start_etcd()
        plane.start_api_server()
        proxy_port = guest.boot(plane)
        plane.spawn("tunnel", "socat", "UNIX-LISTEN:tunnel,fork", f"TCP:{loopback.HOST}:{proxy_port}")
        _start_controllers(plane)
        plane.processes.wait_until(lambda: holds(plane.client.get("Node", guest.NAME), "Ready"), "the node", PATIENCE)
        with contextlib.closing(clusters.Cluster(plane.kubeconfig, None, sandboxes.Sandbox(plane, None))) as cluster:
            yield cluster


def local_volume(name):
    """A directory of the guest, for a claim of the StorageClass `name`."""
    on_the_guest = {"key": "kubernetes.io/hostname", "operator": "In", "values": [guest.NAME]}
    spec = {
        "storageClassName": name,
        "capacity": {"storage": "10Gi"},
        "accessModes": ["ReadWriteOnce"],
        "local": {"path": f"/volumes/{name}"},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [on_the_guest]}]}},
    }
    return manifests.manifest("v1", "PersistentVolume", name, spec=spec)


def _api_server_flags(folder):
    return [
        f"--service-cluster-ip-range={guest.SERVICE_RANGE}",
        f"--tls-cert-file={folder / 'server.pem'}",
        f"--tls-private-key-file={folder / 'server.pem'}",
        f"--kubelet-client-certificate={folder / 'client.pem'}",
        f"--kubelet-client-key={folder / 'client.pem'}",
        "--kubelet-preferred-address-types=InternalIP",
        f"--egress-selector-config-file={folder / 'egress.yaml'}",
        "--enable-aggregator-routing",  # to a Service's ready Pods, and not to its cluster IP
        "--authorization-mode=Node",  # beside RBAC
        "--enable-admission-plugins=NodeRestriction",
    ]


def _write_api_server_files(folder, plane):
    authority = plane.credentials.authority
    server = certificates.server(authority, [loopback.HOST, guest.API_SERVER])
    client = certificates.client(authority, "kube-apiserver", ["system:masters"])
    credentials.write_private(folder / "server.pem", server.cert + server.key)
    credentials.write_private(folder / "client.pem", client.cert + client.key)
    tunnel = {"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": str(plane.state / "tunnel")}}}
    egress = {
        "apiVersion": "apiserver.k8s.io/v1beta1",
        "kind": "EgressSelectorConfiguration",
        "egressSelections": [{"name": "cluster", "connection": tunnel}],
    }
    (folder / "egress.yaml").write_text(yaml.safe_dump(egress))


def _start_controllers(plane):
    """The sandbox's and the scheduler, without the simulated nodes. Real Pods also need their Services' endpoints."""
    plane.start_controller_manager()
    flags = f"--kubeconfig={plane.kubeconfig}", "--leader-elect=false", "--secure-port=0"
    plane.spawn("kube-scheduler", plane.programs / "kube-scheduler", *flags)
    controllers = "--controllers=endpointslice-controller", "--feature-gates=WatchListClient=false"
    plane.spawn("endpoints", plane.programs / "kube-controller-manager", *controllers, *flags)
