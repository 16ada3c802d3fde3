"""Checkpoints, slow pods and failing nodes, on traces small enough to work out by hand."""

import json
import random
from pathlib import Path

import pytest

from sluiceway.api import names
from sluiceway.simulation import csv_traces, estimate, node_failures, replays, runs, setups, snapshots, summaries
from tests.core import builders as b
from tests.core.driver import World
from tests.insight import racked
from tests.simulation.conftest import QUEUE

# `low` has worked for 70 of its 100 seconds when `high` takes its place for 50.
PREEMPTED = "name,submit,runtime,priority,cpu,checkpoint,restart\nlow,0,100,0,10,{},{}\nhigh,70,50,1,10,,\n"
SETTINGS = {"apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration"}


def column(found, key):
    return [job[key] for job in found["jobs"][0]]


@pytest.mark.parametrize(
    ("checkpoint", "restart", "options", "end", "lost"),
    [
        ("", "", [], 220, 70),
        ("0", "5s", [], 220, 70),
        ("30s", "", [], 160, 10),
        ("30s", "5s", [], 165, 15),
        ("35", "5", [], 155, 5),
        ("2m", "5s", [], 225, 75),
        ("OnSIGTERM", "5s", [], 155, 5),
        ("", "", ["--checkpoint", "30s", "--restart", "5s"], 165, 15),
        ("OnSIGTERM", "0", ["--checkpoint", "30s", "--restart", "5s"], 150, 0),
        ("30s", "", ["--checkpoint", "OnSIGTERM", "--restart", "5s"], 165, 15),
    ],
)
def test_a_preempted_job_keeps_its_work_up_to_the_last_checkpoint(report, checkpoint, restart, options, end, lost):
    found = report(*options, trace=PREEMPTED.format(checkpoint, restart))
    summary = found["configurations"][0]
    assert column(found, "end") == [end, 120]
    assert (column(found, "delay"), column(found, "secondsLost")) == ([end - 100, 0], [lost, 0])
    assert summary["lost"] == {"cpu": pytest.approx({"hours": lost * 10 / 3600, "fraction": lost / (150 + lost)})}
    assert summary["delays"] == summary["delaysBySize"]["10"] == summary["delaysByQueue"]["team/q"]
    assert (summary["delays"]["mean"], summary["waits"]["mean"]) == ((end - 100) / 2, 0)


def test_a_queue_can_say_it_for_its_jobs(report):
    queues = [*QUEUE, b.policy("q", resumable={"checkpoint": "30s", "restart": "5s"})]
    assert column(report(trace=PREEMPTED.format("", ""), queues=queues), "end") == [165, 120]
    assert column(report(trace=PREEMPTED.format("OnSIGTERM", ""), queues=queues), "end") == [155, 120]


def test_a_restart_that_is_cut_short_gains_nothing_and_keeps_what_was_saved(report):
    found = report(trace=PREEMPTED.format("30s", "20s") + "again,130,10,1,10,,\n")
    assert (column(found, "end"), column(found, "secondsLost")) == ([200, 120, 140], [40, 0, 0])


def test_pods_hold_quota_while_they_start_and_stop(report):
    found = report("--pod-start", "10s", "--pod-stop", "7s", trace=PREEMPTED.format("OnSIGTERM", "5s"))
    assert (column(found, "start"), column(found, "end")) == ([0, 77], [137 + 10 + 5 + 40, 137])
    assert (column(found, "delay"), column(found, "secondsLost")) == ([92, 17], [7 + 10 + 5, 0])


def test_preempted_pods_are_killed_in_the_end_and_do_not_finish_meanwhile(report):
    found = report("--pod-stop", "1h", trace=PREEMPTED.format("", ""))
    assert column(found, "end") == [520, 420]


def test_a_job_at_its_limit_takes_time_to_stop_and_has_no_delay(report):
    found = report("--pod-stop", "7s", trace="submit,runtime,limit,cpu\n0,100,20,10\n1,5,,10\n")
    assert (column(found, "end"), column(found, "delay")) == ([27, 32], [None, 26])
    assert column(found, "secondsLost") == [0, 0]
    assert found["configurations"][0]["delays"]["neverFinished"] == 1


def test_admission_is_blocked_until_pods_have_started(report, simulate):
    queues = [SETTINGS | {"waitForPodsReady": {"timeout": "1m", "blockAdmission": True}}, *QUEUE]
    found = report("--pod-start", "10s", trace="submit,runtime,cpu\n0,100,1\n0,100,1\n", queues=queues)
    assert column(found, "start") == [0, 10]
    refused = simulate("jobs.csv", "-f", "queues.yaml", "--pod-start", "1m", queues=queues, status=1)
    assert "shorter than waitForPodsReady.timeout" in refused.stderr


@pytest.mark.parametrize(
    ("pods", "checkpoint", "expected"),
    [
        (1, "30s", [(0, 70, "node failed"), (70, 115, "finished")]),  # another node takes the place
        (1, "OnSIGTERM", [(0, 70, "node failed"), (70, 175, "finished")]),
        (4, "30s", [(0, 70, "node failed"), (670, 715, "finished")]),  # it needs every node
        (4, "", [(0, 70, "node failed"), (670, 770, "finished")]),
    ],
)
def test_a_failed_node_costs_the_work_since_the_last_checkpoint(monkeypatch, pods, checkpoint, expected):
    def once(self, moment, name):
        return 70 if (moment, name) == (0, "node-1") else 10**9

    monkeypatch.setattr(node_failures.Outages, "_failure_after", once)
    trace = csv_traces.read(
        f"submit,runtime,pods,gpu,checkpoint,restart\n0,100,{pods},8,{checkpoint},5".encode(), [racked.GPU]
    )
    setup = setups.Setup(failures=node_failures.Rate(10**6, 600)).with_documents([*racked.QUEUES, racked.RACKS])
    replay = replays.run(trace, setup)
    assert [(run.start, run.end, run.outcome) for run in replay.jobs[0].runs] == expected
    assert replay.node_failures == 1


