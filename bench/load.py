"""The client side of the scenarios: making objects, and timing what the watch shows."""

import asyncio
import contextlib
import time

import aiohttp
import msgspec

from sluiceway.api import resources
from sluiceway.kube import errors

NAMESPACE = "default"
CLIENTS = 16
ADMITTED = b'"status":"True","type":"Admitted"'
UNSUSPENDED = b'"suspend":false'


def manifest(resource, name, spec, **metadata):
    return {
        "apiVersion": resource.api_version,
        "kind": resource.kind,
        "metadata": {"name": name} | metadata,
        "spec": spec,
    }


def quota(amount, resource="cpu"):
    flavor = {"name": "default", "resources": [{"name": resource, "nominalQuota": amount}]}
    return {"resourceGroups": [{"coveredResources": [resource], "flavors": [flavor]}]}


def template(requests=None):
    container = {"name": "main", "image": "busybox", "resources": {"requests": requests or {"cpu": "1"}}}
    return {"spec": {"restartPolicy": "Never", "containers": [container]}}


def workload(name, queue, requests=None):
    spec = {"queueName": queue, "podSets": [{"name": "main", "count": 1, "template": template(requests)}]}
    return manifest(resources.WORKLOADS, name, spec)


def job(name, queue):
    return manifest(resources.JOBS, name, {"template": template()}, labels={"kueue.x-k8s.io/queue-name": queue})


def condition(kind, reason):
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    return {"type": kind, "status": "True", "reason": reason, "message": "", "lastTransitionTime": now}


async def each(items, action, clients=CLIENTS):
    remaining = iter(items)

    async def client():
        for item in remaining:
            await action(item)

    await asyncio.gather(*(client() for _ in range(clients)))


async def until(condition_, timeout=900, pause=0.1):
    """API errors count as "not yet", since a peer may still be starting."""
    async with asyncio.timeout(timeout):
        while True:
            with contextlib.suppress(errors.ApiError):
                if await condition_():
                    return
            await asyncio.sleep(pause)


async def create(api, resource, body):
    """As a user would: the operator's own field manager would be spared some checks."""
    return await api.request("POST", resource.path(NAMESPACE), body, params={"fieldManager": "bench"})


async def patch_status(api, name, patch):
    await api.patch(resources.WORKLOADS, NAMESPACE, name, patch, subresource="status", field_manager="bench")


async def finish(api, name):
    added = {"op": "add", "path": "/status/conditions/-", "value": condition("Finished", "Succeeded")}
    await patch_status(api, name, [added])


async def make_flavor(api, name="default"):
    """Succeeds once a peer's webhook answers, so it is the first thing to make."""
    await until(lambda: create(api, resources.RESOURCE_FLAVORS, manifest(resources.RESOURCE_FLAVORS, name, {})), 180)


async def make_queues(api, count, cpu):
    await make_flavor(api)
    return await add_queues(api, [quota(cpu)] * count)


async def add_queues(api, specs):
    named = {f"q{number}": {"namespaceSelector": {}} | spec for number, spec in enumerate(specs)}
    for kind, spec_of in (resources.CLUSTER_QUEUES, named.get), (resources.LOCAL_QUEUES, lambda q: {"clusterQueue": q}):
        await submit(api, kind, (manifest(kind, name, spec_of(name)) for name in named))
    return list(named)


async def edit_queues(api, queues, spec):
    await each(
        queues, lambda name: api.patch(resources.CLUSTER_QUEUES, "", name, {"spec": spec}, field_manager="bench")
    )


async def submit(api, resource, bodies):
    await each(bodies, lambda body: create(api, resource, body))


async def conditions(api, resource):
    """Those of all its objects."""
    return [
        each
        async for page in api.pages(resource)
        for one in page
        for each in one.get("status", {}).get("conditions", ())
    ]


async def settled(stage, api, waiting):
    """Wait until the operator has counted all that wait, and has said why."""

    async def all_counted():
        counted = 0
        async for page in api.pages(resources.CLUSTER_QUEUES):
            counted += sum(queue.get("status", {}).get("pendingWorkloads", 0) for queue in page)
        return counted == waiting

    await until(all_counted, pause=1)
    await quiet(stage)


async def quiet(stage):
    """Wait until the API server has nothing left to do, so that no backlog runs into the measurement."""
    while True:
        before = stage.cpu_seconds("kube-apiserver")
        await asyncio.sleep(1)
        if stage.cpu_seconds("kube-apiserver") - before < 0.12:
            return


class _Event(msgspec.Struct):
    class Object(msgspec.Struct):
        metadata: dict[str, msgspec.Raw]

    object: Object


class Sightings:
    """When each object was first seen with some text in it. Only those events are decoded."""

    def __init__(self, text):
        self.times = {}
        self._text = text
        self._changed = asyncio.Event()

    async def count(self, wanted, timeout=900):
        async with asyncio.timeout(timeout):
            while len(self.times) < wanted:
                self._changed.clear()
                await self._changed.wait()
        return max(self.times.values())

    def see(self, line):
        if self._text in line:
            self.times.setdefault(bytes(_metadata(line)["name"]), time.perf_counter())
            self._changed.set()


async def _follow(session, url, version, see):
    """A saturated API server drops watches, so each goes on from where the last one ended."""
    while True:
        query, line = {"watch": "true", "resourceVersion": version}, b""
        async with session.get(url, params=query, timeout=aiohttp.ClientTimeout()) as response:
            async for line in response.content:
                see(line)
        if not line or "resourceVersion" not in _metadata(line):
            raise ConnectionError(f"the API server ended the benchmark's watch: {line!r}")
        version = msgspec.json.decode(_metadata(line)["resourceVersion"])


def _metadata(line):
    return msgspec.json.decode(line, type=_Event).object.metadata


@contextlib.asynccontextmanager
async def following(api, resource, see):
    """`see` gets each event from now on, as its line of JSON."""
    listed = await api.request("GET", resource.path(NAMESPACE), params={"limit": "1"})
    url = api.credentials.server + resource.path(NAMESPACE)
    async with api.credentials.session() as session, asyncio.TaskGroup() as tasks:
        follower = tasks.create_task(_follow(session, url, listed["metadata"]["resourceVersion"], see))
        yield
        follower.cancel()


@contextlib.asynccontextmanager
async def watching(api, resource, text):
    sightings = Sightings(text)
    async with following(api, resource, sightings.see):
        yield sightings
