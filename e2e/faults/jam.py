"""More Jobs than the load's queues have room for, none of which ends, and the checker of idleness on what is stored."""

import contextlib
import random
import time

from e2e.faults import administrator, answers, features, prerequisites, reading, submissions, submitter, traits
from e2e.idleness import checker
from e2e.support import manifests, racks
from e2e.support.api import holds
from e2e.support.waiting import wait_for

JOBS_IN_A_QUEUE = 5
REST_SECONDS = 60
_PLAIN_QUEUES = (*features.QUEUES, features.FLEXIBLE)
_ALL_QUEUES = _PLAIN_QUEUES + features.RACKED_QUEUES
_SETUP = ("ResourceFlavor", "Cohort", "ClusterQueue", "LocalQueue", "QueuePolicy")
_LABEL = "example.com/jam"
_UNDECIDED = (None, "NotTried", "Preempting", "BackingOff", "AdmissionChecks")


def idleness(rig, seed):
    """The faults found at rest: once the Jobs have arrived, and again once some have gone and a Reservation is on."""
    pick = random.Random(f"{seed}/jam")
    queues = _ALL_QUEUES * JOBS_IN_A_QUEUE
    prefix = f"jam-{seed.rpartition('/')[2]}"
    jobs = {f"{prefix}-{number}": queue for number, queue in enumerate(queues)}
    reserved = pick.choice((administrator.of_quota(4), administrator.of_a_node(pick.choice(sorted(features.RACKS)))))
    asked_about = pick.choice(_ALL_QUEUES)
    try:
        pair = _submit_aging_pair(rig, prefix) if asked_about == answers.AGING_QUEUE else {}
        for name in pick.sample(sorted(jobs), len(jobs)):
            _submit(rig, name, jobs, pick)
        jobs |= pair
        found = _faults_at_rest(rig, jobs)
        running = [name for name in jobs if reading.reserved(rig.workload_of(name))]
        for name in pick.sample(running, len(running) // 3):
            rig.api.delete("Job", name, propagationPolicy="Background")
            del jobs[name]
        with administrator.reservation(rig.api, "jam", reserved):
            found += _faults_at_rest(rig, jobs, asked_about)
            rig.api.delete("Job", labelSelector=_LABEL, propagationPolicy="Background")
    finally:
        rig.api.delete("Job", labelSelector=_LABEL, propagationPolicy="Background")
    return found


def _submit(rig, name, jobs, pick):
    queue = jobs[name]
    labels = {_LABEL: "true", reading.DISTURBED: "true", features.PURPOSE: pick.choice(features.PURPOSES)}
    labels[submissions.PRIORITY_LABEL] = pick.choice(("urgent", "routine", "routine"))
    pods = submissions.template(name, queue, pick.randint(1, 2), disturbed=True)
    if queue in features.RACKED_QUEUES and pick.random() < 0.5:
        pods["metadata"]["annotations"] |= racks.IN_ONE_RACK
    local_queue = queue + pick.choice(("", features.SPARE))
    job = manifests.job(name, local_queue, count=pick.randint(1, 3), labels=labels, template=pods)
    annotations = job["metadata"]["annotations"] = {}
    if pick.random() < 0.3:
        annotations |= traits.RESUMES
    if pick.random() < 0.12:
        job["metadata"]["labels"] |= traits.SWEEP
        annotations |= traits.SWEEP_LIMIT
    if pick.random() < 0.04:
        annotations["sluiceway.dev/hold"] = "true"
    if pick.random() < 0.04:
        annotations[prerequisites.AFTER_END] = f"job/{pick.choice(sorted(jobs.keys() - {name}))}"
    _create(rig, pick.choice(features.USERS), job)


def _submit_aging_pair(rig, prefix):
    """They are too large ever to start, so they stay in line."""
    jobs = {}
    for priority in answers.AGING_PAIR:
        name = f"{prefix}-{priority}"
        labels = {_LABEL: "true", reading.DISTURBED: "true", submissions.PRIORITY_LABEL: priority}
        pods = submissions.template(name, answers.AGING_QUEUE, 100, disturbed=True)
        _create(rig, features.USERS[0], manifests.job(name, answers.AGING_QUEUE, labels=labels, template=pods))
        jobs[name] = answers.AGING_QUEUE
    return jobs


def _create(rig, user, job):
    what = f"Job {job['metadata']['name']} to be created"
    rig.plane.processes.wait_until(lambda: submitter.create_as(rig.api, user, job), what)


def _faults_at_rest(rig, jobs, asked_about=None):
    """A fault counts only if it lasts, since a decision may be on its way."""
    setup = [body for kind in (*_SETUP, "Reservation") for body in rig.api.list(kind)]
    found = []
    before = []

    def rests_without_fault():
        workloads = _in(_ALL_QUEUES, rig.api.list("Workload"))
        is_unchanged = workloads == before
        before[:] = workloads
        undecided = [reading.summary("Workload", body) for body in workloads if not _is_decided(body)]
        of_jobs = [body for body in workloads if not reading.parent_of(body)]
        if undecided or not is_unchanged or len(of_jobs) != len(jobs):
            found[:] = [f"the queues did not come to rest: {undecided}"]
            return False
        found[:] = _judge(rig.api, setup, workloads)
        if asked_about and not found:
            found[:] = answers.faults(rig, asked_about, _in([asked_about], workloads))
        return not found

    with contextlib.suppress(AssertionError):
        wait_for(rests_without_fault, "the queues to rest", REST_SECONDS)
    counts = rig.watcher.ledger.counts
    counts["workloads that waited at rest"] += sum(not reading.reserved(body) for body in before)
    counts[answers.RIGHT] += bool(asked_about and not found)
    counts[answers.AGED] += asked_about == answers.AGING_QUEUE and not found
    if found:
        rig.keep(f"jam-{time.time():.0f}", setup + before)
    return found


def _in(queues, workloads):
    return [body for body in workloads if body["spec"]["queueName"].removesuffix(features.SPARE) in queues]


def _is_decided(workload):
    if holds(workload, "Finished"):
        return bool(reading.parent_of(workload))
    if reading.reserved(workload):
        return holds(workload, "Admitted") and not holds(workload, "Evicted")
    return workload.get("status", {}).get("pendingCause") not in _UNDECIDED


def _judge(api, setup, workloads):
    """One tree at a time, since the checker judges no preemption where there is a Topology."""
    nodes = api.list("Node")
    for node in nodes:  # the checker reads no Pods
        if taken := features.FOREIGN_CPUS.get(node["metadata"]["name"]):
            node["status"]["allocatable"]["cpu"] = str(features.NODE_CPUS - taken)
    racked = api.list("Topology") + nodes
    now = time.time()
    found = []
    for queues, more in ((_PLAIN_QUEUES, []), (features.RACKED_QUEUES, racked)):
        # Users' limits, sweeps and dependencies reach across the trees, so the checker is shown all Workloads.
        names = {body["metadata"]["name"] for body in _in(queues, workloads)}
        others = {body["metadata"]["name"] for body in workloads} - names
        faults = checker.faults(setup + more + workloads, now, fair_sharing=True)
        found += [fault for fault in faults if fault.partition(" ")[0] not in others]
    return found
