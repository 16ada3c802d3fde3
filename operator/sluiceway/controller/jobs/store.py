"""The watched jobs and Pods, kept encoded, and sorted into the units that are reconciled together."""

import collections
from collections.abc import Callable
from typing import Literal, NamedTuple

import msgspec

from sluiceway.api import names, records, resources
from sluiceway.jobs import keys, objects, settings
from sluiceway.jobs.kinds import leader_worker_set
from sluiceway.jobs.objects import Object
from sluiceway.jobs.pods import pods

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


class Unit(NamedTuple):
    """Whatever shares one Workload."""

    sort: Literal["job", "pod", "group", "stateful set", "leader worker set", "replica", "orphan"]
    identity: str
    """A UID, or the namespace/name of the Workload of a group, a replica or an orphan."""


class Store:
    def __init__(self) -> None:
        self._bodies: dict[str, tuple[Unit, bytes]] = {}
        self._pods: dict[Unit, set[str]] = collections.defaultdict(set)
        self._sets: dict[tuple[str, str], set[str]] = collections.defaultdict(set)
        self.listeners: list[Callable[[Unit], None]] = []
        """Told of each unit that changes. They must only take note."""
        self.on_put: list[Callable[[Object], None]] = []
        self.before_drop: list[Callable[[str], None]] = []

    def put(self, resource: resources.Resource, body: Object) -> list[Unit]:
        """Returns the units that changed."""
        metadata = {key: value for key, value in body["metadata"].items() if key != "managedFields"}
        # Items of a list come without their kind.
        slim = body | {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": metadata}
        objects.set_annotation(slim, _LAST_APPLIED, None)
        uid, unit = metadata["uid"], _unit_of(resource, slim)
        changed = [each for each in self._remove(uid) if each != unit]
        self._bodies[uid] = unit, msgspec.json.encode(slim)
        if resource == resources.PODS and unit.sort != "pod":
            self._pods[unit].add(uid)
        if unit.sort == "leader worker set":
            self._sets[metadata["namespace"], metadata["name"]].add(uid)
        self._tell(unit)
        for callback in self.on_put:
            callback(slim)
        return [*changed, unit]

    def drop(self, uid: str) -> list[Unit]:
        for callback in self.before_drop if uid in self._bodies else ():
            callback(uid)
        return self._remove(uid)

    def _remove(self, uid: str) -> list[Unit]:
        if uid not in self._bodies:
            return []
        unit, encoded = self._bodies.pop(uid)
        if unit.sort == "leader worker set":
            metadata = msgspec.json.decode(encoded)["metadata"]
            self._sets[key := (metadata["namespace"], metadata["name"])].discard(uid)
            if not self._sets[key]:
                del self._sets[key]
        if members := self._pods.get(unit):
            members.discard(uid)
            if not members:
                del self._pods[unit]
        self._tell(unit)
        return [unit]

    def _tell(self, unit: Unit) -> None:
        for listener in self.listeners:
            listener(unit)

    def get(self, uid: str) -> Object | None:
        entry = self._bodies.get(uid)
        return msgspec.json.decode(entry[1], type=Object) if entry else None

    def leader_worker_set(self, namespace: str, name: str) -> Object | None:
        """The newest, since one that was made again can be seen before its namesake's deletion."""
        found = filter(None, map(self.get, self._sets.get((namespace, name), ())))
        return max(found, key=lambda body: int(body["metadata"]["resourceVersion"]), default=None)

    def units_of(self, uid: str) -> list[Unit]:
        return [self._bodies[uid][0]] if uid in self._bodies else []

    def units(self) -> list[Unit]:
        return [unit for unit, _ in self._bodies.values()]

    def members(self, unit: Unit) -> list[Object]:
        return [msgspec.json.decode(self._bodies[uid][1], type=Object) for uid in self._pods.get(unit, ())]


def _unit_of(resource: resources.Resource, body: Object) -> Unit:
    metadata = body["metadata"]
    if resource == leader_worker_set.RESOURCE:
        return Unit("leader worker set", metadata["uid"])
    if resource != resources.PODS:
        return Unit("stateful set" if resource == settings.STATEFUL_SETS else "job", metadata["uid"])
    if owner := pods.stateful_set_uid(body):
        return Unit("stateful set", owner)
    if group := pods.group_name(body):
        return Unit("replica" if leader_worker_set.is_stamped(body) else "group", f"{metadata['namespace']}/{group}")
    return Unit("pod", metadata["uid"])


def unit_of_workload(chosen: settings.Settings, workload: records.Workload) -> Unit | None:
    """None for a Workload that somebody else looks after."""
    if workload.annotations.get(keys.OWNER_GVK) == leader_worker_set.GVK:
        return Unit("replica", workload.key) if leader_worker_set.RESOURCE in chosen.pod_parents else None
    for owner in workload.owners:
        group_kind = owner.api_version.rpartition("/")[0], owner.kind
        if owner.controller and group_kind in chosen.kinds:
            return Unit("job", owner.uid)
        if group_kind == ("apps", "StatefulSet") and settings.STATEFUL_SETS in chosen.pod_parents:
            return Unit("stateful set", owner.uid)
        if group_kind == ("", "Pod") and chosen.pods:
            return Unit("pod", owner.uid) if owner.controller else Unit("group", workload.key)
    if not workload.owners and names.JOB_UID in workload.labels:
        return Unit("orphan", workload.key)
    ownerless_group = chosen.pods and not workload.owners and names.IS_GROUP_WORKLOAD in workload.annotations
    return Unit("group", workload.key) if ownerless_group else None
