import asyncio
import types

from sluiceway.controller.jobs import webhooks
from tests.jobs.builders import EVERYTHING, job, merged


class BrokenAncestry:
    async def queued_ancestor(self, body):
        raise OSError("no answer")


def test_the_default_queue_lets_a_job_through_unchanged_when_its_handler_raises(caplog):
    owner = {"apiVersion": "batch/v1", "kind": "CronJob", "name": "c", "uid": "c", "controller": True}
    body = merged(job(suspend=False), {"metadata": {"labels": None, "ownerReferences": [owner]}})
    cluster = types.SimpleNamespace(settings=EVERYTHING, has_default_queue=lambda _: True, has_workers=lambda *_: False)
    cluster.workload_priority = lambda _: None
    handlers, patch = webhooks.Webhooks(cluster, BrokenAncestry(), None), {}
    asyncio.run(handlers._default_queue(body=body, namespace="ns", operation="CREATE", userinfo={}, patch=patch))
    assert patch == {} and "no answer" in caplog.text
