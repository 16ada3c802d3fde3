"""Writing the status and finalizers of queues and their kin: only on a change, and seldom during a burst."""

import math
import time

from sluiceway.api import resources
from sluiceway.controller import runtime
from sluiceway.controller.watch import census, sources
from sluiceway.controller.write import alarms, dispatch, work_queues
from sluiceway.core import writes
from sluiceway.core.inputs import catalog
from sluiceway.kube import errors

# The least time between two writes to one object. The first after a quiet spell waits only for its batch to gather.
GATHER_SECONDS = 0.1
INTERVAL_SECONDS = 1.0
INTERVAL_IN_BURST_SECONDS = 10.0
# And between any two, on average. Among a thousand queues, each admission would otherwise bring two with it.
APART_IN_BURST_SECONDS = 0.1

_RESOURCES = {resource.kind: resource for resource in resources.DECISION_INPUTS}
_WRITTEN_KINDS = (
    "ClusterQueue",
    "LocalQueue",
    "Cohort",
    "QueuePolicy",
    "Reservation",
    "AdmissionCheck",
    "ResourceFlavor",
    "Topology",
)

Key = tuple[str, str]


def start(running: runtime.Runtime) -> None:
    _StatusWriter(running).join()


class _StatusWriter:
    def __init__(self, running: runtime.Runtime) -> None:
        self._runtime, self._manager = running, running.manager
        self._queue = work_queues.WorkQueue("statuses", self._write, running.kick)
        self._written_at: dict[Key, float] = {}
        self._put_off: dict[Key, None] = {}
        self._alarm = alarms.Alarm(self._reconsider)
        self._paused_until, self._pause = -math.inf, alarms.Alarm(running.kick)

    def join(self) -> None:
        running = self._runtime
        running.work_queues.append(self._queue)
        running.dispatcher.background.append(dispatch.Lane(self._take, width_when_busy=1, width_when_calm=4))
        running.on_catalog(self._catalog_changed)
        running.on_catalog(self._review_policy_names)

    def _review_policy_names(self, change: catalog.Change) -> None:
        """A budget can name LocalQueues."""
        if change.kind == "LocalQueue" and not (change.old and change.new and change.old.spec == change.new.spec):
            for local in filter(None, (change.old, change.new)):
                queue = self._manager.forest.queues.get(local.spec.cluster_queue)
                if queue and queue.policy.name:
                    self._manager.due_statuses["QueuePolicy", queue.policy.name] = None

    def _catalog_changed(self, change: catalog.Change) -> None:
        """Somebody waits for the answer to an edit, or for a finalizer to go, so a burst must not hold that up."""
        if change.new and change.kind in _WRITTEN_KINDS and self._runtime.dispatcher.in_burst:
            before, after = change.old and change.old.metadata, change.new.metadata
            if not before or before.generation != after.generation:
                self._written_at.pop((change.kind, change.key), None)
                self._queue.add((change.kind, change.key), first=True)

    def _take(self) -> dispatch.Work | None:
        for key in self._manager.due_statuses:
            if (wait := self._wait(key)) <= INTERVAL_SECONDS:
                self._queue.add_after(key, max(GATHER_SECONDS, wait))
            else:
                self._put_off[key] = None
                self._alarm.ring_within(INTERVAL_SECONDS)
        self._manager.due_statuses.clear()
        if self._runtime.dispatcher.in_burst and (pause := self._paused_until - time.monotonic()) > 0:
            self._pause.ring_within(pause)
            return None
        return self._queue.take()

    def _reconsider(self) -> None:
        """The burst may have ended."""
        self._manager.due_statuses.update(self._put_off)
        self._put_off.clear()
        self._runtime.kick()

    def _wait(self, key: Key) -> float:
        interval = INTERVAL_IN_BURST_SECONDS if self._runtime.dispatcher.in_burst else INTERVAL_SECONDS
        return self._written_at.get(key, -math.inf) + interval - time.monotonic()

    async def _write(self, key: Key) -> None:
        if self._wait(key) > GATHER_SECONDS:
            self._manager.due_statuses[key] = None
            return
        self._written_at.pop(key, None)
        while write := self._manager.status_write(*key):
            if self._runtime.dispatcher.in_burst:
                self._paused_until = max(self._paused_until, time.monotonic()) + APART_IN_BURST_SECONDS
            await self._send(write)
            if write.action is writes.Action.PATCH_STATUS:
                self._written_at[key] = time.monotonic()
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
