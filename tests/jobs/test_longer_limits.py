"""A longer run-time limit counts only once the webhook has judged it."""

import asyncio
import types

import kopf
import pytest

from sluiceway.api import names
from sluiceway.controller.jobs import control_webhook
from sluiceway.jobs import objects
from sluiceway.jobs.planners import pod_group
from sluiceway.jobs.webhooks import webhook_rules
from tests.jobs import builders
from tests.jobs.builders import EVERYTHING, merged

GROUP = {"pod-group-name": "g", "pod-group-total-count": "2", "role-hash": "r"}


class Cluster(builders.Cluster):
    """Its policy allows up to 500 s."""

    def would_shorten(self, workload, seconds):
        return False

    def against_limit(self, workload, seconds, controls):
        return "too long" if seconds > 500 else ""


def limited(body, seconds):
    return merged(body, {"metadata": {"labels": {names.MAX_EXEC_TIME: str(seconds)}}})


def member(name, seconds, **state):
    return limited(builders.pod(name, annotations=GROUP, **state), seconds)


def running_group():
    return Cluster().create(pod_group.plan(Cluster(), [member("a", 60), member("b", 60)])).admit()


def reviewed(cluster, new, old=None, **facts):
    async def is_administrator(user, namespace):
        return False

    review = webhook_rules.Review(objects.copy(new), old, **facts)
    if new["kind"] == "Pod":
        webhook_rules.pod(EVERYTHING, review)
    family = types.SimpleNamespace(is_administrator=is_administrator)
    asyncio.run(control_webhook.check(cluster, family, None, review, {}))
    return review


def limit_after(cluster, *members):
    """A new member becomes an owner first."""
    for _ in range(2):
        for write in pod_group.plan(cluster, members).writes:
            if write.resource.kind == "Workload":
                cluster.workload = merged(cluster.workload, write.body)
    return cluster.workload["spec"]["maximumExecutionTimeSeconds"]


def test_a_replacement_brings_its_group_no_longer_limit_and_is_told_so():
    cluster = running_group()
    assert limit_after(cluster, member("c", 400, gated=False), member("d", 400, gated=False)) == 60
    assert "runs with a limit of 60 s" in reviewed(cluster, member("e", 400)).warnings[0]
    assert limit_after(cluster.set(), member("c", 400), member("d", 400)) == 400


@pytest.mark.parametrize(("name", "came_with"), [("b", 60), ("replacement", 9999)])
def test_an_edit_of_any_pod_extends_the_group_if_the_policy_lets_it(name, came_with):
    cluster = running_group()
    old = member(name, came_with, gated=False)
    for refused in (30, 501):
        with pytest.raises((kopf.AdmissionError, objects.Unreadable), match=r"only be raised|too long"):
            reviewed(cluster, limited(old, refused), old)
    assert limit_after(cluster, member("a", 60, gated=False), reviewed(cluster, limited(old, 400), old).new) == 400


def test_a_pod_cannot_copy_what_was_allowed_to_another_or_keep_it_for_the_next_run():
    cluster = running_group()
    old = member("b", 60, gated=False)
    allowed = reviewed(cluster, limited(old, 400), old).new
    copied = {"metadata": {"annotations": objects.annotations(allowed)}}
    created = reviewed(cluster, merged(member("c", 9999), copied)).new
    edited = reviewed(cluster, merged(member("d", 9999), copied), member("d", 9999)).new
    assert limit_after(cluster, created, edited) == 60
    cluster.workload["status"]["conditions"][0]["lastTransitionTime"] = "2030-01-01T00:00:00Z"
    assert limit_after(cluster, member("a", 60, gated=False), allowed) == 60


@pytest.mark.parametrize("key", [names.ALLOWED_RUN, names.ADMIN_HOLD])
def test_a_child_gets_nothing_of_an_administrators_from_its_parents_template(key):
    """It would count once the child is orphaned."""
    child = merged(builders.job(), {"metadata": {"annotations": {key: "999999"}}})
    for old in (None, builders.job()):
        review = reviewed(Cluster(), child, old, queued_ancestor=True, by_owners_controller=True)
        assert key not in objects.annotations(review.new)
