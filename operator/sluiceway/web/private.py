"""The page of `sluiceway ui`. It shows what the user's credentials can read, so nobody else may get anything out of it.

Other machines cannot reach loopback. Other users of this machine and other sites in the browser do not know the secret
in the path. A site that points its own name at 127.0.0.1 fails the Host check as well.
"""

import contextlib
import hmac
import secrets
from collections.abc import AsyncIterator

from aiohttp import typedefs, web

from sluiceway.web import page, server, snapshots

_ADVICE = "Use the address that `sluiceway ui` printed.\n"


@contextlib.asynccontextmanager
async def serving(kept: snapshots.Snapshots, namespace: str | None, port: int = 0) -> AsyncIterator[str]:
    """Yields the page's address. Raises OSError if the port cannot be had."""
    secret = secrets.token_urlsafe(24)

    @web.middleware
    async def guard(request: web.Request, handler: typedefs.Handler) -> web.StreamResponse:
        # Any port will do, so that the page works through `ssh -L`.
        if request.headers.get("Host", "").rsplit(":", 1)[0] not in ("127.0.0.1", "localhost"):
            raise web.HTTPForbidden(text=_ADVICE)
        given, slash, _ = request.raw_path.removeprefix("/").partition("/")
        if not hmac.compare_digest(given.encode(errors="replace"), secret.encode()) or not slash:
            raise web.HTTPNotFound(text=_ADVICE)
        return await handler(request)

    async def identify(_: web.Request) -> page.Viewer:
        return page.Viewer(namespaces=frozenset([namespace]) if namespace else None)

    # The router's comparison takes the longer the more of it is right, so only `guard` is to know the secret.
    app = server.application(kept, identify, guard, prefix="/{secret}")
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1.0)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", port).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/{secret}/"
    finally:
        await runner.cleanup()
