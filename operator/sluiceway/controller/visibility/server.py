"""The listener of the aggregated API.

It has a port of its own. The webhook's must not ask for a client certificate, since an API server can be set up to
show webhooks one from any CA, and Python ends a handshake whose certificate it cannot verify.
"""

import asyncio
import contextlib
import logging
import ssl
from pathlib import Path

from aiohttp import typedefs, web

from sluiceway.controller import runtime
from sluiceway.controller.serve import listeners
from sluiceway.controller.visibility import callers, discovery, front_proxy, replies
from sluiceway.kube import client, errors, informer

log = logging.getLogger(__name__)

BODY_BYTES = 3 * 2**20
_RETRY_SECONDS = (1, 2, 5, 30)


class Server:
    def __init__(
        self, running: runtime.Runtime, unfenced: client.Client, address: str, routes: list[web.RouteDef]
    ) -> None:
        self._runtime = running
        self._api = unfenced
        self._address = address
        self._routes = routes
        self._proxy = front_proxy.FrontProxy()
        self._proxy_read = asyncio.Event()

    async def run(self) -> None:
        """Until cancelled. Raises SetupError if it cannot listen."""
        helpers = [asyncio.create_task(self._follow_proxy()), asyncio.create_task(self._listen())]
        try:
            for ended in (await asyncio.wait(helpers, return_when=asyncio.FIRST_COMPLETED))[0]:
                ended.result()
        finally:
            for helper in helpers:
                helper.cancel()
            await asyncio.wait(helpers)

    async def _listen(self) -> None:
        """A TLS context cannot forget a CA, so another front proxy gets another listener, and old connections end."""
        while await self._proxy_read.wait():
            self._proxy_read.clear()
            certificate = listeners.Certificate(Path(self._runtime.config.webhook.cert_dir))
            self._proxy.ask_for_certificate(certificate.context)
            app = web.Application(client_max_size=BODY_BYTES, middlewares=[self._refusing])
            app[callers.PROXY] = self._proxy
            app.add_routes([*discovery.routes(), *self._routes])
            renewals = asyncio.create_task(certificate.keep_loaded())
            try:
                async with listeners.serving(app, self._address, certificate.context):
                    await self._proxy_read.wait()
            finally:
                renewals.cancel()

    async def _follow_proxy(self) -> None:
        failures, first = 0, True
        while True:
            try:
                where = front_proxy.CONFIG_MAPS, front_proxy.NAMESPACE, front_proxy.NAME
                async with contextlib.aclosing(informer.follow(self._api, *where)) as versions:
                    async for config_map in versions:
                        failures, found = 0, front_proxy.read(config_map)
                        if first or found != self._proxy:
                            self._proxy, first = found, False
                            self._proxy_read.set()
            except (errors.ApiError, ValueError, ssl.SSLError) as error:
                remedy = "Bind the Role extension-apiserver-authentication-reader in kube-system to the operator."
                log.warning("Could not read the front proxy's CA", extra={"error": str(error), "remedy": remedy})
                if first:  # discovery is answered even so
                    self._proxy_read.set()
                first, failures = False, min(failures + 1, len(_RETRY_SECONDS) - 1)
            await asyncio.sleep(_RETRY_SECONDS[failures])

    @web.middleware
    async def _refusing(self, request: web.Request, handler: typedefs.Handler) -> web.StreamResponse:
        try:
            with replies.refusing():
                if "name" in request.match_info or "namespace" in request.match_info:
                    replies.check_synced(self._runtime)
                return await handler(request)
        except replies.Refusal as refusal:
            return refusal.response()
        except web.HTTPException as error:
            return replies.Refusal(error.status, error.reason).response()
