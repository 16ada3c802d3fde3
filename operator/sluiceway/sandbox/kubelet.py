"""Stands in for every kubelet: registers Nodes and moves their pods through their phases. No container runs.

A program of its own: `python -m sluiceway.sandbox.kubelet SERVER CA_FILE TOKEN_FILE`.
"""

import asyncio
import contextlib
import logging
import math
import ssl
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import aiohttp
import uvloop

from sluiceway.api import nesting, resources
from sluiceway.sandbox import nodes, pods

log = logging.getLogger(__name__)

_RETRY_SECONDS = 0.5
_LARGEST_OBJECT = 4 * 2**20


@dataclass
class _Pod:
    latest: dict[str, Any]
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    task: asyncio.Task[None] = field(init=False)


class Kubelet:
    def __init__(self, session: aiohttp.ClientSession, tasks: asyncio.TaskGroup) -> None:
        self._session = session
        self._tasks = tasks
        self._pods: dict[str, _Pod] = {}
        self._nodes: dict[str, dict[str, Any]] = {}  # by UID
        self._added_nodes: set[str] = set()
        self._dead_nodes: set[str] = set()

    async def run(self) -> None:
        for name in nodes.FIRST_NODES:
            await self._write("POST", "/api/v1/nodes", nodes.node(name))
        await asyncio.gather(
            self._follow("/api/v1/nodes", self._see_node, self._forget_node),
            self._follow("/api/v1/pods", self._see, self._forget),
        )

    async def _follow(self, path: str, see: Callable[[dict[str, Any]], None], forget: Callable[[str], None]) -> None:
        known: set[str] = set()
        while True:
            try:
                async with self._session.get(path, raise_for_status=True) as reply:
                    listed = nesting.decode(await reply.read())
                before, known = known, {item["metadata"]["uid"] for item in listed["items"]}
                for uid in before - known:
                    forget(uid)
                for item in listed["items"]:
                    see(item)
                query = {"watch": "true", "resourceVersion": listed["metadata"]["resourceVersion"]}
                async with self._session.get(path, params=query, raise_for_status=True) as reply:
                    async for line in reply.content:
                        match nesting.decode(line):
                            case {"type": "DELETED", "object": item}:
                                known.discard(item["metadata"]["uid"])
                                forget(item["metadata"]["uid"])
                            case {"type": "ADDED" | "MODIFIED", "object": item}:
                                known.add(item["metadata"]["uid"])
                                see(item)
            except (aiohttp.ClientError, TimeoutError) as error:
                log.warning("The watch on %s broke: %s", path, error)
                await asyncio.sleep(_RETRY_SECONDS)

    def _see_node(self, node: dict[str, Any]) -> None:
        name, dead = node["metadata"]["name"], nodes.is_dead(node)
        self._nodes[node["metadata"]["uid"]] = node
        for path, patch in ((name, nodes.cordon_patch(node)), (f"{name}/status", nodes.first_status(node))):
            if patch:  # if the Node has changed meanwhile, it is refused, and that change is seen next
                self._tasks.create_task(self._write("PATCH", f"/api/v1/nodes/{path}", patch))
        if dead != (name in self._dead_nodes):
            self._dead_nodes ^= {name}
            status = {"status": {"conditions": [nodes.ready_condition(dead=dead)]}}
            self._tasks.create_task(self._write("PATCH", f"/api/v1/nodes/{name}/status", status))
            for pod in self._pods.values():
                pod.changed.set()

    def _forget_node(self, uid: str) -> None:
        self._nodes.pop(uid, None)

    def _see(self, pod: dict[str, Any]) -> None:
        if known := self._pods.get(pod["metadata"]["uid"]):
            known.latest = pod
            known.changed.set()
        elif pod["spec"].get("nodeName"):
            known = self._pods[pod["metadata"]["uid"]] = _Pod(pod)
            known.task = self._tasks.create_task(self._live(known))
        elif (node := nodes.node_for(pod, self._nodes.values())) and node["metadata"]["name"] not in self._added_nodes:
            self._added_nodes.add(node["metadata"]["name"])
            self._tasks.create_task(self._add_node(node, pod["spec"].get("nodeSelector", {})))

    async def _add_node(self, node: dict[str, Any], selector: dict[str, str]) -> None:
        flavors = await self._list(resources.RESOURCE_FLAVORS)
        if nodes.mixes_flavors(selector, flavors, await self._list(resources.CLUSTER_QUEUES)):
            log.warning("No node is added for %s, which are the labels of two flavors", selector)
            self._added_nodes.discard(node["metadata"]["name"])
        else:
            await self._write("POST", "/api/v1/nodes", node)

    async def _list(self, resource: resources.Resource) -> list[dict[str, Any]]:
        """Empty if the kind is not installed."""
        while True:
            with contextlib.suppress(aiohttp.ClientError, TimeoutError):
                async with self._session.get(f"/apis/{resource.api_version}/{resource.plural}") as reply:
                    if reply.status == 404:
                        return []
                    if reply.ok:
                        return list(nesting.decode(await reply.read())["items"])
            await asyncio.sleep(_RETRY_SECONDS)

    def _forget(self, uid: str) -> None:
        if known := self._pods.pop(uid, None):
            known.task.cancel()

    async def _live(self, pod: _Pod) -> None:
        """Report each change in one pod's state. Once it has been deleted and has stopped, remove it."""
        metadata = pod.latest["metadata"]
        path, identity = f"/api/v1/namespaces/{metadata['namespace']}/pods/{metadata['name']}", {"uid": metadata["uid"]}
        started, start_time = time.monotonic(), _timestamp()
        deleted: float | None = None
        grace = 0
        reported: tuple[pods.ContainerState, pods.Resources] | None = None
        sizes = pods.Sizes(pod.latest)
        ended = False
        while True:
            pod.changed.clear()
            now, wait = time.monotonic(), math.inf
            if deleted is None and "deletionTimestamp" in pod.latest["metadata"]:
                deleted = now
            grace = pods.grace_period(pod.latest, grace)
            ended = ended or pod.latest["status"]["phase"] in ("Succeeded", "Failed")
            if pod.latest["spec"]["nodeName"] in self._dead_nodes:
                if reported and not ended:  # as Kubernetes' node controller does
                    reported = None
                    unready = {"conditions": [{"type": "Ready", "status": "False", "lastTransitionTime": _timestamp()}]}
                    await self._write("PATCH", f"{path}/status", {"metadata": identity, "status": unready})
                await pod.changed.wait()
                continue
            if not ended:
                state, wait = pods.state(pod.latest, now - started, None if deleted is None else now - deleted, grace)
                wait = min(wait, sizes.advance(pod.latest, now))
                if (state, sizes.actual) != reported:
                    status = pods.status(pod.latest, state, sizes.actual, start_time, _timestamp())
                    await self._write("PATCH", f"{path}/status", {"metadata": identity, "status": status})
                    reported, ended = (state, sizes.actual), state.exit_code is not None
                    continue
            elif deleted is not None:
                await self._write("DELETE", path, {"gracePeriodSeconds": 0, "preconditions": identity})
                return
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(pod.changed.wait(), None if math.isinf(wait) else wait)

    async def _write(self, method: str, path: str, body: dict[str, Any]) -> None:
        """Send a write until the API server takes it or refuses it for good."""
        headers = {"Content-Type": "application/strategic-merge-patch+json"} if method == "PATCH" else {}
        while True:
            with contextlib.suppress(aiohttp.ClientError, TimeoutError):
                async with self._session.request(method, path, json=body, headers=headers) as reply:
                    text = await reply.text()
                if reply.status < 500 and reply.status != 429:
                    if not reply.ok and reply.status not in (404, 409):
                        log.warning("%s %s was refused: %s", method, path, text)
                    return
            await asyncio.sleep(_RETRY_SECONDS)


def _timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


async def _main(server: str, ca_file: str, token: str) -> None:
    session = aiohttp.ClientSession(
        server,
        connector=aiohttp.TCPConnector(ssl=ssl.create_default_context(cafile=ca_file), limit=16),
        headers={"Authorization": f"Bearer {token}", "User-Agent": "sluiceway-sandbox-kubelet"},
        timeout=aiohttp.ClientTimeout(total=None),
        read_bufsize=_LARGEST_OBJECT,
    )
    async with session, asyncio.TaskGroup() as tasks:
        await Kubelet(session, tasks).run()


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    uvloop.run(_main(sys.argv[1], sys.argv[2], Path(sys.argv[3]).read_text()))
