"""Putting the records of ended workloads into HistoryBatches, which wait in the API server for the recorder.

At most one is written a second, unless it is full. Once the backlog has reached its bound, jobs are only counted.
"""

import asyncio
import contextlib
import itertools
import logging
import time
import uuid
from typing import NamedTuple

import msgspec

from sluiceway.api import job_records, limits, models, names, resources, times
from sluiceway.controller import runtime
from sluiceway.core.history import summaries
from sluiceway.core.state import history_outbox
from sluiceway.core.state.history_outbox import Entry
from sluiceway.kube import client, clock, errors
from sluiceway.metrics import snapshots

log = logging.getLogger(__name__)

PAUSE_SECONDS = 1.0
_RECOUNT_SECONDS = 5.0
_RECOUNTED_PER_SECOND = 200  # batches, so that a long backlog is listed less often
_JOBS_IN_A_BATCH = 500
_BYTES_IN_A_BATCH = 2**19  # before they are compressed
_LARGEST_DATA = 2**20
_AT_A_TIME = 25
_BATCHES = resources.HISTORY_BATCHES


class _Backlog(NamedTuple):
    batches: int = 0
    jobs: int = 0
    size: int = 0
    oldest: float | None = None

    def plus(self, metadata: client.Object) -> "_Backlog":
        annotations = metadata.get("annotations") or {}
        jobs, size = (annotations.get(key, "") for key in (names.BATCH_JOBS, names.BATCH_BYTES))
        created = times.seconds(metadata["creationTimestamp"])
        return _Backlog(
            self.batches + 1,
            self.jobs + (int(jobs) if jobs.isdecimal() else 0),
            self.size + max(int(size) if size.isdecimal() else 0, limits.SMALLEST_BATCH_BYTES),
            min(created, self.oldest or created),
        )


