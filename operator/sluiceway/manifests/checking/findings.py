"""An object in a user's file, and what is found wrong with it, at the line where that is written."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from sluiceway.api import crds
from sluiceway.insight import shapes
from sluiceway.manifests import located

Body = dict[str, Any]
Path = tuple[str | int, ...]
Key = tuple[str, str]  # the kind, and `name` or `namespace/name`
Severity = Literal["error", "warning"]

ANY = ""  # as a step of a path: every item of a list
NAME: Path = ("metadata", "name")

_STEP = re.compile(r"\[([^\]]*)\]|([^.\[\]]+)")
_FIELD = re.compile(r"\b(?:spec|metadata)(?:\.\w+|\[[^\]]*\])+")


class Finding(shapes.Shape, frozen=True):
    severity: Severity
    file: str | None  # None for an object that is only in the cluster
    line: int | None
    object: str | None  # such as "ClusterQueue vision"
    message: str


@dataclasses.dataclass(eq=False)
class Given:
    """`body` is a map with a kind and `metadata`. Until it has passed, nothing else is known about it."""

    file: str
    place: located.Place
    body: Body
    namespace: str  # empty for a kind that is known to have none
    refused: bool = False

    @property
    def kind(self) -> str:
        return str(self.body["kind"])

    @property
    def group(self) -> str:
        return str(self.body.get("apiVersion")).rpartition("/")[0]

    @property
    def is_ours(self) -> bool:
        return self.kind in crds.SERVED and self.group == crds.SERVED[self.kind].group

    @property
    def name(self) -> str:
        metadata = self.body["metadata"]
        return str(metadata.get("name") or metadata.get("generateName") or "")

    @property
    def key(self) -> Key:
        return self.kind, f"{self.namespace}/{self.name}" if self.namespace else self.name

    def finding(self, severity: Severity, message: str, path: Path | None = None) -> Finding:
        """Without a path, it points at the first field that the message names, or else at the object's name."""
        if path is None:
            field = _FIELD.search(message)
            path = steps(field[0]) if field else NAME
        _, line = _deepest(self.body, self.place, path)
        return Finding(severity, self.file, line, " ".join(self.key).strip(), message)


def steps(field: str) -> Path:
    """Of a field as messages write it. In brackets stands an index, an item's name, a key, or nothing for any item."""
    return tuple(bracketed or plain for bracketed, plain in _STEP.findall(field))


def field(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def at(value: Any, pattern: Sequence[str | int], path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every value that the steps lead to, in an object of any shape."""
    if not pattern:
        yield path, value
        return
    for step in _matching(value, pattern[0]):
        yield from at(value[step], pattern[1:], (*path, step))


def _matching(value: Any, step: str | int) -> list[Any]:
    if isinstance(value, dict):
        return [step] if step in value else []
    if not isinstance(value, list):
        return []
    named = [index for index, item in enumerate(value) if step == ANY or step in _names_of(item)]
    return named or [index for index in range(len(value)) if str(index) == str(step)]


def _names_of(item: Any) -> list[str]:
    names = [item.get(key) for key in ("name", "key", "flavor")] if isinstance(item, dict) else [item]
    return [name for name in names if isinstance(name, str)]


def _deepest(value: Any, place: located.Place, path: Path) -> tuple[int, int]:
    """How many of the steps are written in the file, and the line of the last of those."""
    best = 0, place.line
    for step in _matching(value, path[0]) if path else ():
        depth, line = _deepest(value[step], place.below.get(step, located.Place(place.line, {})), path[1:])
        if depth + 1 > best[0]:
            best = depth + 1, line
    return best
