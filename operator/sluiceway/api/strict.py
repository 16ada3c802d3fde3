"""Decodes a document that a person wrote into a model, and names the path of whatever is wrong with it."""

import difflib
import re
from collections.abc import Collection, Hashable
from typing import Any, TypeVar

import msgspec
import yaml
from msgspec import inspect

T = TypeVar("T")

_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_DURATION_PART = rf"([0-9]{{1,18}}(?:\.[0-9]*)?|\.[0-9]+)({'|'.join(_SECONDS)})"
DURATION = rf"\s*\+?(?:0|(?:{_DURATION_PART})+)\s*"


class Mistake(ValueError):
    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"{path}: {cause}" if path else cause)


class _Loader(yaml.SafeLoader):
    """PyYAML lets the last of two equal keys win."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise Mistake(f"line {key.start_mark.line + 1}", f"{key.value!r} is set twice")
            seen.add(key.value)
        return super().construct_mapping(node, deep)


# To kubectl, a time is text with or without quotes.
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def documents(content: bytes) -> list[Any]:
    """The YAML or JSON documents that are not empty."""
    try:
        return [document for document in yaml.load_all(content, _Loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        where = f"line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise Mistake(where, f"not valid YAML: {error.problem}") from error
    except yaml.reader.ReaderError as error:
        raise Mistake(f"position {error.position}", f"not UTF-8 or UTF-16 text: {error.reason}") from error
    except RecursionError as error:
        raise Mistake("", "nested too deeply") from error


def decode(document: Any, model: type[T], warnings: list[str]) -> T:
    """`document` as a `model`. A null or "" counts as unset, and a setting with no effect adds to `warnings`."""
    prepared = _prepare(document, inspect.type_info(model), "", warnings)
    try:
        return msgspec.convert(prepared, model, strict=False)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at ")
        raise Mistake(path.replace("`", "").replace("$.", ""), cause.replace("`", "")) from error


def may_be_blank(field: inspect.Field) -> bool:
    """A Go program that writes the file gives "" for a text that it left unset."""
    return not field.required and isinstance(bare(field.type), inspect.StrType | inspect.LiteralType)


def bare(info: inspect.Type) -> inspect.Type:
    """The type without its metadata and its `| None`."""
    match info:
        case inspect.Metadata(type=inner) | inspect.UnionType(types=(inner, inspect.NoneType())):
            return bare(inner)
    return info


def unknown(path: str, what: str, word: object, known: Collection[str]) -> Mistake:
    by_lower_case = {name.lower(): name for name in known}
    if close := difflib.get_close_matches(str(word).lower(), by_lower_case, n=1):
        return Mistake(path, f"unknown {what}; did you mean {by_lower_case[close[0]]}?")
    return Mistake(path, f"unknown {what}" + (f"; use one of {', '.join(known)}" if len(known) <= 8 else ""))


def seconds(value: object, path: str) -> float:
    """A duration in Go's syntax."""
    text = str(value) if isinstance(value, str | int) else ""
    if not re.fullmatch(DURATION, text):
        raise Mistake(path, "must be a duration that is not negative, in h, m, s or ms, such as 90s or 1h30m")
    return sum((float(number) * _SECONDS[unit] for number, unit in re.findall(_DURATION_PART, text)), 0.0)


def _prepare(value: Any, info: inspect.Type, path: str, warnings: list[str]) -> Any:
    """Does what msgspec cannot. A value of the wrong type passes through, for msgspec to name."""
    match info, value:
        case inspect.Metadata(extra=dict() as extra), _:
            return _special(value, extra, path, warnings)
        case inspect.Metadata(type=inner), _:
            return _prepare(value, inner, path, warnings)
        case inspect.UnionType(types=(inner, inspect.NoneType())), _:
            return _prepare(value, inner, path, warnings)
        case inspect.StructType(fields=fields), dict():
            types = {field.encode_name: field.type for field in fields}
            check_keys(value, types, path)
            blank = {field.encode_name for field in fields if may_be_blank(field)}
            given = {k: item for k, item in value.items() if item is not None and not (item == "" and k in blank)}
            return {key: _prepare(item, types[key], _below(path, key), warnings) for key, item in given.items()}
        case inspect.VarTupleType(item_type=inner), list():
            return [_prepare(item, inner, f"{path}[{index}]", warnings) for index, item in enumerate(value)]
        case inspect.LiteralType(values=values), str() if value not in values:
            raise unknown(path, f"value {value!r}", value, [str(allowed) for allowed in values])
    return value


def _special(value: Any, extra: dict[str, Any], path: str, warnings: list[str]) -> Any:
    if "no_effect" in extra:
        if extra["keys"] and isinstance(value, dict):
            check_keys(value, extra["keys"], path)
        if value:
            warnings.append(f"{path} has no effect: {extra['no_effect']}")
        return None
    if "address" in extra:
        text = str(value) if isinstance(value, str | int) else ""
        port = re.fullmatch(r"0|\S*:([0-9]{1,5})", text)
        if not port or int(port[1] or 0) > 65535:
            raise Mistake(path, "must be :port or host:port, or 0 to turn it off")
        return text
    duration = seconds(value, path)
    if "positive" in extra and not duration:
        raise Mistake(path, "must be longer than 0s")
    return duration


def check_keys(block: dict[Any, Any], known: Collection[str], path: str) -> None:
    for key in block:
        if key not in known:
            raise unknown(_below(path, key), "key", key, known)


def _below(path: str, key: object) -> str:
    name = str(key) if str(key).isprintable() else repr(key)
    return f"{path}.{name}" if path else name
