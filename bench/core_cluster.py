"""The core alone, with no API server: every write succeeds at once, and every victim stops at once."""

import dataclasses
import itertools
import json
import random
import time

from sluiceway.api import config, pods, records
from sluiceway.controller import runtime
from sluiceway.controller.write import workload_writer
from sluiceway.core import manager
from sluiceway.core.inputs import job_report

PREEMPTION = {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}
FAIR_SHARING = {"fairSharing": {"preemptionStrategies": ["LessThanOrEqualToFinalShare", "LessThanInitialShare"]}}
MODES = ("no preemption", "classic", "fair sharing", "backfill")


@dataclasses.dataclass
class Cost:
    seconds: float = 0.0  # of CPU
    steps: int = 0
    searches: int = 0
    admissions: int = 0
    evictions: int = 0
    longest_seconds: float = 0.0  # of one call that the operator makes without returning to its event loop
    longest_steps: int = 0

    @property
    def decisions(self):
        return self.admissions + self.evictions


class Cluster:
    def __init__(self, queues, cpu, mode="no preemption", *, per_cohort=None, flavors=1, **spec):
        """One tree; or with `per_cohort`, cohorts of that many queues under one root."""
        document = {"apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration"}
        settings, _ = config.parse(json.dumps(document | (FAIR_SHARING if mode == "fair sharing" else {})).encode())
        self.now, self.cost = 1e9, Cost()
        self.manager = manager.Manager(settings, lambda: self.now)
        self.running, self._numbers = {}, itertools.count(1)
        quota = [{"name": "cpu", "nominalQuota": cpu}]
        listed = [{"name": f"f{number}", "resources": quota} for number in range(flavors)]
        spec |= {"namespaceSelector": {}, "resourceGroups": [{"coveredResources": ["cpu"], "flavors": listed}]}
        spec |= {"preemption": PREEMPTION} if mode in ("classic", "fair sharing") else {}
        for flavor in listed:
            self.add("ResourceFlavor", flavor["name"], {})
        for number in range(queues):
            cohort = f"c{number // per_cohort}" if per_cohort else "all"
            if per_cohort and number % per_cohort == 0:
                self.add("Cohort", cohort, {"parentName": "all"})
            self.add("ClusterQueue", f"q{number}", spec | {"cohortName": cohort})
            self.add("LocalQueue", f"q{number}", {"clusterQueue": f"q{number}"}, namespace="team")
            if mode == "backfill":
                self.add("QueuePolicy", f"q{number}", {"backfill": {"reserveAfterSeconds": 0}})
        self.manager.lead()

    def add(self, kind, name, spec, **metadata):
        metadata |= {"name": name, "uid": f"{kind}/{name}", "resourceVersion": str(next(self._numbers))}
        self.measured(self.manager.observe, kind, {"metadata": metadata, "spec": spec})

    def submit(self, queue, millicores, priority=0, *, count=1, least=None, **fields):
        number, spec = next(self._numbers), {"containers": [{"resources": {"requests": {"cpu": f"{millicores}m"}}}]}
        identity = {"uid": f"{number:09}", "namespace": "team", "name": f"w{number}", "version": number}
        pod_sets = (records.PodSet("main", count, least, pods.read(spec)),)
        fields |= {"created": self.now, "queue_name": queue, "priority": priority, "pod_sets": pod_sets}
        self.measured(self.manager.observe_workload, records.Workload(**identity, **fields))
        return identity["uid"]

    def finish(self, uid):
        del self.running[uid]
        self.measured(self.manager.forget, "Workload", uid)

    def settle(self):
        while self.measured(self.manager.schedule, runtime.STEPS_AT_A_TIME) or self.manager.has_writes:
            while write := self.measured(
                self.manager.next_write, reasons_too=False, most=workload_writer.LOOKS_AT_A_TIME
            ):
                self.measured(self.manager.written, write, next(self._numbers))
                workload = self.manager.workloads[write.uid]
                if self.manager.may_start(write.uid) and write.uid not in self.running:
                    self.running[write.uid] = workload.record.queue_name
                    self.cost.admissions += 1
                elif workload.charge and workload.evicted:
                    self.running.pop(write.uid, None)
                    self.measured(self.manager.report, write.uid, job_report.JobReport(stopped=True))
                    self.cost.evictions += 1

    def measured(self, call, *arguments, **named):
        cost, effort = self.cost, self.manager.forest.effort
        steps, searches, started = effort.total, effort.searches, time.thread_time()
        result = call(*arguments, **named)
        seconds, steps = time.thread_time() - started, effort.total - steps
        cost.seconds, cost.longest_seconds = cost.seconds + seconds, max(cost.longest_seconds, seconds)
        cost.steps, cost.longest_steps = cost.steps + steps, max(cost.longest_steps, steps)
        cost.searches += effort.searches - searches
        return result

    def take_cost(self):
        cost, self.cost = self.cost, Cost()
        return cost


