"""A watch on a kind that the operator can do without. Kopf's cannot be started later, and a 403 would end them all."""

import asyncio
import logging
from collections.abc import Callable

from sluiceway.controller.watch import census, sources
from sluiceway.kube import client, errors, reflector

log = logging.getLogger(__name__)

_RETRY_SECONDS = 1.0
_REFUSED_RETRY_SECONDS = 3.0


class LazyWatch:
    def __init__(self, api: client.Client, source: sources.Source, changed: Callable[[], None]) -> None:
        """`changed` is called when `listed` or `refusal` has."""
        self.feed = sources.Feed(source)
        self.listed = False
        self.refusal: int | None = None  # 403, or 404 for a kind that is not served
        self._api, self._source, self._changed = api, source, changed

    async def run(self) -> None:
        """Until cancelled."""
        resource, selectors, version = self._source.resource, {"labelSelector": self._source.label_selector}, ""
        try:
            while True:
                try:
                    version = version or await self._list(selectors)
                    async for kind, body in reflector.events(self._api, resource, selectors, version):
                        version = body["metadata"]["resourceVersion"]
                        if kind == "DELETED":
                            self.feed.forget(body["metadata"]["uid"], int(version))
                        elif kind != "BOOKMARK":
                            self.feed.observe(body)
                except errors.ApiError as error:
                    version = version if error.status == 0 else ""
                    await self._pause_after(error)
        finally:
            self.listed, self.refusal = False, None

    async def _list(self, selectors: dict[str, str]) -> str:
        unlisted, version = set(self.feed.versions), ""
        async for page, listed_at in self._api.versioned_pages(self._source.resource, "", selectors):
            version = listed_at
            async for body in census.in_turns(page):
                unlisted.discard(body["metadata"]["uid"])
                self.feed.observe(body)
        async for uid in census.in_turns(unlisted):
            self.feed.forget(uid)
        self._report(listed=True, refusal=None)
        return version

    async def _pause_after(self, error: errors.ApiError) -> None:
        refusal = await self._refusal(error)
        if refusal is None or refusal != self.refusal:
            log.info("A watch will be started again", extra={"kind": self._source.resource.kind, "error": str(error)})
        if refusal:
            self._report(listed=False, refusal=refusal)
        await asyncio.sleep(_REFUSED_RETRY_SECONDS if refusal else _RETRY_SECONDS)

    async def _refusal(self, error: errors.ApiError) -> int | None:
        """A request for a kind that does not exist is forbidden like any other. Everyone may read the list of kinds."""
        if error.status != 403:
            return 404 if error.status == 404 else None
        resource = self._source.resource
        try:
            served = await self._api.request("GET", resource.path().rpartition("/")[0])
        except errors.ApiError as other:
            return 404 if other.status == 404 else 403
        return 403 if any(each["name"] == resource.plural for each in served["resources"]) else 404

    def _report(self, *, listed: bool, refusal: int | None) -> None:
        if (listed, refusal) != (self.listed, self.refusal):
            self.listed, self.refusal = listed, refusal
            self._changed()
