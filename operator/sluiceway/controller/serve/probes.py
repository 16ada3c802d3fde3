"""/readyz and /healthz, and the log line of an operator that is still waiting for something."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Iterator

from aiohttp import web

from sluiceway.controller import runtime
from sluiceway.controller.serve import listeners
from sluiceway.controller.watch import synchroniser
from sluiceway.kube import errors

log = logging.getLogger(__name__)

LOOK_SECONDS = 5.0
REPORT_SECONDS = 30.0
STUCK_SECONDS = 300.0


class Probes:
    """A replica is ready from the end of its first census, since its webhooks need no later one.

    It is unhealthy only if it waits on and on while the API server answers. A restart would not end an outage or grant
    a permission, and it would take the webhooks away.
    """

    def __init__(
        self, running: runtime.Runtime, census: synchroniser.Synchroniser, webhooks: listeners.Webhooks
    ) -> None:
        self._runtime, self._census, self._webhooks = running, census, webhooks
        self._step = ""
        self._error = ""
        self._stuck = False

    def app(self) -> web.Application:
        app, settings = web.Application(), self._runtime.config.health
        app.router.add_get("/" + settings.liveness_endpoint_name.lstrip("/"), self._alive)
        app.router.add_get("/" + settings.readiness_endpoint_name.lstrip("/"), self._ready)
        return app

    @contextlib.contextmanager
    def waiting_for(self, step: str) -> Iterator[None]:
        """A step of the start, before the watches."""
        self._step = step
        yield
        self._step = ""

    async def run(self) -> None:
        began = reported = explained = time.monotonic()
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            self._error = await self._refusal() if self._awaited() else ""
            now, awaited = time.monotonic(), self._awaited()
            if not awaited or self._error:
                explained = now
            self._stuck = now - explained >= STUCK_SECONDS
            if not (why := self._why_waiting() or "; ".join(self._runtime.obstacles.values())):
                began = reported = now
            elif now - reported >= REPORT_SECONDS:
                reported = now
                log.warning("Still not able to admit", extra={"why": why, "seconds": round(now - began)})

    def _why_waiting(self) -> str:
        awaited = self._awaited()
        return awaited and f"waiting for {awaited}" + (f" ({self._error})" if self._error else "")

    def _awaited(self) -> str:
        step, kinds = self._census.awaited()
        if self._step or not step:
            return self._step or ("" if self._webhooks.review else "the webhook's handlers")
        return f"{step} {', '.join(sorted(each.plural for each in kinds)) or 'every kind'}"

    async def _refusal(self) -> str:
        """Why the API server does not give the kinds that are awaited; empty if it does."""
        for resource in sorted(self._census.awaited()[1], key=lambda each: each.plural):
            try:
                async with asyncio.timeout(LOOK_SECONDS):
                    await self._runtime.client.probe(resource)
            except (errors.ApiError, TimeoutError) as error:
                return f"cannot list {resource.plural}: {str(error) or 'no answer'}"
        return ""

    async def _alive(self, _: web.Request) -> web.Response:
        awaited = self._awaited() if self._stuck else ""
        return _verdict(awaited and f"stuck waiting for {awaited}, though the API server answers")

    async def _ready(self, _: web.Request) -> web.Response:
        if "stopping" in self._runtime.obstacles:
            return _verdict("stopping")
        if self._runtime.synced_once and self._webhooks.review:
            return _verdict("")
        return _verdict(self._why_waiting())


def _verdict(problem: str) -> web.Response:
    return web.Response(text=f"{problem or 'ok'}\n", status=503 if problem else 200)
