"""Whether a device may pass a DRA selector.

This reads the part of CEL that selectors are usually written in. Whatever lies outside it may be true, so the answer
errs towards more devices, which can only raise a charge.
"""

import ast
import functools
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sluiceway.api import limits, quantity

_TOKEN = re.compile(r"""'[^'\\\n]*'|"[^"\\\n]*"|[A-Za-z_]\w*|[0-9]+|&&|\|\||[=!<>]=|[<>!()\[\].,]|(\S)""", re.ASCII)
# Python's grammar then gives the same tree as CEL's. `~` binds as tightly as `!` does.
_IN_PYTHON = {"&&": "and", "||": "or", "!": "~", "true": "True", "false": "False"}
_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


@dataclass(frozen=True, slots=True)
class Ordered:
    """A quantity, or a version."""

    parts: tuple[int, ...]


class Domains(dict[str, dict[str, object]]):
    """Attributes or capacities. A domain that the device lacks reads as empty."""

    def __missing__(self, domain: str) -> dict[str, object]:
        return {}


NOT_KEPT = object()
"""In place of an attribute's value."""

_METHODS: dict[tuple[type, str], Callable[[Any, Any], object]] = {
    (str, "startsWith"): str.startswith,
    (str, "endsWith"): str.endswith,
    (str, "contains"): operator.contains,
    (Ordered, "isGreaterThan"): lambda one, other: one.parts > other.parts,
    (Ordered, "isLessThan"): lambda one, other: one.parts < other.parts,
    (Ordered, "compareTo"): lambda one, other: (one.parts > other.parts) - (one.parts < other.parts),
}


class _Undecided(Exception):
    pass


class _Undefined(Exception):
    """An error in CEL too. Kubernetes allocates no device on which a selector fails."""


@dataclass(frozen=True, slots=True)
class Selector:
    tree: ast.expr | None
    size: int = 1

    def may_match(self, device: Mapping[str, object]) -> bool:
        try:
            return self.tree is None or _value(self.tree, {"device": device}) is not False
        except _Undecided:
            return True
        except _Undefined:
            return False


@functools.lru_cache(maxsize=1024)
def read(expression: str) -> Selector:
    """Its `tree` is None if the expression cannot be read."""
    tokens: list[str] = []
    for token in _TOKEN.finditer(expression):
        if token[1] or len(tokens) == limits.SELECTOR_TOKENS:
            return Selector(None)
        tokens.append(_IN_PYTHON.get(token[0], token[0]))
    try:
        return Selector(ast.parse(" ".join(tokens), mode="eval").body, len(tokens))
    except (SyntaxError, ValueError):
        return Selector(None)


def amount(text: int | float | str) -> object:
    try:
        return Ordered((quantity.nanos(text),))
    except quantity.QuantityError:
        return NOT_KEPT


def version(text: str) -> object:
    plain = re.fullmatch(r"([0-9]{1,18})\.([0-9]{1,18})\.([0-9]{1,18})", text)
    return Ordered(tuple(map(int, plain.groups()))) if plain else NOT_KEPT


def _value(node: ast.expr, names: Mapping[str, object]) -> object:
    found = _evaluate(node, names)
    if found is NOT_KEPT:
        raise _Undecided
    return found


def _evaluate(node: ast.expr, names: Mapping[str, object]) -> object:
    match node:
        case ast.Constant(value=constant):
            return constant
        case ast.Name(id=name):
            return names.get(name, NOT_KEPT)
        case ast.List(elts=items):
            return [_value(each, names) for each in items]
        case ast.Attribute(value=holder, attr=name):
            return _member(_value(holder, names), name)
        case ast.Subscript(value=holder, slice=key):
            return _member(_value(holder, names), _value(key, names))
        case ast.UnaryOp(op=ast.Invert(), operand=operand):
            inner = _value(operand, names)
            return not inner if isinstance(inner, bool) else NOT_KEPT
        case ast.BoolOp(op=joiner, values=operands):
            return _join(operands, names, decisive=isinstance(joiner, ast.Or))
        case ast.Compare(left=left, ops=[comparison], comparators=[right]):
            return _compare(_value(left, names), comparison, _value(right, names))
        case ast.Call(func=ast.Name(id="has"), args=[ast.Attribute(value=holder, attr=name)]):
            return _compare(name, ast.In(), _value(holder, names))
        case ast.Call(func=ast.Name(id="quantity" | "semver" as maker), args=[ast.Constant(value=str(text))]):
            return amount(text) if maker == "quantity" else version(text)
        case ast.Call(func=ast.Attribute(value=ast.Name(id="cel"), attr="bind"), args=[ast.Name(id=name), bound, body]):
            try:
                known = _value(bound, names)
            except (_Undecided, _Undefined):
                known = NOT_KEPT  # the body may never use it
            return _value(body, {**names, name: known})
        case ast.Call(func=ast.Attribute(value=target, attr=name), args=[argument]):
            one, other = _value(target, names), _value(argument, names)
            method = _METHODS.get((type(one), name))
            return method(one, other) if method and type(one) is type(other) else NOT_KEPT
    return NOT_KEPT


def _member(holder: object, key: object) -> object:
    if not (isinstance(holder, dict) and isinstance(key, str)):
        return NOT_KEPT
    try:
        return holder[key]
    except KeyError:
        raise _Undefined from None


def _compare(left: object, comparison: ast.cmpop, right: object) -> object:
    if isinstance(comparison, ast.In):
        return left in right if isinstance(left, str | int) and isinstance(right, dict | list) else NOT_KEPT
    test = _COMPARISONS.get(type(comparison))
    if test is None or type(left) is not type(right):
        return NOT_KEPT
    if isinstance(left, Ordered) and isinstance(right, Ordered):
        return test(left.parts, right.parts)
    return test(left, right) if isinstance(left, str | int) else NOT_KEPT


def _join(operands: list[ast.expr], names: Mapping[str, object], *, decisive: bool) -> object:
    """As in CEL, one decisive operand outweighs an error in another."""
    undecided = undefined = False
    for operand in operands:
        try:
            found = _value(operand, names)
        except _Undecided:
            undecided = True
        except _Undefined:
            undefined = True
        else:
            if found is decisive:
                return decisive
            undecided |= not isinstance(found, bool)
    if undefined and not undecided:
        raise _Undefined
    return NOT_KEPT if undecided else not decisive
