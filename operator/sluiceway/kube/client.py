"""Requests to the API server. Nothing is retried here except a 429, which says that the request did not happen."""

import asyncio
import collections
import email.utils
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any, Self, cast

import aiohttp
import msgspec

from sluiceway.api import nesting
from sluiceway.api.resources import Resource
from sluiceway.kube import errors, throttle
from sluiceway.kube.credentials import Credentials

# Kueue's own name for its writes, so that either operator can clear the status fields that the other set.
FIELD_MANAGER = "kueue-admission"
PAGE_SIZE = 500

_JSON = "application/json"
_METADATA = f"{_JSON};as=PartialObjectMetadata;g=meta.k8s.io;v=v1,{_JSON}"
_METADATA_LIST = f"{_JSON};as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,{_JSON}"
_LONGEST_PAUSE_SECONDS = 60
_NO_ITEMS = msgspec.Raw(b"null")  # Kubernetes 1.30 leaves them out of an empty list of admission policies
_LOST = (aiohttp.ClientError, OSError)  # TimeoutError is an OSError

Object = dict[str, Any]


class _Page(msgspec.Struct):
    metadata: Object
    kind: str = ""
    items: msgspec.Raw = _NO_ITEMS

    def __post_init__(self) -> None:
        """Another kind of reply must not pass for an empty list, which would give away all the quota."""
        if self.items is _NO_ITEMS and not self.kind.endswith("List"):
            raise ValueError("it is not a list")


