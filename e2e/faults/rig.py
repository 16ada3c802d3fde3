"""Everything that a fault needs, put together, and the checks that follow faults."""

import collections
import contextlib

from e2e.faults import ledger, load, proxy, replicas, watcher
from e2e.support import clusters, manifests, scraping
from e2e.support.api import holds
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.sandbox import client

_PARKED = "parked"


class Rig:
    def __init__(self, stack, cluster, seed):
        def closing(thing):
            return stack.enter_context(contextlib.closing(thing))

        self.plane = cluster.plane
        self.api = closing(client.Client(cluster.kubeconfig))
        self.proxy = closing(proxy.Proxy(self.plane))
        self.replicas = closing(replicas.Replicas(self.plane, self.proxy))
        self.watcher = closing(watcher.Watcher(self.api))
        self.load = closing(load.Load(self.api, self.watcher, seed))
        self.overdrafts_excused = False  # until the next check
        self.handovers = []  # seconds from each SIGTERM to the successor's first write
        for manifest in load.queues():
            self.api.create(manifest)
        # One Job runs and one waits throughout, so that a gauge stuck at zero is wrong too.
        self.add_queue(_PARKED, 1)
        self.submit("parked-running", _PARKED)
        self.wait_until_running("parked-running")
        self.submit("parked-waiting", _PARKED)

    def add_queue(self, name, cpus):
        preemption = {"withinClusterQueue": "LowerPriority"}
        self.api.create(manifests.cluster_queue(name, {"plain": {"cpu": cpus}}, preemption=preemption))
        self.api.apply(manifests.local_queue(name, name))

    def submit(self, name, queue, cpus=1, *, urgent=False):
        """A Job that runs until it is told otherwise. The webhook may take a few tries to find a live replica."""
        job = manifests.job(name, queue, {"cpu": cpus}, labels={load.PRIORITY_LABEL: "urgent"} if urgent else {})
        self.plane.processes.wait_until(lambda: self.api.create(job), f"Job {name} to be created")

    def remove(self, queue):
        """Delete a queue and its Jobs, and do the garbage collector's part."""
        self.api.delete("Job", labelSelector=f"{manifests.QUEUE_LABEL}={queue}")
        self.api.delete("LocalQueue", queue)
        self.api.delete("ClusterQueue", queue)
        for workload in self.api.list("Workload"):
            if workload["spec"]["queueName"] == queue:
                with contextlib.suppress(client.ApiError):
                    self.api.delete("Workload", workload["metadata"]["name"])
        wait_for(lambda: queue not in self.watcher.items("ClusterQueue"))

    def workload_of(self, job):
        def find():
            return next((w for n, w in self.watcher.items("Workload").items() if n[4:-6] == job), None)

        return wait_for(find, f"the Workload of {job}")

    def wait_until_running(self, job):
        wait_for(lambda: self.watcher.items("Job")[job]["status"]["active"], f"{job} to run")

    def wait_until_it_waits(self, job):
        def refused():
            conditions = self.workload_of(job)["status"]["conditions"]
            return any((each["type"], each["status"]) == ("QuotaReserved", "False") for each in conditions)

        wait_for(refused, f"{job} to be told to wait")

    def metrics(self):
        return scraping.Scrape(self.replicas.leader().metrics_url)

    def verify(self):
        """Every Job that is open now gets to its end, and nothing so far has broken quota."""
        stuck = set(self.load.open)

        def left():
            self.load.check()
            self.plane.processes.check()
            return sorted(stuck & self.load.open.keys())

        wait_for_equal(left, [])
        self.watcher.catch_up()
        found = self.watcher.ledger
        violations = found.violations + ([] if self.overdrafts_excused else found.overdrafts)
        found.counts["overdrafts"] += len(found.overdrafts)
        found.violations, found.overdrafts, self.overdrafts_excused = [], [], False
        assert not violations, "\n".join(violations)

    def verify_at_rest(self):
        """With no more arrivals, the gauges and the queues' status come to say what the API server holds."""
        self.load.arriving = False
        wait_for(lambda: self.verify() or not self.load.open, "the last Jobs")
        wait_for(self._numbers_agree)

    def _numbers_agree(self):
        pending, admitted, used = (collections.Counter() for _ in range(3))
        for workload in self.api.list("Workload"):
            queue, cpus = workload["spec"]["queueName"], ledger.use("Workload", workload)[1]
            pending[queue] += not cpus and workload["spec"].get("active", True) and not holds(workload, "Finished")
            admitted[queue] += cpus > 0
            used[queue] += cpus
        assert (pending[_PARKED], admitted[_PARKED]) == (1, 1)
        scrape = self.metrics()
        statuses = {queue["metadata"]["name"]: queue["status"] for queue in self.api.list("ClusterQueue")}
        for gauge, field, expected in (
            ("kueue_pending_workloads", "pendingWorkloads", pending),
            ("kueue_admitted_active_workloads", "admittedWorkloads", admitted),
            ("kueue_reserving_active_workloads", "reservingWorkloads", admitted),
            ("kueue_cluster_queue_resource_usage", None, used),
        ):
            served = collections.Counter()
            for sample in scrape.samples(gauge):
                served[sample.labels["cluster_queue"]] += sample.value
            assert served == expected, f"{gauge} is {served}, not {expected}"
            assert served.keys() <= statuses.keys(), f"{gauge} has a series for a queue that is gone: {served}"
            if field:
                written = collections.Counter({name: status.get(field, 0) for name, status in statuses.items()})
                assert written == expected, f"{field} is {written}, not {expected}"
        return True


@contextlib.contextmanager
def running(logs, seed):
    with contextlib.ExitStack() as stack:
        cluster = clusters.private(logs, start_operator=False, controllers=False, with_nodes=False)
        yield Rig(stack, stack.enter_context(cluster), seed)
