"""Situations from the bug fixes of Kueue v0.20 that no other test has."""

import pytest

from sluiceway.api import models
from sluiceway.checks import activity
from tests.core import builders, driver, racked
from tests.core.builders import queue, workload
from tests.core.racked import PREEMPTS


def test_an_active_check_follows_its_generation():
    metadata = {"name": "c", "generation": 1}
    body = {"metadata": metadata, "spec": {"controllerName": "a/b"}}
    check = models.read("AdmissionCheck", body)
    status = models.AdmissionCheckStatus(conditions=activity.conditions_of(check, None, driver.START))
    edited = models.AdmissionCheck(metadata=models.ObjectMeta(name="c", generation=2), spec=check.spec, status=status)
    (active,) = activity.conditions_of(edited, None, driver.START + 60)
    assert (active.observed_generation, active.last_transition_time) == (2, status.conditions[0].last_transition_time)


def test_victims_are_chosen_for_the_quota_of_pods_too():
    world = driver.World(*queue("q", {"cpu": 9, "pods": 2}, **PREEMPTS), workload("a", "q"), workload("b", "q"))
    world.apply(workload("high", "q", count=2, priority=1))
    assert world.running() == {"high"}


def test_a_group_whose_members_are_not_neighbours_preempts_what_it_needs():
    together = {"required": "rack", "podSetGroupName": "g"}
    pod_sets = [
        racked.pod_set(1, 8, "leader", **together),
        racked.pod_set(1, 1, "other"),
        racked.pod_set(2, 4, "workers", **together),
    ]
    world = racked.cluster(*racked.nodes("a1 a2"), racked.node("b1", 1), racked.job("low", 2, 8), **PREEMPTS)
    world.apply(builders.workload("w", "q", priority=1, podSets=pod_sets))
    assert world.running() == {"w"} and sorted(racked.where(world, "w")) == ["a1", "a2", "b1"]


def test_the_leader_takes_the_node_where_it_costs_no_worker():
    together = {"required": "rack", "podSetGroupName": "g"}
    pod_sets = [racked.pod_set(1, 1, "leader", **together), racked.pod_set(4, 2, "workers", **together)]
    hosts = (racked.node(name, gpus) for name, gpus in (("a1", 2), ("a2", 4), ("a3", 3)))
    world = racked.cluster(*hosts, builders.workload("w", "q", podSets=pod_sets))
    assert racked.where(world, "w") == {"a1": 1, "a2": 2, "a3": 2}


def test_a_node_may_have_the_name_of_its_block():
    world = racked.cluster(racked.node("one"), racked.job("w", 1, 8, required="block"))
    assert racked.where(world, "w") == {"one": 1}


@pytest.mark.parametrize("size", [2**63 - 1, 2**62])
def test_requests_beyond_64_bits_are_neither_lost_nor_left_behind(size):
    world = driver.World(*queue("q", {"gpu": 2**63 - 1}), workload("many", "q", {"gpu": size}, count=4))
    world.apply(workload("huge", "q", {"gpu": size}), workload("next", "q", {"gpu": 2**63 - 1}))
    assert world.running() == {"huge"}
    world.finish("huge")
    assert world.running() == {"next"}
