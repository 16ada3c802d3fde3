"""Installs Sluiceway's CRDs, roles and admission policies, and waits until the API server acts on them."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from sluiceway.api import admission_policies, config, crds
from sluiceway.kube.blocking import client, connection
from sluiceway.sandbox import control_plane

ROLES = Path(__file__).with_name("roles.yaml")

_RELEASE, _RELEASE_NAMESPACE = "sluiceway", "sluiceway-system"
_MANAGER = "helm"  # Helm 4 refuses to apply over the fields of any other
_CANARY = "sluiceway-sandbox-canary"
_ADMISSION = "admissionregistration.k8s.io/v1"


def install(plane: control_plane.ControlPlane) -> None:
    install_crds(plane, [_of_the_release(each) for each in crds.definitions()])
    for role in yaml.load_all(ROLES.read_text(), yaml.CSafeLoader):
        plane.client.apply(_of_the_release(role), fieldManager=_MANAGER)
    install_policies(plane, [_of_the_release(each) for each in admission_policies.objects()])


def create_default_namespace(plane: control_plane.ControlPlane) -> None:
    """The one in which `sluiceway run` keeps its Lease and its certificate, unless it is told another."""
    plane.client.apply(_namespace(config.Configuration().namespace))


def publish_configuration(plane: control_plane.ControlPlane, config_file: Path | None) -> None:
    """Where the chart keeps it, and `explain`, `queues` and `simulate` look for it."""
    header = {"apiVersion": config.API_VERSION, "kind": "Configuration"}
    fields = config.read_file(config_file, config.document) if config_file else header
    metadata = {"name": _RELEASE, "namespace": _RELEASE_NAMESPACE}
    data = {"config.yaml": yaml.safe_dump(fields, sort_keys=False)}
    plane.client.apply(_namespace(_RELEASE_NAMESPACE))
    plane.client.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})


def _namespace(name: str) -> client.Object:
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}


def _of_the_release(manifest: client.Object) -> client.Object:
    """Helm installs over an object only if it bears the release's marks."""
    metadata = manifest["metadata"]
    owner = {"meta.helm.sh/release-name": _RELEASE, "meta.helm.sh/release-namespace": _RELEASE_NAMESPACE}
    labels = metadata.get("labels", {}) | {"app.kubernetes.io/managed-by": "Helm"}
    return manifest | {
        "metadata": metadata | {"labels": labels, "annotations": metadata.get("annotations", {}) | owner}
    }


def install_crds(plane: control_plane.ControlPlane, definitions: Sequence[client.Object]) -> None:
    for definition in definitions:
        plane.client.apply(definition, fieldManager=_MANAGER)
    for spec in (definition["spec"] for definition in definitions):
        version = next(version["name"] for version in spec["versions"] if version["storage"])
        kind = f"{spec['group']}/{version}/{spec['names']['kind']}"
        plane.processes.wait_until(lambda kind=kind: plane.client.list(kind) is not None, kind)  # type: ignore[misc]


def install_policies(plane: control_plane.ControlPlane, objects: Sequence[client.Object]) -> None:
    """Nothing reports that a policy is in force. But policies load in order, so a last one that refuses shows it."""
    canary = _canary()
    for manifest in (*objects, *canary):
        plane.client.apply(manifest, fieldManager=_MANAGER)
    plane.processes.wait_until(lambda: _canary_refuses(plane.client), "the admission policies")
    for manifest in reversed(canary):
        plane.client.delete(manifest["kind"], _CANARY)


def _canary() -> list[client.Object]:
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["CREATE"]}
    specs = {
        "ValidatingAdmissionPolicy": {
            "matchConstraints": {"resourceRules": [rule | {"resourceNames": [_CANARY]}]},
            "validations": [{"expression": "false"}],
        },
        "ValidatingAdmissionPolicyBinding": {"policyName": _CANARY, "validationActions": ["Deny"]},
    }
    return [
        {"apiVersion": _ADMISSION, "kind": kind, "metadata": {"name": _CANARY}, "spec": spec}
        for kind, spec in specs.items()
    ]


def _canary_refuses(api: client.Client) -> bool:
    try:
        api.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": _CANARY}}, dryRun="All")
    except connection.Failure as error:
        return error.status == 422
    return False
