"""What `explain` and `queues` say of Pods that are not ready, past preemptions, borrowing, and deleted queues."""

import collections

import pytest

from sluiceway.api import times
from sluiceway.cli import output
from sluiceway.cli.render import explanation_text, queue_text
from sluiceway.core import view
from sluiceway.insight.explain import readiness
from sluiceway.insight.reports import overview
from sluiceway.insight.shapes import State
from tests.core import driver, histories
from tests.core.builders import flavor, owned, policy, queue, workload
from tests.insight import scenes

GPU = "nvidia.com/gpu"
UNSCHEDULABLE = {"type": "PodScheduled", "status": "False", "message": "0/3 nodes are available: 3 Insufficient cpu."}


def pod(name, of="train", node=None, **status):
    metadata = {"name": name, "annotations": {"kueue.x-k8s.io/workload": of}}
    return {"metadata": metadata, "spec": {"nodeName": node}, "status": {"phase": "Pending"} | status}


def report_ready(world, ready):
    world.manager.report(world.workload("train")["metadata"]["uid"], view.JobReport(stopped=False, ready=ready))
    world.settle()


@pytest.mark.parametrize("recovering", [False, True])
def test_it_is_evicted_when_the_explanation_says(recovering):
    waiting = {"timeout": "10m", "recoveryTimeout": "2m"}
    world = driver.World(*queue("q", {"cpu": 4}), owned(workload("train", "q")), waitForPodsReady=waiting)
    if recovering:
        report_ready(world, True)
        assert scenes.explain(world, "train").workload.state is State.RUNNING
        world.wait(30)
        report_ready(world, False)
    row = scenes.explain(world, "train").workload
    assert (row.state, times.seconds(row.ready_by) - world.now) == (State.PODS_NOT_READY, 120 if recovering else 600)
    world.wait(times.seconds(row.ready_by) - world.now - 1)
    assert not world.evictions
    world.wait(1)
    assert world.evictions == {"train": 1}


def test_the_pods_say_why_also_where_the_operator_does_not_wait_for_them(capsys):
    gates = {"DisableWaitForPodsReady": True}
    world = driver.World(*queue("q", {"cpu": 4}), owned(workload("train", "q")), featureGates=gates)
    explained = scenes.explain(world, "train")
    ready = pod("ready", node="n", phase="Running", conditions=[{"type": "Ready", "status": "True"}])
    assert readiness.with_pods(explained, [ready, pod("other", of="another")]) == explained

    pulling = [{"name": "main", "state": {"waiting": {"reason": "ImagePullBackOff"}}}]
    pods = [ready, pod("c", node="n", containerStatuses=pulling), *(pod(n, conditions=[UNSCHEDULABLE]) for n in "ab")]
    explained = readiness.with_pods(explained, pods)
    assert (explained.workload.state, explained.workload.ready_by) == (State.PODS_NOT_READY, None)
    assert explained.pods == [
        "a and b: unschedulable: 0/3 nodes are available: 3 Insufficient cpu.",
        "c: container main is waiting: ImagePullBackOff.",
    ]
    output.show(explanation_text.page(explained, world.now, proposed=False))
    said = capsys.readouterr().out
    assert said.startswith("job/train is admitted, but its Pods are not ready.") and "Insufficient cpu" in said


def test_the_pods_of_a_job_that_has_grown_are_found_by_the_name_of_its_first_slice():
    world = driver.World(*queue("q", {"cpu": 4}), owned(workload("job-a-2nd", "q")))
    pods = [
        pod(name, of=first, conditions=[UNSCHEDULABLE]) for name, first in (("own", "job-a-1st"), ("no", "job-b-1st"))
    ]
    for one in pods:
        marks = one["metadata"]["annotations"]
        marks["kueue.x-k8s.io/workload-slice-name"] = marks["kueue.x-k8s.io/workload"]
    (found,) = readiness.with_pods(scenes.explain(world, "job-a-2nd"), pods).pods
    assert found.startswith("own: unschedulable")


def test_preemptions_are_told_after_it_runs_again_and_cost_no_write():
    world = driver.World(*queue("q", {"cpu": 1}, preemption={"withinClusterQueue": "LowerPriority"}))
    world.apply(workload("victim", "q"))
    moments, written, land = [], [], world.land
    world.land = lambda write: written.append(write.changes.get("status", {})) or land(write)
    for number in range(7):
        world.apply(owned(workload(f"urgent{number}", "q", priority=5)))
        moments.append(world.now)
        world.wait(60)
        world.finish(f"urgent{number}")
    assert [("schedulingStats" in each, "conditions" in each) for each in written if "preemptions" in each] == [
        (True, True)
    ] * 7
    world.delete("Workload", "urgent5")
    world.settle()
    explained, why = scenes.explain(world, "victim"), "of priority 5: it went first in the same ClusterQueue."
    assert (explained.workload.state, explained.workload.preempted, len(explained.history)) == (State.RUNNING, 7, 6)
    assert explained.history[:3] == [
        "It has been preempted 7 times.",
        f"1m ago, at {times.stamp(moments[6])}, by job/urgent6 in team, {why}",
        f"2m1s ago, at {times.stamp(moments[5])}, by workload/urgent5 in this namespace, {why}",
    ]


