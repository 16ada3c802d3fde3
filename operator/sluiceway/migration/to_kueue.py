"""The way back to Kueue."""

import asyncio
import contextlib
import functools

from sluiceway.api import aggregated, config, models, names, resources
from sluiceway.insight.text import words
from sluiceway.kube import client, errors, kueue
from sluiceway.kube.blocking import connection
from sluiceway.migration import (
    backup,
    definitions,
    field_owners,
    guards,
    old_version,
    own_holds,
    releasing,
    standby,
    steps,
    stopping,
)

_LABELS = "app.kubernetes.io/name=sluiceway"


async def plan(api: client.Client, wishes: steps.Wishes) -> steps.Procedure:
    ours = definitions.served()
    every_crd = await definitions.installed(api)
    crds = [crd for crd in every_crd if crd["metadata"]["name"] in ours]
    if not crds or await kueue.webhook_configurations(api, resources.MUTATING_WEBHOOKS):
        why = "Kueue is installed already" if crds else "this cluster has no queues"
        raise connection.Failure(f"{why}, so there is nothing to hand back")
    deployments = await stopping.deployments(api, _LABELS)
    warnings = [] if deployments else [f"no Deployment has the label {_LABELS}: if Sluiceway runs, stop it yourself"]
    try:
        installed = await standby.configured(api, deployments[0]["metadata"]["namespace"]) if deployments else None
    except connection.Failure as failure:  # a broken Sluiceway is a reason to go back, and must not bar the way
        installed = None
        warnings.append(str(failure))
    if not installed:
        warnings.append("Sluiceway's Configuration was not read, so only batch/v1 Jobs are held during the move")
    elif installed.sluiceway.usage.enable:
        warnings.append("Kueue records no usage, and holds nobody to a budget. The UsageRecords stay in the cluster")
    if installed and installed.sluiceway.history.enable:
        warnings.append("Kueue keeps no history. Sluiceway's is kept, and cannot be read until Sluiceway is back")
    own_crds = await definitions.installed(api, own_too=True)
    is_served = any(definitions.resource_of(crd) == resources.RESERVATIONS for crd in own_crds)
    reservations = await steps.listed(api, resources.RESERVATIONS) if is_served else []
    if lasting := [body["metadata"]["name"] for body in reservations if body.get("status", {}).get("phase") != "Ended"]:
        warnings.append(f"Kueue sets nothing aside for Reservations. These have not ended: {words.listed(lasting)}")
    for_holds, about_holds = await own_holds.for_kueue(api, installed or config.Configuration())
    warnings += about_holds
    webhooks = await steps.listed(api, resources.MUTATING_WEBHOOKS)
    doomed = [(resources.MUTATING_WEBHOOKS, each) for each in webhooks if each["metadata"]["name"] == "sluiceway"]
    # They go before their server does, or they would hold up discovery and the deletion of namespaces.
    services = await steps.listed(api, aggregated.API_SERVICES, _LABELS)
    for resource in (guards.BINDINGS, guards.POLICIES):
        doomed += [(resource, each) for each in await steps.listed(api, resource, _LABELS)]

    async def give_crds_away() -> None:
        for crd in every_crd:  # Kueue's chart cannot be installed over any that is not marked as its own
            await definitions.give_to_release(api, crd["metadata"]["name"], wishes)

    return steps.Procedure(
        [
            backup.step(
                api,
                wishes.backup,
                own_crds,
                [*deployments, *services, *(body for _, body in doomed)],
            ),
            *guards.both(api, installed or config.Configuration(), [wishes.release_namespace]),
            *(steps.removal(api, aggregated.API_SERVICES, body) for body in services),
            *stopping.stop(api, "Sluiceway", deployments, stopping.LEASES, wishes.timeout),
            *(steps.removal(api, resource, body) for resource, body in doomed),
            steps.Step("Let the Pods start that wait for their job's quota", lambda: releasing.quota_gates(api)),
            steps.Step("Delete the variants that try other flavors", lambda: releasing.delete_variants(api)),
            *for_holds,
            *[await _rewriting(api, definitions.resource_of(crd)) for crd in crds],
            *(_storing_anew(api, crd) for crd in crds if old_version.was_stored(crd)),
            steps.Step(f"Mark the CRDs as Helm release {wishes.release_namespace}/{wishes.release}'s", give_crds_away),
        ],
        [
            "kubectl apply --server-side --force-conflicts --filename KUEUE-MANIFESTS  # or: helm install",
            f"{guards.LIFT} {guards.HOLD_JOBS}  # once Kueue is ready",
        ],
        warnings,
    )


async def _rewriting(api: client.Client, resource: resources.Resource) -> steps.Step:
    async def rewrite_all() -> None:
        stale = await _stale(api, resource)
        for start in range(0, len(stale), old_version.WRITES_AT_ONCE):
            batch = stale[start : start + old_version.WRITES_AT_ONCE]
            await asyncio.gather(*(_rewrite(api, resource, namespace, name) for namespace, name in batch))

    what = "v1beta2's spellings" + f", and give their status to {names.FIELD_MANAGER}" * (resource.kind == "Workload")
    count = len(await _stale(api, resource))
    return steps.Step(f"Rewrite {resource.plural} ({count} so far) in {what}", rewrite_all)


def _storing_anew(api: client.Client, crd: client.Object) -> steps.Step:
    resource = definitions.resource_of(crd)
    text = f"Store all {resource.plural} as {resource.version}"
    return steps.Step(text, functools.partial(old_version.store_anew, api, crd))


async def _stale(api: client.Client, resource: resources.Resource) -> list[tuple[str, str]]:
    return [
        (body["metadata"].get("namespace", ""), body["metadata"]["name"])
        async for page in api.pages(resource)
        for body in page
        if _next_patch(resource, body)
    ]


async def _rewrite(api: client.Client, resource: resources.Resource, namespace: str, name: str) -> None:
    for _ in range(10):
        body = await api.get(resource, namespace, name)
        if body is None or not (patch := _next_patch(resource, body)):
            return
        patch["metadata"] = patch.get("metadata", {}) | {"resourceVersion": body["metadata"]["resourceVersion"]}
        with contextlib.suppress(errors.Conflict, errors.NotFound):
            await api.patch(resource, namespace, name, patch, subresource="status" * ("status" in patch))
    raise connection.Failure(f"{resource.kind} {name} keeps changing, so something still writes to it")


def _next_patch(resource: resources.Resource, body: client.Object) -> client.Object:
    """Ownership comes last, since respelling the status takes some of it again."""
    for part, changes in models.normalising_patch(resource.kind, body).items():
        return {part: changes}
    present = body["metadata"].get("managedFields", [])
    owners = field_owners.for_kueue(present) if resource.kind == "Workload" else None
    owners = owners or old_version.owners_in(resource.api_version, present)
    return {"metadata": {"managedFields": owners}} if owners else {}
