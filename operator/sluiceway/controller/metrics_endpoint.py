"""Serving /metrics."""

import asyncio
import contextlib
import ssl
import time

from aiohttp import web

from sluiceway.controller import listeners, metrics_auth, runtime
from sluiceway.kube import client
from sluiceway.metrics import collector, exposition, snapshots

SLICE_SECONDS = 0.004  # how long a scrape writes before admissions and webhooks get a turn


class Endpoint:
    def __init__(self, running: runtime.Runtime, unfenced: client.Client) -> None:
        self._runtime = running
        self._authoriser = metrics_auth.Authoriser(unfenced) if running.config.sluiceway.metrics.secure else None
        self._collector = collector.Collector(running.manager, running.stats.ledger)

    def serving(self, tls: ssl.SSLContext) -> contextlib.AbstractAsyncContextManager[None]:
        app = web.Application()
        app.router.add_get("/metrics", self._scrape, allow_head=False)
        return listeners.serving(app, self._runtime.config.metrics.bind_address, tls if self._authoriser else None)

    async def _scrape(self, request: web.Request) -> web.StreamResponse:
        if self._authoriser and (status := await self._authoriser.allows(request.headers.get("Authorization"))) != 200:
            return web.Response(status=status)
        response = web.StreamResponse(headers={"Content-Type": exposition.CONTENT_TYPE})
        with contextlib.suppress(ConnectionError):
            await response.prepare(request)
            written, until = [], time.monotonic() + SLICE_SECONDS
            for piece in self._collector.scrape(snapshots.Health()):
                written.append(piece)
                if time.monotonic() > until:
                    await response.write("".join(written).encode())
                    await asyncio.sleep(0)
                    written, until = [], time.monotonic() + SLICE_SECONDS
            await response.write_eof("".join(written).encode())
        return response
