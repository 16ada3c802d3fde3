"""The watch on started Pods."""

import math
import time
from collections.abc import Callable, Iterable

from sluiceway.api import resources
from sluiceway.controller import runtime
from sluiceway.controller.jobs import arrivals, pod_index
from sluiceway.jobs import keys, objects, started_pods
from sluiceway.jobs.objects import Object
from sluiceway.kube import client, errors, informer

_OBSTACLE = "pods"
_CATCH_UP_SECONDS = 1.0  # for a watch that was broken to bring what it has missed
# A Pod that ends leaves the watch as if it were deleted.
NOT_ENDED = "status.phase!=Succeeded,status.phase!=Failed"


class PodWatch:
    def __init__(
        self,
        running: runtime.Runtime,
        api: client.Client,
        index: pod_index.PodIndex,
        expected: arrivals.Arrivals,
        *listeners: Callable[[Iterable[pod_index.Key]], None],
    ) -> None:
        self._runtime = running
        self._api = api
        self._index = index
        self._expected = expected
        self._listeners = listeners
        self._put_off: dict[str, Object] = {}

    async def run(self) -> None:
        """Until cancelled. Raises SetupError if the operator may not read Pods."""
        self._runtime.obstacles[_OBSTACLE] = "the Pods are not read yet"
        selectors = {"labelSelector": keys.POD_SET, "fieldSelector": NOT_ENDED}
        watch = informer.Informer(
            self._api, resources.PODS, selectors, informer.Relay(self._put), connected=self._connected
        )
        await watch.run(self._listed, self._failed)

    def _put(self, uid: str, body: Object | None) -> None:
        self._put_off.pop(uid, None)
        if body and not self._index.listed and objects.get(body, ("spec", "schedulingGates")):
            self._put_off[uid] = body  # a list goes by name, so the Pod that it waits for may be yet to come
            return
        if body:
            self._expected.settle(objects.annotations(body).get(keys.TICKET, ""))
        before = self._index.by_uid.get(uid)
        pod = None if body is None else started_pods.read(body)
        changed = self._index.put(uid, pod)
        self._note_node(pod or before, objects.get(body, ("spec", "nodeName")))
        if changed:
            for listener in self._listeners:
                listener(changed)

    def _note_node(self, pod: started_pods.Pod | None, node: str | None) -> None:
        """For the history. A Pod can be seen before its Workload, so the nodes are kept by that one's name."""
        manager = self._runtime.manager
        if manager.history is None or pod is None:
            return
        name = pod.first_slice or pod.workload
        if node:
            manager.history.saw_pod(f"{pod.namespace}/{name}", node)
        elif (pod.namespace, name) not in self._index.all_keys() and not manager.named(pod.namespace, name):
            manager.history.nodes.pop(f"{pod.namespace}/{name}", None)

    def _listed(self) -> None:
        self._index.listed = True
        for uid, body in list(self._put_off.items()):
            self._put(uid, body)
        self._runtime.obstacles.pop(_OBSTACLE, None)
        self._runtime.kick()

    def _connected(self, is_open: bool) -> None:
        caught_up = min(self._index.behind_until, time.monotonic() + _CATCH_UP_SECONDS)
        self._index.behind_until = caught_up if is_open else math.inf

    def _failed(self, error: errors.ApiError) -> None:
        self._index.listed = False
        if error.status == 403 and _OBSTACLE in self._runtime.obstacles:
            remedy = "bind the operator's ClusterRoles (see manifests/) to these credentials."
            raise errors.SetupError(f"no permission to list pods: {remedy}") from error


async def list_now(api: client.Client, namespace: str, label_selector: str) -> list[started_pods.Pod]:
    """As they are stored at this moment. Raises ApiError."""
    selectors = {"labelSelector": label_selector, "fieldSelector": NOT_ENDED}
    return [
        pod
        async for page, _ in api.versioned_pages(resources.PODS, namespace, selectors)
        for body in page
        if (pod := started_pods.read(body))
    ]
