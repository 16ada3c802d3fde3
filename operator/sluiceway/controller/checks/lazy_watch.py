"""A watch on a kind that the operator can do without. Kopf's cannot be started later, and a 403 would end them all."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

from sluiceway.controller.watch import sources
from sluiceway.kube import client, errors, informer

log = logging.getLogger(__name__)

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
        selectors = {"labelSelector": self._source.label_selector}
        following = informer.Informer(self._api, self._source.resource, selectors, self.feed, item=Any)
        try:
            while True:
                try:
                    await following.list_and_watch(lambda: self._report(listed=True, refusal=None))
                except errors.ApiError as error:
                    await self._pause_after(error)
        finally:
            self.listed = False
            self.refusal = None

    async def _pause_after(self, error: errors.ApiError) -> None:
        refusal = await self._refusal(error)
        if refusal is None or refusal != self.refusal:
            log.info("A watch will be started again", extra={"kind": self._source.resource.kind, "error": str(error)})
        if refusal:
            self._report(listed=False, refusal=refusal)
        await asyncio.sleep(_REFUSED_RETRY_SECONDS if refusal else informer.RETRY_SECONDS)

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
