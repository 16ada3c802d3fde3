"""A pod set's `topologyAssignment` as an ordered list, whichever way it was packed."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, NamedTuple

import msgspec

from sluiceway.api import limits

Values = tuple[str, ...]

_Count = Annotated[int, msgspec.Meta(ge=1)]


class Placement(NamedTuple):
    levels: tuple[str, ...]
    leaves: tuple[tuple[Values, int], ...]  # a value for each level, and a number of pods; in the order of ranks


class _Roots(msgspec.Struct):
    roots: list[str]
    prefix: str = ""
    suffix: str = ""


class _Column(msgspec.Struct):
    universal: str | None = None
    individual: _Roots | None = None


class _Counts(msgspec.Struct):
    universal: _Count | None = None
    individual: list[_Count] = []


class _Slice(msgspec.Struct, rename="camel"):
    domain_count: _Count
    values_per_level: list[_Column]
    pod_counts: _Counts


class _Domain(msgspec.Struct):
    values: Values
    count: _Count


class _Stored(msgspec.Struct):
    levels: Annotated[tuple[str, ...], msgspec.Meta(min_length=1, max_length=16)]
    slices: list[_Slice] = []
    domains: list[_Domain] = []  # v1beta1's spelling


def read(stored: dict[str, Any] | None) -> Placement | None:
    """None if there is none, or it is malformed."""
    if not stored:
        return None
    try:
        packed = msgspec.convert(stored, _Stored)
        if sum(each.domain_count for each in packed.slices) > limits.PLACED_LEAVES:
            return None
        leaves = [leaf for each in packed.slices for leaf in _unpacked(each)]
    except (msgspec.ValidationError, ValueError):
        return None
    leaves = leaves or [(each.values, each.count) for each in packed.domains]
    if any(len(values) != len(packed.levels) for values, _ in leaves):
        return None
    return Placement(packed.levels, tuple(leaves))


def write(placement: Placement) -> dict[str, Any]:
    """In v1beta2's spelling, as one slice."""
    if not placement.leaves:
        return {"levels": list(placement.levels), "slices": []}
    counts = [count for _, count in placement.leaves]
    columns = zip(*(values for values, _ in placement.leaves), strict=True)
    only = {
        "domainCount": len(counts),
        "valuesPerLevel": [_packed(column) for column in columns],
        "podCounts": {"universal": counts[0]} if len(set(counts)) == 1 else {"individual": counts},
    }
    return {"levels": list(placement.levels), "slices": [only]}


def _unpacked(part: _Slice) -> Iterator[tuple[Values, int]]:
    size, counts = part.domain_count, part.pod_counts
    columns = [_values(column, size) for column in part.values_per_level]
    return zip(
        zip(*columns, strict=True), [counts.universal] * size if counts.universal else counts.individual, strict=True
    )


def _values(column: _Column, size: int) -> list[str]:
    if each := column.individual:
        return [each.prefix + root + each.suffix for root in each.roots]
    return [] if column.universal is None else [column.universal] * size


def _packed(values: Sequence[str]) -> dict[str, Any]:
    if len(set(values)) == 1:
        return {"universal": values[0]}
    prefix = _common_start(values)
    rests = [value.removeprefix(prefix) for value in values]
    suffix = _common_start([rest[::-1] for rest in rests])[::-1]
    affixes = {key: text for key, text in (("prefix", prefix), ("suffix", suffix)) if text}
    return {"individual": affixes | {"roots": [rest.removesuffix(suffix) for rest in rests]}}


def _common_start(texts: Sequence[str]) -> str:
    agreeing = itertools.takewhile(lambda pair: pair[0] == pair[1], zip(min(texts), max(texts), strict=False))
    return "".join(first for first, _ in agreeing)
