"""Writing the usage ledger: one conditional write for each active LocalQueue and flush interval."""

from sluiceway.api import resources, usage_records
from sluiceway.controller import runtime
from sluiceway.controller.watch import census
from sluiceway.controller.write import dispatch, work_queues
from sluiceway.core.usage.ledger import Ledger, RecordWrite
from sluiceway.kube import clock, errors

_RECORDS = resources.USAGE_RECORDS


def start(running: runtime.Runtime, ledger: Ledger) -> None:
    _UsageWriter(running, ledger).join()


class _UsageWriter:
    def __init__(self, running: runtime.Runtime, ledger: Ledger) -> None:
        self._runtime, self._ledger = running, ledger
        self._queue = work_queues.WorkQueue("usage", self._flush, running.kick)

    def join(self) -> None:
        running = self._runtime
        running.work_queues.append(self._queue)
        lane = dispatch.Lane(self._take, width_when_busy=1, width_when_calm=4, trickles_in_burst=True)
        running.dispatcher.background.append(lane)
        running.on_leading(self._ledger.lead)

    def _take(self) -> dispatch.Work | None:
        for key, seconds in self._ledger.due.items():
            self._queue.add_after(key, seconds)
        self._ledger.due.clear()
        return self._queue.take()

    async def _flush(self, key: str) -> None:
        now = clock.now()
        while write := self._ledger.next_write(key, now, retiring=not clock.OF_THIS_PROCESS.doubted):
            try:
                await self._send(write)
            except (errors.Conflict, errors.NotFound):
                await self._reread(write.record)
                raise
        if (seconds := self._ledger.seconds_to_next_write(key)) is not None:
            self._queue.add_after(key, seconds)

    async def _send(self, write: RecordWrite) -> None:
        api, (record, delete) = self._runtime.client, write
        if delete:
            await api.delete(_RECORDS, "", record.name, uid=record.uid, version=str(record.version))
            self._runtime.feeds[_RECORDS].forget(record.uid)
        elif record.uid:
            patch = {"metadata": {"resourceVersion": str(record.version)}, "spec": record.body()["spec"]}
            self._runtime.observe(_RECORDS, await api.patch(_RECORDS, "", record.name, patch, metadata_only=False))
        else:
            self._runtime.observe(_RECORDS, await api.create(_RECORDS, "", record.body()))

    async def _reread(self, record: usage_records.UsageRecord) -> None:
        if record.uid:
            await census.reread(self._runtime.client, self._runtime.feeds[_RECORDS], record.uid, "", record.name)
        elif found := await self._runtime.client.get(_RECORDS, "", record.name):
            self._runtime.observe(_RECORDS, found)
