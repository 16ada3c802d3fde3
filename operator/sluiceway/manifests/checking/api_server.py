"""What the API server would refuse. The rules are read from the CRDs and admission policies that are installed."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from sluiceway.api import admission_policies, alpha_features, crds, nearest
from sluiceway.api.models import schema as patterns
from sluiceway.manifests.checking import cel, schemas
from sluiceway.manifests.checking.findings import Body, Path

_MOST_ANNOTATION_BYTES = 256 * 1024
_TEXT = {"type": "string"}
_DNS_LABEL = _TEXT | {"maxLength": 63, "pattern": f"^{patterns.DNS_LABEL}$"}
_DNS_SUBDOMAIN = _TEXT | {"maxLength": 253, "pattern": f"^{patterns.DNS_SUBDOMAIN}$"}
_KEY = _TEXT | {"maxLength": 317, "pattern": patterns.QUALIFIED_NAME}
_SET_BY_OTHERS = (
    "uid resourceVersion generation creationTimestamp deletionTimestamp deletionGracePeriodSeconds ownerReferences "
    "managedFields selfLink"
)
_METADATA: dict[str, Any] = {
    **{name: {} for name in _SET_BY_OTHERS.split()},
    "name": _TEXT,
    "generateName": _TEXT,
    "namespace": _TEXT | {"maxLength": 63, "pattern": f"^({patterns.DNS_LABEL})?$"},
    "labels": {"type": "object", "additionalProperties": _TEXT | {"pattern": patterns.LABEL_VALUE}},
    "annotations": {"type": "object", "additionalProperties": _TEXT},
    "finalizers": {"type": "array", "items": _KEY},
}


class Refusal(NamedTuple):
    message: str
    path: Path | None = None  # None where only the message says which field it is


class Answer(NamedTuple):
    stored: Body  # with its defaults, and without a status
    refusals: list[Refusal]


def answer(body: Body, old: Body | None = None) -> Answer:
    """To creating `body`, or to putting it in the place of `old`. Of others' kinds, only the metadata is known."""
    kind = body["kind"]
    group, _, version = body["apiVersion"].rpartition("/")
    if group == crds.KUEUE_GROUP and kind in alpha_features.KINDS:
        return Answer(body, [])
    if refusal := _not_served(kind, group, version):
        return Answer(body, [refusal])
    ours = group in crds.VERSIONS
    schema = _schema(kind) if ours else _schema_of_metadata(_DNS_LABEL if kind == "Namespace" else _TEXT)
    stored = schemas.defaulted({key: value for key, value in body.items() if key != "status"}, schema)
    faults = [*schemas.faults(stored, schema), *_faults_of_metadata(stored["metadata"])]
    faults = faults or list(schemas.broken_rules(stored, old, schema))
    if faults or not ours:
        return Answer(stored, [Refusal(fault.message, fault.path) for fault in faults])
    return Answer(stored, [Refusal(message) for message in _denials(stored, old, version)])


def warnings(body: Body) -> list[str]:
    """Of Kueue's alpha features."""
    if not body["apiVersion"].startswith(f"{crds.KUEUE_GROUP}/"):
        return []
    check = alpha_features.WARNINGS.get(f"{body['kind'].lower()}s")
    return [check.message] if check and _holds(check.holds, {"object": body}) is False else []


def _not_served(kind: str, group: str, version: str) -> Refusal | None:
    """Another project may have a kind of the same name, so only a group that looks like ours counts as a slip."""
    served = crds.SERVED.get(kind)
    if served is None:
        unknown = Refusal(f"{group} has no kind {kind}{nearest.hint(kind, crds.SERVED)}", ("kind",))
        return unknown if group in crds.VERSIONS else None
    if group == served.group and version in crds.VERSIONS[group]:
        return None
    if group and "kueue" not in group and "sluiceway" not in group:
        return None
    return Refusal(f"apiVersion: must be {served.group}/{crds.VERSIONS[served.group][0]}", ("apiVersion",))


@functools.cache
def _schema(kind: str) -> schemas.Schema:
    """Every version has the same one."""
    spec = next(crd["spec"] for crd in _definitions() if crd["spec"]["names"]["kind"] == kind)
    schema: schemas.Schema = spec["versions"][0]["schema"]["openAPIV3Schema"]
    properties = schema["properties"] | _schema_of_metadata(_DNS_SUBDOMAIN)["properties"]
    return schema | {"properties": properties}


def _schema_of_metadata(name: schemas.Schema) -> schemas.Schema:
    metadata = {"type": "object", "properties": _METADATA | {"name": name}}
    return {"type": "object", "properties": {"metadata": metadata}, "x-kubernetes-preserve-unknown-fields": True}


def _faults_of_metadata(metadata: Body) -> Iterator[schemas.Fault]:
    """Those that a schema cannot state."""
    if "name" not in metadata and "generateName" not in metadata:
        yield schemas.Fault(("metadata", "name"), "is required")
    for part in ("labels", "annotations"):
        entries = metadata.get(part)
        if isinstance(entries, dict):
            for key in entries:
                yield from schemas.faults(key if part == "labels" else key.lower(), _KEY, ("metadata", part, key))
            if sum(len(f"{key}{value}".encode()) for key, value in entries.items()) > _MOST_ANNOTATION_BYTES:
                yield schemas.Fault(("metadata", part), "must be no larger than 256 KiB")


def _denials(stored: Body, old: Body | None, version: str) -> list[str]:
    """The API server gives the first alone. A rule may count on those before it, and have no value once they fail."""
    generation = old["metadata"].get("generation", 1) + (stored.get("spec") != old.get("spec")) if old else 1
    status = {"status": old["status"]} if old and "status" in old else {}
    variables = {
        "object": stored | status | {"metadata": stored["metadata"] | {"generation": generation}},
        "oldObject": old,
        "request": {"requestKind": {"version": version}},
    }
    denied, undecided = [], []
    for policy in _policies(stored["kind"]):
        if not all(_holds(condition["expression"], variables) is not False for condition in policy["matchConditions"]):
            continue
        for validation in policy["validations"]:
            holds = _holds(validation["expression"], variables)
            if holds is False:
                denied.append(_message(validation, variables))
            elif holds is None and "request.userInfo" not in validation["expression"]:  # who will apply it is unknown
                undecided.append(f"this rule cannot be evaluated for it: {validation['message']}")
    return denied or undecided[:1]


def _holds(expression: str, variables: dict[str, Any]) -> bool | None:
    try:
        return bool(cel.evaluate(expression, variables))
    except cel.Undecided:
        return None


def _message(validation: dict[str, str], variables: dict[str, Any]) -> str:
    try:
        return str(cel.evaluate(validation.get("messageExpression", "''"), variables) or validation["message"])
    except cel.Undecided:
        return validation["message"]


@functools.cache
def _definitions() -> list[Body]:
    return crds.definitions()


@functools.cache
def _policies(kind: str) -> list[Body]:
    specs = (policy["spec"] for policy in admission_policies.objects() if policy["kind"] == "ValidatingAdmissionPolicy")
    plural = crds.SERVED[kind].plural
    denying = (spec for spec in specs if spec["failurePolicy"] == "Fail")  # the other only warns
    return [spec for spec in denying if plural in spec["matchConstraints"]["resourceRules"][0]["resources"]]
