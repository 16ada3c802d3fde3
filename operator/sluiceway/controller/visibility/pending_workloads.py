"""Kueue's visibility API: a queue's pending workloads in order, with their positions from 0.

Only what is stored counts, and nothing that the leader has merely decided, so every replica gives the same answer.
"""

import asyncio
import collections
import heapq
import itertools
import re
from collections.abc import Callable, Iterable, Iterator

import msgspec
from aiohttp import web

from sluiceway.api import aggregated, records, times
from sluiceway.controller.visibility import callers, limits, replies
from sluiceway.core import manager
from sluiceway.core.pending import queue_order
from sluiceway.core.state import local_queue_usage, pending_queue, queues, totals
from sluiceway.kube import reviews

DEFAULT_LIMIT = 1000
LARGEST_LIMIT = 100_000

_AT_A_TIME = 1000

# As in `queue_order.Line`. An order ends in the UID, so no two are equal.
_Ranked = tuple[float, pending_queue.Turn, pending_queue.Order, records.Workload]


class _Shape(msgspec.Struct, rename="camel", omit_defaults=True, gc=False):
    pass


class OwnerReference(_Shape):
    api_version: str
    kind: str
    name: str
    uid: str


class Metadata(_Shape):
    name: str
    namespace: str
    creation_timestamp: str
    owner_references: list[OwnerReference] = []


class PendingWorkload(_Shape):
    metadata: Metadata
    priority: int
    local_queue_name: str
    position_in_cluster_queue: int
    position_in_local_queue: int


class PendingWorkloads:
    def __init__(self, world: manager.Manager, reviewer: reviews.Reviewer, busy: Callable[[], bool]) -> None:
        self._world, self._reviewer, self._busy = world, reviewer, busy
        # kueuectl asks once for each ClusterQueue.
        self._limiter = limits.Limiter(per_second=50, burst=500, each_at_once=8, all_at_once=64)
        self._one_at_a_time = asyncio.Lock()

    def routes(self) -> list[web.RouteDef]:
        base = f"/apis/{aggregated.VISIBILITY}/{{version:{'|'.join(aggregated.VERSIONS[aggregated.VISIBILITY])}}}"
        return [
            web.get(f"{base}/clusterqueues/{{name}}/pendingworkloads", self._serve),
            web.get(f"{base}/namespaces/{{namespace}}/localqueues/{{name}}/pendingworkloads", self._serve),
        ]

    async def _serve(self, request: web.Request) -> web.StreamResponse:
        namespace, name = request.match_info.get("namespace", ""), request.match_info["name"]
        user = await callers.identify(self._reviewer, request)
        with self._limiter.letting_in(user.name):
            resource = "localqueues" if namespace else "clusterqueues"
            access = reviews.Access("get", aggregated.VISIBILITY, resource, "pendingworkloads", namespace, name)
            await callers.authorise(self._reviewer, user, access)
            offset, limit = _number(request, "offset"), _number(request, "limit") or DEFAULT_LIMIT
            async with self._one_at_a_time:
                items = await self.page(namespace, name, max(0, offset), min(max(0, limit), LARGEST_LIMIT))
            version = f"{aggregated.VISIBILITY}/{request.match_info['version']}"
            start = f'{{"kind":"PendingWorkloadsSummary","apiVersion":"{version}","metadata":{{}},"items":['
            return await replies.streamed(request, [start.encode(), *items, b"]}"])

    async def page(self, namespace: str, name: str, offset: int, limit: int) -> list[bytes]:
        """The items as JSON, in pieces. Without a namespace, the name is a ClusterQueue's."""
        pending = self._pending(queue) if (queue := self._queue(namespace, name)) else ()
        runs = [sorted(some) async for some in limits.in_slices(pending, 2 * _AT_A_TIME, self._busy)]
        pieces: list[bytes] = []
        async for places in limits.in_slices(_places(heapq.merge(*runs)), _AT_A_TIME, self._busy):
            own = [
                each for each in places if not namespace or (each[0].namespace, each[0].queue_name) == (namespace, name)
            ]
            wanted = own[offset : offset + limit]
            offset, limit = max(0, offset - len(own)), limit - len(wanted)
            if wanted:
                pieces.append(b"," * bool(pieces) + msgspec.json.encode(list(itertools.starmap(_item, wanted)))[1:-1])
            if not limit:
                break
        return pieces

    def _queue(self, namespace: str, name: str) -> queues.ClusterQueueState | None:
        """None for a LocalQueue whose ClusterQueue is missing."""
        if namespace:
            local = self._world.local_queues.get(f"{namespace}/{name}")
            if local and local.model and local.model.spec.stop_policy == "None":
                return local.queue if local.queue and local.queue.model else None
        elif (queue := self._world.forest.queues.get(name)) and queue.model:
            return queue
        kind = "localqueue" if namespace else "clusterqueue"
        details = {"name": name, "group": aggregated.VISIBILITY, "kind": kind}
        raise replies.Refusal(404, f'{kind}.{aggregated.VISIBILITY} "{name}" not found', details)

    def _pending(self, queue: queues.ClusterQueueState) -> Iterator[_Ranked]:
        """Over copies, since the manager goes on meanwhile."""
        members = [
            (self._stored_usage(queue, each), list(each.workloads.values())) for each in queue.local_queues.values()
        ]
        line = queue_order.Line(queue, self._world.clock())
        return (
            (usage, line.turn_by_rules(entry), entry.order, entry.record)
            for usage, entries in members
            for entry in entries
            if entry.counted and entry.counted.queue == queue.name and (entry.counted.pending or entry.assumed)
            if not entry.counted.is_variant
        )

    def _stored_usage(self, queue: queues.ClusterQueueState, local: queues.LocalQueueState) -> float:
        """With admission fair sharing. The leader's own figure can be ahead of the LocalQueue's status."""
        settings, history = self._world.config.admission_fair_sharing, local_queue_usage.UsageHistory()
        if not (settings and queue.orders_by_usage and local.model):
            return 0.0
        if (sharing := local.model.status.fair_sharing) and sharing.admission_fair_sharing_status:
            history.load(sharing.admission_fair_sharing_status)
        return history.usage(settings, totals.Totals(), local.weight)


def _places(line: Iterable[_Ranked]) -> Iterator[tuple[records.Workload, int, int]]:
    ahead = collections.Counter[tuple[str, str]]()
    for position, (_, _, _, record) in enumerate(line):
        local = record.namespace, record.queue_name
        yield record, position, ahead[local]
        ahead[local] += 1


def _item(record: records.Workload, in_cluster_queue: int, in_local_queue: int) -> PendingWorkload:
    owners = [OwnerReference(each.api_version, each.kind, each.name, each.uid) for each in record.owners]
    metadata = Metadata(record.name, record.namespace, times.stamp(record.created), owners)
    return PendingWorkload(metadata, record.priority, record.queue_name, in_cluster_queue, in_local_queue)


def _number(request: web.Request, key: str) -> int:
    text = request.query.get(key) or "0"
    if not re.fullmatch(r"[+-]?[0-9]{1,19}", text):
        raise replies.Refusal(400, f"{key} must be a whole number")
    return int(text)
