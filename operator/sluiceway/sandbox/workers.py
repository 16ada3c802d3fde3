"""Joining sandboxes to one of them as its MultiKueue workers."""

import base64
import importlib.resources
from collections.abc import Sequence

import yaml

from sluiceway.api import names, resources
from sluiceway.sandbox import client, control_plane

CHECK = "multikueue"
CONFIG = "workers"

_IDENTITY = "kube-system", "multikueue-manager"
_TOKEN_SECONDS = 365 * 24 * 3600


def kubeconfig(worker: control_plane.ControlPlane, server: str = "") -> str:
    """For a manager, with no more rights than the example grants."""
    grants = importlib.resources.files("sluiceway") / "examples/multikueue/worker-rbac.yaml"
    for manifest in yaml.safe_load_all(grants.read_text()):
        worker.client.apply(manifest)
    cluster = {"server": server or worker.url, "certificate-authority-data": worker.credentials.ca_bundle}
    document = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "worker",
        "contexts": [{"name": "worker", "context": {"cluster": "worker", "user": "manager"}}],
        "clusters": [{"name": "worker", "cluster": cluster}],
        "users": [{"name": "manager", "user": {"token": worker.service_account_token(*_IDENTITY, _TOKEN_SECONDS)}}],
    }
    return yaml.safe_dump(document)


def join(manager: client.Client, namespace: str, name: str, config: str) -> None:
    """`namespace` is the operator's."""
    data = {"kubeconfig": base64.b64encode(config.encode()).decode()}
    manager.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
    manager.within(namespace).apply({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "data": data})
    manager.apply(_object(resources.MULTIKUEUE_CLUSTERS, name, {"clusterSource": {"kubeConfig": {"location": name}}}))


def add_check(manager: client.Client, workers: Sequence[str]) -> None:
    parameters = {"apiGroup": names.GROUP, "kind": resources.MULTIKUEUE_CONFIGS.kind, "name": CONFIG}
    manager.apply(_object(resources.MULTIKUEUE_CONFIGS, CONFIG, {"clusters": list(workers)}))
    spec = {"controllerName": names.MULTIKUEUE_CONTROLLER, "parameters": parameters}
    manager.apply(_object(resources.ADMISSION_CHECKS, CHECK, spec))


def _object(resource: resources.Resource, name: str, spec: client.Object) -> client.Object:
    return {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": {"name": name}, "spec": spec}
