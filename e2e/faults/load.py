"""Jobs that keep arriving, running and finishing.

This also writes their status, in place of the Job controller: that one takes seconds for each Job and up to half a
minute to find a restarted API server, and a fault needs many admissions in flight.
"""

import contextlib
import itertools
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from e2e.support import manifests
from e2e.support.api import ApiError, holds
from sluiceway.api import times

QUEUES = ("left", "right")
PREFIX = "load-"
OPEN_JOBS = 5
PRIORITY_LABEL = "kueue.x-k8s.io/priority-class"


def queues():
    """Two queues that borrow from each other and preempt, with room for about half of the open Jobs."""
    quotas = {"plain": {"cpu": {"nominalQuota": "3", "borrowingLimit": "1"}}}
    preemption = {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}
    yield manifests.flavor("plain", nodeLabels={"example.com/pool": "plain"})
    yield manifests.priority_class("urgent", 100)
    for name in QUEUES:
        yield manifests.cluster_queue(name, quotas, cohortName="both", preemption=preemption)
        yield manifests.local_queue(name, name)


class Load:
    def __init__(self, api, watcher, seed):
        self.arriving = False
        self.open = {}  # by name, the manifest of each Job that has not been seen through to its end
        self.done = 0
        self._api, self._watcher, self._random = api, watcher, random.Random(seed)
        self._numbers = itertools.count()
        self._unsent = set()
        self._since = {}  # when each Job was first seen suspended, or not, as it is now
        self._written = set()  # versions that were written to, until the watcher shows the result
        self._closing = threading.Event()
        self._threads = ThreadPoolExecutor(2)
        self._loops = [self._threads.submit(self._repeat, step) for step in (self._submit, self._run_jobs)]

    def check(self):
        for loop in self._loops:
            if loop.done():
                loop.result()

    def close(self):
        self._closing.set()
        self._threads.shutdown()

    def _repeat(self, step):
        while not self._closing.wait(0.03):
            step()

    def _submit(self):
        if self.arriving and len(self.open) < OPEN_JOBS:
            name, pick = f"{PREFIX}{next(self._numbers)}", self._random
            labels = {PRIORITY_LABEL: "urgent"} if pick.random() < 0.25 else {}
            size = {"requests": {"cpu": pick.randint(1, 2)}, "count": pick.randint(1, 2)}
            self.open[name] = manifests.job(name, pick.choice(QUEUES), labels=labels, **size)
            self._unsent.add(name)
        for name in list(self._unsent):
            with _despite_faults():
                if name in self.open and name not in self._watcher.items("Job"):
                    self._api.create(self.open[name])
                self._unsent.remove(name)

    def _run_jobs(self):
        jobs, now = self._watcher.items("Job"), time.monotonic()
        stages = {name: (job["metadata"]["uid"], job["spec"]["suspend"]) for name, job in jobs.items()}
        self._since = {stage: self._since.get(stage, now) for stage in stages.values()}
        versions = {job["metadata"]["resourceVersion"] for job in jobs.values()}
        self._written &= versions
        for name, job in jobs.items():
            version = job["metadata"]["resourceVersion"]
            status = _next_status(job, now - self._since[stages[name]], ends=name.startswith(PREFIX))
            if status and version not in self._written:
                with _despite_faults():
                    self._api.patch_status("Job", name, status, version)
                    self._written.add(version)
        for name, workload in self._watcher.items("Workload").items():
            if name.startswith(f"job-{PREFIX}") and holds(workload, "Finished"):
                with _despite_faults():
                    self._clear_away(workload, jobs)

    def _clear_away(self, workload, jobs):
        """Only a Job that ran to its end, and whose Workload was finished and let go, counts as done."""
        owner = workload["metadata"]["ownerReferences"][0]["name"]
        if workload["metadata"].get("finalizers"):
            return
        if owner not in jobs:
            self._api.delete("Workload", workload["metadata"]["name"])
        elif holds(jobs[owner], "Complete"):
            self.done += self.open.pop(owner, None) is not None
            self._api.delete("Job", owner)


def complete(job):
    now = times.stamp(time.time())
    ended = [{"type": kind, "status": "True", "lastTransitionTime": now} for kind in ("SuccessCriteriaMet", "Complete")]
    return {
        "active": 0,
        "ready": 0,
        "succeeded": job["spec"]["completions"],
        "completionTime": now,
        "conditions": ended,
    }


def _next_status(job, seconds, *, ends):
    """Pods start at once, run for a moment, and take a moment to stop."""
    active, pods = job["status"].get("active"), job["spec"]["parallelism"]
    if holds(job, "Complete"):
        return None
    if job["spec"]["suspend"]:
        return {"active": 0, "ready": 0} if active and seconds > 0.1 else None
    if not active:
        return {"active": pods, "ready": pods, "startTime": job["status"].get("startTime", times.stamp(time.time()))}
    return complete(job) if ends and seconds > 0.15 else None


@contextlib.contextmanager
def _despite_faults():
    """Whatever a fault can explain is tried again at the next step."""
    try:
        yield
    except OSError as error:
        if isinstance(error, ApiError) and error.status in (400, 422):
            raise
