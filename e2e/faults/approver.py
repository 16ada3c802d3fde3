"""The controller of an admission check. It takes a moment to answer, and now and then says Retry."""

import contextlib
import random
import threading
import time

from e2e.faults import features, reading
from e2e.support.api import ApiError
from sluiceway.api import times

_RETRIES = 0.15


class Approver:
    def __init__(self, api, watcher, seed):
        self._api = api
        self._watcher = watcher
        self._pick = random.Random(f"{seed}/approver")
        self._closing = threading.Event()
        active = {"type": "Active", "status": "True", "reason": "Active", "message": ""}
        active["lastTransitionTime"] = times.stamp(time.time())
        api.patch_status("AdmissionCheck", features.APPROVAL, {"conditions": [active]})
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def close(self):
        self._closing.set()
        self._thread.join()

    def _run(self):
        while not self._closing.wait(self._pick.uniform(0.1, 1)):
            for workload in self._watcher.items("Workload").values():
                if reading.reserved(workload) and not reading.holds(workload, "Evicted"):
                    self._answer(workload)

    def _answer(self, workload):
        checks = workload["status"].get("admissionChecks", [])
        if not any(check["name"] == features.APPROVAL and check["state"] == "Pending" for check in checks):
            return
        answer = {"state": "Retry", "requeueAfterSeconds": 1} if self._pick.random() < _RETRIES else {"state": "Ready"}
        answer["lastTransitionTime"] = times.stamp(time.time())
        answered = [check | answer if check["name"] == features.APPROVAL else check for check in checks]
        metadata = workload["metadata"]
        with contextlib.suppress(ApiError):  # it has changed, and is looked at again
            status = {"admissionChecks": answered}
            self._api.patch_status("Workload", metadata["name"], status, metadata["resourceVersion"])
