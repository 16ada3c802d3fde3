"""The checker. It judges a history of Pods, jobs, Workloads and ClusterQueues, and shares no code with the operator.

It knows flat cohorts only.
"""

import collections
import dataclasses
import math
from typing import NamedTuple

from e2e.faults import binding, placement, reading

KINDS = ("ClusterQueue", "Workload", "Job", "StatefulSet", "Pod")


class Finding(NamedTuple):
    rule: str
    detail: str
    admissions: frozenset[int] = frozenset()  # for an overdraft, the versions that gave quota to those who hold it


BEYOND_QUOTA = "Pods beyond quota"
UNCHARGED = "Pods beyond what their job holds"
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


class Ledger:
    def __init__(self):
        self.objects = {kind: {} for kind in KINDS}
        self.findings = []
        self.counts = collections.Counter()
        self.placement = placement.Placement({}, {})
        self.binding = binding.Binding()
        self.reserved = []
        self._admitted_at = {}
        self._excused = set()  # jobs that were evicted or disturbed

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
            self._judge_pod(job, before, body, deleted)
        elif kind == "Job":
            self._judge_job(job, before, body, deleted)
        elif kind == "Workload" and not deleted:
            self._judge_workload(job, before, body)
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

    def _judge_pod(self, job, before, pod, deleted):
        had = reading.requested(before) if before else 0
        if not deleted and reading.requested(pod) > had:
            self.counts["Pods grown" if had else "Pod starts"] += 1
            self.counts["enlarged Pods started"] += len(pod["spec"]["containers"]) > 1
            used = collections.Counter()
            for each in self.objects["Pod"].values():
                used[reading.label(each, reading.QUEUE)] += reading.requested(each)
            if excess := self._excess(reading.label(pod, reading.QUEUE), used):
                self._find(BEYOND_QUOTA, excess)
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
        siblings = [each for each in self._of("Workload", job) if _owners(each) & _owners(workload)]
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
        if reading.reserved(workload) > (reading.reserved(before) if before else 0):
            self.counts["admissions"] += 1
            self._admitted_at[workload["metadata"]["uid"]] = int(workload["metadata"]["resourceVersion"])
            holders = {uid: each for uid, each in self.objects["Workload"].items() if reading.reserved(each)}
            used = collections.Counter()
            for each in holders.values():
                used[each["status"]["admission"]["clusterQueue"]] += reading.added(each, holders.values())
            if excess := self._excess(workload["status"]["admission"]["clusterQueue"], used):
                self._find(OVERDRAFT, excess, frozenset(self._admitted_at[uid] for uid in holders))
            self._judge_reserved(workload, used)

    def _judge_reserved(self, workload, used):
        queue = workload["status"]["admission"]["clusterQueue"]
        version = int(workload["metadata"]["resourceVersion"])
        for reserved in self.reserved:
            if reserved.since < version < reserved.until and queue != reserved.queue:
                whole = used | collections.Counter({reserved.queue: reserved.cpus})
                if excess := self._excess(queue, whole):
                    self._find(ON_RESERVED, excess, frozenset([version]))

    def _uncharged(self, job):
        running = sum(map(reading.requested, self._of("Pod", job)))
        workloads = self._of("Workload", job)
        held = sum(reading.added(workload, workloads) + reading.surcharge(workload) for workload in workloads)
        return max(0, running - held)

    def _excess(self, queue, used):
        specs = {each["metadata"]["name"]: each["spec"] for each in self.objects["ClusterQueue"].values()}
        if queue not in specs:
            return f"ClusterQueue {queue} does not exist"
        cohort, own = specs[queue].get("cohortName"), _quota(specs[queue])
        most = int(own["nominalQuota"]) + float(own.get("borrowingLimit", math.inf))
        most += max((reserved.cpus for reserved in self.reserved if reserved.queue == queue), default=0)
        if used[queue] > most:
            return f"{queue} uses {used[queue]} of {most:g}"
        members = [name for name, spec in specs.items() if spec.get("cohortName") == cohort] if cohort else [queue]
        total, most = sum(used[name] for name in members), sum(int(_quota(specs[n])["nominalQuota"]) for n in members)
        return f"{cohort or queue} uses {total} of {most}" if total > most else ""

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


def _quota(spec):
    return spec["resourceGroups"][0]["flavors"][0]["resources"][0]
