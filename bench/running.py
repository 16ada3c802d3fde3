"""Standing in for the jobs behind bare Workloads: they stop when evicted, and finish when their time is up."""

import asyncio
import contextlib
import re
import time
from dataclasses import dataclass, field

import msgspec

from bench import load
from sluiceway.api import resources
from sluiceway.kube import errors

# Only the message of the Preempted condition names the preemptor: Kueue's by UID, and Sluiceway's by name.
_PREEMPTOR = re.compile(rf"(?:UID: |workload {load.NAMESPACE}/)([\w-]+)")


@dataclass
class Job:
    name: str
    queue: str
    size: int
    priority: int = 0
    seconds: float | None = None  # None: until it is told to finish
    starts: list[float] = field(default_factory=list)
    running: bool = False
    finished: bool = False
    stored: dict | None = None
    next_step: asyncio.Task | None = None


@dataclass
class Eviction:
    victim: Job
    preemptor: Job | None
    moment: float
    lost_seconds: float


class Jobs:
    """What the watch shows of them. An evicted job begins again from nothing."""

    def __init__(self, api, jobs, tasks, seconds_to_stop):
        self._by_name = {job.name: job for job in jobs}
        self.evictions = []
        self.in_use = 0  # the sizes of those that run
        self._used = 0.0
        self._used_at = time.perf_counter()
        self._api, self._tasks, self._seconds_to_stop = api, tasks, seconds_to_stop
        self._by_uid = {}
        self._changed = asyncio.Event()

    async def until(self, condition):
        while not condition():
            self._changed.clear()
            await self._changed.wait()

    def used(self):
        """Sizes times seconds so far, also of runs that were lost."""
        return self._used + self.in_use * (time.perf_counter() - self._used_at)

    def finish(self, job, after=0):
        self._then(job, self._finish(job, after))

    def see(self, line):
        stored = msgspec.json.decode(line)["object"]
        if (job := self._by_name.get(stored["metadata"].get("name"))) is None:
            return
        job.stored, self._by_uid[stored["metadata"]["uid"]] = stored, job
        holding = {each["type"]: each for each in _conditions(job) if each["status"] == "True"}
        job.finished |= "Finished" in holding
        running = "Admitted" in holding and "Evicted" not in holding and not job.finished
        if running and not job.running:
            job.starts.append(time.perf_counter())
            if job.seconds is not None:
                self.finish(job, job.seconds)
        elif job.running and not running and not job.finished:
            named, now = _PREEMPTOR.search(holding.get("Preempted", {}).get("message", "")), time.perf_counter()
            preemptor = named and (self._by_uid.get(named[1]) or self._by_name.get(named[1]))
            self.evictions.append(Eviction(job, preemptor, now, now - job.starts[-1]))
            self._then(job, self._release(job))
        self._set_running(job, running)

    def _set_running(self, job, running):
        self._used = self.used()
        self._used_at = time.perf_counter()
        self.in_use += job.size * (running - job.running)
        job.running = running
        self._changed.set()

    def _then(self, job, step):
        if job.next_step:
            job.next_step.cancel()
        job.next_step = self._tasks.create_task(step)

    async def _finish(self, job, after):
        await asyncio.sleep(after)
        job.finished = True
        self._set_running(job, False)
        await load.finish(self._api, job.name)

    async def _release(self, job):
        await asyncio.sleep(self._seconds_to_stop)
        released = {"QuotaReserved": "Pending", "Admitted": "NoReservation"}
        while True:
            kept = [each for each in _conditions(job) if each["type"] not in released]
            unset = [load.condition(kind, reason) | {"status": "False"} for kind, reason in released.items()]
            version = job.stored["metadata"]["resourceVersion"]
            patch = {
                "metadata": {"resourceVersion": version},
                "status": {"admission": None, "conditions": kept + unset},
            }
            with contextlib.suppress(errors.Conflict):
                await load.patch_status(self._api, job.name, patch)
                return
            await self.until(lambda version=version: job.stored["metadata"]["resourceVersion"] != version)
            if not job.stored["status"].get("admission"):
                return


def _conditions(job):
    return job.stored.get("status", {}).get("conditions", [])


@contextlib.asynccontextmanager
async def following(api, jobs, seconds_to_stop=0):
    async with asyncio.TaskGroup() as tasks:
        followed = Jobs(api, jobs, tasks, seconds_to_stop)
        async with load.following(api, resources.WORKLOADS, followed.see):
            yield followed
        for job in jobs:
            if job.next_step:
                job.next_step.cancel()
