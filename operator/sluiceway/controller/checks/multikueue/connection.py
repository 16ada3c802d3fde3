"""Staying connected to one worker: its credentials, its watches, and whether it still answers."""

import asyncio
import functools
import logging
from collections.abc import Callable, Iterable, Sequence

from sluiceway.api import config, models, names, resources
from sluiceway.checks import activity
from sluiceway.checks.multikueue import origins, workers
from sluiceway.controller import runtime
from sluiceway.controller.checks import lazy_watch
from sluiceway.controller.checks.multikueue import logins
from sluiceway.controller.watch import sources
from sluiceway.kube import client, clock, credentials, errors

log = logging.getLogger(__name__)

PING_SECONDS = 5.0
RECONNECT_SECONDS = 1.0, 2.0, 5.0, 10.0  # the last is repeated

_FAILED = "ClientConnectionFailed"


class Connection:
    def __init__(
        self,
        running: runtime.Runtime,
        worker: workers.Worker,
        kinds: Sequence[resources.Resource],
        *,
        on_objects: Callable[[Iterable[str]], None],
        on_state: Callable[[], None],
    ) -> None:
        self.worker = worker
        self.api: client.Client | None = None
        self.watches: dict[resources.Resource, lazy_watch.LazyWatch] = {}
        self._runtime, self._kinds, self.on_objects, self._on_state = running, kinds, on_objects, on_state
        self._settings: config.Configuration = running.config
        self.origin = origins.of(running.config, running.manager.catalog)

    async def run(self, manager: client.Client, source: models.ClusterSource) -> None:
        """Until cancelled."""
        last, session = None, None
        try:
            async with asyncio.TaskGroup() as group:
                async for found in logins.kubeconfigs_at(manager, self._settings, source):
                    if found != last:
                        if session:
                            session.cancel()
                            await asyncio.wait([session])
                        last, session = found, group.create_task(self._stay_connected(found, source))
        finally:
            self._report(None, tried=False)

    async def _stay_connected(self, content: bytes | activity.Obstacle, source: models.ClusterSource) -> None:
        self._report(None, tried=False)
        allowed, failures = self._settings.sluiceway.multi_kueue.allow_in_kubeconfigs, 0
        while True:
            login = await logins.log_in(content, allowed, source) if isinstance(content, bytes) else content
            obstacle = login if isinstance(login, activity.Obstacle) else await self._until_lost(login)
            failures = 0 if self.worker.connected else min(failures + 1, len(RECONNECT_SECONDS) - 1)
            self._report(obstacle)
            await asyncio.sleep(RECONNECT_SECONDS[failures])

    async def _until_lost(self, login: credentials.Credentials) -> activity.Obstacle:
        # A short workerLostTimeout must not run out between two pings.
        pause = min(PING_SECONDS, max(0.2, self._settings.multi_kueue.worker_lost_timeout / 5))
        async with client.Client(login, timeout=2 * PING_SECONDS) as api, asyncio.TaskGroup() as group:
            api.fence = lambda: self._runtime.acting
            tasks: list[asyncio.Task[None]] = []
            try:
                await self._ping(api)
                self.api, self.watches = api, self._new_watches(api)
                tasks += (group.create_task(watch.run()) for watch in self.watches.values())
                while True:
                    await asyncio.sleep(pause)
                    await self._ping(api)
            except errors.ApiError as error:
                return activity.Obstacle(_FAILED, f"Cannot list Workloads on the worker: {error}"[:500])
            finally:
                self.api, self.watches = None, {}
                for task in tasks:
                    task.cancel()

    async def _ping(self, api: client.Client) -> None:
        """A watch that a partition has cut stays silent for over a minute."""
        try:
            async with asyncio.timeout(2 * PING_SECONDS):  # the client waits out each 429
                await api.probe(resources.WORKLOADS)
        except TimeoutError:
            raise errors.Unknown(0, f"no answer from {api.credentials.server}") from None
        if self.worker.connected:
            self.worker.last_contact = clock.now()

    def _new_watches(self, api: client.Client) -> dict[resources.Resource, lazy_watch.LazyWatch]:
        contents = self.worker.contents = workers.Contents()
        ours = f"{names.MULTIKUEUE_ORIGIN}={self.origin.label}"

        def put(resource: resources.Resource, body: sources.Body) -> None:
            if self.origin.made(body):
                self.on_objects(contents.put(resource, body))

        watched = [
            sources.Source(each, functools.partial(put, each), lambda uid: self.on_objects(contents.drop(uid)), ours)
            for each in (resources.WORKLOADS, *self._kinds)
        ]
        if self._settings.multi_kueue.dispatcher_name == names.DISPATCH_TO_SOONEST:
            watched += [
                sources.Source(each, functools.partial(contents.queues.put, each), contents.queues.drop)
                for each in (resources.CLUSTER_QUEUES, resources.LOCAL_QUEUES)
            ]
        return {each.resource: lazy_watch.LazyWatch(api, each, self._watch_changed) for each in watched}

    def _watch_changed(self) -> None:
        """A kind that the worker lacks keeps only jobs of that kind from it."""
        if not self.watches or not all(watch.listed or watch.refusal for watch in self.watches.values()):
            return
        self.worker.kinds = frozenset(each for each in self._kinds if self.watches[each].listed)
        listed = self.watches[resources.WORKLOADS].listed
        self._report(None if listed else activity.Obstacle(_FAILED, "Cannot watch Workloads on the worker"))

    def _report(self, obstacle: activity.Obstacle | None, *, tried: bool = True) -> None:
        worker = self.worker
        if obstacle and obstacle == worker.obstacle:
            return
        if obstacle:
            log.warning("A worker cluster is not connected", extra={"cluster": worker.name, "error": obstacle.message})
        worker.obstacle, worker.tried = obstacle, tried
        if worker.connected:
            worker.last_contact = clock.now()
        self._on_state()
