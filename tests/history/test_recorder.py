"""What the recorder takes from its watch on Workloads."""

import asyncio

import sqlalchemy as sa

from sluiceway.api import config
from sluiceway.history import recorder, schema
from tests.core import test_other_flavors as other_flavors
from tests.core.builders import owned, workload


def test_a_variant_is_no_job(database):
    world = other_flavors.cluster()
    for name in ("first", "second"):
        world.apply(owned(workload(name, "q", 1)))
    assert len(world.workloads()) == 3
    recording = recorder.Recorder(config.Configuration(), None, database)
    for body in world.workloads().values():
        recording._workloads.observe(body)
    asyncio.run(recording._store_workloads())
    with database.reading() as connection:
        assert sorted(connection.scalars(sa.select(schema.jobs.c.workload))) == ["first", "second"]
