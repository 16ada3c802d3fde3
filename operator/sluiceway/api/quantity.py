"""Kubernetes quantities as exact integers.

A quantity is first read into billionths, which is all the precision Kubernetes keeps. Quota is counted in *amounts*:
millicores for CPU and whole units for everything else.
"""

import functools
import math
import re
from fractions import Fraction

NANO = 10**9

_LARGEST = (2**63 - 1) * NANO
_BINARY = ("Ki", "Mi", "Gi", "Ti", "Pi", "Ei")
_DECIMAL = ("k", "M", "G", "T", "P", "E")
_FACTORS: dict[str, Fraction] = {
    "": Fraction(1),
    **{suffix: Fraction(1, 1000**power) for power, suffix in enumerate("mun", 1)},
    **{suffix: Fraction(1024**power) for power, suffix in enumerate(_BINARY, 1)},
    **{suffix: Fraction(1000**power) for power, suffix in enumerate(_DECIMAL, 1)},
}
# The lengths are bounded so that no spelling can ask for a huge integer.
_SPELLING = re.compile(r"([+-]?(?:[0-9]{1,64}(?:\.[0-9]{0,64})?|\.[0-9]{1,64}))(?:[eE]([+-]?[0-9]{1,3})|([a-zA-Z]*))")


class QuantityError(ValueError):
    pass


@functools.lru_cache(maxsize=4096, typed=True)
def nanos(value: int | float | str) -> int:
    """The quantity in billionths, rounded away from zero and capped at 2^63 - 1 units."""
    match = _SPELLING.fullmatch(str(value).strip())
    if match is None or (match[3] or "") not in _FACTORS:
        raise QuantityError(f"{str(value)[:40]!r} is not a quantity such as 2, 500m or 4Gi")
    factor = Fraction(10) ** int(match[2]) if match[2] else _FACTORS[match[3]]
    exact = Fraction(match[1]) * factor * NANO
    size = min(math.ceil(abs(exact)), _LARGEST)
    return size if exact >= 0 else -size


def scale(resource: str) -> int:
    """How many of the resource's amounts make one natural unit (a core, a byte, a device)."""
    return 1000 if resource == "cpu" else 1


def from_nanos(resource: str, billionths: int) -> int:
    return -(-billionths * scale(resource) // NANO)


def amount(resource: str, value: int | float | str) -> int:
    return from_nanos(resource, nanos(value))


@functools.lru_cache(maxsize=4096)
def text(resource: str, size: int) -> str:
    """The canonical spelling of an amount."""
    size, fraction = divmod(size, scale(resource))
    if fraction:
        return f"{size * 1000 + fraction}m"
    in_bytes = resource.rpartition(".")[2] in ("memory", "ephemeral-storage") or resource.startswith("hugepages-")
    base, suffixes = (1024, _BINARY) if in_bytes and size % 1024 == 0 else (1000, _DECIMAL)
    suffix = ""
    for larger in suffixes:
        if not size or size % base:
            break
        size, suffix = size // base, larger
    return f"{size}{suffix}"
