"""Provisioning and MultiKueue carry on by themselves, once the chart gives the operator the rights for them."""

import functools
from collections.abc import Sequence

from sluiceway.api import config, models, names, resources
from sluiceway.checks.multikueue import cluster_profiles
from sluiceway.kube import client
from sluiceway.migration import definitions, steps

_CHART_VALUES = {names.PROVISIONING_CONTROLLER: "provisioning", names.MULTIKUEUE_CONTROLLER: "multiKueue"}
CONTROLLERS = frozenset(_CHART_VALUES)

_ROLES = resources.Resource("rbac.authorization.k8s.io", "v1", "clusterroles", "ClusterRole", namespaced=False)


async def values(api: client.Client, crds: Sequence[client.Object]) -> client.Object:
    return {value: {"enabled": True} for value in await _needed(api, crds)}


async def doubts(api: client.Client, crds: Sequence[client.Object]) -> list[str]:
    """Why the Sluiceway on standby could not answer these checks."""
    return [
        f"AdmissionCheck {check} needs the chart's value {value}.enabled=true, or its queues would admit nothing"
        for value, check in (await _needed(api, crds)).items()
        if not await api.get(_ROLES, "", f"sluiceway-{value.lower()}")
    ]


async def unreachable_workers(
    api: client.Client, crds: Sequence[client.Object], installed: config.Configuration, namespace: str
) -> list[str]:
    """`namespace` is Sluiceway's."""
    found = []
    for body in await _listed(api, crds, resources.MULTIKUEUE_CLUSTERS.kind):
        source = models.read(resources.MULTIKUEUE_CLUSTERS.kind, body).spec.cluster_source or models.ClusterSource()
        lack = ""
        if reference := source.cluster_profile_ref:
            profile = await api.get(cluster_profiles.RESOURCE, namespace, reference.name)
            if not (profile and cluster_profiles.kubeconfig(profile, installed.multi_kueue.cluster_profile.providers)):
                lack = f"has no ClusterProfile {namespace}/{reference.name} with a provider that Sluiceway is given"
        elif not (source.kube_config and source.kube_config.location_type == "Secret"):
            lack = "does not have its kubeconfig in a Secret"
        if lack:
            found.append(f"MultiKueueCluster {steps.named(body)} {lack}, so its jobs would count as lost")
    return found


async def secret_steps(api: client.Client, crds: Sequence[client.Object], source: str, target: str) -> list[steps.Step]:
    """Each operator reads the workers' kubeconfigs in its own namespace."""
    result = []
    for name in sorted(set(filter(None, (await _secrets(api, crds)).values()))):
        secret = await api.get(resources.SECRETS, source, name)
        if secret and not await api.get(resources.SECRETS, target, name):
            copy = functools.partial(_copy, api, secret, target)
            result.append(
                steps.Step(f"Copy a worker's kubeconfig, Secret {source}/{name}, to namespace {target}", copy)
            )
    return result


async def _copy(api: client.Client, secret: client.Object, namespace: str) -> None:
    body = {"metadata": {"name": secret["metadata"]["name"]}, "data": secret.get("data")}
    await api.create(resources.SECRETS, namespace, body, metadata_only=True)


async def _needed(api: client.Client, crds: Sequence[client.Object]) -> dict[str, str]:
    """By chart value, a check that needs it."""
    checks = await _listed(api, crds, resources.ADMISSION_CHECKS.kind)
    ours = (each for each in checks if each["spec"]["controllerName"] in CONTROLLERS)
    return {_CHART_VALUES[each["spec"]["controllerName"]]: steps.named(each) for each in ours}


async def _secrets(api: client.Client, crds: Sequence[client.Object]) -> dict[str, str | None]:
    """By MultiKueueCluster."""
    found = {}
    for body in await _listed(api, crds, resources.MULTIKUEUE_CLUSTERS.kind):
        source = models.read(resources.MULTIKUEUE_CLUSTERS.kind, body).spec.cluster_source
        given = source and source.kube_config
        found[steps.named(body)] = given.location if given and given.location_type == "Secret" else None
    return found


async def _listed(api: client.Client, crds: Sequence[client.Object], kind: str) -> list[client.Object]:
    served = (definitions.resource_of(crd) for crd in crds if crd["spec"]["names"]["kind"] == kind)
    return [each for resource in served for each in await steps.listed(api, resource)]
