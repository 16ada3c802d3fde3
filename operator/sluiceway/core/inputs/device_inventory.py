"""The cluster's devices, counted by model: devices of one model are alike to every selector that can be decided.

An attribute with many values, such as a UUID, is left out. So the models stay few however large the cluster is, and a
node that comes or goes seldom changes what is known.
"""

import collections
from collections.abc import Iterable
from typing import NamedTuple

from sluiceway.api import device_selectors, devices, limits

MOST_IN_A_CLAIM = 32  # Kubernetes allocates no more to one

_PoolKey = tuple[str, str]


class Model(NamedTuple):
    driver: str
    attributes: frozenset[tuple[str, devices.Attribute | None]]
    capacity: frozenset[tuple[str, devices.Amount]]
    counters: frozenset[tuple[str, devices.Amount]]


class Stock(NamedTuple):
    model: Model
    device: dict[str, object]  # as a selector sees it
    number: int  # up to MOST_IN_A_CLAIM


class Inventory:
    def __init__(self) -> None:
        self._slices: dict[_PoolKey, dict[str, devices.SliceSpec]] = {}
        self._by_pool: dict[_PoolKey, collections.Counter[Model]] = {}
        self._total = collections.Counter[Model]()
        self._values: dict[tuple[str, str], set[devices.Attribute]] = collections.defaultdict(set)
        self._stock: list[Stock] | None = None

    def stock(self) -> list[Stock]:
        if self._stock is None:
            self._stock = [Stock(m, _as_selected(m), min(n, MOST_IN_A_CLAIM)) for m, n in self._total.items()]
        return self._stock

    def put(self, name: str, old: devices.SliceSpec | None, new: devices.SliceSpec | None) -> bool:
        """Follow a ResourceSlice, and say whether the stock changed."""
        pools = {(each.driver, each.pool.name) for each in (old, new) if each}
        if old:
            del self._slices[old.driver, old.pool.name][name]
        if new:
            self._slices.setdefault((new.driver, new.pool.name), {})[name] = new
            if self._note_values(new):
                pools = set(self._slices)
        changed = sum(map(self._recount, pools)) > 0
        if changed:
            self._stock = None
        return changed

    def _note_values(self, spec: devices.SliceSpec) -> bool:
        """Whether an attribute has just come to have too many."""
        overflowed = False
        for device in spec.devices or ():
            for name, value in device.attributes.items():
                if self._kept(spec.driver, name):
                    self._values[spec.driver, name].add(value)
                    overflowed |= not self._kept(spec.driver, name)
        return overflowed

    def _kept(self, driver: str, attribute: str) -> bool:
        return len(self._values[driver, attribute]) <= limits.DEVICE_ATTRIBUTE_VALUES

    def _recount(self, pool: _PoolKey) -> bool:
        before, specs = self._by_pool.pop(pool, collections.Counter()), self._slices[pool].values()
        newest = max((each.pool.generation for each in specs), default=0)
        current = [each for each in specs if each.pool.generation == newest]
        whole = [each for each in current if len(current) >= each.pool.resource_slice_count]
        after = collections.Counter(self.model(pool[0], device) for each in whole for device in each.devices or ())
        if specs:
            self._by_pool[pool] = after
        else:
            del self._slices[pool]
        changed = False
        for model in before.keys() | after.keys():
            was = self._total.pop(model, 0)
            if now := was - before[model] + after[model]:
                self._total[model] = now
            changed |= min(was, MOST_IN_A_CLAIM) != min(now, MOST_IN_A_CLAIM)
        return changed

    def model(self, driver: str, device: devices.Device) -> Model:
        return Model(
            driver,
            frozenset((name, each if self._kept(driver, name) else None) for name, each in device.attributes.items()),
            frozenset(device.capacity.items()),
            frozenset(item for each in device.consumes_counters for item in each.counters.items()),
        )


def _as_selected(model: Model) -> dict[str, object]:
    def by_domain(values: Iterable[tuple[str, object]]) -> device_selectors.Domains:
        domains = device_selectors.Domains()
        for qualified, value in values:
            domain, _, name = qualified.rpartition("/")
            domains.setdefault(domain or model.driver, {})[name] = value
        return domains

    return {
        "driver": model.driver,
        "attributes": by_domain((name, _plain(each)) for name, each in model.attributes),
        "capacity": by_domain((name, device_selectors.amount(each.value)) for name, each in model.capacity),
        "allowMultipleAllocations": device_selectors.NOT_KEPT,
    }


def _plain(attribute: devices.Attribute | None) -> object:
    if attribute and attribute.version is not None:
        return device_selectors.version(attribute.version)
    values = (attribute.string, attribute.number, attribute.flag) if attribute else ()
    return next((each for each in values if each is not None), device_selectors.NOT_KEPT)
