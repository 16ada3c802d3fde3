"""The page's two routes: its files, and `view`, which is all that they show. Nothing else is served or accepted."""

import asyncio
import concurrent.futures
import logging
from collections.abc import Awaitable, Callable
from importlib import resources
from pathlib import PurePath

import msgspec
from aiohttp import typedefs, web

from sluiceway.web import lists, page, snapshots

Identify = Callable[[web.Request], Awaitable[page.Viewer]]

MOST_WAITING = 64

_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
}

log = logging.getLogger(__name__)


def application(
    kept: snapshots.Snapshots, identify: Identify, *guards: typedefs.Middleware, prefix: str = ""
) -> web.Application:
    """`identify` raises an HTTP error for one who may see nothing."""
    # One at a time, since explaining tries things out on the manager's books.
    worker, places = concurrent.futures.ThreadPoolExecutor(1), asyncio.Semaphore(MOST_WAITING)

    async def view(request: web.Request) -> web.Response:
        viewer, chosen = await identify(request), lists.Choice.of(request.query)
        if places.locked():
            raise web.HTTPTooManyRequests(text="The page's server is busy.")
        async with places:
            try:
                found = await asyncio.get_running_loop().run_in_executor(worker, page.of, kept, viewer, chosen)
            except Exception as error:
                log.exception("Could not answer")
                raise web.HTTPInternalServerError(text="The page's server failed: its log says why.") from error
        response = web.Response(body=msgspec.json.encode(found), content_type="application/json")
        response.enable_compression()
        return response

    async def finish(_: web.Application) -> None:
        worker.shutdown(wait=False, cancel_futures=True)

    app = web.Application(middlewares=guards)
    app.on_response_prepare.append(_add_headers)
    app.on_cleanup.append(finish)
    app.router.add_get(f"{prefix}/view", view, allow_head=False)
    for path, handler in _files().items():
        app.router.add_get(f"{prefix}/{path.removesuffix('index.html')}", handler, allow_head=False)
    return app


def _files() -> dict[str, typedefs.Handler]:
    def sender(body: bytes, media_type: str) -> typedefs.Handler:
        async def send(_: web.Request) -> web.Response:
            return web.Response(body=body, content_type=media_type, charset="utf-8")

        return send

    static = resources.files("sluiceway.web") / "static"
    return {
        folder + file.name: sender(file.read_bytes(), media_type)
        for folder, files in (("", static.iterdir()), ("vendor/", (static / "vendor").iterdir()))
        for file in files
        if (media_type := _MEDIA_TYPES.get(PurePath(file.name).suffix))
    }


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
