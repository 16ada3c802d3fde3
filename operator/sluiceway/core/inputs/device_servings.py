"""How many times the free devices of one node can serve a request."""

import contextlib
import functools
import operator
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sluiceway.api import devices, quantity
from sluiceway.core.inputs import device_shares
from sluiceway.core.inputs.device_inventory import Model

SHARED = "shared."  # before the qualified name of a capacity
_MOST_SHARES = 1024  # of one device: more than a node has Pods

Pool = tuple[str, str]  # its driver and name
DeviceKey = tuple[str, str, str]
Counters = Counter[tuple[Pool, str, str]]


class Option(NamedTuple):
    models: frozenset[Model]
    devices: int = 1
    shares: dict[Model, dict[str, int]] = {}  # what it takes of those that are shareable


class Device(NamedTuple):
    model: Model
    consumes: Counters
    room: Counter[str]  # the capacity that is left of one that is shareable


def union(options: Sequence[Option]) -> Option:
    models = frozenset[Model]().union(*(option.models for option in options))
    return Option(models, shares={model: share for option in options for model, share in option.shares.items()})


def served(options: Sequence[Option], free: dict[DeviceKey, Device], counters: Counters) -> int:
    """Partitions of one device draw on its counters, so not all of them can be had together."""
    left = counters.copy()
    unused = dict(free)
    servings = 0
    for option in options:
        found = []
        for key, device in list(unused.items()):
            if device.model in option.models and all(left[name] >= size for name, size in device.consumes.items()):
                left.subtract(device.consumes)
                del unused[key]
                found.append(_shares_left(device, option))
        servings += _sets_of(option.devices, found)
    return servings


def _shares_left(device: Device, option: Option) -> int:
    if not device.model.shareable:
        return 1
    fitting = [device.room[name] // size for name, size in option.shares[device.model].items() if size]
    return max(0, min([_MOST_SHARES, *fitting]))


def _sets_of(size: int, shares: list[int]) -> int:
    """Each set has `size` different devices, and each device can be in as many sets as it has shares."""
    shares = sorted(shares, reverse=True)
    return min(sum(shares[skipped:]) // (size - skipped) for skipped in range(min(size, len(shares) + 1)))


def room_of(model: Model) -> Counter[str]:
    if not model.shareable:
        return Counter()
    return _nanos(model.driver, {name: capacity.value for name, capacity in model.capacity})


def _nanos(driver: str, capacities: Mapping[str, devices.Quantity]) -> Counter[str]:
    found = Counter[str]()
    for name, size in capacities.items():
        with contextlib.suppress(quantity.QuantityError):
            found[device_shares.qualified(driver, name)] = quantity.nanos(size)
    return found


def allocate(result: devices.Result, free: dict[DeviceKey, Device], counters: Counters) -> None:
    key = result.driver, result.pool, result.device
    if device := free.pop(key, None):
        counters.subtract(device.consumes)
        if device.model.shareable:
            free[key] = Device(device.model, Counter(), device.room - _nanos(result.driver, result.consumed_capacity))


def least_shares(options: Sequence[Option], count: int) -> Counter[str]:
    """What a request takes of a node's shared capacity, whichever devices it gets."""
    possible = [
        Counter({name: size * count * option.devices for name, size in option.shares.get(model, {}).items()})
        for option in options
        for model in option.models
    ]
    least = functools.reduce(operator.and_, possible) if possible else Counter()
    return +Counter({SHARED + name: size * quantity.scale(name) // quantity.NANO for name, size in least.items()})


def counters_of(pool: Pool, sets: Iterable[devices.CounterSet | devices.Consumption]) -> Counters:
    found = Counters()
    for counter_set in sets:
        set_name = counter_set.name if isinstance(counter_set, devices.CounterSet) else counter_set.counter_set
        for name, amount in counter_set.counters.items():
            with contextlib.suppress(quantity.QuantityError):
                found[pool, set_name, name] += quantity.nanos(amount.value)
    return found
