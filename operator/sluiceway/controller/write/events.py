"""Kubernetes Events. They are a courtesy: bounded, written last, and dropped under a burst."""

import time
import uuid
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from sluiceway.api import resources, times
from sluiceway.controller.write import alarms, dispatch
from sluiceway.kube import client, clock, errors

BACKLOG = 200  # for each of Normal and Warning
PER_SECOND = 10.0
BURST = 50.0
MESSAGE_BYTES = 1024


class Subject(NamedTuple):
    resource: resources.Resource
    namespace: str
    name: str
    uid: str


class _Event(NamedTuple):
    subject: Subject
    reason: str
    message: str
    warning: bool
    moment: float


class Events:
    def __init__(self, api: client.Client, kick: Callable[[], None]) -> None:
        self.dropped = 0
        self._api, self._kick = api, kick
        self._warnings: deque[_Event] = deque(maxlen=BACKLOG)
        self._normal: deque[_Event] = deque(maxlen=BACKLOG)
        self._tokens, self._refilled_at = BURST, time.monotonic()
        self._refill = alarms.Alarm(kick)

    def post(self, subject: Subject, reason: str, message: str, *, warning: bool = False) -> None:
        backlog = self._warnings if warning else self._normal
        self.dropped += len(backlog) == BACKLOG
        backlog.append(_Event(subject, reason, message, warning, clock.now()))
        self._kick()

    def take(self) -> dispatch.Work | None:
        if not self._warnings and not self._normal:
            return None
        now = time.monotonic()
        self._tokens, self._refilled_at = min(BURST, self._tokens + (now - self._refilled_at) * PER_SECOND), now
        if self._tokens < 1:
            self._refill.ring_within(1 / PER_SECOND)
            return None
        self._tokens -= 1
        oldest = min(filter(None, (self._warnings, self._normal)), key=lambda backlog: backlog[0].moment)
        return self._send(oldest.popleft())

    async def _send(self, event: _Event) -> None:
        resource, namespace, name, uid = event.subject
        where = {"apiVersion": resource.api_version, "kind": resource.kind, "name": name, "uid": uid}
        body = {
            "metadata": {"name": f"{name[:200].rstrip('.-')}.{uuid.uuid4().hex[:16]}"},
            "involvedObject": where | ({"namespace": namespace} if namespace else {}),
            "reason": event.reason,
            "message": event.message.encode()[:MESSAGE_BYTES].decode(errors="ignore"),
            "type": "Warning" if event.warning else "Normal",
            "source": {"component": "sluiceway"},
            "firstTimestamp": times.stamp(event.moment),
            "lastTimestamp": times.stamp(event.moment),
            "count": 1,
        }
        try:
            await self._api.create(resources.EVENTS, namespace or "default", body, metadata_only=True)
        except (errors.ApiError, errors.Fenced):
            self.dropped += 1
