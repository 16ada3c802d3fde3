"""The page as the chart deploys it: one ServiceAccount reads the cluster, and each viewer sees their part of that."""

import asyncio
import contextlib
import functools
import signal
from pathlib import Path
from typing import NamedTuple

from aiohttp import web

from sluiceway.api import resources
from sluiceway.controller.serve import listeners, shared_certificate
from sluiceway.kube import client, credentials, errors, reviews
from sluiceway.web import server, sign_in, snapshots

_REVIEW_SECONDS = 4  # the browser gives up after five


class Tls(NamedTuple):
    cert_dir: Path
    secret: str = ""  # with one, the page makes the certificate itself, and its replicas share it there
    service: str = ""


async def serve(
    kept: snapshots.Snapshots,
    login: credentials.Credentials,
    address: str,
    tls: Tls | None,
    proxy: sign_in.Proxy | None,
) -> None:
    """Until SIGTERM or SIGINT. Raises SetupError."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with client.Client(login, timeout=_REVIEW_SECONDS) as api, contextlib.AsyncExitStack() as stack:
        if tls and tls.secret:
            stack.callback((await _issue_certificates(api, tls)).cancel)
        certificate = listeners.Certificate(tls.cert_dir) if tls else None
        if certificate:
            stack.callback(asyncio.create_task(certificate.keep_loaded()).cancel)
        app = server.application(kept, sign_in.SignIn(reviews.Reviewer(api), lambda: kept.latest.namespaces, proxy))
        app.router.add_get("/healthz", _alive)
        async with listeners.serving(app, address, certificate.context if certificate else None):
            await stop.wait()


async def _issue_certificates(api: client.Client, tls: Tls) -> asyncio.Task[None]:
    """The first now, and the later ones in the task."""
    secret = resources.SECRETS, api.credentials.namespace, tls.secret
    refresh = functools.partial(_refresh_certificate, api, tls)
    try:
        await refresh()
    except errors.ApiError as error:
        raise errors.SetupError(f"cannot keep the page's certificate in Secret {tls.secret} ({error}).") from error
    return asyncio.create_task(shared_certificate.keep_fresh(api, [secret], refresh))


async def _refresh_certificate(api: client.Client, tls: Tls) -> None:
    while True:
        with contextlib.suppress(errors.Conflict):  # another replica was quicker: take what it wrote
            files = await shared_certificate.current(
                api, api.credentials.namespace, tls.secret, tls.service, tls.cert_dir
            )
            shared_certificate.save(files, tls.cert_dir)
            return


async def _alive(_: web.Request) -> web.Response:
    """Also without contact to the cluster: the page then says so, which is more than no page does."""
    return web.Response(text="ok")
