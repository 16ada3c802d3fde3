"""Following objects outside Kopf, which has one selector for a kind, keeps a record of each object, and never stops.

A watch that ends, breaks or is told to wait goes on from the last version seen. Any other error calls for a new list.
"""

import asyncio
import contextlib
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Mapping
from typing import Any, NoReturn, Protocol, TypedDict

import aiohttp
import msgspec

from sluiceway.api import nesting
from sluiceway.api.resources import Resource
from sluiceway.kube import client, errors

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0
_PAGE_SIZE = 200  # some milliseconds of large Pods or Nodes, since webhooks share the event loop
_WATCH_SECONDS = 600
_SILENCE_SECONDS = 90  # the API server sends a bookmark every minute


class _Metadata(TypedDict, total=False):
    """All but `managedFields`, which can be half of the work of reading a list.

    Any other gap would make a listed object differ from the same version as a watch brings it.
    """

    namespace: str
    name: str
    generateName: str
    uid: str
    resourceVersion: str
    generation: int
    creationTimestamp: Any
    deletionTimestamp: Any
    deletionGracePeriodSeconds: Any
    labels: Any
    annotations: Any
    ownerReferences: Any
    finalizers: Any


class Lean(TypedDict, total=False):
    """What is read of a listed object, for kinds of which there are very many."""

    metadata: _Metadata
    spec: Any
    status: Any
    # A StorageClass has no spec.
    provisioner: Any
    volumeBindingMode: Any
    allowedTopologies: Any


class Store(Protocol):
    def uids(self) -> Iterable[str]: ...
    def observe(self, body: client.Object) -> None: ...
    def forget(self, uid: str, version: int = 0) -> None:
        """It is gone, or no longer matches. There is no version if a list showed that."""


class Relay:
    """A store that keeps only UIDs. `put` gets each version of each object, and None for one that is gone."""

    def __init__(self, put: Callable[[str, client.Object | None], None]) -> None:
        self._put = put
        self._uids: set[str] = set()

    def uids(self) -> Iterable[str]:
        return self._uids

    def observe(self, body: client.Object) -> None:
        self._uids.add(body["metadata"]["uid"])
        self._pass_on(body["metadata"]["uid"], body)

    def forget(self, uid: str, version: int = 0) -> None:
        self._uids.discard(uid)
        self._pass_on(uid, None)

    def _pass_on(self, uid: str, body: client.Object | None) -> None:
        try:
            self._put(uid, body)
        except Exception:
            log.exception("Could not take in an object", extra={"uid": uid})


class Informer:
    """Keeps a store equal to the objects of a kind that match the selectors."""

    def __init__(
        self,
        api: client.Client,
        resource: Resource,
        selectors: Mapping[str, str],
        store: Store,
        *,
        item: Any = Lean,
        connected: Callable[[bool], None] = lambda _: None,
    ) -> None:
        """`connected` hears each time a watch begins, and each time one breaks that needs no new list."""
        self._api = api
        self._resource = resource
        self._selectors = selectors
        self._store = store
        self._item = item
        self._connected = connected
        self._newer_than_list: set[str] | None = None

    async def run(self, listed: Callable[[], None], failed: Callable[[errors.ApiError], None]) -> None:
        """Until cancelled, or until `failed` raises."""
        while True:
            try:
                await self.list_and_watch(listed)
            except errors.ApiError as error:
                failed(error)
                await _pause(self._resource, error)

    async def list_and_watch(self, listed: Callable[[], None]) -> NoReturn:
        """Until an ApiError calls for a new list."""
        unlisted = set(self._store.uids())
        newer = self._newer_than_list = set()
        watch = None
        try:
            pages = self._api.versioned_pages(self._resource, "", self._selectors, size=_PAGE_SIZE, item=self._item)
            async for page, version in pages:
                # By the last page of a long list, its version may have expired.
                watch = watch or asyncio.create_task(self._watch(version))
                for body in page:
                    unlisted.discard(body["metadata"]["uid"])
                    if body["metadata"]["uid"] not in newer:
                        self._store.observe(body)
            for count, uid in enumerate(unlisted, 1):
                if uid not in newer:
                    self._store.forget(uid)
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
        try:
            async for deleted, body in _changes(
                self._api, self._resource, "", self._selectors, version, self._connected
            ):
                metadata = body["metadata"]
                if deleted:
                    self._store.forget(metadata["uid"], int(metadata["resourceVersion"]))
                else:
                    self._store.observe(body)
                if self._newer_than_list is not None:
                    self._newer_than_list.add(metadata["uid"])
        except errors.ApiError as error:
            return error
        raise AssertionError("a watch ends only with an error")


async def follow(
    api: client.Client, resource: Resource, namespace: str, name: str
) -> AsyncGenerator[client.Object | None, None]:
    """One object as it is now (None if absent), and then after each change. Raises ApiError."""
    selector = {"fieldSelector": f"metadata.name={name}"}
    while True:
        listed = await api.request("GET", resource.path(namespace), params=selector)
        yield listed["items"][0] if listed["items"] else None
        changes = _changes(api, resource, namespace, selector, listed["metadata"]["resourceVersion"])
        try:
            async with contextlib.aclosing(changes):
                async for deleted, body in changes:
                    yield None if deleted else body
        except errors.Refused as error:
            if error.status != 410:
                raise
            await _pause(resource, error)


async def _changes(
    api: client.Client,
    resource: Resource,
    namespace: str,
    selectors: Mapping[str, str],
    version: str,
    connected: Callable[[bool], None] = lambda _: None,
) -> AsyncGenerator[tuple[bool, client.Object], None]:
    """Each changed object after this version, and whether it was deleted. Raises ApiError when a new list is due."""
    watching = {"watch": "true", "allowWatchBookmarks": "true", "timeoutSeconds": str(_WATCH_SECONDS)}
    url = api.credentials.server + resource.path(namespace)
    timeout = aiohttp.ClientTimeout(total=None, connect=30, sock_read=_SILENCE_SECONDS)
    while True:
        query = {**selectors, **watching, "resourceVersion": version}
        try:
            async with api.credentials.session() as session, session.get(url, params=query, timeout=timeout) as reply:
                if reply.status != 200:
                    raise errors.for_status(reply.status, client.message_in(await reply.read()))
                connected(True)
                async for line in _lines(reply.content):
                    event = nesting.decode(line)
                    body = event["object"]
                    if event["type"] == "ERROR":
                        raise errors.for_status(body["code"], body["message"])
                    version = body["metadata"]["resourceVersion"]
                    if event["type"] != "BOOKMARK":
                        yield event["type"] == "DELETED", body
        except (aiohttp.ClientError, OSError, msgspec.DecodeError) as error:
            connected(False)
            await _pause(resource, error)
        except errors.Refused as error:
            if error.status != 429:
                raise
            connected(False)
            await _pause(resource, error)


async def _lines(stream: aiohttp.StreamReader) -> AsyncIterator[bytes]:
    """aiohttp limits a line to its buffer, and JSON's escapes can make an object of 1.5 MiB six times as long."""
    parts: list[bytes] = []
    async for chunk in stream.iter_any():
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield b"".join((*parts, end))
            parts.clear()
        parts.append(rest)


async def _pause(resource: Resource, error: Exception) -> None:
    log.info("A watch will be started again", extra={"kind": resource.kind, "error": str(error) or repr(error)})
    await asyncio.sleep(RETRY_SECONDS)
