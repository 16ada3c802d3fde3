import pytest

from sluiceway.insight.reports import overview
from sluiceway.insight.text import words
from tests.core import driver
from tests.core.builders import cohort, policy, queue, workload
from tests.insight import scenes


@pytest.fixture
def world():
    return driver.World(
        cohort("top", {"cpu": 2}),
        cohort("left", parentName="top"),
        *queue("a", {"cpu": 4}, cohortName="left"),
        *queue("b", {"cpu": (4, None, 1)}, cohortName="top"),
        *queue("lone", {"cpu": 1}, stopPolicy="Hold"),
        policy("b", runTime={"maxSeconds": 3600}, limits={"queue": {"runningWorkloads": 2}}),
        workload("borrows", "a", 6),
        workload("waits", "a", 2),
    )


def numbers(view, namespace="elsewhere"):
    return [
        (
            each.depth,
            each.name,
            each.running,
            each.waiting,
            *(x and x.value for use in each.resources for x in (use.quota, use.used, use.borrowed, use.free)),
        )
        for each in overview.of(view, namespace)
    ]


def test_the_tree_sums_quota_and_use(world):
    assert numbers(scenes.seen(world)) == [
        (0, "lone", 0, 0, 1, 0, 0, 1),
        (0, "top", 1, 1, 10, 6, 0, 1),
        (1, "b", 0, 0, 4, 0, 0, 4),
        (1, "left", 1, 1, 4, 6, 2, 1),
        (2, "a", 1, 1, 4, 6, 2, 1),
    ]
    by_name = {each.name: each for each in overview.of(scenes.seen(world), "elsewhere")}
    assert "stopped" in by_name["lone"].problem
    assert by_name["b"].policy == ["longest run time 1h", "at most 2 running workloads in all"]


def test_what_is_only_about_to_start_is_not_counted_as_use(world):
    world.create(workload("new", "b", 1))
    view = scenes.seen(world)
    assert view.decided.named("team", "new").assumed
    assert (1, "b", 0, 1, 4, 0, 0, 4) in numbers(view)


def test_without_the_workloads_the_numbers_come_from_the_queues_status(world):
    assert numbers(scenes.seen(world, {"Workload": "workloads"}), None) == numbers(scenes.seen(world), None)


def test_local_queues_stand_in_for_hidden_cluster_queues(world):
    assert numbers(scenes.seen(world, scenes.HIDDEN_FROM_USERS), "team")[0] == (0, "a", 1, 1, None, 6, None, None)


def test_a_cycle_of_cohorts_is_shown_as_a_problem():
    world = driver.World(
        cohort("x", parentName="y"), cohort("y", parentName="x"), *queue("q", {"cpu": 1}, cohortName="x")
    )
    listed = overview.of(scenes.seen(world), "elsewhere")
    assert [each.name for each in listed] == ["q", "x", "y"] and all("cycle" in each.problem for each in listed)


@pytest.mark.parametrize(
    ("resource", "size", "value", "text"),
    [
        ("cpu", 1500, 1.5, "1.5"),
        ("cpu", 1, 0.001, "0.001"),
        ("cpu", 2_000_000, 2000, "2000"),
        ("nvidia.com/gpu", 1000, 1000, "1000"),
        ("memory", 0, 0, "0"),
        ("memory", 1536 * 2**20, 1536 * 2**20, "1.5Gi"),
        ("memory", 10**10, 10**10, "10G"),
        ("memory", 2**32 + 1, 2**32 + 1, "~4Gi"),
    ],
)
def test_amounts(resource, size, value, text):
    amount = words.amount(resource, size)
    assert (amount.value, amount.text) == (value, text)


@pytest.mark.parametrize(
    ("seconds", "text"), [(-1, "0s"), (59, "59s"), (200, "3m20s"), (7201, "2h"), (100_800, "1d4h")]
)
def test_durations(seconds, text):
    assert words.duration(seconds) == text
