"""The operator's HTTP listeners: the webhooks, and what they share with the probes and the metrics endpoint."""

import asyncio
import contextlib
import logging
import ssl
from collections.abc import AsyncIterator
from pathlib import Path

import kopf
import msgspec
from aiohttp import web

from sluiceway.api import nesting
from sluiceway.jobs.webhooks import coverage
from sluiceway.kube import errors

log = logging.getLogger(__name__)

REVIEW_BYTES = 8 * 2**20  # a review holds two objects of up to 3 MiB, and Kopf's own server stops at 1 MiB
CERTIFICATE_CHECK_SECONDS = 2.0


class Certificate:
    """The serving certificate. New connections get a renewed one without a restart."""

    def __init__(self, folder: Path) -> None:
        self._files = folder / "tls.crt", folder / "tls.key"
        self.context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            self._loaded = self._load()
        except OSError as error:
            raise errors.SetupError(
                f"cannot load tls.crt and tls.key from {folder} ({error.strerror or error}): "
                "put them there, or set internalCertManagement.enable."
            ) from error

    async def keep_loaded(self) -> None:
        while True:
            await asyncio.sleep(CERTIFICATE_CHECK_SECONDS)
            try:
                if self._contents() != self._loaded:
                    self._loaded = self._load()
            except OSError as error:
                log.warning("Could not load the renewed certificate", extra={"error": str(error)})

    def _contents(self) -> list[bytes]:
        return [file.read_bytes() for file in self._files]

    def _load(self) -> list[bytes]:
        contents = self._contents()
        # A half-renewed pair would spoil the live context, so it is tried on another first.
        for context in (ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), self.context):
            context.load_cert_chain(*self._files)
        return contents


@contextlib.asynccontextmanager
async def serving(app: web.Application, address: str, tls: ssl.SSLContext | None = None) -> AsyncIterator[None]:
    """An address is HOST:PORT or :PORT. "0" serves nothing."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1.0)
    await runner.setup()
    try:
        if address != "0":
            host, _, port = address.rpartition(":")
            try:
                await web.TCPSite(runner, host.strip("[]") or None, int(port), ssl_context=tls).start()
            except (OSError, ValueError, OverflowError) as error:
                raise errors.SetupError(f"cannot listen on {address} ({error}): choose another HOST:PORT.") from error
        yield
    finally:
        await runner.cleanup()


class Webhooks:
    """Hands reviews to Kopf's handlers. The listener outlives any one run of Kopf."""

    def __init__(self, covered: coverage.Coverage) -> None:
        self._covered = covered
        self.review: kopf.WebhookFn | None = None
        self.app = web.Application(client_max_size=REVIEW_BYTES)
        self.app.router.add_post("/{id:.*}", self._serve)

    async def __call__(self, fn: kopf.WebhookFn) -> AsyncIterator[kopf.WebhookClientConfig]:
        self.review = fn
        yield {}
        await asyncio.Event().wait()

    async def _serve(self, request: web.Request) -> web.Response:
        if self.review is None:
            raise web.HTTPServiceUnavailable
        try:
            review = nesting.decode(await request.read())
            if not self._covered.includes(request.path, review["request"]):
                return _no_verdict()
            reply = await self.review(review, webhook=request.match_info["id"])
        except Exception as error:
            # An HTTP error, unlike a denial, leaves the outcome to the webhook's failurePolicy.
            log.warning("Could not review a request", extra={"path": request.path, "error": repr(error)})
            raise web.HTTPBadRequest from error
        return web.Response(body=msgspec.json.encode(reply), content_type="application/json")


def _no_verdict() -> web.Response:
    """The connection is closed, so that the next attempt can reach another replica."""
    message = "this replica of Sluiceway is not yet configured for such a request: try again once the rollout has ended"
    status = {"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 503, "message": message}
    response = web.json_response(status, status=503)
    response.force_close()
    return response
