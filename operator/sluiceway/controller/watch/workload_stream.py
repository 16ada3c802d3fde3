"""Loading many Workloads from the API server's cache, and proving them current with one write.

A consistent list makes the API server read every object from etcd, which costs it six times as much as its cache does.
The cache may lag. But a watch is in order, so once a change that we made has come back on it, so has all before it.
"""

import asyncio
import contextlib
import uuid
from collections.abc import Callable

from sluiceway.api import resources
from sluiceway.controller import kueue_detector, runtime
from sluiceway.controller.watch import sources
from sluiceway.kube import errors

MANY = 1000  # for fewer, a census is quick enough, and writes nothing
STALL_SECONDS = 5.0


class WorkloadStream:
    def __init__(self, running: runtime.Runtime) -> None:
        self._runtime = running
        self._feed = running.feeds[resources.WORKLOADS]
        self._lists = 0
        self._connections = 0  # since the latest list
        self._expected = 0  # of the objects that the first connection begins with
        self._is_whole = False  # memory has every object as of some event, and the watch brings all later ones
        self._events = 0
        self._mark = ""
        self._has_come_back = False
        self._progress = asyncio.Event()
        self._is_awaited = asyncio.Event()

    def sends_all(self, count: int) -> bool:
        """Kopf has counted the objects. True if its watch is to begin with all of them."""
        self._lists += 1
        self._connections = 0
        self._is_whole = False
        self._expected = count if self._lists == 1 and count >= MANY else 0
        return bool(self._expected)

    async def may_begin(self) -> None:
        await self._is_awaited.wait()

    def connecting(self) -> None:
        self._connections += 1

    def saw(self, body: sources.Body) -> None:
        self._events += 1
        if self._mark and self._is_marked(body):
            self._has_come_back = True
        self._progress.set()

    async def catch_up(self) -> bool:
        """False if only a census can tell whether memory is current."""
        lists = self._lists
        self._is_awaited.set()
        if not self._has_no_gap or max(self._expected, len(self._feed.versions)) < MANY:
            return False
        if not self._runtime.elected:
            # A standby decides nothing, and will be asked again when it is elected.
            return await self._until(lambda: self._events >= self._expected)
        if not await self._mark_comes_back() or lists != self._lists:
            return False
        self._is_whole = True
        return True

    def census_begins(self) -> Callable[[], None]:
        """Call the result once it has ended."""
        lists = self._lists

        def ended() -> None:
            self._is_whole = lists == self._lists

        return ended

    @property
    def _has_no_gap(self) -> bool:
        """The objects that a watch begins with are in no order, so a second connection would not bring the rest."""
        return self._is_whole or (self._expected > 0 and self._connections <= 1)

    async def _mark_comes_back(self) -> bool:
        # Written before the watch began, the mark could be among those first objects.
        if not (self._is_whole or await self._until(lambda: self._events >= self._expected // 2)):
            return False
        records = (workload.record for workload in self._runtime.manager.workloads.values())
        # The first write to a status fixes the order of arrival.
        record = next((record for record in records if record.status.arrival_version is not None), None)
        if record is None or kueue_detector.OBSTACLE in self._runtime.obstacles:
            return False
        self._mark = uuid.uuid4().hex
        self._has_come_back = False
        patch = {"status": {"censusMark": self._mark}}
        try:
            stored = await self._runtime.client.patch(
                resources.WORKLOADS, record.namespace, record.name, patch, subresource="status", metadata_only=False
            )
        except errors.ApiError:
            return False
        # The CRD of another release drops the field.
        return self._is_marked(stored) and await self._until(lambda: self._has_come_back)

    def _is_marked(self, body: sources.Body) -> bool:
        return (body.get("status") or {}).get("censusMark") == self._mark

    async def _until(self, condition: Callable[[], bool]) -> bool:
        """False if the watch breaks or falls silent first."""
        while self._has_no_gap and not condition():
            before = self._events
            self._progress.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._progress.wait(), STALL_SECONDS)
            if self._events == before:
                return False
        return self._has_no_gap
