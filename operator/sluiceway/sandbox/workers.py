"""Joining sandboxes to one of them as its MultiKueue workers."""

import base64
import contextlib
import importlib.resources
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import yaml

from sluiceway.api import config, names, resources
from sluiceway.kube.blocking import client
from sluiceway.sandbox import cluster, control_plane, credentials, directory, installation

CHECK = "multikueue"
CONFIG = "workers"
MANAGER_FLAGS = ("--feature-gates=JobManagedBy=true",)  # It is off before Kubernetes 1.32.

_IDENTITY = "kube-system", "multikueue-manager"
_TOKEN_SECONDS = 365 * 24 * 3600


@contextlib.contextmanager
def started(
    folder: Path, count: int, config_file: Path | None, report: Callable[[str], object]
) -> Iterator[dict[str, control_plane.ControlPlane]]:
    """Sandboxes by name. Each has a directory of that name, for its kubeconfig and logs."""
    with contextlib.ExitStack() as stack:
        planes = {}
        for name in (f"worker-{number + 1}" for number in range(count)):
            report(f"Starting {name}")
            path = stack.enter_context(directory.claimed(folder / name))
            planes[name] = plane = stack.enter_context(cluster.running(folder / name / "logs", config_file)).plane
            installation.publish_configuration(plane, config_file)
            credentials.write_private(path, plane.kubeconfig.read_bytes())
        yield planes


def join_all(
    manager: client.Client, config_file: Path | None, planes: Mapping[str, control_plane.ControlPlane]
) -> None:
    settings = config.load(config_file)[0] if config_file else config.Configuration()
    for name, plane in planes.items():
        join(manager, settings.namespace, name, kubeconfig(plane))
    if planes:
        add_check(manager, list(planes))


def kubeconfig(worker: control_plane.ControlPlane, server: str = "") -> str:
    """For a manager, with no more rights than the example grants."""
    grants = importlib.resources.files("sluiceway") / "examples/multikueue/worker-rbac.yaml"
    for manifest in yaml.safe_load_all(grants.read_text()):
        worker.client.apply(manifest)
    address = {"server": server or worker.url, "certificate-authority-data": worker.credentials.ca_bundle}
    document = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "worker",
        "contexts": [{"name": "worker", "context": {"cluster": "worker", "user": "manager"}}],
        "clusters": [{"name": "worker", "cluster": address}],
        "users": [{"name": "manager", "user": {"token": worker.service_account_token(*_IDENTITY, _TOKEN_SECONDS)}}],
    }
    return yaml.safe_dump(document)


def join(manager: client.Client, namespace: str, name: str, its_kubeconfig: str) -> None:
    """`namespace` is the operator's."""
    data = {"kubeconfig": base64.b64encode(its_kubeconfig.encode()).decode()}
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
