"""The Kopf handlers for the Jobs that other controllers make from a started template."""

from typing import Any

import kopf

from sluiceway.api import merge_patches, resources
from sluiceway.controller.jobs import ancestry
from sluiceway.jobs import objects, settings
from sluiceway.jobs.kinds import jobset, ray
from sluiceway.jobs.objects import Object
from sluiceway.jobs.webhooks import registration
from sluiceway.kube import client


def register(family: ancestry.Ancestry, api: client.Client, registry: kopf.OperatorRegistry) -> None:
    async def resumed_job(**request: Any) -> None:
        job = objects.copy(dict(request["body"]))
        owner = _controller(job, jobset.RESOURCE)
        if owner is None:
            return
        # A standby's watch could still show the JobSet as it was before its start.
        parent = await api.get(jobset.RESOURCE, request["namespace"], owner["name"])
        if parent and parent["metadata"]["uid"] == owner["uid"]:
            jobset.align_child(job, parent)
            request["patch"].update(merge_patches.between(dict(request["body"]), job))

    async def cleanup_job(**request: Any) -> None:
        job = objects.copy(dict(request["body"]))
        if ray.is_cleanup_job(job) and await family.writes_status(
            request["userinfo"], ray.CLUSTERS, request["namespace"]
        ):
            ray.free_cleanup_job(job)
            request["patch"].update(merge_patches.between(dict(request["body"]), job))

    address = resources.JOBS.group, resources.JOBS.version, resources.JOBS.plural
    for path, handler in ((registration.RESUMED_JOB_PATH, resumed_job), (registration.CLEANUP_JOB_PATH, cleanup_job)):
        kopf.on.mutate(*address, id=path.lstrip("/"), registry=registry)(handler)


def _controller(job: Object, resource: resources.Resource) -> Object | None:
    owner = objects.controller(job)
    return owner if owner and settings.group_kind(owner) == (resource.group, resource.kind) else None
