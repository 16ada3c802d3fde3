"""Kopf, with four of its steps replaced.

Kopf still discovers the kinds, keeps a watch on each, and serves the webhooks. What changes:

- Its list asks only for the version to watch from, and tells us so. The census loads the objects, unless their
  kind has a `Stream` that wants them from the watch.
- An event goes straight to the kind's `on.event` handlers, in the order of the watch. There is no task, memory, logger,
  diff or patch for each object, so a handler gets only `event`, and has no filters.
- A watch is read by our decoder, which is quicker, and which no depth of nesting stops.
- It looks for new kinds one CRD event at a time, so that an older answer cannot overwrite a newer one.
"""

import asyncio
import logging
import types
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Iterator, Mapping
from typing import Any, Protocol

import kopf
from kopf._cogs.clients import api, scanning, watching
from kopf._core.reactor import inventory, observation, orchestration

from sluiceway.api import nesting
from sluiceway.kube.internals import checks

USES = {
    "kopf._core.reactor.orchestration:spawn_missing_watchers": "queueing watcher",
    "kopf._core.reactor.queueing:watcher": "infinite_watch Bookmark settings resource namespace",
    "kopf._core.reactor.observation:resource_observer": "scanning scan_resources _watching selector queueing watcher",
    "kopf._cogs.clients.scanning:scan_resources": "asyncio as_completed",
    "kopf._core.reactor.observation:process_discovered_resource_event": "scanning scan_resources",
    "kopf._cogs.clients.watching:continuous_watch": "fetching fetch_objs watch_objs",
    "kopf._cogs.clients.fetching:fetch_objs": "get_url settings resource namespace logger",
    "kopf._cogs.clients.api:request": "method url settings logger",
    "kopf._cogs.clients.api:stream": "json loads",
    "kopf._core.engines.admission:serve_admission_request": "memories recall_memo",
}

_IDENTITY: Any = "sluiceway"  # Kopf would look the user up, which fails in a container whose UID has no name

Kind = tuple[str, str, str]  # group, version and plural
_watch_objs = watching.watch_objs


class Stream(Protocol):
    def sends_all(self, count: int) -> bool: ...
    async def may_begin(self) -> None: ...
    def connecting(self) -> None: ...


def check() -> None:
    checks.require_uses("kopf", USES)


