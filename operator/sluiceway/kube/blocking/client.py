"""A small blocking client for any kind of object, as plain dicts."""

import copy
from pathlib import Path
from typing import Any, NamedTuple, Self

import requests

from sluiceway.kube.blocking import connection

Object = dict[str, Any]

_DISCOVERY = {"Accept": "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"}
_MERGE = {"Content-Type": "application/merge-patch+json"}
_APPLY = {"Content-Type": "application/apply-patch+yaml"}


class _Resource(NamedTuple):
    api_version: str
    plural: str
    namespaced: bool


class Client:
    """Objects go by kind and name, in the client's namespace if their kind has one.

    A kind is read in its preferred version, unless it is written in full: `kueue.x-k8s.io/v1beta1/Workload`.
    Further keyword arguments are query parameters, such as `dryRun="All"` or `labelSelector="team=a"`.
    """

    def __init__(self, kubeconfig: Path, namespace: str | None = "default") -> None:
        self.kubeconfig = kubeconfig
        self.namespace = namespace
        self._connection = connection.Connection(kubeconfig)
        self._resources: dict[str, _Resource] = {}

    def within(self, namespace: str | None) -> Self:
        """This client in another namespace. With None, `list` covers all of them."""
        other = copy.copy(self)
        other.namespace = namespace
        return other

    def close(self) -> None:
        self._connection.close()

    def request(self, method: str, path: str, **options: Any) -> requests.Response:
        return self._connection.request(method, path, **options)

    def create(self, manifest: Object, **query: Any) -> Object:
        return self._call("POST", self._collection_of(manifest), json=manifest, params=query)

    def apply(self, manifest: Object, **query: Any) -> Object:
        path = f"{self._collection_of(manifest)}/{manifest['metadata']['name']}"
        query = {"fieldManager": "sluiceway-sandbox", "force": "true", **query}
        return self._call("PATCH", path, json=manifest, params=query, headers=_APPLY)

    def get(self, kind: str, name: str) -> Object:
        return self._call("GET", self.path(kind, name))

    def find(self, kind: str, name: str) -> Object | None:
        try:
            return self.get(kind, name)
        except connection.Failure as error:
            if error.status != 404:
                raise
            return None

    def list(self, kind: str, **query: Any) -> list[Object]:
        found = self._call("GET", self.path(kind), params=query)
        header = {"apiVersion": found["apiVersion"], "kind": found["kind"].removesuffix("List")}
        return [header | item for item in found.get("items", ())]

    def patch(self, kind: str, name: str, merge: Object, **query: Any) -> Object:
        return self._call("PATCH", self.path(kind, name), json=merge, params=query, headers=_MERGE)

    def patch_status(self, kind: str, name: str, status: Object, resource_version: str | None = None) -> Object:
        precondition = {"metadata": {"resourceVersion": resource_version}} if resource_version else {}
        return self.patch(kind, f"{name}/status", {**precondition, "status": status})

    def delete(self, kind: str, name: str = "", **query: Any) -> None:
        """Delete an object or, with no name, all of its kind. Dependents follow in the background, as with kubectl."""
        self.request("DELETE", self.path(kind, name), params={"propagationPolicy": "Background", **query})

    def path(self, kind: str, name: str = "") -> str:
        if kind not in self._resources:
            self._discover()
        if not (resource := self._resources.get(kind)):
            raise connection.Failure(f"the cluster does not serve {kind}", 404)
        root = "api" if resource.api_version == "v1" else "apis"
        scope = f"namespaces/{self.namespace}/" if resource.namespaced and self.namespace else ""
        return f"/{root}/{resource.api_version}/{scope}{resource.plural}/{name}".rstrip("/")

    def _collection_of(self, manifest: Object) -> str:
        namespace = manifest.get("metadata", {}).get("namespace", self.namespace)
        return self.within(namespace).path(f"{manifest['apiVersion']}/{manifest['kind']}")

    def _call(self, method: str, path: str, **options: Any) -> Object:
        body: Object = self.request(method, path, **options).json()
        return body

    def _discover(self) -> None:
        found: dict[str, _Resource] = {}
        for root in ("/api", "/apis"):
            for group in self._call("GET", root, headers=_DISCOVERY)["items"]:
                for version in group["versions"]:
                    api_version = f"{group['metadata'].get('name', '')}/{version['version']}".lstrip("/")
                    for served in version.get("resources", []):
                        kind = served["responseKind"]["kind"]
                        resource = _Resource(api_version, served["resource"], served["scope"] == "Namespaced")
                        found[f"{api_version}/{kind}"] = resource
                        found.setdefault(kind, resource)
        self._resources.update(found)
