"""YAML and JSON as kubectl reads them, with the line of every value.

kubectl's YAML is not PyYAML's: `y` and `n` are booleans, `1e3` is a number, and `1:30` and a date are text.
"""

import contextlib
import json
import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import yaml

from sluiceway.api import limits, nesting

_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE"), True),
    **dict.fromkeys(("n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE"), False),
}
_OCTAL = re.compile(r"[-+]?0[0-7]+")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_UNSEEN = {"tabs": b"\t", "non-breaking spaces": "\N{NO-BREAK SPACE}".encode(), "lines of ```": b"```"}
_TEXT_TAG = "tag:yaml.org,2002:str"


class Unreadable(ValueError):
    """`line` is 0 where the whole file is meant."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class Place(NamedTuple):
    """Where a value is written. That of a map's entry has the line of its key."""

    line: int
    below: dict[str | int, "Place"]


class Document(NamedTuple):
    value: Any
    place: Place


def scalar(text: str) -> Any:
    """What an unquoted word reaches the API server as."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789" or not text.isascii():
        return text
    digits = text.replace("_", "")
    with contextlib.suppress(ValueError):
        whole = int(digits, 8 if _OCTAL.fullmatch(digits) else 0)
        if -(2**63) <= whole < 2**63:
            return whole
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        return int(number) if number.is_integer() and abs(number) < 2**63 else number
    return text


def documents(content: bytes, read_word: Callable[[str], Any] = scalar) -> list[Document]:
    """Those that are not empty. Raises Unreadable."""
    reader = _Reader(yaml.parse(content, yaml.CSafeLoader), read_word)
    try:
        found = [document for document in reader.documents() if document.value not in (None, "")]
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        unseen = "".join(f". The file has {name}" for name, code in _UNSEEN.items() if code in content)
        raise Unreadable(mark.line + 1 if mark else 0, f"not valid YAML: {error.problem}{unseen}") from error
    except yaml.reader.ReaderError as error:
        raise Unreadable(0, f"not UTF-8 or UTF-16 text: {error.reason} at byte {error.position}") from error
    try:
        nesting.check_parsed([document.value for document in found], len(content))
    except ValueError as error:
        raise Unreadable(0, str(error)) from error
    return found


def without_lists(found: list[Document]) -> Iterator[Document]:
    """The objects, with those inside a List taken out of it. The items of a NodeList, say, need not give their kind."""
    for document in found:
        whole = document.value if isinstance(document.value, dict) else {}
        kind = str(whole.get("kind"))
        if not (kind.endswith("List") and isinstance(whole.get("items"), list)):
            yield document
            continue
        implied = {} if kind == "List" else {"apiVersion": whole.get("apiVersion"), "kind": kind.removesuffix("List")}
        for index, item in enumerate(whole["items"]):
            yield Document(
                implied | item if isinstance(item, dict) else item, document.place.below["items"].below[index]
            )


class _Reader:
    def __init__(self, events: Iterator[Any], read_word: Callable[[str], Any]) -> None:
        self._events = events
        self._read_word = read_word
        self._anchors: dict[str, Document] = {}

    def documents(self) -> Iterator[Document]:
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                self._anchors.clear()
                yield self._value(next(self._events), 0)

    def _value(self, event: Any, depth: int) -> Document:
        line = event.start_mark.line + 1
        if depth > limits.NESTING:
            raise Unreadable(line, nesting.TOO_DEEP)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise Unreadable(line, f"not valid YAML: *{event.anchor} comes before any &{event.anchor}")
            return self._anchors[event.anchor]
        if isinstance(event, yaml.ScalarEvent):
            is_text = event.style or event.tag == _TEXT_TAG
            found = Document(event.value if is_text else self._read_word(event.value), Place(line, {}))
        elif isinstance(event, yaml.SequenceStartEvent):
            items = list(self._until(yaml.SequenceEndEvent, depth))
            places: dict[str | int, Place] = {index: item.place for index, item in enumerate(items)}
            found = Document([item.value for item in items], Place(line, places))
        else:
            found = self._map(line, depth)
        if event.anchor:
            self._anchors[event.anchor] = found
        return found

    def _until(self, end: type, depth: int) -> Iterator[Document]:
        while not isinstance(event := next(self._events), end):
            yield self._value(event, depth + 1)

    def _map(self, line: int, depth: int) -> Document:
        found = Document({}, Place(line, {}))
        own = set[str]()
        parts = self._until(yaml.MappingEndEvent, depth)
        for key in parts:
            entry = next(parts)
            if isinstance(key.value, dict | list):
                raise Unreadable(key.place.line, "a key must be text; if this is a template, render it first")
            name = key.value if isinstance(key.value, str) else json.dumps(key.value)
            if name == "<<":
                _merge(entry, found)
                continue
            if name in own:
                raise Unreadable(
                    key.place.line, f"{name!r} is set twice, here and on line {found.place.below[name].line}"
                )
            own.add(name)
            found.value[name] = entry.value
            found.place.below[name] = Place(key.place.line, entry.place.below)
        return found


def _merge(entry: Document, into: Document) -> None:
    """As in kubectl, `<<` replaces the keys that stand before it. Of several maps, the first wins."""
    sources = [entry]
    if isinstance(entry.value, list):
        sources = [Document(item, entry.place.below[index]) for index, item in enumerate(entry.value)]
    for source in reversed(sources):
        if not isinstance(source.value, dict):
            raise Unreadable(entry.place.line, "not valid YAML: << takes a map, or a list of maps")
        into.value.update(source.value)
        into.place.below.update(source.place.below)