class Kopf:
    """One for a process. `on_list` hears when a kind's list is asked for (False), and when it is answered (True)."""

    def __init__(
        self,
        registry: kopf.OperatorRegistry,
        settings: kopf.OperatorSettings,
        on_list: Callable[[Kind, bool], None],
        streams: Mapping[Kind, Stream] | None = None,
    ) -> None:
        self.discovered = asyncio.Event()  # set each time Kopf has looked for kinds
        self._registry, self._settings, self._on_list = registry, settings, on_list
        self._streams = streams or {}
        self._watchers: dict[Any, Kind] = {}  # by task
        self._scans: set[asyncio.Task[Any]] = set()
        self._one_scan_at_a_time = asyncio.Lock()
        self._on_crd_event: Callable[..., Awaitable[None]] | None = None
        vars(observation)["queueing"] = types.SimpleNamespace(watcher=self._watch_crds)
        vars(scanning)["asyncio"] = types.SimpleNamespace(as_completed=self._scan_together)
        vars(orchestration)["queueing"] = types.SimpleNamespace(watcher=self._watch)
        vars(observation)["scanning"] = types.SimpleNamespace(scan_resources=self._discover)
        vars(watching)["fetching"] = types.SimpleNamespace(fetch_objs=self._list)
        vars(watching)["watch_objs"] = self._connect
        vars(api)["json"] = types.SimpleNamespace(loads=lambda line: nesting.decode(line.encode()))
        # An absent kind is normal, and worth no warning.
        logging.getLogger(observation.__name__).addFilter(_is_not_about_absent_kinds)

    async def start(self) -> list[asyncio.Task[Any]]:
        """Kopf has failed once any of these tasks ends. It takes over SIGTERM and SIGINT."""
        tasks = await kopf.spawn_tasks(
            registry=self._registry,
            settings=self._settings,
            memories=_NoMemories(),
            identity=_IDENTITY,
            standalone=True,
            clusterwide=True,
        )
        return list(tasks)

    async def stop(self, tasks: list[asyncio.Task[Any]]) -> None:
        """Kopf can leave watchers running. They would pile up, fail on its closed session, or hang the exit."""
        await _end(*self._watchers, *self._scans, *tasks)
        await _end(*self._watchers, *self._scans)
        self._on_crd_event = None

    async def look_again(self, group: str) -> None:
        """For kinds in this group."""
        async with self._one_scan_at_a_time:
            if self._on_crd_event:
                await self._on_crd_event(raw_event={"type": "MODIFIED", "object": {"spec": {"group": group}}})

    def watches(self, kind: Kind) -> bool:
        return kind in self._watchers.values()

    async def _watch(self, *, settings: kopf.OperatorSettings, resource: kopf.Resource, **_: Any) -> None:
        registered = self._registry._watching.get_all_handlers()
        handlers: list[Any] = [each.fn for each in registered if each.selector and each.selector.check(resource)]
        self._watchers[asyncio.current_task()] = _kind(resource)
        try:
            async for event in watching.infinite_watch(settings=settings, resource=resource, namespace=None):
                if not isinstance(event, watching.Bookmark) and str(event["type"]) != "BOOKMARK":
                    for handler in handlers:
                        await handler(event=event)
        finally:
            del self._watchers[asyncio.current_task()]

    async def _watch_crds(
        self, *, settings: kopf.OperatorSettings, resource: kopf.Resource, processor: Any, **_: Any
    ) -> None:
        self._on_crd_event = processor
        handlers = (*self._registry._watching.get_all_handlers(), *self._registry._webhooks.get_all_handlers())
        groups = {handler.selector.group for handler in handlers if handler.selector}
        async for event in watching.infinite_watch(settings=settings, resource=resource, namespace=None):
            if not isinstance(event, watching.Bookmark) and str(event["type"]) != "BOOKMARK":
                group = event["object"]["spec"]["group"]
                if group in groups:
                    await self.look_again(group)

    def _scan_together(self, requests: Iterable[Coroutine[Any, Any, Any]]) -> Iterator[Awaitable[Any]]:
        """Kopf would leave these running when it stops, to wait for a login that never comes."""
        tasks = [asyncio.create_task(request) for request in requests]
        for task in tasks:
            self._scans.add(task)
            task.add_done_callback(self._scans.discard)
        return asyncio.as_completed(tasks)

    async def _list(
        self, *, settings: kopf.OperatorSettings, resource: kopf.Resource, logger: logging.Logger, **_: Any
    ) -> AsyncIterator[tuple[list[Any], str]]:
        """Kopf lists the CRDs this way too, and ignores what it finds."""
        self._on_list(_kind(resource), False)
        url = resource.get_url(params={"limit": "1"})
        async with await api.request("get", url, settings=settings, logger=logger) as response:
            listed = nesting.decode(await response.read())["metadata"]
        stream = self._streams.get(_kind(resource))
        sends_all = stream is not None and stream.sends_all(1 + listed.get("remainingItemCount", 0))
        self._on_list(_kind(resource), True)
        if stream and sends_all:
            await stream.may_begin()
        yield [], "0" if sends_all else listed["resourceVersion"]

    def _connect(self, *, resource: kopf.Resource, **arguments: Any) -> Any:
        if stream := self._streams.get(_kind(resource)):
            stream.connecting()
        return _watch_objs(resource=resource, **arguments)

    async def _discover(self, **arguments: Any) -> Any:
        found = await scanning.scan_resources(**arguments)
        self.discovered.set()
        return found


class _NoMemories(inventory.ResourceMemories):
    """Kopf would remember each object that a webhook has seen, for ever."""

    async def recall_memo(self, *_: Any, **__: Any) -> Any:
        return kopf.Memo()


async def _end(*tasks: asyncio.Task[Any]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


def _kind(resource: kopf.Resource) -> Kind:
    return resource.group, resource.version, resource.plural


def _is_not_about_absent_kinds(record: logging.LogRecord) -> bool:
    return "Unresolved" not in str(record.msg)
