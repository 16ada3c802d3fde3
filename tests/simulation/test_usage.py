"""`sluiceway simulate` with users and budgets, and from a snapshot's present."""

import json
from pathlib import Path

from sluiceway.simulation import snapshots
from tests.core import builders as b
from tests.core.driver import PATIENT, USAGE, World
from tests.core.test_usage_ledger import DAY, HOUR, flush
from tests.simulation import test_slurm

PRESENT = "now.json", "--from-present"


def snapshot(world):
    Path("now.json").write_text(json.dumps(snapshots.take(list(world.objects.values()), world.config, world.now)))


def test_a_budget_holds_a_user_back_until_the_next_day(report):
    trace = "submit,runtime,cpu,user\n0,8h,1,ada\n30000,10,1,ada\n30000,10,1,bob\n"
    policy = [b.policy("q", budgets=[b.budget(8, scope="User", period="Day")])]
    found = report("--what-if", "policy.yaml", trace=trace, policy=policy)
    assert [[job["start"] for job in jobs] for jobs in found["jobs"]] == [[0, 30000, 30000], [0, DAY, 30000]]
    assert found["configurations"][1]["waitsByUser"]["ada"]["longest"] == DAY - 30000


def test_a_job_that_outlasts_its_budget_is_given_up(report):
    policy = [b.policy("q", budgets=[b.budget(1, period="Day", whenSpent="Stop")])]
    found = report("-f", "policy.yaml", trace="submit,runtime,cpu\n0,5h,1\n", policy=policy)
    assert (found["jobs"][0][0]["outcome"], found["configurations"][0]["stoppedByBudgets"]) == ("out of budget", 3)


def test_slurm_accounts_find_their_queues(simulate):
    queues = [b.flavor(), *b.queue("phys-lab", {"cpu": 10}), *b.queue("bio", {"cpu": 10})]
    shown = simulate("jobs.csv", "-f", "queues.yaml", trace=test_slurm.MONTH, queues=queues).stdout
    assert "team/phys-lab" in shown and "Wait by user" in shown
    assert "team/q" in simulate("jobs.csv", "-f", "queues.yaml", trace=test_slurm.MONTH).stdout


def test_from_the_present_what_runs_has_no_wait_and_more_quota_starts_the_rest_at_once(report, simulate):
    world = World(*b.queue("q", {"cpu": 3}), **PATIENT)
    world.apply(*(b.workload(name, "q", 2, maximumExecutionTimeSeconds=2 * HOUR) for name in ("done", "runs", "waits")))
    world.apply(b.workload("endless", "q"), b.workload("too-large", "q", 9))
    world.wait(2 * HOUR - 10)
    world.finish("done")
    world.wait(HOUR)
    world.delete("Workload", "done")
    snapshot(world)
    more = [b.cluster_queue("q", {"cpu": 5})]
    found = report("--what-if", "more.yaml", source=PRESENT, more=more)
    summaries = [
        (each["runningAtStart"], each["waits"]["jobs"], each["waits"]["longest"]) for each in found["configurations"]
    ]
    assert summaries == [(2, 2, HOUR), (2, 2, 0)]
    assert [job["outcome"] for job in found["jobs"][0]][:3] == ["finished", "finished", "running"]
    shown = simulate(*PRESENT, "--plot", "plot.svg").stdout
    assert "\nStill waiting" in shown and "\\n" not in shown


def test_from_the_present_the_ledger_counts_and_in_a_replay_it_starts_empty(report):
    world = World(*b.queue("q", {"cpu": 3}), b.of_user("ada", b.workload("done", "q")), **USAGE)
    world.wait(HOUR)
    world.finish("done")
    world.edit("ClusterQueue", "q", stopPolicy="Hold")
    flush(world)
    world.apply(b.of_user("ada", b.workload("waits", "q", maximumExecutionTimeSeconds=HOUR)))
    snapshot(world)
    for hours, from_present, in_replay in (("1500m", True, True), (2, False, False)):
        files = {"new": [b.cluster_queue("q", {"cpu": 3}), b.policy("q", budgets=[b.budget(hours, scope="User")])]}
        for source, waits in ((PRESENT, from_present), (PRESENT[:1], in_replay)):
            found = report("-f", "new.yaml", source=source, **files)
            assert (found["configurations"][0]["waits"]["longest"] > DAY) == waits


def test_only_a_snapshot_has_a_present(simulate):
    assert "needs a snapshot" in simulate("jobs.csv", "-f", "queues.yaml", "--from-present", status=1).stderr


def test_a_limit_on_a_resource_that_the_queue_lacks_is_reported(simulate):
    policy = [b.policy("q", limits={"perUser": {"resources": {"cpus": 1}}})]
    result = simulate("jobs.csv", "-f", "queues.yaml", "-f", "policy.yaml", policy=policy)
    assert "no quota for cpus (did you mean cpu?)" in " ".join(result.output.split())
