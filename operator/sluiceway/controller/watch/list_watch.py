"""Following a kind outside Kopf, which has one selector for a kind, keeps a record of each object, and never stops."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from typing import Any, TypedDict

from sluiceway.api import resources
from sluiceway.kube import client, errors, reflector

log = logging.getLogger(__name__)

_RETRY_SECONDS = 1.0
_PAGE_SIZE = 200  # some milliseconds of large Pods or Nodes, since webhooks share the event loop


class _Metadata(TypedDict, total=False):
    """Without `managedFields`, which can be half of the work of reading a list."""

    namespace: str
    name: str
    uid: str
    resourceVersion: str
    creationTimestamp: Any
    deletionTimestamp: Any
    deletionGracePeriodSeconds: Any
    labels: Any
    annotations: Any
    ownerReferences: Any


class _Item(TypedDict, total=False):
    metadata: _Metadata
    spec: Any
    status: Any
    # A StorageClass has no spec.
    provisioner: Any
    volumeBindingMode: Any
    allowedTopologies: Any


class ListWatch:
    """`put` gets each version of each object, and None for one that is gone or no longer matches."""

    def __init__(
        self,
        api: client.Client,
        resource: resources.Resource,
        selectors: Mapping[str, str],
        put: Callable[[str, client.Object | None], None],
    ) -> None:
        self._api, self._resource, self._selectors, self._put = api, resource, selectors, put
        self._known: set[str] = set()
        self._newer_than_list: set[str] | None = None

    async def run(self, listed: Callable[[], None], failed: Callable[[errors.ApiError], None]) -> None:
        """Until cancelled, or until `failed` raises."""
        while True:
            try:
                await self._list_and_watch(listed)
            except errors.ApiError as error:
                failed(error)
                await self._pause(error)

    async def _list_and_watch(self, listed: Callable[[], None]) -> None:
        """The watch begins with the first page: by the last page of a long list, its version may have expired."""
        unlisted, watch = set(self._known), None
        newer = self._newer_than_list = set()
        try:
            pages = self._api.versioned_pages(self._resource, "", self._selectors, size=_PAGE_SIZE, item=_Item)
            async for page, version in pages:
                watch = watch or asyncio.create_task(self._watch(version))
                for body in page:
                    unlisted.discard(uid := body["metadata"]["uid"])
                    if uid not in newer:
                        self._take(uid, body)
            for count, uid in enumerate(unlisted, 1):
                if uid not in newer:
                    self._take(uid, None)
                if count % _PAGE_SIZE == 0:
                    await asyncio.sleep(0)
            self._newer_than_list = None
            assert watch
            if not watch.done():
                listed()
            raise await watch
        finally:
            if watch:
                watch.cancel()

    async def _watch(self, version: str) -> errors.ApiError:
        """Ends only with an error that calls for a new list."""
        while True:
            try:
                async for kind, body in reflector.events(self._api, self._resource, self._selectors, version):
                    version = body["metadata"]["resourceVersion"]
                    if kind != "BOOKMARK":
                        self._take(body["metadata"]["uid"], None if kind == "DELETED" else body)
                        if self._newer_than_list is not None:
                            self._newer_than_list.add(body["metadata"]["uid"])
            except errors.ApiError as error:
                if error.status not in (0, 429):
                    return error
                await self._pause(error)

    def _take(self, uid: str, body: client.Object | None) -> None:
        (self._known.discard if body is None else self._known.add)(uid)
        try:
            self._put(uid, body)
        except Exception:
            log.exception("Could not take in an object", extra={"kind": self._resource.kind, "uid": uid})

    async def _pause(self, error: errors.ApiError) -> None:
        log.info("A watch will be started again", extra={"kind": self._resource.kind, "error": str(error)})
        await asyncio.sleep(_RETRY_SECONDS)
