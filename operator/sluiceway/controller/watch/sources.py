"""A watched kind, and the versions of its objects that have been taken in."""

import logging
import math
from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from sluiceway.api import resources

log = logging.getLogger(__name__)

REMEMBERED_DELETIONS = 10_000

Body = dict[str, Any]


@dataclass(frozen=True)
class Source:
    resource: resources.Resource
    observe: Callable[[Body], None]  # gets each newer version of an object
    forget: Callable[[str], None]  # gets the UID of each object that is gone, or no longer matches
    label_selector: str = ""
    optional: bool = False  # its CRD may be absent


class Feed:
    """Watches, censuses and replies all report here, in any order. The source sees each object only move forward."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.versions: dict[str, int] = {}
        self.on_departure: list[Callable[[Body], None]] = []
        self._gone: OrderedDict[str, float] = OrderedDict()

    def uids(self) -> Iterable[str]:
        return self.versions

    def has(self, uid: str, version: int) -> bool:
        return self.versions.get(uid, 0) >= version or self._gone.get(uid, 0) >= version

    def observe(self, body: Body) -> None:
        uid, version = body["metadata"]["uid"], version_of(body)
        if not self.has(uid, version):
            self.versions[uid] = version
            self._guarded(self.source.observe, body, uid)

    def advance(self, uid: str, version: int) -> None:
        """The source already knows this version from its own write, so the echo need not be read."""
        if self.versions.get(uid, version) < version:
            self.versions[uid] = version

    def depart(self, body: Body) -> None:
        """A watch says that it is deleted, or no longer matches."""
        uid = body["metadata"]["uid"]
        for callback in self.on_departure:
            self._guarded(callback, body, uid)
        self.forget(uid, version_of(body))

    def forget(self, uid: str, version: int = 0) -> None:
        if version and self.versions.get(uid, 0) > version and self.source.label_selector:
            return  # it matches again
        known = self.versions.pop(uid, None)
        # A reply that was still on its way must not bring the object back. One that merely lost a label may return.
        self._gone[uid] = max(version, known or 0) if self.source.label_selector else math.inf
        if len(self._gone) > REMEMBERED_DELETIONS:
            self._gone.popitem(last=False)
        if known is not None:
            self._guarded(self.source.forget, uid, uid)

    def _guarded(self, callback: Callable[[Any], None], argument: object, uid: str) -> None:
        try:
            callback(argument)
        except Exception:
            log.exception("Could not take in an object", extra={"kind": self.source.resource.kind, "uid": uid})


def version_of(body: Body) -> int:
    return int(body["metadata"]["resourceVersion"])
