"""When a census is taken: at the start, on becoming leader, after a relist, and every few minutes.

A census covers every kind, since whatever made one watch expire may still hold up another.
"""

import asyncio
import contextlib
import itertools
import logging

from sluiceway.api import resources
from sluiceway.controller import runtime
from sluiceway.controller.watch import census, sources
from sluiceway.controller.write import work_queues
from sluiceway.kube import errors

log = logging.getLogger(__name__)


class Synchroniser:
    def __init__(self, running: runtime.Runtime) -> None:
        self._runtime = running
        self._wanted = asyncio.Event()
        # The kinds whose list Kopf has yet to get an answer to. It never lists a kind whose CRD is absent.
        self._listing = {resource for resource, feed in running.feeds.items() if not feed.source.optional}

    async def run(self) -> None:
        running = self._runtime
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._wanted.wait(), running.config.sluiceway.census_interval)
            self._wanted.clear()
            # The answer to a list calls for another census. An optional kind's may never come.
            if all(running.feeds[resource].source.optional for resource in self._listing):
                await asyncio.gather(*map(self._take_census, running.feeds.values()))
                if not self._wanted.is_set():
                    running.unsynced.clear()
                    running.synced_once = True
                    running.kick()

    def require(self) -> None:
        """Decide nothing until a census has begun and ended."""
        self._runtime.unsynced.update(self._runtime.feeds)
        self._wanted.set()

    def kopf_requests(self, resource: resources.Resource, starts_list: bool) -> None:
        """A census must begin after the moment that Kopf's list shows, or a deletion between the two goes unseen."""
        if starts_list:
            self._listing.add(resource)
            self.require()
        elif resource in self._listing:  # a further page, or the watch: the list has been answered
            self._listing.remove(resource)
            self.require()

    def leadership_changed(self, elected: bool) -> None:
        log.info("This replica leads" if elected else "This replica stands by")
        if elected:
            self.require()
        else:
            self._runtime.manager.stand_down()
        self._runtime.elected = elected
        self._runtime.kick()

    async def _take_census(self, feed: sources.Feed) -> None:
        for failures in itertools.count(4):
            try:
                return await census.take(self._runtime.client, feed, self._runtime.kick)
            except errors.ApiError as error:
                fields = {"kind": feed.source.resource.kind, "error": str(error)}
                log.warning("A census failed and will be retried", extra=fields)
                await asyncio.sleep(min(2.0, work_queues.backoff(failures)))
        return None