def one_tree(mode, queues, waiting, turns, *, flavors=1, **shape):
    """The cost of filling a tree, and of `turns` times one finish and one arrival.

    There is quota for about 10 workloads for each queue, and half of the queues are busy. Sizes are all different, from
    1 to 6 CPUs, at three priorities. One arrival in ten goes to a queue that was idle.
    """
    seeded, cluster = random.Random(1), Cluster(queues, 35, mode, flavors=flavors, **shape)

    def submit(queue):
        size, priority, limit = seeded.randrange(1000, 6000), seeded.randrange(3), seeded.randrange(10_000, 60_000)
        cluster.submit(f"q{queue}", size, priority, max_run_seconds=limit)

    for number in range(10 * queues * flavors + waiting):
        submit(2 * (number % (queues // 2)))
        cluster.now += 0.01
    cluster.settle()
    filling = cluster.take_cost()
    for _ in range(turns):
        cluster.now += 1
        among = list(cluster.running)
        cluster.finish(among[int(seeded.random() * len(among))])
        submit(2 * seeded.randrange(queues // 2) + (seeded.random() < 0.1))
        cluster.settle()
    return filling, cluster.take_cost()


def elastic_crowd(mode):
    """20 queues run 1,000 workloads. 32 large ones that would take any number of pods arrive, and others finish."""
    seeded, cluster = random.Random(1), Cluster(20, 50, mode)
    for number in range(1000):
        cluster.submit(f"q{number % 19}", 1000, seeded.randrange(3))
    cluster.settle()
    cluster.take_cost()
    for number in range(32):
        cluster.submit("q19", 1000 + number, 1, count=900, least=1)
    for _ in range(20):
        cluster.settle()
        cluster.finish(next(iter(cluster.running)))
    return cluster.take_cost()


def all_reclaim(mode, queues=1000):
    """Half of the queues use all the quota, and then each of the others wants its own back at the same moment."""
    cluster = Cluster(queues, 10, mode)
    for number in range(10 * queues):
        cluster.submit(f"q{number % (queues // 2)}", 1000)
    cluster.settle()
    cluster.take_cost()
    for number in range(queues // 2, queues):
        cluster.submit(f"q{number}", 3000)
    cluster.settle()
    return cluster.take_cost()


def one_huge(mode, victims=2000):
    """One workload needs the quota of thousands."""
    cluster = Cluster(10, victims, mode)
    for number in range(10 * victims):
        cluster.submit(f"q{1 + number % 9}", 1000)
    cluster.settle()
    cluster.take_cost()
    cluster.submit("q0", 1000, count=victims)
    cluster.settle()
    return cluster.take_cost()


def mass_edit(mode, waiting=50_000):
    """An edit concerns every waiting workload, and then another process takes over."""
    cluster = Cluster(100, 10, mode)
    for number in range(waiting):
        cluster.submit(f"q{number % 100}", 1000 + number % 7)
    cluster.settle()
    cluster.take_cost()
    cluster.add("LimitRange", "defaults", {"limits": [{"type": "Container", "max": {"cpu": "64"}}]}, namespace="team")
    cluster.settle()
    cluster.measured(cluster.manager.stand_down)
    cluster.measured(cluster.manager.lead)
    cluster.settle()
    return cluster.take_cost()


def high_turnover(mode, queues=1000, finishes=500):
    """Twenty wait in each of the busy queues, while forty workloads finish each second."""
    seeded, cluster = random.Random(1), Cluster(queues, 35, mode, per_cohort=20)
    for number in range(20 * queues):
        cluster.submit(f"q{2 * (number % (queues // 2))}", seeded.randrange(1000, 6000), seeded.randrange(3))
    cluster.settle()
    cluster.take_cost()
    for _ in range(finishes):
        cluster.now += 0.025
        cluster.finish(seeded.choice(list(cluster.running)))
        cluster.manager.tick()
        cluster.settle()
    cluster.now += 1
    cluster.manager.tick()
    cluster.settle()
    return cluster.take_cost()
