"""Follows an API server that no fault touches, and hands the ledger every change in the order in which it was stored.

One etcd numbers all changes, so resourceVersions order the events of different kinds.
"""

import json
import secrets
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from e2e.faults import ledger, reading, submissions
from e2e.support import manifests
from e2e.support.waiting import wait_for

MARKER = "marker"


class Watcher:
    def __init__(self, api, log):
        """Start it before anything else is created. `log` gets a line for each change."""
        self.ledger = ledger.Ledger()
        self.listeners = []  # each gets what the ledger gets, with the time at which it was heard of
        self._api, self._log = api, log
        self._now = {kind: {} for kind in ledger.KINDS}
        self._seen = dict.fromkeys(ledger.KINDS, _version(api.request("GET", api.path("Pod")).json()))
        self._unjudged = []
        self._lock = threading.Lock()
        self._closing = False
        self._threads = ThreadPoolExecutor(len(ledger.KINDS))
        self._watches = [self._threads.submit(self._follow, kind) for kind in ledger.KINDS]
        idle = submissions.template(MARKER, MARKER, 1, schedulingGates=[{"name": "example.com/never"}])
        api.create(manifests.cluster_queue(MARKER, {}))
        api.create(manifests.workload(MARKER, MARKER, active=False, podSets=[{"count": 1, "template": idle}]))
        api.create(manifests.job(MARKER, None, suspend=True, template=idle))
        api.create(submissions.stateful_set(MARKER, {}, idle, replicas=0))
        api.create(manifests.manifest("v1", "Pod", MARKER, spec=idle["spec"]))

    def items(self, kind):
        """The objects as last seen, by name."""
        return {body["metadata"]["name"]: body for body in list(self._now[kind].values())}

    def of(self, job, kind):
        return [body for body in list(self._now[kind].values()) if reading.job_of(kind, body) == job]

    def has_seen(self, body):
        return self._seen[body["kind"]] >= _version(body)

    def catch_up(self):
        """Judge everything that was stored before this call. A touched marker shows how far each watch has come."""
        for watch in self._watches:
            if watch.done():
                watch.result()
        touch = {"metadata": {"annotations": {"touched": secrets.token_hex(4)}}}
        marks = [self._api.patch(kind, MARKER, touch) for kind in ledger.KINDS]
        wait_for(lambda: all(map(self.has_seen, marks)), "the watcher to catch up")
        with self._lock:
            changes = sorted(self._unjudged, key=lambda change: _version(change[1]))
            due = [change for change in changes if _version(change[1]) <= _version(marks[0])]
            self._unjudged = changes[len(due) :]
        with self._log.open("a") as log:
            for moment, body, deleted in due:
                self.ledger.enter(body["kind"], body, deleted=deleted, now=moment)
                for listener in self.listeners:
                    listener(moment, body, deleted=deleted)
                print(_version(body), f"{moment:.3f}", reading.summary(body["kind"], body), "GONE" * deleted, file=log)

    def close(self):
        self._closing = True
        self._threads.shutdown()

    def _follow(self, kind):
        while not self._closing:
            query = {"watch": "true", "resourceVersion": self._seen[kind], "timeoutSeconds": 2}
            with self._api.request("GET", self._api.path(kind), params=query, stream=True) as reply:
                for event in map(json.loads, reply.iter_lines(chunk_size=None)):
                    if event["type"] == "ERROR":
                        raise RuntimeError(f"The history of {kind} has a hole: {event['object']['message']}")
                    self._note(kind, event["object"], deleted=event["type"] == "DELETED")

    def _note(self, kind, body, *, deleted):
        with self._lock:
            self._unjudged.append((time.time(), body, deleted))
        if deleted:
            self._now[kind].pop(body["metadata"]["uid"], None)  # on a shared cluster it may be older than the watch
        else:
            self._now[kind][body["metadata"]["uid"]] = body
        self._seen[kind] = _version(body)


def _version(body):
    return int(body["metadata"]["resourceVersion"])
