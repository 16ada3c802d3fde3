"""Judges a history of Jobs, Workloads and ClusterQueues against quota. It shares no code with the operator.

It knows what the fault tests use: whole CPUs in one flavor, flat cohorts, and a LocalQueue named as its ClusterQueue.
"""

import collections

from e2e.support import manifests
from e2e.support.api import holds


class Ledger:
    def __init__(self):
        self.objects = {"ClusterQueue": {}, "Workload": {}, "Job": {}}
        self.violations = []
        self.overdrafts = []  # admissions beyond quota, which a former leader may cause and no Job may start on
        self.counts = collections.Counter()

    def enter(self, kind, body, *, deleted=False):
        """Call in the order in which the API server stored the changes."""
        uid, name = body["metadata"]["uid"], body["metadata"]["name"]
        before = self.objects[kind].pop(uid, None)
        if deleted:
            return
        self.objects[kind][uid] = body
        where = f"{kind} {name} at version {body['metadata']['resourceVersion']}"
        if kind == "Job" and _started(body) and not (before and _started(before)):
            self.counts["starts"] += 1
            if not any(holds(workload, "Admitted") for workload in self._workloads_of(uid)):
                self.violations.append(f"{where} started with no admitted Workload")
            if excess := self._excess(*use(kind, body), kind):
                self.violations.append(f"{where} started beyond quota: {excess}")
        if kind == "Workload":
            self._judge_workload(before, body, where)

    def _judge_workload(self, before, body, where):
        if before is None and any(len(self._workloads_of(owner)) > 1 for owner in _owners(body)):
            self.violations.append(f"{where} is its Job's second")
        if use("Workload", body)[1] and not (before and use("Workload", before)[1]):
            self.counts["admissions"] += 1
            if excess := self._excess(*use("Workload", body), "Workload"):
                self.overdrafts.append(f"{where} was admitted beyond quota: {excess}")
        self.counts["evictions"] += holds(body, "Evicted") and not (before and holds(before, "Evicted"))

    def _workloads_of(self, uid):
        return [workload for workload in self.objects["Workload"].values() if uid in _owners(workload)]

    def _excess(self, queue, _, kind):
        used = collections.Counter()
        for body in self.objects[kind].values():
            name, cpus = use(kind, body)
            used[name] += cpus
        specs = {each["metadata"]["name"]: each["spec"] for each in self.objects["ClusterQueue"].values()}
        if queue not in specs:
            return f"ClusterQueue {queue} does not exist"
        cohort, own = specs[queue].get("cohortName"), _quota(specs[queue])
        if "borrowingLimit" in own and used[queue] > (most := int(own["nominalQuota"]) + int(own["borrowingLimit"])):
            return f"{queue} uses {used[queue]} of {most}"
        members = [name for name, spec in specs.items() if spec.get("cohortName") == cohort] if cohort else [queue]
        total, most = sum(used[name] for name in members), sum(int(_quota(specs[n])["nominalQuota"]) for n in members)
        return f"{cohort or queue} uses {total} of {most}" if total > most else ""


def use(kind, body):
    """The queue, and the CPUs that this object takes from it."""
    status = body.get("status", {})
    if kind == "Job":
        pods = max(status.get("active", 0), body["spec"]["parallelism"] * _started(body))
        each = int(body["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"]["cpu"])
        return body["metadata"].get("labels", {}).get(manifests.QUEUE_LABEL), pods * each
    if kind == "Workload" and holds(body, "QuotaReserved") and not holds(body, "Finished"):
        assignments = status["admission"]["podSetAssignments"]
        return status["admission"]["clusterQueue"], sum(int(each["resourceUsage"]["cpu"]) for each in assignments)
    return None, 0


def _started(job):
    return not job["spec"]["suspend"] and not holds(job, "Complete")


def _owners(workload):
    return [owner["uid"] for owner in workload["metadata"].get("ownerReferences", [])]


def _quota(spec):
    return spec["resourceGroups"][0]["flavors"][0]["resources"][0]
