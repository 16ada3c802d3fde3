"""Everything that a fault needs, put together, and the checks that follow faults."""

import collections
import contextlib
import json
import time

from e2e.faults import (
    api_server,
    approver,
    binding,
    features,
    load,
    placement,
    proxy,
    reading,
    replicas,
    submissions,
    watcher,
)
from e2e.support import clusters, injector, manifests, scraping
from e2e.support.api import holds
from e2e.support.waiting import wait_for
from sluiceway.kube.blocking import client
from sluiceway.sandbox import local_history, nodes

NODE = "plain"
_PARKED = "parked"
REST_SECONDS = binding.MOST_SECONDS + 30
_FOR_GOOD = {watcher.MARKER, "parked-running", "parked-waiting"}


class Stuck(AssertionError):
    """Jobs did not get to their end, with nothing in their way."""


class Rig:
    def __init__(self, stack, cluster, seed, config, *, everything, lease_seconds):
        def closing(thing):
            return stack.enter_context(contextlib.closing(thing))

        self.plane, self._logs = cluster.plane, cluster.plane.processes.logs
        self.api = closing(client.Client(cluster.kubeconfig))
        self.api_server = closing(api_server.SecondApiServer(self.plane))
        self.plane.start_controller_manager()
        self.plane.start_nodes()
        self.api_server.wait_until_ready()
        self.proxy = closing(proxy.Proxy(self.plane, self.api_server.url))
        self.watcher = closing(watcher.Watcher(closing(client.Client(cluster.kubeconfig)), self._logs / "history.log"))
        self.replicas = closing(
            replicas.Replicas(self.plane, self.proxy, config, aggregated=everything, lease_seconds=lease_seconds)
        )
        self.load = closing(load.Load(self.api, self.watcher, seed, self._logs / "load.log", everything=everything))
        self.handovers = []  # seconds from each SIGTERM to the successor's first write
        self.api.create(nodes.node(NODE, load.NODE_LABELS))
        wait_for(lambda: self.api.within("kube-public").find("ServiceAccount", "default"))
        wait_for(lambda: self.api.find("ServiceAccount", "default"))
        stack.enter_context(injector.running(self.plane, self.api))
        for manifest in load.objects(everything=everything):
            self.plane.processes.wait_until(lambda manifest=manifest: self.api.create(manifest), manifest["kind"])
        if everything:
            cpus = {host: features.NODE_CPUS - features.FOREIGN_CPUS.get(host, 0) for host in features.RACKS}
            self.watcher.ledger.placement = placement.Placement(cpus, features.RACKS)
            self.watcher.ledger.cohorts = features.COHORTS
            closing(approver.Approver(self.api, self.watcher, seed))
            database = str(self._logs / "history.db")
            config_file = self.replicas.veteran.config_file
            self.recorder = local_history.LocalHistory(self.plane, config_file, database, "recorder")
            self.recorder.start()
        # One Job runs and one waits throughout, so that a gauge stuck at zero is wrong too.
        self.add_queue(_PARKED, 1)
        self.submit("parked-running", _PARKED)
        self.wait_until_running("parked-running")
        self.submit("parked-waiting", _PARKED)

    def add_queue(self, name, cpus):
        preemption = {"withinClusterQueue": "LowerPriority"}
        self.api.create(manifests.cluster_queue(name, {"plain": {"cpu": cpus}}, preemption=preemption))
        self.api.apply(manifests.local_queue(name, name))

    def submit(self, name, queue, cpus=1, *, urgent=False, annotations=None):
        """A Job that runs until it is told otherwise. The webhook may take a few tries to find a live replica."""
        labels = {reading.DISTURBED: "true", submissions.PRIORITY_LABEL: "urgent" if urgent else "routine"}
        pods = submissions.template(name, queue, cpus, disturbed=True)
        job = manifests.job(name, queue, labels=labels, template=pods)
        job["metadata"]["annotations"] = annotations or {}
        self.plane.processes.wait_until(lambda: self.api.create(job), f"Job {name} to be created")

    def remove(self, queue):
        self.api.delete("Job", labelSelector=f"{manifests.QUEUE_LABEL}={queue}")
        self.api.delete("LocalQueue", queue)
        self.api.delete("ClusterQueue", queue)
        wait_for(lambda: queue not in self.watcher.items("ClusterQueue"), f"ClusterQueue {queue} to go")

    def workload_of(self, job):
        return wait_for(lambda: self.watcher.of(job, "Workload")[0], f"the Workload of {job}")

    def wait_until_running(self, job):
        wait_for(lambda: "Running" in map(reading.phase, self.watcher.of(job, "Pod")), f"{job} to run")

    def wait_until_it_waits(self, job):
        def refused():
            conditions = self.workload_of(job)["status"]["conditions"]
            return any((each["type"], each["status"]) == ("QuotaReserved", "False") for each in conditions)

        wait_for(refused, f"{job} to be told to wait")

    def metrics(self):
        return scraping.Scrape(self.replicas.leader().metrics_url)

    def note(self, fault):
        with (self._logs / "faults.log").open("a") as log:
            print(f"{time.time():.3f} {fault}, with {self.proxy.leader} leading", file=log)

    def keep(self, name, bodies):
        """Beside the logs, for whoever looks into a finding."""
        (self._logs / f"{name}.json").write_text(json.dumps(bodies))

    def findings(self):
        """What the checker has found since the last call.

        A former leader's admission may land beyond quota, or make its successor's do so. No Pod may start on it.
        """
        self.watcher.catch_up()
        judged = self.watcher.ledger
        found, judged.findings = judged.findings, []
        unexcused = [each for each in found if not each.admissions & self.proxy.outdated_writes]
        judged.counts["overdrafts by a former leader"] += len(found) - len(unexcused)
        return unexcused

    def come_to_rest(self, sparing=()):
        """With no more arrivals every job gets to its end, and the gauges and the queues' status come true."""

        def stuck():
            self.watcher.catch_up()
            left = self.watcher.ledger.unfinished()
            jobs = sorted((left.keys() | self.load.open.copy().keys()) - _FOR_GOOD - set(sparing))
            return "".join(f"\n{job} ({self.load.open.get(job, 'done')}): {left.get(job)}" for job in jobs)

        def drained():
            self.load.check()
            self.plane.processes.check()
            return not self.load.open and not stuck()

        self.load.arriving = False
        try:
            wait_for(drained, "the last jobs", REST_SECONDS)
        except AssertionError:
            bodies = [body for kind in ("Workload", "Job", "StatefulSet", "Pod") for body in self.api.list(kind)]
            self.keep(f"stuck-{time.time():.0f}", bodies)
            raise Stuck(stuck()) from None
        wait_for(self._numbers_agree, "true numbers")

    def verify_at_rest(self, *sparing):
        """`sparing` names the jobs that a test keeps on purpose."""
        self.come_to_rest(sparing)
        found = self.findings()
        assert not found, "\n".join(f"{each.rule}: {each.detail}" for each in found)

    def _numbers_agree(self):
        pending, admitted, used = (collections.Counter() for _ in range(3))
        for workload in self.api.list("Workload"):
            queue, cpus = workload["spec"]["queueName"], reading.reserved(workload)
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
def running(logs, seed, config=None, *, everything=False, lease_seconds=replicas.LEASE_SECONDS):
    """With `everything`, all of `features` is on."""
    config = features.CONFIG if everything else config
    with contextlib.ExitStack() as stack:
        options = {"start_operator": False, "controllers": False, "with_nodes": False, "with_autoscaler": everything}
        cluster = clusters.private(logs, **options)
        yield Rig(stack, stack.enter_context(cluster), seed, config, everything=everything, lease_seconds=lease_seconds)
