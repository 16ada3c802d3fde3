"""A serving certificate without cert-manager, which replicas share through a Secret.

Each renewal makes a new CA, whose key is thrown away at once. `ca.crt` holds the new CA and the one before it.
"""

import asyncio
import base64
import contextlib
import datetime as dt
import logging
import os
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path

from sluiceway.api import resources
from sluiceway.kube import certificates, clock, errors, informer
from sluiceway.kube.client import Client

RENEW_BEFORE = dt.timedelta(days=90)
FIELD_MANAGER = "sluiceway"

_MARKER = ".self-managed"
_RETRY_SECONDS = 5.0
_CHECK_SECONDS = 300.0

logger = logging.getLogger(__name__)

Files = dict[str, bytes]
Watched = tuple[resources.Resource, str, str]  # with a namespace and a name


def provided(cert_dir: Path) -> bool:
    """Whether someone else put a certificate here. Ours outlive a container's restart, and still need renewing."""
    return (cert_dir / "tls.crt").exists() and not (cert_dir / _MARKER).exists()


async def keep_fresh(client: Client, watched: Iterable[Watched], refresh: Callable[[], Awaitable[None]]) -> None:
    """Until cancelled, call `refresh` when one of these objects changes, and every few minutes."""
    changed = asyncio.Event()
    async with asyncio.TaskGroup() as watches:
        for kind, namespace, name in watched:
            watches.create_task(_watch(client, kind, namespace, name, changed))
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), _CHECK_SECONDS)
            changed.clear()
            try:
                await refresh()
            except (errors.ApiError, OSError) as error:
                logger.warning("Could not refresh the certificate", extra={"error": str(error)})
                changed.set()
                await asyncio.sleep(_RETRY_SECONDS)
            await asyncio.sleep(0.2)  # bounds a tug of war with a tool that keeps resetting the CA bundle


async def _watch(client: Client, kind: resources.Resource, namespace: str, name: str, changed: asyncio.Event) -> None:
    while True:
        try:
            async for _ in informer.follow(client, kind, namespace, name):
                changed.set()
        except errors.ApiError as error:
            logger.warning("Could not watch for certificate changes", extra={"kind": kind.kind, "error": str(error)})
            changed.set()
        await asyncio.sleep(_RETRY_SECONDS)


async def current(client: Client, namespace: str, secret_name: str, service_name: str, cert_dir: Path) -> Files:
    """The Secret's files, renewed if they are due. Raises Conflict if another replica was quicker."""
    secret = await client.get(resources.SECRETS, namespace, secret_name)
    if secret is None:
        # Unlike a POST, an apply can be allowed for one name only.
        secret = await client.request(
            "PATCH",
            resources.SECRETS.path(namespace, secret_name),
            {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": secret_name}},
            params={"fieldManager": FIELD_MANAGER},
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
    await client.patch(resources.SECRETS, namespace, secret_name, patch, field_manager=FIELD_MANAGER)
    logger.info("Issued a certificate", extra={"expires": certificates.expiry(pair.cert).isoformat()})
    return files


def _usable(files: Files, host: str) -> bool:
    try:
        pair = certificates.Pair(files["tls.crt"], files["tls.key"])
        expires = min(certificates.expiry(pair.cert), certificates.expiry(files["ca.crt"]))
        return (
            certificates.belong_together(files["ca.crt"], pair)
            and host in certificates.dns_names(pair.cert)
            and expires - dt.datetime.fromtimestamp(clock.now(), dt.UTC) > RENEW_BEFORE
        )
    except (KeyError, ValueError, TypeError):
        return False


def _previous_ca(files: Files, cert_dir: Path) -> bytes:
    """The CA of what replicas serve now: the Secret's or, if the Secret was emptied, that of our own copy."""
    try:
        return certificates.split(files.get("ca.crt") or (cert_dir / "ca.crt").read_bytes())[0]
    except (FileNotFoundError, ValueError):
        return b""


def save(files: Files, cert_dir: Path) -> None:
    # No await in here: the servers read these files on the same loop, so they never see half a pair.
    cert_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name, content in {_MARKER: b"", **files}.items():
        path = cert_dir / name
        if not path.exists() or path.read_bytes() != content:
            path.touch(mode=0o600)
            path.write_bytes(content)
