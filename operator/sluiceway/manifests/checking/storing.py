"""The objects that a cluster would hold once the files were applied."""

import json
from collections.abc import Iterable

import msgspec

from sluiceway.api import conditions, resources, times
from sluiceway.core import view
from sluiceway.manifests.checking import api_server
from sluiceway.manifests.checking.findings import Body, Finding, Given, Key, Path, Severity

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
OF_CHECKS = {
    known.kind: known
    for known in (resources.PROVISIONING_CONFIGS, resources.MULTIKUEUE_CONFIGS, resources.MULTIKUEUE_CLUSTERS)
}
"""The settings of admission checks, on which no decision of the queue manager depends."""

_INPUTS = {known.kind: known for known in (*resources.DEVICE_INPUTS, *resources.DECISION_INPUTS)}
_ORDER = {kind: place for place, kind in enumerate(_INPUTS)}
_NAME_LABEL = "kubernetes.io/metadata.name"
_WORKING = {"type": conditions.ACTIVE, "status": "True", "reason": "Assumed", "message": ""}


class Store:
    def __init__(self, live: Iterable[Body], now: float) -> None:
        self._now = now
        self.live = {key_of(body): body for body in live}
        self.objects = dict(self.live)
        self.given: dict[Key, Given] = {}
        self.implied_namespaces: set[str] = set()  # their labels are unknown

    def apply(self, given: Given) -> list[Finding]:
        """A refused object is kept too, if it can be read, so that what names it is not also reported."""
        old = self.live.get(given.key) if given.is_ours or _is_input(given) else None
        stored, refusals = api_server.answer(_applied_to(old, given.body) if old else given.body, old)
        found = [given.finding("error", *refusal) for refusal in refusals]
        found += [given.finding("warning", message) for message in api_server.warnings(stored)]
        given.refused = bool(refusals)
        earlier = self.given.get(given.key)
        if earlier and earlier.group == given.group and "name" in given.body["metadata"]:
            found.append(given.finding("warning", f"replaces the one at {earlier.file}:{earlier.place.line}"))
        if given.is_ours or _is_input(given) or not earlier:
            self.given[given.key] = given
        if _is_input(given) and given.kind != "Workload":
            body = self._as_stored(stored, given, old)
            try:
                view.Catalog().put(given.kind, body)
            except msgspec.ValidationError as error:
                found = found or [given.finding("error", str(error).replace("`", "").replace("$.", ""))]
                given.refused = True
            else:
                self.objects[given.key] = body
        return found

    def imply_namespaces(self) -> None:
        """Without a cluster, a namespace that has no manifest is taken to exist."""
        for name in sorted({given.namespace for given in self.given.values() if given.namespace}):
            if ("Namespace", name) not in self.objects:
                metadata = {"name": name, "uid": f"Namespace/{name}", "labels": {_NAME_LABEL: name}}
                self.objects["Namespace", name] = {"kind": "Namespace", "metadata": metadata}
                self.implied_namespaces.add(name)

    def names(self, kind: str) -> set[str]:
        return {name for of_kind, name in (*self.objects, *self.given) if of_kind == kind}

    def finding(self, key: Key, severity: Severity, message: str, path: Path | None = None) -> Finding:
        """About an object in the files, or one that is only in the cluster."""
        if given := self.given.get(key):
            return given.finding(severity, message, path)
        return Finding(severity, None, None, " ".join(key), message)

    def _as_stored(self, stored: Body, given: Given, old: Body | None) -> Body:
        """With what the API server, the operator and a check's controller add."""
        born = {"uid": "/".join(given.key), "resourceVersion": "1", "creationTimestamp": times.stamp(self._now)}
        written = {key: stored["metadata"][key] for key in ("labels", "annotations") if key in stored["metadata"]}
        identity = {"name": given.name, "namespace": given.namespace}
        metadata = (old["metadata"] if old else born) | written | identity
        if given.kind == "Namespace" and isinstance(labels := metadata.get("labels", {}), dict):
            metadata["labels"] = labels | {_NAME_LABEL: given.name}
        body = stored | {"metadata": metadata}
        if old:
            body["status"] = old.get("status", {})
        elif given.kind == "AdmissionCheck":
            body["status"] = {"conditions": [_WORKING | {"lastTransitionTime": times.stamp(self._now)}]}
        return body


def for_the_manager(objects: Iterable[Body]) -> list[Body]:
    """In the order in which the operator reads them."""
    inputs = (body for body in objects if body["kind"] not in OF_CHECKS)
    return sorted(inputs, key=lambda body: _ORDER.get(body["kind"], len(_ORDER)))


def key_of(body: Body) -> Key:
    metadata = body["metadata"]
    return body["kind"], "/".join(filter(None, (metadata.get("namespace"), metadata["name"])))


def _is_input(given: Given) -> bool:
    return given.kind in _INPUTS and _INPUTS[given.kind].group == given.group


def _applied_to(old: Body, new: Body) -> Body:
    """As `kubectl apply` does it, a field stays if it was set in another way, such as by `kubectl patch`.

    Where kubectl has kept no record, the file is taken to have all of the spec.
    """
    try:
        applied = json.loads(old["metadata"]["annotations"][LAST_APPLIED])
    except (KeyError, ValueError, RecursionError):
        applied = {"spec": old.get("spec")}
    return _three_way(applied, old, new)


def _three_way(applied: object, old: Body, new: Body) -> Body:
    earlier = applied if isinstance(applied, dict) else {}
    merged = {key: value for key, value in old.items() if key not in earlier}
    for key, value in new.items():
        both_maps = isinstance(value, dict) and isinstance(old.get(key), dict)
        merged[key] = _three_way(earlier.get(key), old[key], value) if both_maps else value
    return merged
