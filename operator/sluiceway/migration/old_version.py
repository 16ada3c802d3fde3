"""Ridding the cluster of v1beta1, which Kueue's CRDs lack from v0.20.

The API server refuses a CRD without a version that was once stored, and can fail a server-side apply to an object
whose managedFields name a version that is gone.
"""

import asyncio
import contextlib

from sluiceway.api import resources
from sluiceway.kube import client, errors
from sluiceway.migration import definitions

WRITES_AT_ONCE = 16


def was_stored(crd: client.Object) -> bool:
    return bool(crd["status"]["storedVersions"] != [definitions.resource_of(crd).version])


async def store_anew(api: client.Client, crd: client.Object) -> None:
    """An empty patch changes nothing, but has the object stored in the present version."""
    resource = definitions.resource_of(crd)

    async def touch(metadata: client.Object) -> None:
        with contextlib.suppress(errors.NotFound):
            await api.patch(resource, metadata.get("namespace", ""), metadata["name"], {})

    every = [item["metadata"] async for page in api.pages(resource, metadata_only=True) for item in page]
    for start in range(0, len(every), WRITES_AT_ONCE):
        await asyncio.gather(*map(touch, every[start : start + WRITES_AT_ONCE]))
    status = {"status": {"storedVersions": [resource.version]}}
    await api.patch(resources.CRDS, "", crd["metadata"]["name"], status, subresource="status")


def owners_in(api_version: str, managed_fields: list[client.Object]) -> list[client.Object] | None:
    """The new managedFields, or None if they name no other version."""
    if all(entry["apiVersion"] == api_version for entry in managed_fields):
        return None
    return [entry | {"apiVersion": api_version} for entry in managed_fields]
