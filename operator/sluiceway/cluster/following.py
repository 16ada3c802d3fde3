"""Keep what was loaded up to date with watches, for the commands that go on running, and know when that fails."""

import dataclasses
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from sluiceway.api import records
from sluiceway.cluster import loading
from sluiceway.insight import situation
from sluiceway.kube.blocking import connection
from sluiceway.simulation import node_objects

OUTDATED_SECONDS = 10  # time alone changes reservations and estimates
_PING_SECONDS = 2
_SILENCE_SECONDS = 6
_RETRY_SECONDS = 2
_RELIST_SECONDS = 20  # for kinds that the user may list and not watch
_DECIDE_NOTHING = {resource.kind for resource in loading.WORKER_KINDS}
_REST_FACTOR = 4  # a large cluster is worked through at most a fifth of the time


class Contact(NamedTuple):
    time: float  # when all was last known to be followed
    problem: str  # empty while it is


class Follower:
    def __init__(
        self,
        cluster: connection.Connection,
        loaded: loading.Loaded,
        *,
        estimates: bool = False,
        report: Callable[[str], None] = lambda problem: None,
    ) -> None:
        """`report` is called with the problem when contact is lost, and with "" when it is back."""
        self.revision = 0
        """Grows with each change."""
        self._cluster, self._loaded, self._estimates = cluster, loaded, estimates
        self._by_kind: dict[str, dict[str, situation.Stored]] = {
            listing.resource.kind: {} for listing in loaded.listings
        }
        for body in loaded.objects:
            self._by_kind[body["kind"]][body["metadata"]["uid"]] = _compact(body)
        loaded.objects = []
        self._versions = {each.resource.kind: each.version for each in loaded.listings}  # empty where a list is due
        self._failures: dict[str, str] = {}  # by kind, and under "" that of the ping
        self._heard = time.time()  # the monotonic clock stands still while a laptop sleeps
        self._lock = threading.Lock()
        self._watchers: dict[str, threading.Thread] = {}
        self._situation: tuple[situation.Situation, int] | None = None
        self._not_before = 0.0
        self._start_watchers()
        threading.Thread(target=self._keep_pinging, args=(report,), daemon=True).start()

    @property
    def contact(self) -> Contact:
        silence = f"{self._cluster.server} does not answer" if time.time() - self._heard > _SILENCE_SECONDS else ""
        return Contact(self._heard, next(iter(self._failures.copy().values()), silence))

    @property
    def notes(self) -> list[str]:
        return [f"This may be out of date. {problem}"] if (problem := self.contact.problem) else []

    def stored(self, kind: str) -> dict[str, situation.Stored] | None:
        """Its objects at this moment, by UID. None for a kind that is not followed."""
        with self._lock:
            return self._by_kind[kind].copy() if kind in self._by_kind else None

    def fresh(self) -> situation.Situation:
        with self._lock:
            inputs = (of_kind for kind, of_kind in self._by_kind.items() if kind not in _DECIDE_NOTHING)
            objects = [stored for of_kind in inputs for stored in of_kind.values()]
        loaded = dataclasses.replace(self._loaded, objects=[body for body in objects if isinstance(body, dict)])
        if loaded.lacks_nodes():
            self._take_up_nodes(loaded)
        workloads = [record for record in objects if isinstance(record, records.Workload)]
        return loaded.situation(workloads, estimates=self._estimates)

    def situation(self) -> situation.Situation:
        """The latest, or the one before if that is recent enough. For one thread at a time."""
        revision, started = self.revision, time.monotonic()
        if self._situation:
            seen, made_at = self._situation
            if started < self._not_before or (made_at == revision and time.time() - seen.now <= OUTDATED_SECONDS):
                return seen
        self._situation = self.fresh(), revision
        self._not_before = time.monotonic() + (time.monotonic() - started) * _REST_FACTOR
        return self._situation[0]

    def _take_up_nodes(self, loaded: loading.Loaded) -> None:
        """A Topology has appeared. If the Nodes cannot be read now, the next situation tries again."""
        found = loading.Loaded(loaded.config)
        try:
            loading.read_nodes(self._cluster, found)
        except connection.Failure:
            loaded.hidden = loaded.hidden | {"Node": "nodes"}
            return
        with self._lock:
            for listing in found.listings:
                kind = listing.resource.kind
                self._by_kind[kind] = {body["metadata"]["uid"]: body for body in found.objects if body["kind"] == kind}
                self._versions[kind] = listing.version
            self._loaded.listings += found.listings
            self._loaded.hidden |= found.hidden
        loaded.objects += found.objects
        self._start_watchers()

    def _keep_pinging(self, report: Callable[[str], None]) -> None:
        """A watch on which nothing changes is as silent as one whose connection hangs."""
        answered, reported = time.time(), ""
        while True:
            time.sleep(_PING_SECONDS)
            try:
                self._cluster.ping()
            except connection.Failure as failure:
                self._failures[""] = str(failure)
            else:
                if self._failures.pop("", None) or time.time() - answered > _SILENCE_SECONDS:
                    self._start_watchers()  # those before may hang for another minute
                answered = time.time()
                if not self._failures:
                    self._heard = answered
            if bool(problem := self.contact.problem) != bool(reported):
                report(reported := problem)

    def _start_watchers(self) -> None:
        with self._lock:
            for listing in self._loaded.listings:
                watcher = threading.Thread(target=self._follow, args=(listing,), daemon=True)
                self._watchers[listing.resource.kind] = watcher
                watcher.start()

    def _replaced(self, kind: str) -> bool:
        return self._watchers[kind] is not threading.current_thread()

    def _follow(self, listing: loading.Listing) -> None:
        kind = listing.resource.kind
        while not self._replaced(kind):
            try:
                if self._versions[kind]:
                    self._watch(listing)
                else:
                    self._list(listing)
            except Exception as error:  # a thread that ended would leave this kind standing still, and nobody told
                failure = error if isinstance(error, connection.Failure) else connection.Failure(f"{kind}: {error!r}")
                with self._lock:
                    if self._replaced(kind):
                        return
                    if failure.status != 410 and not (failure.status == 403 and self._versions[kind]):
                        self._failures[kind] = str(failure)
                    self._versions[kind] = ""
                time.sleep(_RELIST_SECONDS if failure.status == 403 else _RETRY_SECONDS)

    def _list(self, listing: loading.Listing) -> None:
        kind = listing.resource.kind
        bodies, version = self._cluster.list(listing.resource, listing.namespace, trim=node_objects.slim)
        by_uid = {body["metadata"]["uid"]: _compact(body) for body in bodies}
        with self._lock:
            if not self._replaced(kind):
                self._by_kind[kind] = by_uid
                self._versions[kind] = version
                self._failures.pop(kind, None)
                self.revision += 1

    def _watch(self, listing: loading.Listing) -> None:
        kind = listing.resource.kind
        for event, body in self._cluster.watch(listing.resource, listing.namespace, self._versions[kind]):
            with self._lock:
                if self._replaced(kind):
                    return
                self._versions[kind] = body["metadata"]["resourceVersion"]
                if event == "BOOKMARK":
                    continue
                if event == "DELETED":
                    self._by_kind[kind].pop(body["metadata"]["uid"], None)
                elif (kept := _compact(node_objects.slim(body))) != self._by_kind[kind].get(body["metadata"]["uid"]):
                    self._by_kind[kind][body["metadata"]["uid"]] = kept
                else:
                    continue  # a Node's heartbeat, or a Pod's status
                self.revision += 1


def _compact(body: connection.Body) -> situation.Stored:
    """A Workload is decoded once, and not for every situation."""
    return records.workload(body) if body["kind"] == "Workload" else body
