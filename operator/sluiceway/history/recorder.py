"""Keeping the database up with the cluster.

Ended jobs come in HistoryBatches, and a batch is deleted only once its jobs are committed. Storing a job twice changes
nothing, so a kill at any point loses and doubles none. The watch on Workloads adds the jobs that wait or run.
"""

import asyncio
import contextlib
import itertools
import logging
import time
from collections.abc import Callable
from typing import Any, TypedDict

import msgspec

from sluiceway.api import config, days, job_records, models, records, resources, times, variants
from sluiceway.core.history import summaries
from sluiceway.history import storing
from sluiceway.history.database import Database, Unavailable
from sluiceway.kube import client, clock, errors, informer

log = logging.getLogger(__name__)

PAUSE_SECONDS = 0.5
STOCK_SECONDS = 30.0
_RETRY_SECONDS = 2.0
_BEHIND_SECONDS = 30
_BATCHES_AT_A_TIME = 20
_MOST_UNSTORED = 20_000  # beyond these, a Workload that is gone is left to its batch
_BATCHES = resources.HISTORY_BATCHES


class _OnlyMetadata(TypedDict):
    metadata: Any


class Recorder:
    def __init__(self, settings: config.Configuration, api: client.Client, database: Database) -> None:
        self._settings = settings
        self._api = api
        self._database = database
        self._workloads = informer.Relay(self._put_workload)
        self._unstored: dict[str, records.Workload] = {}
        self._batches: dict[str, client.Object] = {}  # their metadata, by UID
        self._local_queues: dict[str, tuple[tuple[str, str], str]] = {}  # by UID, with the ClusterQueue
        self._listed: set[resources.Resource] = set()
        self._missing: dict[str, int] = {}  # jobs whose Workload is gone, and when that was last known to exist
        self._stock_at = 0.0
        self._expiring = False
        self._wanted = asyncio.Event()
        self.migrated = False
        self.problem = ""  # why it last failed, until it succeeds

    @property
    def behind(self) -> bool:
        oldest = next(iter(self._batches.values()), None)
        late = oldest is not None and times.seconds(oldest["creationTimestamp"]) < clock.now() - _BEHIND_SECONDS
        return late or bool(self.problem) or not self._has_listed or len(self._unstored) > storing.AT_A_TIME

    @property
    def first_day(self) -> int:
        """Of those that are kept."""
        return max(0, days.of(clock.now()) - self._settings.sluiceway.history.keep_days)

    async def run(self) -> None:
        """Until cancelled."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._watch(resources.LOCAL_QUEUES, informer.Relay(self._put_local_queue), informer.Lean))
            tasks.create_task(self._watch(resources.WORKLOADS, self._workloads, informer.Lean))
            tasks.create_task(self._watch(_BATCHES, informer.Relay(self._put_batch), _OnlyMetadata))
            tasks.create_task(self._work())

    @property
    def _has_listed(self) -> bool:
        return len(self._listed) == 3

    async def _watch(self, resource: resources.Resource, store: informer.Relay, item: Any) -> None:
        def listed() -> None:
            self._listed.add(resource)
            self._wanted.set()

        await informer.Informer(self._api, resource, {}, store, item=item).run(
            listed, lambda _: self._listed.discard(resource)
        )

    def _put_workload(self, uid: str, body: client.Object | None) -> None:
        if body:
            record = records.workload(body)
            if not variants.is_variant(record):  # it is no job
                self._unstored[uid] = record
                self._wanted.set()
        elif len(self._unstored) > _MOST_UNSTORED:
            self._unstored.pop(uid, None)

    def _put_batch(self, uid: str, body: client.Object | None) -> None:
        if body:
            self._batches[uid] = {key: body["metadata"][key] for key in ("name", "creationTimestamp")}
            self._wanted.set()
        else:
            self._batches.pop(uid, None)

    def _put_local_queue(self, uid: str, body: client.Object | None) -> None:
        if body:
            key = body["metadata"]["namespace"], body["metadata"]["name"]
            self._local_queues[uid] = key, (body.get("spec") or {}).get("clusterQueue", "")
        else:
            self._local_queues.pop(uid, None)

    async def _work(self) -> None:
        while True:
            self._wanted.clear()
            try:
                more = await self._step()
            except (Unavailable, errors.ApiError) as error:
                if str(error) != self.problem:
                    log.warning("Could not record jobs, and will try again", extra={"error": str(error)})
                self.problem = str(error)
                # A full disk must get room from what has expired, and a database may come back empty.
                self._expiring = True
                await self._try(self._migrate)
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            if self.problem:
                log.info("Recording jobs again")
            self.problem = ""
            if not more:
                await asyncio.sleep(PAUSE_SECONDS)
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._wanted.wait(), max(1.0, self._stock_at - time.monotonic()))

    async def _try(self, work: Callable[[], None]) -> None:
        with contextlib.suppress(Unavailable):
            await asyncio.to_thread(work)

    def _migrate(self) -> None:
        self._database.migrate()
        self.migrated = True
        storing.note_beginning(self._database, int(clock.now()))

    async def _step(self) -> bool:
        """A little of each kind of work. True if more is left."""
        if not self.migrated:
            await asyncio.to_thread(self._migrate)
            log.info("Recording jobs")
        if self._expiring:
            # Nothing could bring back what a wrong clock had deleted.
            doubted = clock.OF_THIS_PROCESS.doubted
            self._expiring = not doubted and await asyncio.to_thread(storing.expire, self._database, self.first_day)
        await self._take_batches()
        more_workloads = resources.LOCAL_QUEUES in self._listed and await self._store_workloads()
        if self._has_listed and not self._batches and not more_workloads and time.monotonic() >= self._stock_at:
            await self._take_stock()
        return more_workloads or self._expiring or len(self._batches) >= _BATCHES_AT_A_TIME

    async def _take_batches(self) -> None:
        for uid, known in list(itertools.islice(self._batches.items(), _BATCHES_AT_A_TIME)):
            body = await self._api.get(_BATCHES, "", known["name"])
            if body and body["metadata"]["uid"] == uid and await asyncio.to_thread(self._store_batch, body):
                version = body["metadata"]["resourceVersion"]
                with contextlib.suppress(errors.Conflict):  # a gap has grown, and the watch brings it again
                    await self._api.delete(_BATCHES, "", known["name"], uid=uid, version=version)
            if self._batches.get(uid) is known:
                del self._batches[uid]

    def _store_batch(self, body: client.Object) -> bool:
        """False if it must be left for a later release."""
        name = body["metadata"]["name"]
        spec = msgspec.convert(body["spec"], models.HistoryBatchSpec)
        if spec.format > job_records.FORMAT:
            log.warning("A batch is from a later release, and is left for it", extra={"batch": name})
            return False
        gap = spec.gap
        try:
            storing.store(self._database, job_records.unpacked(spec.data))
        except ValueError as error:
            log.error("A batch cannot be read, and is recorded as a gap", extra={"batch": name, "error": str(error)})
            created = int(times.seconds(body["metadata"]["creationTimestamp"]))
            gap = models.HistoryGap(start=created, end=created, jobs=spec.jobs)
        if gap:
            storing.store_gap(self._database, name, gap)
        return True

    async def _store_workloads(self) -> bool:
        """True if more are left."""
        some = list(itertools.islice(self._unstored.values(), storing.AT_A_TIME))
        if not some:
            return False
        more = len(some) < len(self._unstored)
        queues = dict(self._local_queues.values())
        labels = self._settings.recorded_labels
        jobs = [summaries.of(record, queues.get((record.namespace, record.queue_name), ""), labels) for record in some]
        await asyncio.to_thread(storing.store, self._database, jobs)
        for record in some:
            if self._unstored.get(record.uid) is record:
                del self._unstored[record.uid]
        return more

    async def _take_stock(self) -> None:
        """A job that is missing twice in a row has no batch on its way."""
        live, last_time = await asyncio.to_thread(storing.take_stock, self._database, int(clock.now()))
        missing = live.difference(self._workloads.uids())
        lost = {uid: moment for uid, moment in self._missing.items() if uid in missing}
        await asyncio.to_thread(storing.presume_ended, self._database, lost)
        self._missing = dict.fromkeys(missing - lost.keys(), last_time)
        self._stock_at = time.monotonic() + STOCK_SECONDS
        self._expiring = True
