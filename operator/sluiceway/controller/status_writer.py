"""Writing the status and finalizers of queues and their kin: only on a change, and seldom during a burst."""

import time

from sluiceway.api import resources
from sluiceway.controller import census, dispatch, runtime, sources, work_queues
from sluiceway.core import writes
from sluiceway.kube import errors

# The least time between two writes to one object. The first after a quiet spell waits only for its batch to gather.
GATHER_SECONDS = 0.1
INTERVAL_SECONDS = 1.0
INTERVAL_IN_BURST_SECONDS = 5.0

_RESOURCES = {resource.kind: resource for resource in resources.DECISION_INPUTS}

Key = tuple[str, str]


class StatusWriter:
    def __init__(self, running: runtime.Runtime) -> None:
        self._runtime, self._manager = running, running.manager
        self._queue = work_queues.WorkQueue("statuses", self._write, running.kick)
        self._quiet_until: dict[Key, float] = {}
        running.work_queues.append(self._queue)
        running.dispatcher.background.append(dispatch.Lane(self._take, width_when_busy=1, width_when_calm=4))

    def _take(self) -> dispatch.Work | None:
        now = time.monotonic()
        for key in self._manager.due_statuses:
            self._queue.add_after(key, max(GATHER_SECONDS, self._quiet_until.get(key, 0.0) - now))
        self._manager.due_statuses.clear()
        return self._queue.take()

    async def _write(self, key: Key) -> None:
        if self._quiet_until.get(key, 0.0) > time.monotonic() + GATHER_SECONDS:
            self._manager.due_statuses[key] = None
            return
        self._quiet_until.pop(key, None)
        while write := self._manager.status_write(*key):
            await self._send(write)
            if write.action is writes.Action.PATCH_STATUS:
                backlog = len(self._manager.due_writes) > self._runtime.dispatcher.limit
                self._quiet_until[key] = time.monotonic() + (INTERVAL_IN_BURST_SECONDS if backlog else INTERVAL_SECONDS)
                return

    async def _send(self, write: writes.Write) -> None:
        resource, api = _RESOURCES[write.kind], self._runtime.client
        feed, subresource = self._runtime.feeds[resource], "status" * (write.action is writes.Action.PATCH_STATUS)
        try:
            reply = await api.patch(
                resource, write.namespace, write.name, write.patch(), subresource=subresource, metadata_only=False
            )
        except (errors.Conflict, errors.NotFound):
            await census.reread(api, feed, write.uid, write.namespace, write.name)
            raise
        if (
            not subresource
            and reply["metadata"].get("deletionTimestamp")
            and sources.version_of(reply) <= write.version
        ):
            feed.forget(write.uid)  # its last finalizer is gone, and so is it
        else:
            feed.observe(reply)
