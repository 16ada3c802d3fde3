"""A watched copy of some kinds, so that many tests can look at them often without loading the API server."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor


class Mirror:
    def __init__(self, api, kinds):
        self._api = api.within(None)
        self._objects = {kind: {} for kind in kinds}
        self._closing = threading.Event()
        self._threads = ThreadPoolExecutor(len(kinds))
        self._watches = {kind: self._threads.submit(self._follow, kind) for kind in kinds}

    def items(self, kind):
        if self._watches[kind].done():
            self._watches[kind].result()
        return list(self._objects[kind].values())

    def close(self):
        self._closing.set()
        self._threads.shutdown()

    def _follow(self, kind):
        version = None
        while not self._closing.is_set():
            version = self._watch(kind, version or self._list(kind))

    def _list(self, kind):
        listed = self._api.request("GET", self._api.path(kind)).json()
        self._objects[kind] = {item["metadata"]["uid"]: item for item in listed["items"]}
        return listed["metadata"]["resourceVersion"]

    def _watch(self, kind, version):
        """Watch for a short while. Return the version to go on from, or None if it has expired."""
        query = {"watch": "true", "resourceVersion": version, "timeoutSeconds": 2}
        with self._api.request("GET", self._api.path(kind), params=query, stream=True) as reply:
            for event in map(json.loads, reply.iter_lines(chunk_size=None)):
                if event["type"] == "ERROR":
                    return None
                metadata = event["object"]["metadata"]
                version = metadata["resourceVersion"]
                if event["type"] == "DELETED":
                    del self._objects[kind][metadata["uid"]]
                else:
                    self._objects[kind][metadata["uid"]] = event["object"]
        return version
