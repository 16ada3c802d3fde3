"""A job that has reached its QueuePolicy's run-time limit ends as failed."""

import pytest

from sluiceway.api import names
from sluiceway.jobs.planners import suspendable
from tests.core import builders as b
from tests.core.driver import PATIENT, World, holds
from tests.insight import scenes
from tests.jobs.builders import JOB, Cluster, job, merged, only


def timed_out(body, *conditions, active=False):
    cluster = Cluster().create(suspendable.plan(Cluster(), JOB, body)).set("Evicted", *conditions)
    cluster.workload["spec"]["active"] = active
    return cluster


@pytest.mark.parametrize(
    ("managed_by", "types"), [(None, ["FailureTarget"]), (names.MULTIKUEUE_CONTROLLER, ["FailureTarget", "Failed"])]
)
def test_the_status_is_written_once(managed_by, types):
    body = merged(job(), {"spec": {"managedBy": managed_by}})
    cluster = timed_out(body, "OutOfTime")
    write = only(suspendable.plan(cluster, JOB, body), "patch", "Job")
    assert write.subresource == "status" and write.body["status"]["startTime"]
    assert [condition["type"] for condition in write.body["status"]["conditions"]] == types
    assert suspendable.plan(cluster, JOB, merged(body, write.body)).writes == []


@pytest.mark.parametrize(
    ("conditions", "active"), [((), False), (("OutOfTime",), True), (("OutOfTime", "QuotaReserved"), False)]
)
def test_not_at_its_own_limit_nor_once_reactivated_nor_while_it_holds_quota(conditions, active):
    assert suspendable.plan(timed_out(job(), *conditions, active=active), JOB, job()).writes == []


@pytest.mark.parametrize(
    ("declared", "policys", "advice"),
    [
        (None, True, "a longer limit in the label kueue.x-k8s.io/max-exec-time-seconds (at most 300)"),
        (50, False, "a longer limit"),
        (999, True, "in parts that each end within 5m"),
    ],
)
def test_only_the_policys_limit_marks_the_workload_and_only_for_that_run(declared, policys, advice):
    policy = b.policy("q", runTime={"defaultSeconds": 100, "maxSeconds": 300})
    workload = b.owned(b.workload("w", "q", maximumExecutionTimeSeconds=declared))
    world = World(*b.queue("q", {"cpu": 1}), policy, workload, **PATIENT)
    world.wait(300)
    assert not world.running() and bool(holds(world.workload("w"), "OutOfTime")) == policys
    assert advice in scenes.explain(world, "w").remedies[0].text
    world.edit("Workload", "w", active=True)
    assert world.running() == {"w"} and not holds(world.workload("w"), "OutOfTime")


@pytest.mark.parametrize(("before", "after", "ends_at"), [(None, 10, None), (500, 10, 500), (500, 900, 900)])
def test_an_edit_of_the_policy_never_shortens_a_run_that_has_begun(before, after, ends_at):
    world = World(*b.queue("q", {"cpu": 2}), b.policy("q", runTime={"maxSeconds": before}), **PATIENT)
    world.apply(b.workload("old", "q"))
    world.wait(99)
    world.edit("QueuePolicy", "q", runTime={"maxSeconds": after})
    world.restart()
    world.apply(b.workload("new", "q"))
    world.wait((ends_at or 9999) - 101)
    assert world.running() == ({"old"} if after == 10 else {"old", "new"})
    world.wait(1)
    assert ("old" in world.running()) == (ends_at is None)
