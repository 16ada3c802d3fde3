"""What an explanation says, case by case."""

import pytest

from sluiceway.api import times
from sluiceway.insight import situation
from sluiceway.insight.explain import explanation
from sluiceway.insight.reports import rows
from sluiceway.insight.shapes import Action, State
from tests.core import driver
from tests.core.builders import NAMESPACE, cluster_queue, flavor, local_queue, pod_set, policy, queue, workload
from tests.insight import scenes

PREEMPTS = {"preemption": {"withinClusterQueue": "LowerPriority"}}


def timed(name, cpu, seconds, **spec):
    return workload(name, "q", cpu, maximumExecutionTimeSeconds=seconds, **spec)


def values(explained, action):
    return [remedy.value for remedy in explained.remedies if remedy.action is action]


def table(explained):
    return [
        (option.flavor, need.needed.value, need.free.value, need.short.value, need.most.value)
        for option in explained.flavors
        for need in option.resources
    ]


def test_a_shortage_names_what_is_needed_what_is_free_and_who_holds_the_rest():
    world = driver.World(
        *queue("q", {"cpu": 4}, cohortName="all"),
        *queue("other", {"cpu": 4}, cohortName="all"),
        timed("mine", 1, 500),
        workload("borrower", "other", 5, maximumExecutionTimeSeconds=100),
        workload("first", "q", 7),
        workload("it", "q", 1, count=3),
    )
    explained = scenes.explain(world, "it", estimates=True)
    row = explained.workload
    assert (row.state, row.cause, row.position) == (State.WAITING, "InsufficientQuota", 2)
    assert table(explained) == [("default", 3, 2, 1, 8)]
    held = explained.flavors[0].resources[0].held_by
    assert [(each.cluster_queue, each.amount.text) for each in held] == [("other", "5"), ("q", "1")]
    assert (scenes.names(explained.holders), scenes.names(explained.ahead)) == (["borrower", "mine"], ["first"])
    assert explained.preemption.summary == "ClusterQueue q lets its workloads preempt nobody."
    assert values(explained, Action.SET_POD_COUNT) == [2]
    assert "another 1 cpu in flavor default" in scenes.advice(explained)
    assert row.estimated_start.time is None  # `first` starts before it, and has no limit
    first = scenes.explain(world, "first", estimates=True).workload
    assert first.estimated_start.time == explained.holders.first[0].ends_by == times.stamp(world.now - 2 + 100)


def test_never_fitting_is_told_apart_from_waiting():
    world = driver.World(*queue("q", {"cpu": 4}), *queue("big", {"cpu": 9}), workload("it", "q", 5))
    explained = scenes.explain(world, "it")
    assert (explained.workload.state, explained.workload.cause) == (State.BLOCKED, "NeverFits")
    assert explained.workload.estimated_start is None and explained.preemption is None
    assert values(explained, Action.USE_QUEUE) == ["big"]
    assert "at most 4 cpu" in scenes.advice(explained)


def test_a_strict_line_behind_one_that_never_fits_is_blocked_too():
    world = driver.World(
        *queue("q", {"cpu": 4}, queueingStrategy="StrictFIFO"), workload("huge", "q", 5), workload("it", "q", 1)
    )
    explained = scenes.explain(world, "it")
    assert (explained.workload.state, explained.workload.cause) == (State.BLOCKED, "BehindBlockedHead")
    assert "The owner of workload/huge in team must change or delete it" in scenes.advice(explained)
    assert scenes.names(explained.ahead) == ["huge"]


def test_a_flavor_that_the_pods_cannot_use_says_why():
    taint = {"key": "spot", "effect": "NoSchedule"}
    world = driver.World(
        flavor("spot", nodeTaints=[taint]),
        *queue("q", {"spot": {"cpu": 9}, "default": {"cpu": 2}}),
        workload("busy", "q", 2),
        workload("it", "q", 2),
    )
    spot, default = scenes.explain(world, "it").flavors
    assert (spot.fits, spot.objection) == (False, "has the taint spot, which the pods do not tolerate")
    assert (default.fits, default.objection) == (False, None)


