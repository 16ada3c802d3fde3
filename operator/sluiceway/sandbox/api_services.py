"""Registers a local operator's aggregated API with the API server."""

from sluiceway.api import aggregated
from sluiceway.kube.blocking import connection
from sluiceway.sandbox import control_plane, credentials, loopback


def register(plane: control_plane.ControlPlane, port: int) -> None:
    """Through an ExternalName, since Kubernetes takes no loopback address for a Service's endpoint."""
    name, namespace, _ = credentials.OPERATOR_SERVICE.split(".")
    service = {"name": name, "namespace": namespace}
    spec = {"type": "ExternalName", "externalName": loopback.HOST}
    plane.client.apply({"apiVersion": "v1", "kind": "Service", "metadata": service, "spec": spec})
    for each in aggregated.API_SERVICE_NAMES:
        version, _, group = each.partition(".")
        reached = {"service": service | {"port": port}, "caBundle": plane.credentials.ca_bundle}
        plane.client.apply(
            {
                "apiVersion": aggregated.API_SERVICES.api_version,
                "kind": aggregated.API_SERVICES.kind,
                "metadata": {"name": each, "labels": {"app.kubernetes.io/name": "sluiceway"}},
                "spec": {"group": group, "version": version, "groupPriorityMinimum": 100, "versionPriority": 100}
                | reached,
            }
        )
    paths = [f"/apis/{group}/{version}" for group, versions in aggregated.VERSIONS.items() for version in versions]
    plane.processes.wait_until(lambda: all(plane.client.request("GET", path) for path in paths), "the aggregated API")


def unregister(plane: control_plane.ControlPlane) -> None:
    """An APIService whose server is down disturbs every client's discovery, and holds up the deletion of namespaces."""
    for each in aggregated.API_SERVICE_NAMES:
        try:
            plane.client.delete(aggregated.API_SERVICES.kind, each)
        except connection.Failure as error:
            if error.status != 404:
                raise
