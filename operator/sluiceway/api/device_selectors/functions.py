"""CEL's operators and functions, and those that Kubernetes adds, by the types that they take."""

import functools
import math
import operator
import re
import string
from collections.abc import Callable
from typing import Any

from sluiceway.api import quantity
from sluiceway.api.device_selectors import values
from sluiceway.api.device_selectors.values import NotEvaluated, Optional, Quantity, Undefined, Version

_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_UPPER = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)
_PATTERN_BYTES = 2**16  # of the compiled program, which also bounds the time that compiling takes
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ORDERED = ((int, int), (int, float), (float, int), (float, float), (str, str), (bool, bool))

QUADRATIC = frozenset((".replace", ".join", "matches", ".matches", ".find", "sets.contains", "sets.intersects"))
"""Their cost is the product of their operands' sizes."""

WITH_A_PATTERN = frozenset(("matches", ".matches", ".find"))


def _defined(value: object) -> Any:
    if value is None:
        raise Undefined
    return value


def _quotient(one: int, other: int) -> int:
    """Rounded towards zero."""
    if not other:
        raise Undefined
    whole = abs(one) // abs(other)
    return whole if (one < 0) == (other < 0) else -whole


def _ratio(one: float, other: float) -> float:
    return one / other if other else one * math.copysign(math.inf, other)


def _whole_number(text: str) -> int:
    return int(_defined(re.fullmatch(r"[+-]?[0-9]{1,64}", text))[0])


def _decimal_number(text: str) -> float:
    return float(_defined(re.fullmatch(r"[+-]?(?:[0-9]{1,64}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?", text))[0])


def _substring(text: str, start: int, end: int | None = None) -> str:
    end = len(text) if end is None else end
    return str(_defined(text[start:end] if 0 <= start <= end <= len(text) else None))


def _split(text: str, separator: str) -> list[str]:
    return text.split(separator) if separator else list(text)


def _join(parts: list[object], separator: str = "") -> str:
    return separator.join(_defined(part if isinstance(part, str) else None) for part in parts)


def _has(items: list[object], wanted: object) -> bool:
    return any(values.equal(item, wanted) for item in items)


def _positions(items: list[object], wanted: object) -> list[int]:
    return [index for index, item in enumerate(items) if values.equal(item, wanted)] or [-1]


@functools.lru_cache(maxsize=128)
def _compiled(pattern: str) -> Any:
    """Python's own regular expressions have another syntax, and can take exponential time."""
    import re2

    options = re2.Options()
    options.max_mem = _PATTERN_BYTES
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        return str(error)


def _search(text: str, pattern: str) -> str | None:
    compiled = _compiled(pattern)
    if isinstance(compiled, str):
        raise NotEvaluated("has too large a regular expression") if "too large" in compiled else Undefined
    found = compiled.search(text)
    return found.group() if found else None


def _of_ordered(kind: type) -> dict[tuple[Any, ...], Callable[..., object]]:
    return {
        (".isGreaterThan", kind, kind): operator.gt,
        (".isLessThan", kind, kind): operator.lt,
        (".compareTo", kind, kind): lambda one, other: (one > other) - (one < other),
    }