def test_pod_sets_that_fit_only_one_at_a_time_show_a_shortage():
    pod_sets = [pod_set({"cpu": 2}, name="driver"), pod_set({"cpu": 1}, 4, name="workers")]
    world = driver.World(*queue("q", {"cpu": 8}), workload("busy", "q", 3), workload("it", "q", podSets=pod_sets))
    assert table(scenes.explain(world, "it")) == [("default", 2, 5, 0, 8), ("default", 4, 3, 1, 8)]


@pytest.mark.parametrize(
    ("named", "advice"),
    [
        ("trainig", "Did you mean training?"),
        ("gpus", "gpus is a ClusterQueue. Did you mean its LocalQueue training?"),
        ("zzz", "Name one of the LocalQueues in team: dangling and training."),
        ("dangling", "An admin can create ClusterQueue gpu, or point LocalQueue dangling to gpus."),
    ],
)
def test_a_mistyped_queue_gets_a_suggestion(named, advice):
    queues = cluster_queue("gpus", {"cpu": 1}), local_queue("training", "gpus"), local_queue("dangling", "gpu")
    explained = scenes.explain(driver.World(*queues, workload("it", named)), "it")
    assert (explained.workload.state, explained.workload.cause) == (State.BLOCKED, "NoQueue")
    assert advice in scenes.advice(explained)


def test_a_mistyped_resource_gets_a_suggestion():
    world = driver.World(*queue("q", {"cpu": 1, "nvidia.com/gpu": 1}), workload("it", "q", {"nvidia.com/gpus": 1}))
    assert "Did you mean nvidia.com/gpu?" in scenes.advice(scenes.explain(world, "it"))


def test_it_names_the_victims_of_a_preemption_under_way():
    world = driver.World(*queue("q", {"cpu": 4}, **PREEMPTS), workload("old", "q", 2), workload("new", "q", 2))
    world.stubborn.add("new")
    world.apply(workload("it", "q", 2, priority=1))
    explained = scenes.explain(world, "it")
    assert (explained.workload.cause, scenes.names(explained.preemption.victims)) == ("Preempting", ["new"])
    assert explained.notes == []
    assert scenes.explain(world, "new").workload.state is State.STOPPING


def test_it_names_the_lowest_priority_class_that_would_do():
    classes = [scenes.priority_class(name, value) for name, value in (("low", 1), ("enough", 6), ("top", 9))]
    world = driver.World(
        *classes, *queue("q", {"cpu": 4}, **PREEMPTS), workload("busy", "q", 4, priority=5), workload("it", "q", 2)
    )
    assert values(scenes.explain(world, "it"), Action.USE_PRIORITY_CLASS) == ["enough"]


def test_a_minimum_run_time_shows_on_both_sides():
    world = driver.World(
        *queue("q", {"cpu": 4}, **PREEMPTS),
        policy("q", runTime={"minSeconds": 61}),
        workload("busy", "q", 4),
        workload("it", "q", 2, priority=1),
    )
    explained = scenes.explain(world, "it")
    assert scenes.names(explained.preemption.protected) == ["busy"]
    assert "In 1m a minimum run time ends" in scenes.advice(explained)
    assert scenes.explain(world, "busy").policy == ["It cannot be preempted for another 1m."]


def test_a_reservation_shows_on_both_sides_with_the_run_time_that_would_pass():
    world = driver.World(
        *queue("q", {"cpu": 4}),
        policy("q", backfill={"reserveAfterSeconds": 0}, runTime={"defaultSeconds": 7200}),
        timed("busy", 2, 602),
        workload("big", "q", 4),
        workload("it", "q", 1),
    )
    assert "Freed quota is reserved for it, so that it starts within 10m." in scenes.explain(world, "big").policy
    explained = scenes.explain(world, "it")
    need = explained.flavors[0].resources[0]
    assert (explained.workload.cause, need.free.value, need.reserved.value) == ("HeldForAnother", 2, 2)
    assert explained.policy[0] == "QueuePolicy q stops it after it has run for 2h."
    assert explained.policy[1].startswith("Quota is reserved for workload/big in team, which starts within 10m.")
    assert values(explained, Action.SET_RUN_TIME) == [600]
    world.edit("Workload", "it", maximumExecutionTimeSeconds=600)
    assert "it" in world.running()


