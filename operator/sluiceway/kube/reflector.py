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
                read_bufsize=2**21,  # an event is one line, and an object can reach 1.5 MiB
            ) as response,
        ):
            if response.status != 200:
                raise errors.for_status(response.status, f"cannot watch {resource.plural}")
            async for line in response.content:
                event = nesting.decode(line)
                if event["type"] == "ERROR":
                    raise errors.for_status(event["object"]["code"], event["object"]["message"])
                yield event["type"], event["object"]
    except (aiohttp.ClientError, OSError, msgspec.DecodeError) as error:
        raise errors.Unknown(0, f"the watch on {resource.plural} broke: {error!r}") from error
