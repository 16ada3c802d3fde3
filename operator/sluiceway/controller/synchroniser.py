"""When a census is taken: at the start, on becoming leader, after a relist, and every few minutes."""

import asyncio
import contextlib
import itertools
import logging

from sluiceway.api import resources
from sluiceway.controller import census, runtime, work_queues
from sluiceway.kube import errors

log = logging.getLogger(__name__)


class Synchroniser:
    def __init__(self, running: runtime.Runtime) -> None:
        self._runtime = running
        self._wanted = {resource: asyncio.Event() for resource in running.feeds}
        # Kopf never lists a kind whose CRD is absent, so a census of an optional kind does not wait for it.
        self._listing = {resource for resource, feed in running.feeds.items() if not feed.source.optional}

    async def run(self) -> None:
        await asyncio.gather(*map(self._keep_synced, self._wanted))

    def require(self, *kinds: resources.Resource) -> None:
        """Decide nothing until a census of these kinds, or of all, has begun and ended."""
        for resource in kinds or self._wanted:
            self._runtime.unsynced.add(resource)
            self._wanted[resource].set()

    def kopf_requests(self, resource: resources.Resource, starts_list: bool) -> None:
        """A census must begin after the moment that Kopf's list shows, or a deletion between the two goes unseen."""
        if starts_list:
            self._listing.add(resource)
            self._runtime.unsynced.add(resource)
        elif resource in self._listing:  # a further page, or the watch: the list has been answered
            self._listing.remove(resource)
            self.require(resource)

    def leadership_changed(self, elected: bool) -> None:
        log.info("This replica leads" if elected else "This replica stands by")
        if elected:
            self.require()
        else:
            self._runtime.manager.stand_down()
        self._runtime.elected = elected
        self._runtime.kick()

    async def _keep_synced(self, resource: resources.Resource) -> None:
        running, wanted = self._runtime, self._wanted[resource]
        while True:
            wanted.clear()
            if resource not in self._listing:
                await self._take_census(resource)
            if not wanted.is_set() and resource not in self._listing:
                running.unsynced.discard(resource)
                running.synced_once |= not running.unsynced
                running.kick()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(wanted.wait(), running.config.sluiceway.census_interval)

    async def _take_census(self, resource: resources.Resource) -> None:
        feed = self._runtime.feeds[resource]
        for failures in itertools.count(4):
            try:
                return await census.take(self._runtime.client, feed, self._runtime.kick)
            except errors.ApiError as error:
                log.warning("A census failed and will be retried", extra={"kind": resource.kind, "error": str(error)})
                await asyncio.sleep(min(2.0, work_queues.backoff(failures)))
        return None
