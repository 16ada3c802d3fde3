"""A CRD's schema, applied as the API server applies it: nulls dropped, defaults filled in, and the rest checked."""

import datetime as dt
import difflib
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sluiceway.api import openapi
from sluiceway.api.models import schema as patterns
from sluiceway.manifests.checking import cel, findings
from sluiceway.manifests.checking.findings import Path

Schema = openapi.Schema

KEYWORDS = {
    *("type", "description", "default", "properties", "additionalProperties", "items", "required", "enum", "pattern"),
    *(
        "format",
        "minimum",
        "maximum",
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
        "minProperties",
        "maxProperties",
    ),
    *("x-kubernetes-int-or-string", "x-kubernetes-list-type", "x-kubernetes-list-map-keys", "x-kubernetes-map-type"),
    *("x-kubernetes-preserve-unknown-fields", "x-kubernetes-validations"),
}
"""Those that are honoured. A test holds the CRDs to them."""

_TYPES: dict[str, tuple[type, str]] = {
    "object": (dict, "a map"),
    "array": (list, "a list"),
    "string": (str, "text"),
    "integer": (int, "a whole number"),
    "boolean": (bool, "true or false"),
}
_SIZES: dict[type, tuple[str, str]] = {
    str: ("Length", "characters"),
    list: ("Items", "items"),
    dict: ("Properties", "entries"),
}
_PATTERNS_IN_WORDS = {
    f"^{patterns.DNS_SUBDOMAIN}$": "a name of lower-case letters, digits, dashes and dots",
    f"^{patterns.DNS_LABEL}$": "a name of lower-case letters, digits and dashes",
    patterns.QUALIFIED_NAME: "a key such as cpu or example.com/name",
    patterns.LABEL_VALUE: "a label's value: up to 63 letters, digits, - _ or .",
    patterns.QUANTITY: "a quantity such as 2, 0.5, 500m or 4Gi",
}
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)", re.ASCII)


class Fault(NamedTuple):
    path: Path
    cause: str

    @property
    def message(self) -> str:
        return f"{findings.field(self.path)}: {self.cause}" if self.path else self.cause


def defaulted(value: Any, schema: Schema) -> Any:
    """A copy. What the schema does not describe stays as it is."""
    if isinstance(value, list) and "items" in schema:
        return [defaulted(item, schema["items"]) for item in value]
    if not isinstance(value, dict):
        return value
    defaults = {key: below["default"] for key, below in schema.get("properties", {}).items() if "default" in below}
    given = {key: item for key, item in value.items() if item is not None or _of_entry(schema, key) is None}
    return {key: defaulted(item, _of_entry(schema, key) or {}) for key, item in (defaults | given).items()}


def faults(value: Any, schema: Schema, path: Path = ()) -> Iterator[Fault]:
    """Of a value that has been `defaulted`."""
    if cause := _wrong_type(value, schema):
        yield Fault(path, cause)
        return
    if cause := _wrong_size(value, schema) or _wrong_value(value, schema):
        yield Fault(path, cause)
    if isinstance(value, dict):
        yield from _faults_of_map(value, schema, path)
    elif isinstance(value, list) and "items" in schema:
        yield from _faults_of_list(value, schema, path)


def broken_rules(value: Any, old: Any, schema: Schema, path: Path = ()) -> Iterator[Fault]:
    """Its CEL rules, for a value that has no `faults`. Those about a change apply only where there is an `old`."""
    for rule in schema.get("x-kubernetes-validations", ()):
        if old is None and "oldSelf" in rule["rule"]:
            continue
        if not _holds(rule["rule"], value, old, schema):
            yield Fault((*path, *findings.steps(rule.get("fieldPath", ""))), rule["message"])
    if isinstance(value, dict):
        for key, item in value.items():
            before = old.get(key) if isinstance(old, dict) else None
            yield from broken_rules(item, before, _of_entry(schema, key) or {}, (*path, key))
    elif isinstance(value, list) and "items" in schema:
        is_keyed = isinstance(old, list) and "x-kubernetes-list-map-keys" in schema
        earlier = {_identity(item, schema): item for item in old} if is_keyed else {}
        for index, item in enumerate(value):
            yield from broken_rules(item, earlier.get(_identity(item, schema)), schema["items"], (*path, index))


def _of_entry(schema: Schema, key: str) -> Schema | None:
    found: Schema | None = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
    return found


