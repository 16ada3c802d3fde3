"""The page's server. It shows what the user's credentials can read, so nobody else may get anything out of it.

Other machines cannot reach loopback. Other users of this machine and other sites in the browser do not know the secret
in the path. A site that points its own name at 127.0.0.1 fails the Host check as well.
"""

import contextlib
import hmac
import http.server
import secrets
import threading
import urllib.parse
from http import HTTPStatus
from importlib import resources
from typing import Protocol

import msgspec

from sluiceway.insight import situation
from sluiceway.web import page

_FILES = {"": "text/html", "page.css": "text/css", "page.js": "text/javascript", "icon.svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
    "Allow": "GET",
}


class Source(Protocol):
    @property
    def notes(self) -> list[str]: ...
    def situation(self) -> situation.Situation: ...


class Server(http.server.ThreadingHTTPServer):
    def __init__(self, port: int, source: Source, namespace: str | None) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.secret = secrets.token_urlsafe(24)
        self.url = f"http://127.0.0.1:{self.server_port}/{self.secret}/"
        self._source, self._namespace, self._lock = source, namespace, threading.Lock()

    def view(self, query: dict[str, str]) -> bytes:
        with self._lock:  # explaining tries things out on the manager's books
            chosen = page.Choice(query.get("queue"), query.get("search", ""), query.get("workload", ""))
            return msgspec.json.encode(page.of(self._source.situation(), self._namespace, chosen, self._source.notes))


class _Handler(http.server.BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        secret, slash, name = path.removeprefix("/").partition("/")
        # Any port will do, so that the page works through `ssh -L`.
        if self.headers.get("Host", "").rsplit(":", 1)[0] not in ("127.0.0.1", "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif not hmac.compare_digest(secret.encode(), self.server.secret.encode()) or not slash:
            self.send_error(HTTPStatus.NOT_FOUND)
        elif name == "view":
            self._reply(HTTPStatus.OK, "application/json", self.server.view(dict(urllib.parse.parse_qsl(query))))
        elif name in _FILES:
            file = resources.files("sluiceway.web") / "static" / (name or "index.html")
            self._reply(HTTPStatus.OK, _FILES[name], file.read_bytes())
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        """Also called for any other method, and for a request that cannot be read. It repeats nothing of it."""
        status = HTTPStatus.METHOD_NOT_ALLOWED if code == HTTPStatus.NOT_IMPLEMENTED else HTTPStatus(code)
        self._reply(status, "text/plain", f"{status.phrase}. Use the address that `sluiceway ui` printed.\n".encode())

    def log_message(self, *_: object, **__: object) -> None:
        """Each request's line holds the secret."""

    def _reply(self, status: HTTPStatus, media_type: str, body: bytes) -> None:
        self.send_response(status)
        for name, value in {
            "Content-Type": f"{media_type}; charset=utf-8",
            "Content-Length": len(body),
            **_HEADERS,
        }.items():
            self.send_header(name, str(value))
        with contextlib.suppress(ConnectionError):  # the page has moved on
            self.end_headers()
            self.wfile.write(body)
