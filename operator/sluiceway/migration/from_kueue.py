"""The move from Kueue. No step writes to a queue, a Workload or a job, so nothing stops or loses its place."""

import functools
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sluiceway.api import aggregated, config, resources
from sluiceway.jobs import keys
from sluiceway.kube import client, errors, kueue
from sluiceway.kube.blocking import connection
from sluiceway.migration import (
    backup,
    built_in_checks,
    definitions,
    guards,
    kueue_configuration,
    standby,
    steps,
    stopping,
    unsupported,
)

_DEPLOYMENT_LABELS = "app.kubernetes.io/name=kueue,control-plane=controller-manager"


class _Survey(NamedTuple):
    crds: list[client.Object]
    deployments: list[client.Object]
    carried: kueue_configuration.Carried
    config: config.Configuration
    """What Sluiceway will run with."""
    warnings: list[str]
    obstacles: list[str]


async def prepare(values: Path, api: client.Client, wishes: steps.Wishes) -> steps.Procedure:
    """The values are written even if something is unsupported, since a kind can be described in them."""
    survey = await _survey(api, wishes)

    install = f"{_helm('install', wishes)} --create-namespace --values {shlex.quote(str(values))}"

    async def write() -> None:
        chosen = survey.carried.values | await built_in_checks.values(api, survey.crds)
        if await _api_services(api):
            chosen["visibility"] = {"enabled": True}
        kueue_configuration.write_values(chosen, values)

    return steps.Procedure(
        [steps.Step(f"Write Kueue's Configuration to {values}, as values for the chart", write)],
        [f"{install} --set standby=true --set image.repository=YOUR_IMAGE", "sluiceway takeover"],
        survey.warnings + [f"the move would stop: {each}" for each in survey.obstacles],
    )


async def plan(api: client.Client, wishes: steps.Wishes) -> steps.Procedure:
    crds, deployments, carried, installed, warnings, obstacles = await _survey(api, wishes)
    if (doubt := await standby.doubt(api, wishes.release_namespace)) and not wishes.skip_standby:
        obstacles.append(f"{doubt}. Kueue is not stopped until Sluiceway runs beside it: see --write-values")
    obstacles += [] if doubt else await built_in_checks.doubts(api, crds)
    if not doubt and not installed.visibility_server and await _api_services(api):
        warnings.append(
            "Kueue serves the visibility API, and Sluiceway will only with the value visibility.enabled=true"
        )
    kueues_namespace = deployments[0]["metadata"]["namespace"] if deployments else "kueue-system"
    ours, doomed = definitions.served(), await _webhooks_and_api_services(api)
    saved = [*deployments, *filter(None, [carried.config_map]), *(body for _, body in doomed)]
    finish = f"{_helm('upgrade', wishes)} --reset-then-reuse-values --set standby=false"
    if doubt and wishes.skip_standby:
        finish = f"{_helm('upgrade --install', wishes)} --create-namespace --values values.yaml"
    return steps.Procedure(
        [
            backup.step(api, wishes.backup, crds, saved),
            *await built_in_checks.secret_steps(api, crds, kueues_namespace, wishes.release_namespace),
            *guards.both(api, installed, [each["metadata"]["namespace"] for each in deployments]),
            *stopping.stop(api, "Kueue", deployments, [kueue.LEASE_NAME], wishes.timeout),
            *filter(None, [await _crd_step(api, crd, ours.get(crd["metadata"]["name"]), wishes) for crd in crds]),
            *(steps.removal(api, resource, body) for resource, body in doomed),
        ],
        [finish, f"{guards.LIFT} {guards.HOLD_JOBS}  # once that has succeeded", *_uninstalling(deployments, finish)],
        warnings,
        obstacles,
    )