def _wrong_type(value: Any, schema: Schema) -> str:
    if schema.get("x-kubernetes-int-or-string") and type(value) not in (int, str):
        return f"must be a whole number or text, not {_shown(value)}"
    if "type" not in schema:
        return ""
    expected, in_words = _TYPES[schema["type"]]
    if type(value) is expected:
        return ""
    advice = ": put it in quotes" if expected is str and isinstance(value, int | float) else ""
    return f"must be {in_words}, and YAML reads it as {_shown(value)}{advice}"


def _wrong_size(value: Any, schema: Schema) -> str:
    if type(value) not in _SIZES:
        return ""
    keyword, unit = _SIZES[type(value)]
    if len(value) > schema.get(f"max{keyword}", len(value)):
        return f"must have at most {schema[f'max{keyword}']} {unit}"
    if len(value) < schema.get(f"min{keyword}", 0):
        return f"must have at least {schema[f'min{keyword}']} {unit}" if value else "must not be empty"
    return ""


def _wrong_value(value: Any, schema: Schema) -> str:
    if "enum" in schema and value not in schema["enum"]:
        return f"must be one of {', '.join(filter(None, schema['enum']))}, not {_shown(value)}"
    if type(value) is int and value < schema.get("minimum", value):
        return f"must be at least {schema['minimum']}"
    if type(value) is int and value > schema.get("maximum", value):
        return f"must be at most {schema['maximum']}"
    if isinstance(value, str) and "pattern" in schema and not cel.matches(value, schema["pattern"]):
        return f"{_shown(value)} is not " + _PATTERNS_IN_WORDS.get(
            schema["pattern"], f"of the form {schema['pattern']}"
        )
    if schema.get("format") == "date-time" and not _is_time(value):
        return f"{_shown(value)} is not a time such as 2030-01-31T09:00:00Z"
    return ""


def _faults_of_map(value: dict[str, Any], schema: Schema, path: Path) -> Iterator[Fault]:
    for key in schema.get("required", ()):
        if key not in value:
            yield Fault((*path, key), "is required")
    for key, item in value.items():
        below = _of_entry(schema, key)
        if below is not None:
            yield from faults(item, below, (*path, key))
        elif "properties" in schema and not schema.get("x-kubernetes-preserve-unknown-fields"):
            close = difflib.get_close_matches(key, schema["properties"], n=1)
            yield Fault((*path, key), "unknown field" + (f" (did you mean {close[0]}?)" if close else ""))


def _faults_of_list(value: list[Any], schema: Schema, path: Path) -> Iterator[Fault]:
    seen = set()
    for index, item in enumerate(value):
        yield from faults(item, schema["items"], (*path, index))
        if schema.get("x-kubernetes-list-type") in ("set", "map"):
            identity = _identity(item, schema)
            if identity in seen:
                yield Fault((*path, index), f"{identity} is listed twice")
            seen.add(identity)


def _identity(item: Any, schema: Schema) -> str:
    keys = schema.get("x-kubernetes-list-map-keys")
    return ", ".join(str(item.get(key)) for key in keys) if keys and isinstance(item, dict) else str(item)


def _holds(rule: str, value: Any, old: Any, schema: Schema) -> bool:
    """A rule that has no value is broken, as it is for the API server."""
    new_self = _typed("self", value, schema)
    old_self = _typed("oldSelf", old, schema)
    bound = f"[dyn({new_self})].all(self, [dyn({old_self})].all(oldSelf, {rule}))"
    try:
        return bool(cel.evaluate(bound, {"self": value, "oldSelf": old}))
    except cel.Undecided:
        return False


def _typed(variable: str, value: Any, schema: Schema) -> str:
    """CEL for the value as a rule sees it, in which a date-time is a timestamp. The library takes none from Python."""
    if isinstance(value, str) and schema.get("format") == "date-time":
        return f"timestamp({variable})"
    if "date-time" not in repr(schema):
        return variable
    if isinstance(value, list):
        return (
            f"[{', '.join(_typed(f'{variable}[{index}]', item, schema['items']) for index, item in enumerate(value))}]"
        )
    if not isinstance(value, dict):
        return variable
    entries = []
    for key, item in value.items():
        quoted = json.dumps(key, ensure_ascii=False)
        entries.append(f"{quoted}: {_typed(f'{variable}[{quoted}]', item, _of_entry(schema, key) or {})}")
    return "{" + ", ".join(entries) + "}"


def _is_time(value: str) -> bool:
    try:
        return bool(_TIME.fullmatch(value) and dt.datetime.fromisoformat(value))
    except ValueError:
        return False


def _shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a map" if isinstance(value, dict) else "a list"
    return repr(value[:80]) if isinstance(value, str) else json.dumps(value)
