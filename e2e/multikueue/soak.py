"""`python -m e2e.multikueue.soak`: faults between a manager of two replicas and its two workers, under load."""

import collections
import contextlib
import itertools
import random
import signal
import sys
import time

from e2e.faults import invocation, proxy, replicas
from e2e.multikueue import fleet as fleets
from e2e.support.api import ApiError, holds
from e2e.support.waiting import wait_for, wait_for_equal

QUEUE = "shared"
ROUND = 25  # faults
JOBS_AT_A_TIME = 7


class Rig:
    def __init__(self, fleet, own_proxy, operators, pick):
        self.fleet, self.proxy, self.replicas, self.pick = fleet, own_proxy, operators, pick
        self.api, self.completed, self.failed = fleet.manager.api, 0, []
        self._open, self._numbers = set(), itertools.count()

    def tend(self, *, submit=True):
        """Count and delete the Jobs that have ended, and submit others. True once none is left."""
        jobs = {job["metadata"]["name"]: job for job in self.api.list("Job")}
        for name in sorted(self._open):
            if name in jobs and holds(jobs[name], "Complete"):
                self.completed += 1
            elif name not in jobs or holds(jobs[name], "Failed"):
                self.failed.append(name)
            else:
                continue
            self._open.remove(name)
            with contextlib.suppress(ApiError):
                self.api.delete("Job", name)
        while submit and len(self._open) < JOBS_AT_A_TIME:
            name, pick = f"job-{next(self._numbers)}", self.pick
            job = fleets.job(name, QUEUE, pick.randint(1, 2), run_seconds=pick.randint(1, 3), stop_seconds=2)
            try:
                self.api.create(job)
            except ApiError:
                break  # no replica answers the webhook just now
            self._open.add(name)
        return not self._open

    def for_a_while(self, least, most):
        end = time.monotonic() + self.pick.uniform(least, most)
        self.until(lambda: time.monotonic() > end)

    def until(self, condition):
        return wait_for(lambda: (self.tend(), condition())[1], "a fault to strike", 180)

    def some_proxy(self):
        return self.pick.choice([self.proxy, *self.fleet.proxies.values()])

    def on_some_worker(self, kind):
        def found():
            return [(worker.api, each) for worker in self.fleet.workers.values() for each in worker.api.list(kind)]

        api, body = self.pick.choice(self.until(found))
        return api, body["metadata"]["name"]


def kill_leader(rig):
    leader = rig.replicas.leader()
    leader.stop(signal.SIGKILL)
    leader.start_again()


def freeze_leader(rig):
    leader = rig.replicas.leader()
    leader.freeze()
    try:
        rig.until(lambda: rig.replicas.leader() is not leader)
        rig.for_a_while(0.2, 1)
    finally:
        leader.thaw()


def partition_a_worker(rig):
    with rig.fleet.partitioned(rig.pick.choice(fleets.NAMES)):
        rig.for_a_while(1, 7)


def lose_replies(rig):
    _spoil(rig, rig.some_proxy(), proxy.lose_reply)


def land_late(rig):
    lost = _spoil(rig, through := rig.some_proxy(), proxy.drop)
    rig.for_a_while(0.2, 3)
    for call in lost:
        through.deliver(call)


def fail_with_5xx(rig):
    _spoil(rig, rig.some_proxy(), proxy.reply(503))


def delay_a_watch(rig):
    with rig.some_proxy().lagging(rig.pick.choice(("/jobs", "/workloads"))):
        rig.for_a_while(0.5, 2)


def evict_on_the_manager(rig):
    name = rig.pick.choice(rig.until(lambda: rig.api.list("Workload")))["metadata"]["name"]
    with contextlib.suppress(ApiError):  # it may have finished
        rig.api.patch("Workload", name, {"spec": {"active": False}})
        rig.for_a_while(0.1, 0.6)
        rig.api.patch("Workload", name, {"spec": {"active": True}})


def evict_on_a_worker(rig):
    api, name = rig.on_some_worker("Workload")
    with contextlib.suppress(ApiError):
        api.patch("Workload", name, {"spec": {"active": False}})


def delete_a_managers_workload(rig):
    with contextlib.suppress(ApiError):
        rig.api.delete("Workload", rig.pick.choice(rig.until(lambda: rig.api.list("Workload")))["metadata"]["name"])


def _spoil(rig, through, effect):
    with through.spoiling(lambda call: call.writes, effect, rig.pick.randint(1, 3)) as rule:
        deadline = time.monotonic() + 3  # a worker that is full gets few requests
        rig.until(lambda: len(rule.hits) == rule.times or (rule.hits and time.monotonic() > deadline))
    return rule.hits


FAULTS = {
    kill_leader: 2,
    freeze_leader: 1,
    partition_a_worker: 2,
    lose_replies: 4,
    land_late: 4,
    fail_with_5xx: 2,
    delay_a_watch: 3,
    evict_on_the_manager: 3,
    evict_on_a_worker: 3,
    delete_a_managers_workload: 1,
}


def main():
    run = invocation.Invocation(invocation.parser(__doc__, 200, ROUND))
    options = run.options
    pick = random.Random(options.seed)
    struck = collections.Counter()
    began = time.monotonic()
    with (
        fleets.running(run.logs) as fleet,
        contextlib.closing(proxy.Proxy(fleet.manager.plane)) as own_proxy,
        contextlib.closing(replicas.Replicas(fleet.manager.plane, own_proxy, lease_seconds=options.lease)) as operators,
    ):
        fleet.join(replicas.CONFIG["namespace"])
        fleet.add_queue(QUEUE, 8, east=4, west=4)
        rig = Rig(fleet, own_proxy, operators, pick)
        for _ in run.rounds(ROUND):
            for fault in pick.sample(list(collections.Counter(FAULTS).elements()), ROUND):
                rig.tend()
                fault(rig)
                struck[fault.__name__] += 1
            wait_for(lambda: rig.tend(submit=False), "every Job to end", 180)
            wait_for_equal(lambda: fleet.left_on_workers() + rig.api.list("Workload"), [])
            print(
                f"{struck.total():5} faults {time.monotonic() - began:5.0f} s {rig.completed:6} jobs done", flush=True
            )
        print("Faults:", ", ".join(f"{count} {name}" for name, count in sorted(struck.items())))
        print(f"{fleet.checker.starts.total()} Pods started on the workers.")
        if findings := fleet.checker.findings() + [f"{name} failed or was lost" for name in rig.failed]:
            sys.exit("\n".join(findings))
    print("No job ran on two workers at once, and none was lost or stuck.")


if __name__ == "__main__":
    main()
