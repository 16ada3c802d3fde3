"""The official client's loaders, corrected where they read a kubeconfig otherwise than kubectl does."""

import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from kubernetes import client
from kubernetes.client import rest
from kubernetes.config import config_exception, incluster_config, kube_config

from sluiceway.kube.internals import checks

USES = {
    "kubernetes.config.kube_config:KubeConfigMerger._load_config_from_file_path": "load_config",
    "kubernetes.config.kube_config:KubeConfigMerger.load_config": "config_merged _merge ConfigNode",
    "kubernetes.config.kube_config:KubeConfigLoader._load_authentication": "_user _load_from_exec_plugin",
    "kubernetes.config.kube_config:KubeConfigLoader._load_cluster_info": "_cluster host",
    "kubernetes.client.rest:should_bypass_proxies": "no_proxy",
}

# The official loader lets a malformed file raise nearly anything.
UNREADABLE = (
    config_exception.ConfigException,
    OSError,
    yaml.YAMLError,
    ValueError,
    TypeError,
    KeyError,
    AttributeError,
)


class Login(NamedTuple):
    configuration: client.Configuration
    namespace: str
    proxy: str | None
    impersonation: list[tuple[str, str]]  # headers, of which some repeat


def check() -> None:
    checks.require_uses("kubernetes", USES)


def read_service_account(folder: Path) -> Login:
    configuration = client.Configuration()
    incluster_config.InClusterConfigLoader(str(folder / "token"), str(folder / "ca.crt")).load_and_set(configuration)
    return Login(configuration, (folder / "namespace").read_text().strip(), _environments_proxy(configuration), [])


def read_kubeconfig(paths: str, context: str) -> Login:
    return _log_in(_Loader(_Files(paths).config, active_context=context, config_base_path=None), context)


def read_document(document: dict[str, Any]) -> Login:
    return _log_in(_Loader(document), document["current-context"])


def _log_in(loader: "_Loader", context: str) -> Login:
    configuration = client.Configuration()
    loader.load_and_set(configuration)
    if not hasattr(loader, "host"):
        raise ValueError(f"the cluster of context {context} names no server")
    if (proxy := loader._cluster.safe_get("proxy-url")) and proxy.partition("://")[0] not in (
        "http",
        "https",
        "socks5",
    ):
        raise ValueError("its proxy-url must start with http://, https:// or socks5://")
    return Login(
        configuration,
        loader.current_context["context"].get("namespace") or "default",
        proxy or _environments_proxy(configuration),
        _impersonation(loader._user.value if loader._user else {}),
    )


def current_context(paths: str) -> str:
    if not (name := _Files(paths).config.safe_get("current-context")):
        raise ValueError("it is empty, or sets no current-context")
    return str(name)


def _environments_proxy(configuration: client.Configuration) -> str | None:
    """As with kubectl, it is not for loopback or for the hosts in NO_PROXY, and it is HTTP unless it says otherwise."""
    proxy = urllib.request.getproxies().get(configuration.host.partition("://")[0])
    direct = f"{configuration.no_proxy or ''},localhost,127.0.0.0/8,::1"
    if not proxy or rest.should_bypass_proxies(configuration.host, direct):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _impersonation(user: dict[str, Any]) -> list[tuple[str, str]]:
    """The official loader skips these fields, and would act as the real user."""
    wanted = {
        "User": [user["as"]] if user.get("as") else [],
        "Uid": [user["as-uid"]] if user.get("as-uid") else [],
        "Group": user.get("as-groups") or [],
    }
    for key, values in (user.get("as-user-extra") or {}).items():
        wanted[f"Extra-{urllib.parse.quote(key, safe='')}"] = values
    if not all(isinstance(values, list) for values in wanted.values()):
        raise ValueError("as-groups and each entry of as-user-extra must be lists")
    headers = [(f"Impersonate-{name}", str(value)) for name, values in wanted.items() for value in values]
    if headers and not wanted["User"]:
        raise ValueError("as-uid, as-groups and as-user-extra need a user in `as`")
    return headers


class _Files(kube_config.KubeConfigMerger):  # type: ignore[misc]
    """The official merger reads UTF-8 only, and takes the last file's current-context where kubectl takes the first."""

    config_merged: Any

    def load_config(self, path: str) -> None:
        config = yaml.safe_load(Path(path).read_bytes()) or {}
        if not isinstance(config, dict):
            raise ValueError(f"{path} is not a kubeconfig")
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
            raise ValueError(f"its exec plugin {self._user['exec']['command']} gave no credentials")
        return "exec" in self._user
