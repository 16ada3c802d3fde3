"""Deletes a preempted job's Pods with a shorter grace period than their own."""

import asyncio
import logging

from sluiceway.api import resources
from sluiceway.jobs import objects, plans
from sluiceway.kube import client, errors

log = logging.getLogger(__name__)

_PODS_AT_ONCE = 16
_JOB_TRACKING = "batch.kubernetes.io/job-tracking"


async def send(api: client.Client, hurry: plans.Hurry) -> None:
    """The Pods are listed first, since the watch may not show yet that somebody else has deleted one."""
    pages = api.pages(
        resources.PODS, namespace=hurry.namespace, label_selector=hurry.label_selector, metadata_only=True
    )
    listed = [pod async for page in pages for pod in page if pod["metadata"]["uid"] in hurry.grace_seconds]
    alive = [pod["metadata"] for pod in listed if not objects.deleting(pod)]
    for start in range(0, len(alive), _PODS_AT_ONCE):
        batch = alive[start : start + _PODS_AT_ONCE]
        await asyncio.gather(*(_delete(api, metadata, hurry.grace_seconds[metadata["uid"]]) for metadata in batch))


async def _delete(api: client.Client, metadata: objects.Object, grace_seconds: int) -> None:
    """A refusal must not keep the job from being suspended."""
    address = resources.PODS, metadata["namespace"], metadata["name"]
    finalizers = metadata.get("finalizers") or []
    try:
        if _JOB_TRACKING in finalizers:  # as a Job does when it is suspended, or it would count the Pod as failed
            path = f"/metadata/finalizers/{finalizers.index(_JOB_TRACKING)}"
            same_pod = {"op": "test", "path": "/metadata/uid", "value": metadata["uid"]}
            same_finalizer = {"op": "test", "path": path, "value": _JOB_TRACKING}
            await api.patch(*address, [same_pod, same_finalizer, {"op": "remove", "path": path}])
        await api.delete(*address, uid=metadata["uid"], grace_seconds=grace_seconds)
    except errors.NotFound:
        return
    except (errors.Conflict, errors.Refused) as error:
        if error.status == 429:
            raise
        log.warning("Pod %s/%s keeps its whole grace period: %s", metadata["namespace"], metadata["name"], error)
