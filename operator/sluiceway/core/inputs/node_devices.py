"""DRA devices as resources of their nodes, so that placement counts them like any other.

A *selection* is a DeviceClass, or a request that narrows one. A node offers as much of it as it could serve at once,
and an allocated device is taken from every selection that could have had it.
"""

import contextlib
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sluiceway.api import config, device_selectors, devices, limits, quantity, times
from sluiceway.core.inputs import catalog, device_inventory
from sluiceway.core.inputs.device_inventory import Model

_Pool = tuple[str, str]  # its driver and name
_DeviceKey = tuple[str, str, str]
_Counters = Counter[tuple[_Pool, str, str]]


class _Option(NamedTuple):
    models: frozenset[Model]
    devices: int = 1


class _Device(NamedTuple):
    model: Model
    consumes: _Counters


Selections = dict[str, tuple[_Option, ...]]  # by the name of the resource


class NodeDevices:
    def __init__(
        self, objects: catalog.Catalog, settings: config.Configuration, inventory: device_inventory.Inventory
    ) -> None:
        self._catalog = objects
        self._mappings = settings.device_mappings
        self._inventory = inventory
        self._settled_on: object = None  # the stock that the selections were made from
        self._slices: dict[str, dict[str, devices.SliceSpec]] = {}  # by Node; "" has those of no single node
        self._node_of: dict[_Pool, str] = {}
        self._claims: dict[_Pool, dict[str, devices.ResourceClaim]] = {}
        self.users = Counter[str]()  # the UIDs of the Pods that have allocated claims
        self.selections: Selections = {}
        self.stale: dict[str, None] = {}  # Nodes to count again
        self.unsettled = False  # the selections may have changed

    def follow(self, change: catalog.Change) -> None:
        if change.kind == "ResourceClaim":
            self._follow_claim(change.key, change.old, change.new)
            return
        old = change.old.spec if change.old else None
        new = change.new.spec if change.new else None
        if old == new:
            return
        self.unsettled = True
        if change.kind == "ResourceSlice":
            self._follow_slice(change.key, old, new)
        if change.kind != "ResourceSlice" or not all(part.node_name for part in (old, new) if part):
            self._settled_on = None

    def settle(self) -> bool:
        """Whether the selections have changed."""
        self.unsettled = False
        if self._settled_on is self._inventory.stock():
            return False
        self._settled_on = self._inventory.stock()
        shared = {self._inventory.model(part.driver, device) for part, device in self._not_tied_to_a_node()}
        found = {
            name: options
            for name, options in self._wanted().items()
            if all(option.models.isdisjoint(shared) for option in options)
        }
        changed = found != self.selections
        self.selections = found
        if changed:
            self.recount()
        return changed

    def recount(self) -> None:
        self.stale.update(dict.fromkeys(filter(None, self._slices)))

    def claimed(self, namespace: str, templates: Iterable[str]) -> Counter[str]:
        """What a pod with claims from these templates takes, from every selection that has all it could get."""
        total = Counter[str]()
        for name in templates:
            template = self._catalog.claim_templates.get(f"{namespace}/{name}")
            for request in (template.spec.spec.devices.requests if template else None) or ():
                own = _name_of(request)
                options = [self._option(ask, ask.count) for ask in request.asks]
                could_get = frozenset[Model]().union(*(option.models for option in options))
                for other, (first, *more) in self.selections.items():
                    if other == own:
                        total[own] += request.exactly.count if request.exactly else 1
                    elif could_get and not more and first.devices == 1 and could_get <= first.models:
                        total[other] += min(option.devices for option in options)
        return total

    def count(self, node: str) -> tuple[Counter[str], list[tuple[str, Counter[str]]]]:
        """What the Node offers, and what each claim takes, with the UID of the first Pod that has it."""
        free, counters = self._stock_of(node)
        offered = left = self._servings(free, counters)
        claims = {key: claim for pool in {key[:2] for key in free} for key, claim in self._claims.get(pool, {}).items()}
        taken = []
        for _, claim in sorted(claims.items()):
            for result in claim.allocated:
                if device := free.pop((result.driver, result.pool, result.device), None):
                    counters.subtract(device.consumes)
            before = left
            left = self._servings(free, counters)
            taken.append((next(iter(claim.pods), ""), before - left))
        return offered, taken

    def _follow_slice(self, key: str, old: devices.SliceSpec | None, new: devices.SliceSpec | None) -> None:
        if old:
            del self._slices[old.node_name][key]
            if not self._slices[old.node_name]:
                del self._slices[old.node_name]
                self._node_of.pop((old.driver, old.pool.name), None)
        if new:
            self._slices.setdefault(new.node_name, {})[key] = new
            self._node_of[new.driver, new.pool.name] = new.node_name
        self.stale.update((part.node_name, None) for part in (old, new) if part and part.node_name)

    def _follow_claim(self, key: str, old: devices.ResourceClaim | None, new: devices.ResourceClaim | None) -> None:
        for claim in filter(None, (old, new)):
            for pool in {(result.driver, result.pool) for result in claim.allocated}:
                if claim is new:
                    self._claims.setdefault(pool, {})[key] = claim
                else:
                    del self._claims[pool][key]
                if node := self._node_of.get(pool):
                    self.stale[node] = None
        self.users.update(new.pods if new else ())
        for uid in old.pods if old else ():
            self.users[uid] -= 1
            if not self.users[uid]:
                del self.users[uid]

    def _not_tied_to_a_node(self) -> Iterator[tuple[devices.SliceSpec, devices.Device]]:
        return ((part, device) for part in self._slices.get("", {}).values() for device in part.devices or ())

    def _wanted(self) -> Selections:
        found: Selections = {}
        for device_class in sorted(self._catalog.device_classes.values(), key=_age):
            name = device_class.metadata.name
            found[devices.IMPLICIT_RESOURCE + name] = (self._option(devices.Ask(device_class_name=name)),)
            if extended := device_class.spec.extended_resource_name:
                found[extended] = found[devices.IMPLICIT_RESOURCE + name]
        for mapping in self._mappings:
            if not mapping.sources:
                options = [self._option(devices.Ask(device_class_name=name)) for name in mapping.device_class_names]
                found.setdefault(mapping.name, (_Option(frozenset[Model]().union(*(one.models for one in options))),))
        most = len(found) + limits.DEVICE_SELECTIONS
        for template in sorted(self._catalog.claim_templates.values(), key=_age):
            for request in template.spec.spec.devices.requests or ():
                if request.asks and len(found) < most and _name_of(request) not in found:
                    alternatives = (self._option(ask, 1 if request.exactly else ask.count) for ask in request.asks)
                    found[_name_of(request)] = tuple(alternatives)
        return found

    def _option(self, ask: devices.Ask, count: int = 1) -> _Option:
        device_class = self._catalog.device_classes.get(ask.device_class_name)
        stock = self._inventory.stock() if device_class else []
        for selector in (*(device_class.spec.selectors if device_class else ()), *ask.selectors):
            test = device_selectors.read(selector.cel.expression)
            stock = [one for one in stock if test.may_match(one.device)]
        return _Option(frozenset(one.model for one in stock), max(1, count))

    def _stock_of(self, node: str) -> tuple[dict[_DeviceKey, _Device], _Counters]:
        slices = self._slices.get(node, {}).values()
        free: dict[_DeviceKey, _Device] = {}
        counters = _Counters()
        for part in sorted(slices, key=lambda part: (part.driver, part.pool.name)):
            pool = part.driver, part.pool.name
            generations = [other.pool.generation for other in slices if (other.driver, other.pool.name) == pool]
            if part.pool.generation == max(generations):
                counters.update(_counters(pool, part.shared_counters))
                for device in part.devices or ():
                    model = self._inventory.model(part.driver, device)
                    free[(*pool, device.name)] = _Device(model, _counters(pool, device.consumes_counters))
        smallest_first = sorted(free.items(), key=lambda item: (item[1].consumes.total(), item[0]))
        return dict(smallest_first), counters

    def _servings(self, free: dict[_DeviceKey, _Device], counters: _Counters) -> Counter[str]:
        return +Counter({name: _served(options, free, counters) for name, options in self.selections.items()})


