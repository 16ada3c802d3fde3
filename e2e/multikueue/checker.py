"""Sees from outside whether a job ever has Pods on two workers. It shares no code with the operator."""

import collections
import json
from concurrent.futures import ThreadPoolExecutor

JOB_LABEL = "example.com/job"


class Checker:
    """Two clusters share no clock. So when a Pod may start on one, the others are asked directly for that job's."""

    def __init__(self, workers):
        self.doubled, self.starts = [], collections.Counter()
        self._workers, self._closing = workers, False
        self._threads = ThreadPoolExecutor(len(workers))
        versions = {name: _pods(api)["metadata"]["resourceVersion"] for name, api in workers.items()}
        self._watches = [self._threads.submit(self._follow, *each) for each in versions.items()]

    def findings(self):
        for watch in self._watches:
            if watch.done():
                watch.result()
        return self.doubled

    def close(self):
        self._closing = True
        self._threads.shutdown()

    def _follow(self, name, version):
        api, seen = self._workers[name], set()
        while not self._closing:
            query = {"watch": "true", "resourceVersion": version, "timeoutSeconds": 1, "labelSelector": JOB_LABEL}
            with api.request(
                "GET", api.path("Pod"), params=query | {"allowWatchBookmarks": "true"}, stream=True
            ) as reply:
                for event in map(json.loads, reply.iter_lines(chunk_size=None)):
                    assert event["type"] != "ERROR", event
                    pod, version = event["object"], event["object"]["metadata"]["resourceVersion"]
                    if event["type"] != "BOOKMARK" and _runs(pod) and pod["metadata"]["uid"] not in seen:
                        seen.add(pod["metadata"]["uid"])
                        self._started(name, pod)

    def _started(self, name, pod):
        job, api = pod["metadata"]["labels"][JOB_LABEL], self._workers[name]
        self.starts[job] += 1
        for other, other_api in self._workers.items():
            if other != name and any(map(_runs, _pods(other_api, f"{JOB_LABEL}={job}")["items"])):
                still = api.find("Pod", pod["metadata"]["name"])  # the watch may have been late
                if still and still["metadata"]["uid"] == pod["metadata"]["uid"] and _runs(still):
                    self.doubled.append(f"{job} has Pods on {name} and on {other}")


def _pods(api, selector=JOB_LABEL):
    return api.request("GET", api.path("Pod"), params={"labelSelector": selector}).json()


def _runs(pod):
    """From its creation, or the removal of its gate, until it has ended."""
    return not pod["spec"].get("schedulingGates") and pod["status"].get("phase") not in ("Succeeded", "Failed")
