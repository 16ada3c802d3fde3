"""How Kopf looks for kinds when CRDs come and go."""

import asyncio

import kopf
import pytest
from kopf._cogs.clients import api, scanning, watching  # noqa: TID251
from kopf._core.reactor import observation, orchestration  # noqa: TID251

from sluiceway.kube.internals import of_kopf


@pytest.fixture
def framework(monkeypatch):
    replaced = (
        (observation, "queueing"),
        (observation, "scanning"),
        (orchestration, "queueing"),
        (scanning, "asyncio"),
        (watching, "fetching"),
        (api, "json"),
    )
    for module, name in replaced:
        monkeypatch.setattr(module, name, getattr(module, name))
    registry = kopf.OperatorRegistry()
    kopf.on.event("ray.io", "v1", "rayjobs", id="watch", registry=registry)(lambda **_: None)
    return of_kopf.Kopf(registry, kopf.OperatorSettings(), lambda kind, answered: None)


def test_stopping_during_a_scan_leaves_no_task_behind(framework, monkeypatch):
    async def scenario():
        asked = asyncio.Event()

        async def never_answered(*_, **__):
            asked.set()
            await asyncio.Event().wait()

        monkeypatch.setattr(api, "get", never_answered)
        scan = asyncio.create_task(observation.scanning.scan_resources(settings=None, logger=None))
        await asked.wait()
        await framework.stop([scan])
        return asyncio.all_tasks() - {asyncio.current_task()}

    assert asyncio.run(scenario()) == set()


def test_only_the_crds_of_watched_groups_lead_to_a_scan(framework, monkeypatch):
    scanned = []

    async def events(**_):
        for group in ("ray.io", "example.com", "ray.io"):
            yield {"type": "ADDED", "object": {"spec": {"group": group}}}

    async def scan(raw_event):
        scanned.append(raw_event["object"]["spec"]["group"])

    monkeypatch.setattr(watching, "infinite_watch", events)
    asyncio.run(observation.queueing.watcher(settings=None, resource=None, namespace=None, processor=scan))
    assert scanned == ["ray.io", "ray.io"]
