"""Elastic jobs and devices, in `explain`, the start estimate and snapshots."""

import json

import pytest

from sluiceway.api import names
from sluiceway.insight.explain import lookup
from sluiceway.simulation import estimate, snapshots
from tests.core import builders, driver, racked, test_devices
from tests.core.test_placed_slices import grown
from tests.core.test_slices import piece
from tests.insight import scenes


def growing(other_seconds):
    world = driver.World(*builders.queue("q", {"cpu": 6}), piece("first", 1, maximumExecutionTimeSeconds=500))
    world.wait(9)
    world.apply(piece("old", 2, "first", maximumExecutionTimeSeconds=500))
    world.apply(builders.owned(builders.workload("other", "q", 3, maximumExecutionTimeSeconds=other_seconds)))
    world.apply(piece("new", 5, "old", maximumExecutionTimeSeconds=500))
    return world


def test_growth_is_explained_as_what_it_adds():
    world = growing(100)
    seen = scenes.seen(world)
    assert [each.record.name for each in lookup.find(seen, builders.NAMESPACE, "job", "elastic")] == ["new"]
    explained = scenes.explain(world, "new")
    (need,) = explained.flavors[0].resources
    assert (need.needed.text, need.short.text) == ("3", "2")
    assert "The job runs with 2 pods, and waits for quota for 3 more." in explained.notes
    assert "At 3 pods, or with the annotation sluiceway.dev/partial-growth" in scenes.advice(explained)


def test_growth_gets_a_start_only_if_the_job_still_runs_by_then():
    def start(world):
        return estimate.starts(list(world.objects.values()), world.config, world.now)[
            world.workload("new")["metadata"]["uid"]
        ]

    world = growing(100)
    assert start(world).start == world.now - 1 + 100
    late = start(growing(900))
    assert (late.start, late.basis) == (None, "The job ends before there is quota for it to grow.")


def test_the_nodes_of_a_job_that_has_grown_are_expected_to_be_free_when_it_ends():
    limit = {"spec": {"maximumExecutionTimeSeconds": 500}}
    world = racked.cluster(*racked.nodes("a1 a2"), driver.merged(grown("first", 1), limit))
    world.apply(driver.merged(grown("second", 2, "first"), limit), racked.pod("one", "a1", 8, of="first"))
    world.apply(racked.job("waits", 2, 8))
    start = estimate.starts(list(world.objects.values()), world.config, world.now)[
        world.workload("waits")["metadata"]["uid"]
    ]
    assert start.start == pytest.approx(world.now + 500, abs=5)
    assert f'"{names.SLICE_NAME}": "first"' in json.dumps(
        snapshots.take(list(world.objects.values()), world.config, world.now)
    )


def replayed(world):
    return snapshots.read(json.dumps(snapshots.take(list(world.objects.values()), world.config, world.now)).encode())


def test_a_snapshot_has_each_size_of_a_job_for_as_long_as_it_ran():
    trace, _ = replayed(growing(100))
    first, old, other = trace.jobs
    assert (first.name, old.name, other.name) == ("first", "old", "other")
    assert (first.run_seconds, old.submit - first.submit) == (10, 10)
    assert trace.remarks["left out as growth of an elastic job that has not been admitted"] == 1


def test_a_snapshot_keeps_what_claims_are_charged_by_and_no_driver_settings():
    secret = {"config": [{"opaque": {"driver": "d", "parameters": {"licence": "secret"}}}]}
    template = driver.merged(test_devices.template(test_devices.ask("mig")), {"spec": {"spec": {"devices": secret}}})
    world = test_devices.cluster(test_devices.node("a", 10), template, test_devices.claimant("claim"))
    assert "secret" not in json.dumps(snapshots.take(list(world.objects.values()), world.config, world.now))
    manager = replayed(world)[1].start(world.now).manager
    assert (
        manager.request_cache.of(world.manager.named(builders.NAMESPACE, "w").record).total["gpu.memory"] == 10 * 2**30
    )


def test_a_missing_template_is_explained():
    explained = scenes.explain(test_devices.cluster(test_devices.claimant("claim")), "w")
    assert (explained.workload.cause, explained.workload.state) == ("Devices", "Blocked")
    assert "ResourceClaimTemplate claim does not exist" in explained.workload.reason and explained.remedies
