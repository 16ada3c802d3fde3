"""Kopf's part: it watches each kind and serves the webhooks. Its handlers only record."""

import asyncio
import itertools
import logging
from collections.abc import Callable, Iterator
from typing import Any

import kopf

from sluiceway.api import resources
from sluiceway.controller import runtime
from sluiceway.controller.watch import kopf_traffic, sources
from sluiceway.kube import client

log = logging.getLogger(__name__)

RESPAWN_SECONDS = 1.0

_IDENTITY: Any = "sluiceway"  # Kopf would look the user up, which fails in a container whose UID has no name


class _Forever:
    """Kopf stops for good once its retries run out."""

    def __iter__(self) -> Iterator[float]:
        return itertools.chain((0.1, 0.5, 1.0), itertools.repeat(2.0))


class _NoDiffBase(kopf.DiffBaseStorage):
    """Event handlers need no diff, and building one costs a deep copy of every object."""

    def build(self, **_: Any) -> Any:
        return {}

    def fetch(self, **_: Any) -> None:
        return None

    def store(self, **_: Any) -> None:
        pass


async def run(
    running: runtime.Runtime,
    webhook_server: kopf.WebhookServerProtocol,
    requested: Callable[[resources.Resource, bool], None],
    spawned: Callable[[], None],
) -> None:
    """Until cancelled. Kopf ends on errors that it does not expect, such as an expired list, and is started again."""
    settings = _settings(running, webhook_server)
    traffic = kopf_traffic.Traffic(running, requested)
    _register_login(running, traffic)
    for feed in running.feeds.values():
        _register_watch(running, feed)
    while True:
        spawning = kopf.spawn_tasks(
            registry=running.registry, settings=settings, identity=_IDENTITY, standalone=True, clusterwide=True
        )
        tasks = [*await spawning, asyncio.create_task(traffic.until_a_kind_is_missed())]
        spawned()
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            await _end(*_watchers(), *tasks)
            await _end(*_watchers())
        causes = [str(task.exception()) for task in ended if not task.cancelled()]
        log.warning("The watches ended and will be started again", extra={"error": "; ".join(causes)})
        await asyncio.sleep(RESPAWN_SECONDS)


def _watchers() -> list[asyncio.Task[Any]]:
    """Kopf can leave them running when it ends. They would pile up, fail on its closed session, or hang the exit."""
    return [task for task in asyncio.all_tasks() if task.get_name().startswith("watcher for ")]


async def _end(*tasks: asyncio.Future[Any]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


def _settings(running: runtime.Runtime, webhook_server: kopf.WebhookServerProtocol) -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    settings.admission.server = webhook_server
    settings.posting.enabled = False
    settings.persistence.finalizer = "sluiceway.dev/never-used"  # Kopf strips the finalizer named here
    settings.persistence.diffbase_storage = _NoDiffBase()
    settings.persistence.progress_storage = kopf.MultiProgressStorage([])  # the default ones copy it twice more
    settings.queueing.idle_timeout = 0.01
    settings.queueing.exit_timeout = 0.1
    settings.process.ultimate_exiting_timeout = None
    settings.networking.error_backoffs = _Forever()
    settings.watching.chunk_size = client.PAGE_SIZE
    for resource, feed in running.feeds.items():
        if feed.source.label_selector:
            settings.watching.label_selectors[resource.group, resource.version, resource.plural] = (
                feed.source.label_selector
            )
    return settings


def _register_watch(running: runtime.Runtime, feed: sources.Feed) -> None:
    resource = feed.source.resource

    @kopf.on.event(resource.group, resource.version, resource.plural, id=resource.path(), registry=running.registry)
    async def record(event: kopf.RawEvent, **_: Any) -> None:
        body: Any = event["object"]
        if event["type"] == "DELETED":
            feed.forget(body["metadata"]["uid"], sources.version_of(body))
        else:
            feed.observe(body)
        running.kick()


def _register_login(running: runtime.Runtime, traffic: kopf_traffic.Traffic) -> None:
    credentials = running.client.credentials

    @kopf.on.login(registry=running.registry)
    async def log_in(**_: Any) -> kopf.AiohttpSession:
        return kopf.AiohttpSession(
            server=credentials.server, aiohttp_session=credentials.session(traffic.request_class)
        )
