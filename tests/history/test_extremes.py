"""Whatever a Workload holds, its record can be made, stored and shown."""

import functools

import msgspec

from sluiceway.api import job_records, records
from sluiceway.cli.render import history_text
from sluiceway.core.history import summaries
from sluiceway.history import storing
from sluiceway.insight.reports import past_jobs
from sluiceway.simulation import recorded
from tests.core import builders, driver, test_history
from tests.extremes import generator
from tests.extremes import test_generated_objects as generated
from tests.history import samples


class World(test_history.World, generated.World):
    pass


@functools.cache
def records_of(seed):
    extremes = generator.Generator(seed)
    world = World(*(builders.owned(body) if body["kind"] == "Workload" else body for body in generator.sound_objects()))
    world.set_condition("AdmissionCheck", "check", "Active")
    found = []
    for _ in range(3):
        for name, body in world.workloads().items():
            changed = generated.as_received(extremes.distorted(body, extremes.random.choice(("status", None))))
            owner = {
                "apiVersion": "v1",
                "kind": "\0" * 9000,
                "name": extremes.random.choice(generator.WORDS),
                "uid": "1",
            }
            metadata = {"ownerReferences": [owner], "annotations": {"sluiceway.dev/submitter": owner["name"]}}
            world.patch("Workload", name, driver.merged(changed, {"metadata": None}) | {"metadata": metadata})
        found += (summaries.of(records.workload(body), "q", []) for body in world.workloads().values())
        world.wait(100)
        world.finish(*sorted(world.running())[:1])
        world.hand_over()
    found += (summaries.of(records.workload(body), "q", [], int(world.now)) for body in world.workloads().values())
    return [msgspec.structs.replace(job, uid=f"{seed}-{job.uid}") for job in (*found, *world.recorded.values())]


def test_every_record_is_stored_and_shown(database):
    for seed in range(generator.SEEDS // 4):
        jobs = job_records.unpacked(job_records.packed(map(job_records.encode, records_of(seed))))
        storing.store(database, jobs)
        rows = [past_jobs.row(job, samples.NOW) for job in jobs]
        msgspec.json.encode([rows, [past_jobs.explanation(job, samples.NOW) for job in jobs]])
        assert len(history_text.table(rows, namespaces=True).splitlines()) == len(rows) + 1
        assert len(history_text.as_csv(rows, [], titles=False).splitlines()) == len(rows)
        recorded.of(jobs, 0, samples.NOW)
    assert len(samples.find(database)) >= generator.SEEDS // 2
    assert samples.use(database, "month", "user") and samples.waits(database)
