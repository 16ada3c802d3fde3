"""How much room a worker's queues have, as far as their status tells. It only orders the workers."""

import collections
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sluiceway.api import conditions, models, quantity, resources

_Pair = tuple[str, str]  # flavor and resource


@dataclass(slots=True)
class _Queue:
    name: str
    cohort: str
    unused: dict[_Pair, int]
    borrowing_limits: dict[_Pair, int]
    promised: collections.Counter[str] = field(default_factory=collections.Counter)
    """Sent there since the status was written."""


class Queues:
    def __init__(self) -> None:
        self._cluster_queues: dict[str, _Queue] = {}
        self._local_queues: dict[str, str] = {}
        self._names: dict[str, str] = {}

    def put(self, resource: resources.Resource, body: dict[str, Any]) -> None:
        model = models.read(resource.kind, body)
        metadata = model.metadata
        self.drop(metadata.uid)
        if not conditions.true(model.status.conditions, conditions.ACTIVE):
            return
        if resource == resources.LOCAL_QUEUES:
            self._names[metadata.uid] = key = f"{metadata.namespace}/{metadata.name}"
            self._local_queues[key] = model.spec.cluster_queue
        else:
            self._names[metadata.uid], self._cluster_queues[metadata.name] = metadata.name, _read(model)

    def drop(self, uid: str) -> None:
        name = self._names.pop(uid, "")
        self._local_queues.pop(name, None)
        self._cluster_queues.pop(name, None)

    def fits(self, local_queue: str, requests: Mapping[str, int]) -> float:
        """How many such workloads the idle quota would take, borrowing included. -1 if the queue is not active."""
        queue = self._cluster_queues.get(self._local_queues.get(local_queue, ""))
        if queue is None:
            return -1
        cohort = [each for each in self._cluster_queues.values() if queue.cohort and each.cohort == queue.cohort]
        room = dict.fromkeys(requests, 0)
        for pair, unused in queue.unused.items():
            idle = sum(each.unused.get(pair, 0) for each in cohort) if cohort else unused
            idle = min(idle, unused + queue.borrowing_limits.get(pair, idle - unused))
            room[pair[1]] = max(room.get(pair[1], 0), idle - queue.promised[pair[1]])
        return min((room[name] / amount for name, amount in requests.items() if amount), default=0)

    def promise(self, local_queue: str, requests: Mapping[str, int]) -> None:
        if queue := self._cluster_queues.get(self._local_queues.get(local_queue, "")):
            queue.promised.update(requests)


def _read(model: models.ClusterQueue) -> _Queue:
    queue = _Queue(model.metadata.name, model.spec.cohort_name or "", {}, {})
    for flavor in (flavor for group in model.spec.resource_groups for flavor in group.flavors):
        for each in flavor.resources:
            queue.unused[flavor.name, each.name] = quantity.amount(each.name, each.nominal_quota)
            if each.borrowing_limit is not None:
                queue.borrowing_limits[flavor.name, each.name] = quantity.amount(each.name, each.borrowing_limit)
    for reserved in model.status.flavors_reservation:
        for used in reserved.resources:
            if (reserved.name, used.name) in queue.unused:
                queue.unused[reserved.name, used.name] -= quantity.amount(used.name, used.total or 0)
    return queue
