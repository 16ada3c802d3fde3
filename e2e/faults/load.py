"""Jobs, StatefulSets, pod groups and Pods that keep arriving, under Kubernetes' own controllers and scheduler."""

import collections
import contextlib
import itertools
import random
from concurrent.futures import ThreadPoolExecutor

from e2e.faults import edits, features, prerequisites, reading, submissions, submitter, traits
from e2e.support import manifests, racks

PREFIX = "load-"
NODE_LABELS = {reading.POOL: "plain"}
# A lane has one job open at a time, in one of these queues.
_LANES = [features.QUEUES] * 7
_MORE_LANES = [features.RACKED_QUEUES] * 4 + [(features.FLEXIBLE,)] * 2 + [(features.FLEXIBLE, features.BRIEF)]
_REQUESTS = (racks.IN_ONE_RACK, {"kueue.x-k8s.io/podset-preferred-topology": racks.RACK}, {})
_ENLARGED = 0.2
_DEPENDENT = 0.1
_EARLIER = "-earlier"
_KINDS = {submissions.Job: 5, submissions.Group: 2, submissions.StatefulSet: 2, submissions.Pod: 1}
_MORE_KINDS = {submissions.ElasticJob: 2, submissions.OverrunningJob: 0.4, submissions.UnreadyJob: 0.4}


def objects(*, everything):
    """Without everything, two queues that borrow from each other and preempt, with room for about half of the jobs."""
    yield manifests.flavor("plain", nodeLabels=NODE_LABELS)
    yield manifests.priority_class("urgent", 100)
    yield manifests.priority_class("routine", 0)
    if everything:
        yield from features.objects()
        return
    quotas = {"plain": {"cpu": {"nominalQuota": "6", "borrowingLimit": "3"}}}
    for name in features.QUEUES:
        yield manifests.cluster_queue(name, quotas, cohortName="both", preemption=features.PREEMPTION)
        yield manifests.local_queue(name, name)


class Load:
    def __init__(self, api, watcher, seed, log, *, everything):
        self.arriving = False
        self.open = {}  # by name, each job that has not been seen through to its end
        self.done = collections.Counter()  # by kind
        self.edits = collections.Counter()
        self._submitter = submitter.Submitter(api, watcher)
        self._seed = seed
        self._log = log
        self._everything = everything
        self._numbers = itertools.count()
        lanes = _LANES + _MORE_LANES if everything else _LANES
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
        kinds = _KINDS | _MORE_KINDS if self._everything else _KINDS
        with contextlib.suppress(submitter.Closed):
            while self._submitter.until(lambda: self.arriving):
                job = self._draw(f"{PREFIX}{next(self._numbers)}", queues, kinds)
                earlier = self._draw_earlier(job, queues) if self._everything else None
                self._submit(job)
                if earlier:
                    self._submit(earlier)
                    self._see_through(earlier)
                self._see_through(job)

    def _draw(self, name, queues, kinds):
        pick = random.Random(f"{self._seed}/{name}")
        (kind,) = pick.choices(list(kinds), list(kinds.values()))
        edit = edits.draw(kind, pick, everything=self._everything)
        queue = pick.choice(queues)
        if queue == features.BRIEF:
            kind = submissions.BriefJob
            edit = None
        job = kind(self._submitter, name, queue, pick, edit)
        job.topology = pick.choice(_REQUESTS) if queue in features.RACKED_QUEUES else None
        job.may_end_early |= edit in edits.END_JOBS
        job.pods_may_end_early |= edit in edits.END_PODS
        job.finalizers = [submissions.FINALIZER] * (edit is edits.delete_with_a_finalizer)
        job.cpus = 2 if edit is edits.shrink_a_pod else job.cpus
        job.may_lose_pods = self._everything
        if edit not in (edits.grow_a_pod, edits.shrink_a_pod) and pick.random() < _ENLARGED:
            job.enlarged = True
            job.cpus = 1  # or three of its Pods would fit in no rack
        if self._everything:
            traits.give(job, pick)
        return job

    def _draw_earlier(self, job, queues):
        """A Job for this one to wait for, or None."""
        if job.kind == "Pod" or job.pick.random() >= _DEPENDENT:
            return None
        earlier = self._draw(job.name + _EARLIER, queues, {submissions.Job: 1})
        key = prerequisites.AFTER_END if earlier.may_end_early else prerequisites.AFTER_SUCCESS
        job.annotations[key] = f"job/{earlier.name}"
        return earlier

    def _submit(self, job):
        self.open[job.name] = job
        with self._log.open("a") as log:
            print(job.name, job, job.user, job.annotations, job.claims, file=log)
        job.submit()

    def _see_through(self, job):
        if job.edit:
            if job.name.endswith(_EARLIER):  # of one that came and went unseen, nobody can know
                self._submitter.until(job.workloads)
            self._choose_the_moment(job)
            try:
                job.edit(job)
                self.edits[job.edit.__name__] += 1
            except submitter.Refused:
                self.edits[f"{job.edit.__name__} (refused)"] += 1
        job.see_through()
        self.done[type(job).__name__] += 1
        del self.open[job.name]

    def _choose_the_moment(self, job):
        """Soon after its creation, at its admission, as its first Pod starts, or while it runs."""

        def admitted():
            return any(map(reading.reserved, job.workloads()))

        def started():
            return any(map(reading.requested, job.pods()))

        moment, longest = job.pick.choice(
            ((lambda: True, 0.3), (admitted, 0), (started, 0), (started, 1), (started, 1))
        )
        self._submitter.until(lambda: moment() or job.withdrawn or job.is_over())
        self._submitter.pause(job.pick.uniform(0, longest))