class HistoryWriter:
    """A record stays true when its writer no longer leads, so the client needs no fence."""

    def __init__(self, running: runtime.Runtime, unfenced: client.Client) -> None:
        self._runtime = running
        self._api = unfenced
        self._label_keys = running.config.recorded_labels
        self._most_bytes = running.config.sluiceway.history.max_backlog_mebibytes * 2**20
        self._wanted = asyncio.Event()
        self._outbox = history_outbox.Outbox(clock.now, lambda: running.manager.leading, self._wanted.set)
        self._backlog = _Backlog()
        self._recount_at: float | None = None
        self._written_since_count = True
        self._gap: tuple[str, models.HistoryGap] | None = None
        self._dropped = 0
        running.manager.history = self._outbox
        running.manager.observers.append(self._outbox)
        running.history = self._health
        running.on_leading(self._recount_soon)

    async def run(self) -> None:
        """Until cancelled."""
        failing = False
        while True:
            await self._until_due()
            try:
                if self._recount_at is not None and self._recount_at <= time.monotonic():
                    await self._recount()
                full = await self._write_some()
                failing = False
            except errors.ApiError as error:
                if not failing:
                    log.warning("Could not hand jobs to the history", extra={"error": str(error)})
                full = False
                failing = True
            await asyncio.sleep(0 if full else PAUSE_SECONDS)

    def _recount_soon(self) -> None:
        self._recount_at = 0.0
        self._wanted.set()

    async def _until_due(self) -> None:
        if not self._outbox.waiting:
            seconds = None if self._recount_at is None else max(0.0, self._recount_at - time.monotonic())
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._wanted.wait(), seconds)
        self._wanted.clear()

    async def _recount(self) -> None:
        backlog = _Backlog()
        async for page in self._api.pages(_BATCHES, metadata_only=True):
            for item in page:
                backlog = backlog.plus(item["metadata"])
        self._backlog = backlog
        self._written_since_count = False
        seconds = max(_RECOUNT_SECONDS, backlog.batches / _RECOUNTED_PER_SECOND)
        self._recount_at = time.monotonic() + seconds if backlog.batches and self._runtime.elected else None

    async def _write_some(self) -> bool:
        """True if more are waiting than one batch takes."""
        entries, lines = await self._take()
        if not entries:
            return False
        more = len(entries) < len(self._outbox.waiting)
        if self._backlog.size >= self._most_bytes and self._written_since_count:
            await self._recount()
        data = job_records.packed(lines)
        dropped = overflow = self._outbox.overflow
        if self._backlog.size < self._most_bytes and len(data) <= _LARGEST_DATA:
            await self._create(len(lines), data)
        else:
            dropped += sum(entry.is_missing for entry in entries)
        if dropped:
            await self._note_gap(dropped)
            self._outbox.overflow -= overflow  # more may have come during the write
        elif self._backlog.size < self._most_bytes:
            self._gap = None
        manager = self._runtime.manager
        for entry in entries:
            exists = entry.record.uid in manager.workloads
            self._outbox.stored(entry, exists=exists)
            if exists:
                manager.due_writes[entry.record.uid] = None
        self._runtime.kick()
        return more

    async def _take(self) -> tuple[list[Entry], list[bytes]]:
        entries = list(itertools.islice(self._outbox.waiting.values(), _JOBS_IN_A_BATCH))
        lines: list[bytes] = []
        size = 0
        for entry in entries:
            line = job_records.encode(summaries.of(entry.record, entry.cluster_queue, self._label_keys, entry.gone_at))
            size += len(line)
            if lines and size > _BYTES_IN_A_BATCH:
                break
            lines.append(line)
            if len(lines) % _AT_A_TIME == 0:
                await asyncio.sleep(0)
        return entries[: len(lines)], lines

    async def _create(self, jobs: int, data: str) -> None:
        annotations = {names.BATCH_JOBS: str(jobs), names.BATCH_BYTES: str(len(data))}
        spec = models.HistoryBatchSpec(format=job_records.FORMAT, jobs=jobs, data=data)
        body = _body({"name": f"jobs-{uuid.uuid4()}", "annotations": annotations}, spec)
        created = await self._api.create(_BATCHES, "", body, metadata_only=True)
        self._backlog = self._backlog.plus(created["metadata"])
        self._written_since_count = True
        if self._recount_at is None:
            self._recount_at = time.monotonic() + _RECOUNT_SECONDS

    async def _note_gap(self, jobs: int) -> None:
        """One object grows with the gap. The recorder may take it at any time, and keeps the latest figures."""
        now = int(clock.now())
        if self._gap is None:
            log.error("The history's backlog is full, so ended jobs are dropped", extra={"bytes": self._backlog.size})
        name, before = self._gap or (f"gap-{uuid.uuid4()}", models.HistoryGap(start=now, end=now, jobs=0))
        self._gap = name, before
        gap = msgspec.structs.replace(before, end=now, jobs=before.jobs + jobs)
        await self._api.request(
            "PATCH",
            _BATCHES.path(name=name),
            _body({"name": name}, models.HistoryBatchSpec(format=job_records.FORMAT, gap=gap)),
            params={"fieldManager": client.FIELD_MANAGER},
            content_type="application/apply-patch+yaml",
        )
        self._gap = name, gap
        self._dropped += jobs

    def _health(self) -> snapshots.History:
        waiting = self._outbox.waiting
        moments = [self._backlog.oldest, next(iter(waiting.values())).since if waiting else None]
        return snapshots.History(
            backlog_jobs=self._backlog.jobs + len(waiting),
            backlog_ratio=self._backlog.size / self._most_bytes,
            oldest=min(filter(None, moments), default=None),
            dropped_jobs=self._dropped + self._outbox.overflow,
        )


def _body(metadata: client.Object, spec: models.HistoryBatchSpec) -> client.Object:
    return {"apiVersion": _BATCHES.api_version, "kind": _BATCHES.kind, "metadata": metadata, "spec": spec}
