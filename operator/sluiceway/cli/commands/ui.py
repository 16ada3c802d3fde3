"""`sluiceway ui` and `sluiceway serve-page`."""

import contextlib
import ipaddress
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sluiceway.api import printable
from sluiceway.cli import options, output, sigterm
from sluiceway.kube.blocking import connection

if TYPE_CHECKING:
    from sluiceway.cluster import loading
    from sluiceway.web import snapshots

_PROXY = "Authenticating proxy"


def ui(
    *,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1.", show_default="a free one")] = 0,
    namespace: Annotated[
        str | None,
        typer.Option("--namespace", "-n", help="Only this namespace.", callback=output.without_equals_sign),
    ] = None,
    estimates: output.Estimates = True,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    config_file: options.ConfigFile = None,
) -> None:
    """Serve a read-only live page of the queues, their waiting lines and each job's explanation, on loopback."""
    import asyncio
    import logging

    from sluiceway.cluster import loading
    from sluiceway.web import private

    def report(problem: str) -> None:
        message = f"warning: the page is stale: {problem}" if problem else "The page is live again."
        typer.echo(printable.plain(message), err=True)

    async def serve() -> None:
        async with contextlib.AsyncExitStack() as stack:
            try:
                url = await stack.enter_async_context(private.serving(kept, namespace or only, port))
            except OSError as error:
                raise connection.Failure(f"Cannot listen on port {port}: {error.strerror}") from error
            typer.echo(url)
            typer.echo("Open this address in a browser. Whoever has it sees what you can. Ctrl-C stops it.", err=True)
            await asyncio.Event().wait()

    logging.getLogger("sluiceway.kube").setLevel(logging.ERROR)  # each retry would warn of what `report` says once
    with options.reporting_failures(), contextlib.suppress(KeyboardInterrupt):
        cluster = connection.Connection(kubeconfig, context)
        loaded = loading.load(cluster, namespace, config_file, with_usage=True)
        only = next((each.namespace for each in loaded.listings if each.resource.kind == "Workload"), None)
        kept = _follow(cluster, loaded, report, estimates=estimates)
        asyncio.run(serve())


@sigterm.heeded_from_the_start()
def serve_page(
    *,
    address: Annotated[str, typer.Option(metavar="HOST:PORT", help="Where to listen.")] = ":8080",
    cert_dir: Annotated[Path | None, typer.Option(help="Serve TLS, with tls.crt and tls.key from here.")] = None,
    certificate_secret: Annotated[
        str, typer.Option(help="Make and renew the files of --cert-dir, and share them in this Secret.")
    ] = "",
    service: Annotated[str, typer.Option(help="The Service that such a certificate is for.")] = "sluiceway-page",
    plain_http: Annotated[
        bool, typer.Option("--plain-http", help="Serve without TLS, where something else encrypts the network.")
    ] = False,
    estimates: output.Estimates = True,
    proxy_user: Annotated[
        str, typer.Option(help="The Kubernetes user whose token the proxy sends.", rich_help_panel=_PROXY)
    ] = "",
    user_header: Annotated[str, typer.Option(help="Names the viewer.", rich_help_panel=_PROXY)] = "X-Forwarded-User",
    groups_header: Annotated[
        str, typer.Option(help="Names their groups.", rich_help_panel=_PROXY)
    ] = "X-Forwarded-Groups",
    user_prefix: Annotated[str, typer.Option(help="Goes before the viewer's name.", rich_help_panel=_PROXY)] = "",
    groups_prefix: Annotated[str, typer.Option(help="Goes before each group's.", rich_help_panel=_PROXY)] = "",
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    config_file: options.ConfigFile = None,
) -> None:
    """Serve that page to everyone who signs in, each seeing what their RBAC allows. The chart runs this."""
    import logging

    import uvloop

    from sluiceway.cluster import loading
    from sluiceway.controller import logs
    from sluiceway.kube import credentials, errors
    from sluiceway.web import shared, sign_in

    def report(problem: str) -> None:
        if problem:
            logging.getLogger(__name__).warning("The page is stale", extra={"error": problem})
        else:
            logging.getLogger(__name__).info("The page is live again")

    logs.configure("info")
    proxy = sign_in.Proxy(proxy_user, user_header, groups_header, user_prefix, groups_prefix) if proxy_user else None
    tls = shared.Tls(cert_dir, certificate_secret, service) if cert_dir else None
    with options.reporting_failures():
        if certificate_secret and not tls:
            raise connection.Failure("--certificate-secret needs --cert-dir.")
        if not (tls or plain_http or _is_loopback(address)):
            raise connection.Failure("Visitors' tokens would cross the network: pass --cert-dir, or --plain-http.")
        cluster = connection.Connection(kubeconfig, context)
        kept = _follow(cluster, loading.load(cluster, None, config_file, with_usage=True), report, estimates=estimates)
        try:
            uvloop.run(shared.serve(kept, credentials.load(kubeconfig, context), address, tls, proxy))
        except errors.SetupError as error:
            raise connection.Failure(str(error)) from error


def _is_loopback(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _follow(
    cluster: connection.Connection, loaded: "loading.Loaded", report: Callable[[str], None], *, estimates: bool
) -> "snapshots.Snapshots":
    from sluiceway.cluster import following, loading
    from sluiceway.controller import gc_tuning
    from sluiceway.web import past, pods, snapshots

    gc_tuning.collect_seldom()
    sys.setswitchinterval(0.001)  # a request waits this long for each busy thread, at every system call
    loading.read_workers(cluster, loaded)
    follower = following.Follower(cluster, loaded, report=report)
    return snapshots.Snapshots(
        follower, estimates=estimates, pod_lists=pods.Pods(cluster.read), history=past.Past(cluster)
    )
