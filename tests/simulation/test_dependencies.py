"""Dependencies and sweeps in traces, snapshots, the estimated start and `explain`."""

import json

import pytest

from sluiceway.api import times
from sluiceway.insight import questions
from sluiceway.simulation import (
    cells,
    csv_traces,
    estimate,
    replays,
    sacct_traces,
    setups,
    snapshots,
    summaries,
    traces,
)
from tests.core import builders, driver
from tests.core.test_own_holds import LIMIT, job, world_of
from tests.insight import scenes

SETUP = setups.Setup().with_documents([builders.flavor(), *builders.queue("q", {"cpu": 10})])


def starts(trace, setup=SETUP):
    replay = replays.run(trace, setup)
    return {one.record.name: one.first_run and one.first_run.start - replay.begin for one in replay.jobs}


def test_a_csv_trace():
    content = b"""name,submit,runtime,limit,cpu,after-success,after-failure,after-end,not-before,fails,sweep,sweep-limit
early,0,10,,1,a,,,,,,
a,5,100,,1,,,,,,,
bad,5,20,,1,,,,,yes,,
slow,5,90,30,1,,,,,,,
late,500,10,,1,"a, early",,,,,,
rescue,5,10,,1,,bad slow,,,,,
never,5,10,,1,bad,,,,,,
behind,5,10,,1,,,never,,,,
timed,5,10,,1,,,,70,,,
s1,5,10,,1,,,,,,s,1
s2,5,10,,1,,,,,,s,1
"""
    trace = csv_traces.read(content, ["cpu"])
    assert not trace.warnings
    waiting = {"early": 105, "late": 500, "rescue": 35, "never": None, "behind": None, "timed": 70, "s2": 15}
    assert starts(trace) == dict.fromkeys(("a", "bad", "slow", "s1"), 5) | waiting
    (summary,) = summaries.of([replays.run(trace, SETUP)])
    assert summary.waits.longest == 10
    assert "Can never start: it waits for workload/never, which can never start" in summary.still_waiting


def test_a_name_that_no_job_has_is_refused():
    with pytest.raises(traces.InputError, match="line 2: waits for 'typo'"):
        starts(csv_traces.read(b"name,submit,runtime,cpu,after-end\na,0,1,1,typo\n", ["cpu"]))


def test_slurms_dependencies():
    content = b"""JobID|Submit|Eligible|ElapsedRaw|State|AllocTRES|SubmitLine
1_1|1000|1000|10|COMPLETED|cpu=1|sbatch --array=1-2%1 a.sh
1_2|1000|1900|10|FAILED|cpu=1|sbatch --array=1-2%1 a.sh
2|1000|1950|5|COMPLETED|cpu=1|sbatch --dependency=afternotok:1 b.sh
3|1000|1990|5|COMPLETED|cpu=1|sbatch -d afterok:1_1:2 c.sh
4|1000|1300|5|COMPLETED|cpu=1|sbatch --dependency=afterok:99 d.sh
5|1000|1400|5|COMPLETED|cpu=1|sbatch e.sh
"""
    trace = sacct_traces.read(content, ["cpu"], cells.Reader())
    assert starts(trace) == {"job-1_1": 0, "job-1_2": 10, "job-2": 20, "job-3": 25, "job-4": 300, "job-5": 400}
    assert trace.remarks.total() == 1


def pipeline():
    """Its jobs have no bodies here, so the Workloads are as the operator first makes them."""
    limit = {LIMIT: 100}
    world = world_of(*builders.queue("r", {"cpu": 4}), job("a", spec=limit))
    world.apply(
        job("b", queue="r", spec=limit, after_success="job/a"),
        job("c", spec=limit, after_end="job/b"),
        job("alert", spec=limit, after_failure="job/a"),
        job("held", spec=limit, hold="a secret"),
    )
    return world


def explained(world, question):
    seen = scenes.seen(world)
    seen.estimator = estimate.starts
    (found,) = questions.answer(seen, builders.NAMESPACE, question).items
    return found


def test_explain_and_the_estimated_start():
    world = pipeline()
    began = times.seconds(driver.holds(world.workload("a"), "Admitted")["lastTransitionTime"])
    last = explained(world, questions.Named("job", "c"))
    assert last.workload.estimated_start.time == times.stamp(began + 200)
    assert "the jobs that it waits for succeed" in last.workload.estimated_start.basis
    assert last.notes == ["job/b is in the state Waiting. Waiting for job/a to succeed."]
    alert = explained(world, questions.Named("job", "alert")).workload.estimated_start
    assert (alert.time, alert.basis) == (None, "It waits for job/a to fail, which is not expected.")
    held = explained(world, questions.Named("job", "held"))
    assert [remedy.text for remedy in held.remedies] == ["Run: sluiceway release -n team job/held"]


@pytest.mark.parametrize(("earlier", "state"), [("a", "Starting"), ("c", "Waiting"), ("typo", "Waiting")])
def test_a_job_that_is_not_submitted_yet_knows_how_others_have_ended(earlier, state):
    world = pipeline()
    world.finish("a")
    manifest = job("new", after_success=f"job/{earlier}") | {"apiVersion": "kueue.x-k8s.io/v1beta2"}
    row = explained(world, questions.Proposed([questions.Document("", manifest)], builders.NAMESPACE)).workload
    assert (row.state, "has no queued" in row.reason) == (state, earlier == "typo")


def test_a_snapshot_keeps_them_and_no_reason_for_a_hold():
    world = pipeline()
    content = json.dumps(snapshots.take(list(world.objects.values()), world.config, world.now)).encode()
    assert b"secret" not in content
    trace, setup = snapshots.read(content)
    assert {name: start for name, start in starts(trace, setup).items() if name != "held"} == {
        "a": 0,
        "b": 100,
        "c": 200,
        "alert": None,
    }
    replay = replays.from_present(trace.present, setup)
    assert {one.record.name for one in replay.stuck} == {"alert", "held"}
