"""The checker. It judges a history of Pods, jobs, Workloads and ClusterQueues, and shares no code with the operator."""

import collections
import dataclasses
import math
from typing import NamedTuple

from e2e.faults import binding, placement, prerequisites, quotas, reading

KINDS = ("ClusterQueue", "Workload", "Job", "StatefulSet", "Pod")


class Finding(NamedTuple):
    rule: str
    detail: str
    admissions: frozenset[int] = frozenset()  # for an overdraft, the versions that gave quota to those who hold it


BEYOND_QUOTA = "Pods beyond quota"
UNCHARGED = "Pods beyond what their job holds"
WRONG_FLAVOR = "Pod in a flavor that its job does not hold"
UNADMITTED = "Job started without admission"
DOUBLED = "job with two Workloads"
LOST = "job lost"
RESTARTED = "elastic Job stopped without an eviction"
OVERDRAFT = "admission beyond quota"
ON_RESERVED = "admission on another's Reservation"


@dataclasses.dataclass
class Reserved:
    """Whoever makes a Reservation says so here, with the versions between which it is certainly active."""

    queue: str
    cpus: int
    since: float = math.inf
    until: float = math.inf
    flavor: str = "plain"


@dataclasses.dataclass
class Outage:
    """Whoever silences or deletes a Node says so here, with the times between which the operator may think it down."""

    host: str
    since: float
    until: float = math.inf


