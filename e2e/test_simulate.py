"""The simulator against the operator: the same trace, and a snapshot of a live cluster."""

import functools
import json
import subprocess
import sys
import time

from e2e.support import manifests
from e2e.support.api import condition, holds
from e2e.support.queueing import PREFIX, Queue, workload_of
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import times
from sluiceway.simulation import csv_traces, replays, setups

# Borrowing, reclaiming, preemption by priority, a blocked strict head, and small jobs that pass a large one.
TRACE = b"""name,queue,submit,runtime,priority,cpu
a1,a,0,100,0,3
a2,a,1,110,1,3
a3,a,2,50,0,4
a4,a,3,30,1,1
b1,b,10,60,2,3
b2,b,11,40,2,4
b3,b,12,25,0,1
a5,a,20,35,3,3
"""


def sluiceway(*arguments):
    command = [sys.executable, "-m", "sluiceway", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_a_trace_admits_in_the_same_order_in_the_simulator_and_on_the_cluster(api, unique):
    objects = [manifests.flavor(unique("flavor"))]
    for name, strategy in (("a", "BestEffortFIFO"), ("b", "StrictFIFO")):
        preemption = {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}
        spec = {"cohortName": unique("cohort"), "queueingStrategy": strategy, "preemption": preemption}
        objects.append(manifests.cluster_queue(unique(name), {unique("flavor"): {"cpu": 4}}, **spec))
        objects.append(manifests.local_queue(name, unique(name)))
    jobs = replays.run(csv_traces.read(TRACE), setups.Setup().with_documents(objects)).jobs
    runs = [(job.record.name, run) for job in jobs for run in job.runs]
    assert sum(run.outcome == "preempted" for _, run in runs) >= 2
    api.create_all(*objects, *(manifests.priority_class(unique(str(value)), value) for value in range(4)))
    for name in "ab":
        wait_for(lambda: holds(api.get("LocalQueue", name), "Active"))  # noqa: B023

    def state():
        """For each job that is left, whether it runs; and how often it has been evicted."""
        found = {}
        for each in api.list("Workload"):
            evictions = each["status"].get("schedulingStats", {}).get("evictions", [])
            running = condition(each, "QuotaReserved")["status"] == "True"
            found[each["metadata"]["ownerReferences"][0]["name"]] = running, sum(e["count"] for e in evictions)
        return found

    # The trace's events happen one by one, and after each the cluster must reach the simulator's state.
    events = [(job.record.created, True, job) for job in jobs] + [(job.runs[-1].end, False, job) for job in jobs]
    assert len({now for now, _, _ in events}) == len(events)
    left, created = {}, {}
    for now, arrives, job in sorted(events, key=lambda event: event[0]):
        record = job.record
        if arrives:
            # The API keeps times in seconds, and jobs of one priority must not tie.
            wait_for(functools.partial(lambda last: time.time() >= last + 1, created.get(record.priority, 0)))
            labels = {PREFIX + "priority-class": unique(str(record.priority))}
            requests = record.pod_sets[0].spec.shape.needs.containers[0].resources.requests
            api.create(manifests.job(record.name, record.queue_name, requests, labels=labels))
            created[record.priority] = times.seconds(workload_of(api, record.name)["metadata"]["creationTimestamp"])
            left[record.name] = job.runs
        else:
            api.delete("Job", record.name)
            del left[record.name]
        expected = {
            name: (any(run.start <= now < run.end for run in own), sum(run.end <= now for run in own))
            for name, own in left.items()
        }
        wait_for_equal(state, expected)


def test_a_snapshot_replays_the_cluster_and_answers_what_if(api, unique, tmp_path):
    queue = Queue(api, unique, cpu=1)
    api.create(manifests.job("done", "q", run_seconds=0))
    wait_for(lambda: holds(workload_of(api, "done"), "Finished"))
    for name in ("one", "two"):
        api.create(manifests.workload(name, "q", maximumExecutionTimeSeconds=3600))
    snapshot, more = tmp_path / "cluster.json", tmp_path / "more.json"
    snapshot.write_text(sluiceway("snapshot", "--kubeconfig", api.kubeconfig, "-n", api.namespace))
    assert "busybox" not in snapshot.read_text()
    queue.set_quota(3)
    more.write_text(json.dumps(api.get("ClusterQueue", queue.name)))

    as_it_is, with_more = json.loads(sluiceway("simulate", snapshot, "--what-if", more, "-o", "json"))["configurations"]
    assert (as_it_is["waits"]["jobs"], as_it_is["waits"]["neverStarted"]) == (3, 0)
    assert as_it_is["waits"]["longest"] > 3000 and with_more["waits"]["longest"] == 0
