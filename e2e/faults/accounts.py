"""What the history and the usage ledger should say, from a watch that shares no code with the operator."""

import collections
import dataclasses
import datetime as dt

from e2e.faults import reading
from e2e.support import commands
from e2e.support.api import condition, holds
from e2e.support.waiting import wait_for

MOST_DIFFERENCE = 0.01
_ENDED_AT = "kueue.x-k8s.io/sluiceway-job-ended-at"
_OUTCOMES = {"Succeeded": "Succeeded", "OwnerNotFound": "Deleted", "WorkloadSliceReplaced": "Resized"}


class Stopwatch:
    """Sums CPU-seconds by its own clock, from when it hears of each change. It shares no code with the operator."""

    def __init__(self):
        self.used, self.preempted = collections.Counter(), collections.Counter()
        self.runs = 0
        self.by_workload = collections.Counter()
        self._running = {}

    def hear(self, moment, body, *, deleted):
        if body["kind"] != "Workload":
            return
        uid, queue = body["metadata"]["uid"], body["spec"].get("queueName")
        cpus = 0 if deleted or not holds(body, "Admitted") else reading.reserved(body) + reading.surcharge(body)
        run = self._running.pop(uid, None)
        if run:
            queue, held, since, so_far, preempted = run
            # A job that ended while no operator ran is charged only until then.
            if not cpus and (ended_at := body["metadata"].get("annotations", {}).get(_ENDED_AT)):
                moment = dt.datetime.fromisoformat(ended_at).timestamp()
            so_far += held * (moment - since)
            self.used[queue] += held * (moment - since)
            self.by_workload[uid] += held * (moment - since)
            succeeded = holds(body, "Finished") and condition(body, "Finished")["reason"] == "Succeeded"
            self.preempted[queue] += so_far * (preempted and not cpus and not succeeded)
        if cpus:
            self.runs += not run
            preempted = holds(body, "Evicted") and condition(body, "Evicted")["reason"] == "Preempted"
            self._running[uid] = queue, cpus, moment, so_far if run else 0, bool(preempted)


@dataclasses.dataclass
class Seen:
    name: str
    runs: list = dataclasses.field(default_factory=list)  # for each, the reason of its eviction or None
    causes: set = dataclasses.field(default_factory=set)  # of the waits that it was seen in for two seconds or more
    nodes: set = dataclasses.field(default_factory=set)
    outcome: str = ""
    running: bool = False
    waiting: tuple = (None, 0.0)


class Witness:
    """Tells each Workload's story from its conditions and its Pods. It reads no timeline, batch or code of ours."""

    def __init__(self):
        self.workloads = {}
        self._by_name = {}

    def hear(self, moment, body, *, deleted):
        metadata = body["metadata"]
        if body["kind"] == "Pod" and body["spec"].get("nodeName"):
            name = metadata.get("annotations", {}).get("kueue.x-k8s.io/workload")
            is_elastic = "kueue.x-k8s.io/workload-slice-name" in metadata.get("annotations", {})
            if name in self._by_name and (self._by_name[name].running or is_elastic):
                self._by_name[name].nodes.add(body["spec"]["nodeName"])
        if body["kind"] != "Workload" or reading.parent_of(body):
            return
        seen = self.workloads.setdefault(metadata["uid"], Seen(metadata["name"]))
        first_slice = metadata.get("annotations", {}).get("kueue.x-k8s.io/workload-slice-name")
        if first_slice in self._by_name and first_slice != seen.name:  # they share their Pods
            seen.nodes = self._by_name[first_slice].nodes
        self._by_name[seen.name] = seen
        seen.nodes.update(reading.assigned(body))  # a placed run has its nodes, also before a Pod gets there
        finished = holds(body, "Finished")
        running = holds(body, "Admitted") and not finished and not deleted
        if running and not seen.running:
            seen.runs.append(None)
        if seen.running and not running and holds(body, "Evicted"):
            succeeded = finished and condition(body, "Finished")["reason"] == "Succeeded"
            seen.runs[-1] = None if succeeded else condition(body, "Evicted")["reason"]
        seen.running = running
        ended = finished or "deletionTimestamp" in metadata
        cause = None if ended else body.get("status", {}).get("pendingCause")
        if cause != seen.waiting[0]:
            seconds = _decided_at(body, moment) - seen.waiting[1]
            if seen.waiting[0] not in (None, "NotTried") and seconds >= 2 and not ended:
                seen.causes.add(seen.waiting[0])
            seen.waiting = cause, moment
        if finished:
            seen.outcome = _OUTCOMES.get(condition(body, "Finished")["reason"], "Failed")
        elif deleted:
            seen.outcome = "Deleted"
        # One that the operator has deactivated has failed, however it goes.
        was_stopped = condition(body, "Evicted").get("reason", "").startswith("DeactivatedDueTo")
        if seen.outcome == "Deleted" and was_stopped and not body["spec"].get("active", True):
            seen.outcome = "Failed"
        is_growth = "kueue.x-k8s.io/workload-slice-replacement-for" in metadata.get("annotations", {})
        if is_growth and seen.outcome and not seen.runs and seen.outcome != "Succeeded":
            seen.outcome = "Withdrawn"


