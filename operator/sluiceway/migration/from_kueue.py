"""The move from Kueue. No step writes to a queue, a Workload or a job, so nothing stops or loses its place."""

import functools
from collections.abc import Sequence

from sluiceway.api import names, resources
from sluiceway.cluster import connection
from sluiceway.kube import client, errors, kueue
from sluiceway.migration import backup, definitions, guards, steps, stopping

_API_SERVICES = resources.Resource("apiregistration.k8s.io", "v1", "apiservices", "APIService", namespaced=False)
_DEPLOYMENT_LABELS = "app.kubernetes.io/name=kueue,control-plane=controller-manager"


async def plan(api: client.Client, wishes: steps.Wishes) -> steps.Plan:
    crds, ours = await definitions.installed(api), definitions.served()
    if not any(crd["spec"]["names"]["kind"] == "Workload" for crd in crds):
        raise connection.Failure("this cluster has no CRDs of Kueue's, so there is nothing to take over: just install")
    deployments = await stopping.deployments(api, _DEPLOYMENT_LABELS)
    doomed = await _webhooks_and_api_services(api)
    warnings = await _unsupported(api, crds)
    if not deployments:
        warnings.append(f"no Deployment has the labels {_DEPLOYMENT_LABELS}: if Kueue runs, stop it yourself")
    return steps.Plan(
        [
            backup.step(api, wishes.backup, crds, [*deployments, *(body for _, body in doomed)]),
            *guards.both(api),
            *stopping.stop(api, "Kueue", deployments, [kueue.LEASE_NAME], wishes.timeout),
            *(steps.removal(api, resource, body) for resource, body in doomed),
            *filter(None, [await _crd_step(api, crd, ours.get(crd["metadata"]["name"]), wishes) for crd in crds]),
        ],
        [
            f"helm install {wishes.release} charts/sluiceway --namespace {wishes.release_namespace} --create-namespace",
            f"{guards.LIFT} {guards.HOLD_JOBS}  # once Sluiceway is ready",
        ],
        warnings,
    )


async def _webhooks_and_api_services(api: client.Client) -> list[tuple[resources.Resource, client.Object]]:
    found = [
        (resource, {"apiVersion": resource.api_version, "kind": resource.kind} | body)
        for resource in (resources.MUTATING_WEBHOOKS, resources.VALIDATING_WEBHOOKS)
        for body in await kueue.webhook_configurations(api, resource)
    ]
    services = await steps.listed(api, _API_SERVICES)
    return found + [
        (_API_SERVICES, each) for each in services if each["spec"].get("group") == f"visibility.{names.GROUP}"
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


async def _unsupported(api: client.Client, crds: Sequence[client.Object]) -> list[str]:
    kinds = {crd["spec"]["names"]["kind"]: definitions.resource_of(crd) for crd in crds}
    flavors, checks = [
        await steps.listed(api, kinds[k]) if k in kinds else [] for k in ("ResourceFlavor", "AdmissionCheck")
    ]
    return [
        f"ResourceFlavor {steps.named(each)} has a topologyName, so the queues that use it will admit nothing"
        for each in flavors
        if each.get("spec", {}).get("topologyName")
    ] + [
        f"AdmissionCheck {steps.named(each)} is answered by Kueue itself, so the Workloads that need it will wait"
        for each in checks
        if each["spec"]["controllerName"].startswith(names.PREFIX)
    ]
