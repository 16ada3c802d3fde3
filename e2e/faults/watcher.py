"""Follows the API server past the proxy, and hands the ledger every change in the order in which it was stored.

One etcd numbers all changes, so resourceVersions order the events of different kinds.
"""

import json
import secrets
import threading
import time

from e2e.faults import ledger
from e2e.support import manifests
from e2e.support.waiting import wait_for

MARKER = "marker"


class Watcher:
    def __init__(self, api):
        self.ledger = ledger.Ledger()
        self._api = api
        self._now = {kind: {} for kind in self.ledger.objects}
        self._seen = dict.fromkeys(self._now, 0)
        self._unjudged = []
        self._lock = threading.Lock()
        self._closing = False
        api.create(manifests.cluster_queue(MARKER, {}))
        api.create(manifests.workload(MARKER, MARKER, active=False))
        api.create(manifests.job(MARKER, None, suspend=True))
        self._threads = [threading.Thread(target=self._follow, args=[kind], daemon=True) for kind in self._now]
        for thread in self._threads:
            thread.start()
        self.catch_up()

    def items(self, kind):
        """The objects as last seen, by name."""
        return {body["metadata"]["name"]: body for body in list(self._now[kind].values())}

    def catch_up(self):
        """Judge everything that was stored before this call. A touched marker shows how far each watch has come."""
        touch = {"metadata": {"annotations": {"touched": secrets.token_hex(4)}}}
        marks = {kind: _version(self._api.patch(kind, MARKER, touch)) for kind in self._now}
        wait_for(lambda: all(self._seen[kind] >= mark for kind, mark in marks.items()), "the watcher to catch up")
        with self._lock:
            changes = sorted(self._unjudged, key=lambda change: change[0])
            due = [change for change in changes if change[0] <= min(marks.values())]
            self._unjudged = changes[len(due) :]
        for _, kind, body, deleted in due:
            self.ledger.enter(kind, body, deleted=deleted)

    def close(self):
        self._closing = True
        for thread in self._threads:
            thread.join()

    def _follow(self, kind):
        expired = True
        while not self._closing:
            try:
                if expired:
                    self._list(kind)
                expired = self._watch(kind)
            except OSError:
                time.sleep(0.2)  # the API server is restarting

    def _watch(self, kind):
        query = {"watch": "true", "resourceVersion": self._seen[kind], "timeoutSeconds": 2}
        with self._api.request("GET", self._api.path(kind), params=query, stream=True) as reply:
            for event in map(json.loads, reply.iter_lines(chunk_size=None)):
                if event["type"] == "ERROR":
                    return True
                version = _version(event["object"])
                self._note(version, kind, event["object"], deleted=event["type"] == "DELETED")
                self._seen[kind] = version
        return False

    def _list(self, kind):
        """What a restart of the API server hid has no known order, so whatever gave quota back is put first."""
        listed = self._api.request("GET", self._api.path(kind)).json()
        present = {body["metadata"]["uid"]: body for body in listed["items"]}
        for uid in self._now[kind].keys() - present.keys():
            self._note(self._seen[kind], kind, self._now[kind][uid], deleted=True)
        for uid, body in present.items():
            before = self._now[kind].get(uid)
            if before is None or _version(before) != _version(body):
                gave_back = before and ledger.use(kind, body)[1] < ledger.use(kind, before)[1]
                self._note(self._seen[kind] if gave_back else _version(body), kind, body)
        self._seen[kind] = _version(listed)

    def _note(self, place, kind, body, *, deleted=False):
        with self._lock:
            self._unjudged.append((place, kind, body, deleted))
        if deleted:
            del self._now[kind][body["metadata"]["uid"]]
        else:
            self._now[kind][body["metadata"]["uid"]] = body


def _version(body):
    return int(body["metadata"]["resourceVersion"])