@pytest.mark.parametrize("apart", [False, True], ids=["one resource group", "two"])
def test_a_borrowed_cpu_keeps_it_from_reclaiming_a_gpu(apart):
    def team(name, cpu, gpu):
        cluster_queue, local = queue(
            name, {"cpu": cpu, GPU: gpu}, cohortName="all", preemption={"reclaimWithinCohort": "Any"}
        )
        if apart:
            parts = queue(name, {"cpu": cpu}), queue(name, {"fast": {GPU: gpu}})
            cluster_queue["spec"]["resourceGroups"] = [each[0]["spec"]["resourceGroups"][0] for each in parts]
        return cluster_queue, local

    world = driver.World(
        flavor("fast"),
        *team("own", 1, 1),
        *team("other", 10, 0),
        workload("borrower", "other", {"cpu": 1, GPU: 1}),
        workload("train", "own", {"cpu": 2, GPU: 1}),
    )
    explained = scenes.explain(world, "train")
    assert explained.workload.reason.endswith(
        f"ClusterQueue own has lent out the {GPU} that it needs. "
        "It cannot take that back, because it would also borrow 1 cpu in flavor default"
    )
    assert "Ask for 1 cpu less in all" in scenes.advice(explained)
    assert explained.preemption.summary.endswith("but not while it would borrow.")
    world.edit("ClusterQueue", "own", **team("own", 2, 1)[0]["spec"])
    assert world.running() == {"train"}


@pytest.mark.parametrize("seed", range(4))
def test_an_estimate_is_the_same_without_the_other_trees(seed):
    history = histories.History(seed, sharing=seed % 2)
    history.world.create(*(policy(name, runTime={"defaultSeconds": 500}) for name in histories.QUEUES))
    collections.deque(history.steps(150))
    everything = scenes.seen(history.world, estimates=True)
    for uid in everything.world.workloads:
        one = scenes.seen(history.world, estimates=True)
        one.wants_estimates = {uid}
        assert one.estimate(uid) == everything.estimate(uid)


@pytest.fixture
def teams():
    quotas = {"cpu": {"default": {"cpu": 4, GPU: 0}, "fast": {"cpu": 0, GPU: 0}}}
    quotas["gpu"] = {"fast": {"cpu": 4, GPU: 2}}
    made = (each for name, quota in quotas.items() for each in queue(name, quota, cohortName="all"))
    return driver.World(flavor("fast"), *made, workload("borrows", "cpu", {GPU: 1}), **driver.FAIR)


def test_queues_leaves_out_empty_lines_and_gives_the_share(teams, capsys):
    items = overview.of(scenes.seen(teams), "elsewhere")
    stored = teams.status("ClusterQueue", "cpu")["fairSharing"]["weightedShare"]
    assert [(each.name, each.share) for each in items] == [("all", None), ("cpu", stored), ("gpu", 0)] and stored == 500
    output.show(queue_text.tree(items))
    said = capsys.readouterr().out
    assert "0/0" not in said and "1/0" in said and "SHARE" in said and " 500 " in said


@pytest.mark.parametrize(
    ("resource", "flavor_name", "expected"),
    [
        (None, "default", [("all", 2), ("cpu", 2), ("cpu", 0)]),
        ("gpu", "fast", [("all", 1), ("cpu", 1), ("cpu", 1), ("gpu", 1), ("gpu", 0)]),
        ("memory", None, []),
    ],
)
def test_queues_by_resource_or_flavor(teams, resource, flavor_name, expected):
    report = overview.narrowed(overview.report(scenes.seen(teams), None), resource, flavor_name)
    assert [(each.name, len(each.resources)) for each in report.items] == expected


def test_a_deleted_queue_is_listed_only_while_something_live_names_it():
    world = driver.World(*queue("q", {"cpu": 1}), workload("done", "q"))
    world.finish("done")
    world.delete("ClusterQueue", "q")
    world.settle()
    assert [each.problem for each in overview.of(scenes.seen(world))] == ["ClusterQueue q does not exist", None]
    world.delete("LocalQueue", "q")
    world.settle()
    assert overview.of(scenes.seen(world)) == []