def test_a_limit_shows_with_its_use():
    limits = {"perLocalQueue": {"runningWorkloads": 1, "resources": {"cpu": 3}}}
    world = driver.World(
        *queue("q", {"cpu": 9}), policy("q", limits=limits), workload("a", "q", 2), workload("it", "q")
    )
    explained = scenes.explain(world, "it")
    assert explained.workload.cause == "LimitReached"
    assert explained.policy == ["Under its limit, LocalQueue q has 1 of 1 running workloads and 2 of 3 cpu."]


def test_someone_who_reads_only_their_namespace_gets_the_operators_reason_and_is_told_what_is_hidden():
    world = driver.World(*queue("q", {"cpu": 4}), workload("a", "q", 4), workload("it", "q", 1), workload("typo", "qq"))
    explained = scenes.explain(world, "it", scenes.HIDDEN_FROM_USERS, estimates=True)
    assert (explained.source, explained.workload.reason) == ("Operator", world.reason("it"))
    assert (explained.workload.position, explained.workload.estimated_start.time, explained.flavors) == (None, None, [])
    assert "Did you mean q?" in scenes.advice(scenes.explain(world, "typo", scenes.HIDDEN_FROM_USERS))
    report = scenes.seen(world, scenes.HIDDEN_FROM_USERS).report("List", [])
    assert "clusterqueues" in report.hidden and "workloads outside namespace team" in report.notes[0]


def test_unknown_settings_are_mentioned_only_when_the_operator_disagrees():
    def notes(**settings):
        world = driver.World(
            *queue("q", {"cpu": 4}), workload("a", "q"), workload("it", "q"), workload("big", "q", 5), **settings
        )
        view = situation.Situation(world.objects.values(), None, world.now)
        return explanation.config_notes(view) + explanation.of(view, view.world.named(NAMESPACE, "it")).notes

    assert notes() == []
    blocking = notes(waitForPodsReady={"timeout": "5m", "blockAdmission": True})
    assert "--config" in blocking[0] and "pods of every admitted workload" in blocking[1]


def test_workloads_are_listed_as_they_will_be_tried():
    world = driver.World(
        *queue("q", {"cpu": 1}),
        *(workload(name, "q", priority=int(name == "urgent")) for name in ("done", "runs", "early", "late", "urgent")),
        workload("off", "q", active=False),
    )
    world.patch("Workload", "urgent", {"spec": {"podSets": [pod_set({"cpu": 2})]}})
    world.finish("done")
    view = scenes.seen(world)
    listed = [rows.of(view, entry) for entry in rows.in_order(view, finished=True)]
    assert [(row.name, row.position, row.state) for row in listed] == [
        ("urgent", 1, "Blocked"),
        ("early", 2, "Waiting"),
        ("late", 3, "Waiting"),
        ("off", None, "Blocked"),
        ("runs", None, "Running"),
        ("done", None, "Finished"),
    ]
    assert len(rows.in_order(view)) == 5 and rows.in_order(view, "elsewhere") == rows.in_order(view, queue="no") == []


def test_a_blocked_strict_head_that_may_not_borrow_keeps_only_its_own_quota_from_another_queue():
    world = driver.World(
        *queue("strict", {"cpu": (4, 0)}, cohortName="c", queueingStrategy="StrictFIFO"),
        *queue("a", {"cpu": (1, 0)}, cohortName="c"),
        *queue("b", {"cpu": 1}, cohortName="c"),
        *queue("idle", {"cpu": 1}, cohortName="c"),
    )
    world.apply(workload("runs", "strict", 3), workload("head", "strict", 4), workload("full", "a"))
    world.apply(workload("waits", "a", 1, priority=-1))
    world.edit("Workload", "waits", podSets=workload("waits", "a", 2)["spec"]["podSets"])
    assert "In LocalQueue b it would start now." in scenes.advice(scenes.explain(world, "waits"))
    world.edit("Workload", "waits", queueName="b")
    assert "waits" in world.running()
