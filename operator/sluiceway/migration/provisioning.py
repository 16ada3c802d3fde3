"""Provisioning checks carry on by themselves, once the chart gives the operator the rights for them."""

from collections.abc import Sequence

from sluiceway.api import names, resources
from sluiceway.kube import client
from sluiceway.migration import definitions, steps

VALUES = {"provisioning": {"enabled": True}}

_ROLES = resources.Resource("rbac.authorization.k8s.io", "v1", "clusterroles", "ClusterRole", namespaced=False)


async def checks(api: client.Client, crds: Sequence[client.Object]) -> list[str]:
    kinds = (definitions.resource_of(crd) for crd in crds if crd["spec"]["names"]["kind"] == "AdmissionCheck")
    found = [check for kind in kinds for check in await steps.listed(api, kind)]
    return [steps.named(each) for each in found if each["spec"]["controllerName"] == names.PROVISIONING_CONTROLLER]


async def doubt(api: client.Client, crds: Sequence[client.Object]) -> str:
    """Why the Sluiceway on standby could not answer these checks, or nothing."""
    if not (found := await checks(api, crds)) or await api.get(_ROLES, "", "sluiceway-provisioning"):
        return ""
    return f"AdmissionCheck {found[0]} needs the chart's value provisioning.enabled=true"