class Ledger:
    def __init__(self):
        self.objects = {kind: {} for kind in KINDS}
        self.findings = []
        self.counts = collections.Counter()
        self.placement = placement.Placement({}, {})
        self.binding = binding.Binding()
        self.reserved = []
        self.outages = []
        self.cohorts = {}  # by name, the spec of each Cohort
        self._prerequisites = prerequisites.Prerequisites()
        self._admitted_at = {}
        self._excused = set()  # jobs that were evicted or disturbed
        self._left_behind = set()  # UIDs of Pods

    def enter(self, kind, body, *, deleted=False, now=0.0):
        """Call in the order in which the API server stored the changes."""
        self._judge_waits(now)
        uid, job = body["metadata"]["uid"], reading.job_of(kind, body)
        self._where = f"{kind} {body['metadata']['name']} at version {body['metadata']['resourceVersion']}"
        uncharged = self._uncharged(job)
        before = self.objects[kind].pop(uid, None)
        if not deleted:
            self.objects[kind][uid] = body
        if kind == "Pod":
            self._judge_pod(job, before, body, deleted, now)
        elif kind == "Job":
            self._judge_job(job, before, body, deleted)
        elif kind == "Workload" and not deleted:
            self._judge_workload(job, before, body)
            self._judge_admission(job, before, body, now)
            self._prerequisites.note_workload(job, body)
        if kind in ("Job", "StatefulSet"):
            self._prerequisites.note(job, kind, body, deleted=deleted)
        if self._uncharged(job) > uncharged:
            self._find(UNCHARGED, f"{job} runs {self._uncharged(job)} CPUs that no Workload holds")
        if kind in ("Pod", "Workload"):
            self.binding.note(job, self._of("Workload", job), self._of("Pod", job), now)

    def unfinished(self):
        """By job, what is left of it. Whatever stays here once nothing more arrives is stuck."""
        left = collections.defaultdict(list)
        for kind in KINDS[1:]:
            for body in self.objects[kind].values():
                left[reading.job_of(kind, body)].append(reading.summary(kind, body))
        return dict(left)

    def _judge_waits(self, now):
        for job in self.binding.overdue(now):
            detail = f"{job} has been short of Pods for over {binding.MOST_SECONDS} s: {self.unfinished()[job]}"
            self.findings.append(Finding(binding.UNBOUND, detail))

    def _judge_pod(self, job, before, pod, deleted, now):
        had = reading.requested(before) if before else 0
        if not deleted and reading.requested(pod) > had:
            self.counts["Pods grown" if had else "Pod starts"] += 1
            self.counts["enlarged Pods started"] += len(pod["spec"]["containers"]) > 1
            if reading.sent_to(pod) and self._uncharged(job):
                self._leave_behind(job, now)
            self._judge_quota_of(job, pod)
            self.counts["Pods placed"] += bool(reading.sent_to(pod))
            for rule, detail in self.placement.judge_start(job, pod, self.objects["Pod"].values()):
                self._find(rule, detail)
        self.counts["stranded Pods failed"] += _became(before, pod, "TerminatedByKueue")
        self.counts["Pods drained"] += _became(before, pod, "DisruptionTarget")
        if before is None:
            others = self._of("Pod", job)
            draining = [other for other in others if reading.holds(other, "DisruptionTarget")]
            self.counts["Pods made beside a drained one"] += any(map(reading.requested, draining))
        if reading.label(pod, reading.DISTURBED):
            self._excused.add(job)
        stopped = _newly_deleted(before, pod, deleted) and not reading.ended(before)
        if stopped and job not in self._excused:
            self._find(LOST, "it was deleted, though its job was never evicted")

    def _leave_behind(self, job, now):
        """A placed job does not wait for a Pod that is being deleted on a node that is down."""
        down = {outage.host for outage in self.outages if outage.since <= now <= outage.until}
        for pod in self._counted(self._of("Pod", job)):
            if reading.deleting(pod) and reading.requested(pod) and pod["spec"]["nodeName"] in down:
                self._left_behind.add(pod["metadata"]["uid"])
                self.counts["Pods left behind on a node that was down"] += 1

    def _counted(self, pods):
        return [pod for pod in pods if pod["metadata"]["uid"] not in self._left_behind]

    def _judge_quota_of(self, job, pod):
        trees = self._trees()

        def flavor_of(pod):
            return reading.flavor_of(pod) or trees.first_flavor(reading.label(pod, reading.QUEUE))

        used = collections.defaultdict(collections.Counter)
        for other in self._counted(self.objects["Pod"].values()):
            for resource, amount in reading.taken(other).items():
                used[flavor_of(other), resource][reading.label(other, reading.QUEUE)] += amount
        pairs = [(flavor_of(pod), resource) for resource, amount in reading.taken(pod).items() if amount]
        if excess := self._excess(reading.label(pod, reading.QUEUE), pairs, used):
            self._find(BEYOND_QUOTA, excess)
        held = {flavor for workload in self._runs_on(job) for flavor, _ in reading.charge(workload)}
        if held and reading.flavor_of(pod) not in (None, *held):
            self._find(WRONG_FLAVOR, f"it goes to {reading.flavor_of(pod)}, and {job} holds {held}")

    def _judge_job(self, job, before, body, deleted):
        started = before and before["spec"]["suspend"] and not body["spec"]["suspend"]
        if started and not any(reading.holds(each, "Admitted") for each in self._of("Workload", job)):
            self._find(UNADMITTED, "none of its Workloads is admitted")
        stopped = before and not before["spec"]["suspend"] and body["spec"]["suspend"] and reading.is_elastic(body)
        if stopped and not any(reading.holds(each, "Evicted") for each in self._of("Workload", job)):
            self._find(RESTARTED, "none of its Workloads is evicted")
        if not reading.label(body, reading.DISTURBED):
            if _became(before, body, "Failed"):
                self._find(LOST, "it failed, though its Pods never do")
            elif _newly_deleted(before, body, deleted) and not reading.holds(body, "Complete"):
                self._find(LOST, "it was deleted before it was complete")

    def _judge_workload(self, job, before, workload):
        siblings = [each for each in self._runs_on(job) if _owners(each) & _owners(workload)]
        siblings = [each for each in siblings if _replica(each) == _replica(workload)]
        siblings = [each for each in siblings if not reading.replaces(workload, each)]
        if before is None and sum(not reading.holds(each, "Finished") for each in siblings) > 1:
            self._find(DOUBLED, "another with the same owner is not finished")
        for rule, detail in self.placement.judge_workload(job, before, workload):
            self._find(rule, detail)
        hosts = [reading.assigned(each) for each in (before or workload, workload)]
        self.counts["nodes replaced"] += all(hosts) and hosts[0] != hosts[1]
        if _became(before, workload, "Evicted"):
            self.counts["evictions"] += 1
            self._excused.add(job)
        self.counts["growths"] += _became(before, workload, "Admitted") and any(
            reading.replaces(workload, each) and reading.reserved(each) for each in self._of("Workload", job)
        )
        self.counts["preemptions"] += _became(before, workload, "Preempted")

    def _judge_admission(self, job, before, workload, now):
        if not reading.charge(workload) - (reading.charge(before) if before else collections.Counter()):
            return
        self.counts["admissions"] += 1
        version = int(workload["metadata"]["resourceVersion"])
        self._admitted_at[workload["metadata"]["uid"]] = version
        holders = {uid: body for uid, body in self.objects["Workload"].items() if reading.reserved(body)}
        used = collections.defaultdict(collections.Counter)
        for holder in holders.values():
            for pair, amount in reading.added_charge(holder, holders.values()).items():
                used[pair][holder["status"]["admission"]["clusterQueue"]] += amount
        queue = workload["status"]["admission"]["clusterQueue"]
        pairs = list(reading.charge(workload))
        if excess := self._excess(queue, pairs, used):
            self._find(OVERDRAFT, excess, frozenset(self._admitted_at[uid] for uid in holders))
        # A parent takes over what its variant was given earlier.
        is_new = not any(reading.parent_of(holder) == workload["metadata"]["uid"] for holder in holders.values())
        for reserved in self.reserved:
            pair = reserved.flavor, "cpu"
            if is_new and reserved.since < version < reserved.until and queue != reserved.queue and pair in pairs:
                whole = used[pair] | collections.Counter({reserved.queue: reserved.cpus})
                if excess := self._excess(queue, [pair], {pair: whole}):
                    self._find(ON_RESERVED, excess, frozenset([version]))
        for detail in self._prerequisites.unmet(job, now):
            self._find(prerequisites.TOO_EARLY, detail)

    def _uncharged(self, job):
        running = sum(map(reading.requested, self._counted(self._of("Pod", job))))
        workloads = self._runs_on(job)
        held = sum(reading.added(workload, workloads) + reading.surcharge(workload) for workload in workloads)
        return max(0, running - held)

    def _excess(self, queue, pairs, used):
        """`used` is by pair of a flavor and a resource, and then by queue."""
        trees = self._trees()
        for pair in pairs:
            granted = collections.Counter()
            for reserved in self.reserved:
                if pair == (reserved.flavor, "cpu"):
                    granted |= {reserved.queue: reserved.cpus}
            if excess := trees.excess(queue, pair, used[pair], granted):
                return excess
        return ""

    def _trees(self):
        queues = {body["metadata"]["name"]: body["spec"] for body in self.objects["ClusterQueue"].values()}
        return quotas.Trees(queues, self.cohorts)

    def _runs_on(self, job):
        return [workload for workload in self._of("Workload", job) if not reading.parent_of(workload)]

    def _of(self, kind, job):
        return [body for body in self.objects[kind].values() if reading.job_of(kind, body) == job]

    def _find(self, rule, detail, admissions=frozenset()):
        self.findings.append(Finding(rule, f"{self._where}: {detail}", admissions))


def _became(before, body, condition):
    return reading.holds(body, condition) and not (before and reading.holds(before, condition))


def _newly_deleted(before, body, deleted):
    return before and not reading.deleting(before) and (deleted or reading.deleting(body))


def _owners(body):
    return {owner["uid"] for owner in body["metadata"].get("ownerReferences", [])}


def _replica(workload):
    """A LeaderWorkerSet has a Workload for each."""
    return workload["metadata"].get("annotations", {}).get("kueue.x-k8s.io/component-workload-index")
