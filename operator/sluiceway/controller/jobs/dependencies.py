"""Carries out what the books on dependencies plan."""

import asyncio

from sluiceway.api import records
from sluiceway.controller import runtime
from sluiceway.controller.jobs import store, view
from sluiceway.jobs.dependencies import books

_WAKES_AT_A_TIME = 2000  # some milliseconds, since webhooks share the event loop


def start(running: runtime.Runtime, cluster: view.View, known: store.Store) -> None:
    dependencies = _Dependencies(running, cluster, known)
    known.on_put.append(dependencies.books.job_changed)
    known.before_drop.append(dependencies.books.job_going)
    for resource in cluster.settings.queued:
        if feed := running.feeds.get(resource):
            feed.on_departure.append(dependencies.books.job_departed)
    running.on_workload(dependencies.workload_changed)
    running.on_leading(lambda: dependencies.wake(dependencies.books.all_keys()))


class _Dependencies:
    def __init__(self, running: runtime.Runtime, cluster: view.View, known: store.Store) -> None:
        self._runtime = running
        self._cluster = cluster
        self._queue = running.work_queue("dependencies", self._reconcile)
        self.books = books.Books(cluster, known.get, self.wake)

    def workload_changed(self, workload: records.Workload) -> None:
        has_job = workload.controls and store.unit_of_workload(self._cluster.settings, workload)
        self.books.workload_changed(workload, has_job=bool(has_job))

    def wake(self, keys: list[books.Key], start: int = 0) -> None:
        """A finalizer goes first, since the job may end at any moment."""
        if not self._runtime.manager.leading:
            return
        end = start + _WAKES_AT_A_TIME
        for key in keys[start:end]:
            self._queue.add(key, first=isinstance(key, books.Name))
        if end < len(keys):
            asyncio.get_running_loop().call_soon(self.wake, keys, end)

    async def _reconcile(self, key: books.Key) -> None:
        if isinstance(key, books.Name) and (departure := self.books.departure(key)):
            stored = await self._runtime.client.get(departure.resource, key.namespace, departure.name)
            self.books.settle(key, departure, is_stored=stored is not None)
        plan = self.books.plan(key)
        if plan.wake_at:
            self._queue.add_after(key, plan.wake_at - self._cluster.now)
        for write in plan.writes:
            address = write.resource, write.namespace, write.name
            reply = await self._runtime.client.patch(*address, write.body, metadata_only=False)
            self._runtime.observe(write.resource, reply)
