"""Admission fair sharing with a half-life that is long against its sampling interval."""

import pytest

from sluiceway.api import quantity
from tests.core import builders, driver

HOUR = 3600


def new_world(resource, half_life="168h"):
    return driver.World(
        builders.cluster_queue("q", {resource: 1}, admissionScope={"admissionMode": "UsageBasedAdmissionFairSharing"}),
        *(builders.local_queue(name, "q") for name in ("busy", "idle")),
        admissionFairSharing={"usageHalfLifeTime": half_life, "usageSamplingInterval": "5m"},
    )


def consumed(world):
    stored = world.status("LocalQueue", "busy")["fairSharing"]["admissionFairSharingStatus"]["consumedResources"]
    return {name: quantity.nanos(size) / quantity.NANO for name, size in stored.items()}


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize(("resource", "size"), [("example.com/gpu", 1), ("cpu", 0.01)])
def test_a_day_of_small_use_counts(resource, size, restarts):
    world = new_world(resource)
    world.apply(builders.workload("day", "busy", {resource: size}))
    world.set_condition("Workload", "day", "PodsReady")
    for _ in range(24 * 12):
        world.wait(300)
        if restarts:
            world.restart()
    world.finish("day")
    assert consumed(world) == {resource: pytest.approx(size * (1 - 0.5 ** (24 / 168)), rel=0.01)}
    world.wait(HOUR)
    world.edit("ClusterQueue", "q", stopPolicy="Hold")
    world.apply(*(builders.workload(name, name, {resource: 1}) for name in ("busy", "idle")))
    world.edit("ClusterQueue", "q", stopPolicy="None")
    assert world.running() == {"idle"}


def test_use_that_has_faded_is_dropped_so_that_the_writes_end():
    world = new_world("cpu", half_life="10m")
    world.apply(builders.workload("w", "busy"))
    world.wait(HOUR)
    world.finish("w")
    world.wait(3 * HOUR)
    before = world.writes
    world.wait(HOUR)
    assert (consumed(world), world.writes) == ({}, before)
