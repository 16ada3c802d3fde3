"""A snapshot, the command line and the operator's worker each cut objects down. They must still decide as it does."""

import json

import pytest

from sluiceway.api import records
from sluiceway.controller.visibility import inputs
from sluiceway.core import view
from sluiceway.insight import situation
from sluiceway.insight.explain import readiness
from sluiceway.simulation import node_objects, snapshots
from tests.core import builders, driver, racked, ruled
from tests.core import test_volumes_and_devices as made
from tests.core.ruled import anti, job, on_port, stranger, term
from tests.insight import scenes

OBSTACLES = {
    "port": "host port 80/TCP",
    "shy": "pod anti-affinity",
    "meant": "another Pod's anti-affinity",
    "volume": "PersistentVolumeClaim data",
    "device": "deviceclass.resource.kubernetes.io/gpu",
}


@pytest.fixture(scope="module")
def world():
    there = stranger("db", "a1", on_port(80) | anti(term(app="meant")))
    world = made.with_devices(driver.merged(there, {"metadata": {"labels": {"secret": "s3cret"}}}))
    racked.remove(world, "Node", "a2")
    world.apply(made.devices("a1", "x"), made.allocated("other", "a1", "d0"))
    world.apply(made.claim("data", volumeName="pv"), made.volume("pv", "b"), made.claiming("device", 1))
    rules = {"port": on_port(80), "shy": anti(term(app="db")), "meant": {}, "volume": made.mounts("data")}
    world.apply(*(ruled.job(name, 1, own, gpus=0) for name, own in rules.items()), job("plain", 1, gpus=0))
    return world


def through_a_snapshot(world):
    taken = json.dumps(snapshots.take(list(world.objects.values()), world.config, world.now))
    assert "s3cret" not in taken
    trace, setup = snapshots.read(taken.encode())
    return [*setup.objects.values(), *(record for record, _ in trace.present.workloads)]


def through_the_command_line(world):
    return list(map(node_objects.slim, world.objects.values()))


def through_the_worker(world):
    packed = {key: inputs.packed(world.manager, key, held) for key, held in inputs.of(world.manager).items()}
    return [held if isinstance(held, records.Workload) else inputs.body(key, held) for key, held in packed.items()]


@pytest.mark.parametrize("objects", [through_a_snapshot, through_the_command_line, through_the_worker])
def test_the_same_rules_keep_the_same_jobs_waiting(world, objects):
    manager = situation.Situation(objects(world), world.config, world.now).decided
    waiting = [entry for entry in manager.workloads.values() if not entry.charge]
    found = {entry.record.name: list(view.why_unplaced(manager, entry)[0].ruled_out) for entry in waiting}
    assert found == {name: [rule] for name, rule in OBSTACLES.items()}
    assert world.running() == {"plain"}


def test_a_pod_on_a_dead_node_says_so_in_any_flavor():
    world = driver.World(*builders.queue("q", {"cpu": 1}), builders.workload("w", "q"))
    conditions = [{"type": "Ready", "status": "False"}, {"type": "ContainersReady", "status": "True"}]
    pod = racked.pod("p", "a1", 1, of="w") | {"status": {"phase": "Running", "conditions": conditions}}
    explained = readiness.with_pods(scenes.explain(world, "w"), [pod])
    assert (explained.workload.state, explained.pods) == ("PodsNotReady", ["p: node a1 is not Ready."])
