"""Leaving for good. Nothing is deleted until the ledger is saved, and the CRDs go only once every job is released."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import typer

from sluiceway.api import aggregated, printable, resources
from sluiceway.cluster import loading
from sluiceway.kube import client, kueue
from sluiceway.kube.blocking import connection
from sluiceway.migration import backup, definitions, guards, held_jobs, own_holds, releasing, steps, stopping

_LABELS = "app.kubernetes.io/name=sluiceway"
_NAMED = 20  # of the jobs that start


class Departure(NamedTuple):
    cluster: connection.Connection
    config_file: Path | None
    usage_file: Path
    usage_csv: Callable[[], str]
    force: bool


async def plan(departure: Departure, api: client.Client, wishes: steps.Wishes) -> steps.Procedure:
    if await kueue.webhook_configurations(api, resources.MUTATING_WEBHOOKS):
        raise connection.Failure("Kueue is installed, and needs its queues: to remove Sluiceway, run helm uninstall")
    ours = definitions.served()
    crds = [crd for crd in await definitions.installed(api, own_too=True) if crd["metadata"]["name"] in ours]
    if not crds:
        raise connection.Failure("this cluster has no queues, so there is nothing to leave")
    # The Workloads go first, so a run that finds none has nothing left to release.
    crds.sort(key=lambda crd: definitions.resource_of(crd) != resources.WORKLOADS)
    kinds = [definitions.resource_of(crd) for crd in crds]
    deployments = await stopping.deployments(api, _LABELS)
    services = await steps.listed(api, aggregated.API_SERVICES, _LABELS)
    doomed = await _webhooks_and_policies(api)

    procedure = steps.Procedure(
        [
            *(steps.removal(api, aggregated.API_SERVICES, body) for body in services),
            *stopping.stop(api, "Sluiceway", deployments, stopping.LEASES, wishes.timeout),
            backup.step(api, wishes.backup, crds, [*deployments, *services, *(body for _, body in doomed)]),
        ],
        [f"helm uninstall {wishes.release} --namespace {wishes.release_namespace}  # or: kubectl delete -f manifests/"],
        obstacles=list(_unwritable(wishes.backup)),
        question="Delete every queue and Workload, and start those jobs with no quota?",
    )
    if resources.USAGE_RECORDS in kinds and await _has_any(api, resources.USAGE_RECORDS):
        procedure.steps.append(_saving_usage(departure))
        procedure.obstacles += _unwritable(departure.usage_file)
    procedure.steps.append(_deleting_all(api, doomed))
    if resources.WORKLOADS in kinds:
        _add_release(procedure, departure, api)
    procedure.steps += [_deleting_crds(api, crds), _deleting_lease(api, wishes.release_namespace)]
    return procedure


def _add_release(procedure: steps.Procedure, departure: Departure, api: client.Client) -> None:
    def survey() -> tuple[loading.Loaded, held_jobs.Survey]:
        loaded = loading.load(departure.cluster, None, departure.config_file)
        if loaded.hidden:
            raise connection.Failure(f"you may not read {', '.join(loaded.hidden.values())}")
        return loaded, held_jobs.survey(departure.cluster, loaded)

    loaded, foreseen = survey()
    procedure.consequences += _outcome(foreseen)
    if not loaded.config_source:
        procedure.warnings.append("Sluiceway's Configuration was not found, so its defaults are assumed: see --config")
    for job in foreseen.with_gated_templates:
        problem = f"{_named(job)} is placed or elastic, so any Pod that it makes later would stay gated"
        if departure.force:
            procedure.warnings.append(problem)
        else:
            procedure.obstacles.append(f"{problem}. Let it finish, or pass --force")

    async def release() -> None:
        _, found = survey()  # the operator went on until it was stopped
        if _outcome(found) != procedure.consequences:
            for line in _outcome(found):
                typer.echo(f"    {printable.plain(line)}")
        await releasing.jobs_and_pods(api, found)

    procedure.steps.append(own_holds.letting_awaited_jobs_go(api, loaded.config))
    procedure.steps.append(steps.Step("Start the jobs that wait, and take our finalizers and gates off Pods", release))


def _outcome(found: held_jobs.Survey) -> list[str]:
    starting = sorted(_named(held.body) for held in found.held if not held.stays_because)
    staying = sorted(f"{_named(held.body)}: {held.stays_because}" for held in found.held if held.stays_because)
    lines = [f"Running jobs go on. Waiting ones start at once, with no quota: {len(starting)}"]
    lines += [f"  {name}" for name in starting[:_NAMED]]
    if len(starting) > _NAMED:
        lines.append(f"  and {len(starting) - _NAMED} more")
    lines.append(f"Others stay suspended or gated: {len(staying)}")
    return lines + [f"  {line}" for line in staying]


def _named(body: client.Object) -> str:
    return f"{body['kind']} {steps.named(body)}"


def _unwritable(path: Path) -> Iterator[str]:
    """Found before the operator is stopped."""
    if path.exists():
        yield f"{path} exists: name another file with --backup"
    elif not os.access(path.parent, os.W_OK):
        yield f"cannot write {path}: name another file with --backup"


async def _has_any(api: client.Client, resource: resources.Resource) -> bool:
    return bool((await api.request("GET", resource.path(), params={"limit": "1"}))["items"])


def _saving_usage(departure: Departure) -> steps.Step:
    async def save() -> None:
        text = departure.usage_csv()
        with backup.creating(departure.usage_file) as file:
            file.write(text)

    return steps.Step(f"Save the usage ledger, which is in that backup too, as {departure.usage_file}", save)


async def _webhooks_and_policies(api: client.Client) -> list[tuple[resources.Resource, client.Object]]:
    """Also the guards that a move from Kueue may have left, since one protects the CRDs."""
    return [
        (resource, body)
        for resource in (resources.MUTATING_WEBHOOKS, guards.BINDINGS, guards.POLICIES)
        for body in await steps.listed(api, resource)
        if body["metadata"].get("labels", {}).get("app.kubernetes.io/name") == "sluiceway"
        or body["metadata"]["name"] in ("sluiceway", guards.HOLD_JOBS, guards.KEEP_CRDS)
    ]


def _deleting_all(api: client.Client, doomed: list[tuple[resources.Resource, client.Object]]) -> steps.Step:
    async def delete() -> None:
        for resource, body in doomed:
            await api.delete(resource, "", body["metadata"]["name"])

    return steps.Step(
        "Delete the webhook configuration and the admission policies. New jobs then start at once", delete
    )


def _deleting_crds(api: client.Client, crds: list[client.Object]) -> steps.Step:
    async def delete() -> None:
        await guards.until_crds_may_go(api, crds[0]["metadata"]["name"])
        for crd in crds:
            await releasing.finalizers(api, definitions.resource_of(crd))
            await api.delete(resources.CRDS, "", crd["metadata"]["name"])

    return steps.Step(f"Delete {len(crds)} CRDs, and with them every queue, Workload and UsageRecord", delete)


def _deleting_lease(api: client.Client, namespace: str) -> steps.Step:
    return steps.Step(
        f"Delete Lease {namespace}/sluiceway", lambda: api.delete(resources.LEASES, namespace, "sluiceway")
    )
