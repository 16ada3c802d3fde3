"""What the API server asks about the groups. It is open to anyone: were it refused, the groups would count as down."""

from typing import Any

from aiohttp import web
from msgspec import inspect

import sluiceway
from sluiceway.api import aggregated
from sluiceway.controller.visibility import pending_workloads, replies
from sluiceway.insight import questions, shapes

Object = dict[str, Any]

_SUMMARY = "PendingWorkloadsSummary"
_KIND = "x-kubernetes-group-version-kind"
_TYPES: dict[type, str] = {
    inspect.StrType: "string",
    inspect.EnumType: "string",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.DictType: "object",
}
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
                "components": _components(group, name.partition("/")[2]),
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
        schema = {"schema": _schema(kind) if kind == _SUMMARY else {"type": "object"}}
        reply = {"description": kind} | ({"content": {"application/json": schema}} if v3 else schema)
        of_kind = {_KIND: {"group": group, "version": group_version.partition("/")[2], "kind": kind}}
        if verbs:
            paths[path.rstrip("/")] = {"parameters": parameters, "get": {"responses": {"200": reply}} | of_kind}
    return paths


def _components(group: str, version: str) -> Object:
    """`kubectl explain` finds a resource's kind by its path, and then the schema that names that kind."""
    schemas = {}
    for _, kind, _, verbs in _RESOURCES[group]:
        if verbs:
            of_kind = {_KIND: [{"group": group, "version": version, "kind": kind}]}
            schemas[f"{'.'.join(reversed(group.split('.')))}.{version}.{kind}"] = _schema(kind) | of_kind
    return {"schemas": schemas}


def _schema(kind: str) -> Object:
    text = {"type": "string"}
    if kind == _SUMMARY:
        items = _spelt_out(list[pending_workloads.PendingWorkload])
        fields = {"apiVersion": text, "kind": text, "metadata": {"type": "object"}, "items": items}
        return {"type": "object", "properties": fields}
    if kind == "Explanation":
        about = "Why a job waits, as `sluiceway explain -o json` prints it. Get one by its name: they are not listed."
        return _spelt_out(questions.Explanations) | {"description": about}
    about = "The queues or the workloads, as `sluiceway queues` and `sluiceway workloads` print them with -o json."
    return _spelt_out(shapes.Report[Object]) | {"description": about}


def _spelt_out(model: Any) -> Object:
    """With no references, so that no name of ours can clash in the API server's merged document."""
    return _of_type(inspect.type_info(model))


def _of_type(info: inspect.Type) -> Object:
    match info:
        case inspect.Metadata():
            return _of_type(info.type)
        case inspect.StructType():
            return {"type": "object", "properties": {field.encode_name: _of_type(field.type) for field in info.fields}}
        case inspect.ListType() | inspect.VarTupleType():
            return {"type": "array", "items": _of_type(info.item_type)}
        case inspect.UnionType():
            present = [member for member in info.types if not isinstance(member, inspect.NoneType)]
            return _of_type(present[0]) if len(present) == 1 else {"type": "number"}
    return {"type": _TYPES[type(info)]}
