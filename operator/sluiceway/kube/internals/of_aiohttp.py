"""What aiohttp has no option for: a last look before a request is sent, a TLS context that changes, and SOCKS."""

import asyncio
import socket
import ssl
from collections.abc import Callable
from typing import Any

import aiohttp
import yarl
from aiohttp import client_proto, connector

from sluiceway.kube.internals import checks

USES = {
    "aiohttp:ClientSession._request": "_request_class send",
    "aiohttp:ClientRequest.send": "conn write_headers",
    "aiohttp:TCPConnector._get_ssl_context": "ssl",
    "aiohttp:TCPConnector.connect": "_create_connection",
    "aiohttp:TCPConnector._create_direct_connection": "_factory",
}

_SOCKS_PORT = 1080
_SOCKS_SECONDS = 30


def check() -> None:
    checks.require_uses("aiohttp", USES)


def request_class(tls: Callable[[], ssl.SSLContext], before_send: Callable[[str], None]) -> type[aiohttp.ClientRequest]:
    """Each new connection asks for `tls`. `before_send` gets the method once connected, and may raise."""

    class Request(aiohttp.ClientRequest):
        @property
        def ssl(self) -> ssl.SSLContext:
            return tls()

        async def send(self, conn: connector.Connection) -> aiohttp.ClientResponse:
            before_send(self.method)
            return await super().send(conn)

    return Request


class SocksConnector(aiohttp.TCPConnector):
    """As with kubectl, it is the proxy that resolves the server's name."""

    def __init__(self, proxy: str) -> None:
        super().__init__(limit=0)
        self._socks = yarl.URL(proxy)

    async def _create_connection(self, req: aiohttp.ClientRequest, *_: Any, **__: Any) -> client_proto.ResponseHandler:
        tunnel = await asyncio.to_thread(self._tunnel, req.url)
        tls: dict[str, Any] = {"ssl": req.ssl, "server_hostname": req.server_hostname or req.url.raw_host}
        options = tls if req.is_ssl() else {}
        return (await asyncio.get_running_loop().create_connection(self._factory, sock=tunnel, **options))[1]

    def _tunnel(self, to: yarl.URL) -> socket.socket:
        import socks

        tunnel = socks.create_connection(
            (to.raw_host, to.port),
            timeout=_SOCKS_SECONDS,
            proxy_type=socks.SOCKS5,
            proxy_addr=self._socks.host,
            proxy_port=self._socks.port or _SOCKS_PORT,
            proxy_username=self._socks.user,
            proxy_password=self._socks.password,
        )
        return socket.socket(fileno=tunnel.detach())
