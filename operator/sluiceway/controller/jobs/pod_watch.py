"""The watch on started Pods. It is not Kopf's, which has one selector for a kind and keeps a record of each object."""

import asyncio
import logging
from collections.abc import Callable, Iterable

from sluiceway.api import resources
from sluiceway.controller import runtime
from sluiceway.controller.jobs import pod_index
from sluiceway.jobs import keys, started_pods
from sluiceway.jobs.objects import Object
from sluiceway.kube import client, errors, reflector

log = logging.getLogger(__name__)

_OBSTACLE = "pods"
_RETRY_SECONDS = 1.0
# A Pod that ends leaves the watch as if it were deleted.
_NOT_ENDED = "status.phase!=Succeeded,status.phase!=Failed"


class PodWatch:
    def __init__(
        self,
        running: runtime.Runtime,
        api: client.Client,
        index: pod_index.PodIndex,
        changed: Callable[[Iterable[pod_index.Key]], None],
    ) -> None:
        self._runtime, self._api, self._index, self._changed = running, api, index, changed

    async def run(self) -> None:
        """Until cancelled. Raises SetupError if the operator may not read Pods."""
        self._runtime.obstacles[_OBSTACLE] = "the Pods are not read yet"
        selectors, version = {"labelSelector": keys.POD_SET, "fieldSelector": _NOT_ENDED}, ""
        while True:
            try:
                version = version or await self._list(selectors)
                async for kind, body in reflector.events(self._api, resources.PODS, selectors, version):
                    version = body["metadata"]["resourceVersion"]
                    if kind != "BOOKMARK":
                        self._take(body, gone=kind == "DELETED")
            except errors.ApiError as error:
                if error.status == 403 and _OBSTACLE in self._runtime.obstacles:
                    remedy = "bind the operator's ClusterRoles (see manifests/) to these credentials."
                    raise errors.SetupError(f"no permission to list pods: {remedy}") from error
                log.info("The watch on Pods will be started again", extra={"error": str(error)})
                version = version if error.status == 0 else ""
                await asyncio.sleep(_RETRY_SECONDS)

    async def _list(self, selectors: dict[str, str]) -> str:
        unlisted, version = set(self._index.by_uid), ""
        async for page, listed_at in self._api.versioned_pages(resources.PODS, "", selectors):
            version = listed_at
            for body in page:
                unlisted.discard(body["metadata"]["uid"])
                self._take(body)
        for uid in unlisted:
            self._changed(self._index.put(uid, None))
        self._runtime.obstacles.pop(_OBSTACLE, None)
        self._runtime.kick()
        return version

    def _take(self, body: Object, *, gone: bool = False) -> None:
        uid = body["metadata"]["uid"]
        try:
            self._changed(self._index.put(uid, None if gone else started_pods.read(body)))
        except Exception:
            log.exception("Could not take in an object", extra={"kind": "Pod", "uid": uid})


async def list_now(api: client.Client, namespace: str, label_selector: str) -> list[started_pods.Pod]:
    """As they are stored at this moment. Raises ApiError."""
    selectors = {"labelSelector": label_selector, "fieldSelector": _NOT_ENDED}
    return [
        pod
        async for page, _ in api.versioned_pages(resources.PODS, namespace, selectors)
        for body in page
        if (pod := started_pods.read(body))
    ]
