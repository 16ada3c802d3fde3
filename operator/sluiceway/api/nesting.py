"""JSON of any depth. The API server stores 10,000 levels, and Python's stack holds a few hundred.

Whatever comes from outside is read with `decode`, so nothing in memory is deep enough to exhaust the stack.
"""

import array
import itertools
import re
from typing import Any

import msgspec

from sluiceway.api import limits

TOO_DEEP = f"nested more than {limits.NESTING} levels deep"

# Beyond the limit by more than any list, event or review adds, so that an object which lost a part is `too_deep`.
_KEPT_LEVELS = limits.NESTING + 10
_FEWEST_VALUES = 1_000_000  # that a file of any size may expand to

_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NEITHER_BRACKET_NOR_QUOTE = bytes(set(range(256)) - set(b'[]{}"'))
_ESCAPE = re.compile(rb'\\[\\"]')
_UP_TO_A_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+(?:([\[{])|[\]}])', re.DOTALL)


def decode(content: bytes, model: Any = Any) -> Any:
    """What lies far beyond the limit reads as null. Raises msgspec.DecodeError."""
    return msgspec.json.decode(_cut(content) if _deeper(content, _KEPT_LEVELS) else content, type=model)


def too_deep(encoded: bytes, levels_above: int = 0) -> bool:
    return _deeper(encoded, limits.NESTING - levels_above)


def check_parsed(documents: list[Any], file_bytes: int) -> None:
    """For YAML, whose aliases can make a small file stand for a vast or an endless one. Raises ValueError."""
    level, values_left = documents, max(_FEWEST_VALUES, file_bytes)
    for _ in range(_KEPT_LEVELS + 1):
        below: list[Any] = []
        for value in level:
            if isinstance(value, dict | list | tuple | set):
                below += (*value, *value.values()) if isinstance(value, dict) else value
                values_left -= len(value)
            elif isinstance(value, str | bytes):
                values_left -= len(value) // 16
            if values_left < 0:
                raise ValueError("too large once its aliases are expanded")
        level = below
    if level:
        raise ValueError(TOO_DEEP)


def _deeper(content: bytes, levels: int) -> bool:
    """Every watched object comes through here, so no step of it is a Python loop."""
    if len(content.translate(_STEPS, _NEITHER_BRACKET_NOR_QUOTE + b']}"')) <= levels:
        return False
    outline = _ESCAPE.sub(b"", content).translate(_STEPS, _NEITHER_BRACKET_NOR_QUOTE).replace(b'""', b"")
    outside_strings = b"".join(outline.split(b'"')[::2])
    return max(itertools.accumulate(array.array("b", outside_strings)), default=0) > levels


def _cut(content: bytes) -> bytes:
    kept: list[bytes] = []
    level = kept_from = position = 0
    while bracket := _UP_TO_A_BRACKET.match(content, position):
        position = bracket.end()
        if bracket[1]:
            level += 1
            if level == _KEPT_LEVELS + 1:
                kept += content[kept_from : position - 1], b"null"
                kept_from = len(content)
        else:
            level -= 1
            if level == _KEPT_LEVELS:
                kept_from = position
    return b"".join((*kept, content[kept_from:]))
