"""The page's servers, fed from a core test world."""

import asyncio
import contextlib
import http.client
import ssl
import threading
import time
import urllib.parse

from sluiceway.api import names, records
from sluiceway.cluster import following
from sluiceway.insight import situation
from tests.core import builders, driver
from tests.insight import racked


class Source:
    """Change the `world`, and the page follows. Its time began an hour ago."""

    def __init__(self, *manifests, **configuration):
        self.world = driver.World(**configuration)
        self.world.now = time.time() - 3600
        self.world.apply(*manifests)
        self.beside = []  # objects of kinds that the manager does not read
        self._working = threading.Lock()
        self.lost = None  # a Contact

    @property
    def revision(self):
        return self.world._version, len(self.world.objects)

    @property
    def contact(self):
        return self.lost or following.Contact(time.time(), "")

    @contextlib.contextmanager
    def slow(self):
        """No new situation is ready until the block ends."""
        with self._working:
            yield

    def fresh(self):
        with self._working:
            pass
        return situation.Situation(list(self.world.objects.values()), self.world.config, time.time())

    def stored(self, kind):
        bodies = [body for body in [*self.world.objects.values(), *self.beside] if body["kind"] == kind]
        return {
            body["metadata"].get("uid", body["metadata"]["name"]): records.workload(body)
            if kind == "Workload"
            else body
            for body in bodies
        }


def on_racks(*manifests):
    source = Source()
    source.world = racked.world()
    source.world.now = time.time() - 3600
    source.world.apply(*manifests)
    return source


def with_workers():
    """East runs a job of each of two namespaces. West, to which another is offered, cannot be reached."""
    parameters = {"apiGroup": names.GROUP, "kind": "MultiKueueConfig", "name": "both"}
    source = Source(
        builders.manifest(
            "AdmissionCheck", "send", spec={"controllerName": names.MULTIKUEUE_CONTROLLER, "parameters": parameters}
        ),
        *builders.queue("q", {"cpu": 10}, admissionChecks=["send"]),
    )
    world = source.world
    world.set_condition("AdmissionCheck", "send", "Active")
    world.apply(builders.workload("sent", "q", 2), builders.workload("offered", "q"))
    world.apply(*within("other", builders.local_queue("far", "q"), builders.workload("hidden", "far", 3)))
    for name in ("sent", "hidden"):
        (check,) = world.status("Workload", name)["admissionChecks"]
        world.patch(
            "Workload", name, {"status": {"clusterName": "east", "admissionChecks": [check | {"state": "Ready"}]}}
        )
    world.patch("Workload", "offered", {"status": {"nominatedClusterNames": ["west"]}})
    world.settle()

    def worker(name, status, message):
        active = {"type": "Active", "status": status, "reason": "Test", "message": message}
        conditions = [active | {"lastTransitionTime": "2026-01-01T00:00:00Z"}]
        spec = {"clusterSource": {"kubeConfig": {"location": f"kubeconfig-{name}"}}}
        return builders.manifest("MultiKueueCluster", name, spec=spec, status={"conditions": conditions})

    source.beside = [
        builders.manifest("MultiKueueConfig", "both", spec={"clusters": ["east", "west"]}),
        worker("east", "True", "Connected"),
        worker("west", "False", "Secret kubeconfig-west does not exist"),
        worker("unused", "True", "Connected"),
    ]
    return source


def within(namespace, *manifests):
    moved = (driver.merged(each, {"metadata": {"namespace": namespace}}) for each in manifests)
    return builders.manifest("Namespace", namespace), *moved


@contextlib.contextmanager
def in_a_thread(serving):
    """Enters an asynchronous context manager on a loop of its own."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        entered = asyncio.run_coroutine_threadsafe(serving.__aenter__(), loop).result()
        try:
            yield entered
        finally:
            asyncio.run_coroutine_threadsafe(serving.__aexit__(None, None, None), loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def fetch(url, method="GET", headers=(), trust=None, **query):
    """The reply and its text. `headers` are pairs, so that one can be repeated. `trust` is a CA and a host name."""
    parts = urllib.parse.urlsplit(url)
    with contextlib.closing(http.client.HTTPConnection(parts.netloc, timeout=60)) as client:
        if trust:
            authority, host = trust
            client.connect()
            client.sock = ssl.create_default_context(cadata=authority).wrap_socket(client.sock, server_hostname=host)
        encoded = urllib.parse.urlencode(query) or parts.query
        path = f"{parts.path}?{encoded}" if encoded else parts.path
        client.putrequest(method, path, skip_host="Host" in dict(headers))
        for header in headers:
            client.putheader(*header)
        client.endheaders()
        reply = client.getresponse()
        return reply, reply.read().decode()
