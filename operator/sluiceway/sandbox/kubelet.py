"""Stands in for every kubelet: registers Nodes and moves their pods through their phases. No container runs.

A program of its own: `python -m sluiceway.sandbox.kubelet SERVER CA_FILE TOKEN_FILE`.
"""

import asyncio
import contextlib
import json
import logging
import math
import ssl
import sys
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import aiohttp
import uvloop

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
        self._added_nodes: set[str] = set()

    async def run(self) -> None:
        for name in nodes.FIRST_NODES:
            await self._write("POST", "/api/v1/nodes", nodes.node(name))
        while True:
            try:
                await self._watch()
            except (aiohttp.ClientError, TimeoutError) as error:
                log.warning("The watch on pods broke: %s", error)
                await asyncio.sleep(_RETRY_SECONDS)

    async def _watch(self) -> None:
        async with self._session.get("/api/v1/pods", raise_for_status=True) as reply:
            listed = await reply.json()
        for uid in self._pods.keys() - {pod["metadata"]["uid"] for pod in listed["items"]}:
            self._forget(uid)
        for pod in listed["items"]:
            self._see(pod)
        query = {"watch": "true", "resourceVersion": listed["metadata"]["resourceVersion"]}
        async with self._session.get("/api/v1/pods", params=query, raise_for_status=True) as reply:
            async for line in reply.content:
                match json.loads(line):
                    case {"type": "DELETED", "object": pod}:
                        self._forget(pod["metadata"]["uid"])
                    case {"type": "ADDED" | "MODIFIED", "object": pod}:
                        self._see(pod)

    def _see(self, pod: dict[str, Any]) -> None:
        if known := self._pods.get(pod["metadata"]["uid"]):
            known.latest = pod
            known.changed.set()
        elif pod["spec"].get("nodeName"):
            known = self._pods[pod["metadata"]["uid"]] = _Pod(pod)
            known.task = self._tasks.create_task(self._live(known))
        elif (node := nodes.node_for(pod)) and node["metadata"]["name"] not in self._added_nodes:
            self._added_nodes.add(node["metadata"]["name"])
            self._tasks.create_task(self._write("POST", "/api/v1/nodes", node))

    def _forget(self, uid: str) -> None:
        if known := self._pods.pop(uid, None):
            known.task.cancel()

    async def _live(self, pod: _Pod) -> None:
        """Report each change in one pod's state. Once it has been deleted and has stopped, remove it."""
        metadata = pod.latest["metadata"]
        path, identity = f"/api/v1/namespaces/{metadata['namespace']}/pods/{metadata['name']}", {"uid": metadata["uid"]}
        started, start_time = time.monotonic(), _timestamp()
        deleted: float | None = None
        reported: pods.State | None = None
        ended = False
        while True:
            pod.changed.clear()
            now, wait = time.monotonic(), math.inf
            if deleted is None and "deletionTimestamp" in pod.latest["metadata"]:
                deleted = now
            ended = ended or pod.latest["status"]["phase"] in ("Succeeded", "Failed")
            if not ended:
                state, wait = pods.state(pod.latest, now - started, None if deleted is None else now - deleted)
                if state != reported:
                    status = pods.status(pod.latest, state, start_time, _timestamp())
                    await self._write("PATCH", f"{path}/status", {"metadata": identity, "status": status})
                    reported, ended = state, state.exit_code is not None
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
                    if not reply.ok and reply.status != 404:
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
