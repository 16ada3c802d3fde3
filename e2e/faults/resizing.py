"""Elastic Jobs that are resized and preempted at random, while the operator is killed at a chosen write of a resize."""

import contextlib
import random
import signal
from concurrent.futures import ThreadPoolExecutor

from e2e.faults import proxy, reading, submissions, submitter, watcher
from e2e.support import manifests
from e2e.support.api import Api
from e2e.support.waiting import wait_for
from sluiceway.kube.blocking import client

CPUS = 6
# By a word in its body, each write that a resize or a preemption takes.
WRITES = {
    "new slice": b"workload-slice-replacement-for",
    "admission": b"podSetAssignments",
    "handover": b"WorkloadSliceReplaced",
    "gate": b'"schedulingGates":null',
    "lower counts": b"/count",
    "eviction": b"Preempted to make room",
}


class Resizing(contextlib.ExitStack):
    """Two jobs, of which one takes its growth in part, and now and then an urgent one that preempts."""

    def __init__(self, cluster, api, unique, seed):
        super().__init__()
        self._operator, self._queue, self._urgent = cluster.operator, unique("q"), unique("urgent")
        self._edits, self._faults = random.Random(f"{seed}/edits"), random.Random(f"{seed}/faults")
        self.jobs, self._rivals = ("whole", "part"), 0
        wait_for(lambda: api.find("ServiceAccount", "default"))
        watching = self.enter_context(contextlib.closing(Api(cluster.kubeconfig, api.namespace)))
        self.callback(watching.delete_what_was_made)
        log = cluster.plane.processes.logs / f"{self._queue}-history.log"
        self.watcher = self.enter_context(contextlib.closing(watcher.Watcher(watching, log)))
        self._proxy = self.enter_context(contextlib.closing(proxy.Proxy(cluster.plane)))
        self._proxy.tokens["through"] = "operator"
        self.callback(self._restart, self._operator.kubeconfig)
        self._restart(
            cluster.plane.credentials.write_kubeconfig(cluster.plane.state / "through", self._proxy.url, "through")
        )
        self._user = submitter.Submitter(
            self.enter_context(contextlib.closing(client.Client(cluster.kubeconfig, api.namespace))), self.watcher
        )
        preemption = {"withinClusterQueue": "LowerPriority"}
        api.create_all(
            manifests.flavor(unique("flavor")),
            manifests.priority_class(self._urgent, 100),
            manifests.cluster_queue(self._queue, {unique("flavor"): {"cpu": CPUS}}, preemption=preemption),
            manifests.local_queue(self._queue, self._queue),
        )
        for name, in_part in zip(self.jobs, ("false", "true"), strict=True):
            job = self._job(name, 1)
            job["metadata"]["annotations"] = {reading.ELASTIC: "true", "sluiceway.dev/partial-growth": in_part}
            self._user.create(job)

    @contextlib.contextmanager
    def going_on(self):
        with ThreadPoolExecutor(1) as thread:
            edits = thread.submit(self._edit)
            try:
                yield
            finally:
                self._user.closing.set()
        self._user.closing.clear()
        edits.result()

    def kill_at(self, write):
        """That write is stored just before the kill, or else arrives only when the next process has made some."""
        stored, lost = self._faults.random() < 0.5, []

        def from_that_write_on(call):
            return call.writes and bool(lost or WRITES[write] in call.body)

        async def hold_back(through, call):
            lost.append(call)
            if stored and len(lost) == 1:
                await through.forward(call)

        with self._proxy.spoiling(from_that_write_on, hold_back):
            wait_for(lambda: lost, f"a write of the {write}")
            self._operator.stop(signal.SIGKILL)
        enough = self._proxy.writes.total() + self._faults.randint(1, 6)
        self._operator.spawn()
        self._operator.wait_until_ready()
        wait_for(lambda: self._proxy.writes.total() >= enough, "the next process to write")
        for call in {(call.path, call.body): call for call in lost}.values():
            call.term = -1  # which is over
            self._proxy.deliver(call)

    def settle_at(self, *sizes):
        """Each job must reach its size, on one slice, with no Pod left behind the gate."""
        self._user.delete("Job", self._rival)
        for name, size in zip(self.jobs, sizes, strict=True):
            self._user.patch("Job", name, {"spec": {"parallelism": size}})

        def state(name):
            live = [each for each in self.watcher.of(name, "Workload") if not reading.holds(each, "Finished")]
            pods = [pod for pod in self.watcher.of(name, "Pod") if not reading.ended(pod)]
            return list(map(reading.reserved, live)), list(map(reading.requested, pods))

        def settled():
            assert (found := list(map(state, self.jobs))) == [([size], [1] * size) for size in sizes], found
            return True

        wait_for(settled, "the elastic jobs to reach their sizes")

    def findings(self):
        """A dead process's admission may land beyond quota. No Pod may start on it."""
        self.watcher.catch_up()
        return [each for each in self.watcher.ledger.findings if not each.admissions & self._proxy.outdated_writes]

    def _edit(self):
        pick = self._edits
        with contextlib.suppress(submitter.Closed):
            while True:
                self._user.pause(pick.uniform(0.05, 0.4))
                if self._user.of(self._rival, "Job"):
                    if pick.random() < 0.5:
                        self._user.delete("Job", self._rival)
                elif pick.random() < 0.1:
                    self._rivals += 1
                    job = self._job(self._rival, pick.randint(2, 4))
                    job["metadata"]["labels"][submissions.PRIORITY_LABEL] = self._urgent
                    self._user.create(job)
                self._user.patch("Job", pick.choice(self.jobs), {"spec": {"parallelism": pick.randint(1, 4)}})

    @property
    def _rival(self):
        return f"urgent-{self._rivals}"

    def _job(self, name, cpus):
        pods = submissions.template(name, self._queue, cpus, disturbed=True, stop_seconds=0.3)
        return manifests.job(
            name, self._queue, labels={reading.DISTURBED: "true"}, template=pods, completions=999, backoffLimit=999
        )

    def _restart(self, kubeconfig):
        self._operator.stop()
        self._operator.kubeconfig = kubeconfig
        self._operator.spawn()
        self._operator.wait_until_ready()