def _served(options: Sequence[_Option], free: dict[_DeviceKey, _Device], counters: _Counters) -> int:
    """Partitions of one device draw on its counters, so not all of them can be had together."""
    left = counters.copy()
    unused = dict(free)
    servings = 0
    for option in options:
        found = 0
        for key, device in list(unused.items()):
            if device.model in option.models and all(left[name] >= size for name, size in device.consumes.items()):
                left.subtract(device.consumes)
                del unused[key]
                found += 1
        servings += found // option.devices
    return servings


def _counters(pool: _Pool, sets: Iterable[devices.CounterSet | devices.Consumption]) -> _Counters:
    found = _Counters()
    for counter_set in sets:
        set_name = counter_set.name if isinstance(counter_set, devices.CounterSet) else counter_set.counter_set
        for name, amount in counter_set.counters.items():
            with contextlib.suppress(quantity.QuantityError):
                found[pool, set_name, name] += quantity.nanos(amount.value)
    return found


def _name_of(request: devices.Request) -> str:
    first = request.asks[0].device_class_name if request.asks else ""
    if request.exactly and not request.exactly.selectors:
        return devices.IMPLICIT_RESOURCE + first
    asked = [(ask.device_class_name, ask.selectors, bool(request.exactly) or ask.count) for ask in request.asks]
    return f"{devices.IMPLICIT_RESOURCE}{first}-selected-{hashlib.sha256(repr(asked).encode()).hexdigest()[:8]}"


def _age(stored: devices.DeviceClass | devices.ResourceClaimTemplate) -> tuple[float, str]:
    return times.seconds(stored.metadata.creation_timestamp), catalog.key_of(stored.metadata)
