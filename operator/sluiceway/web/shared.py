"""The page as the chart deploys it: one ServiceAccount reads the cluster, and each viewer sees their part of that."""

import asyncio
import signal
from pathlib import Path

from aiohttp import web

from sluiceway.controller.serve import listeners
from sluiceway.kube import client, credentials, reviews
from sluiceway.web import server, sign_in, snapshots

_REVIEW_SECONDS = 4  # the browser gives up after five


async def serve(
    kept: snapshots.Snapshots,
    login: credentials.Credentials,
    address: str,
    cert_dir: Path | None,
    proxy: sign_in.Proxy | None,
) -> None:
    """Until SIGTERM or SIGINT. Raises SetupError."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    certificate = listeners.Certificate(cert_dir) if cert_dir else None
    async with client.Client(login, timeout=_REVIEW_SECONDS) as api:
        app = server.application(kept, sign_in.SignIn(reviews.Reviewer(api), lambda: kept.latest.namespaces, proxy))
        app.router.add_get("/healthz", _alive)
        async with listeners.serving(app, address, certificate.context if certificate else None):
            renewal = asyncio.create_task(certificate.keep_loaded()) if certificate else None
            await stop.wait()
            if renewal:
                renewal.cancel()


async def _alive(_: web.Request) -> web.Response:
    """Also without contact to the cluster: the page then says so, which is more than no page does."""
    return web.Response(text="ok")
