"""The page's servers, fed from a core test world."""

import asyncio
import contextlib
import http.client
import ssl
import threading
import time
import urllib.parse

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
        self.lost = None  # a Contact

    @property
    def revision(self):
        return self.world._version, len(self.world.objects)

    @property
    def contact(self):
        return self.lost or following.Contact(time.time(), "")

    def fresh(self):
        return situation.Situation(list(self.world.objects.values()), self.world.config, time.time())


def on_racks(*manifests):
    source = Source()
    source.world = racked.world()
    source.world.now = time.time() - 3600
    source.world.apply(*manifests)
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
        path = parts.path + (f"?{urllib.parse.urlencode(query)}" if query else "")
        client.putrequest(method, path, skip_host="Host" in dict(headers))
        for header in headers:
            client.putheader(*header)
        client.endheaders()
        reply = client.getresponse()
        return reply, reply.read().decode()