class Client:
    """One pool of connections with one rate limit. Close it, or use it with `async with`."""

    def __init__(
        self, credentials: Credentials, qps: float | None = None, burst: int = 100, *, timeout: float = 30.0
    ) -> None:
        self.credentials = credentials
        self.fence: Callable[[], bool] = lambda: True
        """Asked at the last moment before each write. On False the write raises Fenced and is not sent."""
        self.requests: collections.Counter[str] = collections.Counter()
        """By method."""
        self.errors: collections.Counter[tuple[str, str]] = collections.Counter()
        """By method and HTTP status, which is "<error>" where there was no reply."""
        self._throttle = throttle.Throttle(qps, burst)
        self._timeout = aiohttp.ClientTimeout(total=timeout)
        self._session: aiohttp.ClientSession | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def get(self, resource: Resource, namespace: str, name: str) -> Object | None:
        try:
            return await self.request("GET", resource.path(namespace, name))
        except errors.NotFound:
            return None

    async def probe(self, resource: Resource) -> None:
        """Raises ApiError unless this kind is served and may be listed."""
        await self.request("GET", resource.path(), params={"limit": "1"}, accept=_METADATA_LIST)

    async def server_time(self) -> float | None:
        """The middle of the second in which the API server answered. None if a proxy has left that out."""
        try:
            async with self._open().get(f"{self.credentials.server}/version", timeout=self._timeout) as response:
                await response.read()
        except _LOST as error:
            raise self._no_reply("GET", error) from error
        date = email.utils.parsedate_tz(response.headers.get("Date", ""))
        return email.utils.mktime_tz(date) + 0.5 if date else None

    async def create(
        self, resource: Resource, namespace: str, body: Mapping[str, Any], *, metadata_only: bool = False
    ) -> Object:
        return await self.request(
            "POST",
            resource.path(namespace),
            body,
            params={"fieldManager": FIELD_MANAGER},
            accept=_METADATA if metadata_only else _JSON,
        )

    async def patch(
        self,
        resource: Resource,
        namespace: str,
        name: str,
        patch: Mapping[str, Any] | list[Any],
        *,
        subresource: str = "",
        metadata_only: bool = True,
        field_manager: str = FIELD_MANAGER,
        once: bool = False,
    ) -> Object:
        """Send a dict as a merge patch, a list as a JSON patch. A resourceVersion in it makes it conditional."""
        return await self.request(
            "PATCH",
            resource.path(namespace, name) + (f"/{subresource}" if subresource else ""),
            patch,
            params={"fieldManager": field_manager},
            content_type="application/json-patch+json" if isinstance(patch, list) else "application/merge-patch+json",
            accept=_METADATA if metadata_only else _JSON,
            once=once,
        )

    async def delete(
        self,
        resource: Resource,
        namespace: str,
        name: str,
        *,
        uid: str | None = None,
        version: str | None = None,
        propagation: str = "Background",
        grace_seconds: int | None = None,
    ) -> None:
        """Delete the object if it exists. One with another `uid` or `version` is spared, and Conflict is raised."""
        options = {
            "propagationPolicy": propagation,
            "gracePeriodSeconds": grace_seconds,
            "preconditions": {"uid": uid, "resourceVersion": version} if uid else None,
        }
        try:
            await self.request("DELETE", resource.path(namespace, name), options)
        except errors.NotFound:
            return

    async def pages(
        self, resource: Resource, *, namespace: str = "", label_selector: str = "", metadata_only: bool = False
    ) -> AsyncIterator[list[Object]]:
        """One consistent list, a page at a time. Raises Refused (410) if reading it takes minutes."""
        listing = self.versioned_pages(resource, namespace, {"labelSelector": label_selector}, metadata_only, PAGE_SIZE)
        async for items, _ in listing:
            yield items

    async def versioned_pages(
        self,
        resource: Resource,
        namespace: str,
        selectors: Mapping[str, str],
        metadata_only: bool = False,
        size: int = PAGE_SIZE,
        item: Any = Any,
    ) -> AsyncIterator[tuple[list[Object], str]]:
        """Each page with the list's resourceVersion. The API server works on the next page while the caller has one."""

        def ask(token: str) -> asyncio.Task[bytes]:
            params = {**selectors, "limit": str(size)} | ({"continue": token} if token else {})
            accept = _METADATA_LIST if metadata_only else _JSON
            return asyncio.create_task(self._send("GET", resource.path(namespace), None, params, _JSON, accept))

        coming: asyncio.Task[bytes] | None = ask("")
        try:
            while coming:
                page = self._decode("GET", await coming, _Page)
                coming = ask(token) if (token := page.metadata.get("continue")) else None
                await asyncio.sleep(0)  # so that the request is on its way
                items = msgspec.json.decode(page.items, type=list[item] | None)
                yield items or [], page.metadata.get("resourceVersion", "")
        finally:
            if coming:
                coming.cancel()

    async def request(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        params: Mapping[str, str] | None = None,
        content_type: str = _JSON,
        accept: str = _JSON,
        once: bool = False,
    ) -> Object:
        """Send one request and decode its JSON reply. Every method but GET counts as a write.

        A 429 is waited out, and the request sent again. With `once`, `Busy` is raised after the wait.
        """
        data = None if body is None else msgspec.json.encode(body)
        # It may hold a part that was read as null, and would overwrite the real one.
        if data and nesting.too_deep(data):
            raise errors.Refused(0, f"it is {nesting.TOO_DEEP}")
        reply = await self._send(method, path, data, params, content_type, accept, once=once)
        return cast(Object, self._decode(method, reply, Object))

    async def _send(
        self,
        method: str,
        path: str,
        data: bytes | None,
        params: Mapping[str, str] | None,
        content_type: str,
        accept: str,
        *,
        once: bool = False,
    ) -> bytes:
        while True:
            await self._throttle.wait()
            self._check_fence(method)
            self.requests[method] += 1
            try:
                async with self._open().request(
                    method,
                    self.credentials.server + path,
                    params=params,
                    data=data,
                    headers={"Content-Type": content_type, "Accept": accept},
                    timeout=self._timeout,
                    allow_redirects=False,
                ) as response:
                    reply = await response.read()
            except _LOST as error:
                raise self._no_reply(method, error) from error
            if response.status < 300:
                return reply
            self.errors[method, str(response.status)] += 1
            if response.status != 429:
                raise errors.for_status(response.status, message_in(reply))
            asked = response.headers.get("Retry-After", "")
            # Only this request waits: the limit that it met may be one for its kind alone, as there is for Events.
            await asyncio.sleep(min(max(int(asked), 0.1), _LONGEST_PAUSE_SECONDS) if asked.isdecimal() else 1)
            if once:
                raise errors.Busy(response.status, message_in(reply))

    def _decode(self, method: str, reply: bytes, model: Any) -> Any:
        try:
            return nesting.decode(reply, model)
        except msgspec.DecodeError as error:
            raise self._no_reply(method, error) from error

    def _check_fence(self, method: str) -> None:
        if method != "GET" and not self.fence():
            raise errors.Fenced

    def _open(self) -> aiohttp.ClientSession:
        if self._session is None:
            # Connecting and renewing a token both take time, so the fence is asked again once they are done.
            self._session = self.credentials.session(before_send=self._check_fence)
        return self._session

    def _no_reply(self, method: str, error: Exception) -> errors.Unknown:
        self.errors[method, "<error>"] += 1
        return errors.Unknown(0, f"no answer from {self.credentials.server}: {str(error) or type(error).__name__}")


def message_in(reply: bytes) -> str:
    """The message of a Status; a proxy in front of the API server may answer with anything."""
    try:
        return str(msgspec.json.decode(reply, type=Object)["message"])
    except (msgspec.DecodeError, KeyError):
        return " ".join(reply[:300].decode(errors="replace").split())
