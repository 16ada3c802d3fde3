"""Amounts, durations and lists, as a person would write them."""

from collections.abc import Mapping

from sluiceway.api import quantity
from sluiceway.insight import shapes

_BYTE_UNITS = tuple(enumerate(("Ki", "Mi", "Gi", "Ti", "Pi", "Ei"), 1))
_TIME_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))


def amount(resource: str, size: int) -> shapes.Amount:
    scale = quantity.scale(resource)
    return shapes.Amount(size / scale if size % scale else size // scale, _text(resource, size))


def amounts(sizes: Mapping[str, int]) -> dict[str, shapes.Amount]:
    return {resource: amount(resource, size) for resource, size in sorted(sizes.items()) if size}


def is_bytes(resource: str) -> bool:
    return resource in ("memory", "ephemeral-storage") or resource.startswith("hugepages-")


def hour_unit(resource: str) -> tuple[str, int]:
    """What its usage is given in, and how many of the ledger's amounts times seconds make one of those."""
    return ("GiB-hours", 2**30 * 3600) if is_bytes(resource) else ("hours", quantity.scale(resource) * 3600)


def hours(resource: str, used: int) -> str:
    return f"{used / hour_unit(resource)[1]:,.2f}".rstrip("0").rstrip(".")


def _text(resource: str, size: int) -> str:
    """Exact, unless it starts with a tilde."""
    if not is_bytes(resource):
        whole, thousandths = divmod(size, quantity.scale(resource))
        return f"{whole}.{thousandths:03}".rstrip("0") if thousandths else str(whole)
    exact = min(quantity.text(resource, size), quantity.text("", size), key=len)  # in binary or decimal units
    if len(exact.rstrip("kKMGTPEi")) <= 3 or size < 1024:
        return exact
    power, unit = max((power, unit) for power, unit in _BYTE_UNITS if size >= 1024**power)
    rounded = f"{size / 1024**power:.2f}".rstrip("0").rstrip(".")
    return f"{'~' if size * 100 % 1024**power else ''}{rounded}{unit}"


def duration(seconds: float, *, exact: bool = False) -> str:
    """The largest unit and the one after it: 45s, 3m20s, 2h, 1d4h. With `exact`, all of them."""
    left = max(0, round(seconds))
    parts: list[str] = []
    for unit, length in _TIME_UNITS:
        count, left = divmod(left, length)
        if count or parts:
            parts.append(f"{count}{unit}" if count else "")
    return "".join(parts if exact else parts[:2]) or "0s"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed(items: list[str], most: int = 5) -> str:
    shown = items if len(items) <= most else [*items[:most], f"{len(items) - most} more"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))
