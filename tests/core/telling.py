"""Plays the part of the operator that tells workloads how those that they wait for have ended."""

import types

from sluiceway.api import controls, names, times
from sluiceway.jobs import settings
from sluiceway.jobs.dependencies import books
from tests.core import driver

_SETTINGS = settings.read(driver.settings())


def annotated(workload, **annotations):
    """`after_success="workload/a"` stands for the annotation sluiceway.dev/after-success."""
    return driver.merged(workload, {"metadata": {"annotations": _keyed(annotations)}})


def annotate(world, name, **annotations):
    """As the operator does when a job's annotations change."""
    record = world.manager.workloads[world.workload(name)["metadata"]["uid"]].record
    patch = controls.changes(record.controls, _keyed(annotations), world.now)
    world.patch("Workload", name, {"metadata": {"annotations": patch}})
    world.deliver()


def requeue(world, name):
    record = world.manager.workloads[world.workload(name)["metadata"]["uid"]].record
    annotate(world, name, requeue_after=str(record.evictions), eligible_at=times.stamp(world.now))


def tell(world):
    """Each round has new books, as after a restart."""
    while writes := _next_writes(world):
        for write in writes:
            world.patch("Workload", write.name, write.body)
    world.settle()


def _next_writes(world):
    world.settle()
    manager = world.manager
    cluster = types.SimpleNamespace(
        settings=_SETTINGS,
        now=world.now,
        named=lambda *name: getattr(manager.named(*name), "record", None),
        with_uid=lambda uid: getattr(manager.workloads.get(uid), "record", None),
    )
    kept = books.Books(cluster, lambda uid: None, lambda keys: None)
    for entry in manager.workloads.values():
        kept.workload_changed(entry.record, has_job=False)
    waiters_first = reversed(kept.all_keys())
    return list({write.uid: write for key in waiters_first for write in kept.plan(key).writes}.values())


def _keyed(annotations):
    return {names.OWN_PREFIX + key.replace("_", "-"): text for key, text in annotations.items()}
