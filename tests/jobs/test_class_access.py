"""Who may name which priority class."""

import pytest

from sluiceway.api import names
from sluiceway.jobs import class_access
from sluiceway.jobs.class_access import FOR_PODS, FOR_WORKLOADS, Class, Submitter
from sluiceway.jobs.planners import suspendable
from tests.core import builders as b
from tests.core.driver import World
from tests.insight import scenes
from tests.jobs.builders import JOB, Cluster, job, only, template

SYSTEM = Class(FOR_PODS, "system-node-critical")
HIGH = Class(FOR_WORKLOADS, "high")
ADA = Submitter(["ada"], ["research"])


@pytest.mark.parametrize(
    ("lists", "named", "allowed"),
    [
        ({}, HIGH, True),
        ({}, Class(FOR_WORKLOADS, "system-of-ours"), True),
        ({}, SYSTEM, False),
        ({"namespaces": "other, team-*"}, SYSTEM, True),
        ({"namespaces": ""}, HIGH, False),
        ({"namespaces": "team", "users": "bob", "groups": "ada"}, HIGH, False),
        ({"namespaces": "other", "users": "ada"}, HIGH, True),
        ({"groups": "staff,research"}, HIGH, True),
    ],
)
def test_the_rules(lists, named, allowed):
    annotations = {f"sluiceway.dev/allowed-{key}": text for key, text in lists.items()}
    assert bool(class_access.refusal(named, annotations, "team-a", ADA)) != allowed


def test_a_class_is_found_in_any_template_and_not_in_text():
    nested = {"replicatedJobs": [{"template": {"spec": {"template": template(priorityClassName=SYSTEM.name)}}}]}
    body = job({"priority-class": "high"}, note='{"priorityClassName":"other"}', **nested)
    assert class_access.named_in(body) == {SYSTEM, HIGH}


def test_a_job_that_got_past_the_webhook_gets_no_workload():
    plan = suspendable.plan(Cluster(), JOB, job(template=template(priorityClassName=SYSTEM.name)))
    assert plan.writes == [] and "cluster's own components" in plan.warning.message


def test_the_default_class_is_never_closed_and_a_workload_keeps_the_class_that_it_has():
    urgent = job(template=template(priorityClassName="urgent"))
    cluster = Cluster(default_class="usual").create(suspendable.plan(Cluster(), JOB, urgent))
    cluster.annotated_classes = {name: {names.ALLOWED_NAMESPACES: ""} for name in ("usual", "urgent")}
    assert suspendable.plan(cluster, JOB, urgent).warning is None
    cluster.workload = None
    plan = suspendable.plan(cluster, JOB, job(template=template(priorityClassName="usual")))
    assert only(plan, "create", "Workload").body["spec"]["priority"] == 5


def test_a_misspelt_key_closes_the_class_and_is_named():
    why = class_access.refusal(HIGH, {"sluiceway.dev/allowed-namespace": "team-a"}, "team-a", ADA)
    assert why.endswith(f"allowed-namespace means nothing (did you mean {names.ALLOWED_NAMESPACES}?)")


@pytest.mark.parametrize(("namespaces", "offered"), [("team", ["kept"]), ("other", [])])
def test_explain_offers_only_a_class_that_the_asker_may_use(namespaces, offered):
    kept = scenes.priority_class("kept", 1)
    kept["metadata"]["annotations"] = {names.ALLOWED_NAMESPACES: namespaces, names.ALLOWED_USERS: "bob"}
    queue = b.queue("q", {"cpu": 1}, preemption={"withinClusterQueue": "LowerPriority"})
    world = World(*queue, kept, b.workload("a", "q"), b.workload("b", "q"))
    remedies = scenes.explain(world, "b").remedies
    assert [remedy.value for remedy in remedies if remedy.action == "UsePriorityClass"] == offered
