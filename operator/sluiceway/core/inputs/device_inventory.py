"""The cluster's devices, counted by model: devices of one model are alike to selectors.

An attribute with many values, such as a UUID, is left out: it is only known which values exist. So the models stay
few however large the cluster is, and a node that comes or goes seldom changes what is known.
"""

import collections
import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sluiceway.api import device_selectors, devices, limits

MOST_IN_A_CLAIM = 32  # Kubernetes allocates no more to one

_PoolKey = tuple[str, str]
_AttributeKey = tuple[str, str]  # its driver and name


class Model(NamedTuple):
    driver: str
    attributes: frozenset[tuple[str, devices.Attribute | None]]
    capacity: frozenset[tuple[str, devices.Capacity]]
    counters: frozenset[tuple[str, devices.Amount]]
    shareable: bool


class Stock(NamedTuple):
    model: Model
    device: dict[str, object]  # as a selector sees it
    number: int  # up to MOST_IN_A_CLAIM


class Inventory:
    def __init__(self) -> None:
        self._slices: dict[_PoolKey, dict[str, devices.SliceSpec]] = {}
        self._by_pool: dict[_PoolKey, collections.Counter[Model]] = {}
        self._total = collections.Counter[Model]()
        self._values: dict[_AttributeKey, collections.Counter[devices.Attribute]] = {}
        self._left_out: set[_AttributeKey] = set()
        self._asked_for: set[tuple[_AttributeKey, devices.Attribute]] = set()  # by selectors, since the stock was made
        self._stock: list[Stock] | None = None
        self._passing: dict[tuple[str, ...], dict[Model, Stock] | str] = {}

    def stock(self) -> list[Stock]:
        if self._stock is None:
            self._stock = [
                Stock(model, self._as_selected(model), min(number, MOST_IN_A_CLAIM))
                for model, number in self._total.items()
            ]
        return self._stock

    def passing(self, expressions: Sequence[str]) -> dict[Model, Stock]:
        """For an administrator's selectors, which are few and use no tenant's steps. Raises NotEvaluated."""
        key = tuple(expressions)
        if key not in self._passing:
            try:
                passed = narrowed(self.stock(), key, device_selectors.Budget(limits.SELECTOR_STEPS))
                self._passing[key] = {one.model: one for one in passed}
            except device_selectors.NotEvaluated as error:
                self._passing[key] = str(error)
        found = self._passing[key]
        if isinstance(found, str):
            raise device_selectors.NotEvaluated(f"{found} (it is the DeviceClass's or the mapping's)")
        return found

    def put(self, name: str, old: devices.SliceSpec | None, new: devices.SliceSpec | None) -> bool:
        """Follow a ResourceSlice, and say whether the stock changed."""
        pools = {(spec.driver, spec.pool.name) for spec in (old, new) if spec}
        if old:
            del self._slices[old.driver, old.pool.name][name]
        if new:
            self._slices.setdefault((new.driver, new.pool.name), {})[name] = new
        left_out = len(self._left_out)
        changed = self._note_values(old, new)
        if len(self._left_out) > left_out:
            pools = set(self._slices)
        changed |= sum(map(self._recount, pools)) > 0
        if changed:
            self._stock = None
            self._passing.clear()
            self._asked_for.clear()
        return changed

    def _note_values(self, old: devices.SliceSpec | None, new: devices.SliceSpec | None) -> bool:
        """Whether a value that a selector has asked for came or went."""
        difference = _attributes(new)
        difference.subtract(_attributes(old))
        changed = False
        for (key, value), more in difference.items():
            values = self._values.setdefault(key, collections.Counter())
            before = values.pop(value, 0)
            if before + more:
                values[value] = before + more
            changed |= bool(before) != (value in values) and (key, value) in self._asked_for
            if len(values) > limits.DEVICE_ATTRIBUTE_VALUES:
                self._left_out.add(key)
        return changed

    def _exists(self, key: _AttributeKey, value: object) -> bool:
        if isinstance(value, str):
            attribute = devices.Attribute(string=value)
        elif type(value) is int:
            attribute = devices.Attribute(number=value)
        else:
            return True  # it can be spelt in several ways
        self._asked_for.add((key, attribute))
        return attribute in self._values[key]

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
            frozenset(
                (name, None if (driver, name) in self._left_out else value) for name, value in device.attributes.items()
            ),
            frozenset(device.capacity.items()),
            frozenset(item for used in device.consumes_counters for item in used.counters.items()),
            device.allow_multiple_allocations,
        )

    def _as_selected(self, model: Model) -> dict[str, object]:
        def value_of(name: str, attribute: devices.Attribute | None) -> object:
            if attribute is None:
                return device_selectors.OneOf(functools.partial(self._exists, (model.driver, name)))
            return _plain(attribute)

        attributes = ((name, value_of(name, attribute)) for name, attribute in model.attributes)
        capacity = ((name, device_selectors.amount(size.value)) for name, size in model.capacity)
        return {
            "driver": model.driver,
            "attributes": _by_domain(model.driver, attributes),
            "capacity": _by_domain(model.driver, capacity),
            "allowMultipleAllocations": model.shareable,
        }


def narrowed(stock: list[Stock], expressions: Iterable[str], budget: device_selectors.Budget) -> list[Stock]:
    """Raises NotEvaluated."""
    for expression in expressions:
        budget.spend(len(expression))  # for reading it
        passing = device_selectors.read(expression).passing([one.device for one in stock], budget)
        stock = list(itertools.compress(stock, passing))
    return stock


def _attributes(spec: devices.SliceSpec | None) -> collections.Counter[tuple[_AttributeKey, devices.Attribute]]:
    if spec is None:
        return collections.Counter()
    listed = (item for device in spec.devices or () for item in device.attributes.items())
    return collections.Counter(((spec.driver, name), value) for name, value in listed)


def _by_domain(driver: str, values: Iterable[tuple[str, object]]) -> device_selectors.Domains:
    domains = device_selectors.Domains()
    for qualified, value in sorted(values, key=lambda item: item[0]):
        domain, _, name = qualified.rpartition("/")
        domains.setdefault(domain or driver, {})[name] = value
    return domains


def _plain(attribute: devices.Attribute) -> object:
    if attribute.version is not None:
        return device_selectors.version(attribute.version)
    listed = [*attribute.ints, *attribute.bools, *attribute.strings, *map(device_selectors.version, attribute.versions)]
    return next((value for value in (attribute.string, attribute.number, attribute.flag) if value is not None), listed)
