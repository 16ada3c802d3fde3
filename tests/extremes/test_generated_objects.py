"""Whatever is stored, a workload in another queue is admitted, and all that reads the cluster goes on working."""

import contextlib

import msgspec
import pytest

from sluiceway.api import nesting
from sluiceway.cli import output
from sluiceway.cli.render import explanation_text, queue_text, workload_text
from sluiceway.insight.explain import explanation
from sluiceway.insight.reports import overview, rows
from sluiceway.simulation import replays, snapshots, summaries, traces
from tests.core import builders, driver
from tests.extremes import generator
from tests.insight import scenes
from tests.metrics import reading

BYSTANDERS = ("calm", "default")  # its ClusterQueue, and the flavor of that
CONFIGURATIONS = (
    {},
    driver.FAIR,
    {"admissionFairSharing": {"usageHalfLifeTime": "10m", "usageSamplingInterval": "5m"}},
    {
        "waitForPodsReady": {"timeout": "5m", "blockAdmission": False},
        "objectRetentionPolicies": {"workloads": {"afterFinished": "1m", "afterDeactivatedByKueue": "1m"}},
        "resources": {"quotaCheckStrategy": "IgnoreUndeclared"},
    },
)


class World(driver.World):
    """A write that breaks the schema would be refused every time, and leave its workload where it is for good."""

    def land(self, write):
        if "status" in write.changes:
            assert_within_range(write.changes["status"], generator.SCHEMAS[write.kind]["properties"]["status"])
        return super().land(write)


def assert_within_range(value, schema):
    if isinstance(value, dict):
        for key in value.keys() & schema.get("properties", {}).keys():
            assert_within_range(value[key], schema["properties"][key])
    elif isinstance(value, list | tuple):
        for item in value:
            assert_within_range(item, schema["items"])
    elif isinstance(value, int):
        assert schema.get("minimum", -(2**63)) <= value <= schema.get("maximum", 2**63 - 1), schema


def as_received(body):
    return nesting.decode(generator.encoded(body))


def distort(world, extremes):
    chance = extremes.random
    kind, name = chance.choice(
        [key for key in world.objects if key[0] in generator.SCHEMAS and key[1] not in BYSTANDERS]
    )
    body, part = world.objects[kind, name], "status" if chance.random() < 0.5 else None
    for _ in range(chance.choice((1, 1, 3))):
        body = extremes.distorted(body, part)
    world.patch(kind, name, {key: value for key, value in as_received(body).items() if key != "metadata"})


def run_every_command(world, chance):
    seen = scenes.seen(world, estimates=True)
    listed = rows.in_order(seen, None, finished=True)
    found, queues = [rows.of(seen, each) for each in listed], overview.report(seen, None)
    explained = [explanation.of(seen, each) for each in chance.sample(listed, min(3, len(listed)))]
    msgspec.json.encode([found, queues, explained])
    workload_text.show(found, seen.now, namespaces=True)
    output.show(queue_text.tree(queues.items), explanation_text.page(explained[0], seen.now, proposed=False))
    snapshot = msgspec.json.encode(snapshots.take(list(world.objects.values()), world.config, world.now))
    if world.config.admission_fair_sharing:
        return  # a replay takes every sample of usage, and a job here may run for 68 years
    with contextlib.suppress(traces.InputError):  # a refusal that names its cause
        summaries.of([replays.run(*snapshots.read(snapshot), {}, lambda _: None)], None)


@pytest.mark.parametrize("seed", range(generator.SEEDS))
def test_a_bystander_is_admitted(seed):
    extremes = generator.Generator(seed)
    chance, sound = extremes.random, generator.sound_objects()
    world = World(builders.cluster_queue("calm", {"cpu": 1}), **CONFIGURATIONS[seed % len(CONFIGURATIONS)])
    world.apply(*(builders.owned(each) if each["kind"] == "Workload" else each for each in sound))
    world.set_condition("AdmissionCheck", "check", "Active")
    for _ in range(4):
        for _ in range(4):
            distort(world, extremes)
            world.settle()
        world.finish(*chance.sample(sorted(world.running()), min(1, len(world.running()))))
        world.wait(150)
        reading.scrape(world)
    world.restart()
    bystander = builders.local_queue("calm"), builders.workload("calm", "calm")
    world.apply(*(driver.merged(each, {"metadata": {"namespace": "calm"}}) for each in bystander))
    assert "calm" in world.running()
    assert reading.scrape(world)["kueue_admitted_active_workloads"]["calm",] == 1
    run_every_command(world, chance)
