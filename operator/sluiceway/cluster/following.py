"""Keep what was loaded up to date with watches, for the commands that go on running."""

import dataclasses
import threading
import time

from sluiceway.cluster import connection, loading
from sluiceway.insight import situation

_RETRY_SECONDS = 2
_RELIST_SECONDS = 20  # for kinds that the user may list and not watch
_STALE_SECONDS = 10  # time alone changes reservations and estimates
_REST_FACTOR = 4  # a large cluster is worked through at most a fifth of the time


class Follower:
    def __init__(self, cluster: connection.Connection, loaded: loading.Loaded, *, estimates: bool) -> None:
        self._cluster, self._loaded, self._estimates = cluster, loaded, estimates
        self._by_kind: dict[str, dict[str, connection.Body]] = {each.resource.kind: {} for each in loaded.listings}
        for body in loaded.objects:
            self._by_kind[body["kind"]][body["metadata"]["uid"]] = body
        loaded.objects = []
        self._failures: dict[str, str] = {}
        self._changed = threading.Event()
        self._situation: situation.Situation | None = None
        self._not_before = 0.0
        for listing in loaded.listings:
            threading.Thread(target=self._follow, args=(listing,), daemon=True).start()

    @property
    def notes(self) -> list[str]:
        return [f"This may be out of date. {failure}" for failure in list(self._failures.values())[:1]]

    def situation(self) -> situation.Situation:
        """The latest, or the one before if that is recent enough. For one thread at a time."""
        seen, started = self._situation, time.monotonic()
        outdated = seen is None or self._changed.is_set() or time.time() - seen.now > _STALE_SECONDS
        if seen is None or (outdated and started >= self._not_before):
            self._changed.clear()
            objects = [body for bodies in self._by_kind.values() for body in bodies.copy().values()]
            seen = self._situation = dataclasses.replace(self._loaded, objects=objects).situation(
                estimates=self._estimates
            )
            if self._estimates:
                seen.estimate("")  # here, so that its cost counts towards the rest
            self._not_before = time.monotonic() + (time.monotonic() - started) * _REST_FACTOR
        return seen

    def _follow(self, listing: loading.Listing) -> None:
        kind, version = listing.resource.kind, listing.version
        while True:
            try:
                if not version:
                    bodies, version = self._cluster.list(listing.resource, listing.namespace)
                    self._by_kind[kind] = {body["metadata"]["uid"]: body for body in bodies}
                    self._failures.pop(kind, None)
                    self._changed.set()
                version = self._watch(listing, version)
            except connection.Failure as failure:
                if failure.status != 410 and not (failure.status == 403 and version):
                    self._failures[kind] = str(failure)
                version = ""
                time.sleep(_RELIST_SECONDS if failure.status == 403 else _RETRY_SECONDS)

    def _watch(self, listing: loading.Listing, version: str) -> str:
        bodies = self._by_kind[listing.resource.kind]
        for event, body in self._cluster.watch(listing.resource, listing.namespace, version):
            version = body["metadata"]["resourceVersion"]
            if event == "BOOKMARK":
                continue
            if event == "DELETED":
                bodies.pop(body["metadata"]["uid"], None)
            else:
                bodies[body["metadata"]["uid"]] = body
            self._changed.set()
        return version
