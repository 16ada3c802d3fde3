"""The watches on Nodes, and on the Pods, volumes and devices on them. They run only while they are needed."""

import asyncio
import contextlib
import functools
import logging

from sluiceway.api import placement_inputs, resources
from sluiceway.controller import runtime
from sluiceway.controller.jobs import pod_watch
from sluiceway.controller.watch import ended_pods
from sluiceway.kube import client, errors, informer

log = logging.getLogger(__name__)

_OBSTACLE = "nodes"
_BOUND_PODS = {"fieldSelector": f"spec.nodeName!=,{pod_watch.NOT_ENDED}"}
_UNSERVED_SECONDS = 300.0  # before a kind that this Kubernetes lacks is asked for again


class NodeWatch:
    def __init__(self, running: runtime.Runtime, api: client.Client) -> None:
        self._runtime, self._manager, self._api = running, running.manager, api
        self._wanted = False
        self._changed = asyncio.Event()
        self._kinds = [resources.NODES, resources.PODS]
        self._kinds += [resource for resource in placement_inputs.ALL if resource not in running.feeds]
        self._unlisted = set(self._kinds)
        self._ended = ended_pods.EndedPods(running)
        self._refusals: dict[resources.Resource, str] = {}
        running.on_catalog(lambda _: self._follow_catalog())

    async def run(self) -> None:
        """Until cancelled."""
        while True:
            await self._until(wanted=True)
            log.info("Watching Nodes and the Pods on them")
            async with asyncio.TaskGroup() as group:
                watches = [group.create_task(self._watch(resource)) for resource in self._kinds]
                ended = informer.Informer(
                    self._api, resources.PODS, ended_pods.SELECTORS, informer.Relay(self._ended.put)
                )
                watches.append(group.create_task(ended.run(lambda: None, lambda _: None)))
                await self._until(wanted=False)
                for watch in watches:
                    watch.cancel()
            self._manager.drop_nodes()
            for resource in self._kinds:
                for stored in list(self._manager.catalog.by_kind.get(resource.kind, {}).values()):
                    self._manager.forget(resource.kind, stored.metadata.uid)
            self._unlisted = set(self._kinds)
            log.info("No longer watching Nodes")

    def _follow_catalog(self) -> None:
        if self._wanted != self._manager.uses_topology:
            self._wanted = not self._wanted
            self._changed.set()
            if not self._wanted:
                self._lift_obstacle()
            elif self._unlisted and not self._runtime.synced_once:
                # Or, at a start, the jobs that need no nodes would take quota out of turn.
                self._runtime.obstacles[_OBSTACLE] = "the Nodes and their Pods are not read yet"

    async def _until(self, *, wanted: bool) -> None:
        while self._wanted != wanted:
            await self._changed.wait()
            self._changed.clear()

    async def _watch(self, resource: resources.Resource) -> None:
        selectors = _BOUND_PODS if resource is resources.PODS else {}
        store = informer.Relay(functools.partial(self._put, resource))
        watch = informer.Informer(self._api, resource, selectors, store)
        while True:
            with contextlib.suppress(errors.NotFound):
                await watch.run(functools.partial(self._listed, resource), functools.partial(self._failed, resource))
            self._listed(resource)
            await asyncio.sleep(_UNSERVED_SECONDS)

    def _put(self, resource: resources.Resource, uid: str, body: client.Object | None) -> None:
        if body is None:
            self._manager.forget(resource.kind, uid)
        else:
            self._manager.observe(resource.kind, body)
        if self._manager.has_work or self._manager.has_writes:
            self._runtime.kick()

    def _listed(self, resource: resources.Resource) -> None:
        self._refusals.pop(resource, None)
        if self._unlisted == {resource}:
            self._manager.nodes_listed()
            self._lift_obstacle()
        self._unlisted.discard(resource)

    def _failed(self, resource: resources.Resource, error: errors.ApiError) -> None:
        if isinstance(error, errors.NotFound) and resource in placement_inputs.DEVICES:
            raise error
        if resource in self._unlisted and self._refusals.get(resource) != str(error):
            self._refusals[resource] = str(error)
            remedy = f"The operator must be able to list and watch {resource.plural}."
            log.error("Nothing is placed in a topology", extra={"error": str(error), "remedy": remedy})
        self._lift_obstacle()  # the queues that need no nodes go on

    def _lift_obstacle(self) -> None:
        self._runtime.obstacles.pop(_OBSTACLE, None)
        self._runtime.kick()
