"""The Kopf handler that keeps a runtime while its TrainJobs run, since without it they cannot be suspended."""

from typing import Any

import kopf

from sluiceway.controller.jobs import store
from sluiceway.jobs import objects, settings
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.webhooks import registration


def register(chosen: settings.Settings, known: store.Store, registry: kopf.OperatorRegistry) -> None:
    readers = {resource: reader for reader in chosen.kinds.values() for resource in reader.refers_to}

    async def deleted(**request: Any) -> None:
        (resource,) = (one for one in readers if one.plural == request["resource"].plural)
        reader = readers[resource]
        metadata = request["old"]["metadata"]
        doomed = kind.Reference(resource, metadata.get("namespace", ""), metadata["name"])
        for (namespace, uid), child in reader.made.items():
            if objects.get(child, ("spec", "suspend")) or doomed.namespace not in ("", namespace):
                continue
            job = known.get(uid)
            if job and reader.reference(job) == doomed and not (reader.outcome(job) or objects.deleting(job)):
                why = f"a queued {job['kind']} runs from this {resource.kind}, and could not be stopped without it"
                raise kopf.AdmissionError(f"{why}: delete it once those jobs have ended", code=409)

    for resource in readers:
        address = resource.group, resource.version, resource.plural
        name = registration.RUNTIME_PATH.lstrip("/")
        kopf.on.mutate(*address, id=name, operations=["DELETE"], registry=registry)(deleted)
