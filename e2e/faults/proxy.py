"""Stands between the operator and the real API server, and spoils the requests that it is told to."""

import asyncio
import collections
import contextlib
import json
import ssl
import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import aiohttp
from aiohttp import web

from sluiceway.sandbox import credentials, loopback

_PASSED_ON = ("Accept", "Content-Type", "Retry-After")


@dataclass
class Call:
    replica: str
    method: str
    path: str
    query: dict[str, str]
    body: bytes
    headers: dict[str, str]
    term: int  # 0 if it does not come from the leader
    arrived: float = field(default_factory=time.monotonic)

    @property
    def watches(self):
        return "watch" in self.query and "/leases" not in self.path

    @property
    def writes(self):
        """Whether it changes a job, a Pod, a Workload or a queue."""
        groups = "/apis/batch/", "/apis/apps/", "/apis/kueue.x-k8s.io/"
        return self.method != "GET" and (self.path.startswith(groups) or "/pods/" in self.path)


@dataclass(eq=False)
class Rule:
    """`effect(proxy, call)` answers the first `times` calls that match. With no answer, the connection is dropped."""

    matches: Callable[[Call], bool]
    effect: Callable[["Proxy", Call], Awaitable[web.Response | None]]
    times: float = float("inf")
    hits: list[Call] = field(default_factory=list)


def reply(status):
    """The request never reaches the API server."""

    async def effect(proxy, call):
        body = {"kind": "Status", "apiVersion": "v1", "status": "Failure", "message": "injected", "code": status}
        return web.json_response(body, status=status, headers={"Retry-After": "1"} if status == 429 else {})

    return effect


async def drop(proxy, call):
    """The request gets nowhere, and neither does an answer. To let it land late, give it to `Proxy.deliver`."""


async def lose_reply(proxy, call):
    await proxy.forward(call)


class Proxy:
    def __init__(self, plane, upstream_url=None):
        self.url = f"https://{loopback.HOST}:{loopback.claim_port()}"
        self.tokens = {}  # by token, the replica that it lets in; any other is left to the API server to refuse
        self.writes = collections.Counter()  # by replica
        self.leader = ""  # the replica whose write to the Lease was the last to succeed
        self.expiries = 0  # how often the API server has said that a watch has expired
        self.outdated_writes = set()  # the versions that were stored for a leader whose term was over
        self.lapse_seconds = 2.0  # after so long with no renewal, the holder of the Lease may have given up its term
        self._term, self._renewed_at = 0, 0.0
        self._plane, self._upstream_url = plane, upstream_url or plane.url
        self._lock = threading.Lock()
        self._lagging = []
        self._rules = []
        self._watches = {}
        self._expired = set()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._run(self._listen())

    @contextlib.contextmanager
    def spoiling(self, matches, effect, times=float("inf")):
        rule = Rule(matches, effect, times)
        with self._lock:
            self._rules = [*self._rules, rule]
        try:
            yield rule
        finally:
            with self._lock:
                self._rules = [each for each in self._rules if each is not rule]

    @contextlib.contextmanager
    def lagging(self, suffix):
        """The watches of one kind stay open, but bring their events only when the block ends."""
        self._lagging.append(suffix)
        try:
            yield
        finally:
            self._lagging.remove(suffix)

    def deliver(self, call):
        """Send a call that was dropped earlier, and return the API server's status, or None if it is down."""
        with contextlib.suppress(aiohttp.ClientError):
            return self._run(self.forward(call)).status

    def open_watches(self):
        return list(self._watches.values())

    def end_watches(self, matches=lambda call: call.watches):
        async def end():
            ended = {task: call for task, call in self._watches.items() if matches(call)}
            for task in ended:
                task.cancel()
            return list(ended.values())

        return self._run(end())

    def expire_watches(self, calls):
        """When each of these comes again it asks for a version long gone, so the API server itself says so."""
        self._expired |= {(call.replica, call.path) for call in calls}

    def close(self):
        self._run(self._hang_up())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def forward(self, call):
        async with self._request(call) as answer:
            body = await answer.read()
        if answer.ok and call.method != "GET" and "/leases" in call.path:
            leader = "" if b'"holderIdentity":""' in call.body else call.replica
            self._term += leader != self.leader or time.monotonic() > self._renewed_at + self.lapse_seconds
            self.leader, self._renewed_at = leader, call.arrived
        elif answer.ok and call.writes and call.method == "PATCH" and call.term != self._term:
            self.outdated_writes.add(int(json.loads(body)["metadata"]["resourceVersion"]))
        return web.Response(status=answer.status, body=body, headers=_passed_on(answer.headers))

    def _request(self, call):
        url = self._upstream_url + call.path
        return self._upstream.request(call.method, url, params=call.query, data=call.body or None, headers=call.headers)

    async def _serve(self, request):
        token = request.headers.get("Authorization", "").partition(" ")[2]
        replica = self.tokens.get(token, "")
        token = self._plane.credentials.tokens[credentials.OPERATOR] if replica else token
        headers = _passed_on(request.headers) | {"Authorization": f"Bearer {token}"}
        with contextlib.suppress(aiohttp.ClientError, OSError):
            term = self._term if replica == self.leader else 0
            call = Call(replica, request.method, request.path, dict(request.query), await request.read(), headers, term)
            if (response := await self._answer(request, call)) is not None:
                return response
        if request.transport:
            request.transport.abort()
        return web.Response()

    async def _answer(self, request, call):
        self.writes[call.replica] += call.writes
        for rule in self._rules:
            if len(rule.hits) < rule.times and rule.matches(call):
                rule.hits.append(call)
                return await rule.effect(self, call)
        if "watch" not in call.query:
            return await self.forward(call)
        if must_expire := (call.replica, call.path) in self._expired:
            call.query["resourceVersion"] = "1"
        self._watches[task := asyncio.current_task()] = call
        try:
            async with self._request(call) as answer:
                if answer.status in (200, 410) and must_expire:  # an API server that is restarting has not said so
                    self._expired.discard((call.replica, call.path))
                stream = web.StreamResponse(status=answer.status, headers=_passed_on(answer.headers))
                await stream.prepare(request)
                async for chunk in answer.content.iter_any():
                    self.expiries += b'"code":410' in chunk
                    while call.path.endswith(tuple(self._lagging)):  # noqa: ASYNC110
                        await asyncio.sleep(0.02)
                    await stream.write(chunk)
                return stream
        except asyncio.CancelledError:
            return None
        finally:
            del self._watches[task]

    async def _listen(self):
        trusted = ssl.create_default_context(cafile=self._plane.credentials.ca_file)
        self._upstream = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=trusted), timeout=aiohttp.ClientTimeout()
        )
        folder = self._plane.credentials.write_serving_certificate(self._plane.state / "proxy")
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(folder / "tls.crt", folder / "tls.key")
        server = web.Server(self._serve, access_log=None, handler_cancellation=True)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, loopback.HOST, int(self.url.rpartition(":")[2]), ssl_context=tls).start()

    async def _hang_up(self):
        await self._runner.cleanup()
        await self._upstream.close()
        for transport in list(self._loop._transports.values()):  # those that wait for a TLS farewell
            transport.abort()
        await asyncio.sleep(0)

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()


def _passed_on(headers):
    return {name: headers[name] for name in _PASSED_ON if name in headers}
