"""The checker's rules for jobs that are placed on nodes. Like the rest of it, they share no code with the operator."""

import collections

from e2e.faults import reading

OVERCOMMITTED = "node over-committed"
MISPLACED = "Pod not where it was placed"
SCATTERED = "job in several racks"

_REQUIRED = "kueue.x-k8s.io/podset-required-topology"


class Placement:
    """A Pod counts on the node that it is sent to, since the scheduler would hide a fault by leaving it unbound."""

    def __init__(self, cpus, racks):
        """By host: the CPUs that queued jobs may use, and its rack."""
        self._cpus, self._racks = cpus, racks
        self._now = {}  # by job, the Pods that each host is assigned
        self._ever = {}  # and the most that it has been, during the job's present admission

    def judge_workload(self, job, before, workload):
        if not (hosts := reading.assigned(workload)):
            return
        if not (before and reading.assigned(before)):
            self._ever[job] = collections.Counter()
        self._now[job], self._ever[job] = hosts, self._ever[job] | hosts
        asked = workload["spec"]["podSets"][0]["template"].get("metadata", {}).get("annotations", {})
        if _REQUIRED in asked and len({self._racks[host] for host in hosts}) > 1:
            yield SCATTERED, f"it is placed on {dict(hosts)}"

    def judge_start(self, job, pod, pods):
        """For a Pod that has just begun to count. `pods` are all there are."""
        if job not in self._ever:
            return
        host = reading.sent_to(pod)
        there = [each for each in pods if reading.sent_to(each) == host and reading.requested(each)]
        own = sum(reading.job_of("Pod", each) == job for each in there)
        if own > self._ever[job][host]:
            yield MISPLACED, f"{job} has {own} Pods on {host}, and was placed on {dict(self._now[job])}"
        used = sum(reading.requested(each) for each in there if host and not self._stranded(each))
        if host and used > self._cpus[host]:
            yield OVERCOMMITTED, f"{host} is sent {used} CPUs of {self._cpus[host]}"

    def _stranded(self, pod):
        """Sent to a node that then failed and was replaced. It is about to be failed."""
        return not pod["spec"].get("nodeName") and not self._now[reading.job_of("Pod", pod)][reading.sent_to(pod)]
