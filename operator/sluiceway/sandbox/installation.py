"""Installs Sluiceway's CRDs and admission policies, and waits until the API server acts on them."""

from collections.abc import Sequence

from sluiceway.api import admission_policies, crds
from sluiceway.sandbox import client, control_plane

_CANARY = "sluiceway-sandbox-canary"
_ADMISSION = "admissionregistration.k8s.io/v1"


def install(plane: control_plane.ControlPlane) -> None:
    install_crds(plane, crds.definitions())
    install_policies(plane, admission_policies.objects())


def install_crds(plane: control_plane.ControlPlane, definitions: Sequence[client.Object]) -> None:
    for definition in definitions:
        plane.client.apply(definition)
    for spec in (definition["spec"] for definition in definitions):
        version = next(version["name"] for version in spec["versions"] if version["storage"])
        kind = f"{spec['group']}/{version}/{spec['names']['kind']}"
        plane.processes.wait_until(lambda kind=kind: plane.client.list(kind) is not None, kind)  # type: ignore[misc]


def install_policies(plane: control_plane.ControlPlane, objects: Sequence[client.Object]) -> None:
    """Nothing reports that a policy is in force. But policies load in order, so a last one that refuses shows it."""
    canary = _canary()
    for manifest in (*objects, *canary):
        plane.client.apply(manifest)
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
    except client.ApiError as error:
        return error.status == 422
    return False
