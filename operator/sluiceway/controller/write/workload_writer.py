"""Sending the manager's writes to Workloads, and telling it how each ended.

A write whose result is unknown may still land, so its decision is sent again until the object's version has moved on.
"""

import asyncio
import http
import logging
from collections import deque
from dataclasses import dataclass

from sluiceway.api import models, resources
from sluiceway.controller import runtime
from sluiceway.controller.watch import census, sources
from sluiceway.controller.write import dispatch, work_queues
from sluiceway.core import writes
from sluiceway.kube import errors

log = logging.getLogger(__name__)

LOOKS_AT_A_TIME = 200  # after a restart or an edit, tens of thousands of Workloads can turn out to need no write


@dataclass(slots=True)
class _Attempt:
    write: writes.Write
    failures: int = 0
    may_have_landed: bool = False


def start(running: runtime.Runtime) -> None:
    _WorkloadWriter(running).join()


class _WorkloadWriter:
    def __init__(self, running: runtime.Runtime) -> None:
        self._runtime, self._manager, self._api = running, running.manager, running.client
        self._feed = running.feeds[resources.WORKLOADS]
        self._resends: deque[_Attempt] = deque()

    def join(self) -> None:
        running = self._runtime
        running.dispatcher.urgent.append(dispatch.Lane(self._take_urgent))
        running.dispatcher.background.append(
            dispatch.Lane(self._take_reason, width_when_calm=2, trickles_in_burst=True)
        )

    def _take_urgent(self) -> dispatch.Work | None:
        if self._resends:
            self._runtime.writes_to_resend -= 1
            attempt = self._resends.popleft()
            attempt.write = self._manager.to_resend(attempt.write)
            return self._send(attempt)
        return self._take(reasons_too=False)

    def _take_reason(self) -> dispatch.Work | None:
        return self._take(reasons_too=True)

    def _take(self, *, reasons_too: bool) -> dispatch.Work | None:
        if write := self._manager.next_write(reasons_too=reasons_too, most=LOOKS_AT_A_TIME):
            return self._send(_Attempt(write))
        reason_due = self._manager.next_reason_due() if reasons_too else None
        if reason_due is not None and reason_due <= self._manager.clock():
            self._runtime.kick()
        return None

    async def _send(self, attempt: _Attempt) -> None:
        write = attempt.write
        try:
            if not self._manager.may_land(write):
                self._manager.superseded(write)
            else:
                await self._conclude(attempt)
        except (errors.ApiError, errors.Fenced) as error:
            self._runtime.writes_to_resend += 1
            attempt.failures += 1
            attempt.may_have_landed |= isinstance(error, errors.Unknown)
            if not isinstance(error, errors.Fenced):
                log.warning("A write will be sent again", extra=_fields(write, error))
            asyncio.get_running_loop().call_later(
                min(5.0, work_queues.backoff(attempt.failures)), self._resend, attempt
            )

    async def _conclude(self, attempt: _Attempt) -> None:
        write = attempt.write
        try:
            version = await self._request(write)
        except (errors.Conflict, errors.NotFound):
            if self._manager.may_land(write):
                await census.reread(self._api, self._feed, write.uid, write.namespace, write.name)
            if self._manager.may_land(write):
                raise
            self._manager.superseded(write)
        except errors.Refused as error:
            # An expired token says nothing about this workload, which keeps its turn.
            if attempt.may_have_landed or error.status == http.HTTPStatus.UNAUTHORIZED:
                raise
            log.warning("The API server refused a write", extra=_fields(write, error))
            self._manager.refused(write, error.message)
        else:
            self._manager.written(write, version)
            # Only if the manager took the reply in, which it does not after the Lease was lost.
            if entry := self._manager.workloads.get(write.uid):
                self._feed.advance(write.uid, entry.record.version)

    async def _request(self, write: writes.Write) -> int:
        where = resources.WORKLOADS, write.namespace, write.name
        match write.action:
            case writes.Action.PATCH_STATUS:
                reply = await self._api.patch(*where, write.patch(), subresource="status", once=True)
                return sources.version_of(reply)
            case writes.Action.PATCH:
                reply = await self._api.patch(*where, write.patch(), metadata_only=False)
                self._feed.observe(reply)
                # Removing the last finalizer of a deleted object answers with the object as it was.
                if reply["metadata"].get("deletionTimestamp") and sources.version_of(reply) <= write.version:
                    self._feed.forget(write.uid)
            case writes.Action.CREATE_VARIANT:
                await self._create_variant(write)
            case writes.Action.DELETE:
                await self._api.delete(*where, uid=write.uid)
            case writes.Action.DELETE_OWNERS:
                for owner in write.owners:
                    await self._delete_owner(write.namespace, owner)
        return 0

    async def _create_variant(self, write: writes.Write) -> None:
        """A failure must not hold up the writes to its parent. The manager asks again if it does not see it."""
        try:
            self._feed.observe(await self._api.create(resources.WORKLOADS, write.namespace, write.changes))
        except errors.ApiError as error:
            log.warning("A variant was not created", extra=_fields(write, error))

    async def _delete_owner(self, namespace: str, owner: models.OwnerReference) -> None:
        group = owner.api_version.rpartition("/")[0]
        for resource in self._runtime.feeds:
            if (resource.group, resource.kind) == (group, owner.kind):
                try:
                    await self._api.delete(resource, namespace, owner.name, uid=owner.uid)
                except errors.Conflict:
                    return  # a namesake has taken its place

    def _resend(self, attempt: _Attempt) -> None:
        self._resends.append(attempt)
        self._runtime.kick()


def _fields(write: writes.Write, error: Exception) -> dict[str, str]:
    return {"workload": f"{write.namespace}/{write.name}", "error": str(error)}
