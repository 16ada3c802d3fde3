"""The value of a selector for one device. Here are the parts of CEL that do not evaluate all their operands first."""

import functools
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sluiceway.api.device_selectors import functions, syntax, values
from sluiceway.api.device_selectors.syntax import Node
from sluiceway.api.device_selectors.values import Budget, NotEvaluated, OneOf, Optional, Undecided, Undefined

_Names = Mapping[str, object]

_STEPS_TO_COMPILE_A_PATTERN = 1000
_STEPS_TO_MATCH = 10
_BINDERS = frozenset(
    (
        *((f".{name}", 3) for name in ("all", "exists", "exists_one", "filter", "map")),
        (".map", 4),
        ("cel.bind", 3),
    )
)
_OF_ANY_LENGTH = ("&&", "||", "[]", "{}")
_SPECIAL = frozenset((("?", 3), ("[", 2), ("[?", 2), ("==", 2), ("!=", 2), ("in", 2), ("has", 1), (".orValue", 2)))


@dataclass(frozen=True, slots=True)
class Selector:
    tree: Node

    def passing(self, devices: Iterable[Mapping[str, object]], budget: Budget) -> list[bool]:
        """For each, whether one of the devices that it stands for can pass. Raises NotEvaluated."""
        evaluation = _Evaluation(budget)
        return [evaluation.may_hold(self.tree, {"device": device}) for device in devices]


@functools.lru_cache(maxsize=256)
def read(expression: str) -> Selector:
    """Raises NotEvaluated."""
    tree = syntax.parse(expression)
    _check(tree, frozenset(("device",)))
    return Selector(tree)


def _check(node: Node, names: frozenset[str]) -> None:
    signature = node.function, len(node.operands)
    if node.function == syntax.NAME:
        if node.value not in names:
            raise NotEvaluated(f"uses {node.value[:40]}, which Sluiceway does not know")
    elif signature == ("has", 1) and node.operands[0].function != "[":
        raise NotEvaluated("calls has() on what is not a field")
    elif signature in _BINDERS:
        source, variable, bodies = _binding(node)
        if variable.function != syntax.NAME:
            raise NotEvaluated(f"gives {node.function.lstrip('.')}() no variable")
        _check(source, names)
        for body in bodies:
            _check(body, names | {variable.value})
    elif signature in functions.KNOWN or signature in _SPECIAL or node.function in (*_OF_ANY_LENGTH, syntax.CONSTANT):
        for operand in node.operands:
            _check(operand, names)
    else:
        raise NotEvaluated(f"calls {node.function.lstrip('.')[:40]}(), which Sluiceway does not know in that form")


def _binding(node: Node) -> tuple[Node, Node, list[Node]]:
    """What is bound, the variable, and where that is in scope."""
    first, second, *bodies = node.operands
    return (second, first, bodies) if node.function == "cel.bind" else (first, second, bodies)


