"""When a census is taken: at the start, on becoming leader, after a relist, and every few minutes.

A census covers every kind, since whatever made one watch expire may still hold up another.
"""

import asyncio
import contextlib
import itertools
import logging

from sluiceway.api import resources
from sluiceway.controller import runtime
from sluiceway.controller.watch import census, sources, workload_stream
from sluiceway.controller.write import work_queues
from sluiceway.kube import errors

log = logging.getLogger(__name__)

OPTIONAL_LIST_SECONDS = 1.0


class Synchroniser:
    def __init__(self, running: runtime.Runtime) -> None:
        self._runtime = running
        self.stream = workload_stream.WorkloadStream(running)
        self._wanted = asyncio.Event()
        # The kinds whose list Kopf has yet to get an answer to. It never lists a kind whose CRD is absent.
        self._listing = {resource for resource, feed in running.feeds.items() if not feed.source.optional}
        self._counting: set[resources.Resource] = set()

    async def run(self) -> None:
        running = self._runtime
        while True:
            is_awaited = await self._wanted_within(running.config.sluiceway.census_interval)
            await self._until_listed()
            others = [feed for resource, feed in running.feeds.items() if resource not in resources.DECISION_INPUTS]
            await asyncio.gather(self._know_workloads(in_a_hurry=is_awaited), *map(self._take_census, others))
            if not self._wanted.is_set():
                running.unsynced.clear()
                running.synced_once = True
                running.kick()

    def awaited(self) -> tuple[str, set[resources.Resource]]:
        """The step that keeps this replica from knowing the cluster, and the kinds that have yet to take it."""
        if not self._runtime.unsynced:
            return "", set()
        return ("the list of", self._counting) if self._counting else ("the watch on", self._listing)

    def require(self) -> None:
        """Decide nothing until a census has begun and ended."""
        self._runtime.unsynced.update(self._runtime.feeds)
        self._wanted.set()

    def kopf_lists(self, resource: resources.Resource, answered: bool) -> None:
        """A census must begin after the moment that Kopf's list shows, or a deletion between the two goes unseen."""
        (self._listing.discard if answered else self._listing.add)(resource)
        self.require()

    def leadership_changed(self, elected: bool) -> None:
        log.info("This replica leads" if elected else "This replica stands by")
        if elected:
            self.require()
        else:
            self._runtime.manager.stand_down()
        self._runtime.elected = elected
        self._runtime.kick()

    async def _wanted_within(self, seconds: float | None) -> bool:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._wanted.wait(), seconds)
        wanted = self._wanted.is_set()
        self._wanted.clear()
        return wanted

    async def _until_listed(self) -> None:
        """The answer to a list would call for another census. An optional kind's may never come."""
        while self._listing:
            optional = all(self._runtime.feeds[resource].source.optional for resource in self._listing)
            if not await self._wanted_within(OPTIONAL_LIST_SECONDS if optional else None):
                return

    async def _know_workloads(self, *, in_a_hurry: bool) -> None:
        """Their queues come first, or each Workload would be taken in twice."""
        feeds = self._runtime.feeds
        inputs = (feeds[resource] for resource in resources.DECISION_INPUTS if resource != resources.WORKLOADS)
        await asyncio.gather(*map(self._take_census, inputs))
        self._counting.add(resources.WORKLOADS)
        if in_a_hurry and await self.stream.catch_up():
            self._counting.remove(resources.WORKLOADS)
            return
        ended = self.stream.census_begins()
        await self._take_census(feeds[resources.WORKLOADS])
        ended()

    async def _take_census(self, feed: sources.Feed) -> None:
        self._counting.add(feed.source.resource)
        for failures in itertools.count(4):
            try:
                await census.take(self._runtime.client, feed, self._runtime.kick)
                break
            except errors.ApiError as error:
                fields = {"kind": feed.source.resource.kind, "error": str(error)}
                log.warning("A census failed and will be retried", extra=fields)
                await asyncio.sleep(min(2.0, work_queues.backoff(failures)))
        self._counting.remove(feed.source.resource)
