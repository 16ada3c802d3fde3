"""The values that a selector works with, what they cost, and the ways in which it can have no value."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from sluiceway.api import quantity

_CHARACTERS_IN_A_STEP = 32
_NUMBER = r"(0|[1-9][0-9]{0,18})"
_VERSION = re.compile(rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-([0-9A-Za-z.-]+))?(?:\+[0-9A-Za-z.-]+)?")


class NotEvaluated(Exception):
    """The text completes "a selector that …"."""


class Undefined(Exception):
    """An error in CEL. Kubernetes allocates no device on which a selector fails."""


class Undecided(Exception):
    """The value differs between the devices that are evaluated as one."""


class Budget:
    """The steps that some evaluations may take together."""

    def __init__(self, steps: int) -> None:
        self._steps = steps
        self.spent = 0

    @property
    def exhausted(self) -> bool:
        return self.spent > self._steps

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > self._steps:
            raise NotEvaluated(f"takes more than {self._steps:,} steps on this cluster's devices")


@dataclass(frozen=True, slots=True, order=True)
class Quantity:
    nanos: int


@dataclass(frozen=True, slots=True, order=True)
class Version:
    major: int
    minor: int
    patch: int
    is_release: bool
    pre_release: tuple[tuple[bool, int, str], ...]


@dataclass(frozen=True, slots=True)
class Optional:
    present: bool = False
    value: object = None


@dataclass(frozen=True, slots=True)
class OneOf:
    """In place of an attribute that has too many values to tell devices apart by, such as a UUID."""

    may_be: Callable[[object], bool]


class Domains(dict[str, dict[str, object]]):
    """Attributes or capacities. A domain that the device lacks reads as empty."""

    def __missing__(self, domain: str) -> dict[str, object]:
        return {}


def amount(text: int | float | str) -> Quantity | None:
    try:
        return Quantity(quantity.nanos(text))
    except quantity.QuantityError:
        return None


def version(text: str) -> Version | None:
    found = _VERSION.fullmatch(text[:256])
    if found is None:
        return None
    words = found[4].split(".") if found[4] else []
    pre_release = tuple((False, int(word), "") if word.isdigit() else (True, 0, word) for word in words)
    return Version(int(found[1]), int(found[2]), int(found[3]), not words, pre_release)


def weight(value: object) -> int:
    """The steps that it takes to go through a value."""
    if isinstance(value, str):
        return len(value) // _CHARACTERS_IN_A_STEP
    if isinstance(value, list):
        return len(value) + sum(map(weight, value))
    if isinstance(value, dict):
        return len(value) + sum(map(weight, value)) + sum(map(weight, value.values()))
    return weight(value.value) if isinstance(value, Optional) else 0


def is_number(value: object) -> bool:
    return type(value) in (int, float)


def equal(left: object, right: object) -> bool:
    """Unlike in Python, `true` is not 1."""
    for one, other in ((left, right), (right, left)):
        if isinstance(one, OneOf):
            if isinstance(other, OneOf) or one.may_be(other):
                raise Undecided
            return False
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(equal, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(equal(value, right[key]) for key, value in left.items())
    if isinstance(left, Optional) and isinstance(right, Optional):
        return left.present == right.present and equal(left.value, right.value)
    comparable = type(left) is type(right) or (is_number(left) and is_number(right))
    return comparable and left == right
