"""`python -m e2e.faults.history_soak`: whether the history stays true through kills and outages of its database."""

import argparse
import collections
import dataclasses
import random
import signal
import sys
import tempfile
import time
from pathlib import Path

from e2e.faults import catalogue, rig, usage_soak
from e2e.support import commands, postgres
from e2e.support.api import condition, holds
from e2e.support.waiting import wait_for
from sluiceway.sandbox import local_history

CONFIG = {"sluiceway": {"usage": {"enable": True, "flushInterval": "10s"}, "history": {"enable": True}}}
ROUND = 6
MOST_DIFFERENCE = 0.01
_OUTCOMES = {"Succeeded": "Succeeded", "OwnerNotFound": "Deleted"}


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
            if name in self._by_name and self._by_name[name].running:
                self._by_name[name].nodes.add(body["spec"]["nodeName"])
        if body["kind"] != "Workload":
            return
        seen = self._by_name[metadata["name"]] = self.workloads.setdefault(metadata["uid"], Seen(metadata["name"]))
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
            if seen.waiting[0] not in (None, "NotTried") and moment - seen.waiting[1] >= 2 and not ended:
                seen.causes.add(seen.waiting[0])
            seen.waiting = cause, moment
        if finished:
            seen.outcome = _OUTCOMES.get(condition(body, "Finished")["reason"], "Failed")
        elif deleted:
            seen.outcome = "Deleted"


def differences(witness, rows):
    counts = collections.Counter(row["uid"] for row in rows)
    yield from (f"{uid} is recorded {count} times" for uid, count in counts.items() if count > 1)
    yield from (
        f"{row['workload']} is recorded, and never existed" for row in rows if row["uid"] not in witness.workloads
    )
    by_uid = {row["uid"]: row for row in rows}
    for uid, seen in witness.workloads.items():
        if not (row := by_uid.get(uid)):
            yield f"{seen.name} is not recorded"
            continue
        runs = [entry for entry in row["timeline"] if entry["kind"] == "Run"]
        evictions = [run["eviction"] and run["eviction"]["reason"] for run in runs]
        if evictions != seen.runs:
            yield f"{seen.name} had runs that ended in {seen.runs}, and is recorded with {evictions}"
        if (row["state"] if row["ended"] else "") != seen.outcome:
            yield f"{seen.name} is {seen.outcome or 'not over'}, and is recorded as {row['state']}"
        if lacking := seen.causes - {entry["cause"] for entry in row["timeline"]}:
            yield f"{seen.name} waited with {lacking}, which is not recorded"
        if invented := {node for run in runs for node in run["nodes"]} - seen.nodes:
            yield f"{seen.name} is recorded on {invented}, where it had no Pod"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=120, help=f"rounded up to a multiple of {ROUND}")
    parser.add_argument("--outage", type=float, default=3600, help="seconds without a database, under load, at the end")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="fixes the order, not the timing")
    options = parser.parse_args()
    logs = Path(tempfile.mkdtemp(prefix="sluiceway-soak-"))
    pick = random.Random(options.seed)
    witness = Witness()
    stopwatch = usage_soak.Stopwatch()
    print(f"Seed {options.seed}. The logs are in {logs}.")
    with postgres.running() as server, rig.running(logs, options.seed, CONFIG) as tested:
        tested.watcher.listeners += [witness.hear, stopwatch.hear]
        recorder = local_history.LocalHistory(
            tested.plane, tested.replicas.veteran.config_file, server.url(), "recorder"
        )
        recorder.start()

        def kill_recorder(tested, pick):
            time.sleep(pick.uniform(0.5, 4))
            recorder.stop(signal.SIGKILL)
            time.sleep(pick.uniform(0, 4))
            recorder.start()

        def crash_database(tested, pick):
            server.crash()
            time.sleep(pick.uniform(2, 10))
            server.start()

        def kill_everything(tested, pick):
            server.crash()
            recorder.stop(signal.SIGKILL)
            usage_soak.kill_both(tested, pick)
            recorder.start()
            server.start()

        def long_outage(tested, pick):
            server.crash()
            until = time.monotonic() + options.outage
            while time.monotonic() < until:
                time.sleep(min(60, options.outage / 3))
                usage_soak.kill_leader(tested, pick)
                tested.watcher.catch_up()
            print(f"After the outage, {len(tested.api.list('HistoryBatch'))} batches wait.")
            server.start()

        upheavals = [kill_recorder, kill_recorder, crash_database, kill_everything, *[usage_soak.kill_leader] * 2]
        for done in range(ROUND, options.faults + ROUND, ROUND):
            catalogue.strike(tested, pick.sample(upheavals, ROUND), usage_soak.NUISANCES, f"{options.seed}/{done}")
            tested.watcher.catch_up()
            print(
                f"{done:5} kills and outages {len(witness.workloads):6} workloads {stopwatch.runs:6} runs", flush=True
            )
        catalogue.strike(tested, [long_outage], [], f"{options.seed}/outage")
        tested.verify_at_rest()
        tested.remove("parked")
        wait_for(lambda: tested.metrics().samples("sluiceway_usage_unwritten_seconds")[0].value == 0)
        wait_for(lambda: tested.metrics().samples("sluiceway_history_backlog_jobs")[0].value == 0, timeout=600)
        tested.watcher.catch_up()
        rows = commands.data(tested.plane.kubeconfig, "history", "-A")["items"]
        ledger, history = (_cpu_seconds(tested.plane.kubeconfig, *flags) for flags in ((), ("--from-history",)))
        recorder.stop()
    sys.exit(_verdict(witness, rows, {"the ledger": ledger, "the watch": stopwatch.used.total()}, history))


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
    return "\n".join(found) or None


if __name__ == "__main__":
    main()
