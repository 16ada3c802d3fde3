"""Nodes from a file: what `kubectl get nodes` saved, or a description of racks."""

from typing import Any

from sluiceway.manifests import located
from sluiceway.simulation import node_objects, racks

KINDS = ("Node", racks.KIND)


def bodies(document: located.Document) -> list[dict[str, Any]]:
    """The Nodes that one object of those kinds stands for. Raises Unreadable."""
    body = document.value
    try:
        if body["kind"] == racks.KIND:
            return racks.nodes(racks.read([body]))
        node = node_objects.checked(body)
    except ValueError as error:
        raise located.Unreadable(document.place.line, f"{body['kind']}: {error}") from error
    if "name" not in node["metadata"]:
        raise located.Unreadable(document.place.line, "the Node has no metadata.name")
    return [node]


def read(content: bytes) -> list[dict[str, Any]]:
    """Of two Nodes with one name, the later counts. Raises Unreadable."""
    by_name: dict[str, dict[str, Any]] = {}
    for document in located.without_lists(located.documents(content)):
        if not isinstance(document.value, dict) or document.value.get("kind") not in KINDS:
            raise located.Unreadable(document.place.line, "not a Node; save them with `kubectl get nodes -o json`")
        by_name |= {body["metadata"]["name"]: body for body in bodies(document)}
    return list(by_name.values())
