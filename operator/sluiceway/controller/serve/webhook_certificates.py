"""The webhook's serving certificate, without cert-manager.

Replicas share it through a Secret. Each renewal makes a new CA, whose key is thrown away at once. The API server is
told to trust the new CA beside the one before it, and only then do replicas serve the new certificate, so a call
never meets one that is not trusted.
"""

import asyncio
import base64
import contextlib
import datetime as dt
import logging
import os
from collections.abc import Sequence
from pathlib import Path

from sluiceway.api import aggregated, resources
from sluiceway.kube import certificates, errors
from sluiceway.kube.client import Client, Object

CONFIGURATION_NAME = "sluiceway"
RENEW_BEFORE = dt.timedelta(days=90)

_FIELD_MANAGER = "sluiceway"
_MARKER = ".self-managed"
_RETRY_SECONDS = 5.0

logger = logging.getLogger(__name__)

Files = dict[str, bytes]


def provided(cert_dir: Path) -> bool:
    """Whether someone else put a certificate here. Ours outlive a container's restart, and still need renewing."""
    return (cert_dir / "tls.crt").exists() and not (cert_dir / _MARKER).exists()


async def ensure(
    client: Client,
    namespace: str,
    secret_name: str,
    service_name: str,
    cert_dir: Path,
    api_services: Sequence[str] = (),
) -> None:
    """Leave a trusted tls.crt, tls.key and ca.crt in `cert_dir`. Every replica does this: use an unfenced client."""
    while True:
        with contextlib.suppress(errors.Conflict):  # another replica was quicker: go on from what it wrote
            # Read before the Secret, so that a replica with an older Secret loses the race to patch it.
            configuration = await client.get(resources.MUTATING_WEBHOOKS, "", CONFIGURATION_NAME)
            registered = await _own_api_services(client, api_services, namespace, service_name)
            files = await _shared_files(client, namespace, secret_name, service_name, cert_dir)
            if configuration and (patch := _trust(configuration, namespace, service_name, files["ca.crt"])):
                await client.patch(
                    resources.MUTATING_WEBHOOKS, "", CONFIGURATION_NAME, patch, field_manager=_FIELD_MANAGER
                )
            for each in registered:
                await _trust_in_api_service(client, each, files["ca.crt"])
            _save(files, cert_dir)
            return


async def keep_fresh(
    client: Client,
    namespace: str,
    secret_name: str,
    service_name: str,
    cert_dir: Path,
    api_services: Sequence[str] = (),
) -> None:
    """Until cancelled, call `ensure` when the Secret or whatever trusts it changes, and every few minutes."""
    changed = asyncio.Event()
    async with asyncio.TaskGroup() as watches:
        watches.create_task(_watch(client, resources.SECRETS, namespace, secret_name, changed))
        watches.create_task(_watch(client, resources.MUTATING_WEBHOOKS, "", CONFIGURATION_NAME, changed))
        for name in api_services:
            watches.create_task(_watch(client, aggregated.API_SERVICES, "", name, changed))
        while await changed.wait():
            changed.clear()
            try:
                await ensure(client, namespace, secret_name, service_name, cert_dir, api_services)
            except (errors.ApiError, OSError) as error:
                logger.warning("Could not refresh the webhook certificate", extra={"error": str(error)})
                changed.set()
                await asyncio.sleep(_RETRY_SECONDS)
            await asyncio.sleep(0.2)  # bounds a tug of war with a tool that keeps resetting the CA bundle


async def _watch(client: Client, kind: resources.Resource, namespace: str, name: str, changed: asyncio.Event) -> None:
    while True:
        try:
            async for _ in client.follow(kind, namespace, name):  # each new watch starts with a value
                changed.set()
        except errors.ApiError as error:
            logger.warning("Could not watch for certificate changes", extra={"kind": kind.kind, "error": str(error)})
            changed.set()
        await asyncio.sleep(_RETRY_SECONDS)


