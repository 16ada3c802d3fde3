"""DRA devices as resources of their nodes, so that placement counts them like any other.

A *selection* is a DeviceClass, or a request that narrows one. A node offers as much of it as it could serve at once,
and an allocated device is taken from every selection that could have had it. Devices that several claims can share
also offer their capacity, added up over the node, so that shares of different sizes count against each other.
"""

import hashlib
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator

from sluiceway.api import config, device_selectors, devices, limits, quantity, times
from sluiceway.core.inputs import catalog, device_inventory, device_servings, device_shares
from sluiceway.core.inputs.device_inventory import Model
from sluiceway.core.inputs.device_servings import Counters, Device, DeviceKey, Option, Pool

Selections = dict[str, tuple[Option, ...]]  # by the name of the resource


class NodeDevices:
    def __init__(
        self, objects: catalog.Catalog, settings: config.Configuration, inventory: device_inventory.Inventory
    ) -> None:
        self._catalog = objects
        self._mappings = settings.device_mappings
        self._inventory = inventory
        self._settled_on: object = None  # the stock that the selections were made from
        self._slices: dict[str, dict[str, devices.SliceSpec]] = {}  # by Node; "" has those of no single node
        self._node_of: dict[Pool, str] = {}
        self._claims: dict[Pool, dict[str, devices.ResourceClaim]] = {}
        self.users = Counter[str]()  # the UIDs of the Pods that have allocated claims
        self.selections: Selections = {}
        self._could_get: dict[str, tuple[Option, ...]] = {}  # also of what is no selection for want of a Node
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
        self._could_get = self._wanted()
        found = {
            name: options
            for name, options in self._could_get.items()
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
                if _takes_devices(request):
                    total += self._claimed_by(request)
        return total

    def _claimed_by(self, request: devices.Request) -> Counter[str]:
        own = _name_of(request)
        count = request.exactly.count if request.exactly else 1
        options = self._could_get.get(own) or self._by_class(request)
        could_get = frozenset[Model]().union(*(option.models for option in options))
        takes_whole_devices = could_get and not any(model.shareable for model in could_get)
        total = device_servings.least_shares(options, count) if own in self.selections else Counter()
        for other, (first, *more) in self.selections.items():
            if other == own:
                total[own] += count
            elif takes_whole_devices and not more and first.devices == 1 and could_get <= first.models:
                total[other] += count * min(option.devices for option in options)
        return total

    def _by_class(self, request: devices.Request) -> tuple[Option, ...]:
        """For a request beyond the limits."""
        options = []
        for ask in request.asks:
            (option,) = self._could_get.get(devices.IMPLICIT_RESOURCE + ask.device_class_name, [Option(frozenset())])
            options.append(option._replace(devices=1 if request.exactly else max(1, ask.count)))
        return tuple(options)

    def count(self, node: str) -> tuple[Counter[str], list[tuple[str, Counter[str]]]]:
        """What the Node offers, and what each claim takes, with the UID of the first Pod that has it."""
        free, counters = self._stock_of(node)
        offered = left = self._servings(free, counters)
        claims = {key: claim for pool in {key[:2] for key in free} for key, claim in self._claims.get(pool, {}).items()}
        taken = []
        for _, claim in sorted(claims.items()):
            for result in claim.allocated:
                device_servings.allocate(result, free, counters)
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
            request = devices.Request(exactly=devices.Ask(device_class_name=name))
            if options := self._options(request, device_selectors.Budget(limits.SELECTOR_STEPS)):
                found[devices.IMPLICIT_RESOURCE + name] = options
                if extended := device_class.spec.extended_resource_name:
                    found[extended] = options
        for mapping in self._mappings:
            if not mapping.sources:
                of_classes = (found.get(devices.IMPLICIT_RESOURCE + name, ()) for name in mapping.device_class_names)
                found.setdefault(
                    mapping.name, (device_servings.union([option for one in of_classes for option in one]),)
                )
        budget = device_selectors.Budget(limits.SELECTOR_STEPS)
        for name, request in itertools.islice(self._requests_beside(set(found)), limits.DEVICE_SELECTIONS):
            if not budget.exhausted and (options := self._options(request, budget)):
                found[name] = options
        return found

    def _requests_beside(self, known: set[str]) -> Iterator[tuple[str, devices.Request]]:
        """Those of the oldest templates first."""
        for template in sorted(self._catalog.claim_templates.values(), key=_age):
            for request in filter(_takes_devices, template.spec.spec.devices.requests or ()):
                name = _name_of(request)
                if name not in known:
                    known.add(name)
                    yield name, request

    def _options(self, request: devices.Request, budget: device_selectors.Budget) -> tuple[Option, ...]:
        """None if it cannot be evaluated."""
        try:
            return tuple(self._option(ask, 1 if request.exactly else ask.count, budget) for ask in request.asks)
        except (device_selectors.NotEvaluated, quantity.QuantityError):
            return ()

    def _option(self, ask: devices.Ask, count: int, budget: device_selectors.Budget) -> Option:
        device_class = self._catalog.device_classes.get(ask.device_class_name)
        stock = device_shares.serving(self._inventory, device_class, ask, budget) if device_class else []
        models = frozenset(one.model for one in stock)
        shares = {model: device_shares.taken(model, ask, budget) or {} for model in models if model.shareable}
        return Option(models, max(1, count), shares)

    def _stock_of(self, node: str) -> tuple[dict[DeviceKey, Device], Counters]:
        slices = self._slices.get(node, {}).values()
        free: dict[DeviceKey, Device] = {}
        counters = Counters()
        for part in sorted(slices, key=lambda part: (part.driver, part.pool.name)):
            pool = part.driver, part.pool.name
            generations = [other.pool.generation for other in slices if (other.driver, other.pool.name) == pool]
            if part.pool.generation == max(generations):
                counters.update(device_servings.counters_of(pool, part.shared_counters))
                for device in part.devices or ():
                    model = self._inventory.model(part.driver, device)
                    free[(*pool, device.name)] = Device(
                        model,
                        device_servings.counters_of(pool, device.consumes_counters),
                        device_servings.room_of(model),
                    )
        smallest_first = sorted(free.items(), key=lambda item: (item[1].consumes.total(), item[0]))
        return dict(smallest_first), counters

    def _servings(self, free: dict[DeviceKey, Device], counters: Counters) -> Counter[str]:
        servings = Counter(
            {name: device_servings.served(options, free, counters) for name, options in self.selections.items()}
        )
        room = sum((device.room for device in free.values() if device.room), Counter[str]())
        return servings + Counter(
            {device_servings.SHARED + name: quantity.from_nanos(name, size) for name, size in room.items()}
        )


def _takes_devices(request: devices.Request) -> bool:
    return bool(request.asks) and not request.asks[0].admin_access


def _name_of(request: devices.Request) -> str:
    first = request.asks[0].device_class_name if request.asks else ""
    if request.exactly and not (request.exactly.selectors or request.exactly.capacity.requests):
        return devices.IMPLICIT_RESOURCE + first
    asked = [
        (ask.device_class_name, ask.selectors, ask.capacity, bool(request.exactly) or ask.count) for ask in request.asks
    ]
    return f"{devices.IMPLICIT_RESOURCE}{first}-selected-{hashlib.sha256(repr(asked).encode()).hexdigest()[:8]}"


def _age(stored: devices.DeviceClass | devices.ResourceClaimTemplate) -> tuple[float, str]:
    return times.seconds(stored.metadata.creation_timestamp), catalog.key_of(stored.metadata)
