"""Where the API server is and who we are to it, from a kubeconfig or from the Pod's ServiceAccount."""

import asyncio
import functools
import logging
import os
import ssl
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import aiohttp
import yaml

from sluiceway.kube import errors
from sluiceway.kube.internals import of_aiohttp, of_kubernetes

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_CHECK_SECONDS = 30.0

logger = logging.getLogger(__name__)


class Credentials:
    """Makes HTTP sessions that stay logged in while tokens, client certificates and the cluster's CA rotate."""

    def __init__(self, read: Callable[[], of_kubernetes.Login]) -> None:
        self._read = read
        self.configuration, self.namespace, self.proxy, self.impersonation = read()
        self.server: str = self.configuration.host
        self.authorization = ""
        self._tls_files: list[bytes] | None = None
        self._renew(reread=False)
        self._checked_at = time.monotonic()
        self._renewal: asyncio.Future[None] | None = None

    def session(self, before_send: Callable[[str], None] = lambda method: None) -> aiohttp.ClientSession:
        """A fresh session, which the caller closes. Requests give it whole URLs, starting with `server`."""
        socks = self.proxy if self.proxy and self.proxy.startswith("socks5") else None
        return aiohttp.ClientSession(
            connector=of_aiohttp.SocksConnector(socks) if socks else aiohttp.TCPConnector(limit=0),
            headers=[("User-Agent", "sluiceway"), *self.impersonation],
            proxy=None if socks else self.proxy,
            middlewares=[self._authenticate],
            request_class=of_aiohttp.request_class(lambda: self._tls, before_send),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def _authenticate(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        """A request that was turned away at the door is sent again if the files have newer credentials."""
        if time.monotonic() - self._checked_at > _CHECK_SECONDS:
            await self._renew_in_thread(reread=False)
        used = self._prepare(request)
        try:
            response = await send(request)
        except ssl.CertificateError:
            if not await self._renewed_since(used):
                raise
        else:
            if response.status != 401 or not await self._renewed_since(used):
                return response
            response.close()
        self._prepare(request)
        return await send(request)

    def _prepare(self, request: aiohttp.ClientRequest) -> tuple[str, ssl.SSLContext]:
        request.server_hostname = self.configuration.tls_server_name
        if self.authorization:
            request.headers["Authorization"] = self.authorization
        return self.authorization, self._tls

    async def _renewed_since(self, used: tuple[str, ssl.SSLContext]) -> bool:
        if used == (self.authorization, self._tls):
            await self._renew_in_thread(reread=True)
        return used != (self.authorization, self._tls)

    async def _renew_in_thread(self, *, reread: bool) -> None:
        """An exec plugin may take seconds, so it runs off the loop, once for all requests that need it."""
        if self._renewal is None or self._renewal.done():
            self._renewal = asyncio.get_running_loop().run_in_executor(None, self.try_to_renew, reread)
        await asyncio.shield(self._renewal)

    def try_to_renew(self, reread: bool) -> None:
        """What cannot be read leaves the last good credentials in use."""
        try:
            self._renew(reread=reread)
        except of_kubernetes.UNREADABLE as error:
            logger.warning("Could not renew the credentials", extra={"error": _one_line(error)})
        self._checked_at = time.monotonic()

    def _renew(self, *, reread: bool) -> None:
        if reread:
            configuration = self._read().configuration
            if configuration.host != self.server:
                raise ValueError(f"the kubeconfig now names another server, {configuration.host}")
            self.configuration = configuration
        self.authorization = (self.configuration.get_api_key_with_prefix("BearerToken") or "").strip()
        paths = self.configuration.ssl_ca_cert, self.configuration.cert_file, self.configuration.key_file
        if (files := [Path(path).read_bytes() for path in paths if path]) != self._tls_files:
            # A new context, since an old one would go on trusting a CA that has been withdrawn.
            self._tls = self._new_tls_context()
            self._tls_files = files

    def _new_tls_context(self) -> ssl.SSLContext:
        tls = ssl.create_default_context(cafile=self.configuration.ssl_ca_cert)
        if not self.configuration.verify_ssl:
            tls.check_hostname = False
            tls.verify_mode = ssl.CERT_NONE
        # The CAs of older clusters lack the key identifiers that Python 3.13 demands and kubectl does not.
        tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if self.configuration.cert_file:
            tls.load_cert_chain(self.configuration.cert_file, self.configuration.key_file)
        return tls


def load(kubeconfig: Path | None = None, context: str | None = None) -> Credentials:
    """Credentials from the given file, else $KUBECONFIG, else the Pod's ServiceAccount, else ~/.kube/config."""
    of_kubernetes.check()
    of_aiohttp.check()
    paths = str(kubeconfig or os.environ.get("KUBECONFIG", ""))
    if not paths and not context and "KUBERNETES_SERVICE_HOST" in os.environ:
        try:
            return Credentials(functools.partial(of_kubernetes.read_service_account, SERVICE_ACCOUNT))
        except of_kubernetes.UNREADABLE as error:
            raise errors.SetupError(
                f"Cannot read the ServiceAccount's credentials in {SERVICE_ACCOUNT} ({_one_line(error)}): "
                "set automountServiceAccountToken to true on the Pod, or pass --kubeconfig."
            ) from error
    paths = paths or "~/.kube/config"
    if not any(Path(path).expanduser().exists() for path in paths.split(os.pathsep) if path):
        raise errors.SetupError(
            f"No cluster to connect to: {paths} does not exist. "
            "Pass --kubeconfig, set KUBECONFIG, or start a local cluster with `sluiceway sandbox`."
        )
    try:
        # The context is fixed now: a later `kubectl config use-context` must not move a running process.
        context = context or of_kubernetes.current_context(paths)
        return Credentials(functools.partial(of_kubernetes.read_kubeconfig, paths, context))
    except of_kubernetes.UNREADABLE as error:
        raise errors.SetupError(
            f"Cannot use the kubeconfig {paths} ({_one_line(error)}): "
            "check it with `kubectl config view --minify`, or pass another with --kubeconfig."
        ) from error


def of_document(kubeconfig: dict[str, Any]) -> Credentials:
    try:
        return Credentials(functools.partial(of_kubernetes.read_document, kubeconfig))
    except of_kubernetes.UNREADABLE as error:
        raise errors.SetupError(_one_line(error)) from error


def _one_line(error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"it is not valid YAML at line {error.problem_mark.line + 1}"  # the full text could quote a token
    return " ".join(str(error).split(" in /")[0].split()).rstrip(".")
