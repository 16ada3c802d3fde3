"""Jobs that keep arriving, running and ending through an upgrade, watched by the fault tests' checker.

All have one priority, and no queue borrows, so nothing has a reason to be evicted. Each has a submitter of its own
name, so that the ledger says what each job has used.
"""

import collections
import contextlib
import itertools
import random
from concurrent.futures import ThreadPoolExecutor

from e2e.faults import accounts, api_server, placement, reading, submissions, submitter, watcher
from e2e.support import elastic, manifests, racks
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.kube.blocking import client

STANDING, PASSING, PLACED = "standing", "passing", "placed"  # ClusterQueues, each with a LocalQueue of its name
RACKS = {"a1": "a", "a2": "a", "b1": "b", "b2": "b"}  # by host
NODE_CPUS = 2
SUBMITTER = "sluiceway.dev/submitter"
# Each lane has one job open at a time. Together they ask for more than their queue has.
_PLAIN_LANES = (submissions.Job, submissions.Job, submissions.Group, submissions.Pod)
_PLACED_LANES = (submissions.Job, submissions.Job, submissions.Group)
_RUN_SECONDS = 4


class Traffic(contextlib.ExitStack):
    """With `all_features`, it also has placed and elastic jobs, and what has ended is deleted at once."""

    def __init__(self, cluster, api, *, all_features):
        super().__init__()
        self._api = api
        self._all_features = all_features
        self.arriving = True
        self.ended = collections.Counter()  # by lane
        self.evicted = set()
        self.stopwatches = collections.defaultdict(accounts.Stopwatch)  # by submitter
        self.most_cpus = collections.defaultdict(dict)  # by submitter and job

        # A changed CRD gets a new watch cache, which would leave a hole in what the checker sees.
        uncached = self._closing(api_server.SecondApiServer(cluster.plane, "--watch-cache=false"))
        uncached.wait_until_ready()
        watching = self._closing(client.Client(uncached.kubeconfig, api.namespace))
        self.watcher = self._closing(watcher.Watcher(watching, cluster.plane.processes.logs / "history.log"))
        self.watcher.ledger.placement = placement.Placement(dict.fromkeys(RACKS, NODE_CPUS), RACKS)
        self.watcher.listeners.append(self._count)
        self._user = submitter.Submitter(self._closing(client.Client(cluster.kubeconfig, api.namespace)), self.watcher)
        api.create_all(*self._queues())
        self._start_standing_jobs()

        lanes = [(kind, PASSING) for kind in _PLAIN_LANES]
        if all_features:
            lanes += [(kind, PLACED) for kind in _PLACED_LANES]
        threads = self.enter_context(ThreadPoolExecutor(len(lanes)))
        self.callback(self._user.closing.set)
        self._lanes = [threads.submit(self._submit, number, *lane) for number, lane in enumerate(lanes)]

    def let_jobs_pass(self):
        """Until a job has ended in every lane, and the Job whose Pods come and go has had new ones."""
        before = self.ended.copy()
        succeeded = self._succeeded()

        def passed():
            for lane in self._lanes:
                if lane.done():
                    lane.result()
            late = [lane for lane in range(len(self._lanes)) if self.ended[lane] == before[lane]]
            assert not late, f"nothing has ended in the lanes {late}"
            return self._succeeded() > succeeded + 2

        wait_for(passed, "jobs to pass", timeout=120)
        self.watcher.catch_up()

    def grow(self):
        """Give the elastic Job another Pod, and with that another slice."""
        size = self._api.get("Job", "elastic")["spec"]["parallelism"] + 1
        self._user.patch("Job", "elastic", {"spec": {"parallelism": size}})
        wait_for_equal(lambda: len(self._running("elastic")), size)

    def lose_a_pod(self, job):
        """Returns the hosts of its Pods, once it has all of them again."""
        before = self._running(job)
        self._api.patch_status("Pod", before[0]["metadata"]["name"], {"phase": "Failed"})
        wait_for(lambda: before[0]["metadata"]["uid"] not in self.lasting_pods())
        wait_for_equal(lambda: len(self._running(job)), len(before))
        return self.hosts(job)

    def hosts(self, job):
        return sorted(pod["spec"]["nodeName"] for pod in self._running(job))

    def lasting_pods(self):
        """Those that run for as long as nobody stops them."""
        return {
            pod["metadata"]["uid"] for job in ("lasting", "server", "racked", "elastic") for pod in self._running(job)
        }

    def wind_down(self):
        """Let the open jobs end, and delete everything."""
        self.arriving = False
        wait_for(lambda: all(lane.done() for lane in self._lanes), "the last jobs", timeout=120)
        for lane in self._lanes:
            lane.result()
        for kind in ("Job", "StatefulSet", "Pod"):
            self._api.delete(kind, labelSelector=manifests.QUEUE_LABEL)
        wait_for_equal(lambda: list(self.watcher.items("Workload")), [watcher.MARKER])
        self.watcher.catch_up()

    def _closing(self, thing):
        return self.enter_context(contextlib.closing(thing))

    def _queues(self):
        yield manifests.priority_class("routine", 0)
        yield manifests.flavor("plain", nodeLabels={"pool": "plain"})
        quotas = {STANDING: {"plain": {"cpu": 12}}, PASSING: {"plain": {"cpu": 5}}}
        if self._all_features:
            yield racks.topology("racks")
            yield manifests.flavor("racked", nodeLabels={"pool": "racked"}, topologyName="racks")
            for host, rack in RACKS.items():
                yield racks.node(host, {"pool": "racked", racks.RACK: rack}, {"cpu": NODE_CPUS})
            quotas[PLACED] = {"racked": {"cpu": 7}}
        for name, quota in quotas.items():
            yield manifests.cluster_queue(name, quota)
            yield manifests.local_queue(name, name)

    def _start_standing_jobs(self):
        def start(name, queue, count, annotations=None, run_seconds=None, **spec):
            pods = submissions.template(name, queue, 1, disturbed=True, run_seconds=run_seconds)
            if queue == PLACED:
                pods["metadata"]["annotations"] |= racks.IN_ONE_RACK
            labels = {reading.DISTURBED: "true"}
            job = manifests.job(name, queue, count=count, labels=labels, template=pods, backoffLimit=9, **spec)
            job["metadata"]["annotations"] = annotations or {}
            self._user.create(job, name)
            wait_for_equal(lambda: len(self._running(name)), count)

        pods = submissions.template("server", STANDING, 1, disturbed=True)
        server = submissions.stateful_set("server", {manifests.QUEUE_LABEL: STANDING}, pods, replicas=2)
        self._user.create(server, "server")
        start("lasting", STANDING, 2)
        start("sweep", STANDING, 2, run_seconds=2, completions=9999)
        if self._all_features:
            start("racked", PLACED, 3, completionMode="Indexed")
            start("elastic", STANDING, 1, elastic.ELASTIC, completions=9999)
            self.grow()
        wait_for_equal(lambda: len(self._running("server")), 2)

    def _submit(self, lane, kind, queue):
        with contextlib.suppress(submitter.Closed):
            for number in itertools.takewhile(lambda _: self.arriving, itertools.count()):
                name = f"{kind.__name__.lower()}-{lane}-{number}"
                job = kind(self._user, name, queue, random.Random(name), None)
                job.user = name
                job.priority = "routine"
                job.count = min(job.count, 2)
                job.cpus = 1
                job.run_seconds = _RUN_SECONDS
                job.topology = racks.IN_ONE_RACK if queue == PLACED else None
                job.submit()
                if self._all_features:
                    job.see_through()
                else:
                    self._user.until(job.is_over)
                self.ended[lane] += 1

    def _running(self, job):
        return [pod for pod in self.watcher.of(job, "Pod") if reading.phase(pod) == "Running"]

    def _succeeded(self):
        return self.watcher.items("Job")["sweep"]["status"].get("succeeded", 0)

    def _count(self, moment, body, *, deleted):
        if body["kind"] != "Workload":
            return
        job = reading.job_of("Workload", body)
        if reading.holds(body, "Evicted") and job != watcher.MARKER:  # which is deactivated from the start
            self.evicted.add(job)
        user = body["metadata"].get("annotations", {}).get(SUBMITTER, "")
        self.stopwatches[user].hear(moment, body, deleted=deleted)
        self.most_cpus[user][job] = max(self.most_cpus[user].get(job, 0), reading.reserved(body))
