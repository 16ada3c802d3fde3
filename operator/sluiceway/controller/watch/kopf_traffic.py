"""What Kopf does not tell its handlers, read from its requests: when it lists, and which kinds it watches."""

import asyncio
import functools
import types
from collections.abc import Callable
from typing import Any

import aiohttp
import yarl
from aiohttp.connector import Connection
from kopf._cogs.clients import api as kopf_requests

from sluiceway.api import nesting, resources
from sluiceway.controller import runtime
from sluiceway.kube import errors

# Kopf spends several times as long on an object as the census does, and keeps a record of each. So its list is pointed
# at an empty namespace: that yields just the version to watch from, and the census that follows loads the objects.
EMPTY_NAMESPACE = "kube-sluiceway-empty"

DISCOVERY_SECONDS = 2.0  # how long Kopf is given to start a watch after it has looked for new kinds


def _loads(text: str) -> Any:
    return nesting.decode(text.encode())


# One deeply nested object would end Kopf's watch of its kind each time it started, and no setting replaces the decoder.
kopf_requests.json = types.SimpleNamespace(loads=_loads)  # type: ignore[attr-defined,assignment]


class Traffic:
    """`requested` hears of each request for a watched kind, and whether it starts a list."""

    def __init__(self, running: runtime.Runtime, requested: Callable[[resources.Resource, bool], None]) -> None:
        self._runtime, self._requested = running, requested
        # Only paths are compared: a request's URL has lost a default port, and its host is in lower case.
        self._prefix = yarl.URL(running.client.credentials.server).path.rstrip("/")
        self._by_path = {resource.path(): resource for resource in running.feeds}
        self._latest: dict[resources.Resource, aiohttp.ClientResponse] = {}
        self._discovering = asyncio.Event()
        notice = self._notice

        class NoticedRequest(aiohttp.ClientRequest):
            async def send(self, conn: Connection) -> aiohttp.ClientResponse:
                remember = notice(self)
                response = await super().send(conn)
                response.json = functools.partial(response.json, loads=_loads)  # type: ignore[method-assign]
                remember(response)
                return response

        self.request_class = NoticedRequest

    async def until_a_kind_is_missed(self) -> None:
        """Kopf looks for new kinds once per CRD event, and an older answer can overwrite a newer one for good."""
        while True:
            await self._discovering.wait()
            self._discovering.clear()
            missed = {resource for resource, feed in self._runtime.feeds.items() if feed.source.optional}
            for _ in range(2):  # a watch that is only reconnecting is not missed twice
                await asyncio.sleep(DISCOVERY_SECONDS)
                missed = {
                    resource for resource in missed if not self._watched(resource) and await self._served(resource)
                }
            if missed:
                raise LookupError(f"no watch was started for {', '.join(sorted(each.plural for each in missed))}")

    def _notice(self, request: aiohttp.ClientRequest) -> Callable[[aiohttp.ClientResponse], object]:
        path, query = request.url.path.removeprefix(self._prefix), request.url.query
        resource = self._by_path.get(path)
        if resource is None:
            if path == "/apis":
                self._discovering.set()
            return lambda _: None
        starts_list = "watch" not in query and "continue" not in query
        self._requested(resource, starts_list)
        if "watch" not in query and resource.namespaced:
            path = request.url.path.removesuffix(resource.path()) + resource.path(EMPTY_NAMESPACE)
            request.url = request.url.with_path(path, keep_query=True)
        return lambda response: self._latest.update({resource: response})

    def _watched(self, resource: resources.Resource) -> bool:
        return resource in self._latest and not self._latest[resource].closed

    async def _served(self, resource: resources.Resource) -> bool:
        try:
            await self._runtime.client.request("GET", resource.path(EMPTY_NAMESPACE), params={"limit": "1"})
        except errors.ApiError:
            return False
        return True
