"""One blocking connection to a cluster, with the credentials of a kubeconfig or a ServiceAccount."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import requests

    from sluiceway.api import resources

Body = dict[str, Any]

PAGE_SIZE = 500
_TIMEOUT = (10, 60)  # seconds to connect, and between bytes
_WATCH_SECONDS = 50
_PING_SECONDS = 5


class Failure(Exception):
    """A request or a command failed. The text is one line for the user, and `status` is the HTTP status or 0."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.message = message
        self.status = status
        if status:
            self.add_note(f"HTTP {status}")


class Connection:
    """The operator's loader reads the credentials, since pykube knows neither merged files nor v1 exec plugins."""

    def __init__(self, kubeconfig: Path | None = None, context: str | None = None) -> None:
        from sluiceway.kube import credentials, errors

        try:
            self._credentials = credentials.load(kubeconfig, context)
        except errors.SetupError as error:
            raise Failure(str(error)) from error
        self.server = self._credentials.server.rstrip("/")
        self.namespace: str = self._credentials.namespace
        self._log_in()

    def get(self, resource: "resources.Resource", namespace: str, name: str) -> Body:
        return self.read(resource.path(namespace, name))

    def read(self, path: str, **query: str | int) -> Body:
        return self._decoded(self.request("GET", path, params=query))

    def post(self, path: str, body: bytes) -> Body:
        return self._decoded(self.request("POST", path, data=body, headers={"Content-Type": "application/json"}))

    def delete(self, path: str) -> None:
        self.request("DELETE", path)

    def user_info(self) -> Body:
        """As the API server knows them."""
        return dict(self.post("/apis/authentication.k8s.io/v1/selfsubjectreviews", b"{}")["status"]["userInfo"])

    def user(self) -> str:
        return str(self.user_info()["username"])

    def _decoded(self, reply: "requests.Response") -> Body:
        from sluiceway.api import nesting

        try:
            return dict(nesting.decode(reply.content))
        except (ValueError, TypeError) as error:
            raise Failure(f"{self.server} does not answer as a Kubernetes API server does") from error

    def list(
        self,
        resource: "resources.Resource",
        namespace: str = "",
        *,
        trim: Callable[[Body], Body] = lambda body: body,
        **query: str,
    ) -> tuple[list[Body], str]:
        """The objects, each with its kind, and the list's resourceVersion. No namespace means all."""
        header, items, token = {"apiVersion": resource.api_version, "kind": resource.kind}, [], ""
        while True:
            page = self.read(resource.path(namespace), limit=PAGE_SIZE, **query, **{"continue": token})
            items += [trim(_slim(header | item)) for item in page.get("items") or ()]
            if not (token := page["metadata"].get("continue", "")):
                return items, page["metadata"].get("resourceVersion", "")

    def watch(
        self,
        resource: "resources.Resource",
        namespace: str,
        version: str,
        *,
        name: str = "",
        seconds: int = _WATCH_SECONDS,
    ) -> Iterator[tuple[str, Body]]:
        """Events after this version, until the server ends the watch."""
        import requests

        from sluiceway.api import nesting

        query = {"watch": "1", "resourceVersion": version, "allowWatchBookmarks": "1", "timeoutSeconds": seconds}
        if name:
            query["fieldSelector"] = f"metadata.name={name}"
        try:
            with self.request("GET", resource.path(namespace), params=query, stream=True) as reply:
                for event in map(nesting.decode, filter(None, reply.iter_lines(chunk_size=None))):
                    if event["type"] == "ERROR":
                        raise Failure(event["object"].get("message", ""), event["object"].get("code", 0))
                    yield event["type"], _slim(event["object"])
        except (requests.RequestException, ValueError) as error:
            raise Failure(f"Lost the connection to {self.server}") from error

    def ping(self) -> None:
        """Raises Failure unless the server answers soon. A refusal is an answer."""
        try:
            reply = self._session.get(f"{self.server}/version", timeout=_PING_SECONDS)
        except OSError as error:
            raise Failure(f"Cannot reach {self.server}: {_root_cause(error)}") from error
        if reply.status_code >= 500:
            raise Failure(f"{self.server} answered {reply.status_code} {reply.reason}", reply.status_code)

    def close(self) -> None:
        self._session.close()

    def _log_in(self) -> None:
        import pykube

        loaded = self._credentials.configuration
        cluster = {"server": self.server, "tls-server-name": loaded.tls_server_name}
        if not loaded.verify_ssl:
            cluster["insecure-skip-tls-verify"] = True
        elif loaded.ssl_ca_cert:
            cluster["certificate-authority"] = str(Path(loaded.ssl_ca_cert).absolute())
        files = {"client-certificate": loaded.cert_file, "client-key": loaded.key_file}
        document = {
            "clusters": [{"name": "it", "cluster": {key: value for key, value in cluster.items() if value}}],
            "users": [{"name": "it", "user": {key: str(Path(file).absolute()) for key, file in files.items() if file}}],
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
        }
        session = pykube.HTTPClient(pykube.KubeConfig(document, current_context="it")).session
        session.trust_env = False  # the loader has read the proxy settings, and .netrc is not kubectl's
        session.headers["User-Agent"] = "sluiceway-cli"
        if proxy := self._credentials.proxy:
            # As with kubectl, it is a SOCKS proxy that resolves the server's name.
            session.proxies = dict.fromkeys(("http", "https"), proxy.replace("socks5://", "socks5h://", 1))
            if name := loaded.tls_server_name:  # pykube sets it only for direct connections
                pools = session.get_adapter(self.server).proxy_manager_for(session.proxies["https"])
                pools.connection_pool_kw.update(server_hostname=name, assert_hostname=name)
        session.auth = self._impersonate
        if authorization := self._credentials.authorization:
            session.headers["Authorization"] = authorization
        self._session: requests.Session = session

    def _impersonate(self, request: Any) -> Any:
        """Each group needs a header of its own, which requests' dictionary cannot hold."""
        import urllib3

        request.headers = urllib3.HTTPHeaderDict(request.headers)
        for name, value in self._credentials.impersonation:
            request.headers.add(name, value.encode().decode("latin-1"))  # so that it goes out as UTF-8
        return request

    def request(self, method: str, path: str, *, retry: bool = True, **options: Any) -> "requests.Response":
        """The options are those of `requests`. Raises Failure unless the reply is a success."""
        import requests

        def again() -> "requests.Response":
            self._renew_credentials()
            return self.request(method, path, retry=False, **options)

        try:
            reply = self._session.request(method, self.server + path, timeout=_TIMEOUT, **options)
        except OSError as error:  # also requests' own errors, and a certificate's file that has gone
            if retry and isinstance(error, requests.exceptions.SSLError):  # the cluster's CA may have been replaced
                return again()
            raise Failure(f"Cannot reach {self.server}: {_root_cause(error)}") from error
        if reply.status_code == 401 and retry:  # a token can expire under a command that keeps running
            reply.close()
            return again()
        if reply.status_code == 401:
            raise Failure(f"{self.server} does not accept your credentials: log in again", 401)
        if not reply.ok:
            try:
                message = str(reply.json()["message"])
            except (ValueError, KeyError, TypeError):
                message = f"{self.server} answered {reply.status_code} {reply.reason} for {path}"
            raise Failure(message, reply.status_code)
        return reply

    def _renew_credentials(self) -> None:
        import pykube

        self._credentials.try_to_renew(reread=True)
        try:
            self._log_in()
        except (pykube.PyKubeError, OSError) as error:
            raise Failure(f"Cannot log in to {self.server} again: {error}") from error


def _slim(body: Body) -> Body:
    body["metadata"].pop("managedFields", None)
    return body


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return (error.strerror if isinstance(error, OSError) else None) or str(error)
