"""Proving that a feed holds everything that is stored.

A watch tells only of what changes after it has begun. The first census loads the objects. A later one lists UIDs and
versions, drops what has vanished, and waits until the rest has arrived.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from typing import TypeVar

from sluiceway.controller.watch import sources
from sluiceway.kube import client, errors

STALL_SECONDS = 0.1  # how long the watch may bring nothing before the stragglers are read directly
DIRECT_READS = 8
RELIST_ABOVE = 200  # for this many stragglers, one list is cheaper than a read each
AT_A_TIME = 100  # objects, since webhooks share the event loop

Item = TypeVar("Item")


async def take(api: client.Client, feed: sources.Feed, changed: Callable[[], None]) -> None:
    """Raises ApiError if the API server could not be read, and SetupError if it has gone back in time."""
    source = feed.source
    known_before = dict(feed.versions)
    missing: dict[str, tuple[str, str, int]] = {}
    loading = not known_before  # everything would be missing, so whole objects are listed at once
    try:
        async for page in api.pages(source.resource, label_selector=source.label_selector, metadata_only=not loading):
            async for body in in_turns(page):
                metadata, version = body["metadata"], sources.version_of(body)
                if version < known_before.pop(metadata["uid"], 0):  # a list shows all that was written before it began
                    raise errors.SetupError(
                        f"{source.resource.kind} {metadata['name']} is older than it was, so etcd was restored "
                        "from a snapshot: start the operator again, as its Deployment does."
                    )
                if loading:
                    feed.observe(source_body(source, body))
                elif not feed.has(metadata["uid"], version):
                    missing[metadata["uid"]] = metadata.get("namespace", ""), metadata["name"], version
    except errors.NotFound:
        if not source.optional:
            raise
    async for uid in in_turns(known_before):
        feed.forget(uid)
    changed()
    missing = await _left_when_watch_stalls(feed, missing)
    if len(missing) > RELIST_ABOVE:
        async for page in api.pages(source.resource, label_selector=source.label_selector):
            async for body in in_turns(page):
                feed.observe(source_body(source, body))
    reads = asyncio.Semaphore(DIRECT_READS)

    async def read(uid: str, namespace: str, name: str, version: int) -> None:
        async with reads:
            if not feed.has(uid, version):
                await reread(api, feed, uid, namespace, name)

    await asyncio.gather(*(read(uid, *where) for uid, where in missing.items() if not feed.has(uid, where[2])))
    changed()


async def reread(api: client.Client, feed: sources.Feed, uid: str, namespace: str, name: str) -> None:
    """Bring one object up to date without waiting for the watch.

    Only an empty list shows that it is gone. A 404 may come from a proxy, and would give away the quota it holds.
    """
    query = {"fieldSelector": f"metadata.name={name}", "labelSelector": feed.source.label_selector}
    found = (await api.request("GET", feed.source.resource.path(namespace), params=query))["items"]
    if found and found[0]["metadata"]["uid"] == uid:
        feed.observe(source_body(feed.source, found[0]))
    else:
        feed.forget(uid)


def source_body(source: sources.Source, item: sources.Body) -> sources.Body:
    """Lists of built-in kinds leave the type out of their items."""
    return {"apiVersion": source.resource.api_version, "kind": source.resource.kind} | item


async def in_turns(items: Iterable[Item]) -> AsyncIterator[Item]:
    for count, item in enumerate(items, 1):
        yield item
        if count % AT_A_TIME == 0:
            await asyncio.sleep(0)


async def _left_when_watch_stalls(
    feed: sources.Feed, missing: dict[str, tuple[str, str, int]]
) -> dict[str, tuple[str, str, int]]:
    while missing:
        await asyncio.sleep(STALL_SECONDS)
        before, missing = len(missing), {uid: at for uid, at in missing.items() if not feed.has(uid, at[2])}
        if len(missing) == before:
            break
    return missing
