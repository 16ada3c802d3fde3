"""The API server's front proxy, which names the user in headers. Only its client certificate makes them believable."""

import ssl
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote

import msgspec
from multidict import CIMultiDictProxy

from sluiceway.api import resources
from sluiceway.kube import reviews

CONFIG_MAPS = resources.Resource("", "v1", "configmaps", "ConfigMap", namespaced=True)
NAMESPACE, NAME = "kube-system", "extension-apiserver-authentication"


class FrontProxy(NamedTuple):
    """With no CA, there is none."""

    ca: str = ""
    allowed_names: tuple[str, ...] = ()  # with none, any certificate from the CA will do
    username_headers: tuple[str, ...] = ()
    uid_headers: tuple[str, ...] = ()
    group_headers: tuple[str, ...] = ()
    extra_prefixes: tuple[str, ...] = ()

    def ask_for_certificate(self, context: ssl.SSLContext) -> None:
        """The handshake then fails for a certificate from any other CA. A caller with a token needs none."""
        if self.ca:
            context.load_verify_locations(cadata=self.ca)
            context.verify_mode = ssl.CERT_OPTIONAL
            # As Go does: the CA need not be a root, nor have every extension that Python 3.13 asks for.
            context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN

    def user(self, certificate: Mapping[str, Any] | None, headers: CIMultiDictProxy[str]) -> reviews.User | None:
        """`certificate` is the one that the handshake verified, as `getpeercert` gives it."""
        if not self.ca or not certificate:
            return None
        names = [value for part in certificate["subject"] for key, value in part if key == "commonName"]
        if self.allowed_names and not (names and names[-1] in self.allowed_names):
            return None

        def values(keys: Iterable[str]) -> list[str]:
            return [value for key in keys for value in headers.getall(key, ()) if value]

        extra: dict[str, tuple[str, ...]] = {}
        for prefix in map(str.lower, self.extra_prefixes):
            for key, value in headers.items():
                if key.lower().startswith(prefix):
                    name = unquote(key.lower().removeprefix(prefix))
                    extra[name] = (*extra.get(name, ()), value)
        if not (username := values(self.username_headers)):
            return None
        uid = next(iter(values(self.uid_headers)), "")
        return reviews.User(username[0], tuple(values(self.group_headers)), uid, tuple(sorted(extra.items())))


def read(config_map: Mapping[str, Any] | None) -> FrontProxy:
    """Raises ValueError or SSLError."""
    data = (config_map or {}).get("data") or {}
    lists = ("allowed-names", "username-headers", "uid-headers", "group-headers", "extra-headers-prefix")
    found = FrontProxy(
        data.get("requestheader-client-ca-file", ""),
        *(
            msgspec.json.decode(data.get(f"requestheader-{key}") or "null", type=tuple[str, ...] | None) or ()
            for key in lists
        ),
    )
    found.ask_for_certificate(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    return found
