"""Watches on the objects from which a kind takes its templates, as a TrainJob does from its runtime and its JobSet."""

import dataclasses
import functools
from collections.abc import Callable

from sluiceway.api import resources
from sluiceway.controller import runtime
from sluiceway.controller.watch import sources
from sluiceway.jobs import objects
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.objects import Object


class References:
    def __init__(self, running: runtime.Runtime, reader: kind.Kind, changed: Callable[[kind.Reference], None]) -> None:
        self._known, self._changed = reader.known, changed
        self._by_uid: dict[str, kind.Reference] = {}
        for resource in reader.refers_to:
            observe = functools.partial(self._observe, resource)
            running.watch(sources.Source(resource, observe, self._forget, optional=True))

    def _observe(self, resource: resources.Resource, body: Object) -> None:
        metadata = body["metadata"]
        reference = kind.Reference(resource, metadata.get("namespace", ""), metadata["name"])
        self._by_uid[metadata["uid"]] = reference
        self._known[reference] = {
            "metadata": {"uid": metadata["uid"], "finalizers": metadata.get("finalizers")},
            "spec": body.get("spec"),
        }
        self._changed(reference)

    def _forget(self, uid: str) -> None:
        reference = self._by_uid.pop(uid)
        if objects.get(self._known.get(reference), ("metadata", "uid")) == uid:  # its successor may have come first
            del self._known[reference]
            self._changed(reference)


class MadeChildren:
    """Keeps `Kind.made`. The children's kind may be queued too, and a kind has only one watch."""

    def __init__(self, parents: kind.Kind, source: sources.Source, changed: Callable[[str], None]) -> None:
        self._parents = parents
        self._shared = source
        self._changed = changed
        self._parent_of: dict[str, tuple[str, str]] = {}
        self.source = dataclasses.replace(source, observe=self._observe, forget=self._forget, label_selector="")

    def _observe(self, body: Object) -> None:
        metadata = body["metadata"]
        owner = objects.controller(body) or {}
        if (owner.get("kind"), owner.get("name")) == (self._parents.resource.kind, metadata["name"]):
            parent = metadata["namespace"], owner["uid"]
            self._parent_of[metadata["uid"]] = parent
            identity = {key: metadata[key] for key in ("namespace", "name", "uid", "resourceVersion")}
            self._parents.made[parent] = {"metadata": identity, "spec": body["spec"]}
            self._changed(owner["uid"])
        else:
            self._drop(metadata["uid"])
        self._shared.observe(body)

    def _forget(self, uid: str) -> None:
        self._drop(uid)
        self._shared.forget(uid)

    def _drop(self, uid: str) -> None:
        parent = self._parent_of.pop(uid, ("", ""))
        if objects.get(self._parents.made.get(parent), ("metadata", "uid")) == uid:  # its successor may have come first
            del self._parents.made[parent]
            self._changed(parent[1])
