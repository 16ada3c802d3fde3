"""The webhook's serving certificate, without cert-manager.

The API server is told to trust a new CA beside the one before it, and only then do replicas serve the new certificate,
so a call never meets one that is not trusted.
"""

import base64
import contextlib
from collections.abc import Sequence
from pathlib import Path

from sluiceway.api import aggregated, resources
from sluiceway.controller.serve import shared_certificate
from sluiceway.kube import errors
from sluiceway.kube.client import Client, Object

CONFIGURATION_NAME = "sluiceway"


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
            files = await shared_certificate.current(client, namespace, secret_name, service_name, cert_dir)
            if configuration and (patch := _trust(configuration, namespace, service_name, files["ca.crt"])):
                await client.patch(
                    resources.MUTATING_WEBHOOKS,
                    "",
                    CONFIGURATION_NAME,
                    patch,
                    field_manager=shared_certificate.FIELD_MANAGER,
                )
            for each in registered:
                await _trust_in_api_service(client, each, files["ca.crt"])
            shared_certificate.save(files, cert_dir)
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
    watched = [(resources.SECRETS, namespace, secret_name), (resources.MUTATING_WEBHOOKS, "", CONFIGURATION_NAME)]
    watched += [(aggregated.API_SERVICES, "", name) for name in api_services]
    await shared_certificate.keep_fresh(
        client, watched, lambda: ensure(client, namespace, secret_name, service_name, cert_dir, api_services)
    )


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
            await client.patch(
                aggregated.API_SERVICES, "", metadata["name"], patch, field_manager=shared_certificate.FIELD_MANAGER
            )
