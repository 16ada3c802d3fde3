"""What the manager knows of one worker cluster."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sluiceway.api import records, resources
from sluiceway.checks import activity
from sluiceway.checks.multikueue import headroom
from sluiceway.jobs import objects
from sluiceway.jobs.kinds import leader_worker_set
from sluiceway.jobs.objects import Object
from sluiceway.jobs.planners import ownership, replica_groups


class RemoteJob(NamedTuple):
    """A job, a StatefulSet or a Pod that the manager made on the worker."""

    resource: resources.Resource
    body: Object


class Refusal(NamedTuple):
    attempt: str
    message: str


@dataclass(slots=True)
class Contents:
    """What one connection has seen. All is by the namespace/name of the manager's Workload."""

    copies: dict[str, records.Workload] = field(default_factory=dict)
    jobs: dict[str, dict[str, RemoteJob]] = field(default_factory=dict)
    refusals: dict[str, Refusal] = field(default_factory=dict)
    confirmed_absent: set[str] = field(default_factory=set)
    """The copy is gone, and the job was read directly after that, since a watch can lag."""
    opening: set[str] = field(default_factory=set)
    """A request to open the copy's preemption gate is on its way."""
    gate_refusals: dict[str, str] = field(default_factory=dict)
    queues: headroom.Queues = field(default_factory=headroom.Queues)
    _keys: dict[str, str] = field(default_factory=dict)

    def put(self, resource: resources.Resource, body: Object) -> list[str]:
        """Returns the keys that changed, as `drop` does."""
        metadata = body["metadata"]
        changed = self.drop(metadata["uid"])
        if resource == resources.WORKLOADS:
            copy = records.workload(body)
            key, self.copies[copy.key] = copy.key, copy
            if not copy.deleting:
                self.confirmed_absent.discard(key)
        elif (name := _workload_of(resource, body)) and not objects.controller(body):  # a child may inherit the marks
            key = f"{metadata['namespace']}/{name}"
            metadata.pop("managedFields", None)
            self.jobs.setdefault(key, {})[metadata["uid"]] = RemoteJob(resource, body)
        else:
            return changed
        self._keys[metadata["uid"]] = key
        return [*changed, key]

    def drop(self, uid: str) -> list[str]:
        if (key := self._keys.pop(uid, None)) is None:
            return []
        if key in self.copies and self.copies[key].uid == uid:
            del self.copies[key]
        elif self.jobs.get(key, {}).pop(uid, None) and not self.jobs[key]:
            del self.jobs[key]
        return [key]

    def holds(self, key: str) -> bool:
        return key in self.copies or key in self.jobs

    def everything(self) -> set[str]:
        return self.copies.keys() | self.jobs.keys()


@dataclass(slots=True)
class Worker:
    name: str
    last_contact: float
    """Or when this process began to lead."""
    tried: bool = False
    obstacle: activity.Obstacle | None = None
    """Why it is not connected, once it has been tried."""
    kinds: frozenset[resources.Resource] = frozenset()
    """The job kinds that it serves and lets the manager watch."""
    contents: Contents = field(default_factory=Contents)

    @property
    def connected(self) -> bool:
        return self.tried and self.obstacle is None


def _workload_of(resource: resources.Resource, job: Object) -> str:
    return replica_groups.workload_name(job, 0) if resource == leader_worker_set.RESOURCE else ownership.prebuilt(job)
