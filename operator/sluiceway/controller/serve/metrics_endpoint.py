"""Serving /metrics."""

import asyncio
import contextlib
import ssl
import time
import zlib

from aiohttp import web

from sluiceway.controller import runtime
from sluiceway.controller.serve import listeners, metrics_auth
from sluiceway.kube import client, clock
from sluiceway.metrics import collector, exposition, health, snapshots

SLICE_SECONDS = 0.004  # how long a scrape writes before admissions and webhooks get a turn
LAG_SAMPLE_SECONDS = 0.25


class Endpoint:
    def __init__(self, running: runtime.Runtime, unfenced: client.Client) -> None:
        self._runtime = running
        self._authoriser = metrics_auth.Authoriser(unfenced) if running.config.sluiceway.metrics.secure else None
        self._collector = collector.Collector(running.manager, running.stats.ledger)
        running.on_leading(self._collector.begin_term)

    def serving(self, tls: ssl.SSLContext) -> contextlib.AbstractAsyncContextManager[None]:
        app = web.Application()
        app.router.add_get("/metrics", self._scrape, allow_head=False)
        return listeners.serving(app, self._runtime.config.metrics.bind_address, tls if self._authoriser else None)

    async def measure_lag(self) -> None:
        while True:
            due = time.monotonic() + LAG_SAMPLE_SECONDS
            await asyncio.sleep(LAG_SAMPLE_SECONDS)
            self._runtime.stats.ledger.observe(health.LOOP_LAG, (), time.monotonic() - due)

    async def _scrape(self, request: web.Request) -> web.StreamResponse:
        if self._authoriser and (status := await self._authoriser.allows(request.headers.get("Authorization"))) != 200:
            return web.Response(status=status)
        response = web.StreamResponse(headers={"Content-Type": exposition.CONTENT_TYPE})
        # aiohttp's own compression has no level, and takes three times as long as the quickest to save a sixth more.
        gzip = zlib.compressobj(1, wbits=31) if "gzip" in request.headers.get("Accept-Encoding", "") else None
        if gzip:
            response.headers["Content-Encoding"] = "gzip"
        pack = gzip.compress if gzip else bytes
        with contextlib.suppress(ConnectionError):
            await response.prepare(request)
            written, until = [], time.monotonic() + SLICE_SECONDS
            for piece in self._collector.scrape(self._health()):
                written.append(piece)
                if time.monotonic() > until:
                    await response.write(pack("".join(written).encode()))
                    await asyncio.sleep(0)
                    written, until = [], time.monotonic() + SLICE_SECONDS
            await response.write_eof(pack("".join(written).encode()) + (gzip.flush() if gzip else b""))
        return response

    def _health(self) -> snapshots.Health:
        running, world = self._runtime, self._runtime.manager
        backlog = {"workloads": len(world.due_writes) + running.writes_to_resend, "reasons": len(world.due_reasons)}
        backlog |= {queue.name: len(queue) for queue in running.work_queues}
        return snapshots.Health(
            elected=running.elected,
            synced=not running.unsynced,
            synced_once=running.synced_once,
            acting=running.acting,
            backlog=backlog if running.elected else dict.fromkeys(backlog, 0),
            in_flight=len(running.dispatcher.tasks),
            dropped_events=running.events.dropped,
            clock_skew=clock.OF_THIS_PROCESS.skew,
            requests=dict.fromkeys(("GET", "POST", "PATCH", "DELETE"), 0) | running.client.requests,
            errors=dict(running.client.errors),
            workers=running.workers(),
            history=running.history(),
        )
