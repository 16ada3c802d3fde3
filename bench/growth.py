"""How the core's cost grows, with no API server: `python -m bench.growth`."""

import gc
import itertools
import random
import time

from sluiceway.api import config, pods, records
from sluiceway.core import manager
from sluiceway.core.inputs import job_report

QUEUES_PER_COHORT = 10
PREEMPTION = {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}


class Cluster:
    """Every write succeeds at once, and every victim stops at once."""

    def __init__(self, queues, cpu, *, cohorts):
        self.manager = manager.Manager(config.Configuration(), lambda: 1e9)
        self.numbers, self.running, self.decisions = itertools.count(1), {}, 0
        self._add("ResourceFlavor", "default", {})
        for number in range(queues):
            flavors = [{"name": "default", "resources": [{"name": "cpu", "nominalQuota": cpu}]}]
            spec = {"namespaceSelector": {}, "resourceGroups": [{"coveredResources": ["cpu"], "flavors": flavors}]}
            sharing = {"cohortName": f"c{number // QUEUES_PER_COHORT}", "preemption": PREEMPTION} if cohorts else {}
            self._add("ClusterQueue", f"q{number}", spec | sharing)
            self._add("LocalQueue", f"q{number}", {"clusterQueue": f"q{number}"}, namespace="team")
        self.manager.lead()

    def submit(self, queue, millicores, priority=0):
        number, spec = next(self.numbers), {"containers": [{"resources": {"requests": {"cpu": f"{millicores}m"}}}]}
        identity = {"uid": f"{number:09}", "namespace": "team", "name": f"w{number}", "version": number}
        pod_sets = (records.PodSet("main", 1, None, pods.read(spec)),)
        self.manager.observe_workload(
            records.Workload(**identity, queue_name=queue, priority=priority, pod_sets=pod_sets)
        )
        return identity["uid"]

    def finish(self, uid):
        del self.running[uid]
        self.manager.forget("Workload", uid)

    def settle(self):
        while self.manager.schedule() or self.manager.due_writes:
            while write := self.manager.next_write(reasons_too=False):
                self.manager.written(write, next(self.numbers))
                entry = self.manager.workloads[write.uid]
                if self.manager.may_start(write.uid) and write.uid not in self.running:
                    self.running[write.uid] = entry.record.queue_name
                    self.decisions += 1
                elif entry.charge and entry.evicted:
                    self.running.pop(write.uid, None)
                    self.manager.report(write.uid, job_report.JobReport(stopped=True))
                    self.decisions += 1

    def _add(self, kind, name, spec, **metadata):
        metadata |= {"name": name, "uid": f"{kind}/{name}", "resourceVersion": str(next(self.numbers))}
        self.manager.observe(kind, {"metadata": metadata, "spec": spec})


def churn(queues, *, distinct):
    """Microseconds per admission or eviction, while workloads finish and new ones arrive. 100 wait in each queue."""
    seeded, cluster, extra = random.Random(1), Cluster(queues, 20, cohorts=True), itertools.count()

    def submit(queue):
        millicores, priority = seeded.choice(((1000, 0), (1000, 0), (2000, 1), (5000, 2)))
        cluster.submit(queue, millicores + (next(extra) % 997 if distinct else 0), priority)

    for number in range(100 * queues):
        submit(f"q{number % queues}")
    cluster.settle()
    gc.collect()
    spent, cluster.decisions = 0.0, 0
    for _ in range(queues):  # each size sees the same number of turns per queue
        uid = next(iter(cluster.running))
        queue, started = cluster.running[uid], time.process_time()
        cluster.finish(uid)
        submit(queue)
        cluster.settle()
        spent += time.process_time() - started
    return 1e6 * spent / cluster.decisions


def futile_release(parked, *, distinct):
    """Microseconds to admit and release a small workload, while all the parked ones still do not fit."""
    cluster = Cluster(1, 1000, cohorts=False)
    cluster.submit("q0", 999_000)
    for number in range(parked):
        cluster.submit("q0", 2000 + number * distinct)
    cluster.settle()
    gc.collect()
    started = time.process_time()
    for _ in range(2000):
        uid = cluster.submit("q0", 1000)
        cluster.settle()
        cluster.finish(uid)
        cluster.settle()
    return 1e6 * (time.process_time() - started) / 2000


def main():
    for title, measure, small, large in (
        ("decision, queues", churn, 100, 1000),
        ("release, parked", futile_release, 500, 50_000),
    ):
        for distinct in (False, True):
            first, second = measure(small, distinct=distinct), measure(large, distinct=distinct)
            shapes = "distinct shapes" if distinct else "shared shapes"
            print(f"µs per {title}, {shapes}: {first:.0f} at {small}, {second:.0f} at {large}: {second / first:.2f}x")


if __name__ == "__main__":
    main()
