"""The kinds of job in the load, each seen through by its submitter from creation until nothing of it is left."""

import itertools

from e2e.faults import reading
from e2e.support import injector, manifests
from sluiceway.sandbox import pods

PRIORITY_LABEL = "kueue.x-k8s.io/priority-class"
FINALIZER = "example.com/submitter"


def template(job, queue, cpus, *, disturbed=False, **behaviour):
    made = manifests.pod_template({"cpu": cpus}, **behaviour)
    made["spec"]["containers"][0]["name"] = job
    made["metadata"]["labels"] = {"app": job, reading.QUEUE: queue} | ({reading.DISTURBED: "true"} if disturbed else {})
    return made


def stateful_set(name, labels, pods, **spec):
    pods = pods | {"spec": pods["spec"] | {"restartPolicy": "Always"}}
    selector = {"matchLabels": {"app": name}}
    return manifests.manifest(
        "apps/v1", "StatefulSet", name, labels, spec={"selector": selector, "template": pods, **spec}
    )


class Submission:
    kind = ""  # of the objects that the submitter creates
    most_pods = 3

    def __init__(self, submitter, name, queue, pick, edit):
        self.submitter, self.name, self.queue, self.pick, self.edit = submitter, name, queue, pick, edit
        self.may_end_early = self.pods_may_end_early = False
        self.count = pick.randint(1, self.most_pods)
        self.cpus = pick.randint(1, 2)
        self.run_seconds = round(pick.uniform(0.2, 1.2) + bool(edit), 1)
        self.stop_seconds = pick.choice((0, 0.3, 1, 2))
        self.priority = "urgent" if pick.random() < 0.25 else "routine"
        self.finalizers = []
        self.local_queue = queue
        self.user = None
        self.labels = {}
        self.annotations = {}
        self.claims = []
        self.topology = None  # the annotations of a job that is placed
        self.enlarged = False  # by a webhook
        self.may_lose_pods = False  # to a fault
        self.withdrawn = False

    def __str__(self):
        edit = self.edit.__name__ if self.edit else "left alone"
        sidecar = " and a sidecar" if self.enlarged else ""
        return f"{type(self).__name__} of {self.count} x {self.cpus} CPUs{sidecar} in {self.queue}, {edit}"

    def submit(self):
        raise NotImplementedError

    def is_over(self):
        """Whether it has run to its end. Called again and again, so it can also do what a controller would."""
        raise NotImplementedError

    def pods(self):
        return self.submitter.of(self.name, "Pod")

    def workloads(self):
        return self.submitter.of(self.name, "Workload")

    def live_workloads(self):
        """Not its variants, nor the slices that it has outgrown."""
        own = [workload for workload in self.workloads() if not reading.parent_of(workload)]
        return [workload for workload in own if not any(reading.replaces(other, workload) for other in own)]

    def names(self):
        return [body["metadata"]["name"] for body in self.submitter.of(self.name, self.kind)]

    def withdraw(self, policy="Background"):
        self.withdrawn = True
        for name in self.names():
            self.submitter.delete(self.kind, name, policy)

    def see_through(self):
        self.submitter.until(lambda: self.withdrawn or self.is_over())
        if not self.pods_may_end_early:
            self.submitter.until(lambda: all(reading.holds(each, "Finished") for each in self.workloads()))
        if not self.withdrawn:
            self.withdraw()
        self.submitter.until(self._is_cleared_away)

    def _is_cleared_away(self):
        """What has no owner is the submitter's to delete: any Pod, and a Workload once the operator has finished it."""
        finished = [each for each in self.workloads() if reading.holds(each, "Finished")]
        for body in self.pods() + finished:
            if not body["metadata"].get("ownerReferences") and not reading.deleting(body):
                self.submitter.delete(body["kind"], body["metadata"]["name"])
        return not (self.names() or self.pods() or self.workloads())

    def _template(self, run_seconds):
        behaviour = {"run_seconds": run_seconds, "stop_seconds": self.stop_seconds}
        made = template(self.name, self.queue, self.cpus, disturbed=self.pods_may_end_early, **behaviour)
        made["metadata"]["annotations"] |= self.topology or {}
        if self.claims:
            made["spec"]["resourceClaims"] = self.claims
        if self.enlarged:
            made["metadata"]["labels"] |= injector.LABELS
        return made

    def _create(self, manifest):
        metadata = manifest["metadata"]
        metadata["labels"] |= self.labels | {manifests.QUEUE_LABEL: self.local_queue, PRIORITY_LABEL: self.priority}
        metadata["annotations"] = metadata.get("annotations", {}) | self.annotations
        metadata["labels"] |= {reading.DISTURBED: "true"} if self.may_end_early else {}
        metadata["finalizers"] = self.finalizers
        self.submitter.create(manifest, self.user)


