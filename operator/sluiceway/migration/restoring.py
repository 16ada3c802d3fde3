"""Bringing back, from a backup, the CRDs and objects that a cluster has lost. What it still has is left as it is."""

import functools
from collections.abc import Sequence
from pathlib import Path

import yaml

from sluiceway.api import crds, names, resources
from sluiceway.kube import client, errors, kueue
from sluiceway.kube.blocking import connection
from sluiceway.migration import definitions, steps, stopping

_KEPT = ("name", "namespace", "labels", "annotations", "finalizers", "ownerReferences")


async def plan(api: client.Client, wishes: steps.Wishes) -> steps.Procedure:
    saved, ours = _read(wishes.backup), definitions.served()
    saved_crds = [each for each in saved if each["kind"] == resources.CRDS.kind]
    if not saved_crds:
        raise connection.Failure(f"{wishes.backup} holds no CRD, so it is not from `takeover`, `hand-back` or `leave`")
    present = {crd["metadata"]["name"] for crd in await definitions.installed(api, own_too=True)}
    # An operator would stop each running job whose Workload is not back yet.
    running = [
        f"an operator holds the Lease {steps.named(lease)}: scale it to 0 first"
        for name in stopping.LEASES
        for lease in await kueue.held_leases(api, name)
    ]
    work = []
    for crd in saved_crds:
        name, resource = crd["metadata"]["name"], definitions.resource_of(crd)
        if name not in present:
            work.append(steps.Step(f"Create CRD {name}", functools.partial(_define, api, crd, ours.get(name), wishes)))
        header = (resource.api_version, resource.kind)
        objects = [each for each in saved if (each["apiVersion"], each["kind"]) == header]
        objects = [each for each in objects if "deletionTimestamp" not in each["metadata"]]
        if objects:
            text = f"Create whichever of {len(objects)} {resource.plural} are missing, with their status"
            work.append(steps.Step(text, functools.partial(_restore_all, api, resource, objects)))
    return steps.Procedure(work, ["Install Sluiceway, or scale it up again."], obstacles=running)


def _read(path: Path) -> list[client.Object]:
    try:
        with path.open("rb") as file:
            saved = [each for each in yaml.load_all(file, yaml.CSafeLoader) if each is not None]
    except OSError as error:
        raise connection.Failure(f"cannot read {path}: {error.strerror}") from error
    except yaml.YAMLError as error:
        raise connection.Failure(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    for number, each in enumerate(saved, 1):
        match each:
            case {
                "kind": "CustomResourceDefinition",
                "spec": {"group": names.GROUP | crds.OWN_GROUP},
                "metadata": {"name": str()},
            }:
                continue
            case {"apiVersion": str(), "kind": str(kind), "metadata": {"name": str()}} if kind != resources.CRDS.kind:
                continue
        raise connection.Failure(f"{path}: document {number} is not an object that a backup would hold")
    return saved


async def _define(api: client.Client, saved: client.Object, ours: client.Object | None, wishes: steps.Wishes) -> None:
    name = saved["metadata"]["name"]
    as_saved = {key: saved[key] for key in ("apiVersion", "kind")} | {"metadata": {"name": name}}
    await api.create(resources.CRDS, "", ours or as_saved | {"spec": saved["spec"] | {"conversion": None}})
    if ours:
        await definitions.give_to_release(api, name, wishes)

    async def not_served() -> str:
        try:
            await api.request("GET", definitions.resource_of(saved).path(), params={"limit": "1"})
        except errors.NotFound:
            return f"CRD {name} is not served"
        return ""

    await steps.wait_out(not_served, wishes.timeout)


async def _restore_all(api: client.Client, resource: resources.Resource, objects: Sequence[client.Object]) -> None:
    for body in sorted(objects, key=_arrival):
        try:
            await _restore(api, resource, body)
        except errors.NotFound as error:  # its namespace is gone
            steps.warn(f"{resource.kind} {steps.named(body)} is left out: {error}")


def _arrival(saved: client.Object) -> tuple[str, int]:
    """A Workload's place in line. Those of one second are ordered as the operator orders them."""
    metadata = saved["metadata"]
    version = str((saved.get("status") or {}).get("arrivalVersion", metadata.get("resourceVersion")))
    return str(metadata.get("creationTimestamp")), int(version) if version.isdecimal() else 0


async def _restore(api: client.Client, resource: resources.Resource, saved: client.Object) -> None:
    namespace, name = saved["metadata"].get("namespace", ""), saved["metadata"]["name"]
    metadata = {key: value for key, value in saved["metadata"].items() if key in _KEPT}
    fresh = {key: value for key, value in saved.items() if key != "status"} | {"metadata": metadata}
    now = await api.get(resource, namespace, name) or await api.create(resource, namespace, fresh)
    # Also for one that an earlier run created before it was cut short, but not for the Workload of another job.
    same_owners = now["metadata"].get("ownerReferences") == metadata.get("ownerReferences")
    if saved.get("status") and not now.get("status") and same_owners:
        status = dict(saved["status"])
        if "arrivalVersion" in status:  # the saved one may be another cluster's
            status["arrivalVersion"] = int(now["metadata"]["resourceVersion"])
        await api.patch(resource, namespace, name, {"status": status}, subresource="status")