# `object` stands for any type, and only in the last place.
BY_TYPES: dict[tuple[Any, ...], Callable[..., object]] = {
    **{(symbol, *types): order for symbol, order in _ORDERS.items() for types in _ORDERED},
    **{("+", kind, kind): operator.add for kind in (int, float, str, list)},
    **{("-", kind, kind): operator.sub for kind in (int, float)},
    **{("*", kind, kind): operator.mul for kind in (int, float)},
    **{("-", kind): operator.neg for kind in (int, float)},
    ("/", int, int): _quotient,
    ("/", float, float): _ratio,
    ("%", int, int): lambda one, other: one - other * _quotient(one, other),
    ("!", bool): operator.not_,
    **{(name, kind): len for name in ("size", ".size") for kind in (str, list, dict, values.Domains)},
    ("dyn", object): lambda value: value,
    ("int", int): int,
    ("int", float): lambda value: int(_defined(value if math.isfinite(value) else None)),
    ("int", str): _whole_number,
    ("double", int): float,
    ("double", float): float,
    ("double", str): _decimal_number,
    ("string", str): str,
    ("string", int): str,
    ("string", bool): lambda value: str(value).lower(),
    ("string", float): lambda value: repr(value).removesuffix(".0"),
    (".contains", str, str): operator.contains,
    (".startsWith", str, str): str.startswith,
    (".endsWith", str, str): str.endswith,
    **{(name, str, str): lambda *pair: _search(*pair) is not None for name in ("matches", ".matches")},
    (".find", str, str): lambda text, pattern: _search(text, pattern) or "",
    (".lowerAscii", str): lambda text: text.translate(_LOWER),
    (".upperAscii", str): lambda text: text.translate(_UPPER),
    (".trim", str): str.strip,
    (".split", str, str): _split,
    (".replace", str, str, str): str.replace,
    (".substring", str, int): _substring,
    (".substring", str, int, int): _substring,
    (".charAt", str, int): lambda text, index: _substring(text, index)[:1],
    (".indexOf", str, str): str.find,
    (".lastIndexOf", str, str): str.rfind,
    (".indexOf", list, object): lambda items, wanted: _positions(items, wanted)[0],
    (".lastIndexOf", list, object): lambda items, wanted: _positions(items, wanted)[-1],
    (".join", list): _join,
    (".join", list, str): _join,
    (".includes", list, object): _has,
    **{(".includes", kind, object): values.equal for kind in (int, bool, str, Version)},
    ("sets.contains", list, list): lambda items, wanted: all(_has(items, one) for one in wanted),
    ("sets.intersects", list, list): lambda items, wanted: any(_has(items, one) for one in wanted),
    ("optional.none",): Optional,
    ("optional.of", object): lambda value: Optional(True, value),
    (".hasValue", Optional): lambda optional: optional.present,
    (".value", Optional): lambda optional: _defined(optional if optional.present else None).value,
    **_of_ordered(Quantity),
    ("quantity", str): lambda text: _defined(values.amount(text)),
    ("isQuantity", str): lambda text: values.amount(text) is not None,
    (".add", Quantity, Quantity): lambda one, other: Quantity(one.nanos + other.nanos),
    (".sub", Quantity, Quantity): lambda one, other: Quantity(one.nanos - other.nanos),
    (".add", Quantity, int): lambda one, units: Quantity(one.nanos + units * quantity.NANO),
    (".sub", Quantity, int): lambda one, units: Quantity(one.nanos - units * quantity.NANO),
    **{(name, Quantity): lambda one: (one.nanos > 0) - (one.nanos < 0) for name in ("sign", ".sign")},
    (".isInteger", Quantity): lambda one: not one.nanos % quantity.NANO,
    (".asInteger", Quantity): lambda one: _defined(None if one.nanos % quantity.NANO else one.nanos // quantity.NANO),
    (".asApproximateFloat", Quantity): lambda one: one.nanos / quantity.NANO,
    **_of_ordered(Version),
    ("semver", str): lambda text: _defined(values.version(text)),
    ("isSemver", str): lambda text: values.version(text) is not None,
    **{(f".{part}", Version): operator.attrgetter(part) for part in ("major", "minor", "patch")},
}

KNOWN = frozenset((name, len(types)) for name, *types in BY_TYPES)
"""With the number of operands."""


def call(name: str, operands: list[object]) -> object:
    types = [type(operand) for operand in operands]
    if values.OneOf in types:
        raise values.Undecided
    result = _defined(BY_TYPES.get((name, *types)) or BY_TYPES.get((name, *types[:-1], object)))(*operands)
    if type(result) is int and not -(2**63) <= result < 2**63:
        raise Undefined
    return result