class Job(Submission):
    kind = "Job"

    def submit(self):
        spec = {"completions": self._completions(), "template": self._template(self.run_seconds)}
        if self.may_lose_pods:
            spec |= {"backoffLimit": 6, "completionMode": self.pick.choice(("Indexed", "NonIndexed"))}
        self._create(manifests.job(self.name, self.queue, count=self.count, **spec))

    def is_over(self):
        jobs = self.submitter.of(self.name, "Job")
        return all(reading.holds(job, "Complete") or reading.holds(job, "Failed") for job in jobs)

    def _completions(self):
        return self.count + (self.pick.random() < 0.2)


class ElasticJob(Job):
    most_pods = 2

    def submit(self):
        self.annotations[reading.ELASTIC] = "true"
        self.annotations["sluiceway.dev/partial-growth"] = self.pick.choice(("true", "false"))
        self.pods_may_end_early = True
        super().submit()

    def _completions(self):
        return 3


class BriefJob(Job):
    """Half of them would run for ever, but for their queue's run-time limit, at which they fail."""

    most_pods = 2

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.may_end_early = True
        self.pods_may_end_early = True

    def _template(self, run_seconds):
        return super()._template(self.pick.choice((run_seconds, None)))


class _DoomedJob(Job):
    """It never ends, so it is stuck unless the operator deactivates it."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.may_end_early = True
        self.pods_may_end_early = True

    def is_over(self):
        is_deactivated = any(not workload["spec"].get("active", True) for workload in self.live_workloads())
        return is_deactivated and not any(map(reading.reserved, self.workloads()))


class OverrunningJob(_DoomedJob):
    def submit(self):
        self.labels["kueue.x-k8s.io/max-exec-time-seconds"] = "2"
        self.run_seconds = None
        super().submit()


class UnreadyJob(_DoomedJob):
    def submit(self):
        self.annotations["kueue.x-k8s.io/wait-for-pods-ready"] = '{"timeoutSeconds": 1}'
        super().submit()

    def _template(self, run_seconds):
        made = super()._template(None)
        made["metadata"]["annotations"][pods.READY_SECONDS] = "never"
        return made


class StatefulSet(Submission):
    """It never ends by itself, so it is deleted once all its replicas have run for a while."""

    kind = "StatefulSet"

    def submit(self):
        self.pods_may_end_early = True
        policy = self.pick.choice(("Parallel", "OrderedReady"))
        self._create(stateful_set(self.name, {}, self._template(None), replicas=self.count, podManagementPolicy=policy))

    def is_over(self):
        if sum(reading.phase(pod) == "Running" and not reading.deleting(pod) for pod in self.pods()) < self.count:
            return False
        self.submitter.pause(self.run_seconds / 2)
        return True


class Pod(Submission):
    """Evicting it deletes it."""

    kind = "Pod"
    most_pods = 1

    def submit(self):
        pod = self._template(self.run_seconds)
        pod["metadata"]["name"] = self.name
        self._create({"apiVersion": "v1", "kind": "Pod", **pod})

    def is_over(self):
        return all(map(reading.ended, self.pods()))


class Group(Submission):
    """Its submitter replaces the Pods that are deleted, until enough have succeeded."""

    kind = "Pod"

    def submit(self):
        self._numbers = itertools.count()
        for _ in range(self.count):
            self._add_pod()

    def is_over(self):
        kept = [pod for pod in self.pods() if not (reading.deleting(pod) or reading.holds(pod, "TerminationTarget"))]
        if sum(reading.phase(pod) == "Succeeded" for pod in kept) >= self.count:
            return True
        # A Pod that the operator has let go of belonged to a Workload that is no more.
        for _ in range(self.count - sum(bool(pod["metadata"].get("finalizers")) for pod in kept)):
            self._add_pod()
        return False

    def _add_pod(self):
        pod = self._template(round(self.run_seconds * self.pick.uniform(0.5, 1), 1))
        pod["metadata"]["name"] = f"{self.name}-{next(self._numbers)}"
        pod["metadata"]["labels"]["kueue.x-k8s.io/pod-group-name"] = self.name
        pod["metadata"]["annotations"]["kueue.x-k8s.io/pod-group-total-count"] = str(self.count)
        self._create({"apiVersion": "v1", "kind": "Pod", **pod})
