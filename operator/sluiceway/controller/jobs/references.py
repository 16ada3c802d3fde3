"""Watches on the objects from which a kind takes its templates, as a TrainJob does from its runtime."""

import functools
from collections.abc import Callable

from sluiceway.api import resources
from sluiceway.controller import runtime
from sluiceway.controller.watch import sources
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
        self._known[reference] = {"uid": metadata["uid"], "spec": body.get("spec")}
        self._changed(reference)

    def _forget(self, uid: str) -> None:
        reference = self._by_uid.pop(uid)
        if self._known.get(reference, {}).get("uid") == uid:  # its successor may have come first
            del self._known[reference]
            self._changed(reference)