def test_failures_follow_the_seed_and_their_rate_and_the_replay_ends(report):
    files = {"queues": [*racked.QUEUES, racked.RACKS], "same": [racked.RACKS]}
    trace = "submit,runtime,pods,gpu,checkpoint\n0,100h,1,8,1m\n0,1,5,8,\n0,1000h,3,8,\n"
    options = "--node-uptime", "4h", "--node-repair", "1h", "--what-if", "same.yaml"
    found = report(*options, trace=trace, **files)
    assert found["jobs"][0] == found["jobs"][1] != report(*options, "--seed", "1", trace=trace, **files)["jobs"][0]
    assert (column(found, "outcome")[::2], column(found, "start")[1]) == (["finished", "node failed"], None)
    summary = found["configurations"][0]
    assert summary["nodeFailures"] == pytest.approx(4 * summary["makespan"] / (5 * 3600), rel=0.3)


@pytest.mark.parametrize("seed", range(8))
def test_all_time_is_accounted_for_and_no_more_runs_than_the_nodes_hold(seed):
    rng = random.Random(seed)
    rows = ["submit,runtime,priority,pods,gpu,checkpoint,restart"]
    for _ in range(30):
        size = f"{rng.randint(1, 3)},{rng.choice([2, 8])}"
        resuming = f"{rng.choice(['', '40', 'OnSIGTERM'])},{rng.randint(0, 20)}"
        rows.append(f"{rng.randint(0, 2000)},{rng.randint(1, 300)},{rng.randint(0, 2)},{size},{resuming}")
    queue = b.queue("q", {"racked": {racked.GPU: 32}}, preemption={"withinClusterQueue": "LowerPriority"})
    setup = setups.Setup(pod_times=runs.PodTimes(0, seed), failures=node_failures.Rate(1500, 200, seed))
    setup = setup.with_documents([*racked.QUEUES, *queue, racked.RACKS])
    replay = replays.run(csv_traces.read("\n".join(rows).encode(), [racked.GPU]), setup)
    all_runs = [run for job in replay.jobs for run in job.runs]
    assert {run.outcome for run in all_runs} >= {runs.FINISHED, runs.NODE_FAILED}
    for job in replay.jobs:
        lost = sum(seconds for _, seconds in job.losses())
        assert sum(run.kept_seconds for run in job.runs) == job.run_seconds
        assert sum(run.end - run.start for run in job.runs) == job.run_seconds + lost
        assert summaries.delay_of(job) >= summaries.wait_of(job) + lost
    for moment in {run.start for run in all_runs}:
        assert sum(sum(run.usage.values()) for run in all_runs if run.start <= moment < run.end) <= 32


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--checkpoint", "often"], 2, "nor OnSIGTERM"),
        (["--pod-stop", "-1"], 2, "--pod-stop"),
        (["--node-uptime", "0"], 2, "longer than 0s"),
        (["--node-uptime", "90d"], 1, "has no nodes that could fail"),
        (["--column", "runtime"], 2, "TITLE=MEANING"),
    ],
)
def test_a_bad_option_gets_its_cause(simulate, options, status, message):
    said = simulate("jobs.csv", "-f", "queues.yaml", *options, status=status).stderr
    assert message in " ".join(said.replace("│", " ").split())


@pytest.mark.parametrize(("annotations", "left"), [({}, 100), ({names.CHECKPOINT: "30s", names.RESTART: "5s"}, 45)])
def test_the_estimate_and_a_snapshot_know_what_a_job_has_saved(report, annotations, left):
    world = preempted_after_70_of_100_seconds(annotations)
    assert estimated_last_run(world) == left
    Path("cluster.json").write_text(json.dumps(snapshots.take(list(world.objects.values()), world.config, world.now)))
    found = report("--from-present", source=["cluster.json"])
    assert column(found, "start")[-1] - column(found, "start")[0] == left


def test_the_estimate_knows_that_a_queue_says_it_for_its_jobs():
    policy = b.policy("q", resumable={"checkpoint": "30s", "restart": "5s"})
    assert estimated_last_run(preempted_after_70_of_100_seconds({}, policy)) == 45


def preempted_after_70_of_100_seconds(annotations, *more):
    world = World(*b.queue("q", {"cpu": 1}, preemption={"withinClusterQueue": "LowerPriority"}), *more)
    world.apply(b.workload("earlier", "q", 1))
    world.wait(100)
    world.finish("earlier")
    low = b.workload("low", "q", 1, priority=1)
    low["metadata"]["annotations"] = annotations
    world.apply(low)
    world.wait(70)
    world.apply(b.workload("high", "q", 1, priority=2, maximumExecutionTimeSeconds=50), b.workload("last", "q", 1))
    return world


def estimated_last_run(world):
    starts = estimate.starts(list(world.objects.values()), world.config, world.now)
    low, last = (starts[world.workload(name)["metadata"]["uid"]].start for name in ("low", "last"))
    return last - low
