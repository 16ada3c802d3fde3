"""Evaluates the CEL of our CRDs and admission policies, with those of Kubernetes' own functions that they use."""

import functools
import importlib.resources
import os
from collections.abc import Callable, Mapping
from typing import Any

from cel_expr_python import cel
from cel_expr_python.ext import ext_optional, ext_strings

from sluiceway.api import quantity

_VARIABLES = ("self", "oldSelf", "object", "oldObject", "request", "authorizer")
_QUANTITY = cel.Type.BYTES  # a number of fixed width, so that == compares amounts and not spellings
_LIST = cel.Type.List(cel.Type.DYN)

# CEL's runtime reads time zones from files, which not every system has.
os.environ.setdefault("TZDIR", str(importlib.resources.files("tzdata") / "zoneinfo"))


class Undecided(Exception):
    """The expression has no value for these variables."""


def evaluate(expression: str, variables: Mapping[str, Any]) -> Any:
    """Raises Undecided."""
    result = compiled(expression).eval(data=variables)
    if result.type() == cel.Type.ERROR:
        raise Undecided(result.value())
    return result.plain_value()


@functools.lru_cache(maxsize=4096)
def matches(text: str, pattern: str) -> bool:
    """By RE2, as the API server matches a schema's patterns. Python's `$` would let a final line break pass."""
    whole = text.replace("\0", "\1")  # the library would end the text at a NUL
    return bool(evaluate("self.matches(object)", {"self": whole, "object": pattern}))


@functools.cache
def compiled(expression: str) -> cel.Expression:
    return _environment().compile(expression)


@functools.cache
def _environment() -> cel.Env:
    boolean, number, text, anything = cel.Type.BOOL, cel.Type.INT, cel.Type.STRING, cel.Type.DYN
    functions = [
        _function("quantity", [text], _QUANTITY, _quantity, member=False),
        _function("isLessThan", [_QUANTITY, _QUANTITY], boolean, lambda one, other: one < other),
        _function("isGreaterThan", [_QUANTITY, _QUANTITY], boolean, lambda one, other: one > other),
        _function("sum", [_LIST], anything, sum),
        _function("indexOf", [_LIST, anything], number, _first_index),
        _function("lastIndexOf", [_LIST, anything], number, _last_index),
        _function("sets.equivalent", [_LIST, _LIST], boolean, _are_equivalent, member=False),
        # Nobody is known to be applying the files, so `authorizer` has no value and these are never called.
        *(_function(name, [anything, text], anything, None) for name in ("group", "resource", "check")),
        _function("allowed", [anything], boolean, None),
    ]
    return cel.NewEnv(
        variables=dict.fromkeys(_VARIABLES, anything),
        extensions=[ext_optional.ExtOptional(), ext_strings.ExtStrings(), cel.CelExtension("kubernetes", functions)],
    )


def _function(
    name: str, parameters: list[cel.Type], result: cel.Type, code: Callable[..., Any] | None, *, member: bool = True
) -> cel.FunctionDecl:
    overload = cel.Overload(f"kubernetes_{name}", result, parameters, member, code)
    return cel.FunctionDecl(name, [overload])


def _quantity(text: str) -> bytes:
    return b"%030d" % (quantity.nanos(text) + 2**63 * quantity.NANO)


def _first_index(items: list[Any], wanted: Any) -> int:
    return items.index(wanted) if wanted in items else -1


def _last_index(items: list[Any], wanted: Any) -> int:
    return max((index for index, item in enumerate(items) if item == wanted), default=-1)


def _are_equivalent(one: list[Any], other: list[Any]) -> bool:
    return all(item in other for item in one) and all(item in one for item in other)
