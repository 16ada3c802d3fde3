"""Jobs, StatefulSets, pod groups and Pods that keep arriving, under Kubernetes' own controllers and scheduler."""

import collections
import contextlib
import itertools
import random
from concurrent.futures import ThreadPoolExecutor

from e2e.faults import edits, reading, submissions, submitter
from e2e.support import manifests, racks

QUEUES = ("left", "right")
PREFIX = "load-"
OPEN_JOBS = 7
NODE_LABELS = {"example.com/pool": "plain"}
RACKED_QUEUES = ("left-racked", "right-racked")
OPEN_PLACED_JOBS = 4
RACKS = {"a1": "a", "a2": "a", "b1": "b", "b2": "b"}  # by host
NODE_CPUS, FOREIGN_CPUS = 4, {"b2": 3}
_PREEMPTION = {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}
_RACKED = {"example.com/pool": "racked"}
_REQUESTS = (racks.IN_ONE_RACK, {"kueue.x-k8s.io/podset-preferred-topology": racks.RACK}, {})
_ENLARGED = 0.2
_KINDS = {submissions.Job: 5, submissions.Group: 2, submissions.StatefulSet: 2, submissions.Pod: 1}


def queues():
    """Two queues that borrow from each other and preempt, with room for about half of the open jobs."""
    quotas = {"plain": {"cpu": {"nominalQuota": "6", "borrowingLimit": "3"}}}
    yield manifests.flavor("plain", nodeLabels=NODE_LABELS)
    yield manifests.priority_class("urgent", 100)
    yield manifests.priority_class("routine", 0)
    for name in QUEUES:
        yield manifests.cluster_queue(name, quotas, cohortName="both", preemption=_PREEMPTION)
        yield manifests.local_queue(name, name)


def racked_node(host):
    return racks.node(host, _RACKED | {racks.RACK: RACKS[host]}, {"cpu": NODE_CPUS})


def racked_queues():
    """Two more, with more quota than their nodes have room. Pods that are not queued take some of that."""
    yield from map(racked_node, RACKS)
    yield racks.topology("racks")
    yield manifests.flavor("racked", nodeLabels=_RACKED, topologyName="racks")
    quotas = {"racked": {"cpu": {"nominalQuota": "8", "borrowingLimit": "4"}}}
    for name in RACKED_QUEUES:
        yield manifests.cluster_queue(name, quotas, cohortName="racked", preemption=_PREEMPTION)
        yield manifests.local_queue(name, name)
    for host, cpus in FOREIGN_CPUS.items():
        spec = manifests.pod_template({"cpu": cpus}, nodeName=host)["spec"]
        yield {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": host, "namespace": "kube-public"}, "spec": spec}


class Load:
    def __init__(self, api, watcher, seed, log, *, placed):
        self.arriving = False
        self.open = {}  # by name, each job that has not been seen through to its end
        self.done = collections.Counter()  # by kind
        self.edits = collections.Counter()
        self._submitter, self._seed, self._log = submitter.Submitter(api, watcher), seed, log
        self._may_lose_pods = placed
        self._numbers = itertools.count()
        lanes = [QUEUES] * OPEN_JOBS + [RACKED_QUEUES] * OPEN_PLACED_JOBS * placed
        self._threads = ThreadPoolExecutor(len(lanes))
        self._loops = [self._threads.submit(self._submit_one_after_another, queues) for queues in lanes]

    def check(self):
        for loop in self._loops:
            if loop.done():
                loop.result()

    def close(self):
        self._submitter.closing.set()
        self._threads.shutdown()

    def _submit_one_after_another(self, queues):
        with contextlib.suppress(submitter.Closed):
            while self._submitter.until(lambda: self.arriving):
                self._run(f"{PREFIX}{next(self._numbers)}", queues)

    def _run(self, name, queues):
        pick = random.Random(f"{self._seed}/{name}")
        (kind,) = pick.choices(list(_KINDS), list(_KINDS.values()))
        edit = pick.choice(edits.BY_KIND[kind]) if pick.random() < 0.5 else None
        job = kind(self._submitter, name, pick.choice(queues), pick, edit)
        job.topology = pick.choice(_REQUESTS) if queues is RACKED_QUEUES else None
        job.may_end_early, job.pods_may_end_early = edit in edits.END_JOBS, edit in edits.END_PODS
        job.finalizers = [submissions.FINALIZER] * (edit is edits.delete_with_a_finalizer)
        job.cpus = 2 if edit is edits.shrink_a_pod else job.cpus
        job.may_lose_pods = self._may_lose_pods
        if edit not in (edits.grow_a_pod, edits.shrink_a_pod) and pick.random() < _ENLARGED:
            job.enlarged = True
            job.cpus = 1  # or three of its Pods would fit in no rack
        self.open[name] = job
        with self._log.open("a") as log:
            print(name, job, file=log)
        job.submit()
        if edit:
            self._choose_the_moment(job)
            try:
                edit(job)
                self.edits[edit.__name__] += 1
            except submitter.Refused:
                self.edits[f"{edit.__name__} (refused)"] += 1
        job.see_through()
        self.done[kind.__name__] += 1
        del self.open[name]

    def _choose_the_moment(self, job):
        """Soon after its creation, at its admission, as its first Pod starts, or while it runs."""

        def admitted():
            return any(map(reading.reserved, job.workloads()))

        def started():
            return any(map(reading.requested, job.pods()))

        moment, longest = job.pick.choice(
            ((lambda: True, 0.3), (admitted, 0), (started, 0), (started, 1), (started, 1))
        )
        self._submitter.until(lambda: moment() or job.is_over())
        self._submitter.pause(job.pick.uniform(0, longest))
