"""Watching a kind from the version of a list, for callers that keep no whole objects."""

from collections.abc import AsyncIterator, Mapping

import aiohttp
import msgspec

from sluiceway.api import nesting
from sluiceway.api.resources import Resource
from sluiceway.kube import client, errors

_WATCH_SECONDS = 600
_SILENCE_SECONDS = 90  # the API server sends a bookmark every minute


async def events(
    api: client.Client, resource: Resource, selectors: Mapping[str, str], version: str
) -> AsyncIterator[tuple[str, client.Object]]:
    """Each event's type and object, until the server ends the watch. Raises ApiError: 410 calls for a new list."""
    params = {"watch": "true", "allowWatchBookmarks": "true", "timeoutSeconds": str(_WATCH_SECONDS)}
    try:
        async with (
            api.credentials.session() as session,
            session.get(
                api.credentials.server + resource.path(),
                params={**selectors, **params, "resourceVersion": version},
                timeout=aiohttp.ClientTimeout(total=None, connect=30, sock_read=_SILENCE_SECONDS),
            ) as response,
        ):
            if response.status != 200:
                raise errors.for_status(response.status, f"cannot watch {resource.plural}")
            async for line in _lines(response.content):
                event = nesting.decode(line)
                if event["type"] == "ERROR":
                    raise errors.for_status(event["object"]["code"], event["object"]["message"])
                yield event["type"], event["object"]
    except (aiohttp.ClientError, OSError, msgspec.DecodeError) as error:
        raise errors.Unknown(0, f"the watch on {resource.plural} broke: {error!r}") from error


async def _lines(stream: aiohttp.StreamReader) -> AsyncIterator[bytes]:
    """aiohttp limits a line to its buffer, and JSON's escapes can make an object of 1.5 MiB six times as long."""
    parts: list[bytes] = []
    async for chunk in stream.iter_any():
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield b"".join((*parts, end))
            parts.clear()
        parts.append(rest)
