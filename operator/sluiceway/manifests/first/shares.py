"""Divides each flavor among the teams, so that their quotas add up to exactly what its nodes offer."""

import math
from collections.abc import Sequence
from fractions import Fraction

from sluiceway.api import quantity
from sluiceway.insight.text import words
from sluiceway.manifests.first import node_labels, pools

Quotas = dict[tuple[str, str], int]  # by flavor and resource

_STEPS_FOR_A_TEAM = 10  # a round unit is used only where the mean team gets so many of it


def divide(all_pools: Sequence[pools.Pool], shares: Sequence[Fraction]) -> list[Quotas]:
    """One for each team. A team that rounding leaves short of one model of GPU is the first to round up in the next."""
    quotas: list[Quotas] = [{} for _ in shares]
    owed = [Fraction(0)] * len(shares)
    for pool in all_pools:
        devices = [name for name, amount in pool.capacity.items() if amount and node_labels.is_accelerator(name)]
        parts = {name: _apportion(pool.capacity[name], shares, owed) for name in devices}
        # The CPUs and memory go with the GPUs, or a team could not use a GPU of its own without borrowing.
        weights = [Fraction(part) for part in parts[devices[0]]] if len(devices) == 1 else shares
        for name, amount in pool.capacity.items():
            if name not in parts:
                parts[name] = _in_round_units(name, amount, weights)
        for name, divided in parts.items():
            for own, part in zip(quotas, divided, strict=True):
                own[pool.name, name] = part
    return quotas


def _apportion(total: int, weights: Sequence[Fraction], owed: list[Fraction]) -> list[int]:
    """By largest remainder. Each part is its exact share, rounded down or up. Adds what rounding took to `owed`."""
    whole = sum(weights)
    exact = [total * weight / whole for weight in weights]
    parts = [math.floor(share) for share in exact]
    uneven = [team for team, share in enumerate(exact) if share != parts[team]]
    uneven.sort(key=lambda team: owed[team] + exact[team] - parts[team], reverse=True)
    for team in uneven[: total - sum(parts)]:
        parts[team] += 1
    for team, part in enumerate(parts):
        owed[team] += exact[team] - part
    return parts


def _in_round_units(resource: str, total: int, weights: Sequence[Fraction]) -> list[int]:
    """Such as whole cores, or GiB. The largest team also gets the odd rest."""
    units = (2**30, 2**20) if words.is_bytes(resource) else (quantity.scale(resource),)
    sharing = sum(map(bool, weights))
    unit = next((unit for unit in units if total >= unit * sharing * _STEPS_FOR_A_TEAM), 1)
    parts = [unit * part for part in _apportion(total // unit, weights, [Fraction(0)] * len(weights))]
    parts[weights.index(max(weights))] += total % unit
    return parts
