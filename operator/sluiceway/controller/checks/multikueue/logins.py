"""From a MultiKueueCluster to the credentials for its worker."""

import asyncio
import base64
from collections.abc import AsyncGenerator, AsyncIterator, Collection
from pathlib import Path

from sluiceway.api import config, models, resources
from sluiceway.checks import activity
from sluiceway.checks.multikueue import cluster_profiles, kubeconfigs
from sluiceway.kube import client, credentials, errors, informer

_KEY = "kubeconfig"
_FOLDER = Path("/etc/multikueue/kubeconfigs")
_MOST_BYTES = 2**20
_REREAD_SECONDS = 5.0


def _bad(message: str) -> activity.Obstacle:
    return activity.Obstacle("BadKubeConfig", message)


async def kubeconfigs_at(
    api: client.Client, settings: config.Configuration, source: models.ClusterSource
) -> AsyncGenerator[bytes | activity.Obstacle, None]:
    """For ever, and with repeats."""
    given = source.kube_config
    while True:
        if given is None:
            name = source.cluster_profile_ref.name if source.cluster_profile_ref else ""
            async for found in _of_profile(api, settings, name):
                yield found
        elif given.location_type == "Path":
            yield await asyncio.to_thread(read_file, Path(given.location), settings)
        else:
            async for found in _of_secret(api, settings.namespace, given.location):
                yield found
        await asyncio.sleep(_REREAD_SECONDS)


async def log_in(
    content: bytes, allowed: Collection[str], source: models.ClusterSource
) -> credentials.Credentials | activity.Obstacle:
    if source.kube_config is None:
        allowed = (*allowed, "ExecPlugins")  # the program is the Configuration's
    try:
        return await asyncio.to_thread(lambda: credentials.of_document(kubeconfigs.vetted(content, allowed)))
    except (kubeconfigs.Insecure, kubeconfigs.Unreadable, errors.SetupError) as error:
        if source.kube_config is None:
            return activity.Obstacle(cluster_profiles.BAD, f"The ClusterProfile cannot be used: {error}")
        if isinstance(error, kubeconfigs.Insecure):
            return activity.Obstacle("InsecureKubeConfig", f"The kubeconfig is refused: {error}")
        return _bad(f"The kubeconfig cannot be used: {error}")


async def _of_secret(api: client.Client, namespace: str, name: str) -> AsyncIterator[bytes | activity.Obstacle]:
    try:
        async for secret in informer.follow(api, resources.SECRETS, namespace, name):
            yield _read_secret(secret, f"{namespace}/{name}")
    except errors.ApiError as error:
        if error.status == 403:  # any other failure is the manager's own, and says nothing of the worker
            yield _bad(f"The operator may not read Secret {namespace}/{name}")


async def _of_profile(
    api: client.Client, settings: config.Configuration, name: str
) -> AsyncIterator[bytes | activity.Obstacle]:
    def bad(why: str) -> activity.Obstacle:
        return activity.Obstacle(cluster_profiles.BAD, f"ClusterProfile {settings.namespace}/{name} {why}")

    providers = settings.multi_kueue.cluster_profile.providers
    no_provider = bad("offers no provider that multiKueue.clusterProfile.accessProviders names")
    if not providers:
        yield no_provider
        return
    try:
        async for profile in informer.follow(api, cluster_profiles.RESOURCE, settings.namespace, name):
            yield (cluster_profiles.kubeconfig(profile, providers) or no_provider) if profile else bad("does not exist")
    except errors.ApiError as error:
        if error.status in (403, 404):
            yield bad("cannot be read: its CRD is missing, or the operator may not list and watch it")


def _read_secret(secret: client.Object | None, name: str) -> bytes | activity.Obstacle:
    if secret is None:
        return _bad(f"Secret {name} does not exist")
    encoded = (secret.get("data") or {}).get(_KEY)
    return base64.b64decode(encoded) if encoded else _bad(f"Secret {name} has no key {_KEY}")


def read_file(path: Path, settings: config.Configuration) -> bytes | activity.Obstacle:
    if settings.allows("MultiKueueKubeConfigPathValidation") and not path.resolve().is_relative_to(_FOLDER.resolve()):
        return _bad(f"{path} is not under {_FOLDER}")
    try:
        with path.open("rb") as file:
            return file.read(_MOST_BYTES)
    except OSError as error:
        return _bad(f"Cannot read {path}: {error.strerror}")
