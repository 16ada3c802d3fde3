"""More Jobs than the load's queues have room for, none of which ends, and the checker of idleness on what is stored."""

import contextlib
import random
import time

from e2e.faults import load, reading, submissions
from e2e.idleness import checker
from e2e.support import manifests, racks
from e2e.support.api import holds
from e2e.support.waiting import wait_for

JOBS_IN_A_QUEUE = 5
REST_SECONDS = 60
_ALL_QUEUES = load.QUEUES + load.RACKED_QUEUES
_LABEL = "example.com/jam"
_UNDECIDED = (None, "NotTried", "Preempting")


def idleness(rig, seed):
    """The faults found at rest: once the Jobs have arrived, and again once some that ran have been deleted."""
    pick = random.Random(f"{seed}/jam")
    queues = _ALL_QUEUES * JOBS_IN_A_QUEUE
    jobs = {f"jam-{seed.rpartition('/')[2]}-{number}": queue for number, queue in enumerate(queues)}
    for name in pick.sample(sorted(jobs), len(jobs)):
        _submit(rig, name, jobs[name], pick)
    found = _faults_at_rest(rig, jobs)
    running = [name for name in jobs if reading.reserved(rig.workload_of(name))]
    for name in pick.sample(running, len(running) // 3):
        rig.api.delete("Job", name, propagationPolicy="Background")
        del jobs[name]
    found += _faults_at_rest(rig, jobs)
    rig.api.delete("Job", labelSelector=_LABEL, propagationPolicy="Background")
    return found


def _submit(rig, name, queue, pick):
    priority = pick.choice(("urgent", "routine", "routine"))
    labels = {_LABEL: "true", reading.DISTURBED: "true", submissions.PRIORITY_LABEL: priority}
    pods = submissions.template(name, queue, pick.randint(1, 2), disturbed=True)
    if queue in load.RACKED_QUEUES and pick.random() < 0.5:
        pods["metadata"]["annotations"] |= racks.IN_ONE_RACK
    job = manifests.job(name, queue, count=pick.randint(1, 3), labels=labels, template=pods)
    rig.plane.processes.wait_until(lambda: rig.api.create(job), f"Job {name} to be created")


def _faults_at_rest(rig, jobs):
    """A fault counts only if it lasts, since a decision may be on its way."""
    found = []
    before = []

    def rests_without_fault():
        workloads = [body for body in rig.api.list("Workload") if body["spec"]["queueName"] in _ALL_QUEUES]
        settled = workloads == before and len(workloads) == len(jobs) and all(map(_is_decided, workloads))
        before[:] = workloads
        found[:] = _judge(rig.api, workloads) or ([] if settled else ["the queues did not come to rest"])
        return not found

    with contextlib.suppress(AssertionError):
        wait_for(rests_without_fault, "the queues to rest", REST_SECONDS)
    rig.watcher.ledger.counts["workloads that waited at rest"] += sum(not reading.reserved(body) for body in before)
    return found


def _is_decided(workload):
    if reading.reserved(workload):
        return not holds(workload, "Evicted")
    return workload.get("status", {}).get("pendingCause") not in _UNDECIDED


def _judge(api, workloads):
    """One cohort at a time, since the checker judges no preemption where there is a Topology."""
    setup = [body for kind in ("ResourceFlavor", "ClusterQueue", "LocalQueue") for body in api.list(kind)]
    plain = [body for body in workloads if body["spec"]["queueName"] in load.QUEUES]
    placed = [body for body in workloads if body["spec"]["queueName"] in load.RACKED_QUEUES]
    nodes = api.list("Node")
    for node in nodes:  # the checker reads no Pods
        if taken := load.FOREIGN_CPUS.get(node["metadata"]["name"]):
            node["status"]["allocatable"]["cpu"] = str(load.NODE_CPUS - taken)
    now = time.time()
    return checker.faults(setup + plain, now) + checker.faults(setup + api.list("Topology") + nodes + placed, now)
