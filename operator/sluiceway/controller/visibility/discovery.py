"""What the API server asks about the groups. It is open to anyone: were it refused, the groups would count as down."""

from typing import Any

import msgspec
from aiohttp import web

import sluiceway
from sluiceway.api import aggregated
from sluiceway.controller.visibility import pending_workloads, replies

Object = dict[str, Any]

_SUMMARY = "PendingWorkloadsSummary"
# Nothing can be listed, so backups, GitOps tools and the deletion of a namespace pass these over.
_RESOURCES: dict[str, list[tuple[str, str, bool, list[str]]]] = {
    aggregated.VISIBILITY: [
        ("clusterqueues", "ClusterQueue", False, []),
        ("clusterqueues/pendingworkloads", _SUMMARY, False, ["get"]),
        ("localqueues", "LocalQueue", True, []),
        ("localqueues/pendingworkloads", _SUMMARY, True, ["get"]),
    ],
    aggregated.ANSWERS: [
        ("explanations", "Explanation", True, ["create", "get"]),
        ("reports", "Report", True, ["get"]),
    ],
}


def routes() -> list[web.RouteDef]:
    def route(path: str, document: Object) -> web.RouteDef:
        async def serve(_: web.Request) -> web.Response:
            return replies.of(document)

        return web.get(path, serve)

    return [route(*each) for each in documents().items()]


def documents() -> dict[str, Object]:
    """By path."""
    found: dict[str, Object] = {"/apis": {"kind": "APIGroupList", "apiVersion": "v1", "groups": []}}
    info, paths, index = {"title": "Sluiceway", "version": sluiceway.__version__}, Object(), Object()
    for group, versions in aggregated.VERSIONS.items():
        listed = [{"groupVersion": f"{group}/{version}", "version": version} for version in versions]
        described = {"name": group, "versions": listed, "preferredVersion": listed[0]}
        found["/apis"]["groups"].append(described)
        found[f"/apis/{group}"] = {"kind": "APIGroup", "apiVersion": "v1"} | described
        for name in (each["groupVersion"] for each in listed):
            found[f"/apis/{name}"] = _resource_list(group, name)
            paths |= _paths(group, name, v3=False)
            found[f"/openapi/v3/apis/{name}"] = {
                "openapi": "3.0.0",
                "info": info,
                "paths": _paths(group, name, v3=True),
            }
            index[f"apis/{name}"] = {"serverRelativeURL": f"/openapi/v3/apis/{name}"}
    found["/openapi/v2"], found["/openapi/v3"] = {"swagger": "2.0", "info": info, "paths": paths}, {"paths": index}
    return found


def _resource_list(group: str, group_version: str) -> Object:
    served = [
        {"name": name, "singularName": "" if "/" in name else kind.lower(), "kind": kind}
        | {"namespaced": namespaced, "verbs": verbs}
        for name, kind, namespaced, verbs in _RESOURCES[group]
    ]
    return {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": group_version, "resources": served}


def _paths(group: str, group_version: str, *, v3: bool) -> Object:
    def parameter(name: str, where: str, kind: str) -> Object:
        return {"name": name, "in": where, "required": where == "path"} | (
            {"schema": {"type": kind}} if v3 else {"type": kind}
        )

    paths = {}
    for name, kind, namespaced, verbs in _RESOURCES[group]:
        resource, _, subresource = name.partition("/")
        path = f"/apis/{group_version}/{'namespaces/{namespace}/' * namespaced}{resource}/{{name}}/{subresource}"
        parameters = [parameter(each, "path", "string") for each in ["namespace"] * namespaced + ["name"]]
        parameters += [parameter(each, "query", "integer") for each in ("limit", "offset") if kind == _SUMMARY]
        schema = {"schema": _summary() if kind == _SUMMARY else {"type": "object"}}
        reply = {"description": kind} | ({"content": {"application/json": schema}} if v3 else schema)
        if verbs:
            paths[path.rstrip("/")] = {"parameters": parameters, "get": {"responses": {"200": reply}}}
    return paths


def _summary() -> Object:
    """With no references, so that no name of ours can clash in the API server's merged document."""
    (item,), named = msgspec.json.schema_components([pending_workloads.PendingWorkload], ref_template="{name}")

    def spelt_out(schema: Any) -> Any:
        if not isinstance(schema, dict):
            return schema
        return spelt_out(named[schema["$ref"]]) if "$ref" in schema else {k: spelt_out(v) for k, v in schema.items()}

    text = {"type": "string"}
    fields = {"apiVersion": text, "kind": text, "items": {"type": "array", "items": spelt_out(item)}}
    return {"type": "object", "properties": fields | {"metadata": {"type": "object"}}}
