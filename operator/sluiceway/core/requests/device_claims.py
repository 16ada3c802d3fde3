"""What one ResourceClaimTemplate is charged: the most that any allocation of it can take."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sluiceway.api import device_mappings, device_selectors, devices, limits, quantity
from sluiceway.core.inputs import device_inventory, device_shares
from sluiceway.core.inputs.device_inventory import Stock

Mappings = Mapping[str, Sequence[device_mappings.DeviceClassMapping]]
"""By DeviceClass."""


class Uncountable(Exception):
    """The text says why, to the job's author."""


@dataclass(slots=True)
class Claim:
    nanos: dict[str, int] = field(default_factory=dict)
    fault: str = ""  # why it cannot be counted
    shortage: str = ""  # why the cluster cannot serve it
    steps: int = 0  # that counting it took


class Counting:
    """Of one template."""

    def __init__(
        self, mappings: Mappings, classes: Mapping[str, devices.DeviceClass], inventory: device_inventory.Inventory
    ) -> None:
        self._mappings = mappings
        self._classes = classes
        self._inventory = inventory
        self._budget = device_selectors.Budget(limits.SELECTOR_STEPS)

    def claim(self, template: devices.ResourceClaimTemplate) -> Claim:
        claim = Claim()
        for request in template.spec.spec.devices.requests or ():
            where = f"request {request.name} of ResourceClaimTemplate {template.metadata.name}"
            try:
                if not request.asks:
                    raise Uncountable("has neither `exactly` nor `firstAvailable`")
                options = [self._option(ask) for ask in request.asks]
            except Uncountable as error:
                return Claim(fault=f"{where} {error}")
            except device_selectors.NotEvaluated as error:
                return Claim(fault=f"{where} depends on a selector that {error}")
            except quantity.QuantityError as error:
                return Claim(fault=f"{where} depends on an amount that cannot be read: {error}")
            # The scheduler picks among alternatives only after admission, and for each Pod anew.
            for name in {name for nanos, _ in options for name in nanos}:
                claim.nanos[name] = claim.nanos.get(name, 0) + max(nanos.get(name, 0) for nanos, _ in options)
            if not any(exists for _, exists in options):
                claim.shortage = claim.shortage or f"{where} selects more devices than the cluster has of that sort"
        claim.steps = self._budget.spent
        return claim

    def _option(self, ask: devices.Ask) -> tuple[dict[str, int], bool]:
        """Its charge, and whether there are such devices."""
        if ask.admin_access:
            return {}, True  # it keeps no other claim from a device, and Kubernetes limits it to labelled namespaces
        if ask.allocation_mode != "ExactCount":
            raise Uncountable(f"has allocationMode {ask.allocation_mode}, which may take any number: give a count")
        mappings = self._mappings.get(ask.device_class_name)
        if not mappings:
            raise Uncountable(f"names DeviceClass {ask.device_class_name}, which resources.deviceClassMappings lacks")
        if not (ask.selectors or ask.capacity.requests or mappings[0].sources):
            return {mappings[0].name: max(0, ask.count) * quantity.NANO}, True
        device_class = self._classes.get(ask.device_class_name)
        if not device_class:
            raise Uncountable(f"names DeviceClass {ask.device_class_name}, which does not exist")
        selected = device_shares.serving(self._inventory, device_class, ask, self._budget)
        nanos = {mapping.name: max(0, ask.count) * self._per_device(mapping, ask, selected) for mapping in mappings}
        return nanos, sum(stock.number for stock in selected) >= ask.count

    def _per_device(self, mapping: device_mappings.DeviceClassMapping, ask: devices.Ask, selected: list[Stock]) -> int:
        if not mapping.sources:
            return quantity.NANO
        largest = []
        for source in mapping.sources:
            measure = source.measure
            passing = self._inventory.passing([measure.device_selector.cel.expression])
            self._budget.spend(len(selected))
            models = [one.model for one in selected if one.model.driver == measure.driver and one.model in passing]
            sizes = _consumed(measure.name, models) if source.counter else self._shares(measure, ask, models)
            if sizes:
                largest.append(max(0, *sizes))
        if not largest:
            what = "consumes the counter" if mapping.sources[0].counter else "can give that much of the capacity"
            raise Uncountable(f"selects no device that {what} behind {mapping.name}")
        return sum(largest)

    def _shares(
        self, measure: device_mappings.Measure, ask: devices.Ask, models: Iterable[device_inventory.Model]
    ) -> list[int]:
        name = device_shares.qualified(measure.driver, measure.name)
        shares = (device_shares.taken(model, ask, self._budget) for model in models)
        return [share[name] for share in shares if share and name in share]


def _consumed(counter: str, models: Iterable[device_inventory.Model]) -> list[int]:
    return [quantity.nanos(used.value) for model in models for name, used in model.counters if name == counter]
