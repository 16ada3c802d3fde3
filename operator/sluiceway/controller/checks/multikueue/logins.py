"""From a MultiKueueCluster to the credentials for its worker."""

import asyncio
import base64
from collections.abc import AsyncIterator, Collection
from pathlib import Path

from sluiceway.api import models, resources
from sluiceway.checks import activity
from sluiceway.checks.multikueue import kubeconfigs
from sluiceway.kube import client, credentials, errors, informer

_KEY = "kubeconfig"
_MOST_BYTES = 2**20
_REREAD_SECONDS = 5.0


def _bad(message: str) -> activity.Obstacle:
    return activity.Obstacle("BadKubeConfig", message)


async def kubeconfigs_at(
    api: client.Client, namespace: str, source: models.KubeConfig | None
) -> AsyncIterator[bytes | activity.Obstacle]:
    """For ever, and with repeats."""
    while True:
        if source is None:
            yield activity.Obstacle(
                "MultiKueueClusterProfileFeatureDisabled", "Give a kubeConfig, not a ClusterProfile"
            )
        elif source.location_type == "Path":
            yield await asyncio.to_thread(_read_file, Path(source.location))
        else:
            try:
                async for secret in informer.follow(api, resources.SECRETS, namespace, source.location):
                    yield _read_secret(secret, f"{namespace}/{source.location}")
            except errors.ApiError as error:
                if error.status == 403:  # any other failure is the manager's own, and says nothing of the worker
                    yield _bad(f"The operator may not read Secret {namespace}/{source.location}")
        await asyncio.sleep(_REREAD_SECONDS)


async def log_in(content: bytes, allowed: Collection[str]) -> credentials.Credentials | activity.Obstacle:
    try:
        return await asyncio.to_thread(lambda: credentials.of_document(kubeconfigs.vetted(content, allowed)))
    except kubeconfigs.Insecure as error:
        return activity.Obstacle("InsecureKubeConfig", f"The kubeconfig is refused: {error}")
    except (kubeconfigs.Unreadable, errors.SetupError) as error:
        return _bad(f"The kubeconfig cannot be used: {error}")


def _read_secret(secret: client.Object | None, name: str) -> bytes | activity.Obstacle:
    if secret is None:
        return _bad(f"Secret {name} does not exist")
    encoded = (secret.get("data") or {}).get(_KEY)
    return base64.b64decode(encoded) if encoded else _bad(f"Secret {name} has no key {_KEY}")


def _read_file(path: Path) -> bytes | activity.Obstacle:
    try:
        with path.open("rb") as file:
            return file.read(_MOST_BYTES)
    except OSError as error:
        return _bad(f"Cannot read {path}: {error.strerror}")
