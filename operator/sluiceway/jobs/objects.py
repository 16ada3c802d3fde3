"""Reading and editing Kubernetes objects as plain dicts, so that fields we do not know are never lost."""

import contextlib
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec

Object = dict[str, Any]
Path = tuple[str | int, ...]

_T = TypeVar("_T")


class Unreadable(ValueError):
    """The object cannot be queued as written. The message is for its author."""


class Absent(Unreadable):
    """An object that the job takes its templates from has not been seen, or not yet."""


@contextlib.contextmanager
def unvalidated(what: str) -> Iterator[None]:
    """For reading a part of an object that its CRD has no schema for."""
    try:
        yield
    except (AttributeError, TypeError, KeyError) as error:
        raise Unreadable(f"a field of {what} is missing, or has the wrong type") from error


def path(dotted: str) -> Path:
    return tuple(dotted.split(".")) if dotted else ()


def get(value: Any, at: Path) -> Any:
    """What is at the path, or None."""
    for step in at:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def expand(value: Any, pattern: Path, found: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every value that the pattern reaches, with its path. `*` stands for each item of a list or a map."""
    if value is None:
        return
    if not pattern:
        yield found, value
    elif pattern[0] != "*":
        yield from expand(get(value, pattern[:1]), pattern[1:], (*found, pattern[0]))
    elif isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from expand(inner, pattern[1:], (*found, step))


def put(body: Any, at: Path, value: Any) -> None:
    for step in at[:-1]:
        if get(body, (step,)) is None:
            body[step] = {}
        body = body[step]
    body[at[-1]] = value


def put_or_drop(body: Object, at: Path, value: Any) -> None:
    """Kubernetes does not tell an empty field from an absent one, so neither is rewritten as the other."""
    if value:
        put(body, at, value)
    elif get(body, at):
        del get(body, at[:-1])[at[-1]]


def copy(value: _T) -> _T:
    return msgspec.json.decode(msgspec.json.encode(value))  # type: ignore[no-any-return]


def canonical(value: object) -> bytes:
    """Equal for equal values, and fit to be a key."""
    return msgspec.json.encode(value, order="deterministic")


def labels(body: Object) -> dict[str, str]:
    return get(body, ("metadata", "labels")) or {}


def annotations(body: Object) -> dict[str, str]:
    return get(body, ("metadata", "annotations")) or {}


def set_label(body: Object, key: str, value: str | None) -> None:
    put_or_drop(body, ("metadata", "labels"), _with(labels(body), key, value))


def set_annotation(body: Object, key: str, value: str | None) -> None:
    put_or_drop(body, ("metadata", "annotations"), _with(annotations(body), key, value))


def _with(entries: dict[str, str], key: str, value: str | None) -> dict[str, str]:
    return {k: v for k, v in entries.items() if k != key} if value is None else entries | {key: value}


def annotation_or_label(body: Object, key: str) -> str:
    return annotations(body).get(key) or labels(body).get(key, "")


def controller(body: Object) -> Object | None:
    return next((owner for owner in body["metadata"].get("ownerReferences") or () if owner.get("controller")), None)


def deleting(body: Object) -> bool:
    return bool(body["metadata"].get("deletionTimestamp"))


def condition(body: Object, kind: str) -> Object | None:
    """The condition of this type, if it is True."""
    found = (each for _, each in expand(body, ("status", "conditions", "*")) if get(each, ("type",)) == kind)
    return next((each for each in found if each.get("status") == "True"), None)


def positive(text: str, key: str) -> int:
    """The value of a label or annotation that holds a count."""
    if not (text.isascii() and text.isdigit() and len(text) <= 10 and 0 < int(text) < 2**31):
        raise Unreadable(f"{key} must be a whole number from 1 to {2**31 - 1}, not {text[:40]!r}")
    return int(text)