async def _shared_files(client: Client, namespace: str, secret_name: str, service_name: str, cert_dir: Path) -> Files:
    secret = await client.get(resources.SECRETS, namespace, secret_name)
    if secret is None:
        # Unlike a POST, an apply can be allowed for one name only.
        secret = await client.request(
            "PATCH",
            resources.SECRETS.path(namespace, secret_name),
            {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": secret_name}},
            params={"fieldManager": _FIELD_MANAGER},
            content_type="application/apply-patch+yaml",
        )
    host = f"{service_name}.{namespace}.svc"
    files = {name: base64.b64decode(text) for name, text in secret.get("data", {}).items()}
    if _usable(files, host):
        return {name: files[name] for name in ("ca.crt", "tls.crt", "tls.key")}

    ca = certificates.authority(f"sluiceway-{os.urandom(4).hex()}")
    pair = certificates.server(ca, [host])
    files = {"ca.crt": ca.cert + _previous_ca(files, cert_dir), "tls.crt": pair.cert, "tls.key": pair.key}
    patch = {
        "metadata": {"resourceVersion": secret["metadata"]["resourceVersion"]},
        "data": {name: base64.b64encode(content).decode() for name, content in files.items()},
    }
    await client.patch(resources.SECRETS, namespace, secret_name, patch, field_manager=_FIELD_MANAGER)
    logger.info("Issued a webhook certificate", extra={"expires": certificates.expiry(pair.cert).isoformat()})
    return files


def _usable(files: Files, host: str) -> bool:
    try:
        pair = certificates.Pair(files["tls.crt"], files["tls.key"])
        expires = min(certificates.expiry(pair.cert), certificates.expiry(files["ca.crt"]))
        return (
            certificates.belong_together(files["ca.crt"], pair)
            and host in certificates.dns_names(pair.cert)
            and expires - dt.datetime.now(dt.UTC) > RENEW_BEFORE
        )
    except (KeyError, ValueError, TypeError):
        return False


def _previous_ca(files: Files, cert_dir: Path) -> bytes:
    """The CA of what replicas serve now: the Secret's or, if the Secret was emptied, that of our own copy."""
    try:
        return certificates.split(files.get("ca.crt") or (cert_dir / "ca.crt").read_bytes())[0]
    except (FileNotFoundError, ValueError):
        return b""


def _trust(configuration: Object, namespace: str, service_name: str, bundle: bytes) -> list[Object]:
    """A conditional JSON patch that gives each entry for our Service this CA bundle; empty if all have it."""
    encoded = base64.b64encode(bundle).decode()
    patch = [
        {"op": "add", "path": f"/webhooks/{index}/clientConfig/caBundle", "value": encoded}
        for index, webhook in enumerate(configuration.get("webhooks", []))
        if (service := webhook["clientConfig"].get("service"))
        and (service["namespace"], service["name"]) == (namespace, service_name)
        and webhook["clientConfig"].get("caBundle") != encoded
    ]
    version = configuration["metadata"]["resourceVersion"]
    return [{"op": "replace", "path": "/metadata/resourceVersion", "value": version}, *patch] if patch else []


async def _own_api_services(client: Client, names: Sequence[str], namespace: str, service_name: str) -> list[Object]:
    """Kueue's have the same names. Without the right to read them, the webhook must still get its certificate."""
    found = []
    for name in names:
        with contextlib.suppress(errors.Refused):  # the watch on it logs that
            if body := await client.get(aggregated.API_SERVICES, "", name):
                service = body["spec"].get("service") or {}
                found += [body] if (service.get("namespace"), service.get("name")) == (namespace, service_name) else []
    return found


async def _trust_in_api_service(client: Client, body: Object, bundle: bytes) -> None:
    metadata, encoded = body["metadata"], base64.b64encode(bundle).decode()
    if body["spec"].get("caBundle") != encoded and not body["spec"].get("insecureSkipTLSVerify"):
        patch = {"metadata": {"resourceVersion": metadata["resourceVersion"]}, "spec": {"caBundle": encoded}}
        with contextlib.suppress(errors.NotFound):
            await client.patch(aggregated.API_SERVICES, "", metadata["name"], patch, field_manager=_FIELD_MANAGER)


def _save(files: Files, cert_dir: Path) -> None:
    # No await in here: the servers read these files on the same loop, so they never see half a pair.
    cert_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name, content in {_MARKER: b"", **files}.items():
        path = cert_dir / name
        if not path.exists() or path.read_bytes() != content:
            path.touch(mode=0o600)
            path.write_bytes(content)
