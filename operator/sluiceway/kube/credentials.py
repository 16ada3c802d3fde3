"""Where the API server is and who we are to it, from a kubeconfig or from the Pod's ServiceAccount."""

import asyncio
import functools
import logging
import os
import ssl
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

import aiohttp
import yaml
from kubernetes.client import Configuration, rest
from kubernetes.config import ConfigException, incluster_config, kube_config

from sluiceway.kube import errors

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_TOKEN_CHECK_SECONDS = 30.0
# The official loader lets a malformed file raise nearly anything.
_UNREADABLE = (ConfigException, OSError, yaml.YAMLError, ValueError, TypeError, KeyError, AttributeError)

logger = logging.getLogger(__name__)


class Credentials:
    """Makes HTTP sessions that stay logged in while tokens rotate."""

    def __init__(self, read: Callable[[], tuple[Configuration, str]]) -> None:
        self._read = read
        self.configuration, self.namespace = read()
        self.server: str = self.configuration.host
        self._tls = ssl.create_default_context(cafile=self.configuration.ssl_ca_cert)
        if not self.configuration.verify_ssl:
            self._tls.check_hostname = False
            self._tls.verify_mode = ssl.CERT_NONE
        # The CAs of older clusters lack the key identifiers that Python 3.13 demands and kubectl does not.
        self._tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self.authorization = ""
        self._renew(reread=False)
        self._checked_at = time.monotonic()
        self._renewal: asyncio.Future[None] | None = None

    def session(self, request_class: type[aiohttp.ClientRequest] = aiohttp.ClientRequest) -> aiohttp.ClientSession:
        """A fresh session, which the caller closes. Requests give it whole URLs, starting with `server`."""
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=self._tls),
            headers={"User-Agent": "sluiceway"},
            proxy=self.proxy(),
            middlewares=[self._authenticate],
            request_class=request_class,
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    def proxy(self) -> str | None:
        proxy: str | None = self.configuration.proxy
        if proxy not in urllib.request.getproxies().values():
            return proxy  # the kubeconfig's proxy-url
        # As with kubectl, the environment's proxy is not for loopback or for the hosts in NO_PROXY.
        direct = f"{self.configuration.no_proxy or ''},localhost,127.0.0.0/8,::1"
        return None if rest.should_bypass_proxies(self.server, direct) else proxy

    async def _authenticate(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        if time.monotonic() - self._checked_at > _TOKEN_CHECK_SECONDS:
            await self._renew_in_thread(reread=False)
        request.server_hostname = self.configuration.tls_server_name
        if used := self.authorization:
            request.headers["Authorization"] = used
        response = await send(request)
        if response.status != 401:
            return response
        if used == self.authorization:
            await self._renew_in_thread(reread=True)
        if used == self.authorization:
            return response
        response.close()
        request.headers["Authorization"] = self.authorization
        return await send(request)

    async def _renew_in_thread(self, *, reread: bool) -> None:
        """An exec plugin may take seconds, so it runs off the loop, once for all requests that need it."""
        if self._renewal is None or self._renewal.done():
            self._renewal = asyncio.get_running_loop().run_in_executor(None, self.try_to_renew, reread)
        await asyncio.shield(self._renewal)

    def try_to_renew(self, reread: bool) -> None:
        try:
            self._renew(reread=reread)
        except _UNREADABLE as error:
            logger.warning("Could not renew the credentials", extra={"error": _one_line(error)})
        self._checked_at = time.monotonic()

    def _renew(self, *, reread: bool) -> None:
        if reread:
            configuration, _ = self._read()
            if configuration.host != self.server:
                raise ConfigException(f"the kubeconfig now names another server, {configuration.host}")
            self.configuration = configuration
        self.authorization = (self.configuration.get_api_key_with_prefix("BearerToken") or "").strip()
        if self.configuration.cert_file:
            self._tls.load_cert_chain(self.configuration.cert_file, self.configuration.key_file)


def load(kubeconfig: Path | None = None, context: str | None = None) -> Credentials:
    """Credentials from the given file, else $KUBECONFIG, else the Pod's ServiceAccount, else ~/.kube/config."""
    paths = str(kubeconfig or os.environ.get("KUBECONFIG", ""))
    if not paths and not context and "KUBERNETES_SERVICE_HOST" in os.environ:
        try:
            return Credentials(_read_service_account)
        except _UNREADABLE as error:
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
        return Credentials(functools.partial(_read_kubeconfig, paths, context or _current_context(paths)))
    except _UNREADABLE as error:
        raise errors.SetupError(
            f"Cannot use the kubeconfig {paths} ({_one_line(error)}): "
            "check it with `kubectl config view --minify`, or pass another with --kubeconfig."
        ) from error


def _read_service_account() -> tuple[Configuration, str]:
    configuration = Configuration()
    loader = incluster_config.InClusterConfigLoader(str(SERVICE_ACCOUNT / "token"), str(SERVICE_ACCOUNT / "ca.crt"))
    loader.load_and_set(configuration)
    return configuration, (SERVICE_ACCOUNT / "namespace").read_text().strip()


class _Files(kube_config.KubeConfigMerger):  # type: ignore[misc]
    """The official merger reads UTF-8 only, and takes the last file's current-context where kubectl takes the first."""

    config_merged: Any

    def load_config(self, path: str) -> None:
        config = yaml.safe_load(Path(path).read_bytes()) or {}
        if not isinstance(config, dict):
            raise ConfigException(f"{path} is not a kubeconfig")
        if self.config_merged is None:
            self.config_merged = kube_config.ConfigNode("it", {"clusters": [], "contexts": [], "users": []}, path)
        for section in ("clusters", "contexts", "users"):
            self._merge(section, config.get(section) or [], path)
        if context := config.get("current-context"):
            self.config_merged.value.setdefault("current-context", context)


class _Loader(kube_config.KubeConfigLoader):  # type: ignore[misc]
    """The official loader logs that an exec plugin failed, and goes on as nobody."""

    def _load_from_exec_plugin(self) -> bool:
        if "exec" in self._user and not super()._load_from_exec_plugin():
            raise ConfigException(f"its exec plugin {self._user['exec']['command']} gave no credentials")
        return "exec" in self._user


def _current_context(paths: str) -> str:
    if not (name := _Files(paths).config.safe_get("current-context")):
        raise ConfigException("it is empty, or sets no current-context")
    return str(name)


def _read_kubeconfig(paths: str, context: str) -> tuple[Configuration, str]:
    configuration = Configuration()
    loader = _Loader(_Files(paths).config, active_context=context, config_base_path=None)
    loader.load_and_set(configuration)
    if not hasattr(loader, "host"):
        raise ConfigException(f"the cluster of context {context} names no server")
    return configuration, loader.current_context["context"].get("namespace") or "default"


def _one_line(error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"it is not valid YAML at line {error.problem_mark.line + 1}"  # the full text could quote a token
    return " ".join(str(error).split(" in /")[0].split()).rstrip(".")
