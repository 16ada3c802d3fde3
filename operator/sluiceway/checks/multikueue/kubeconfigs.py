"""A worker's kubeconfig is not trusted: it could run a program, or send the operator's own token to any server."""

from collections.abc import Collection
from typing import Any

import msgspec

from sluiceway.api import strict

_HARMLESS = frozenset(
    (
        *("server", "certificate-authority-data", "tls-server-name", "disable-compression", "extensions"),
        *("token", "client-certificate-data", "client-key-data"),
    )
)
_ALLOWED_BY = {
    "exec": "ExecPlugins",
    "proxy-url": "Proxies",
    **dict.fromkeys(("tokenFile", "certificate-authority", "client-certificate", "client-key"), "FilePaths"),
}


class Unreadable(ValueError):
    """The text never quotes the kubeconfig's values."""


class Insecure(ValueError):
    pass


class _Context(msgspec.Struct):
    cluster: str
    user: str = ""


class _Entry(msgspec.Struct):
    name: str
    cluster: dict[str, Any] = {}
    user: dict[str, Any] = {}
    context: _Context | None = None


class _File(msgspec.Struct, rename="kebab"):
    current_context: str
    clusters: list[_Entry]
    contexts: list[_Entry]
    users: list[_Entry] | None = None


def vetted(content: bytes, allowed: Collection[str]) -> dict[str, Any]:
    """A kubeconfig of the current context alone. Raises Unreadable or Insecure."""
    try:
        file = msgspec.convert(next(iter(strict.documents(content)), None), _File)
    except strict.Mistake as error:
        raise Unreadable(f"{str(error).partition(':')[0]}: it is not valid YAML") from error
    except msgspec.ValidationError as error:
        raise Unreadable(f"it is not a kubeconfig: {error}") from error
    context = _named(file.contexts, file.current_context, "context").context or _Context("")
    cluster = _named(file.clusters, context.cluster, "cluster").cluster
    user = _named(file.users or [], context.user, "user").user if context.user else {}
    for key in (key for key, value in (*cluster.items(), *user.items()) if value and key not in _HARMLESS):
        _require(_ALLOWED_BY.get(key), allowed, f"it sets {key[:40]}")
    scheme, _, host = str(cluster.get("server", "")).partition("://")
    if scheme not in ("http", "https") or not host:
        raise Unreadable("its server must start with https://")
    if scheme == "http":
        _require("PlainHTTP", allowed, "its server uses plain HTTP")
    return {
        "current-context": "worker",
        "contexts": [{"name": "worker", "context": {"cluster": "worker", "user": "worker"}}],
        "clusters": [{"name": "worker", "cluster": _set_fields(cluster)}],
        "users": [{"name": "worker", "user": _set_fields(user)}],
    }


def _named(entries: list[_Entry], name: str, what: str) -> _Entry:
    if found := next((each for each in entries if each.name == name), None):
        return found
    raise Unreadable(f"the {what} that it is to use is not in it")


def _require(permission: str | None, allowed: Collection[str], finding: str) -> None:
    if permission is None:
        raise Insecure(f"{finding}, which is never allowed")
    if permission not in allowed:
        raise Insecure(f"{finding}, which needs {permission} in sluiceway.multiKueue.allowInKubeconfigs")


def _set_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}
