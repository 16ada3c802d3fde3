"""CEL's grammar. An operator is read as a call of a function that has its symbol for a name."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from sluiceway.api import limits
from sluiceway.api.device_selectors.values import NotEvaluated

T = TypeVar("T")

_TOKEN = re.compile(
    r"""
      (?P<blank>  \s+ | //[^\n]* )
    | (?P<raw>    [rR] (?: '{3}.*?'{3} | "{3}.*?"{3} | '[^'\n]*' | "[^"\n]*" ) )
    | (?P<text>   '{3}(?:\\.|[^\\])*?'{3} | "{3}(?:\\.|[^\\])*?"{3} | '(?:\\.|[^'\\\n])*' | "(?:\\.|[^"\\\n])*" )
    | (?P<double> [0-9]*\.[0-9]+(?:[eE][+-]?[0-9]+)? | [0-9]+[eE][+-]?[0-9]+ )
    | (?P<int>    0x[0-9a-fA-F]{1,16} | [0-9]{1,19} )
    | (?P<name>   [A-Za-z_]\w* )
    | (?P<symbol> && | \|\| | [=!<>]= | \.\? | \[\? | . )
    """,
    re.ASCII | re.DOTALL | re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?:[xX]([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U(00[01][0-9a-fA-F]{5})|([0-3][0-7]{2})|(.))")
_ESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_CONSTANTS = {"true": True, "false": False, "null": None}
_LOOSEST_FIRST = (("||",), ("&&",), ("==", "!=", "<", "<=", ">", ">=", "in"), ("+", "-"), ("*", "/", "%"))
_BINDING = {symbol: level for level, symbols in enumerate(_LOOSEST_FIRST) for symbol in symbols}
_NAMESPACES = ("cel", "optional", "sets")

CONSTANT = "constant value"
NAME = "name of a variable"


class Node(NamedTuple):
    function: str  # a method has a dot before its name, and its target among the operands
    operands: tuple["Node", ...] = ()
    value: Any = None
    depth: int = 0


class _Token(NamedTuple):
    sort: str
    text: str


_END = _Token("end", "its end")


def parse(expression: str) -> Node:
    """Raises NotEvaluated."""
    tokens: list[_Token] = []
    for found in _TOKEN.finditer(expression):
        if len(tokens) == limits.SELECTOR_TOKENS:
            raise NotEvaluated(f"has more than {limits.SELECTOR_TOKENS:,} tokens")
        if found.lastgroup != "blank":
            tokens.append(_Token(str(found.lastgroup), found[0]))
    return _Parser(tokens).whole()


class _Parser:
    def __init__(self, tokens: list[_Token]) -> None:
        self._left = [_END, *reversed(tokens)]
        self._nesting = 0

    def whole(self) -> Node:
        tree = self._expression()
        self._expect(_END.text)
        return tree

    def _expression(self) -> Node:
        self._nesting += 1
        _check_depth(self._nesting)
        node = self._binary(0)
        if self._take("?"):
            then = self._binary(0)
            self._expect(":")
            node = _call("?", node, then, self._expression())
        self._nesting -= 1
        return node

    def _binary(self, level: int) -> Node:
        node = self._unary()
        while _BINDING.get(self._left[-1].text, -1) >= level:
            symbol = self._left.pop().text
            operands = [node, self._binary(_BINDING[symbol] + 1)]
            while symbol in ("&&", "||") and self._take(symbol):
                operands.append(self._binary(_BINDING[symbol] + 1))
            node = _call(symbol, *operands)
        return node

    def _unary(self) -> Node:
        signs = []
        while self._left[-1].text in ("!", "-"):
            signs.append(self._left.pop().text)
        node = self._member()
        return _call(signs[0], node) if len(signs) % 2 else node

    def _member(self) -> Node:
        node = self._primary()
        while self._left[-1].text in (".", ".?", "[", "[?"):
            symbol = self._left.pop().text
            if symbol.startswith("["):
                key = self._expression()
                self._expect("]")
            else:
                key = Node(CONSTANT, value=self._name())
            if symbol == "." and self._take("("):
                node = _method(node, key.value, self._until(")", self._expression))
            else:
                node = _call("[?" if symbol.endswith("?") else "[", node, key)
        return node

    def _primary(self) -> Node:
        if self._take("("):
            node = self._expression()
            self._expect(")")
            return node
        if self._take("["):
            return _call("[]", *self._until("]", self._expression))
        if self._take("{"):
            return _call("{}", *(part for entry in self._until("}", self._entry) for part in entry))
        if self._left[-1].sort in ("raw", "text", "double", "int"):
            return Node(CONSTANT, value=_literal(self._left.pop()))
        name = self._name()
        if name in _CONSTANTS:
            return Node(CONSTANT, value=_CONSTANTS[name])
        return _call(name, *self._until(")", self._expression)) if self._take("(") else Node(NAME, value=name)

    def _entry(self) -> tuple[Node, Node]:
        key = self._expression()
        self._expect(":")
        return key, self._expression()

    def _until(self, closing: str, item: Callable[[], T]) -> list[T]:
        items = []
        while not self._take(closing):
            items.append(item())
            if self._left[-1].text != closing:
                self._expect(",")
        return items

    def _name(self) -> str:
        if self._left[-1].sort != "name":
            raise self._unreadable()
        return self._left.pop().text

    def _take(self, text: str) -> bool:
        return self._left[-1].text == text and bool(self._left.pop())

    def _expect(self, text: str) -> None:
        if not self._take(text):
            raise self._unreadable()

    def _unreadable(self) -> NotEvaluated:
        token = self._left[-1]
        return NotEvaluated(f"Sluiceway cannot read at {token.text if token is _END else repr(token.text[:20])}")


def _call(function: str, *operands: Node) -> Node:
    depth = 1 + max((operand.depth for operand in operands), default=0)
    _check_depth(depth)
    return Node(function, operands, depth=depth)


def _method(target: Node, name: str, arguments: list[Node]) -> Node:
    if target.function == NAME and target.value in _NAMESPACES:
        return _call(f"{target.value}.{name}", *arguments)
    return _call(f".{name}", target, *arguments)


def _check_depth(depth: int) -> None:
    if depth > limits.SELECTOR_DEPTH:
        raise NotEvaluated(f"is nested more than {limits.SELECTOR_DEPTH} deep")


def _literal(token: _Token) -> object:
    if token.sort == "double":
        return float(token.text)
    if token.sort == "int":
        return int(token.text, 16 if "x" in token.text else 10)
    quoted = token.text[1:] if token.sort == "raw" else token.text
    quotes = 3 if quoted[:3] in ("'''", '"""') else 1
    text = quoted[quotes:-quotes]
    return text if token.sort == "raw" else _ESCAPE.sub(_unescaped, text)


def _unescaped(found: re.Match[str]) -> str:
    if found[5]:
        return _ESCAPED.get(found[5], found[5])
    code = int(found[4], 8) if found[4] else int(found[1] or found[2] or found[3], 16)
    if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        raise NotEvaluated(f"Sluiceway cannot read at {found[0]}")
    return chr(code)