async def _survey(api: client.Client, wishes: steps.Wishes) -> _Survey:
    crds = await definitions.installed(api)
    if not any(crd["spec"]["names"]["kind"] == "Workload" for crd in crds):
        raise connection.Failure("this cluster has no CRDs of Kueue's, so there is nothing to take over: just install")
    deployments = await stopping.deployments(api, _DEPLOYMENT_LABELS)
    carried = await kueue_configuration.read(api, deployments, wishes)
    installed = await standby.configured(api, wishes.release_namespace) or carried.config
    in_use, unused = await unsupported.find(api, crds, installed)
    in_use += await built_in_checks.unreachable_workers(api, crds, installed, wishes.release_namespace)
    in_use += [f"Sluiceway does not follow Kueue's feature gate {gate}" for gate in carried.lost_gates]
    warnings = [*carried.warnings, *kueue_configuration.differences(carried.config, installed), *unused]
    if await _default_class_is_new(api, crds, installed):
        warnings.append(
            "new jobs that name no priority class will get the WorkloadPriorityClass default, as from Kueue v0.20. "
            "To keep them as they are, set the feature gate WorkloadPriorityClassDefaulting to false"
        )
    if not deployments:
        warnings.append(f"no Deployment has the labels {_DEPLOYMENT_LABELS}: if Kueue runs, stop it yourself")
    if wishes.ignore_unsupported:
        return _Survey(crds, deployments, carried, installed, warnings + in_use, [])
    obstacles = [f"{each}. To move even so, pass --ignore-unsupported" for each in in_use]
    return _Survey(crds, deployments, carried, installed, warnings, obstacles)


async def _default_class_is_new(api: client.Client, crds: list[client.Object], installed: config.Configuration) -> bool:
    """Only releases before v0.20 have more than one version."""
    crd = next((crd for crd in crds if crd["spec"]["names"]["kind"] == "WorkloadPriorityClass"), None)
    if crd is None or len(crd["spec"]["versions"]) == 1 or "WorkloadPriorityClassDefaulting" in installed.feature_gates:
        return False
    return await api.get(definitions.resource_of(crd), "", keys.DEFAULT_PRIORITY_CLASS) is not None


def _uninstalling(deployments: list[client.Object], upgrade: str) -> Iterator[str]:
    """Helm's record of the release lists the CRDs. While it is there, a later uninstall could still delete them."""
    for metadata in (each["metadata"] for each in deployments):
        if release := metadata.get("annotations", {}).get("meta.helm.sh/release-name"):
            release, where = shlex.quote(release), f"--namespace {metadata['namespace']}"
            yield f"helm uninstall {release} {where}  # when you like. It ends in an error, as the CRDs are protected"
            yield f"kubectl delete secret {where} --selector owner=helm,name={release}  # then, so that Helm forgets it"
            yield f"{upgrade}  # and this again, since the uninstall deletes the APIServices that both define"


def _helm(verb: str, wishes: steps.Wishes) -> str:
    return f"helm {verb} {wishes.release} charts/sluiceway --namespace {wishes.release_namespace} --wait"


async def _api_services(api: client.Client) -> list[client.Object]:
    """Kueue's, for its visibility API."""
    services = await steps.listed(api, aggregated.API_SERVICES, "app.kubernetes.io/name!=sluiceway")
    return [service for service in services if service["spec"].get("group") == aggregated.VISIBILITY]


async def _webhooks_and_api_services(api: client.Client) -> list[tuple[resources.Resource, client.Object]]:
    """The mutating webhooks come last: once they are gone, the Sluiceway on standby begins to admit."""
    found = [(aggregated.API_SERVICES, service) for service in await _api_services(api)]
    return found + [
        (resource, {"apiVersion": resource.api_version, "kind": resource.kind} | body)
        for resource in (resources.VALIDATING_WEBHOOKS, resources.MUTATING_WEBHOOKS)
        for body in await kueue.webhook_configurations(api, resource)
    ]


async def _crd_step(
    api: client.Client, crd: client.Object, ours: client.Object | None, wishes: steps.Wishes
) -> steps.Step | None:
    name, converted = crd["metadata"]["name"], crd["spec"]["conversion"]["strategy"] == "Webhook"
    if ours is None:
        clear = functools.partial(definitions.drop_conversion, api, name)
        return steps.Step(f"Clear the conversion webhook of CRD {name}", clear) if converted else None
    try:
        await definitions.adopt(api, ours, wishes, dry_run=True)
    except errors.Refused as error:
        raise connection.Failure(f"CRD {name} cannot be adopted, so nothing was changed: {error}") from error
    text = f"Adopt CRD {name}" + ", and clear its conversion webhook" * converted
    return steps.Step(text, functools.partial(definitions.adopt, api, ours, wishes))
