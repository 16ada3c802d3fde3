"""A model's structural OpenAPI schema, as a CRD needs it: nothing referenced, every type spelt out."""

from typing import Any

import msgspec
from msgspec import inspect

from sluiceway.api import models

Schema = dict[str, Any]

_SCALARS = {inspect.StrType: "string", inspect.IntType: "integer", inspect.BoolType: "boolean"}


def schema(model: type[models.Model]) -> Schema:
    """The schema of a whole kind."""
    info = inspect.type_info(model)
    assert isinstance(info, inspect.StructType)
    # The API server owns metadata's schema. A spec or status with no fields exists only in Python.
    own = [field for field in info.fields if field.name != "metadata" and getattr(field.type, "fields", True)]
    result = _object(own)
    envelope = {"apiVersion": {"type": "string"}, "kind": {"type": "string"}, "metadata": {"type": "object"}}
    return {"description": model.__doc__, **result, "properties": envelope | result["properties"]}


def _object(fields: list[inspect.Field]) -> Schema:
    result: Schema = {"type": "object", "properties": {field.encode_name: _property(field) for field in fields}}
    if required := [field.encode_name for field in fields if field.required]:
        result["required"] = required
    return result


def _property(field: inspect.Field) -> Schema:
    result = _of(field.type)
    if field.default and isinstance(field.default, str | int):
        result["default"] = field.default
    return result


def _of(info: inspect.Type) -> Schema:
    match info:
        case inspect.Metadata():
            keywords = info.extra_json_schema or {}
            description = {"description": keywords["description"]} if "description" in keywords else {}
            return description | _of(info.type) | keywords
        case inspect.UnionType():
            present = [member for member in info.types if not isinstance(member, inspect.NoneType)]
            return _of(present[0]) if len(present) == 1 else {}  # only a quantity has several types
        case inspect.StructType():
            return _object(list(info.fields))
        case inspect.VarTupleType():
            return {"type": "array", "items": _of(info.item_type)}
        case inspect.DictType(value_type=inspect.AnyType()):
            return {"type": "object"}
        case inspect.DictType():
            return {"type": "object", "additionalProperties": _of(info.value_type)}
        case inspect.LiteralType():
            return {"type": "string", "enum": list(info.values)}
    return {"type": _SCALARS[type(info)]}


def plain(value: Any) -> Any:
    """A copy that shares no part with anything, so that callers may edit it and YAML needs no anchors."""
    return msgspec.json.decode(msgspec.json.encode(value))