def _decided_at(workload, heard_at):
    """An admission bears the second in which it was decided, however late an API server stores it."""
    if not holds(workload, "QuotaReserved"):
        return heard_at
    stamp = condition(workload, "QuotaReserved")["lastTransitionTime"]
    return min(heard_at, dt.datetime.fromisoformat(stamp).timestamp() + 1)


def differences(witness, rows):
    counts = collections.Counter(row["uid"] for row in rows)
    yield from (f"{uid} is recorded {count} times" for uid, count in counts.items() if count > 1)
    yield from (
        f"{row['workload']} is recorded, and never existed" for row in rows if row["uid"] not in witness.workloads
    )
    by_uid = {row["uid"]: row for row in rows}
    for uid, seen in witness.workloads.items():
        # `recreate_queue` takes a Workload's finalizer off behind a cut watch, so nobody can know how that ended.
        # If the recorder is down just then, nobody knows of it at all.
        was_snatched = seen.name.startswith("job-recreated-")
        if not (row := by_uid.get(uid)):
            if not was_snatched:
                yield f"{seen.name} is not recorded"
            continue
        runs = [entry for entry in row["timeline"] if entry["kind"] == "Run"]
        evictions = [run["eviction"] and run["eviction"]["reason"] for run in runs]
        if evictions != seen.runs:
            yield f"{seen.name} had runs that ended in {seen.runs}, and is recorded with {evictions}"
        is_unknowable = was_snatched and row["state"] == "Unknown"
        if (row["state"] if row["ended"] else "") != seen.outcome and not is_unknowable:
            yield f"{seen.name} is {seen.outcome or 'not over'}, and is recorded as {row['state']}"
        if lacking := seen.causes - {entry["cause"] for entry in row["timeline"]}:
            yield f"{seen.name} waited with {lacking}, which is not recorded"
        if invented := {node for run in runs for node in run["nodes"]} - seen.nodes:
            yield f"{seen.name} is recorded on {invented}, where it had no Pod and no place"


def audit(rig, witness, stopwatch):
    """What is wrong in the history and the ledger of a rig at rest. It prints the totals."""
    rig.remove("parked")
    wait_for(lambda: rig.metrics().samples("sluiceway_usage_unwritten_seconds")[0].value == 0)
    wait_for(lambda: rig.metrics().samples("sluiceway_history_backlog_jobs")[0].value == 0, timeout=600)
    rig.watcher.catch_up()
    rows = commands.data(rig.plane.kubeconfig, "history", "-A")["items"]
    rig.keep("history", [row | {"watchedCpuSeconds": stopwatch.by_workload[row["uid"]]} for row in rows])
    ledger = _cpu_seconds(rig.plane.kubeconfig)
    history = _cpu_seconds(rig.plane.kubeconfig, "--from-history")
    return _verdict(witness, rows, {"the ledger": ledger, "the watch": stopwatch.used.total()}, history)


def _cpu_seconds(kubeconfig, *flags):
    rows = commands.data(kubeconfig, "usage", "-A", "--period=2d", "--resource=cpu", *flags)["items"]
    return 3600 * sum(row["hours"] for row in rows)


def _verdict(witness, rows, totals, history):
    found = list(differences(witness, rows))
    every = witness.workloads.values()
    evictions = sum(bool(reason) for seen in every for reason in seen.runs)
    with_nodes = sum(any(entry["nodes"] for entry in row["timeline"]) for row in rows)
    print(f"Seen: {len(every)} workloads, {sum(len(seen.runs) for seen in every)} runs, {evictions} evictions.")
    print(f"Recorded: {len(rows)} workloads; with nodes, {with_nodes} of {sum(bool(seen.nodes) for seen in every)}.")
    for name, total in totals.items():
        print(f"CPU-seconds: {history:.0f} in the history, {total:.0f} by {name} ({history / total - 1:+.2%}).")
        if abs(history / total - 1) > MOST_DIFFERENCE:
            found.append(f"The history differs from {name} by more than 1%.")
    return found
