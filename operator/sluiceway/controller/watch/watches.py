"""Kopf's part: it watches each kind and serves the webhooks. Its handlers only record."""

import asyncio
import itertools
import logging
from collections.abc import Callable, Iterator
from typing import Any

import kopf

from sluiceway.api import resources
from sluiceway.controller import runtime
from sluiceway.controller.watch import sources, workload_stream
from sluiceway.kube import errors
from sluiceway.kube.internals import of_kopf

log = logging.getLogger(__name__)

RESPAWN_SECONDS = 1.0
DISCOVERY_SECONDS = 2.0  # how long Kopf is given to start a watch after it has looked for new kinds


class _Forever:
    """Kopf stops for good once its retries run out."""

    def __iter__(self) -> Iterator[float]:
        return itertools.chain((0.1, 0.5, 1.0), itertools.repeat(2.0))


async def run(
    running: runtime.Runtime,
    webhook_server: kopf.WebhookServerProtocol,
    on_list: Callable[[resources.Resource, bool], None],
    stream: workload_stream.WorkloadStream,
    spawned: Callable[[], None],
) -> None:
    """Until cancelled. Kopf ends on errors that it does not expect, such as a 404, and is started again."""
    watched = {_kind(resource): resource for resource in running.feeds}

    def report_list(kind: of_kopf.Kind, answered: bool) -> None:
        if kind in watched:
            on_list(watched[kind], answered)

    streams = {_kind(resources.WORKLOADS): stream}
    framework = of_kopf.Kopf(running.registry, _settings(running, webhook_server), report_list, streams)
    _register_login(running)
    for feed in running.feeds.values():
        _register_watch(running, feed, stream if feed.source.resource == resources.WORKLOADS else None)
    while True:
        tasks = [*await framework.start(), asyncio.create_task(_find_missed_kinds(running, framework))]
        spawned()
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            await framework.stop(tasks)
        causes = [str(task.exception()) for task in ended if not task.cancelled()]
        log.warning("The watches ended and will be started again", extra={"error": "; ".join(causes)})
        await asyncio.sleep(RESPAWN_SECONDS)


async def _find_missed_kinds(running: runtime.Runtime, framework: of_kopf.Kopf) -> None:
    """Kopf looks for new kinds once per CRD event, and the API server may list a kind only a moment later."""
    while await framework.discovered.wait():
        framework.discovered.clear()
        await asyncio.sleep(DISCOVERY_SECONDS)
        for resource in running.feeds:
            if not framework.watches(_kind(resource)) and await _served(running, resource):
                await framework.look_again(resource.group)


async def _served(running: runtime.Runtime, resource: resources.Resource) -> bool:
    try:
        await running.client.probe(resource)
    except errors.ApiError:
        return False
    return True


def _kind(resource: resources.Resource) -> of_kopf.Kind:
    return resource.group, resource.version, resource.plural


def _settings(running: runtime.Runtime, webhook_server: kopf.WebhookServerProtocol) -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    settings.admission.server = webhook_server
    settings.posting.enabled = False
    settings.queueing.exit_timeout = 0.1
    settings.process.ultimate_exiting_timeout = None
    settings.networking.error_backoffs = _Forever()
    for resource, feed in running.feeds.items():
        if feed.source.label_selector:
            settings.watching.label_selectors[_kind(resource)] = feed.source.label_selector
    return settings


def _register_watch(
    running: runtime.Runtime, feed: sources.Feed, stream: workload_stream.WorkloadStream | None
) -> None:
    resource = feed.source.resource

    @kopf.on.event(*_kind(resource), id=resource.path(), registry=running.registry)
    async def record(event: kopf.RawEvent, **_: Any) -> None:
        body: Any = event["object"]
        if event["type"] == "DELETED":
            feed.depart(body)
        else:
            feed.observe(body)
        if stream:
            stream.saw(body)
        running.kick()


def _register_login(running: runtime.Runtime) -> None:
    credentials = running.client.credentials

    @kopf.on.login(registry=running.registry)
    async def log_in(**_: Any) -> kopf.AiohttpSession:
        return kopf.AiohttpSession(server=credentials.server, aiohttp_session=credentials.session())