class _Evaluation:
    def __init__(self, budget: Budget) -> None:
        self._spend = budget.spend
        self._patterns: set[object] = set()

    def may_hold(self, node: Node, names: _Names) -> bool:
        try:
            return self._truth(node, names)
        except Undecided:
            return True
        except Undefined:
            return False

    def _truth(self, node: Node, names: _Names) -> bool:
        value = self._value(node, names)
        if isinstance(value, bool):
            return value
        raise _misfit(value)

    def _value(self, node: Node, names: _Names) -> Any:
        self._spend(1)
        operands = node.operands
        match node.function:
            case syntax.CONSTANT:
                return node.value
            case syntax.NAME:
                value = names[node.value]
                if isinstance(value, Undefined | Undecided):
                    raise type(value)
                return value
            case "[" | "[?":
                return _member(self._value(operands[0], names), self._value(operands[1], names), node.function == "[?")
            case "&&" | "||":
                return self._any_is(node.function == "||", ((operand, names) for operand in operands))
            case "?":
                return self._value(operands[1 if self._truth(operands[0], names) else 2], names)
            case "has":
                return self._value(operands[0]._replace(function="[?"), names).present
            case ".orValue":
                optional = self._value(operands[0], names)
                if not isinstance(optional, Optional):
                    raise _misfit(optional)
                return optional.value if optional.present else self._value(operands[1], names)
            case "cel.bind":
                return self._bind(node, names)
            case ".all" | ".exists" | ".exists_one" | ".filter" | ".map":
                return self._comprehension(node, names)
        return self._call(node.function, [self._value(operand, names) for operand in operands])

    def _call(self, function: str, operands: list[Any]) -> object:
        if function == "in" and isinstance(operands[1], dict):
            return _has_key(operands[1], operands[0])
        weights = [values.weight(operand) + 1 for operand in operands]
        self._spend(math.prod(weights) if function in functions.QUADRATIC else sum(weights) - len(weights))
        if function in functions.WITH_A_PATTERN and isinstance(operands[1], str):
            self._spend(_STEPS_TO_MATCH if operands[1] in self._patterns else _STEPS_TO_COMPILE_A_PATTERN * weights[1])
            self._patterns.add(operands[1])
        special = _OF_ANY_VALUES.get(function)
        return special(*operands) if special else functions.call(function, operands)

    def _any_is(self, decisive: bool, tests: Iterable[tuple[Node, _Names]]) -> bool:
        """One decisive operand outweighs an error in another."""
        failure: type[Exception] | None = None
        for test, names in tests:
            try:
                if self._truth(test, names) is decisive:
                    return decisive
            except Undecided:
                failure = Undecided
            except Undefined:
                failure = failure or Undefined
        if failure:
            raise failure
        return not decisive

    def _bind(self, node: Node, names: _Names) -> object:
        source, variable, (body,) = _binding(node)
        try:
            bound = self._value(source, names)
        except (Undecided, Undefined) as failure:
            bound = type(failure)()  # the body may never use it
        return self._value(body, {**names, variable.value: bound})

    def _comprehension(self, node: Node, names: _Names) -> object:
        source, variable, bodies = _binding(node)
        items = self._value(source, names)
        if not isinstance(items, list | dict):
            raise _misfit(items)
        self._spend(len(items))
        scopes = ({**names, variable.value: item} for item in items)
        if node.function in (".all", ".exists"):
            return self._any_is(node.function == ".exists", ((bodies[0], scope) for scope in scopes))
        if node.function != ".map" or len(bodies) == 2:
            scopes = (scope for scope in scopes if self._truth(bodies[0], scope))
        if node.function == ".exists_one":
            return len(list(scopes)) == 1
        result = bodies[-1] if node.function == ".map" else variable
        made = []
        for scope in scopes:
            made.append(self._value(result, scope))
            self._spend(values.weight(made[-1]))
        return made


def _misfit(value: object) -> Exception:
    return Undecided() if isinstance(value, OneOf) else Undefined()


def _has_key(holder: dict[object, object], key: object) -> bool:
    if isinstance(key, OneOf):
        return _is_in(key, list(holder))
    return isinstance(key, str | int | float) and key in holder


def _member(holder: object, key: Any, optional: bool) -> object:
    if isinstance(holder, Optional):
        return _member(holder.value, key, True) if holder.present else holder
    if isinstance(key, OneOf):
        raise Undecided
    if isinstance(holder, dict):
        present = _has_key(holder, key) or (isinstance(holder, values.Domains) and isinstance(key, str))
    elif isinstance(holder, list) and type(key) is int:
        present = 0 <= key < len(holder)
    else:
        raise _misfit(holder)
    if not (present or optional):
        raise Undefined
    value = holder[key] if present else None
    return Optional(present, value) if optional else value


def _is_in(wanted: object, items: object) -> bool:
    if not isinstance(items, list):
        raise _misfit(items)
    return any(values.equal(wanted, item) for item in items)


def _map(*parts: object) -> dict[object, object]:
    keys = parts[::2]
    for key in keys:
        if not isinstance(key, str | int):
            raise _misfit(key)
    if len(set(keys)) < len(keys):
        raise Undefined
    return dict(zip(keys, parts[1::2], strict=True))


_OF_ANY_VALUES: dict[str, Callable[..., object]] = {
    "==": values.equal,
    "!=": lambda left, right: not values.equal(left, right),
    "in": _is_in,
    "[]": lambda *items: list(items),
    "{}": _map,
}
