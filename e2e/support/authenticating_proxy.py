"""A reverse proxy that does what docs/operate/page.md asks of one. It serves the page with TLS, under a path."""

import contextlib
import http.server
import secrets
import ssl
import threading

from sluiceway.kube import certificates
from sluiceway.sandbox import loopback

_PATH = "/queues/"
_PASSED_BACK = ("Content-Type", "Content-Security-Policy", "Cache-Control", "WWW-Authenticate")


class Proxy(http.server.ThreadingHTTPServer):
    """`fetch(path, headers=)` asks the page. Proxies differ in the status that a script gets with no session."""

    daemon_threads = False  # so that closing waits for them

    def __init__(self, fetch, token, status_without_session):
        super().__init__((loopback.HOST, 0), _Handler)
        self.fetch = fetch
        self.token = token
        self.status_without_session = status_without_session
        self.next_to_sign_in = None  # a user, and their groups
        self.sessions = {}

    @contextlib.contextmanager
    def serving(self, directory):
        """Yields the address that people open."""
        pair = certificates.server(certificates.authority("proxy"), [loopback.HOST])
        (directory / "proxy.pem").write_bytes(pair.cert + pair.key)
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(directory / "proxy.pem")
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever).start()
        with self:
            try:
                yield f"https://{loopback.HOST}:{self.server_address[1]}{_PATH}"
            finally:
                self.shutdown()


class _Handler(http.server.BaseHTTPRequestHandler):
    def handle(self):
        with contextlib.suppress(ssl.SSLError, ConnectionError):  # a browser drops the connections that it did not need
            super().handle()

    def do_GET(self):
        proxy = self.server
        is_person = self.headers["Sec-Fetch-Mode"] == "navigate"
        if self.path == "/sign-in" and not is_person:  # such as for the icon, which follows redirects
            self._answer(401, {})
        elif self.path == "/sign-in":
            cookie = f"session={secrets.token_hex(8)}"
            proxy.sessions[cookie] = proxy.next_to_sign_in
            self._answer(302, {"Location": _PATH, "Set-Cookie": f"{cookie}; Secure; HttpOnly"})
        elif signed_in := proxy.sessions.get(self.headers["Cookie"]):
            user, groups = signed_in
            vouching = {
                "Authorization": f"Bearer {proxy.token}",
                "X-Forwarded-User": user,
                "X-Forwarded-Groups": groups,
            }
            reply, text = proxy.fetch(self.path.removeprefix(_PATH), headers=list(vouching.items()))
            self._answer(
                reply.status, {name: reply.headers[name] for name in _PASSED_BACK if name in reply.headers}, text
            )
        else:
            status = 302 if is_person else proxy.status_without_session
            self._answer(status, {"Location": "/sign-in"})

    def _answer(self, status, headers, text=""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(text.encode())}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())
