"""An object at a limit works. One beyond it says why it does not, and the others in its queue or tree go on."""

import pytest

from sluiceway.api import limits, nesting
from sluiceway.insight.reports import overview
from tests.core import builders, driver
from tests.extremes import generator
from tests.insight import scenes
from tests.metrics import reading

IGNORING = {"resources": {"quotaCheckStrategy": "IgnoreUndeclared"}}


def named(count, prefix="r"):
    return {f"example.com/{prefix}{number}": 1 for number in range(count)}


def with_pods(*pods):
    pod_sets = [builders.pod_set({"cpu": 1}, name=f"p{number}", pod=pod) for number, pod in enumerate(pods)]
    return nesting.decode(generator.encoded(builders.workload("w", "q", podSets=pod_sets)))


def asking(requests):
    return {"containers": [{"resources": {"requests": requests}}]}


@pytest.mark.parametrize(
    ("workload", "cause"),
    [
        (with_pods({"unknown": generator.nested(94)}), ""),
        (with_pods({"unknown": generator.nested(95)}), "nested more than 100 levels deep"),
        (with_pods({"unknown": generator.nested(1100)}), "nested more than 100 levels deep"),
        (with_pods(asking(named(256))), ""),
        (with_pods(asking(named(256)), asking({"cpu": 1})), "it names 257 resources, and the limit is 256"),
        (with_pods({"containers": [{}] * 2048}), ""),
        (with_pods(*[{"tolerations": [{}] * 1023}] * 2), "2050 containers, requests, limits, tolerations and rules"),
    ],
)
def test_the_size_of_a_workload(workload, cause):
    world = driver.World(*builders.queue("q", {"cpu": 9}, queueingStrategy="StrictFIFO"), workload, **IGNORING)
    world.apply(builders.workload("next", "q"))
    assert world.running() == ({"next"} if cause else {"w", "next"})
    assert cause in world.reason("w")


def test_a_time_in_the_year_zero_is_long_past():
    world = driver.World(*builders.queue("q", {"cpu": 1}), builders.workload("a", "q"), builders.workload("b", "q"))
    world.patch("Workload", "b", {"status": {"requeueState": {"requeueAt": "0000-01-01T00:00:00Z"}}})
    world.finish("a")
    assert world.running() == {"b"}


class TestCohortChain:
    @pytest.fixture
    def world(self):
        world = driver.World(builders.cohort("c1", {"cpu": 3}), **driver.FAIR)
        world.create(*(builders.cohort(f"c{level + 1}", parentName=f"c{level}") for level in range(1, 1200)))
        for name, level in (("last", limits.COHORT_LEVELS), ("beyond", limits.COHORT_LEVELS + 1), ("far", 1200)):
            world.create(*builders.queue(name, {"cpu": 0}, cohortName=f"c{level}"), builders.workload(name, name))
        world.settle()
        return world

    def test_only_what_lies_too_deep_stops(self, world):
        assert world.running() == {"last"}
        assert "more than 32 levels deep" in world.reason("far")
        reasons = [driver.condition(world.objects["Cohort", name], "Active")["reason"] for name in ("c32", "c33")]
        assert reasons == ["Ready", "CohortTooDeep"]
        scraped = reading.scrape(world)
        assert set(scraped["sluiceway_cluster_queue_inactive"]) == {(n, "CohortTooDeep") for n in ("beyond", "far")}
        assert {("last", "c32", "c1"), ("beyond", "", "")} < set(scraped["kueue_cluster_queue_info"])
        assert len(overview.of(scenes.seen(world))) == 1200 + 3 + 3

    def test_an_edit_on_either_side_moves_the_cut(self, world):
        world.edit("Cohort", "c3", parentName="c1")
        assert world.running() == {"last", "beyond"}
        world.edit("Cohort", "c1200", parentName="c1")
        assert world.running() == {"last", "beyond", "far"}


@pytest.mark.parametrize("queue", ["q", "absent"])
def test_resources_without_quota_get_few_series_and_leave_none_behind(queue):
    world = driver.World(*builders.queue("q", {"cpu": 0}, cohortName="c"))
    world.apply(*(builders.workload(f"w{n}", queue, named(200, f"w{n}-")) for n in range(25)))
    world.apply(builders.workload("huge", queue, named(5000)), builders.workload("plain", queue, 2))
    scraped = reading.scrape(world)["yunikorn_queue_resource"]
    assert len({name for _, _, name in scraped if name.startswith("example.com/")}) == limits.SERIES_WITHOUT_QUOTA
    assert scraped["root", "pending", "vcore"] == 2000
    for name in world.workloads():
        world.delete("Workload", name)
    world.settle()
    assert "example.com/" not in reading.text(world.manager)
    assert reading.scrape(world)["yunikorn_queue_resource"]["root", "pending", "vcore"] == 0
